"""The only write path: lock, redact, validate and write entries, then refresh the derived files once."""

import copy
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from whydone.errors import EntryError, WhydoneError
from whydone.journal import store
from whydone.journal.entry import ENTRY_TOO_LARGE_MESSAGE, MAX_ENTRY_BYTES, Entry
from whydone.journal.front_matter import FieldValue
from whydone.journal.parser import read_entry_text
from whydone.journal.redaction import KEEP_MARKER_HINT, Redaction, redact_secrets
from whydone.journal.serializer import redact_entry, serialize_entry
from whydone.journal.slugs import build_entry_id, build_slug
from whydone.journal.validation import is_valid_serialization, validate_entry
from whydone.operations.derived_files import ensure_journal_untracked, refresh_derived_files
from whydone.operations.write_lock import acquire_write_lock
from whydone.project.discovery import Project
from whydone.text import format_count

__all__ = ["Transaction", "WriteResult", "acquire_write_lock", "open_transaction"]


@dataclass(frozen=True, kw_only=True)
class WriteResult:
    id: str
    path: str
    text: str  # the file's content; in a dry run, what it would be
    warnings: list[str]

    def add_warnings(self, warnings: list[str]) -> WriteResult:
        """Return a copy with `warnings` appended."""
        return copy.replace(self, warnings=self.warnings + warnings)


class Transaction:
    """A group of writes under one lock. A method that rejects its text raises WhydoneError and writes nothing."""

    def __init__(self, project: Project, dry_run: bool) -> None:
        self.project, self.dry_run = project, dry_run
        self.warnings: list[str] = []  # set by `open_transaction` on exit
        self._last_suffixes: Counter[str] = Counter()
        self._allocated_ids: set[str] = set()

    def add(self, entry: Entry, extra_fields: dict[str, FieldValue] | None = None) -> WriteResult:
        """Create a file for `entry`, under an id from `allocate_id`."""
        while True:
            entry_id = self.allocate_id(entry)
            try:
                return self.create(copy.replace(entry, id=entry_id), extra_fields)
            except FileExistsError:
                continue

    def reserve_ids(self, entry_ids: Iterable[str]) -> None:
        """Keep `allocate_id` from returning `entry_ids`."""
        self._allocated_ids.update(entry_ids)

    def allocate_id(self, entry: Entry) -> str:
        """Return `entry.id`, or an id built from its task, with a suffix if that exists or was already returned."""
        base_id = entry.id or build_entry_id(entry.date, build_slug(redact_secrets(entry.task)[0]))
        while True:
            self._last_suffixes[base_id] += 1
            suffix = self._last_suffixes[base_id]
            entry_id = base_id if suffix == 1 else f"{base_id}-{suffix}"
            path = store.get_validated_entry_path(self.project, entry_id)
            if entry_id not in self._allocated_ids and not os.path.lexists(path):
                self._allocated_ids.add(entry_id)
                return entry_id

    def create(self, entry: Entry, extra_fields: dict[str, FieldValue] | None = None) -> WriteResult:
        """Create a file for `entry`, under its own id. Raise FileExistsError if that exists."""
        text = serialize_entry(entry, extra_fields)
        if extra_fields or not is_valid_serialization(entry, text):
            return self.add_file(entry.id, text)
        # There is nothing to redact or report, so a large import need not parse what it has just serialized.
        path = store.get_validated_entry_path(self.project, entry.id)
        if not self.dry_run:
            store.create_entry_file(self.project, entry.id, text)
        return WriteResult(id=entry.id, path=path, text=text, warnings=[])

    def add_file(self, entry_id: str, text: str, *, lenient: bool = False) -> WriteResult:
        """Create a file with the redacted `text`. Raise FileExistsError if `entry_id` exists.

        `lenient` is for a copy of an existing entry, and allows the errors that the parser tolerates.
        """
        write_result = self._prepare_write(entry_id, text, _get_tolerated_errors(text, entry_id) if lenient else set())
        if not self.dry_run:
            store.create_entry_file(self.project, entry_id, write_result.text)
        return write_result

    def read(self, entry_id: str) -> str:
        try:
            return read_entry_text(store.get_validated_entry_path(self.project, entry_id))
        except EntryError as error:
            raise WhydoneError(f"Cannot modify {entry_id}.md: {error}.") from None

    def replace(self, entry_id: str, text: str) -> WriteResult:
        """Replace the entry's content with `text`, which may keep existing tolerated errors but not add any."""
        old_text = self.read(entry_id)
        write_result = self._prepare_write(entry_id, text, _get_tolerated_errors(old_text, entry_id))
        if not self.dry_run and write_result.text != old_text:
            store.replace_entry_file(self.project, entry_id, write_result.text)
        return write_result

    def delete(self, entry_id: str) -> None:
        if not self.dry_run:
            store.delete_entry_file(self.project, entry_id)

    def _prepare_write(self, entry_id: str, text: str, tolerated_errors: set[tuple[str, str]]) -> WriteResult:
        """Redact and validate `text`."""
        try:
            if len(text) > MAX_ENTRY_BYTES:
                raise EntryError(ENTRY_TOO_LARGE_MESSAGE)
            text, redactions = redact_entry(text)
        except EntryError as error:
            raise WhydoneError(f"The entry was not written: at line {error.line}, {error}.") from None
        for issue in validate_entry(text, entry_id):
            if (issue.code, issue.field) not in tolerated_errors:
                raise WhydoneError(f"The entry was not written: at line {issue.line}, {issue.message}.")
        warnings = [_format_redaction_warning(entry_id, redactions)] if redactions else []
        return WriteResult(
            id=entry_id, path=store.get_validated_entry_path(self.project, entry_id), text=text, warnings=warnings
        )


@contextmanager
def open_transaction(project: Project, *, dry_run: bool = False) -> Iterator[Transaction]:
    """Hold the write lock for the `with` block, and refresh the derived files at its end.

    Other writers wait, so do not prompt the user inside the block. Close any index or engine before it ends.
    """
    ensure_journal_untracked(project)
    transaction = Transaction(project, dry_run)
    if dry_run:
        yield transaction
        return
    with acquire_write_lock(project):
        yield transaction
        transaction.warnings += refresh_derived_files(project)


def _format_redaction_warning(entry_id: str, redactions: list[Redaction]) -> str:
    """Return a warning with the kind and line of each of `redactions`. It must never contain a value."""
    locations = dict.fromkeys(f"line {redaction.line} ({redaction.kind})" for redaction in redactions)
    secret_count = format_count(len(redactions), "secret")
    return f"Redacted {secret_count} in {entry_id}.md: {', '.join(locations)}. {KEEP_MARKER_HINT}"


def _get_tolerated_errors(text: str, entry_id: str) -> set[tuple[str, str]]:
    """Return the (code, field) of each error in `text`, except for secrets and parse errors."""
    errors = {(issue.code, issue.field) for issue in validate_entry(text, entry_id)}
    return errors - {("SECRET_FOUND", ""), ("PARSE_ERROR", "")}
