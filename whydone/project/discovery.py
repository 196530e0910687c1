"""Locate a project's root, journal directory and state directory."""

import os
import sys
from zlib import crc32

lazy from platformdirs import user_state_dir

from whydone.filesystem import is_within, read_bytes
from whydone.git.repository import Repository, find_repository
from whydone.project.config import read_config
from whydone.records import Record
lazy from whydone.errors import WhydoneError
lazy from whydone.git.context import GitContext
lazy from whydone.git.worktree import list_sparse_excluded_files

JOURNAL_DIRECTORY_NAME = ".whydone"
ANSWERS_FILE_NAME, LOCK_FILE_NAME = "answers.yml", "install.lock"  # installer metadata in the journal directory
LOCAL_STATE_DIRECTORY_NAME = ".local"  # in the journal directory; used outside a git repository
LAST_ERROR_FILE_NAME = "last-hook-error"  # in the state directory
OWNER_FILE_NAME = ".owner"  # in a backup directory; contains the relative path of its journal
# Such a file is reported as unparsable instead of ignored. Its id is its whole name.
MISCASED_EXTENSIONS = (".MD", ".Md", ".mD")
_MAY_IGNORE_CASE = sys.platform in ("win32", "darwin")  # as their file systems do by default


class Project(Record):
    root: str  # the base of entries' paths: the worktree root or, without git, the parent of the journal directory
    journal_directory: str
    repository: Repository | None

    @property
    def state_directory(self) -> str:
        """Per-machine state. In the git directory, all worktrees share it and no pull or clean affects it."""
        if self.repository:
            return os.path.join(self.repository.common_dir, "whydone")
        return os.path.join(self.journal_directory, LOCAL_STATE_DIRECTORY_NAME)

    @property
    def backup_directory(self) -> str:
        """The backup of a private journal. It exists from the first refresh until `publish` or `uninstall --purge`."""
        suffix = f"-{crc32(os.fsencode(self.journal_directory)):08x}" if self.other_private_journal else ""
        return os.path.join(self.state_directory, "backup" + suffix)

    @property
    def other_private_journal(self) -> str:
        """The directory of the repository's private journal if that is another journal, or "".

        All worktrees share git's exclude file, so a repository can have only one private journal.
        """
        backup_directory = os.path.join(self.state_directory, "backup")
        if not (self.repository and os.path.isdir(backup_directory)):
            return ""
        if relative_path := read_bytes(os.path.join(backup_directory, OWNER_FILE_NAME)):
            owner_directory = os.path.normpath(
                os.path.join(os.path.realpath(backup_directory), os.fsdecode(relative_path))
            )
            required_directory = os.path.dirname(owner_directory)  # a deleted journal can still be restored
        else:
            owner_directory = required_directory = os.path.join(self.repository.main_root, JOURNAL_DIRECTORY_NAME)
        return (
            owner_directory if owner_directory != self.journal_directory and os.path.isdir(required_directory) else ""
        )

    @property
    def is_private(self) -> bool:
        # A pull or a typo can change the config; only whydone removes the backup.
        return os.path.isdir(self.backup_directory) or read_config(self.journal_directory).storage == "local"

    def get_entry_path(self, entry_id: str) -> str:
        return f"{self.journal_directory}{os.sep}{get_entry_file_name(entry_id)}"

    def get_relative_path(self, path: str, start: str = ".") -> str | None:
        """Convert `path`, absolute or relative to `start`, to a POSIX path relative to `root`; None if outside it.

        A path in a nested worktree of the same repository is relative to that worktree, as in its entries.
        """
        absolute_path = os.path.abspath(os.path.join(start, path))
        if _MAY_IGNORE_CASE and os.path.lexists(absolute_path):
            absolute_path = _restore_case(absolute_path, self.root)
        directory, name = os.path.split(absolute_path)
        root_prefix = os.path.join(self.root, "")
        candidates = [absolute_path]
        if not (absolute_path + os.sep).startswith(root_prefix):
            candidates = [os.path.join(os.path.realpath(directory), name), os.path.realpath(absolute_path)]
        for candidate in candidates:
            if (candidate + os.sep).startswith(root_prefix):
                worktree_prefix = os.path.join(self._find_worktree_root(candidate), "")
                return candidate[len(worktree_prefix) :].replace(os.sep, "/") or "."
        return None

    def _find_worktree_root(self, path: str) -> str:
        """Return the root of this repository's innermost worktree that contains `path`, a path in `root`."""
        if self.repository and os.path.isdir(os.path.join(self.repository.common_dir, "worktrees")):
            while len(path) > len(self.root):
                repository = find_repository(path)
                if repository and repository.common_dir == self.repository.common_dir:
                    return path
                path = os.path.dirname(path)
        return self.root


def _restore_case(path: str, root: str) -> str:
    """Return the existing `path` in the letter case that it has on disk, and so in git, if it is inside `root`."""
    prefix = os.path.join(root, "")
    if path[: len(prefix)].lower() != prefix.lower():
        return path
    directory = root
    for name in path[len(prefix) :].split(os.sep):
        try:
            names = os.listdir(directory)
        except OSError:
            return path
        matches = [name] if name in names else [other for other in names if other.lower() == name.lower()]
        directory = os.path.join(directory, matches[0] if matches else name)
    return directory


def get_entry_file_name(entry_id: str) -> str:
    return entry_id if entry_id.endswith(MISCASED_EXTENSIONS) else entry_id + ".md"


def discover_project(start: str = ".") -> Project:
    """Return the project that contains `start`. If it has no journal, use the directory that `init` would create."""
    start = directory = os.path.realpath(start)
    journal_directory = None
    while True:
        if journal_directory is None and os.path.isdir(os.path.join(directory, JOURNAL_DIRECTORY_NAME)):
            journal_directory = os.path.join(directory, JOURNAL_DIRECTORY_NAME)
        if repository := find_repository(directory):
            journal_directory = journal_directory or _get_default_journal_directory(repository)
            return Project(root=directory, journal_directory=journal_directory, repository=repository)
        if directory == os.path.dirname(directory):
            journal_directory = journal_directory or os.path.join(start, JOURNAL_DIRECTORY_NAME)
            return Project(
                root=os.path.dirname(journal_directory), journal_directory=journal_directory, repository=None
            )
        directory = os.path.dirname(directory)


def _get_default_journal_directory(repository: Repository) -> str:
    """Return the journal directory for a worktree without one: the repository's private journal, if it has one."""
    worktree_directory = os.path.join(repository.root, JOURNAL_DIRECTORY_NAME)
    worktree_project = Project(root=repository.root, journal_directory=worktree_directory, repository=repository)
    if private_directory := worktree_project.other_private_journal:
        return private_directory
    main_directory = os.path.join(repository.main_root, JOURNAL_DIRECTORY_NAME)
    main_project = Project(root=repository.root, journal_directory=main_directory, repository=repository)
    return main_directory if main_directory != worktree_directory and main_project.is_private else worktree_directory


def resolve_superproject(project: Project) -> Project:
    """If `project` is a submodule without a journal, return the nearest superproject with one; else `project`."""
    candidate = project
    while not (os.path.lexists(candidate.journal_directory) or os.path.isdir(candidate.backup_directory)):
        parent = discover_project(os.path.dirname(candidate.root))
        if not (candidate.repository and _is_submodule(candidate.root, parent.root)):
            return project
        candidate = parent
    return candidate


def _is_submodule(root: str, parent_root: str) -> bool:
    """Return whether the `.gitmodules` in `parent_root` lists `root`. Other nested repositories are unrelated."""
    relative_path = os.path.relpath(root, parent_root).replace(os.sep, "/")
    lines = os.fsdecode(read_bytes(os.path.join(parent_root, ".gitmodules")) or b"").splitlines()
    settings = (line.partition("=") for line in lines)
    return root != parent_root and any(
        key.strip() == "path" and value.strip().strip('"') == relative_path for key, _, value in settings
    )


def find_project(start: str = ".") -> Project:
    """Return the project that contains `start`, or its superproject. Raise WhydoneError if neither has a journal."""
    return require_journal(resolve_superproject(discover_project(start)))


def require_journal(project: Project) -> Project:
    """Return `project`. Raise WhydoneError unless it has a journal directory of its own."""
    journal_directory = project.journal_directory
    if os.path.islink(journal_directory) and not is_within(journal_directory, os.path.dirname(journal_directory)):
        raise WhydoneError(
            f"{journal_directory} is a link to a path outside the project.", hint="Replace it with a directory."
        )
    if os.path.isdir(journal_directory):
        return project
    if os.path.isdir(project.backup_directory):
        raise WhydoneError(
            "The private journal is missing, but this machine has a backup.", hint="Run `whydone init` to restore it."
        )
    ensure_journal_checked_out(project)
    raise WhydoneError("There is no journal here.", hint="Run `whydone init` to start one.")


def find_project_for_path(path: str) -> Project:
    """Return the project for a user-supplied `path`: a project directory, a journal directory, or a file in either."""
    if not os.path.lexists(path):
        raise WhydoneError(f"Path {path} does not exist.", hint="Check the path.")
    directory = os.path.realpath(path if os.path.isdir(path) else os.path.dirname(os.path.abspath(path)))
    # Searching the parents of a copied journal would select a different journal.
    if (
        path != "."
        and directory != os.path.realpath(discover_project(directory).journal_directory)
        and not read_config(directory).error
    ):
        raise WhydoneError(
            f"{directory} looks like a journal, but whydone only uses one called {JOURNAL_DIRECTORY_NAME}.",
            hint="Rename it.",
        )
    return find_project(directory)


def ensure_journal_checked_out(project: Project) -> None:
    """Raise WhydoneError if a sparse checkout excludes a tracked journal, which a new journal would shadow."""
    if not (project.repository and project.repository.may_be_sparse) or os.path.isdir(project.journal_directory):
        return
    if list_sparse_excluded_files(GitContext(project.root), JOURNAL_DIRECTORY_NAME):
        raise WhydoneError(
            "This sparse checkout excludes the journal.",
            hint=f"Run `git sparse-checkout add {JOURNAL_DIRECTORY_NAME}`.",
        )


def ensure_no_other_private_journal(project: Project) -> None:
    if private_directory := project.other_private_journal:
        raise WhydoneError(
            f"This repository has a private journal, {private_directory}, whose git exclude pattern applies to every "
            "worktree, so nothing was changed here.",
            hint="Use a separate clone for a second journal.",
        )


def get_user_state_directory() -> str:
    return user_state_dir("whydone", appauthor=False)
