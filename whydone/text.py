"""Decode JSON, and sanitize, truncate and pluralize text for display."""

lazy import json
lazy from typing import Any

lazy import jiter

# C0 and C1 controls except tab and newline, and the bidirectional formatting characters.
CONTROL_CHARACTERS = (*range(9), *range(11, 32), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_CONTROL_DELETION_TABLE = dict.fromkeys(CONTROL_CHARACTERS)


def parse_json(data: bytes) -> Any:
    """Like `json.loads`. Importing json takes a quarter of a hook's time, so it gets only what jiter rejects."""
    try:
        return jiter.from_json(data)
    except ValueError:  # a BOM, UTF-16, a lone surrogate, or an error
        return json.loads(data)


def strip_control_characters(text: str) -> str:
    return text if text.isprintable() else text.translate(_CONTROL_DELETION_TABLE)


def collapse_whitespace(text: str) -> str:
    return strip_control_characters(" ".join(text.split()))


def truncate_text(text: str, max_length: int) -> str:
    """Truncate `text` to `max_length` characters, at a word boundary if one is near the end."""
    if len(text) <= max_length:
        return text
    prefix = text[: max(max_length - 1, 0)]
    space_index = prefix.rfind(" ")
    return (prefix[:space_index] if space_index > max_length * 0.7 else prefix).rstrip(" ,;:") + "…"


def get_line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def encode_utf8(text: str) -> bytes:
    """Encode `text`, replacing the lone surrogates that undecodable file names contain."""
    return text.encode(errors="replace")


def format_entry_count(entry_count: int) -> str:
    return format_count(entry_count, "entry", "entries")


def format_count(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def join_paragraphs(*paragraphs: str | None) -> str:
    return "\n\n".join(filter(None, paragraphs))
