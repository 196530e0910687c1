"""Rename the entries that an earlier release dated by their import, because it could not read the source's date."""

from whydone.errors import WhydoneError
from whydone.importers.merge import has_legacy_merge_base
from whydone.importers.models import ImportItem
from whydone.journal.entry import Entry
from whydone.journal.front_matter import set_field, set_fields
from whydone.journal.parser import parse_entry
from whydone.operations.transaction import Transaction


def correct_dates(
    transaction: Transaction, entries: list[Entry], items: list[ImportItem], ids_by_origin: dict[str, str]
) -> dict[str, str]:
    """Return the new id of each renamed entry by its old id. An id starts with the date, so both must change."""
    entries_by_id, new_ids = {entry.id: entry for entry in entries}, {}
    for item in items if not transaction.dry_run else ():
        entry = entries_by_id.get(ids_by_origin.get(item.entry.origin, ""))
        if not (entry and item.is_date_stated and item.entry.date < entry.date):
            continue
        if has_legacy_merge_base(text := transaction.read(entry.id)):
            new_id = transaction.allocate_id(item.entry)
            text = set_fields(text, {"id": new_id, "date": item.entry.date, "slug": new_id.partition("-")[2]})
            try:
                transaction.add_file(new_id, text, lenient=True)
            except WhydoneError:
                continue  # the refresh reports the error
            transaction.delete(entry.id)
            new_ids[entry.id] = new_id
    for entry in entries:
        if not new_ids.keys().isdisjoint((*entry.supersedes, *entry.amends)):
            _update_references(transaction, new_ids.get(entry.id, entry.id), new_ids)
    return new_ids


def _update_references(transaction: Transaction, entry_id: str, new_ids: dict[str, str]) -> None:
    text = transaction.read(entry_id)
    entry = parse_entry(text, entry_id)
    for key, target_ids in (("supersedes", entry.supersedes), ("amends", entry.amends)):
        if not new_ids.keys().isdisjoint(target_ids):
            text = set_field(text, key, [new_ids.get(target_id, target_id) for target_id in target_ids])
    transaction.replace(entry_id, text)
