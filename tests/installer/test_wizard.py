import os
import sys

import pexpect

from tests.installer.support import ANSWERS, SETTINGS, get_git_status, read_json, snapshot_tree
from tests.support import run_successfully

DOWN, ENTER, CTRL_C = "\x1b[B", "\r", "\x03"


def run_interactively(repo, command, *steps):
    """Run `command` in a pseudo-terminal and return its exit code. Each step is (expected_prompt, keys to send)."""
    environment = os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1"}
    arguments = ["-P", "-m", "whydone", *command]
    terminal = pexpect.spawn(sys.executable, arguments, cwd=repo.root, env=environment, encoding="utf-8", timeout=60)
    for expected_prompt, keys in steps:
        terminal.expect_exact(expected_prompt)
        terminal.send(keys)
    assert "Traceback" not in terminal.read()
    terminal.close()
    return terminal.exitstatus


def test_wizard_applies_mode_storage_and_hook_answers(repo):
    steps = [
        ("manual:", DOWN + ENTER),
        ("local:", DOWN + ENTER),
        ("OpenCode", ENTER),
        ("never use", ""),
        ("for me", DOWN + ENTER),
        ("Try:", ""),
    ]
    assert run_interactively(repo, ["init"], *steps) == 0
    assert read_json(repo, ".whydone/config.json") == {"configVersion": 1, "mode": "auto", "storage": "local"}
    assert not (repo.root / SETTINGS).exists()


def test_wizard_preselects_detected_agents(repo):
    repo.write({".gemini/settings.json": "{}", "CLAUDE.md": ""})
    steps = [("manual:", ENTER), ("local:", ENTER), ("OpenCode", ENTER), ("for everyone", ENTER)]
    assert run_interactively(repo, ["init"], *steps) == 0
    assert 'agents: ["claude", "gemini"]' in repo.read(ANSWERS)


def test_wizard_changes_no_tracked_file_with_team_defaults(repo, tmp_path):
    run_successfully(repo, "init", "--mode", "manual")
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    assert run_interactively(clone, ["init"], ("manual:", ENTER), ("local:", ENTER), ("for everyone", ENTER)) == 0
    assert get_git_status(clone) == ""
    assert "Stop" in read_json(clone, SETTINGS)["hooks"]


def test_wizard_shares_hooks_and_preselects_that_for_teammate(repo, tmp_path):
    steps = [("manual:", ENTER), ("local:", ENTER), ("OpenCode", ENTER), ("for everyone", DOWN + ENTER)]
    assert run_interactively(repo, ["init"], *steps) == 0
    assert "Stop" in read_json(repo, ".claude/settings.json")["hooks"]
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    assert run_interactively(clone, ["init"], ("manual:", ENTER), ("local:", ENTER), ("for everyone", ENTER)) == 0
    assert get_git_status(clone) == ""


def test_wizard_writes_nothing_on_ctrl_c(repo):
    tree_before = snapshot_tree(repo.root)
    assert (
        run_interactively(
            repo, ["init"], ("manual:", ENTER), ("local:", ENTER), ("OpenCode", ENTER), ("for everyone", CTRL_C)
        )
        == 130
    )
    assert snapshot_tree(repo.root) == tree_before


def test_purge_writes_nothing_without_confirmation(repo):
    run_successfully(repo, "init")
    tree_before = snapshot_tree(repo.root)
    assert run_interactively(repo, ["uninstall", "--purge"], ("[y/N]", ENTER)) == 1
    assert snapshot_tree(repo.root) == tree_before
