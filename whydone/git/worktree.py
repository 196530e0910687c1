"""List the files of the working tree and of git's index. `paths` are literal, and relative to `git.root`."""

lazy from collections.abc import Iterable

from whydone.git.context import GitContext
from whydone.git.runner import run_git, split_fields, try_run_git
from whydone.records import Record


class IgnoreRule(Record):
    source_path: str
    line_number: int


def list_uncommitted_files(git: GitContext, *paths: str, with_ignored: bool = False) -> list[str]:
    return list(read_worktree_status(git, *paths, with_ignored=with_ignored))


def read_worktree_status(git: GitContext, *paths: str, with_ignored: bool = False) -> dict[str, bool]:
    """Map each file with uncommitted changes to whether it is new, that is, not in HEAD."""
    options = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty"]
    lines = split_fields(run_git(git, "status", *options, *["--ignored"] * with_ignored, "--", *paths))
    # A directory is a nested checkout.
    return {line[3:]: line[0] in "?!A" or line[1] == "A" for line in lines if line[-1] != "/"}


def list_tracked_files(git: GitContext, *paths: str) -> list[str]:
    return split_fields(run_git(git, "ls-files", "-z", "--", *paths))


def list_untracked_files(git: GitContext, *paths: str, with_modified: bool = False) -> list[str]:
    """Return the untracked files that git does not ignore, and optionally those with unstaged changes."""
    options = ["-z", "--others", "--exclude-standard", *["--modified"] * with_modified]
    return split_fields(run_git(git, "ls-files", *options, "--", *paths))


def list_sparse_excluded_files(git: GitContext, *paths: str) -> list[str]:
    lines = split_fields(try_run_git(git, "ls-files", "-z", "-t", "--", *paths))
    return [line[2:] for line in lines if line.startswith("S ")]


def list_staged_renames(git: GitContext) -> list[tuple[str, str]]:
    """Return (old path, new path) pairs."""
    options = ("--cached", "-z", "--name-status", "-M", "--diff-filter=R")
    fields = split_fields(run_git(git, "diff-index", *options, "HEAD", "--"))
    return list(zip(fields[1::3], fields[2::3], strict=True))


def count_staged_matches(git: GitContext, path: str, word: str) -> int:
    """Count the occurrences of `word` in the staged content of `path`."""
    output = run_git(git, "grep", "--cached", "--only-matching", "-e", word, "--", path, allowed_exit_codes=(0, 1))
    return output.count("\n")


def grep_lines(git: GitContext, word: str, commit: str = "") -> list[tuple[str, str]]:
    """Return (path, line) for each tracked text line that contains `word` in any case, in `commit` or the worktree."""
    options = ("-I", "-i", "-F", "-z", "--no-line-number", "--no-column", "--no-recurse-submodules", "-e", word)
    output = run_git(git, "grep", *options, *filter(None, [commit]), "--", allowed_exit_codes=(0, 1))
    rows = (row.partition("\0") for row in output.split("\n")[:-1])
    return [(path.removeprefix(commit + ":"), line) for path, _, line in rows]


def find_ignore_rules(
    git: GitContext, paths: Iterable[str], *, excludes_file: str = "", with_tracked: bool = False
) -> dict[str, IgnoreRule]:
    """Map each of `paths` that git ignores to its rule. `excludes_file` replaces the user's global one."""
    options = ["--verbose", "-z", "--stdin", *["--no-index"] * with_tracked]
    output = run_git(
        git,
        "--no-literal-pathspecs",  # check-ignore rejects that mode; the ./ prefix disables pathspec magic instead
        "check-ignore",
        *options,
        stdin="".join(f"./{path}\0" for path in paths),
        allowed_exit_codes=(0, 1),
        settings=(f"core.excludesFile={excludes_file}",) if excludes_file else (),
    )
    fields = split_fields(output)
    return {
        path.removeprefix("./"): IgnoreRule(source_path=source_path, line_number=int(line_number))
        for source_path, line_number, pattern, path in zip(*(fields[start::4] for start in range(4)), strict=True)
        if not pattern.startswith("!")
    }
