"""The interface for editing an agent's settings file, whatever its format."""

from typing import Any

from whydone.installer.editors.json_editor import JsonKeys

type ItemKeys = tuple[str, ...]  # the keys of an object or list, followed by a key or a string element in it


class SettingsEditor:
    """An editor of the hooks and items in `text`. The defaults describe a format that holds neither.

    An item is an MCP server or a permission. `preexisting_empty` names the containers that were empty before the
    installation, and therefore remain when they are emptied again; edits add to it.
    """

    def __init__(self, text: str, preexisting_empty: set[str], *, allow_comments: bool = False) -> None:
        self._text, self._preexisting_empty, self._allow_comments = text, preexisting_empty, allow_comments

    def serialize(self) -> str:
        return self._text

    def parse_items(self, fragment_text: str) -> dict[ItemKeys, object]:
        """Return the items in a rendered template of this format. A list element has the value None."""
        return {}

    def get(self, keys: JsonKeys) -> object:
        """Return the value at `keys`, or None."""
        return None

    def has(self, keys: ItemKeys) -> bool:
        return self.get(keys) is not None

    def add(self, keys: ItemKeys, value: object) -> None:
        """Set a key or, if `value` is None, append the last of `keys` to a list."""
        raise NotImplementedError

    def discard(self, keys: ItemKeys) -> None:
        """Remove the item at `keys`, if it exists."""

    def list_handler_keys(self) -> list[JsonKeys]:
        """Return the keys of whydone's hook handlers."""
        return []

    def list_hook_commands(self) -> list[str]:
        """Return the shell commands of whydone's hooks."""
        return []

    def has_hooks(self) -> bool:
        return bool(self.list_hook_commands())

    def set_hooks(self, fragment_text: str) -> None:
        """Replace whydone's hooks with those in a rendered template."""
        raise NotImplementedError

    def remove_hooks(self) -> None:
        """Remove whydone's hooks, if there are any."""


def collect_items(fragment: dict[str, Any], parent_keys: ItemKeys = ()) -> dict[ItemKeys, object]:
    """Return the values of the keys named "whydone", and the list elements, in `fragment`. Hooks are skipped."""
    values_by_keys: dict[ItemKeys, object] = {}
    for key, value in fragment.items():
        if key == "whydone":
            values_by_keys[*parent_keys, key] = value
        elif isinstance(value, list):
            values_by_keys |= {(*parent_keys, key, element): None for element in value}
        elif isinstance(value, dict) and key != "hooks":
            values_by_keys |= collect_items(value, (*parent_keys, key))
    return values_by_keys
