import json
import os
import sys
from pathlib import Path

import pytest

from tests.doctor.support import EXCLUDE, LAUNCHER, apply_fix, expect_diagnostic, list_diagnostics, verify_fix
from tests.installer.support import ALL_AGENTS, SETTINGS, edit_json, get_hook_handlers
from tests.support import Repo, run_successfully

SCRIPTS_DIRECTORY = str(Path(sys.executable).parent)


@pytest.mark.parametrize(
    ("script", "expected_message"), [("exit 1", "starts nothing"), ("echo whydone 0.0.1", "0.0.1")]
)
def test_launcher_check_fails_on_error_or_version_mismatch(install_without_hooks, script, expected_message):
    install_without_hooks.write({LAUNCHER: script})
    verify_fix(install_without_hooks, "launcher", expected_message)


def test_launcher_check_does_not_run_modified_launcher_outside_repository(tmp_path):
    project = Repo(tmp_path.resolve())
    run_successfully(project, "init", "--yes")
    project.write({".whydone/.local/whydone.sh": f"touch '{tmp_path}/ran'"})
    _, row = list_diagnostics(project)
    assert row["check"] == "launcher"
    assert not (tmp_path / "ran").exists()
    apply_fix(project, row["fix"])
    assert [row["check"] for row in list_diagnostics(project)] == ["git"]


def test_hook_check_reports_absent_or_deleted_hooks(install_without_hooks):
    repo = install_without_hooks
    (row,) = [row for row in repo.run_whydone("doctor", "--json").json["checks"] if row["fix"]]
    assert row["check"] == "hooks"
    assert row["status"] == "warning"
    apply_fix(repo, row["fix"])
    repo.write({SETTINGS: None})
    verify_fix(repo, "hooks", "are missing")
    assert get_hook_handlers(repo)


@pytest.mark.parametrize(
    "edit_settings",
    [
        lambda settings: settings["hooks"].pop("Stop"),
        lambda settings: settings["hooks"]["Stop"].extend(settings["hooks"]["Stop"]),
        lambda settings: settings["permissions"]["allow"].pop(),
    ],
    ids=["missing", "duplicated", "permission"],
)
def test_hook_check_fails_on_modified_settings(install_with_hooks, edit_settings):
    edit_json(install_with_hooks, SETTINGS, edit_settings)
    verify_fix(install_with_hooks, "hooks", SETTINGS)


def test_hook_check_fails_after_project_is_moved(install_with_hooks, tmp_path):
    verify_fix(
        Repo(install_with_hooks.root.rename(tmp_path / "moved").resolve()), "hooks", "differ from whydone's template"
    )


def test_hook_check_fails_on_unignored_or_invalid_settings(install_with_hooks):
    repo = install_with_hooks
    repo.write({EXCLUDE: None})
    verify_fix(repo, "hooks", f"git does not ignore {SETTINGS}")
    text = repo.read(SETTINGS)
    repo.write({SETTINGS: text + "oops"})
    assert expect_diagnostic(repo, "hooks", f"{SETTINGS}:{len(text.splitlines()) + 1}:") == "Correct that line."


def test_hook_check_fails_without_launcher_or_executable(install_with_hooks, without_whydone_on_path):
    install_with_hooks.write({LAUNCHER: None})
    verify_fix(install_with_hooks, "hooks", "does not run")


@pytest.mark.parametrize("agent", ["codex", "opencode"])
def test_hook_check_requires_whydone_on_path_for_committed_hook(repo, without_whydone_on_path, monkeypatch, agent):
    run_successfully(repo, "init", "--yes", "--agent", agent)
    repo.write({LAUNCHER: None})
    assert SCRIPTS_DIRECTORY in expect_diagnostic(repo, "hooks", "does not run: ")
    monkeypatch.setenv("PATH", SCRIPTS_DIRECTORY, prepend=os.pathsep)
    assert list_diagnostics(repo) == []


def test_hook_check_accepts_plugin_hooks(repo, home):
    run_successfully(repo, "init", "--journal-only")
    repo.write({home / ".claude/settings.json": '{"enabledPlugins": {"whydone@whydone": true}}'})
    result = run_successfully(repo, "doctor")
    assert "from the plugin" in result.stdout
    assert "0 warnings" in result.stderr


def test_disabled_hooks_check_names_setting_or_environment_variable(repo, home, monkeypatch):
    run_successfully(repo, "init", *ALL_AGENTS)
    repo.write({LAUNCHER: None})
    for file, text in {
        ".claude/settings.json": '{"disableAllHooks": true}',
        home / ".claude/settings.json": '{"disableAllHooks": true}',
        home / ".codex/config.toml": "[features]\nhooks = false\n",
        ".gemini/settings.json": '{"hooksConfig": {"enabled": false}} // for now',
        ".github/copilot/settings.json": '{"disableAllHooks": true}',
    }.items():
        repo.write({file: text})
        assert expect_diagnostic(repo, "hooks off", str(file).replace(str(home), "~")) == "Remove that setting."
        repo.write({file: None})
    with monkeypatch.context() as patch:
        patch.setenv("WHYDONE_HOOKS", "off")
        assert expect_diagnostic(repo, "hooks off", "WHYDONE_HOOKS") == "Unset WHYDONE_HOOKS."

    repo.write({home / ".claude/settings.json": '{"disableAllHooks": true}', SETTINGS: '{"disableAllHooks": false}'})
    assert list_diagnostics(repo) == []


def test_duplicate_hooks_check_names_other_settings_file(install_with_hooks, home):
    repo = install_with_hooks
    stop_hook_settings = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "whydone hook stop || true"}]}]}}
    repo.write({".claude/settings.json": json.dumps(stop_hook_settings)})
    assert "Remove whydone's hooks" in expect_diagnostic(repo, "hooks twice", "from .claude/settings.json")
    repo.write({".claude/settings.json": None})

    run_successfully(repo, "init", "--global", "--yes")
    verify_fix(repo, "hooks twice", "from ~/.claude/settings.json", "warning")
