"""Edit whydone's hooks, MCP server and permissions in a JSON settings file."""

import json
import re
from collections.abc import Iterator
from typing import Any, override

from whydone.installer.editors.json_editor import JsonDocument, JsonKeys
from whydone.installer.editors.settings_editor import ItemKeys, SettingsEditor, collect_items
from whydone.installer.editors.text_editor import ParseError, detect_newline

# The portable command in its current and earlier forms, the launcher command, and the Node whydone's command.
_MANAGED_COMMAND_PATTERN = re.compile(
    r"^(set ErrorActionPreference \w+; )?whydone hook [\w-]+( --agent \w+)?( 2>\S+)?( \|\| true|; exit 0)?$"
    r"|\(set -- hook .*whydone\.sh|whydone-hook\.cjs"
)
_TIMEOUT_KEYS = ("timeout", "timeoutSec")
_REQUIRED_FIELDS = {"version": 1}  # some agents reject a hooks file without them
_EMPTY_ROOT = "{}"  # stored in machine.lock as a value of `preexisting_empty`


class JsonSettingsEditor(SettingsEditor):
    """A handler's keys are ("hooks", event, index) or, inside a group, ("hooks", event, index, "hooks", index)."""

    def __init__(self, text: str, preexisting_empty: set[str], *, allow_comments: bool = False) -> None:
        super().__init__(text, preexisting_empty, allow_comments=allow_comments)
        self._is_new_file = not text.strip()
        json_text = "{}" + detect_newline(text) + text if self._is_new_file else text
        self._document = JsonDocument(json_text, allow_comments=allow_comments)
        if not self._is_new_file and self._is_empty():
            preexisting_empty.add(_EMPTY_ROOT)

    @override
    def serialize(self) -> str:
        """Return the text, without the root object if whydone created it and it is empty again."""
        text = self._document.text
        if not self._is_empty() or _EMPTY_ROOT in self._preexisting_empty:
            return text
        document = JsonDocument(text, allow_comments=self._allow_comments)
        for key in list(document.root):
            document.remove((key,))
        return document.text.removeprefix("{}" + detect_newline(text))

    @override
    def parse_items(self, fragment_text: str) -> dict[ItemKeys, object]:
        return collect_items(json.loads(fragment_text))

    @override
    def get(self, keys: JsonKeys) -> object:
        return self._document.get(*keys)

    @override
    def has(self, keys: ItemKeys) -> bool:
        container = self._document.get(*keys[:-1])
        return isinstance(container, dict | list) and keys[-1] in container

    @override
    def add(self, keys: ItemKeys, value: object) -> None:
        if value is not None:
            self._ensure_container(keys[:-1], dict)
            self._document.set(keys, value)
        elif not self.has(keys):
            self._ensure_container(keys[:-1], list)
            self._document.append(keys[:-1], keys[-1])

    @override
    def discard(self, keys: ItemKeys) -> None:
        if self.has(keys):
            container = self._document.get(*keys[:-1])
            self._remove_and_prune((*keys[:-1], container.index(keys[-1])) if isinstance(container, list) else keys)

    @override
    def list_handler_keys(self) -> list[JsonKeys]:
        return list(self._iter_managed_handlers())

    @override
    def list_hook_commands(self) -> list[str]:
        return [_get_command(self._document.get(*keys)) for keys in self._iter_managed_handlers()]

    @override
    def set_hooks(self, fragment_text: str) -> None:
        """Keep exactly one managed handler for each event in the fragment, and none for other events."""
        fragment = json.loads(fragment_text)
        groups_by_event = fragment.get("hooks", {})
        if self._is_new_file:
            for key in _REQUIRED_FIELDS.keys() & fragment.keys():
                self._document.set((key,), fragment[key])
        while obsolete_keys := self._find_obsolete_handler(groups_by_event):
            self._remove_and_prune(obsolete_keys)
        handler_keys_by_event = {keys[1]: keys for keys in self._iter_managed_handlers()}
        for event, (group,) in groups_by_event.items():
            if event in handler_keys_by_event:
                self._update_handler(handler_keys_by_event[event], group)
            else:
                self._ensure_container(("hooks", event), list)
                self._document.append(("hooks", event), group)

    @override
    def remove_hooks(self) -> None:
        self.set_hooks("{}")

    def _is_empty(self) -> bool:
        return self._document.root in ({}, _REQUIRED_FIELDS)

    def _iter_managed_handlers(self) -> Iterator[JsonKeys]:
        groups_by_event = self._document.get("hooks")
        for event, groups in groups_by_event.items() if isinstance(groups_by_event, dict) else ():
            for group_index, group in enumerate(groups if isinstance(groups, list) else ()):
                handlers = self._document.get("hooks", event, group_index, "hooks")
                if _MANAGED_COMMAND_PATTERN.search(_get_command(group)):
                    yield "hooks", event, group_index
                for handler_index, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                    if _MANAGED_COMMAND_PATTERN.search(_get_command(handler)):
                        yield "hooks", event, group_index, "hooks", handler_index

    def _find_obsolete_handler(self, groups_by_event: dict[str, Any]) -> JsonKeys | None:
        """Return the keys of a managed handler that is a duplicate, has another event, or has the wrong nesting."""
        seen_events = set()
        for keys in self._iter_managed_handlers():
            event, is_grouped = str(keys[1]), len(keys) == 5
            is_expected = event in groups_by_event and ("hooks" in groups_by_event[event][0]) == is_grouped
            if event in seen_events or not is_expected:
                return keys[:3] if is_grouped and len(self._document.get(*keys[:4])) == 1 else keys
            seen_events.add(event)
        return None

    def _update_handler(self, keys: JsonKeys, group: dict[str, Any]) -> None:
        """Set the handler's fields to those in `group`, but keep a timeout that the user increased."""
        handler = self._document.get(*keys)
        for key, value in group.get("hooks", [group])[0].items():
            if not (key in _TIMEOUT_KEYS and isinstance(handler.get(key), int | float) and handler[key] > value):
                self._document.set((*keys, key), value)
        if "matcher" in group and len(self._document.get(*keys[:4])) == 1:
            self._document.set((*keys[:3], "matcher"), group["matcher"])

    def _ensure_container(self, keys: ItemKeys, container_type: type) -> None:
        """Create the object or list at `keys` and its parent objects, where they are missing."""
        was_created = False
        for depth in range(1, len(keys) + 1):
            prefix_keys, expected_type = keys[:depth], container_type if depth == len(keys) else dict
            if not self.has(prefix_keys):
                self._document.set(prefix_keys, expected_type())
                was_created = True
            value, dotted_key = self._document.get(*prefix_keys), ".".join(prefix_keys)
            if not isinstance(value, expected_type):
                type_name = "a list" if expected_type is list else "an object"
                raise ParseError(f"`{dotted_key}` must be {type_name}", self._document.get_line_number(prefix_keys))
            if not value and not was_created:
                self._preexisting_empty.add(dotted_key)

    def _remove_and_prune(self, keys: JsonKeys) -> None:
        """Remove the value at `keys`, and each parent that becomes empty and is not in `preexisting_empty`."""
        self._document.remove(keys)
        parent_keys = keys[:-1]
        is_parent_empty = bool(parent_keys) and not self._document.get(*parent_keys)
        if is_parent_empty and ".".join(map(str, parent_keys)) not in self._preexisting_empty:
            self._remove_and_prune(parent_keys)


def _get_command(handler: object) -> str:
    return str(handler.get("command") or handler.get("bash") or "") if isinstance(handler, dict) else ""
