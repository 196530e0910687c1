"""Deduplicate import items and write them to the journal.

Each entry is written atomically, so running an interrupted import again completes it.
"""

import copy
import errno
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from whydone.errors import WhydoneError
from whydone.importers.date_correction import correct_dates
from whydone.importers.merge import build_extra_fields, merge_item
from whydone.importers.models import ImportBatch, ImportContext, ImportItem, SkippedRecord
from whydone.index.reader import open_index
from whydone.journal.body import parse_body
from whydone.journal.entry import Entry
from whydone.journal.front_matter import parse_front_matter, set_field
from whydone.journal.parser import parse_entry
from whydone.journal.redaction import redact_secrets
from whydone.journal.serializer import redact_entry
from whydone.operations.transaction import Transaction, open_transaction
from whydone.text import format_count

_SHA_PATTERN = re.compile("[0-9a-f]{40,64}")


@dataclass(frozen=True)
class ImportedEntry:
    source_name: str
    id: str


@dataclass(frozen=True)
class ImportResult:
    added: list[ImportedEntry] = field(default_factory=list)
    refreshed: list[ImportedEntry] = field(default_factory=list)
    unchanged: list[ImportedEntry] = field(default_factory=list)
    skipped: list[SkippedRecord] = field(default_factory=list)
    sources_without_files: list[str] = field(default_factory=list)  # documents that reference no project file
    sources_without_options: list[str] = field(default_factory=list)  # documents with no rejected option
    warnings: list[str] = field(default_factory=list)


def import_batches(context: ImportContext, batches: Iterable[ImportBatch], *, dry_run: bool) -> ImportResult:
    """Write each of `batches` before reading the next. An item can refer to those in its batch and in earlier ones."""
    result, is_private = ImportResult(), False
    with open_transaction(context.project, dry_run=dry_run) as transaction:
        with open_index(context.project) as index:
            entries, existing_ids = list(index.iter_entries()), set(index.list_entry_ids())
        ids_by_key = {key: entry.id for entry in entries for key in (entry.id, entry.origin) if key}
        for batch in batches:
            is_private |= batch.is_private
            items, duplicates = _remove_duplicates(batch.items)
            result.skipped.extend([*batch.skipped, *duplicates])
            result.warnings.extend([*batch.warnings, *_describe_obsolete_entries(batch.skipped, ids_by_key)])
            if any(item.source_text for item in items):
                ids_by_key = _match_documents(transaction, entries, items, ids_by_key)
            # All ids are assigned before the first write, because an entry can supersede one that is written later.
            assignments = [(item, *_assign_id(transaction, item.entry, ids_by_key, existing_ids)) for item in items]
            ids_by_key |= {item.entry.origin: entry_id for item, entry_id, _ in assignments}
            for item, entry_id, exists in context.track_progress(assignments, "Importing"):
                resolved_item = _resolve_ids(item, entry_id, ids_by_key)
                try:
                    if exists:
                        _refresh_entry(transaction, resolved_item, existing_ids, result)
                    else:
                        _add_entry(transaction, resolved_item, result)
                except (WhydoneError, OSError) as error:
                    if isinstance(error, OSError) and error.errno not in (errno.EEXIST, errno.ENAMETOOLONG):
                        raise  # not specific to this record: a full disk, for example
                    result.skipped.append(SkippedRecord(item.name, getattr(error, "strerror", None) or str(error)))
    result.warnings.extend(transaction.warnings)
    if is_private and result.added and not context.project.is_private:
        record_count = format_count(len(result.added), "private record")
        result.warnings.append(
            f"{'Would import' if dry_run else 'Imported'} {record_count} into a journal that is shared through git. "
            "Review the entries before you commit, or run `whydone hide` to make the journal private."
        )
    return result


def _describe_obsolete_entries(records: list[SkippedRecord], ids_by_origin: dict[str, str]) -> list[str]:
    return [
        f"{record.name}: An earlier import created an entry, but {record.reason}. "
        f"To remove it, run `whydone delete {entry_id}`."
        for record in records
        if (entry_id := ids_by_origin.get(record.origin))
    ]


def _match_documents(
    transaction: Transaction, entries: list[Entry], items: list[ImportItem], ids_by_key: dict[str, str]
) -> dict[str, str]:
    """Return `ids_by_key`, updated for the documents in `items` that were moved, split or misdated."""
    ids_by_key = ids_by_key | _find_moved_sources(transaction.project.root, entries, items)
    ids_by_key |= _find_split_sources(ids_by_key, items)
    new_ids = correct_dates(transaction, entries, items, ids_by_key)
    return {key: new_ids.get(entry_id, entry_id) for key, entry_id in ids_by_key.items()}


def _resolve_ids(item: ImportItem, entry_id: str, ids_by_key: dict[str, str]) -> ImportItem:
    supersedes, amends = (
        tuple(ids_by_key[key] for key in keys if key in ids_by_key)
        for keys in (item.entry.supersedes, item.entry.amends)
    )
    return copy.replace(item, entry=copy.replace(item.entry, id=entry_id, supersedes=supersedes, amends=amends))


def _remove_duplicates(items: list[ImportItem]) -> tuple[list[ImportItem], list[SkippedRecord]]:
    """Return the first item for each source record, and a `SkippedRecord` for each later one."""
    items_by_key, duplicates = {}, []
    for item in items:
        key = item.entry.id if item.exported_text else _redact_origin(item.entry.origin)
        if key in items_by_key:
            duplicates.append(SkippedRecord(item.name, "an earlier record has the same id"))
        else:
            items_by_key[key] = item
    return list(items_by_key.values()), duplicates


def _redact_origin(origin: str) -> str:
    """Return `origin` as an entry stores it. The SHA of a commit is never a secret."""
    return origin if _SHA_PATTERN.fullmatch(origin) else redact_secrets(origin)[0]


def _assign_id(
    transaction: Transaction, entry: Entry, ids_by_origin: dict[str, str], existing_ids: set[str]
) -> tuple[str, bool]:
    """Return the id for `entry`, and whether the journal already has an entry with that id."""
    if entry.id in existing_ids:
        return entry.id, True
    if existing_id := ids_by_origin.get(_redact_origin(entry.origin)) or ids_by_origin.get(entry.origin):
        return existing_id, True
    return entry.id or transaction.allocate_id(entry), False


def _find_moved_sources(root: str, entries: list[Entry], items: list[ImportItem]) -> dict[str, str]:
    """Map the new origin of each document that was moved or renamed since its import to the id of its entry."""

    def has_source_file(entry: Entry) -> bool:
        paths = (entry.origin, entry.origin.rpartition("#")[0])  # a record in a decision log has an anchor
        return any(path and os.path.exists(os.path.join(root, path)) for path in paths)

    new_entries = [item.entry for item in items if item.source_text and has_source_file(item.entry)]
    source_types, known_origins = {entry.source for entry in new_entries}, {entry.origin for entry in entries}
    orphans = {entry.id: entry for entry in entries if entry.source in source_types and not has_source_file(entry)}
    ids_by_origin: dict[str, str] = {}
    # The second key is for an undated document, whose inferred date differs until its move is committed.
    for get_key in (_get_title_and_date, _get_title_and_file_name):
        orphan_ids = {get_key(entry): entry_id for entry_id, entry in orphans.items()}
        for entry in new_entries:
            if entry.origin not in known_origins and entry.origin not in ids_by_origin and get_key(entry) in orphan_ids:
                ids_by_origin[entry.origin] = orphans.pop(orphan_ids.pop(get_key(entry))).id
    return ids_by_origin


def _find_split_sources(ids_by_origin: dict[str, str], items: list[ImportItem]) -> dict[str, str]:
    """Map the first record of each decision log that was imported as one entry to the id of that entry."""
    first_origins = {
        item.file_origin: item.entry.origin for item in reversed(items) if item.file_origin in ids_by_origin
    }
    return {
        origin: ids_by_origin[file_origin]
        for file_origin, origin in first_origins.items()
        if origin not in ids_by_origin
    }


def _get_title_and_date(entry: Entry) -> tuple[str, str]:
    return entry.task, entry.date


def _get_title_and_file_name(entry: Entry) -> tuple[str, str]:
    return entry.task, os.path.basename(entry.origin)


def _add_entry(transaction: Transaction, item: ImportItem, result: ImportResult) -> None:
    """Write `item` as a new entry, and record it in `result`."""
    if item.exported_text:
        write_result = transaction.add_file(item.entry.id, item.exported_text, lenient=True)
    else:
        extra_fields = build_extra_fields(item) if item.source_text else item.extra_fields
        write_result = transaction.create(item.entry, extra_fields)
    result.added.append(ImportedEntry(item.name, item.entry.id))
    result.warnings.extend(_format_warnings(item, write_result.warnings))
    if item.source_text and not item.entry.files:
        result.sources_without_files.append(item.name)
    if item.source_text and not parse_body(item.entry.body).alternatives:
        result.sources_without_options.append(item.name)


def _refresh_entry(transaction: Transaction, item: ImportItem, existing_ids: set[str], result: ImportResult) -> None:
    """Rewrite the existing entry of `item` if it is outdated, and record it in `result`."""
    entry_id = item.entry.id
    new_text: str | None = None
    merge_warnings: list[str] = []
    if item.exported_text:
        if transaction.read(entry_id) not in (item.exported_text, redact_entry(item.exported_text)[0]):
            raise WhydoneError(
                f"the journal has another version of {entry_id}, which was not overwritten;",
                hint=f"run `whydone delete {entry_id}` and import again",
            )
    elif item.source_text:
        new_text, merge_warnings = merge_item(transaction.read(entry_id), item)
    elif item.outdated_body not in ("", item.entry.body) or item.entry.supersedes:
        new_text = _update_commit_entry(transaction.read(entry_id), item, existing_ids)
    if new_text:
        write_result = transaction.replace(entry_id, new_text)
        result.refreshed.append(ImportedEntry(item.name, entry_id))
        result.warnings.extend(_format_warnings(item, [*merge_warnings, *write_result.warnings]))
    else:
        result.unchanged.append(ImportedEntry(item.name, entry_id))


def _update_commit_entry(text: str, item: ImportItem, existing_ids: set[str]) -> str | None:
    """Return the entry file `text` with what `item` adds to it, or None if that is nothing."""
    entry, new_text = parse_entry(text, item.entry.id), text
    if entry.origin == item.entry.origin and entry.body.strip() == item.outdated_body != item.entry.body:
        new_text = text[: parse_front_matter(text).body_start] + f"\n{item.entry.body}\n"
        if entry.task.startswith(('Revert "', 'Reapply "')):
            new_text = set_field(new_text, "task", item.entry.task)
    # A revert can be imported before the commit that it reverts.
    if new_superseded_ids := [target_id for target_id in item.entry.supersedes if target_id not in existing_ids]:
        new_text = set_field(new_text, "supersedes", [*entry.supersedes, *new_superseded_ids])
    return new_text if new_text != text else None


def _format_warnings(item: ImportItem, write_warnings: Sequence[str]) -> list[str]:
    return [f"{item.name}: {warning}" for warning in (*item.warnings, *write_warnings)]
