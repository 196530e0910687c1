"""Read `.git` directly. Running git would cost a hook a third of its time."""

import os

from whydone.filesystem import read_bytes
from whydone.records import Record

_OPERATION_MARKERS = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG")
_MAX_SYMBOLIC_REF_DEPTH = 5  # git's own limit


class Repository(Record):
    root: str  # this worktree's top level
    git_dir: str
    common_dir: str  # shared by all worktrees

    @property
    def main_root(self) -> str:
        """The main worktree's top level; `root` if the repository is bare or this is the main worktree."""
        is_linked = self.git_dir != self.common_dir and os.path.basename(self.common_dir) == ".git"
        return os.path.dirname(self.common_dir) if is_linked else self.root

    @property
    def shallow_boundary(self) -> list[str]:
        """The commits whose parents a shallow clone lacks."""
        return _read_text(self.common_dir, "shallow").split()

    @property
    def partial_clone_remote(self) -> str:
        """The remote that was cloned with `--filter`, and holds the older file versions; "" for a full clone."""
        preceding_text, key, _ = _read_text(self.common_dir, "config").partition("partialclonefilter")
        return preceding_text.rpartition('[remote "')[2].partition('"]')[0] if key else ""

    @property
    def may_be_sparse(self) -> bool:
        return os.path.exists(os.path.join(self.git_dir, "info", "sparse-checkout"))

    @property
    def is_mid_operation(self) -> bool:
        """Whether a merge, rebase, cherry-pick, revert or bisect is in progress."""
        # A reftable holds CHERRY_PICK_HEAD and REVERT_HEAD itself, but their pending message is still a file.
        has_reftable = os.path.isdir(os.path.join(self.common_dir, "reftable"))
        names = (*_OPERATION_MARKERS, *["MERGE_MSG"] * has_reftable)
        return any(os.path.exists(os.path.join(self.git_dir, name)) for name in names)

    def has_head_moved(self, since: float) -> bool:
        """Return False only if the reflog shows that HEAD has not moved after the time `since`."""
        path = os.path.join(self.git_dir, "logs", "HEAD")
        return not os.path.exists(path) or os.stat(path).st_mtime >= since

    def list_linked_worktrees(self) -> list[str]:
        """Return the top level of each linked worktree that still exists."""
        parent_directory = os.path.join(self.common_dir, "worktrees")
        names = sorted(os.listdir(parent_directory)) if os.path.isdir(parent_directory) else []
        git_dirs = (os.path.join(parent_directory, name) for name in names)
        git_files = (os.path.join(git_dir, _read_text(git_dir, "gitdir")) for git_dir in git_dirs)
        return [os.path.realpath(os.path.dirname(path)) for path in git_files if os.path.isfile(path)]

    def get_index_signature(self) -> str:
        """Return a value that changes with the staged content: git replaces the index file on each write."""
        path = os.path.join(self.git_dir, "index")
        if not os.path.exists(path):
            return "-"
        stat_result = os.stat(path)
        return f"{stat_result.st_ino} {stat_result.st_mtime_ns} {stat_result.st_size}"

    def get_head_signature(self) -> str:
        """Return a value that changes with the set of commits reachable from HEAD."""
        ref = value = _read_text(self.git_dir, "HEAD")
        for _ in range(_MAX_SYMBOLIC_REF_DEPTH):
            if value.startswith("ref: "):
                ref, value = value, _read_text(self.common_dir, value.removeprefix("ref: "))
        if not value.isalnum():  # the branch is packed, or in a reftable
            ref_stores = ((self.common_dir, "packed-refs"), (self.common_dir, "reftable"), (self.git_dir, "reftable"))
            paths = filter(os.path.exists, (os.path.join(*ref_store) for ref_store in ref_stores))
            value = ref + str([(stat_result.st_mtime_ns, stat_result.st_size) for stat_result in map(os.stat, paths)])
        return " ".join([value, *self.shallow_boundary])


def find_repository(directory: str) -> Repository | None:
    """Return the checkout whose top level is `directory`. Parent directories are not searched."""
    git_dir = os.path.join(directory, ".git")
    if os.path.isfile(git_dir):  # a linked worktree or a submodule
        git_dir = os.path.realpath(os.path.join(directory, _read_text(directory, ".git").removeprefix("gitdir: ")))
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    common_dir = os.path.normpath(os.path.join(git_dir, _read_text(git_dir, "commondir")))
    return Repository(root=directory, git_dir=git_dir, common_dir=common_dir)


def _read_text(directory: str, name: str) -> str:
    return os.fsdecode(read_bytes(os.path.join(directory, name)) or b"").strip()
