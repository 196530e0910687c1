"""Format-preserving edits of JSON and JSONC. No library both preserves layout and comments and can revert an edit."""

import json
import re
from dataclasses import dataclass
from typing import Any

from whydone.installer.editors.text_editor import ParseError, detect_newline
from whydone.text import get_line_number

type JsonKeys = tuple[str | int, ...]

_STRING_PATTERN = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT_PATTERN = re.compile(rf"{_STRING_PATTERN}|(//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z))")
_TRAILING_COMMA_PATTERN = re.compile(rf"{_STRING_PATTERN}|(,)(?=\s*+[\]}}])")
_WHITESPACE_PATTERN = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    """An object member or an array element."""

    key: str | int
    start_offset: int
    value_offset: int  # equals `start_offset` for an array element
    end_offset: int


class JsonDocument:
    """A JSON object. Every edit updates both `text` and the parsed `root`."""

    def __init__(self, text: str, *, allow_comments: bool = False) -> None:
        self._allow_comments = allow_comments
        self._load(text)

    def get(self, *keys: str | int) -> Any:
        """Return the value at `keys`, or None."""
        value = self.root
        for key in keys:
            if isinstance(key, str) and isinstance(value, dict):
                value = value.get(key)
            elif isinstance(key, int) and isinstance(value, list):
                value = value[key]
            else:
                return None
        return value

    def get_line_number(self, keys: JsonKeys) -> int:
        return get_line_number(self.text, self._find_value_offset(keys))

    def set(self, keys: JsonKeys, value: object) -> None:
        """Replace the value at `keys`, or add it to its parent object."""
        member = self._find_member(keys)
        if member is None:
            self._insert_member(keys[:-1], f"{json.dumps(keys[-1])}: ", value)
        elif self.get(*keys) != value:
            if self._is_line_start(member.start_offset):
                value_text = self._format_value(value, self._get_line_indent(member.start_offset))
            else:
                value_text = json.dumps(value, ensure_ascii=False)
            self._load(self.text[: member.value_offset] + value_text + self.text[member.end_offset :])

    def append(self, keys: JsonKeys, value: object) -> None:
        self._insert_member(keys, "", value)

    def remove(self, keys: JsonKeys) -> None:
        text = self.text
        members = self._parse_members(self._find_value_offset(keys[:-1]))
        member = next(member for member in reversed(members) if member.key == keys[-1])
        start_offset = len(text[: member.start_offset].rstrip())
        suffix = text[member.end_offset :]
        if (comma_offset := self._find_comma_after(member)) is not None:
            suffix = text[member.end_offset : comma_offset] + text[comma_offset + 1 :]
        if len(members) == 1:
            suffix = suffix.removeprefix(detect_newline(text) + self._get_member_indent(keys[:-1]))
        elif member is members[0] and "\n" not in text[start_offset : member.start_offset]:
            start_offset, suffix = member.start_offset, suffix.lstrip(" ")
        if self._is_in_line_comment(start_offset) and not suffix.lstrip(" \t").startswith(("\r", "\n")):
            start_offset = member.start_offset  # keep the line ending that terminates the comment
        prefix = text[:start_offset]
        if comma_offset is None and len(members) > 1:
            previous_comma_offset = self._find_comma_after(members[-2])
            assert previous_comma_offset is not None
            prefix = text[:previous_comma_offset] + text[previous_comma_offset + 1 : start_offset]
        self._load(prefix + suffix)

    def _insert_member(self, parent_keys: JsonKeys, key_text: str, value: object) -> None:
        text, newline = self.text, detect_newline(self.text)
        opening_offset = self._find_value_offset(parent_keys)
        members = self._parse_members(opening_offset)
        closing_offset = _skip_whitespace(self._strict_text, members[-1].end_offset if members else opening_offset + 1)
        insert_offset = len(text[:closing_offset].rstrip())  # after any comments, so they stay next to their member
        if not members:
            outer_indent = self._get_member_indent(parent_keys)
            indent = outer_indent + self._detect_indent_unit()
            insertion = newline + indent + key_text + self._format_value(value, indent) + newline + outer_indent
            self._load(text[:insert_offset] + insertion + text[insert_offset:])
            return
        last_member = members[-1]
        if self._is_line_start(last_member.start_offset) or self._is_in_line_comment(insert_offset):
            indent = self._get_line_indent(last_member.start_offset)
            insertion = newline + indent + key_text + self._format_value(value, indent)
        else:
            insertion = " " + key_text + json.dumps(value, ensure_ascii=False)
        has_trailing_comma = self._find_comma_after(last_member) is not None
        separator, insertion = ("", insertion + ",") if has_trailing_comma else (",", insertion)
        end_offset = last_member.end_offset
        self._load(text[:end_offset] + separator + text[end_offset:insert_offset] + insertion + text[insert_offset:])

    def _load(self, text: str) -> None:
        self.text = self._uncommented_text = self._strict_text = text
        if self._allow_comments:
            # Comments and trailing commas become spaces, so that offsets are equal in all three texts.
            self._uncommented_text = _COMMENT_PATTERN.sub(_replace_with_spaces, text)
            self._strict_text = _TRAILING_COMMA_PATTERN.sub(_replace_with_spaces, self._uncommented_text)
        try:
            self.root = json.loads(self._strict_text)
        except json.JSONDecodeError as error:
            raise ParseError(f"invalid JSON ({error.msg})", error.lineno) from None
        except RecursionError, ValueError:
            raise ParseError("the JSON exceeds the nesting limit or the integer size limit") from None
        if not isinstance(self.root, dict):
            raise ParseError("expected a JSON object")

    def _find_value_offset(self, keys: JsonKeys) -> int:
        if not keys:
            return _skip_whitespace(self._strict_text, 0)
        member = self._find_member(keys)
        assert member
        return member.value_offset

    def _find_member(self, keys: JsonKeys) -> _Member | None:
        """Return the last of any duplicate keys, as `json.loads` does."""
        members = self._parse_members(self._find_value_offset(keys[:-1]))
        return next((member for member in reversed(members) if member.key == keys[-1]), None)

    def _parse_members(self, opening_offset: int) -> list[_Member]:
        text, members = self._strict_text, list[_Member]()
        offset = _skip_whitespace(text, opening_offset + 1)
        while text[offset] not in "]}":
            key, value_offset = len(members), offset
            if text[opening_offset] == "{":
                key, key_end_offset = _DECODER.raw_decode(text, offset)
                value_offset = _skip_whitespace(text, _skip_whitespace(text, key_end_offset) + 1)
            members.append(_Member(key, offset, value_offset, _DECODER.raw_decode(text, value_offset)[1]))
            offset = _skip_whitespace(text, members[-1].end_offset)
            if text[offset] == ",":
                offset = _skip_whitespace(text, offset + 1)
        return members

    def _find_comma_after(self, member: _Member) -> int | None:
        offset = _skip_whitespace(self._uncommented_text, member.end_offset)
        return offset if self._uncommented_text[offset] == "," else None

    def _format_value(self, value: object, indent: str) -> str:
        text = json.dumps(value, indent=self._detect_indent_unit(), ensure_ascii=False)
        return text.replace("\n", detect_newline(self.text) + indent)

    def _detect_indent_unit(self) -> str:
        match = re.search(r'^([ \t]+)"', self._strict_text, re.MULTILINE)
        return match[1] if match else "  "

    def _get_line_indent(self, offset: int) -> str:
        line = self._get_line_prefix(offset)
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _get_member_indent(self, keys: JsonKeys) -> str:
        """Return "" unless the member starts its line, because an earlier edit could change a shared line's indent."""
        member = self._find_member(keys) if keys else None
        return self._get_line_indent(member.start_offset) if member and self._is_line_start(member.start_offset) else ""

    def _is_line_start(self, offset: int) -> bool:
        return not self._get_line_prefix(offset).strip()

    def _is_in_line_comment(self, offset: int) -> bool:
        return any(match[0].startswith("//") for match in _COMMENT_PATTERN.finditer(self._get_line_prefix(offset)))

    def _get_line_prefix(self, offset: int) -> str:
        return self.text[self.text.rfind("\n", 0, offset) + 1 : offset]


def _skip_whitespace(text: str, offset: int) -> int:
    match = _WHITESPACE_PATTERN.match(text, offset)
    return match.end() if match else offset


def _replace_with_spaces(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[1]) if match[1] else match[0]
