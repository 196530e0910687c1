"""Open an agent's settings file with the editor for its format, and track the items that whydone adds to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from whydone.installer.editors.javascript_editor import JavaScriptSettingsEditor
from whydone.installer.editors.json_settings_editor import JsonSettingsEditor
from whydone.installer.editors.settings_editor import ItemKeys, SettingsEditor
from whydone.installer.editors.toml_editor import TomlSettingsEditor
from whydone.installer.file_reader import FileReader
from whydone.installer.plan import Plan
from whydone.project.agents import Agent

_EDITOR_TYPES: dict[str, type[SettingsEditor]] = {".toml": TomlSettingsEditor, ".js": JavaScriptSettingsEditor}


def create_editor(agent: Agent, path: Path, text: str, preexisting_empty: set[str]) -> SettingsEditor:
    """Return an editor of `text` for the format of `path`. The default is JSON."""
    editor_type = _EDITOR_TYPES.get(path.suffix, JsonSettingsEditor)
    return editor_type(text, preexisting_empty, allow_comments=agent.allows_comments)


@contextmanager
def open_settings(reader: FileReader, agent: Agent, path: Path) -> Iterator[SettingsEditor]:
    """Yield an editor for queries only: its edits are not saved."""
    with reader.open_for_parsing(path) as text:
        yield create_editor(agent, path, text or "", set())


@contextmanager
def edit_settings(plan: Plan, agent: Agent, path: Path) -> Iterator[SettingsEditor]:
    """Yield an editor, and stage its edits in `plan`."""
    with plan.edit(path) as buffer:
        settings = create_editor(agent, path, buffer.text, buffer.preexisting_empty)
        yield settings
        buffer.text = settings.serialize()


def sync_items(
    settings: SettingsEditor,
    desired_items: dict[ItemKeys, object],
    added_items: set[ItemKeys],
    *,
    is_removable: Callable[[ItemKeys], bool],
) -> None:
    """Add `desired_items` and record them in `added_items`; discard the other `added_items` that are removable.

    An item that the user already had is not recorded, so it is never changed or removed.
    """
    for keys, value in desired_items.items():
        if keys in added_items or not settings.has(keys):
            settings.add(keys, value)
            added_items.add(keys)
    for keys in sorted(added_items - desired_items.keys()):
        if is_removable(keys):
            settings.discard(keys)
