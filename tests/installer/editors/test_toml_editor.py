import tomllib

import pytest

from whydone.installer.editors.text_editor import ParseError
from whydone.installer.editors.toml_editor import TomlSettingsEditor

SERVER_KEYS = ("mcp_servers", "whydone")
TABLE = '[mcp_servers.whydone]\ncommand = "whydone"\n'


def add_server(text):
    editor = TomlSettingsEditor(text, set())
    editor.add(SERVER_KEYS, editor.parse_items(TABLE)[SERVER_KEYS])
    return editor.serialize()


def discard_server(text):
    editor = TomlSettingsEditor(text, set())
    editor.discard(SERVER_KEYS)
    return editor.serialize()


@pytest.mark.parametrize(
    "text", ["", 'model = "x"', '# note\r\n[mcp_servers.other]\r\ncommand = "x"\r\n', "[mcp_servers]\n\n\n# end"]
)
def test_discard_restores_original_text_after_add(text):
    installed_text = add_server(text)
    assert tomllib.loads(installed_text)["mcp_servers"]["whydone"] == {"command": "whydone"}
    assert add_server(installed_text) == installed_text
    assert discard_server(installed_text) == text


def test_discard_preserves_subsequent_tables():
    text = f'a = 1\n\n{TABLE}\n[mcp_servers.whydone.env]\nX = "1"\n\n# mine\n[hooks.state]\nhash = "x"\n'
    assert discard_server(text) == 'a = 1\n\n# mine\n[hooks.state]\nhash = "x"\n'


def test_add_and_discard_reject_inline_value():
    for text in ("mcp_servers = {}\n", "mcp_servers = 1\n"):
        with pytest.raises(ParseError, match="inline"):
            add_server(text)
    with pytest.raises(ParseError, match="manually"):
        discard_server('[mcp_servers]\nwhydone = {command = "x"}\n')


def test_add_reports_line_of_invalid_toml():
    with pytest.raises(ParseError, match="invalid TOML") as error:
        add_server("a = 1\nb =\nc = 3\n")
    assert error.value.line_number == 2
