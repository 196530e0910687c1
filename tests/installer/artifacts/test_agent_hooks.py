"""Hook entries in agent settings, and the launcher that they run."""

import json
import sys
from pathlib import Path

import pytest

import whydone
from tests.installer.support import (
    SETTINGS,
    create_fake_program,
    edit_json,
    get_hook_handlers,
    read_json,
    run_shell,
)
from tests.support import Repo, run_successfully
from whydone.installer.artifacts.agent_hooks import render_launcher

USER_HOOK = {"type": "command", "command": "other-tool stop"}


def test_init_and_uninstall_preserve_user_hooks_and_settings(repo):
    user_group = {"hooks": [USER_HOOK]}
    repo.write({SETTINGS: json.dumps({"model": "opus", "hooks": {"Stop": [user_group]}})})
    for _ in range(2):
        run_successfully(repo, "init", "--yes")
        assert read_json(repo, SETTINGS)["model"] == "opus"
        assert read_json(repo, SETTINGS)["hooks"]["Stop"][:-1] == [user_group]

    edit_json(repo, SETTINGS, lambda settings: settings["hooks"]["Stop"][1]["hooks"].append(USER_HOOK))
    run_successfully(repo, "uninstall")
    assert get_hook_handlers(repo) == [USER_HOOK, USER_HOOK]


def test_init_writes_hook_command_without_path_when_settings_are_tracked(repo):
    repo.commit("Share the settings", {SETTINGS: "{}\n"})
    run_successfully(repo, "init", "--yes")
    assert "whydone hook stop --agent claude" in get_hook_handlers(repo)[0]["command"]
    assert str(repo.root) not in repo.read(SETTINGS)


def test_update_refreshes_hooks_and_keeps_custom_timeout(repo):
    def set_outdated_hooks(settings):
        del settings["hooks"]["PostToolUse"]
        settings["hooks"]["Stop"][0]["hooks"][0] |= {"timeout": 60, "command": "whydone hook stop || true"}

    run_successfully(repo, "init", "--yes")
    command = get_hook_handlers(repo)[0]["command"]
    edit_json(repo, SETTINGS, set_outdated_hooks)
    run_successfully(repo, "update")

    assert get_hook_handlers(repo) == [{"type": "command", "command": command, "timeout": 60}]
    assert get_hook_handlers(repo, "PostToolUse")


def test_update_does_not_restore_removed_hooks(repo):
    run_successfully(repo, "init", "--yes")
    repo.write({SETTINGS: "{}"})
    run_successfully(repo, "update")
    assert repo.read(SETTINGS) == "{}"


def test_uninstall_removes_hooks_before_launcher(repo):
    run_successfully(repo, "init", "--yes")
    stdout = run_successfully(repo, "uninstall").stdout
    assert stdout.index(SETTINGS) < stdout.index("whydone.sh")
    assert not (repo.root / SETTINGS).exists()


def test_hook_command_runs_when_paths_need_quoting(tmp_path, monkeypatch):
    repo = Repo.create(tmp_path / 'Zoë\'s $HOME; `a` "project"')
    monkeypatch.setattr(sys, "executable", str(create_fake_program(tmp_path / "my env's/python", 'echo "$@"')))
    run_successfully(repo, "init", "--yes")
    assert (
        run_shell(get_hook_handlers(repo)[0]["command"], repo.root, PATH="").stdout
        == f"-P {whydone.__path__[0]}/__main__.py hook stop --agent claude\n"
    )


def test_hook_command_finds_launcher_when_project_is_moved(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(create_fake_program(tmp_path / "env/python", "echo from launcher")))
    run_successfully(repo, "init", "--yes")
    command = get_hook_handlers(repo)[0]["command"]
    subdirectory = repo.root.rename(tmp_path / "moved") / ".claude"
    for directory in (subdirectory.parent, subdirectory):
        assert run_shell(command, directory).stdout == "from launcher\n"


def test_hook_command_falls_back_to_path_when_launcher_is_not_found(repo, tmp_path):
    run_successfully(repo, "init", "--yes")
    command = get_hook_handlers(repo)[0]["command"]
    moved_root = repo.root.rename(tmp_path / "moved")
    create_fake_program(tmp_path / "bin/whydone", 'echo "$@"; exit 2')

    process = run_shell(command, moved_root, PATH=str(tmp_path / "bin"))
    assert process.stdout == "hook stop --agent claude\n"
    assert process.returncode == 0
    process = run_shell(command, moved_root, PATH="")
    assert process.stderr == ""
    assert process.stdout == ""
    assert process.returncode == 0


def test_launcher_falls_back_to_path_when_interpreter_is_deleted(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "deleted/python"))
    run_successfully(repo, "init", "--yes")
    command = get_hook_handlers(repo)[0]["command"]
    create_fake_program(tmp_path / "bin/whydone", "echo from PATH")

    assert run_shell(command, repo.root, PATH=str(tmp_path / "bin")).stdout == "from PATH\n"
    process = run_shell(command, repo.root, PATH="")
    assert process.stderr == ""
    assert process.stdout == ""
    assert process.returncode == 0


@pytest.mark.parametrize("variables", [{"OS": "Windows_NT"}, {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}])
def test_launcher_writes_no_function_to_environment_file_with_powershell_tool(repo, tmp_path, variables):
    run_successfully(repo, "init", "--yes")
    command = get_hook_handlers(repo, "SessionStart")[0]["command"]
    assert run_shell(command, repo.root, CLAUDE_ENV_FILE=str(tmp_path / "env"), **variables).stdout
    assert not (tmp_path / "env").exists()


def test_update_adds_powershell_command_to_earlier_copilot_hook(repo):
    path = ".github/hooks/whydone.json"
    run_successfully(repo, "init", "--yes", "--agent", "copilot")
    expected_hooks = read_json(repo, path)["hooks"]
    handler = {"type": "command", "bash": "whydone hook stop --agent copilot || true", "timeoutSec": 10}
    repo.write({path: json.dumps({"version": 1, "hooks": {"agentStop": [handler]}})})

    run_successfully(repo, "update")

    assert read_json(repo, path)["hooks"] == expected_hooks
    assert expected_hooks["agentStop"][0]["powershell"]


@pytest.mark.parametrize(("extra_paths", "skips_site"), [([], True), (["/added/by/pth"], False)])
def test_launcher_skips_site_only_if_all_packages_are_beside_whydone(monkeypatch, extra_paths, skips_site):
    site_directory = str(Path(whydone.__file__).parents[1])
    monkeypatch.setattr(sys, "base_prefix", "/another/python")
    monkeypatch.setattr(sys, "path", [*sys.path, site_directory, *extra_paths])
    monkeypatch.setattr("site.getsitepackages", lambda: [site_directory])
    assert (" -PS " in render_launcher()) == skips_site
