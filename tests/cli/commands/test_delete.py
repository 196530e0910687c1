import pytest

from tests.cli.support import spawn_on_terminal

ENTRY_ID = "20260301-use-sessions"


@pytest.fixture
def populated_journal(journal):
    journal.add_entry(ENTRY_ID, "## Why / decisions\nThey can be revoked.\n")
    return journal


def test_delete_lists_affected_entries_and_requires_force(populated_journal):
    superseded_id = populated_journal.add_entry("20260101-use-jwt")
    populated_journal.add_entry(ENTRY_ID, supersedes=superseded_id)
    referring_id = populated_journal.add_entry("20260401-expire", f"As {ENTRY_ID} says.")
    populated_journal.add_entry("20260402-unrelated", f"As {ENTRY_ID}-2 says.")

    result = populated_journal.run_whydone("delete", ENTRY_ID)
    assert result.exit_code == 1
    assert "pass --force" in result.stderr
    assert result.stderr.count("refers to") == 1
    assert f"{referring_id} refers to {ENTRY_ID}" in result.stderr
    assert f"{superseded_id} becomes active again" in result.stderr
    assert populated_journal.run_whydone("delete", ENTRY_ID, "--force", "--dry-run").stdout.startswith("Would delete")
    assert populated_journal.read_entry(ENTRY_ID)

    assert populated_journal.run_whydone("delete", ENTRY_ID, "--force").stdout == f"Deleted {ENTRY_ID}\n"
    assert ENTRY_ID not in populated_journal.run_whydone("list", "--json").ids
    assert "use-sessions" not in populated_journal.read(".whydone/INDEX.md")


@pytest.mark.parametrize(("response", "should_exist"), [("", True), ("y", False)])
def test_delete_prompts_for_confirmation_on_terminal(populated_journal, response, should_exist):
    process = spawn_on_terminal("delete", "sessions", cwd=populated_journal.root)
    process.expect_exact(f"Delete {ENTRY_ID} (Use sessions)? [y/N]")
    process.sendline(response)
    process.read()
    assert (populated_journal.root / f".whydone/{ENTRY_ID}.md").exists() == should_exist
