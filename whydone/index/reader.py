"""Query the entry index: parsed entries, and the postings of each key.

An entry is identified by a doc id, which is replaced when its file changes. No result may depend on doc id values.
"""

import os
import time
from array import array
lazy import sqlite3
lazy from collections.abc import Callable, Iterable, Iterator
lazy from threading import Thread

from whydone.index.database import decode_text, discard_corrupt_cache, encode_text, open_cache, read_metadata
from whydone.index.scanner import get_fingerprint
from whydone.index.schema import SCHEMA, DerivedValue, Label, build_label_key, load_entry
lazy from whydone.errors import IndexingTimeoutError
lazy from whydone.index.builder import update_index
lazy from whydone.journal.backup import try_update_existing_backup
lazy from whydone.journal.entry import Entry, UnparsedFile
lazy from whydone.project.discovery import Project


def open_index(
    project: Project,
    *,
    deadline: float | None = None,
    max_scan_age: float = 0,
    derived: DerivedValue | None = None,
    create_prefetch_thread: Callable[[list[str]], Thread] | None = None,
) -> EntryIndex:
    """Return the up-to-date index. It blocks writers while open, so use it in a short `with`, and never nest two.

    If entry files have changed, this also syncs a private journal's backup: no other code detects manual edits.

    Args:
        deadline: The monotonic time by which to return. The index may then lack its `pending_count` oldest entries,
            which the next call adds. If it has no entries yet, raise IndexingTimeoutError.
        max_scan_age: In a large journal, do not stat each file if that was done within this many seconds and the
            directory is unchanged. An in-place edit then shows up to that late.
        derived: A value to compute and cache for each file.
        create_prefetch_thread: Called with the entry file names. Its thread runs during a large update.
    """
    journal_directory = project.journal_directory
    has_changed_files = False

    def is_current(connection: sqlite3.Connection) -> bool:
        fingerprint = read_metadata(connection, derived.kind if derived else "fingerprint")
        return fingerprint == get_fingerprint(journal_directory, max_scan_age)

    def update_database(connection: sqlite3.Connection) -> None:
        nonlocal has_changed_files
        has_changed_files |= update_index(connection, project, deadline, derived, create_prefetch_thread)

    # Wait for another process's update about as long as a rebuild would take. Directory size tracks the entry count.
    timeout = 2 + os.stat(journal_directory).st_size / 200_000 if deadline is None else deadline - time.monotonic()
    connection = open_cache(
        journal_directory, "entries", schema=SCHEMA, is_current=is_current, update=update_database, timeout=timeout
    )
    try:
        if has_changed_files:
            try_update_existing_backup(project)
        index = EntryIndex(project, connection)
        if index.pending_count and not index.doc_ids:
            raise IndexingTimeoutError("Timed out while indexing the journal.", hint="Try again: indexing will resume.")
        return index
    except Exception as error:
        connection.close()
        discard_corrupt_cache(journal_directory, error)
        raise


class EntryIndex:
    """A read transaction on the entry index. `ranks`, `lengths` and `file_counts` are indexed by doc id."""

    def __init__(self, project: Project, connection: sqlite3.Connection) -> None:
        self.project = project
        self._connection = connection
        self.doc_ids = array("i", read_metadata(connection, "doc_ids"))  # of parsed entries, oldest first
        self.ranks = array("i", read_metadata(connection, "ranks"))  # the index in `doc_ids`, or DELETED_RANK
        self.lengths = array("i", read_metadata(connection, "lengths"))  # the body's term count
        self.file_counts = read_metadata(connection, "file_counts")  # capped at 255
        self.mean_length = int(read_metadata(connection, "total_length")) / max(len(self.doc_ids), 1)
        self.superseded_doc_ids = set(array("i", read_metadata(connection, "superseded_doc_ids")))
        self._deleted_doc_ids = set(array("i", read_metadata(connection, "deleted_doc_ids")))  # still in the postings
        self.fingerprint = read_metadata(connection, "fingerprint")  # of the indexed files; empty if some are pending
        self.pending_count = int(read_metadata(connection, "pending_count") or 0)  # files that a deadline left out
        self._done_doc_ids: set[int] | None = None

    def __enter__(self) -> EntryIndex:
        return self

    def __exit__(self, _error_type: object, error: object, _traceback: object) -> None:
        self._connection.close()
        discard_corrupt_cache(self.project.journal_directory, error)

    def __len__(self) -> int:
        return len(self.doc_ids)

    def get_postings(self, key: str) -> array[int]:
        """Return flattened (doc id, header weight, body count) triples for the entries with `key`, by doc id."""
        query = "SELECT triples FROM postings WHERE key = ? ORDER BY rowid"
        triples = array("i", b"".join([row[0] for row in self._connection.execute(query, (encode_text(key),))]))
        if self._deleted_doc_ids and not self._deleted_doc_ids.isdisjoint(doc_ids := triples[::3]):
            offsets = [3 * index for index, doc_id in enumerate(doc_ids) if doc_id in self._deleted_doc_ids]
            for offset in reversed(offsets):
                del triples[offset : offset + 3]
        return triples

    def find_by_label(self, label: str, value: str | int = "") -> array[int]:
        """Return the doc ids of the entries that have `value` for a `Label`."""
        return self.get_postings(build_label_key(label, value))[::3]

    def list_label_values(self, label: str, prefix: str = "") -> list[str]:
        """Return the distinct values of a `Label` that start with `prefix`, sorted."""
        start = encode_text(build_label_key(label, prefix))
        query = "SELECT DISTINCT key FROM postings WHERE key >= ? AND key < ? ORDER BY key"
        rows = self._connection.execute(query, (start, start + b"\xff"))
        values = [decode_text(key).partition(":")[2] for (key,) in rows]
        return [value for value in values if self.find_by_label(label, value)] if self._deleted_doc_ids else values

    def get_min_label_value(self, label: str) -> str:
        """Return a lower bound for the values of a `Label` (it may be a deleted entry's), or "" if there are none."""
        start = encode_text(build_label_key(label))
        query = "SELECT min(key) FROM postings WHERE key >= ? AND key < ?"
        (key,) = self._connection.execute(query, (start, start + b"\xff")).fetchone()
        return decode_text(key or b"").partition(":")[2]

    def list_terms(self, prefix: str) -> list[str]:
        """Return the terms that start with `prefix`. Label keys are excluded, or `auth` would match `authored:`."""
        start = encode_text(prefix)
        query = "SELECT DISTINCT key FROM postings WHERE key >= ? AND key < ? AND NOT instr(key, ?) ORDER BY key"
        return [decode_text(key) for (key,) in self._connection.execute(query, (start, start + b"\xff", b":"))]

    def sort_newest_first(self, doc_ids: Iterable[int]) -> list[int]:
        return sorted(doc_ids, key=self.ranks.__getitem__, reverse=True)

    def get_entry(self, doc_id: int) -> Entry:
        return load_entry(self._connection, doc_id)

    def get_oldest_date(self) -> str:
        return self._connection.execute("SELECT min(date) FROM files WHERE date > ''").fetchone()[0] or ""

    def iter_entries(self, doc_ids: Iterable[int] | None = None) -> Iterator[Entry]:
        """Yield the entries of `doc_ids` (default: all), newest first."""
        return map(self.get_entry, reversed(self.doc_ids) if doc_ids is None else self.sort_newest_first(doc_ids))

    def find_doc_id(self, entry_id: str) -> int | None:
        query = "SELECT doc_id FROM files WHERE name = ? AND date != ''"
        row = self._connection.execute(query, (encode_text(entry_id),)).fetchone()
        return row[0] if row else None

    def get_entry_id(self, doc_id: int) -> str:
        return decode_text(self._connection.execute("SELECT name FROM files WHERE doc_id = ?", (doc_id,)).fetchone()[0])

    def list_entry_ids(self, substring: str = "") -> list[str]:
        """Return the entry ids that contain `substring`, newest first, with those of unparsed files last."""
        query = "SELECT name FROM files WHERE instr(name, ?) ORDER BY created DESC, name DESC"
        return [decode_text(name) for (name,) in self._connection.execute(query, (encode_text(substring),))]

    def find_by_date_range(self, since: str, before: str) -> set[int]:
        """Return the doc ids with `since` <= date < `before`. An empty bound is ignored."""
        query = "SELECT doc_id FROM files WHERE date >= ? AND date < ?"
        return {doc_id for (doc_id,) in self._connection.execute(query, (since or "0", before or "A"))}

    def find_superseders(self, entry_id: str) -> list[int]:
        """Return the doc ids of the `done` entries that list `entry_id` in `supersedes`, newest first."""
        return self.sort_newest_first(self._filter_done(self.find_by_label(Label.SUPERSEDES, entry_id)))

    def find_amendments(self, entry_id: str) -> set[int]:
        """Return the doc ids of the active entries that list `entry_id` in `amends`."""
        return self._filter_done(self.find_by_label(Label.AMENDS, entry_id)) - self.superseded_doc_ids

    def _filter_done(self, doc_ids: array[int]) -> set[int]:
        if not doc_ids:
            return set()
        if self._done_doc_ids is None:
            self._done_doc_ids = set(self.find_by_label(Label.STATUS, "done"))
        return self._done_doc_ids.intersection(doc_ids)

    def find_by_pattern_keys(self, keys: Iterable[str]) -> set[int]:
        return {*self.find_by_label(Label.PATTERN, key) for key in keys}

    def list_unparsed_files(self) -> list[UnparsedFile]:
        rows = self._connection.execute("SELECT name, error FROM files WHERE date = '' ORDER BY name")
        return [UnparsedFile(id=decode_text(name), reason=decode_text(error)) for name, error in rows]

    def iter_derived_values(self, kind: str) -> Iterator[tuple[str, str]]:
        """Yield each file's entry id and derived value, by date and then id, both descending."""
        query = "SELECT value FROM derived WHERE kind = ? AND doc_id = ?"
        rows = self._connection.execute("SELECT name, doc_id FROM files ORDER BY date DESC, name DESC").fetchall()
        for name, doc_id in rows:
            yield decode_text(name), decode_text(self._connection.execute(query, (kind, doc_id)).fetchone()[0])
