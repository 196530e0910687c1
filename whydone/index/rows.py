"""Turn entry files into rows of the index. This uses no database, so that worker processes can run it."""

import time
from collections import defaultdict
from struct import Struct

from whydone.errors import EntryError, EntryNotFoundError
from whydone.index.database import encode_text
from whydone.index.keys import extract_label_keys, extract_term_weights
from whydone.index.scanner import UNSTABLE_SIGNATURE, get_stable_signature
from whydone.index.schema import dump_entry
from whydone.index.stored_entry import build_stored_entry
from whydone.journal.dates import get_sort_key
from whydone.journal.entry import Entry
from whydone.journal.parser import read_entry
from whydone.journal.redaction import redact_secrets
from whydone.project.discovery import Project

type FileSummary = tuple[int, int, int]  # the file's signature, the body's term count, and the number of `files`
type _Rows = list[tuple[object, ...]]
type BatchRows = tuple[list[FileSummary], _Rows, _Rows, _Rows]  # then the rows of `files`, `entries` and `postings`

_CHUNK_CHARACTERS = 200_000  # about 150 entries, or 50 ms past a deadline
_FRONT_MATTER_CHARACTERS = 300
_pack_triple = Struct("3i").pack


def build_batch_rows(project: Project, names: list[str], first_doc_id: int, deadline: float | None) -> BatchRows:
    """Read the files `names` until `deadline`. Each takes a doc id and has a summary, even if it was just deleted."""
    summaries: list[FileSummary] = []
    file_rows: _Rows = []
    entry_rows: _Rows = []
    postings: defaultdict[str, list[bytes]] = defaultdict(list)

    def add_entries(parsed_entries: dict[int, Entry]) -> None:
        """Run each step on all entries before the next: a step's code then stays in the CPU's cache."""
        entries = [build_stored_entry(entry, project.root) for entry in parsed_entries.values()]
        label_keys, terms = list(map(extract_label_keys, entries)), list(map(extract_term_weights, entries))
        for doc_id, entry, keys, (header_weights, body_counts) in zip(
            parsed_entries, entries, label_keys, terms, strict=True
        ):
            signature = summaries[doc_id - first_doc_id][0]
            summaries[doc_id - first_doc_id] = signature, sum(body_counts.values()), min(len(entry.files), 255)
            sort_key = get_sort_key(entry.date, entry.created)  # stored in the `created` column
            file_rows.append((doc_id, encode_text(entry.id), signature, entry.date, sort_key, b""))
            entry_rows.append((doc_id, dump_entry(entry)))
            _add_postings(postings, doc_id, dict.fromkeys(keys, 0) | header_weights, body_counts)

    chunk: dict[int, Entry] = {}
    chunk_size = 0
    for doc_id, name in enumerate(names, first_doc_id):
        if _is_expired(deadline):
            break
        entry_id, signature = name.removesuffix(".md"), UNSTABLE_SIGNATURE
        path = project.get_entry_path(entry_id)
        try:
            signature = get_stable_signature(path)
            chunk[doc_id] = read_entry(path)
            chunk_size += len(chunk[doc_id].body) + _FRONT_MATTER_CHARACTERS
        except FileNotFoundError, EntryNotFoundError:
            signature = UNSTABLE_SIGNATURE
        except EntryError as error:
            reason = encode_text(redact_secrets(str(error))[0])
            file_rows.append((doc_id, encode_text(entry_id), signature, "", "", reason))
        summaries.append((signature, 0, 0))
        if chunk_size > _CHUNK_CHARACTERS:
            add_entries(chunk)
            chunk, chunk_size = {}, 0
    add_entries(chunk)
    posting_rows: _Rows = [(encode_text(key), b"".join(postings[key])) for key in sorted(postings)]
    return summaries, file_rows, entry_rows, posting_rows


def _add_postings(
    postings: defaultdict[str, list[bytes]], doc_id: int, header_weights: dict[str, int], body_counts: dict[str, int]
) -> None:
    for key, weight in header_weights.items():
        postings[key].append(_pack_triple(doc_id, weight, body_counts.pop(key, 0)))
    single_occurrence = _pack_triple(doc_id, 0, 1)
    for key, count in body_counts.items():
        postings[key].append(single_occurrence if count == 1 else _pack_triple(doc_id, 0, count))


def _is_expired(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() > deadline
