"""Update the entry index incrementally from the journal's files. Writes only to the index database."""

import time
from array import array
lazy import sqlite3
lazy from collections.abc import Callable
lazy from contextlib import closing
lazy from threading import Thread

from whydone.index.database import decode_text, encode_text, read_metadata, write_metadata
from whydone.index.scanner import DirectoryScan, scan_journal
from whydone.index.schema import DELETED_RANK, DerivedValue, Label, build_label_key, load_entry
from whydone.processes import get_max_process_count, map_in_processes
from whydone.project.discovery import Project, get_entry_file_name
lazy from whydone.index.rows import BatchRows, FileSummary, build_batch_rows

_MAX_BATCH_SIZE = 2000  # limits the postings that are held in memory
_MAX_TIMED_BATCH_SIZE = 400  # the batches that follow an incomplete one are discarded
_MIN_ENTRIES_PER_PROCESS = 150
_MIN_PREFETCH_ENTRY_COUNT = 200
_INDEXING_TIME_FRACTION = 0.7  # of the time until a deadline; the rest is for the commit and the query
_DOC_TABLES = ("files", "entries", "derived")


def update_index(
    connection: sqlite3.Connection,
    project: Project,
    deadline: float | None,
    derived: DerivedValue | None,
    create_prefetch_thread: Callable[[list[str]], Thread] | None,
) -> bool:
    """Return True if entry files had changed and all are now indexed. `open_index` describes the parameters."""
    if deadline is not None:
        deadline -= max(deadline - time.monotonic(), 0) * (1 - _INDEXING_TIME_FRACTION)
    scan = scan_journal(project.journal_directory)
    fingerprint = scan.fingerprint
    has_changes = read_metadata(connection, "fingerprint") != fingerprint
    if has_changes:
        fingerprint = _update_files(connection, project, scan, deadline, create_prefetch_thread)
    if not fingerprint:
        write_metadata(connection, fingerprint=b"")
        return False
    write_metadata(connection, fingerprint=fingerprint)
    if derived:
        _compute_derived_values(connection, derived)
        write_metadata(connection, **{derived.kind: fingerprint})
    return has_changes


def _update_files(
    connection: sqlite3.Connection,
    project: Project,
    scan: DirectoryScan,
    deadline: float | None,
    create_prefetch_thread: Callable[[list[str]], Thread] | None,
) -> bytes:
    """Return the fingerprint of the indexed files, or b"" if `deadline` passed before all were indexed."""
    signatures = dict(zip(scan.names, scan.signatures, strict=True))
    current_names, outdated_names, outdated_doc_ids = set(), set(), []
    for entry_id, doc_id, signature in connection.execute("SELECT name, doc_id, signature FROM files"):
        if signatures.get(name := get_entry_file_name(decode_text(entry_id))) == signature:
            current_names.add(name)
        else:
            outdated_names.add(name)
            outdated_doc_ids.append(doc_id)
    deleted_doc_ids = array("i", read_metadata(connection, "deleted_doc_ids")) + array("i", outdated_doc_ids)
    lengths = array("i", read_metadata(connection, "lengths"))
    file_counts = bytearray(read_metadata(connection, "file_counts"))
    if len(deleted_doc_ids) > 100 + len(current_names) // 2:  # skipping that many postings would slow every query
        current_names, deleted_doc_ids, lengths, file_counts = set(), array("i"), array("i"), bytearray()
        for table in (*_DOC_TABLES, "postings"):
            connection.execute(f"DELETE FROM {table}")
    for table in _DOC_TABLES:
        connection.executemany(f"DELETE FROM {table} WHERE doc_id = ?", zip(outdated_doc_ids))
    connection.execute("DELETE FROM metadata")

    # Names start with the date, so in name order SQLite appends to its B-trees. With a deadline the newest go first,
    # so that a partial index has the entries that supersede or amend those that it contains.
    names = sorted((name for name in scan.names if name not in current_names), reverse=deadline is not None)
    if current_names:  # a modified entry may supersede one that is still indexed
        names.sort(key=lambda name: name not in outdated_names)
    thread = (
        create_prefetch_thread(scan.names)
        if create_prefetch_thread and len(names) >= _MIN_PREFETCH_ENTRY_COUNT
        else None
    )
    summaries = _index_files(
        connection, project, names, len(lengths), deadline, thread.start if thread else lambda: None
    )
    if thread:
        thread.join()
    for name, (signature, length, file_count) in zip(names, summaries, strict=False):
        signatures[name] = signature
        lengths.append(length)
        file_counts.append(file_count)
    write_metadata(
        connection, deleted_doc_ids=deleted_doc_ids.tobytes(), lengths=lengths.tobytes(), file_counts=bytes(file_counts)
    )
    _write_aggregates(connection, lengths)
    if pending_count := len(names) - len(summaries):
        write_metadata(connection, pending_count=b"%d" % pending_count)
        return b""
    return DirectoryScan(names=scan.names, signatures=list(signatures.values())).fingerprint


def _index_files(
    connection: sqlite3.Connection,
    project: Project,
    names: list[str],
    first_doc_id: int,
    deadline: float | None,
    after_fork: Callable[[], None],
) -> list[FileSummary]:
    """Index `names` in order, until `deadline`. Return a summary for each that was reached."""
    process_count = max(min(len(names) // _MIN_ENTRIES_PER_PROCESS, get_max_process_count()), 1)
    max_batch_size = _MAX_TIMED_BATCH_SIZE if deadline and process_count > 1 else _MAX_BATCH_SIZE
    batch_count = process_count * (len(names) // (process_count * max_batch_size + 1) + 1)
    batch_size = len(names) // batch_count + 1
    offsets = range(0, len(names), batch_size)

    def build_rows(offset: int) -> BatchRows:
        return build_batch_rows(project, names[offset : offset + batch_size], first_doc_id + offset, deadline)

    summaries: list[FileSummary] = []
    with closing(map_in_processes(build_rows, offsets, process_count, after_fork)) as batches:
        for batch_summaries, file_rows, entry_rows, posting_rows in batches:
            summaries += batch_summaries
            connection.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?, ?, ?)", file_rows)
            connection.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?)", entry_rows)
            connection.executemany("INSERT INTO postings VALUES (?, ?)", posting_rows)
            if len(batch_summaries) < batch_size:  # the last batch, or the deadline has passed
                break
    return summaries


def _write_aggregates(connection: sqlite3.Connection, lengths: array[int]) -> None:
    """Store the values that depend on all entries, so that queries do not compute them."""
    rows = connection.execute("SELECT doc_id FROM files WHERE date != '' ORDER BY created, name")
    doc_ids = array("i", [row[0] for row in rows])
    ranks = array("i", [DELETED_RANK]) * len(lengths)
    for rank, doc_id in enumerate(doc_ids):
        ranks[doc_id] = rank
    prefix = encode_text(build_label_key(Label.SUPERSEDES))
    supersession_rows = connection.execute(
        """SELECT doc_id, triples FROM postings JOIN files ON name = substr(key, length(:prefix) + 1)
           WHERE key > :prefix AND key < :end AND date != ''""",
        {"prefix": prefix, "end": prefix + b"\xff"},
    )
    status_rows = connection.execute(
        "SELECT triples FROM postings WHERE key = ?", (encode_text(build_label_key(Label.STATUS, "done")),)
    )
    done_doc_ids = {doc_id for (triples,) in status_rows for doc_id in array("i", triples)[::3]}.intersection(doc_ids)
    superseded_doc_ids = {
        doc_id for doc_id, triples in supersession_rows if not done_doc_ids.isdisjoint(array("i", triples)[::3])
    }
    write_metadata(
        connection,
        doc_ids=doc_ids.tobytes(),
        ranks=ranks.tobytes(),
        total_length=b"%d" % sum(map(lengths.__getitem__, doc_ids)),
        superseded_doc_ids=array("i", superseded_doc_ids).tobytes(),
    )


def _compute_derived_values(connection: sqlite3.Connection, derived: DerivedValue) -> None:
    query = "SELECT doc_id, name, date FROM files WHERE doc_id NOT IN (SELECT doc_id FROM derived WHERE kind = ?)"
    for doc_id, name, date in connection.execute(query, (derived.kind,)).fetchall():
        value = derived.compute(decode_text(name), load_entry(connection, doc_id) if date else None)
        connection.execute("INSERT INTO derived VALUES (?, ?, ?)", (derived.kind, doc_id, encode_text(value)))
