"""Add and remove a table in a TOML file.

The table has no marker comments, because a program that rewrites the file may insert its own tables between them.
tomlkit is not used: removing a table with it leaves an extra newline, and deletes the comments that follow the table.
"""

import json
import re
import tomllib
from typing import Any, override

from whydone.installer.editors.json_editor import JsonKeys
from whydone.installer.editors.settings_editor import ItemKeys, SettingsEditor, collect_items
from whydone.installer.editors.text_editor import ParseError, append_lines, remove_lines


class TomlSettingsEditor(SettingsEditor):
    """An editor whose items are second-level tables, such as `[mcp_servers.whydone]`."""

    @override
    def parse_items(self, fragment_text: str) -> dict[ItemKeys, object]:
        return collect_items(tomllib.loads(fragment_text))

    @override
    def get(self, keys: JsonKeys) -> object:
        value: object = _parse_toml(self._text)
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    @override
    def add(self, keys: ItemKeys, value: object) -> None:
        assert isinstance(value, dict)
        header = f"[{'.'.join(keys)}]"
        # A JSON string or list of strings is also valid TOML.
        table_text = "\n".join([header, *(f"{key} = {json.dumps(value[key], ensure_ascii=False)}" for key in value)])
        if table_text in self._text.replace("\r\n", "\n"):
            return
        self.discard(keys)
        self._text = append_lines(self._text, table_text)
        try:
            tomllib.loads(self._text)
        except tomllib.TOMLDecodeError:
            raise ParseError(f"cannot add {header}, because `{keys[0]}` is an inline value") from None

    @override
    def discard(self, keys: ItemKeys) -> None:
        """Remove the table and its subtables, each up to its last key."""
        parent_key, table_key = keys
        if not self.has(keys):
            return
        expected_document = _parse_toml(self._text)
        del expected_document[parent_key][table_key]
        table_pattern = re.compile(
            rf"^\[{parent_key}\.{table_key}[.\]][^\r\n]*(?:\r?\n(?:\s*\n|#.*\n)*+[^\[#\r\n][^\r\n]*)*", re.MULTILINE
        )
        while match := table_pattern.search(self._text):
            self._text = remove_lines(self._text, *match.span())
        if {parent_key: {}} | _parse_toml(self._text) != expected_document:
            raise ParseError(f"`{parent_key}.{table_key}` is not a standard table, so it must be removed manually")


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ParseError(f"invalid TOML ({error.msg})", error.lineno) from None
