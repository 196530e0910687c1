"""Read the commit graph, merges included, and the file versions that each commit created."""

lazy from collections.abc import Iterator

from whydone.errors import GitError
from whydone.git.context import GitContext
from whydone.git.runner import SMALL_PACK_WINDOWS, join_lines, run_git, split_fields
from whydone.records import Record

BLOB_ID_LENGTH = 16
NULL_BLOB_ID = "0" * BLOB_ID_LENGTH
_MIN_OLD_COMMIT_COUNT = 50
_MAX_SCATTERED_COUNT = 10
_MAX_PATH_COUNT = 200  # git compares each tree entry with each path

# One status letter per parent, the path, the blob id, and the (path, blob id) in each parent.
type FileRevision = tuple[str, str, str, list[tuple[str, str]]]


class CommitNode(Record):
    sha: str
    parents: list[str]
    author_time: int
    author_email: str
    revisions: list[FileRevision]  # of a merge, only the files that differ from every parent
    changes_skipped_directory: bool = False


def list_recent_commits(git: GitContext, since: int) -> list[str]:
    """Return the ancestors of HEAD from committer time `since` on, children first."""
    while True:
        options = ("--date-order", "--parents", *([f"--max-age={since}"] if since > 0 else []), "--ignore-missing")
        rows = [line.split() for line in run_git(git, "rev-list", *options, "HEAD", "--").splitlines()]
        shas = [row[0] for row in rows]
        boundary = sorted({*row[1:] for row in rows}.difference(shas)) if rows else ["HEAD"]
        if not (boundary and since > 0):
            return shas
        # git stops at a backdated commit, although its ancestors can be newer than `since`.
        options = ("--timestamp", f"--max-count={_MIN_OLD_COMMIT_COUNT}", "--ignore-missing", "--stdin")
        times = list(map(int, run_git(git, "rev-list", *options, stdin=join_lines(boundary)).split()[::2]))
        recent_indexes = [index for index, commit_time in enumerate(times) if commit_time >= since]
        backdated_time = min(times[: recent_indexes[-1]], default=since) if recent_indexes else since
        if backdated_time >= since:
            return shas
        since = backdated_time


def list_linear_commits(git: GitContext, base_sha: str, since: int) -> list[str] | None:
    """Return the commits from `base_sha` to HEAD, children first, if they form a chain that is newer than `since`."""
    options = ("--timestamp", "--parents", "--first-parent", "--max-count=100", "--ignore-missing")
    shas: list[str] = []
    for line in run_git(git, "rev-list", *options, "HEAD", "--").splitlines():
        commit_time, sha, *parents = line.split()
        if sha == base_sha:
            return shas
        if len(parents) != 1 or int(commit_time) < since:
            break
        shas.append(sha)
    return None


def find_last_change(git: GitContext, commit: str, path: str) -> str:
    """Return the commit that gave `path` the content that it has in `commit`, choosing parents as blame does."""
    return run_git(git, "rev-list", "--max-count=1", commit, "--", path).strip()


def read_commit_nodes(git: GitContext, shas: list[str], skipped_directory: str) -> list[CommitNode]:
    """Diff each commit against its parents, omitting the files in any directory named `skipped_directory`.

    Fastest with `shas` newest first, the order of git's packs.
    """
    # git reads a directory even if a pathspec excludes it, so name the other top-level paths instead.
    top_level_changes = _read_name_statuses(git, shas, "-m")
    names = {*statuses for statuses in top_level_changes.values()}
    paths = sorted(names - {skipped_directory}) or [".git"]  # which matches nothing
    paths = paths if skipped_directory in names and len(paths) <= _MAX_PATH_COUNT else []

    def diff_commits(commit_shas: list[str], rename_option: str) -> list[CommitNode]:
        options = ("--stdin", "-r", "-z", "--root", "--always", "--raw", "--no-abbrev", "-c", "--combined-all-paths")
        arguments = ("diff-tree", *options, rename_option, "--format=%H,%P,%at,%ae", "--", *paths)
        return list(_parse_nodes(run_git(git, *arguments, stdin=join_lines(commit_shas), settings=SMALL_PACK_WINDOWS)))

    # To detect renames in a merge, git diffs it against each parent in full, so do that only where there can be one.
    nodes = diff_commits(shas, "--no-renames")
    if renaming_shas := [node.sha for node in nodes if _may_have_rename(node)]:
        try:
            renaming_nodes = diff_commits(renaming_shas, "-M")
        except GitError:  # a blobless clone cannot compare contents, but still shows exact renames
            renaming_nodes = diff_commits(renaming_shas, "-M100%")
        nodes = list({node.sha: node for node in nodes + renaming_nodes}.values())
    for node in nodes:
        revisions = [revision for revision in node.revisions if skipped_directory not in revision[1].split("/")]
        is_changed = len(revisions) < len(node.revisions) or skipped_directory in top_level_changes[node.sha]
        node.revisions, node.changes_skipped_directory = revisions, is_changed and len(node.parents) < 2
    return nodes


def _may_have_rename(node: CommitNode) -> bool:
    statuses = "".join([revision[0] for revision in node.revisions])
    return "A" in statuses and ("D" in statuses or len(node.parents) > 1)


def read_directory_changes(git: GitContext, shas: list[str], directory: str) -> dict[str, dict[str, str]]:
    """Map each of `shas` to the status letters of the files that it changed, by their path inside `directory`."""
    return {
        sha: {path.removeprefix(directory + "/"): status for path, status in statuses.items()}
        for sha, statuses in _read_name_statuses(git, shas, "-r", "--", directory).items()
    }


def _read_name_statuses(git: GitContext, shas: list[str], *arguments: str) -> dict[str, dict[str, str]]:
    options = ("--stdin", "-z", "--root", "--name-status", "--no-renames")
    # Scattered commits share no deltas, and filling git's cache with a large directory's versions doubles the time.
    settings = (*SMALL_PACK_WINDOWS, *(["core.deltaBaseCacheLimit=2m"] if len(shas) <= _MAX_SCATTERED_COUNT else []))
    output = run_git(git, "diff-tree", *options, *arguments, stdin=join_lines(shas), settings=settings)
    statuses_by_sha: dict[str, dict[str, str]] = {sha: {} for sha in shas}
    fields, sha = iter(split_fields(output)), ""
    for field in fields:
        if len(field) > 1:
            sha = field
        else:
            statuses_by_sha[sha][next(fields)] = field
    return statuses_by_sha


def _parse_nodes(output: str) -> Iterator[CommitNode]:
    node = None
    fields = iter(split_fields(output))
    for field in fields:
        line = field.lstrip("\n")
        if node and line[:1] == ":":
            parent_count = line.count(":")
            *old_blob_ids, blob_id, status = line.split()[parent_count + 1 :]
            if parent_count > 1:
                old_paths, path = [next(fields) for _ in old_blob_ids], next(fields)
            else:
                status, old_paths = status[0], [next(fields)]
                path = next(fields) if status == "R" else old_paths[0]
            sources = [
                (old_path, NULL_BLOB_ID if letter == "T" else old_blob_id[:BLOB_ID_LENGTH])
                for letter, old_path, old_blob_id in zip(status, old_paths, old_blob_ids, strict=True)
            ]
            node.revisions.append((status, path, blob_id[:BLOB_ID_LENGTH], sources))
        elif line:
            if node:
                yield node
            sha, parents, author_time, author_email = line.rstrip("\n").split(",", 3)
            node = CommitNode(
                sha=sha,
                parents=parents.split(),
                author_time=int(author_time or 0),
                author_email=author_email,
                revisions=[],
            )
    if node:
        yield node
