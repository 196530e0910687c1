"""Diff files line by line."""

lazy from collections.abc import Iterable

from whydone.errors import GitError
from whydone.git.context import GitContext
from whydone.git.line_range import LineRange
from whydone.git.runner import join_lines, run_git, split_fields, try_run_git, unquote_path
from whydone.records import Record

# The last five would otherwise depend on the user's config or attributes.
_PATCH_OPTIONS = (
    "-p", "-U0", "-M", "--no-prefix", "--no-ext-diff", "--no-textconv", "--submodule=short", "--inter-hunk-context=0",
)  # fmt: skip
_SUBMODULE_MODE = "160000"


class Hunk(Record):
    """For a side with no lines, `last` is `first - 1`: the line above the gap."""

    old: LineRange
    new: LineRange


class FileDiff(Record):
    path: str
    old_path: str  # empty for a new file
    is_removed: bool
    hunks: list[Hunk]
    patch: str

    @property
    def added_text(self) -> str:
        return self._join_lines("+")

    @property
    def removed_text(self) -> str:
        return self._join_lines("-")

    def _join_lines(self, prefix: str) -> str:
        return "\n".join(line[1:] for line in self.patch.partition("\n@@ -")[2].split("\n") if line[:1] == prefix)

    @property
    def replaced_ranges(self) -> list[LineRange]:
        """The old side of each hunk: deleted lines, and the gaps where lines were inserted. A submodule has none."""
        is_submodule = _SUBMODULE_MODE in self.patch.partition("\n--- ")[0].split()[2:]
        return [hunk.old for hunk in self.hunks] if self.old_path and not is_submodule else []


def diff_working_tree(git: GitContext, commit: str, paths: Iterable[str] = ()) -> list[FileDiff]:
    """Compare the tracked files with `commit`."""
    patch = run_git(git, "diff-index", *_PATCH_OPTIONS, "--ignore-submodules=dirty", commit, "--", *paths)
    return parse_patch(patch, commit)


def find_replaced_ranges(git: GitContext, edited_ranges: list[LineRange]) -> list[LineRange]:
    """Return the lines of HEAD that `edited_ranges` replaced. A range with no diff is returned unchanged."""
    try:
        file_diffs = diff_working_tree(git, "HEAD", {edit.path for edit in edited_ranges})
    except GitError:
        return []
    hunks = [hunk for file_diff in file_diffs if file_diff.old_path for hunk in file_diff.hunks]
    replaced_ranges = []
    for edit in edited_ranges:
        replaced_ranges += [
            hunk.old
            for hunk in hunks
            if hunk.new.path == edit.path and hunk.new.first <= edit.last + 1 and hunk.new.last >= edit.first - 1
        ] or [edit]
    return replaced_ranges


def count_changed_lines(git: GitContext, shas: list[str], paths: list[str]) -> dict[str, float]:
    """Map `paths` to the lines changed by `shas` plus the uncommitted diff. A binary file counts as infinity."""
    options = ("-z", "--numstat", "--no-renames")
    commit_options = ("--stdin", "-r", "--root", "--no-commit-id")
    rows = split_fields(try_run_git(git, "diff-tree", *commit_options, *options, "--", *paths, stdin=join_lines(shas)))
    rows += split_fields(try_run_git(git, "diff-index", *options, "HEAD", "--", *paths))
    line_counts: dict[str, float] = {}
    for added_count, deleted_count, path in (row.split("\t", 2) for row in rows):
        line_count = int(added_count) + int(deleted_count) if added_count.isdecimal() else float("inf")
        line_counts[path] = line_counts.get(path, 0) + line_count
    return line_counts


def parse_patch(patch: str, old_commit: str) -> list[FileDiff]:
    # Each content line has a one-character prefix, so none can be mistaken for a header.
    return [_parse_file_diff(text, old_commit) for text in ("\n" + patch).split("\ndiff --git ")[1:]]


def _parse_file_diff(text: str, old_commit: str) -> FileDiff:
    header, *hunk_texts = text.split("\n@@ -")
    path_pair, *header_lines = header.split("\n")
    rename_paths = [unquote_path(line.split(" ", 2)[2]) for line in header_lines if line.startswith("rename ")]
    old_path, path = rename_paths or [unquote_path(path_pair[: len(path_pair) // 2])] * 2
    hunks = []
    for hunk_text in hunk_texts:
        old_range, _, new_range = hunk_text[: hunk_text.index(" @@")].partition(" +")
        hunks.append(Hunk(old=_parse_range(old_path, old_range, old_commit), new=_parse_range(path, new_range, "")))
    return FileDiff(
        path=path,
        old_path="" if "\nnew file " in header else old_path,
        is_removed="\ndeleted file " in header,
        hunks=hunks,
        patch=text,
    )


def _parse_range(path: str, range_text: str, commit: str) -> LineRange:
    start, _, line_count = range_text.partition(",")
    first = int(start) + (line_count == "0")
    return LineRange(path=path, first=first, last=first + int(line_count or 1) - 1, commit=commit)
