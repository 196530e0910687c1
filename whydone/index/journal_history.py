"""Which commits added or modified an entry file.

Comparing two versions of a large journal's directory is slow, so that is done only near the entries that are asked for.
"""

lazy import sqlite3
lazy from collections.abc import Callable, Iterable

from whydone.journal.entry import filter_entry_names
lazy from whydone.errors import GitError
lazy from whydone.git.commit_graph import read_directory_changes
lazy from whydone.git.context import GitContext
lazy from whydone.git.line_changes import read_blob_ids
lazy from whydone.index.git_cache import GitCache

_MAX_BATCH_SIZE = 256


class JournalHistory:
    """`fetch_rows` queries the commit history. `directory` is the journal's path in the repository, if it has one."""

    def __init__(
        self,
        fetch_rows: Callable[..., list[sqlite3.Row]],
        get_head_sha: Callable[[], str],
        cache: GitCache,
        git: GitContext,
        directory: str,
    ) -> None:
        self._fetch_rows, self._get_head_sha = fetch_rows, get_head_sha
        self._cache, self._git, self._directory = cache, git, directory
        self._statuses_by_sha: dict[str, dict[str, str]] = {}

    def prefetch_commits(self, windows: Iterable[tuple[float, int]]) -> None:
        """For each (time, count) of `windows`, read that many commits from that time on."""
        shas = [*self._list_journal_commits(time, 0, count, is_forward=True).values() for time, count in windows]
        try:
            self._load_statuses(shas)
        except GitError:  # each lookup handles that
            return

    def find_adding_commit(self, file_name: str, expected_time: float) -> list[int]:
        """Return a list with the index of the commit that added `file_name`, if any, looking from `expected_time`."""
        try:
            if commit_indexes := self._scan_commits(file_name, "A", expected_time, is_forward=True):
                return commit_indexes
            # An amended commit keeps its author time, which is then earlier than its entry.
            if self._list_journal_commits(expected_time, 0, 1, is_forward=False) and self._is_committed(file_name):
                return self._scan_commits(file_name, "A", expected_time, is_forward=False)
        except GitError:
            pass
        return []

    def find_modifying_commit(self, file_name: str, since: float) -> list[int]:
        """Return a list with the index of the first commit that modified `file_name` from `since` on, if any."""
        try:
            return self._scan_commits(file_name, "M", since, is_forward=True)
        except GitError:
            return []

    def list_added_entries(self, shas: list[str]) -> dict[str, list[str]]:
        """Map each of `shas` to the file names of the entries that it added. Raise GitError if git fails."""
        self._load_statuses(shas)
        return {
            sha: filter_entry_names([name for name, status in self._statuses_by_sha[sha].items() if status == "A"])
            for sha in shas
        }

    def _scan_commits(self, file_name: str, status: str, start_time: float, *, is_forward: bool) -> list[int]:
        offset = 0
        while shas_by_index := self._list_journal_commits(
            start_time, offset, min(3 * offset + 1, _MAX_BATCH_SIZE), is_forward=is_forward
        ):
            shas = list(shas_by_index.values())
            for position, (commit_index, sha) in enumerate(shas_by_index.items()):
                if sha not in self._statuses_by_sha:
                    self._load_statuses(shas[position:])
                if self._statuses_by_sha[sha].get(file_name) == status:
                    return [commit_index]
            offset += len(shas)
        return []

    def _is_committed(self, file_name: str) -> bool:
        head_sha, path = self._get_head_sha(), f"{self._directory}/{file_name}"
        if not (head_sha and self._directory):
            return False
        return bool(
            self._cache.get_or_compute(
                f"blob {head_sha} {path}", lambda: read_blob_ids(self._git, head_sha, [path]).get(path, "")
            )
        )

    def _load_statuses(self, shas: list[str]) -> None:
        """Load, for each of `shas`, the status letters of the journal files that it changed."""

        def read_statuses(missing_shas: list[str]) -> Iterable[tuple[str, dict[str, str]]]:
            if not self._directory:
                return ((sha, {}) for sha in missing_shas)
            return read_directory_changes(self._git, missing_shas, self._directory).items()

        new_shas = [sha for sha in shas if sha not in self._statuses_by_sha]
        self._statuses_by_sha |= self._cache.get_many(f"journal {self._directory}", new_shas, read_statuses)

    def _list_journal_commits(self, time: float, offset: int, limit: int, *, is_forward: bool) -> dict[int, str]:
        """Return the SHAs, by index, of the commits that changed a journal from author `time` on, or back from it."""
        condition, order = ("time >= ?", "") if is_forward else ("time < ?", "DESC")
        query = f"""SELECT commit_index, sha FROM commits INDEXED BY by_journal_time
                    WHERE changes_journal AND {condition} AND commit_index NOT NULL
                    ORDER BY time {order}, commit_index {order} LIMIT ? OFFSET ?"""
        return {row[0]: row[1] for row in self._fetch_rows(query, time, limit, offset)}
