import sys

import pytest

ENTRY_ID = "20260301-use-sessions"


@pytest.fixture
def populated_journal(journal):
    journal.add_entry(ENTRY_ID, "## Why / decisions\nThey can be revoked.\n")
    return journal


@pytest.fixture
def set_editor(tmp_path, monkeypatch):
    """Return a function that sets $EDITOR to a script that runs `statement`, with the file's bytes in `text`."""

    def install_script(statement):
        script_path = tmp_path / "my editor.py"
        read_statement = "file = pathlib.Path(sys.argv[1]); text = file.read_bytes()"
        script_path.write_text(f"import pathlib, sys\n{read_statement}\n{statement}\nfile.write_bytes(text)\n")
        monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{script_path}"')

    return install_script


def test_edit_redacts_secrets_and_preserves_other_bytes(populated_journal, set_editor):
    original_text = populated_journal.read_entry(ENTRY_ID).replace("\n", "\r\n")
    populated_journal.write({f".whydone/{ENTRY_ID}.md": original_text})
    set_editor("text += b'Use ghp' + b'_' + b'a1B2' * 9")
    assert "+Use [REDACTED]" in populated_journal.run_whydone("edit", "sessions", "--dry-run").stdout
    assert populated_journal.read_entry(ENTRY_ID) == original_text
    set_editor("pass")
    assert "Redacted 1 secret" in populated_journal.run_whydone("edit", "sessions").stderr
    assert populated_journal.read_entry(ENTRY_ID) == original_text + "Use [REDACTED]"


def test_edit_reopens_draft_after_validation_error(populated_journal, set_editor):
    original_text = populated_journal.read_entry(ENTRY_ID)
    set_editor("text = text.replace(b'schema: 1', b'schema: 7') + b'More.'")
    result = populated_journal.run_whydone("edit", ENTRY_ID)
    assert result.exit_code == 1
    assert "schema 7" in result.stderr
    assert populated_journal.read_entry(ENTRY_ID) == original_text
    set_editor("text = text.replace(b'schema: 7', b'schema: 1')")
    assert populated_journal.run_whydone("edit", ENTRY_ID).exit_code == 0
    assert populated_journal.read_entry(ENTRY_ID) == original_text + "More."


def test_edit_does_not_overwrite_concurrent_modification(populated_journal, set_editor):
    original_text = populated_journal.read_entry(ENTRY_ID)
    set_editor(f"pathlib.Path('.whydone/{ENTRY_ID}.md').write_bytes(text + b'Theirs.'); text += b'Mine.'")
    result = populated_journal.run_whydone("edit", ENTRY_ID)
    assert populated_journal.read_entry(ENTRY_ID) == original_text + "Theirs."
    draft_path = result.stderr.partition("Your draft is in ")[2].removesuffix(".\n")
    assert populated_journal.read(draft_path) == original_text + "Mine."


@pytest.mark.parametrize(("statement", "exit_code"), [("text = b''", 0), ("pass", 0), ("sys.exit(1)", 1)])
def test_edit_changes_nothing_when_emptied_unmodified_or_failed(populated_journal, set_editor, statement, exit_code):
    original_text = populated_journal.read_entry(ENTRY_ID)
    set_editor(statement)
    assert populated_journal.run_whydone("edit", ENTRY_ID).exit_code == exit_code
    assert populated_journal.read_entry(ENTRY_ID) == original_text


def test_edit_fixes_unparsable_entry(populated_journal, set_editor):
    original_text = populated_journal.read_entry(ENTRY_ID)
    populated_journal.write({f".whydone/{ENTRY_ID}.md": original_text.replace("task:", "task: a: [")})
    set_editor("text = text.replace(b'task: a: [', b'task:')")
    assert populated_journal.run_whydone("edit", ENTRY_ID).exit_code == 0
    assert populated_journal.read_entry(ENTRY_ID) == original_text


def test_edit_warns_about_outdated_draft(populated_journal, set_editor):
    set_editor("text = b'Half a thought'")
    populated_journal.run_whydone("edit", ENTRY_ID)
    populated_journal.run_whydone("confirm", ENTRY_ID)
    set_editor("pass")
    draft_path = populated_journal.run_whydone("edit", ENTRY_ID).stderr.split("still in ")[1].split(".\n")[0]
    assert populated_journal.read(draft_path) == "Half a thought"
