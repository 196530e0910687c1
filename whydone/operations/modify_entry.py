"""Modify an existing entry: confirm it, close its follow-ups, replace its text or delete it.

A `reference` parameter is anything that `resolve_entry_id` accepts.
"""

import re
from dataclasses import dataclass

from whydone.errors import EntryError, WhydoneError
from whydone.index.reader import EntryIndex, open_index
from whydone.journal import store
from whydone.journal.dates import get_current_date
from whydone.journal.front_matter import set_field
from whydone.journal.parser import read_entry_text
from whydone.journal.sections import OPEN_CHECKBOXES
from whydone.journal.serializer import close_follow_up_in_text
from whydone.operations.derived_files import ensure_journal_untracked
from whydone.operations.resolve_entry import resolve_doc_id, resolve_entry_id, resolve_follow_up
from whydone.operations.transaction import Transaction, WriteResult, open_transaction
from whydone.project.discovery import Project

_OPEN_CHECKBOX_PATTERN = re.compile("|".join(map(re.escape, OPEN_CHECKBOXES)))


class ConcurrentModificationError(WhydoneError):
    """The entry's file changed or became unreadable after its snapshot was read."""


@dataclass(frozen=True, kw_only=True)
class EntrySnapshot:
    id: str
    text: str


@dataclass(frozen=True, kw_only=True)
class DeletionPlan:
    id: str
    task: str  # empty if the file cannot be parsed
    referring_ids: list[str]  # entries that supersede it, link to it or mention it
    reactivated_ids: list[str]  # entries that no other entry supersedes


def confirm_entry(project: Project, reference: str, *, dry_run: bool = False) -> WriteResult:
    """Set the entry's `confirmed` field to the current date."""
    with open_index(project) as index:
        entry_id = index.get_entry_id(resolve_doc_id(index, reference))
    with open_transaction(project, dry_run=dry_run) as transaction:
        text = set_field(transaction.read(entry_id), "confirmed", get_current_date())
        write_result = transaction.replace(entry_id, text)
    return write_result.add_warnings(transaction.warnings)


def close_follow_ups(
    project: Project, references: list[str], *, dry_run: bool = False
) -> tuple[list[tuple[str, int]], list[str]]:
    """Close `references`, given as ID#N. Return their (entry id, number) pairs, and warnings."""
    with open_index(project) as index:
        follow_ups = [resolve_follow_up(index, reference) for reference in references]
    warnings = []
    with open_transaction(project, dry_run=dry_run) as transaction:
        for entry_id, text in close_follow_ups_in_texts(transaction, follow_ups).items():
            warnings += transaction.replace(entry_id, text).warnings
    return follow_ups, warnings + transaction.warnings


def close_follow_ups_in_texts(transaction: Transaction, follow_ups: list[tuple[str, int]]) -> dict[str, str]:
    """Map entry ids to texts with `follow_ups` closed. Write nothing, so that an invalid number changes no file."""
    texts_by_id: dict[str, str] = {}
    for entry_id, number in follow_ups:
        text = texts_by_id.get(entry_id) or transaction.read(entry_id)
        texts_by_id[entry_id] = close_follow_up_in_text(_OPEN_CHECKBOX_PATTERN.sub("[ ]", text), number)
    return texts_by_id


def read_entry_snapshot(project: Project, reference: str) -> EntrySnapshot:
    """Return the entry's current text without validating it, so that an invalid entry can be edited."""
    ensure_journal_untracked(project)  # fail before the user edits, not after
    with open_index(project) as index:
        entry_id = resolve_entry_id(index, reference)
    return EntrySnapshot(id=entry_id, text=_read_current_text(project, entry_id))


def rewrite_entry(project: Project, snapshot: EntrySnapshot, text: str, *, dry_run: bool = False) -> WriteResult:
    """Replace the entry's text. Raise ConcurrentModificationError if its file no longer matches `snapshot`."""
    with open_transaction(project, dry_run=dry_run) as transaction:
        if _read_current_text(project, snapshot.id) != snapshot.text:
            raise ConcurrentModificationError(f"{snapshot.id} was modified by another process, so nothing was written.")
        write_result = transaction.replace(snapshot.id, text)
    return write_result.add_warnings(transaction.warnings)


def plan_deletion(project: Project, reference: str) -> DeletionPlan:
    """Return how deleting the entry would affect other entries."""
    with open_index(project) as index:
        entry_id = resolve_entry_id(index, reference)
        referring_ids = _find_referring_ids(index, entry_id)
        doc_id = index.find_doc_id(entry_id)
        if doc_id is None:
            return DeletionPlan(id=entry_id, task="", referring_ids=referring_ids, reactivated_ids=[])
        entry = index.get_entry(doc_id)
        reactivated_ids = [
            superseded_id
            for superseded_id in entry.supersedes
            if index.find_doc_id(superseded_id) is not None and index.find_superseders(superseded_id) == [doc_id]
        ]
        return DeletionPlan(id=entry_id, task=entry.task, referring_ids=referring_ids, reactivated_ids=reactivated_ids)


def delete_entry(project: Project, entry_id: str) -> list[str]:
    """Delete the entry's file, and return warnings."""
    with open_transaction(project) as transaction:
        transaction.delete(entry_id)
    return transaction.warnings


def _read_current_text(project: Project, entry_id: str) -> str:
    try:
        return read_entry_text(store.get_validated_entry_path(project, entry_id))
    except EntryError as error:
        raise ConcurrentModificationError(f"Cannot modify {entry_id}.md: {error}.") from None


def _find_referring_ids(index: EntryIndex, entry_id: str) -> list[str]:
    id_pattern = re.compile(rf"(?<![\w-]){re.escape(entry_id)}(?![\w-])")
    texts = (
        (entry.id, "\n".join([*entry.supersedes, *entry.amends, *entry.links, entry.body]))
        for entry in index.iter_entries()
    )
    return [
        other_id for other_id, text in texts if other_id != entry_id and entry_id in text and id_pattern.search(text)
    ]
