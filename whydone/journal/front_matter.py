"""Parse an entry's YAML front matter as strings, and update single fields without reformatting the others."""

import json
import re
lazy from typing import Any

import yaml

from whydone.errors import EntryError
from whydone.records import Record
from whydone.text import encode_utf8, get_line_number

type FieldValue = str | list[FieldValue] | dict[str, FieldValue]

_MAX_NESTING_DEPTH = 20
_TOO_DEEP_MESSAGE = f"its front matter is nested {_MAX_NESTING_DEPTH} deep, which is the limit"
_FRONT_MATTER_PATTERN = re.compile(
    r"\ufeff?\s*?^\ufeff?---[ \t]*+(?i:ya?ml[ \t]*+)?\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE
)
_FREE_TEXT_KEYS = ("task", "title", "tags", "links", "keywords")
# YAML reads the `#123` of `task: Fix #123` as a comment. In free text, only `# word` starts one.
_HASH_SUFFIX_PATTERN = re.compile(r"[ \t]++#(?:[^\s#]| \d)[^\r\n]*")
_PLAIN_SCALAR_PATTERN = re.compile(r"[A-Za-z_][\w./-]*|\d{8}-[a-z0-9-]+", re.ASCII)
_YAML_KEYWORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
# JSON allows these characters unescaped in a string; YAML does not.
_UNSAFE_CHARACTER_PATTERN = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class FrontMatter(Record):
    fields: dict[str, FieldValue]
    spans: dict[str, tuple[int, int]]  # the start and end offsets of each `key: value` in the text
    end_offset: int  # of the closing `---`
    body_start: int


def has_front_matter(text: str) -> bool:
    return _FRONT_MATTER_PATTERN.match(text) is not None


def parse_front_matter(text: str) -> FrontMatter:
    match = _FRONT_MATTER_PATTERN.match(text)
    if not match:
        raise EntryError("it has no front matter between two `---` lines")
    # Parsing events keeps `no` and `1.10` as strings, enforces the limits early, and is faster than loading.
    parser = yaml.CBaseLoader(encode_utf8(match[1]))
    try:
        fields, spans = _parse_fields(parser, match[1], match.start(1))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it contains a control character"
        line_number = get_line_number(text, match.start(1) + (mark.index if mark else 0))
        # libyaml scans ahead, so it can reach its own depth limit first. Only the message identifies that error.
        if "nesting depth" in problem:
            raise EntryError(_TOO_DEEP_MESSAGE, line_number) from None
        raise EntryError(f"its front matter is not YAML ({problem}); put text in double quotes", line_number) from None
    return FrontMatter(fields=fields, spans=spans, end_offset=match.end(1), body_start=match.end())


def _parse_fields(
    parser: Any, source: str, base_offset: int
) -> tuple[dict[str, FieldValue], dict[str, tuple[int, int]]]:
    """Return the top-level fields and their offsets. `source`, the input of `parser`, starts at `base_offset`."""
    fields: dict[str, FieldValue] = {}
    spans = {}
    parser.get_event(), parser.get_event()  # StreamStartEvent and DocumentStartEvent
    if not isinstance(parser.get_event(), yaml.MappingStartEvent):
        raise EntryError("its front matter is not a mapping of `key: value` lines", 2)
    while not isinstance(event := parser.get_event(), yaml.MappingEndEvent):
        key = str(_parse_value(parser, event, 1)[0])
        if key in fields:
            raise EntryError(f"its front matter has `{key}` twice", event.start_mark.line + 2)
        free_text_source = source if key.lower() in _FREE_TEXT_KEYS else ""
        fields[key], end_offset = _parse_value(parser, parser.get_event(), 1, free_text_source)
        spans[key] = (base_offset + event.start_mark.index, base_offset + end_offset)
    while parser.get_event():  # the remaining input must be valid YAML too
        pass
    return fields, spans


def _parse_value(parser: Any, event: Any, depth: int, free_text_source: str = "") -> tuple[FieldValue, int]:
    """Return the value that starts at `event`, and its end offset. `free_text_source` is set for a free-text field."""
    end_offset = event.end_mark.index
    start_offset = event.start_mark.index
    if isinstance(event, yaml.ScalarEvent):
        if event.style:
            return event.value, end_offset
        value = "" if event.value in ("~", "null") else event.value
        if free_text_source and (event.anchor or (event.tag or "").startswith("!")):  # as in `task: !important rule`
            value = free_text_source[start_offset:end_offset]
        if suffix := _HASH_SUFFIX_PATTERN.match(free_text_source, end_offset):
            return (value + suffix[0]).strip(), suffix.end()
        return value, end_offset
    line_number = event.start_mark.line + 2
    if not isinstance(event, yaml.CollectionStartEvent):
        raise EntryError("its front matter uses a YAML alias, which is not allowed", line_number)
    if depth + 1 >= _MAX_NESTING_DEPTH:
        raise EntryError(_TOO_DEEP_MESSAGE, line_number)
    items = []
    while not isinstance(parser.peek_event(), yaml.CollectionEndEvent):
        item, end_offset = _parse_value(
            parser, parser.get_event(), depth + 1, "" if event.flow_style else free_text_source
        )
        items.append(item)
    end_event = parser.get_event()
    if event.flow_style:
        end_offset = end_event.end_mark.index
    if isinstance(event, yaml.SequenceStartEvent):
        return items, end_offset
    return dict(zip(map(str, items[::2]), items[1::2], strict=True)), end_offset


def format_field(key: str, value: FieldValue) -> str:
    if key == "pinned" and value == "true":  # the only boolean
        return "pinned: true"
    formatted_value = _quote_string(value) if key == "task" and isinstance(value, str) else _format_value(value)
    return f"{_format_value(key)}: {formatted_value}"


def set_field(text: str, key: str, value: FieldValue) -> str:
    return set_fields(text, {key: value})


def set_fields(text: str, values: dict[str, FieldValue]) -> str:
    """Return `text` with the fields in `values` replaced or appended. All other bytes are preserved."""
    front_matter = parse_front_matter(text)
    segments: list[str] = []
    offset, end_offset = 0, front_matter.end_offset
    for key, (start, end) in front_matter.spans.items():
        if key in values:
            segments += text[offset:start], format_field(key, values[key])
            offset = start + len(text[start:end].rstrip())  # the range of a block scalar includes its line ending
    newline = "\r\n" if text.endswith("\r\n", 0, end_offset) else "\n"
    new_lines = (format_field(key, value) + newline for key, value in values.items() if key not in front_matter.spans)
    return "".join([*segments, text[offset:end_offset], *new_lines, text[end_offset:]])


def _format_value(value: FieldValue) -> str:
    """Format `value` as one line of YAML that every parser reads as the same strings."""
    if isinstance(value, list):
        return f"[{', '.join(map(_format_value, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_quote_string(key)}: {_format_value(item)}' for key, item in value.items())}}}"
    return (
        value
        if _PLAIN_SCALAR_PATTERN.fullmatch(value) and value.lower() not in _YAML_KEYWORDS
        else _quote_string(value)
    )


def _quote_string(text: str) -> str:
    return _UNSAFE_CHARACTER_PATTERN.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))
