"""Identify commits: resolve refs, and compute what finds a commit again after a rebase."""

lazy from collections.abc import Iterable, Sequence

from whydone.records import Record
lazy from whydone.errors import GitError
lazy from whydone.git.context import GitContext
lazy from whydone.git.runner import join_lines, run_git, try_run_git


class CommitRef(Record):
    """A commit that an entry names. `author_time` and `patch_id` survive a rebase."""

    sha: str
    author_time: int = 0
    patch_id: str = ""


def try_resolve_commit(git: GitContext, ref: str) -> str:
    """Return the full SHA of `ref`, or "" if it is not a commit."""
    options = ("--verify", "--quiet", "--end-of-options")
    sha = run_git(git, "rev-parse", *options, ref + "^{commit}", allowed_exit_codes=(0, 1)).strip()
    return sha if sha.isalnum() else ""


def resolve_commit(git: GitContext, ref: str) -> str:
    if sha := try_resolve_commit(git, ref):
        return sha
    raise GitError(f"{ref!r} is not a commit in this repository.", hint="`git log` lists the commits.")


def expand_shas(git: GitContext, shas: Sequence[str]) -> dict[str, str]:
    """Map each full or abbreviated SHA to its full SHA, omitting those that are not commits."""
    lines = run_git(git, "cat-file", "--batch-check", stdin=join_lines(shas)).splitlines()
    return {sha: line.split()[0] for sha, line in zip(shas, lines, strict=True) if " commit " in line}


def read_commit_times(git: GitContext, revisions: Iterable[str]) -> dict[str, int]:
    """Map full SHAs to committer times, omitting the `revisions` that do not exist."""
    options = ("--timestamp", "--no-walk", "--ignore-missing", "--stdin")
    fields = run_git(git, "rev-list", *options, stdin=join_lines(revisions)).split()
    return dict(zip(fields[1::2], map(int, fields[::2]), strict=True))


def build_commit_refs(git: GitContext, shas: list[str]) -> tuple[CommitRef, ...]:
    if not shas:
        return ()
    fields = run_git(git, "diff-tree", "--stdin", "--always", "-s", "--format=%H %at", stdin=join_lines(shas)).split()
    patch_ids = compute_patch_ids(git, shas)
    return tuple(
        CommitRef(sha=sha, author_time=int(author_time), patch_id=patch_ids.get(sha, ""))
        for sha, author_time in zip(fields[::2], fields[1::2], strict=True)
    )


def compute_patch_ids(git: GitContext, shas: list[str]) -> dict[str, str]:
    """Map SHAs to patch ids, omitting merges and commits whose blobs a partial clone lacks."""
    patches = try_run_git(git, "diff-tree", "--stdin", "-p", "--root", stdin=join_lines(shas))
    fields = run_git(git, "patch-id", "--stable", stdin=patches).split() if patches else []
    return dict(zip(fields[1::2], fields[::2], strict=True))


def read_file_at_commit(git: GitContext, commit: str, path: str) -> str | None:
    return try_run_git(git, "cat-file", "blob", f"{commit}:{path}")
