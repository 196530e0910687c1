"""Per-path git history since the oldest entry, cached so that a warm query runs no git command."""

import marshal
import time
from itertools import batched
from zlib import crc32
lazy import sqlite3
lazy from collections.abc import Callable, Iterable
lazy from threading import Thread

from whydone.git.context import GitContext
from whydone.index.database import decode_text, encode_text, open_cache, read_metadata, write_metadata
from whydone.index.git_cache import GitCache
from whydone.index.journal_history import JournalHistory
from whydone.journal.dates import SECONDS_PER_DAY, parse_date, parse_timestamp
from whydone.records import Record
lazy from whydone.git.line_changes import BlobChange
lazy from whydone.index.history_builder import update_commits, update_staged_renames
lazy from whydone.project.discovery import Project

MAX_COMMIT_INDEX = 1 << 62
# A commit is immutable, so its rows are never deleted. `commit_index` counts from the oldest cached ancestor of HEAD,
# and is NULL for a commit that is not currently an ancestor. Commit id 0 is a placeholder for the staged renames.
# A change has one `status` letter per parent, and `sources` holds the file's path and blob id in each parent.
_SCHEMA = """
CREATE TABLE commits (id INTEGER PRIMARY KEY, sha TEXT UNIQUE, time INT, commit_index INT, parents TEXT, author BLOB,
                      paths BLOB, changes_journal INT);
CREATE INDEX by_index ON commits (commit_index);
CREATE INDEX by_time ON commits (time);
CREATE INDEX by_journal_time ON commits (time, commit_index) WHERE changes_journal;
CREATE TABLE changes (path BLOB, id INT, status TEXT, blob_id TEXT, sources BLOB, PRIMARY KEY (path, id)) WITHOUT ROWID;
CREATE TABLE renames (old BLOB, new BLOB, id INT);
CREATE INDEX by_old ON renames (old);
CREATE INDEX by_new ON renames (new)
"""
_STAGED_POSITION = 1 << 40  # the index and time of the staged renames: after every real commit
_LOOKBACK_SECONDS = 30 * SECONDS_PER_DAY  # a branch's first entry may be newer than a rename that it has yet to merge
_LOCK_TIMEOUT_SECONDS = 30
_BOUND_STEP_COMMIT_COUNT = 128
_BOUND_STEP_SECONDS = 14 * SECONDS_PER_DAY
_MAX_PARAMETER_COUNT = 999  # the limit of SQLite before 3.32


class CachedCommit(Record):
    sha: str
    index: int
    time: int  # the author time
    author: bytes
    parents: list[str]
    paths: list[str]  # those that it changed outside the journal
    changes_journal: bool


class CommitHistory:
    """The history cache, opened on first use. Queries return no results without git, or after a timeout.

    A commit counts as later if it is after either `after_index` or `after_time`.
    """

    def __init__(self, project: Project, git: GitContext, get_oldest_date: Callable[[], str]) -> None:
        self._project, self._git, self._get_oldest_date = project, git, get_oldest_date
        self._connection: sqlite3.Connection | None = None
        self._is_available: bool | None = None
        self._commits_by_index: dict[int, CachedCommit] = {}
        self._renames_by_path: dict[str, list[sqlite3.Row]] = {}
        self._min_later_ids: dict[tuple[int, float], int] = {}
        self.git_cache = GitCache(project.journal_directory)
        journal_path = project.get_relative_path(project.journal_directory) or ""
        self.journal = JournalHistory(self.fetch_rows, self.get_head_sha, self.git_cache, git, journal_path)

    def __enter__(self) -> CommitHistory:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.close()
        self.git_cache.close()

    def load(self) -> bool:
        """Open and update the cache on the first call. Return whether the history is available."""
        if self._is_available is None:
            if oldest_date := self._get_oldest_date():
                self._connection = _open_history_cache(self._project, oldest_date, self._git)
            self._is_available = bool(self._connection and read_metadata(self._connection, "head_signature"))
        return self._is_available

    def get_head_sha(self) -> str:
        """Return the SHA of HEAD, or "" if it is older than the cached history."""
        return self.get_metadata("head_sha")

    def get_metadata(self, name: str) -> str:
        return read_metadata(self._connection, name).decode() if self.load() and self._connection else ""

    def get_start_time(self) -> int:
        """Return the committer time from which commits are cached."""
        return _get_start_time(self._get_oldest_date())

    def get_commit(self, commit_index: int) -> CachedCommit:
        """Callers must not modify the result."""
        if commit_index not in self._commits_by_index:
            self._commits_by_index[commit_index] = self._read_commit(commit_index)
        return self._commits_by_index[commit_index]

    def _read_commit(self, commit_index: int) -> CachedCommit:
        query = "SELECT sha, time, author, parents, paths, changes_journal FROM commits WHERE commit_index = ?"
        sha, author_time, author, parents, paths, changes_journal = self.fetch_rows(query, commit_index)[0]
        return CachedCommit(
            sha=sha,
            index=commit_index,
            time=author_time,
            author=author,
            parents=parents.split(),
            paths=marshal.loads(paths),
            changes_journal=bool(changes_journal),
        )

    def compute_path_checksums(self, shas: list[str]) -> dict[str, int]:
        """Map the cached commits among `shas` to a checksum of the paths that they changed outside the journal."""
        rows = self._fetch_rows_for_keys("SELECT sha, paths FROM commits WHERE sha IN ({})", shas)
        return {sha: crc32(encode_text("\0".join(marshal.loads(paths)))) for sha, paths in rows}

    def find_next_journal_commits(self, sha: str, max_delay_seconds: int, limit: int) -> list[int]:
        """Return the indexes of the first `limit` commits in which the author of `sha` changed a journal after it."""
        query = """SELECT later.commit_index FROM commits AS own CROSS JOIN commits AS later INDEXED BY by_journal_time
                   WHERE own.sha = ? AND later.time BETWEEN own.time AND own.time + ? AND later.changes_journal
                   AND later.author = own.author AND later.commit_index > own.commit_index
                   ORDER BY later.commit_index LIMIT ?"""
        return [commit_index for (commit_index,) in self.fetch_rows(query, sha, max_delay_seconds, limit)]

    def list_blob_changes(self, paths: Iterable[str], commit_index: int) -> list[BlobChange]:
        """Return what a non-merge commit did to each of `paths` that it changed and did not rename away."""
        query = """SELECT sha, path, blob_id, sources FROM commits CROSS JOIN changes USING (id)
                   WHERE commit_index = ? AND path IN ({}) AND sources NOT NULL AND length(status) = 1"""
        return [
            (sha, old_path, decode_text(path), old_blob_id, blob_id)
            for sha, path, blob_id, sources in self._fetch_rows_for_keys(query, map(encode_text, paths), commit_index)
            for old_path, old_blob_id in marshal.loads(sources)
        ]

    def find_written_blob_ids(self, sha: str, paths: list[str]) -> dict[str, str]:
        """Map those of `paths` that commit `sha` added or modified to their new blob ids."""
        query = """SELECT blob_id FROM commits CROSS JOIN changes USING (id)
                   WHERE sha = ? AND path = ? AND trim(blob_id, '0') != ''"""
        return {path: row[0] for path in paths for row in self.fetch_rows(query, sha, encode_text(path))}

    def has_path(self, path: str) -> bool:
        """Return whether a cached commit or a staged rename changed the file or directory literally named `path`."""
        query = """SELECT 1 FROM changes WHERE path = ? OR path BETWEEN ? AND ?
                   UNION ALL SELECT 1 FROM renames WHERE old = ? OR old BETWEEN ? AND ? LIMIT 1"""
        key = encode_text(path)
        return bool(self.fetch_rows(query, *(key, key + b"/", key + b"/\xff") * 2))

    def has_deletion(self, path: str) -> bool:
        query = (
            "SELECT 1 FROM changes JOIN commits USING (id) WHERE path = ? AND status = 'D' AND commit_index NOT NULL"
        )
        return bool(self.fetch_rows(query, encode_text(path)))

    def find_former_names(self, path: str) -> list[tuple[str, int]]:
        """Return each former path of the file `path`, with the time of its rename."""
        query = """SELECT old, time, commit_index FROM renames JOIN commits USING (id)
                   WHERE new = ? AND commit_index < ? ORDER BY commit_index"""
        rename_times: dict[str, int] = {}
        queue = [(path, MAX_COMMIT_INDEX)]
        for new_path, before_index in queue:
            for encoded_path, rename_time, commit_index in self.fetch_rows(query, encode_text(new_path), before_index):
                old_path = decode_text(encoded_path)
                if old_path not in rename_times and old_path != path:
                    rename_times[old_path] = rename_time
                    queue.append((old_path, commit_index))
        return list(rename_times.items())

    def find_later_names(self, path: str, after_index: int, after_time: float) -> list[str]:
        """Return the paths that later commits renamed `path` to, in order."""
        new_paths = []
        while renames := [row for row in self.list_renames(path) if row[1] > after_index or row[2] >= after_time]:
            path, after_index, after_time = decode_text(renames[0][0]), renames[0][1], float("inf")
            new_paths.append(path)
        return new_paths

    def list_renames(self, path: str) -> list[sqlite3.Row]:
        """Return the encoded new path, the commit index and the time of each rename of `path`, oldest first."""
        if path not in self._renames_by_path:
            query = """SELECT new, commit_index, time FROM renames JOIN commits USING (id)
                       WHERE old = ? AND commit_index NOT NULL ORDER BY commit_index"""
            self._renames_by_path[path] = self.fetch_rows(query, encode_text(path))
        return self._renames_by_path[path]

    def list_changes(
        self, path: str, after_index: int, after_time: float, *, is_prefix: bool = False
    ) -> list[tuple[int, str]]:
        """Return (commit index, path) for each later non-merge change to `path`, a path prefix if `is_prefix`."""
        query = """SELECT commit_index, path FROM changes CROSS JOIN commits USING (id)
                   WHERE {} AND changes.id >= ? AND length(status) = 1
                   AND commit_index NOT NULL AND (commit_index > ? OR time > ?)"""
        start, bounds = encode_text(path), (self._find_min_later_id(after_index, after_time), after_index, after_time)
        if not is_prefix:
            return [(row[0], path) for row in self.fetch_rows(query.format("path = ?"), start, *bounds)]
        rows = self.fetch_rows(query.format("path BETWEEN ? AND ?"), start, start + b"\xff", *bounds)
        return [(commit_index, decode_text(encoded_path)) for commit_index, encoded_path in rows]

    def _find_min_later_id(self, after_index: int, after_time: float) -> int:
        """Ids mostly grow with the index, so this bound spares a query from reading a file's older changes."""
        # Rounding down keeps the bound valid, and lets many entries share one scan of the later commits.
        after_index -= after_index % _BOUND_STEP_COMMIT_COUNT
        after_time = min(after_time, _STAGED_POSITION) // _BOUND_STEP_SECONDS * _BOUND_STEP_SECONDS
        if (after_index, after_time) not in self._min_later_ids:
            query = """SELECT min(+id) FROM commits WHERE commit_index > ? AND id
                       UNION ALL SELECT min(+id) FROM commits WHERE time > ? AND id"""
            ids = [row[0] for row in self.fetch_rows(query, after_index, after_time) if row[0] is not None]
            self._min_later_ids[after_index, after_time] = min(ids, default=0)
        return self._min_later_ids[after_index, after_time]

    def find_commit_indexes(self, sha: str, author_time: int) -> list[int]:
        """Return the index of commit `sha` or, if it was rewritten, of the first commit with `author_time`."""
        sha_query = "SELECT commit_index FROM commits WHERE sha BETWEEN ? AND ? AND commit_index NOT NULL"
        time_query = """SELECT commit_index FROM commits
                        WHERE time = ? AND commit_index NOT NULL AND NOT instr(parents, ' ')
                        ORDER BY +commit_index LIMIT 1"""
        rows = self.fetch_rows(sha_query, sha, sha + "g")
        if author_time and not rows:
            rows = self.fetch_rows(time_query, author_time)
        return [commit_index for (commit_index,) in rows]

    def _fetch_rows_for_keys(self, query: str, keys: Iterable[object], *parameters: object) -> list[sqlite3.Row]:
        """Run `query` with `parameters`, and with `keys` substituted for its `{}`."""
        batches = batched(keys, _MAX_PARAMETER_COUNT - len(parameters), strict=False)
        return [*self.fetch_rows(query.format(",".join("?" * len(batch))), *parameters, *batch) for batch in batches]

    def fetch_rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        return self._connection.execute(query, parameters).fetchall() if self.load() and self._connection else []


def create_history_thread(project: Project, entry_names: list[str], deadline: float | None) -> Thread:
    """Return a thread that updates the cache. The entries are not parsed yet, so `entry_names` give the oldest date."""

    def update_cache() -> None:
        oldest_date = parse_date(min(entry_names)[:8])
        git = GitContext(project.root, deadline)
        if oldest_date and (connection := _open_history_cache(project, oldest_date, git)):
            connection.close()

    return Thread(target=update_cache, daemon=True)


def _get_start_time(oldest_date: str) -> int:
    return max(int(parse_timestamp(oldest_date)) - _LOOKBACK_SECONDS, 0)


def _open_history_cache(project: Project, oldest_date: str, git: GitContext) -> sqlite3.Connection | None:
    repository = project.repository
    if not repository:
        return None
    since = _get_start_time(oldest_date)
    head_signature = encode_text(f"{repository.get_head_signature()} {since}")
    staged_signature = encode_text(repository.get_index_signature())

    def is_head_current(connection: sqlite3.Connection) -> bool:
        return read_metadata(connection, "head_signature") == head_signature

    def is_current(connection: sqlite3.Connection) -> bool:
        return is_head_current(connection) and read_metadata(connection, "staged_signature") == staged_signature

    def update_database(connection: sqlite3.Connection) -> None:
        is_head_updated = is_head_current(connection) or update_commits(connection, repository, since, git)
        is_staged_updated = update_staged_renames(connection, git, _STAGED_POSITION)
        write_metadata(
            connection,
            head_signature=head_signature if is_head_updated else b"",
            staged_signature=staged_signature if is_staged_updated else b"",
        )

    return open_cache(
        project.journal_directory,
        # Worktrees that share a journal have different histories, and a partial clone misses some renames.
        f"history-files-{crc32(encode_text(repository.root)):08x}"
        + ("-partial" if repository.partial_clone_remote else ""),
        schema=_SCHEMA,
        is_current=is_current,
        update=update_database,
        timeout=_LOCK_TIMEOUT_SECONDS if git.deadline is None else git.deadline - time.monotonic(),
    )
