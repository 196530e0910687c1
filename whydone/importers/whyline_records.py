"""Convert Whyline's records (memories) to import items. A record that whydone exported also holds the entry's file."""

import copy
import re
from typing import Any

from whydone.errors import WhydoneError
from whydone.formatting.whyline_schema import BODY_LIST_FIELDS, BODY_TEXT_FIELDS, Memory, serialize_body_fields
from whydone.git.commits import CommitRef
from whydone.importers.git_log import resolve_commit_refs
from whydone.importers.models import ImportBatch, ImportContext, ImportItem, SkippedRecord
from whydone.importers.whyline_repos import get_repo_id, select_repos
from whydone.journal.dates import normalize_iso_time
from whydone.journal.entry import Entry
from whydone.journal.front_matter import FieldValue
from whydone.journal.parser import parse_entry
from whydone.text import collapse_whitespace, encode_utf8, truncate_text

_PLACEHOLDERS = ("Unspecified intent", "Unspecified decision", "Unspecified rationale")
_TASK_FALLBACK_KEYS = ("intent", "decision", "summary", "why")


def convert_memories(context: ImportContext, records: list[Any]) -> ImportBatch:
    """Convert the `records` of the selected repositories, skipping the invalid ones."""
    memories = [record for record in records if isinstance(record, dict)]
    repo_ids, warnings = select_repos(context.project, memories, context.repo_names)
    items, skipped = [], []
    for record_number, record in enumerate(context.track_progress(records, "Reading"), 1):
        if not isinstance(record, dict):
            skipped.append(SkippedRecord(f"record {record_number}", "the record is not a JSON object"))
        elif get_repo_id(record) in repo_ids:
            name = truncate_text(collapse_whitespace(str(record.get("id") or f"record {record_number}")), 100)
            convert_record = _convert_exported_entry if "whydone" in record else _convert_memory
            try:
                items.append(convert_record(name, record))
            except WhydoneError as error:
                skipped.append(SkippedRecord(name, str(error)))
    is_private = any(not item.exported_text for item in items)  # Whyline stores memories in the user's home directory
    return ImportBatch(_resolve_commits(context, items), skipped, warnings, is_private)


def _resolve_commits(context: ImportContext, items: list[ImportItem]) -> list[ImportItem]:
    """Return `items` with a complete `CommitRef` for each SHA that exists in the repository."""
    shas = [commit.sha for item in items if not item.exported_text for commit in item.entry.commits]
    commit_refs = resolve_commit_refs(context, shas)

    def resolve_item(item: ImportItem) -> ImportItem:
        commits = tuple(commit_refs.get(commit.sha, commit) for commit in item.entry.commits)
        return copy.replace(item, entry=copy.replace(item.entry, commits=commits))

    return [item if item.exported_text else resolve_item(item) for item in items]


def _convert_exported_entry(name: str, memory: Memory) -> ImportItem:
    extension = memory["whydone"] if isinstance(memory["whydone"], dict) else {}
    text = _get_string(extension, "file", required=True)
    return ImportItem(name, parse_entry(text, _get_string(extension, "id", required=True)), exported_text=text)


def _convert_memory(name: str, memory: Memory) -> ImportItem:
    memory_id, raw_time = _get_string(memory, "id", required=True), _get_string(memory, "createdAt", required=True)
    if not (created_time := normalize_iso_time(raw_time)):
        raise WhydoneError(f"`createdAt` is not an ISO 8601 timestamp: {raw_time!r:.40}")
    texts = {key: _get_string(memory, key) for key in BODY_TEXT_FIELDS}
    lists = {key: _get_strings(memory, key) for key in BODY_LIST_FIELDS}
    fallback_text = next((texts[key] for key in _TASK_FALLBACK_KEYS if texts[key]), "")
    first_line = fallback_text.strip().partition("\n")[0].lstrip("# ")
    task = collapse_whitespace(_get_string(memory, "task")) or truncate_text(collapse_whitespace(first_line), 120)
    if not task:
        raise WhydoneError("no title in `task`, `intent`, `decision`, `summary` or `why`")
    root_prefix = _get_string(memory, "repoPath").replace("\\", "/").rstrip("/") + "/"
    sha = _get_string(memory, "commitSha").strip().lower()
    entry = Entry(
        date=created_time[:10],
        task=task,
        tags=_get_strings(memory, "tags"),
        files=tuple(path.replace("\\", "/").removeprefix(root_prefix) for path in _get_strings(memory, "files")),
        commits=(CommitRef(sha=sha),) if re.fullmatch("[0-9a-f]{4,64}", sha) else (),  # agents also pass `HEAD`
        branch=collapse_whitespace(_get_string(memory, "branch")),
        source=collapse_whitespace(_get_string(memory, "source")) or "whyline",
        created=created_time,
        origin=collapse_whitespace(memory_id),
        body=serialize_body_fields(**texts, **lists),
    )
    updated_time = normalize_iso_time(_get_string(memory, "updatedAt"))
    extra_fields: dict[str, FieldValue] = {
        "updated": updated_time if updated_time != created_time else "",
        "transcript": _get_transcript_path(memory, root_prefix),
    }
    return ImportItem(name, entry, extra_fields)


def _get_transcript_path(memory: Memory, root_prefix: str) -> str:
    """Return the path relative to `root_prefix`, or else only the file name: an absolute path holds the user name."""
    path = _get_string(memory, "rawTranscriptPath").replace("\\", "/")
    path = path.removeprefix(root_prefix if root_prefix != "/" else "")
    return path.rpartition("/")[2] if re.match("[A-Za-z]:/|/", path) else path


def _get_string(memory: Memory, key: str, *, required: bool = False) -> str:
    value = memory.get(key) or ""
    if not isinstance(value, str):
        raise WhydoneError(f"`{key}` is not a string")
    if required and not value.strip():
        raise WhydoneError(f"`{key}` is missing or empty")
    return "" if value in _PLACEHOLDERS else encode_utf8(value).decode()  # JSON can hold lone surrogates


def _get_strings(memory: Memory, key: str) -> tuple[str, ...]:
    values = memory.get(key) or []
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise WhydoneError(f"`{key}` is not a list of strings")
    return tuple(encode_utf8(value).decode() for value in values if value.strip())
