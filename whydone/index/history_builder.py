"""Update the history cache from git. `commit_history` describes its tables."""

import marshal
lazy import sqlite3

from whydone.errors import GitError
from whydone.git.commit_graph import CommitNode, list_linear_commits, list_recent_commits, read_commit_nodes
from whydone.git.context import GitContext, map_concurrently
from whydone.git.repository import Repository
from whydone.git.worktree import list_staged_renames
from whydone.index.database import encode_text, read_metadata, write_metadata
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME


def update_commits(connection: sqlite3.Connection, repository: Repository, since: int, git: GitContext) -> bool:
    """Insert the uncached commits and renumber the others. Return False if git fails or times out."""
    boundary_shas = set(repository.shallow_boundary)  # these appear to add every file
    scope = encode_text(f"{since} {sorted(boundary_shas)}")
    old_head_sha = read_metadata(connection, "head_sha").decode() if read_metadata(connection, "scope") == scope else ""
    write_metadata(connection, head_sha=b"")  # until the numbering is complete
    try:
        # After an ordinary commit, the cached commits keep their indexes, so the history need not be walked.
        shas = list_linear_commits(git, old_head_sha, since) if old_head_sha else None
        if shas is None:
            shas, first_index, old_head_sha = list_recent_commits(git, since), 0, ""
            cached_indexes = dict(connection.execute("SELECT sha, commit_index FROM commits"))
        else:
            query = "SELECT sha, commit_index FROM commits WHERE sha = ?"
            cached_indexes = dict([*connection.execute(query, (sha,)) for sha in shas])
            first_index = connection.execute(query, (old_head_sha,)).fetchone()[1] + 1
        commit_indexes = {sha: index for index, sha in enumerate(shas[::-1], first_index) if sha not in boundary_shas}
        new_shas = [sha for sha in commit_indexes if sha not in cached_indexes]
        batch_size = 2000 if git.deadline is None else 500  # batches that finish before the deadline are kept
        batches = [new_shas[start : start + batch_size][::-1] for start in range(0, len(new_shas), batch_size)]
        for commits in map_concurrently(lambda batch: read_commit_nodes(git, batch, JOURNAL_DIRECTORY_NAME), batches):
            _insert_commits(connection, commits[::-1], commit_indexes)
    except GitError:
        return False
    rows = ((commit_indexes.get(sha), sha) for sha, index in cached_indexes.items() if index != commit_indexes.get(sha))
    connection.executemany("UPDATE commits SET commit_index = ? WHERE sha = ?", rows)
    head_sha = shas[0] if shas else old_head_sha
    write_metadata(connection, scope=scope, head_sha=b"" if head_sha in boundary_shas else head_sha.encode())
    if not old_head_sha:
        query = "SELECT 1 FROM commits WHERE instr(parents, ' ') AND commit_index NOT NULL LIMIT 1"
        write_metadata(connection, has_merges=b"1" if connection.execute(query).fetchone() else b"")
        write_metadata(connection, base_sha=head_sha.encode())  # the commits with higher indexes form a chain
    return True


def update_staged_renames(connection: sqlite3.Connection, git: GitContext, position: int) -> bool:
    """Store the staged renames, so that `git mv` takes effect before a commit. Return False if git fails."""
    connection.execute("DELETE FROM renames WHERE id = 0")
    connection.execute("REPLACE INTO commits VALUES (0, '', ?, ?, '', '', NULL, NULL)", (position, position))
    try:
        renames = list_staged_renames(git)
    except GitError:
        return False
    rows = [(encode_text(old_path), encode_text(new_path)) for old_path, new_path in renames]
    connection.executemany("INSERT INTO renames VALUES (?, ?, 0)", rows)
    return True


def _insert_commits(connection: sqlite3.Connection, commits: list[CommitNode], commit_indexes: dict[str, int]) -> None:
    first_commit_id = connection.execute("SELECT coalesce(max(id), 0) + 1 FROM commits").fetchone()[0]
    commit_rows, rename_rows = [], []
    change_rows: list[tuple[bytes, int, str, str, bytes | None]] = []
    for commit_id, commit in enumerate(commits, first_commit_id):
        parents, author = " ".join(commit.parents), encode_text(commit.author_email.casefold())
        paths = marshal.dumps([path for _, path, _, _ in commit.revisions])
        position = commit_id, commit.sha, commit.author_time, commit_indexes[commit.sha]
        commit_rows.append((*position, parents, author, paths, commit.changes_skipped_directory))
        for status, path, blob_id, sources in commit.revisions:
            change_rows.append((encode_text(path), commit_id, status, blob_id, marshal.dumps(sources)))
            if status == "R":
                old_path = encode_text(sources[0][0])
                change_rows.append((old_path, commit_id, status, "", None))
                rename_rows.append((old_path, encode_text(path), commit_id))
    connection.executemany("INSERT OR IGNORE INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?)", commit_rows)
    connection.executemany("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?)", change_rows)
    connection.executemany("INSERT INTO renames VALUES (?, ?, ?)", rename_rows)
