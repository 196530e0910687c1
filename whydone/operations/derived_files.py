"""Update what is derived from the entries: INDEX.md, manifest.json, the private backup and the registry."""

import errno
import os
from contextlib import suppress
from dataclasses import dataclass

from whydone.errors import GitError, WhydoneError, format_error
from whydone.filesystem import read_bytes, write_atomically
from whydone.git.context import GitContext
from whydone.git.worktree import list_tracked_files
from whydone.index.reader import open_index
from whydone.index.schema import DerivedValue
from whydone.journal import backup
from whydone.journal.entry import Entry, UnparsedFile
from whydone.operations.derived_formats import format_index, format_index_row, format_manifest, format_manifest_item
from whydone.project.discovery import Project, ensure_no_other_private_journal
from whydone.project.registry import register_journal
from whydone.text import encode_utf8, format_count

INDEX_FILE_NAME = "INDEX.md"
MANIFEST_FILE_NAME = "manifest.json"
RESTORE_HINT = "Run `whydone init` to restore them from the local backup."
_DERIVED_KIND = "listing"
_READ_ONLY_ERRNOS = (errno.EROFS, errno.EACCES, errno.EPERM)
# An agent's sandbox can make `.git` read-only. Its hooks run outside the sandbox.
_READ_ONLY_BACKUP_WARNING = (
    "The change is saved; do not repeat it. The private journal's backup is read-only for this process, so the next "
    "stop hook updates it."
)


@dataclass(frozen=True, kw_only=True)
class DerivedFiles:
    files: dict[str, bytes]  # expected content by path
    entry_count: int
    unparsed_files: list[UnparsedFile]

    def list_outdated_paths(self) -> list[str]:
        return [path for path, content in self.files.items() if os.path.islink(path) or not _has_content(path, content)]

    def write(self) -> None:
        for path in self.list_outdated_paths():
            write_atomically(path, self.files[path])


def refresh_derived_files(project: Project) -> list[str]:
    """Return failures as warnings: the entries are already written, so an exception would imply that they are not."""
    warnings = []
    updates = {"The private journal's backup": backup.update_backup, INDEX_FILE_NAME: _write_derived_files}
    for description, update in updates.items():
        try:
            update(project)
        except (OSError, WhydoneError) as error:
            if update is backup.update_backup and getattr(error, "errno", None) in _READ_ONLY_ERRNOS:
                warnings.append(_READ_ONLY_BACKUP_WARNING)
            else:
                warnings.append(f"{description} is not up to date: {format_error(error)}")
    if message := describe_missing_entries(project):
        warnings.append(f"{message} {RESTORE_HINT}")
    with suppress(OSError):  # a sandbox may deny access to the home directory, which affects only --all-repos
        register_journal(project)
    return warnings


def build_derived_files(project: Project) -> DerivedFiles:
    with open_index(project, derived=DerivedValue(kind=_DERIVED_KIND, compute=_format_row_and_item)) as index:
        superseded_doc_ids = {index.get_entry_id(doc_id): doc_id for doc_id in index.superseded_doc_ids}
        index_rows, manifest_items = [], []
        for entry_id, cached_text in index.iter_derived_values(_DERIVED_KIND):
            row, _, item = cached_text.partition("\0")
            if entry_id in superseded_doc_ids:
                superseder_ids = tuple(map(index.get_entry_id, index.find_superseders(entry_id)))
                item = format_manifest_item(index.get_entry(superseded_doc_ids[entry_id]), superseder_ids)
            index_rows.append(row)
            manifest_items.append(item)
        unparsed_files = index.list_unparsed_files()
    texts_by_name = {INDEX_FILE_NAME: format_index(index_rows), MANIFEST_FILE_NAME: format_manifest(manifest_items)}
    files = {os.path.join(project.journal_directory, name): encode_utf8(text) for name, text in texts_by_name.items()}
    return DerivedFiles(files=files, entry_count=len(manifest_items), unparsed_files=unparsed_files)


def describe_missing_entries(project: Project) -> str:
    """Return a sentence that counts the private entries that exist only in the backup, or "" if there are none."""
    missing_count = len(backup.list_missing_entries(project))
    return f"{format_count(missing_count, 'private entry is', 'private entries are')} missing." if missing_count else ""


def ensure_journal_untracked(project: Project) -> None:
    """Raise if a pull has checked out a tracked journal over a private one: a write could modify a tracked file."""
    if not project.other_private_journal.startswith(os.path.join(project.root, "")):
        ensure_no_other_private_journal(project)  # its exclude pattern would make git ignore the written files
    if not (project.repository and project.is_private):
        return
    parent_directory, name = os.path.split(project.journal_directory)
    try:
        tracked_paths = list_tracked_files(GitContext(parent_directory), name)
    except GitError:
        return
    if tracked_paths:
        raise WhydoneError(
            f"This journal is private, but git now tracks files in {name}/, so nothing was written. "
            f"The entries are backed up in {project.backup_directory}.",
            hint=f"Run `whydone publish` to share them, or switch to a branch without {name}/.",
        )


def _write_derived_files(project: Project) -> None:
    ensure_journal_untracked(project)
    build_derived_files(project).write()


def _format_row_and_item(entry_id: str, entry: Entry | None) -> str:
    """Return the index row and the manifest item, separated by NUL. An unparsed file has no row."""
    if entry is None:
        return "\0" + format_manifest_item(Entry(id=entry_id, date="", task=""), has_parse_error=True)
    return f"{format_index_row(entry)}\0{format_manifest_item(entry)}"


def _has_content(path: str, expected_content: bytes) -> bool:
    content = read_bytes(path) or b""
    # Git for Windows checks out a tracked INDEX.md with CRLF.
    return content == expected_content or content.replace(b"\r\n", b"\n") == expected_content
