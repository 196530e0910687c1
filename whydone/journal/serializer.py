"""Serialize entries, and make minimal edits to the text of existing ones."""

import re
lazy from collections.abc import Iterator

from whydone.errors import WhydoneError
from whydone.journal.entry import SCHEMA_VERSION, Entry
from whydone.journal.front_matter import FieldValue, format_field, parse_front_matter, set_fields
from whydone.journal.redaction import Redaction, find_secrets, redact_and_locate_secrets, redact_secrets
from whydone.journal.sections import parse_follow_ups

_WORD_PATTERN = re.compile(r"[\w./-]*", re.ASCII)


def build_fields(entry: Entry) -> dict[str, FieldValue]:
    """Return the front matter fields of `entry` in the order of its file, including the empty ones."""
    timestamped_commits = (commit for commit in entry.commits if commit.author_time)
    return {
        "id": entry.id,
        "date": entry.date,
        "slug": entry.slug,
        "task": entry.task,
        "status": entry.status,
        "tags": [*entry.tags],
        "files": [*entry.files],
        "links": [*entry.links],
        "supersedes": entry.supersedes[0] if len(entry.supersedes) == 1 else [*entry.supersedes],
        "amends": entry.amends[0] if len(entry.amends) == 1 else [*entry.amends],
        "keywords": [*entry.keywords],
        "pinned": "true" if entry.pinned else "",
        "commits": [commit.sha for commit in entry.commits],
        "commitMarks": {
            commit.sha: f"{commit.author_time} {commit.patch_id}".strip() for commit in timestamped_commits
        },
        "blobs": [*entry.blobs],
        "branch": entry.branch,
        "source": entry.source,
        "created": entry.created,
        "confirmed": entry.confirmed,
        "origin": entry.origin,
    }


def serialize_entry(entry: Entry, extra: dict[str, FieldValue] | None = None) -> str:
    """Return the file content for `entry`. `extra` contains user-defined front matter fields."""
    fields = build_fields(entry)
    fields |= {key: value for key, value in (extra or {}).items() if key not in fields and key != "schema"}
    front_matter_lines = [
        "---",
        f"schema: {SCHEMA_VERSION}",
        *(format_field(key, value) for key, value in fields.items() if value),
        "---",
    ]
    return "\n".join([*front_matter_lines, "", entry.body, ""] if entry.body else [*front_matter_lines, ""])


def close_follow_up_in_text(text: str, number: int) -> str:
    """Return the entry file `text` with the checkbox of follow-up `number` checked."""
    body_start = parse_front_matter(text).body_start
    follow_ups = parse_follow_ups(text[body_start:])
    if not 1 <= number <= len(follow_ups):
        raise WhydoneError(f"The entry has no follow-up #{number}.", hint="`whydone follow-ups` lists the open ones.")
    lines = text[body_start:].split("\n")
    follow_up = follow_ups[number - 1]
    if not follow_up.is_done:
        lines[follow_up.line] = lines[follow_up.line].replace("[ ]", "[x]", 1)
    return text[:body_start] + "\n".join(lines)


def has_secrets(text: str, fields: dict[str, FieldValue]) -> bool:
    """Return whether the entry file `text` has a secret, or its parsed `fields` do: YAML can escape or fold one."""
    # A value that is one verbatim word, such as a SHA or a path, has no context that the scan of `text` could miss.
    values = (value for value in _iter_values(fields) if not (_WORD_PATTERN.fullmatch(value) and value in text))
    return bool(find_secrets(text) or find_secrets("\n".join(values)))


def _iter_values(value: FieldValue) -> Iterator[str]:
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, str):
            yield item
        elif item:
            yield from _iter_values(item)


def redact_entry(text: str) -> tuple[str, list[Redaction]]:
    """Return the entry file `text` with its secrets redacted, and the kind and line of each replacement."""
    kinds_by_key: dict[str, list[str]] = {}

    def redact_value(key: str, value: FieldValue) -> FieldValue:
        if isinstance(value, list):
            return [redact_value(key, item) for item in value]
        if isinstance(value, dict):
            return {item_key: redact_value(key, item) for item_key, item in value.items()}
        redacted_value, kinds = redact_secrets(value)
        kinds_by_key.setdefault(key, []).extend(kinds)
        return redacted_value

    fields = parse_front_matter(text).fields
    if not has_secrets(text, fields):
        return text, []
    # Redact each field value separately first, so that the YAML stays valid.
    changed_fields = {
        key: new_value for key, value in fields.items() if (new_value := redact_value(key, value)) != value
    }
    field_redactions: list[Redaction] = []
    if changed_fields:
        text = set_fields(text, changed_fields)
        offset, line = 0, 1
        for key, (start, _) in parse_front_matter(text).spans.items():
            offset, line = start, line + text.count("\n", offset, start)
            field_redactions += (Redaction(kind=kind, line=line) for kind in kinds_by_key.get(key, ()))
    text, redactions = redact_and_locate_secrets(text)
    return text, field_redactions + redactions
