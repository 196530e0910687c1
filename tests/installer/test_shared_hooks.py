"""`init --shared-hooks` and `uninstall --machine`."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.doctor.support import LAUNCHER, list_diagnostics, replace_text, verify_fix
from tests.installer.support import (
    ALL_AGENTS,
    ANSWERS,
    SETTINGS,
    get_git_status,
    get_hook_handlers,
    read_json,
    run_expecting_error,
    run_shell,
    snapshot_tree,
)
from tests.support import run_successfully

SHARED_SETTINGS = ".claude/settings.json"
TEAM_SETTINGS_TEXT = json.dumps({"permissions": {"allow": ["Bash(make *)"]}}, indent=2) + "\n"


@pytest.fixture(autouse=True)
def whydone_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def test_shared_hooks_replace_per_machine_hooks_and_contain_no_path(repo):
    run_successfully(repo, "init", "--yes")
    local_settings = read_json(repo, SETTINGS)

    assert SHARED_SETTINGS in run_successfully(repo, "init", "--shared-hooks").stderr

    assert not (repo.root / SETTINGS).exists()
    assert read_json(repo, SHARED_SETTINGS)["hooks"].keys() == local_settings["hooks"].keys()
    assert read_json(repo, SHARED_SETTINGS)["permissions"] == local_settings["permissions"]
    assert str(repo.root) not in repo.read(SHARED_SETTINGS)
    assert list_diagnostics(repo) == []
    assert "Nothing to change" in run_successfully(repo, "update").stdout


def test_shared_hooks_are_not_duplicated_in_clone_and_are_removed_by_teammate(repo, tmp_path):
    repo.commit("Add settings", {SHARED_SETTINGS: TEAM_SETTINGS_TEXT})
    run_successfully(repo, "init", "--shared-hooks")
    repo.commit()
    first_clone, second_clone = (repo.clone(tmp_path / name) for name in ("first", "second"))

    assert list_diagnostics(first_clone) == []
    run_successfully(first_clone, "init", "--yes")
    assert get_git_status(first_clone) == ""
    assert not (first_clone.root / SETTINGS).exists()
    for project in (repo, first_clone, second_clone):
        run_successfully(project, "uninstall")
        assert project.read(SHARED_SETTINGS) == TEAM_SETTINGS_TEXT


def test_doctor_fixes_duplicated_or_missing_shared_hooks(repo):
    run_successfully(repo, "init", "--yes")
    local_text = repo.read(SETTINGS)
    run_successfully(repo, "init", "--shared-hooks")
    repo.write({SETTINGS: local_text})
    verify_fix(repo, "hooks twice", SETTINGS)
    repo.write({SHARED_SETTINGS: None})
    verify_fix(repo, "hooks", "are missing")


def test_shared_hooks_are_reported_when_git_ignores_them(repo):
    repo.write({".gitignore": f"{SHARED_SETTINGS}\n"})
    assert f"git add --force {SHARED_SETTINGS}" in run_successfully(repo, "init", "--shared-hooks").stderr
    verify_fix(repo, "hooks", "git ignores", "warning")


def test_per_machine_hooks_are_kept_when_whydone_is_not_on_path(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    run_successfully(repo, "init", "--shared-hooks")
    assert "whydone.sh" in get_hook_handlers(repo)[0]["command"]
    assert get_hook_handlers(repo, name=SHARED_SETTINGS)
    assert list_diagnostics(repo) == []


@pytest.mark.parametrize("command", ["update", "hide"])
def test_shared_hooks_become_per_machine_when_answer_is_removed_or_journal_is_hidden(repo, command):
    run_successfully(repo, "init", "--shared-hooks")
    if command == "update":
        replace_text(repo, ANSWERS, "shared_hooks: true\n", "")
    run_successfully(repo, command)
    assert not (repo.root / SHARED_SETTINGS).exists()
    assert get_hook_handlers(repo)


@pytest.mark.parametrize("flag", ["--local", "--global", "--no-hook", "--journal-only"])
def test_shared_hooks_reject_conflicting_flag(repo, flag):
    assert "--shared-hooks" in run_expecting_error(repo, "init", "--shared-hooks", flag)


def test_shared_hooks_reject_private_journal(repo):
    run_successfully(repo, "init", "--local")
    assert "private" in run_expecting_error(repo, "init", "--shared-hooks")


def test_committed_hooks_print_nothing_without_whydone(repo):
    run_successfully(repo, "init", "--shared-hooks", *ALL_AGENTS)
    for name in (SHARED_SETTINGS, ".codex/hooks.json", ".gemini/settings.json", ".cursor/hooks.json"):
        for (group,) in read_json(repo, name)["hooks"].values():
            process = run_shell(group.get("hooks", [group])[0]["command"], repo.root, PATH="")
            assert (process.returncode, process.stdout, process.stderr) == (0, "", "")


def test_machine_uninstall_changes_no_shared_file(repo):
    run_successfully(repo, "init", "--yes", "--mcp", "--git-hook", *ALL_AGENTS)
    repo.commit()
    tree_before = snapshot_tree(repo.root)

    run_successfully(repo, "uninstall", "--machine")

    assert tree_before.keys() - snapshot_tree(repo.root).keys() >= {SETTINGS, LAUNCHER, ".git/hooks/post-commit"}
    assert get_git_status(repo) == ""
    assert [row for row in list_diagnostics(repo) if row["status"] == "failure"] == []
    assert "--machine" in run_expecting_error(repo, "uninstall", "--machine", "--purge")


def test_machine_uninstall_keeps_private_journal_hidden(repo):
    run_successfully(repo, "init", "--yes", "--local", *ALL_AGENTS)
    run_successfully(repo, "uninstall", "--machine")
    run_successfully(repo, "init")
    assert not (repo.root / ".codex/hooks.json").exists()
    assert not (repo.root / SETTINGS).exists()
    assert get_git_status(repo) == ""
