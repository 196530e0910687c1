"""Edit a JavaScript plugin file, in which the hooks are one managed block."""

from typing import override

from whydone.installer.editors.block_editor import JAVASCRIPT, read_block, remove_block, set_block
from whydone.installer.editors.settings_editor import SettingsEditor


class JavaScriptSettingsEditor(SettingsEditor):
    @override
    def has_hooks(self) -> bool:
        return read_block(self._text, JAVASCRIPT) is not None

    @override
    def set_hooks(self, fragment_text: str) -> None:
        self._text = set_block(self._text, JAVASCRIPT, fragment_text)

    @override
    def remove_hooks(self) -> None:
        self._text = remove_block(self._text, JAVASCRIPT)
