"""Find the commits that wrote given lines."""

import os

from whydone.filesystem import read_bytes
from whydone.git.context import GitContext
from whydone.git.line_range import LineRange
from whydone.records import Record
lazy from whydone.errors import GitError
lazy from whydone.git.commits import read_commit_times, read_file_at_commit
lazy from whydone.git.log import list_ancestor_times
lazy from whydone.git.repository import Repository
lazy from whydone.git.runner import run_git, unquote_path

_IGNORE_REVS_FILE_NAME = ".git-blame-ignore-revs"
_MAX_OPTION_COUNT = 500  # fits a command line on Windows
_MIN_OLD_COMMIT_COUNT = 50
_MIN_SHA_LENGTH = 7
_BLAME_OPTIONS = ("--incremental", "--root", "-w", "--no-textconv", "--no-ignore-revs-file")


class BlameHunk(Record):
    """Consecutive lines that one commit wrote."""

    first: int
    last: int
    origin: LineRange  # the commit, and the lines' numbers in it
    previous: tuple[str, str] | None = None  # that commit's parent, and the file's path there

    @property
    def is_committed(self) -> bool:
        return bool(self.origin.commit.strip("0"))

    def intersect_range(self, first: int, last: int) -> BlameHunk | None:
        first, last, offset = max(first, self.first), min(last, self.last), self.origin.first - self.first
        origin = LineRange(path=self.origin.path, first=first + offset, last=last + offset, commit=self.origin.commit)
        return BlameHunk(first=first, last=last, origin=origin, previous=self.previous) if first <= last else None


def blame_lines(
    git: GitContext,
    line_ranges: list[LineRange],
    ignored_shas: list[str],
    *,
    detect_moves: bool = True,
    since: int = 0,
) -> list[BlameHunk]:
    """Blame `line_ranges`, which share a path and a commit, ignoring whitespace.

    Lines written before the time `since` may be omitted, which saves most of the work in an old repository.
    """
    path, commit = line_ranges[0].path, line_ranges[0].commit
    range_options = [f"-L{lines.first},{lines.last}" for lines in line_ranges]
    if len(range_options) > _MAX_OPTION_COUNT:
        range_options = [f"-L{min(lines.first for lines in line_ranges)},{max(lines.last for lines in line_ranges)}"]
    options = list(_BLAME_OPTIONS)
    options += ["-M", "-C"] if detect_moves else []
    options += [f"--max-age={since}"] if since else []
    options += [f"--ignore-rev={sha}" for sha in ignored_shas]
    output = run_git(git, "blame", *options, *range_options, *filter(None, [commit]), "--", path)
    hunks, boundary_shas = _parse_blame(output)
    if boundary_shas and not _are_ancestors_older_than(git, boundary_shas, since):
        return blame_lines(git, line_ranges, ignored_shas, detect_moves=detect_moves)
    return [hunk for hunk in hunks if hunk.origin.commit not in boundary_shas]


def blame_old_lines(
    git: GitContext, commit: str, path: str, bounds: list[tuple[int, int]], since: int
) -> list[BlameHunk]:
    """Blame the (first, last) `bounds` of `path` in `commit`. They may be beyond its end, which git rejects."""
    content = read_file_at_commit(git, commit, path)
    if content is None:
        raise GitError(f"git could not read {path} in commit {commit}")
    line_count = content.count("\n") + (content[-1:] not in ("", "\n"))
    line_ranges = [
        LineRange(path=path, first=first, last=last, commit=commit) for first, last in bounds if first <= line_count
    ]
    if not line_ranges:
        return []
    # Move detection triples the time, and matters only for links, which `since` is given for.
    return blame_lines(git, line_ranges, read_ignored_commits(git), detect_moves=bool(since), since=since)


def blame_ignored_commit(git: GitContext, sha: str, path: str) -> list[tuple[int, int, int]]:
    """Return (start, line count, start in the parent) for the lines that git passes on when it ignores `sha`."""
    output = run_git(git, "blame", *_BLAME_OPTIONS, f"--ignore-rev={sha}", f"{sha}^..{sha}", "--", path)
    hunks = [hunk for hunk in _parse_blame(output)[0] if hunk.origin.commit != sha]
    return sorted((hunk.first, hunk.last - hunk.first + 1, hunk.origin.first) for hunk in hunks)


def _parse_blame(output: str) -> tuple[list[BlameHunk], set[str]]:
    """Return the hunks, and the commits at which `--max-age` stopped git and that got all the remaining lines."""
    hunks, boundary_shas = [], set()
    lines = iter(output.split("\n")[:-1])
    for header in lines:
        sha, *numbers = header.split()
        origin_first, first, line_count = map(int, numbers)
        previous = None
        while not (line := next(lines)).startswith("filename "):
            if line.startswith("previous "):
                _, parent_sha, previous_path = line.split(" ", 2)
                previous = parent_sha, unquote_path(previous_path)
            elif line == "boundary":
                boundary_shas.add(sha)
        path = unquote_path(line.removeprefix("filename "))
        origin = LineRange(path=path, first=origin_first, last=origin_first + line_count - 1, commit=sha)
        hunks.append(BlameHunk(first=first, last=first + line_count - 1, origin=origin, previous=previous))
    return hunks, boundary_shas


def _are_ancestors_older_than(git: GitContext, shas: set[str], since: int) -> bool:
    """A backdated commit can have newer ancestors, so require a long run of commits from before `since`."""
    commit_times = list_ancestor_times(git, sorted(shas), _MIN_OLD_COMMIT_COUNT)
    return sum(commit_time < since for commit_time in commit_times) == _MIN_OLD_COMMIT_COUNT


def read_ignored_prefixes(root: str) -> tuple[str, ...]:
    """Return the full and abbreviated SHAs in `.git-blame-ignore-revs`, without checking that they exist."""
    text = (read_bytes(os.path.join(root, _IGNORE_REVS_FILE_NAME)) or b"").decode("utf-8-sig", "replace")
    revisions = (line.partition("#")[0].strip().lower() for line in text.splitlines())
    return tuple(revision for revision in revisions if revision.isalnum() and len(revision) >= _MIN_SHA_LENGTH)


def read_ignored_commits(git: GitContext) -> list[str]:
    """Return the valid commits in `.git-blame-ignore-revs`. Git would reject the whole file for one invalid line."""
    revisions = read_ignored_prefixes(git.root)
    try:
        return list(read_commit_times(git, revisions))[:_MAX_OPTION_COUNT] if revisions else []
    except GitError:
        return []


def describe_blame_error(repository: Repository, reason: str) -> str:
    """Git is never allowed to fetch what a partial clone lacks, so in one, give the command that does."""
    if not (remote := repository.partial_clone_remote):
        return f"Lines could not be traced: {reason.rstrip('.')}."
    fetch_command = f"git config --unset remote.{remote}.partialclonefilter && git fetch --refetch {remote}"
    return f"This partial clone lacks the files' older versions: with git 2.36 or later, run `{fetch_command}`."


def count_file_lines(root: str, path: str) -> int:
    file_path = os.path.join(root, path)
    content = (read_bytes(file_path) if os.path.isfile(file_path) else None) or b""
    return content.count(b"\n") + (content[-1:] not in (b"", b"\n"))
