"""Check a single entry for format errors and quality warnings."""

import re
from dataclasses import dataclass
lazy from collections.abc import Iterator

from whydone.errors import EntryError
from whydone.journal.body import parse_body
from whydone.journal.dates import get_first_future_date, normalize_iso_time, parse_date
from whydone.journal.entry import ENTRY_TOO_LARGE_MESSAGE, MAX_ENTRY_BYTES, SCHEMA_VERSION, STATUSES, Entry
from whydone.journal.front_matter import FieldValue
from whydone.journal.parser import parse_entry_front_matter
from whydone.journal.redaction import find_secrets, redact_secrets
from whydone.journal.serializer import build_fields, has_secrets
from whydone.text import collapse_whitespace, encode_utf8, get_line_number

_REQUIRED_FIELDS = ("schema", "id", "date", "slug", "task")
_STRING_FIELDS = (*_REQUIRED_FIELDS, "status", "branch", "source", "created", "confirmed", "origin")
_LIST_FIELDS = ("tags", "files", "links", "commits", "blobs", "supersedes", "amends", "keywords")
_SLUG_PATTERN = re.compile("[a-z0-9-]+")
_MIN_FIELD_LENGTH = 20
_MAX_FILLER_LENGTH = 60  # a longer field has content besides the filler phrase
_FILLER_PHRASES = (
    "unspecified", "various changes", "various fixes", "minor changes", "minor fixes", "some changes", "made changes",
    "misc", "fixed stuff", "updated code", "updated the code", "as requested", "best practice", "it is better",
    "it's better", "to improve things", "see the diff", "see diff", "lorem ipsum", "todo", "tbd", "n/a",
)  # fmt: skip

type _FieldError = tuple[str, str, str]  # (code, field, message)


@dataclass(frozen=True, kw_only=True)
class ValidationIssue:
    code: str
    message: str  # the cause and the fix
    line: int = 1
    field: str = ""


def validate_entry(text: str, file_stem: str) -> list[ValidationIssue]:
    """Return all errors in `text`, the content of `file_stem`.md, sorted by line."""
    try:
        if len(encode_utf8(text)) > MAX_ENTRY_BYTES:
            raise EntryError(ENTRY_TOO_LARGE_MESSAGE)
        front_matter = parse_entry_front_matter(text)
    except EntryError as error:
        issues = [build_parse_issue(error)]
    else:
        issues = [
            ValidationIssue(
                code=code,
                field=key,
                message=redact_secrets(message)[0],
                line=get_line_number(text, front_matter.spans.get(key, [0])[0]),
            )
            for code, key, message in _find_field_errors(front_matter.fields, file_stem)
        ]
    line_number, offset = 1, 0
    for secret in find_secrets(text[:MAX_ENTRY_BYTES]):
        line_number, offset = line_number + text.count("\n", offset, secret.start), secret.start
        message = (
            f"this line contains a secret ({secret.kind}); replace it with [REDACTED], and revoke it. "
            "If it only looks secret, write (not-a-secret) after it"
        )
        issues.append(ValidationIssue(code="SECRET_FOUND", message=message, line=line_number))
    return sorted(issues, key=lambda issue: issue.line)


def is_valid_serialization(entry: Entry, text: str) -> bool:
    """Return whether `text`, which is `serialize_entry(entry)`, has no error and no secret, without parsing it."""
    fields = build_fields(entry) | {"schema": str(SCHEMA_VERSION)}
    is_parsable = len(encode_utf8(text)) <= MAX_ENTRY_BYTES and "<<<<<<< " not in text
    return is_parsable and not any(_find_field_errors(fields, entry.id)) and not has_secrets(text, fields)


def build_parse_issue(error: EntryError) -> ValidationIssue:
    return ValidationIssue(code="PARSE_ERROR", message=str(error), line=error.line)


def _find_field_errors(fields: dict[str, FieldValue], file_stem: str) -> Iterator[_FieldError]:
    for key in _REQUIRED_FIELDS:
        if not str(fields.get(key, "")).strip():
            yield "MISSING_FIELD", key, f"`{key}` is required; add it to the front matter"
    for key in _STRING_FIELDS:
        if not isinstance(fields.get(key, ""), str):
            yield "BAD_TYPE", key, f"`{key}` must be a string; put it in double quotes"
    for key in _LIST_FIELDS:
        value = fields.get(key) or []
        is_list = isinstance(value, list) and all(isinstance(item, str) for item in value)
        if not is_list and not (key in ("supersedes", "amends", "keywords") and isinstance(value, str)):
            yield "BAD_TYPE", key, f"`{key}` must be a list of strings; write it as {key}: [one, two]"
    string_values = {key: value for key, value in fields.items() if value and isinstance(value, str)}
    yield from _find_value_errors(string_values, file_stem)


def _find_value_errors(values: dict[str, str], file_stem: str) -> Iterator[_FieldError]:
    if values.get("schema", str(SCHEMA_VERSION)) != str(SCHEMA_VERSION):
        message = f"schema {values['schema']} is unsupported; write schema: {SCHEMA_VERSION}, or update whydone"
        yield "WRONG_SCHEMA", "schema", message
    if values.get("status", "done") not in STATUSES:
        yield "BAD_STATUS", "status", f"invalid `status` {values['status']!r}; use done, wip or blocked"
    for key in ("date", "confirmed"):
        if key in values and parse_date(values[key]) != values[key]:
            yield "BAD_DATE", key, f'invalid `{key}` {values[key]!r}; write it as "YYYY-MM-DD"'
    if "created" in values and not normalize_iso_time(values["created"]):
        yield "BAD_DATE", "created", f'invalid `created` {values["created"]!r}; write it as "2026-07-16T09:30:00Z"'
    if "slug" in values and not _SLUG_PATTERN.fullmatch(values["slug"]):
        yield "BAD_SLUG", "slug", f"invalid `slug` {values['slug']!r}; use only a-z, 0-9 and -"
    if "id" in values:
        yield from _find_id_errors(values["id"], values.get("date", ""), values.get("slug", ""), file_stem)


def _find_id_errors(entry_id: str, date: str, slug: str, file_stem: str) -> Iterator[_FieldError]:
    if entry_id != file_stem:
        yield "ID_STEM_MISMATCH", "id", f"`id` {entry_id} differs from the file name; rename the file or change `id`"
    if date and parse_date(date) == date and not entry_id.startswith(date.replace("-", "") + "-"):
        yield "ID_DATE_MISMATCH", "id", f"`id` {entry_id} does not start with `date` {date}; change one of them"
    if slug and entry_id.partition("-")[2] != slug:
        yield "SLUG_MISMATCH", "slug", f"`id` {entry_id} does not end with `slug` {slug}; change one of them"


def check_entry_quality(entry: Entry) -> list[str]:
    """Return warnings about a missing reason, a future date, and fields of `entry` that are too short or generic."""
    body = parse_body(entry.body)
    warnings = [] if body.reason else ["No reason is given. Add one under `## Why / decisions`."]
    if entry.date >= get_first_future_date():
        warnings.append(f"The date {entry.date} is in the future. Correct `date`, or the system clock.")
    fields = {"intent": body.intent, "summary": body.summary, "decision": body.decision, "reason": body.reason}
    for name, value in fields.items():
        text = collapse_whitespace(value).lstrip("-* ").lower()
        if len(text) < _MAX_FILLER_LENGTH and any(
            f" {phrase} " in f" {text.rstrip('.!')} " for phrase in _FILLER_PHRASES
        ):
            warnings.append(f"The {name} reads as filler. Replace it with specifics that the diff does not show.")
        elif 0 < len(text) < _MIN_FIELD_LENGTH:
            warnings.append(f"The {name} is under {_MIN_FIELD_LENGTH} characters. Add context for a future reader.")
    return warnings
