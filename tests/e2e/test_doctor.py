"""`doctor`'s diagnostics of agent settings match the behavior of the real clients."""

import json
import subprocess

import pytest

from tests.doctor.support import expect_diagnostic, list_diagnostics
from tests.e2e.clients import Claude, Codex, Copilot, Gemini
from tests.e2e.model import MockModel
from tests.e2e.scenario import SCRIPTS_DIRECTORY, install_whydone
from tests.installer.support import edit_json
from tests.support import Repo

SESSION_START_TEXT = "This project keeps a decision journal"
DISABLING_SETTINGS = [
    (Claude, ".claude/settings.json", {"disableAllHooks": True}),
    (Codex, ".codex/config.toml", "[features]\nhooks = false\n"),
    (Gemini, ".gemini/settings.json", {"hooksConfig": {"enabled": False}}),
    (Copilot, ".github/copilot/settings.json", {"disableAllHooks": True}),
]


@pytest.mark.parametrize(
    ("client_type", "settings_path", "setting"), DISABLING_SETTINGS, ids=[row[0].name for row in DISABLING_SETTINGS]
)
def test_doctor_reports_setting_that_disables_hooks(home, sample_project, client_type, settings_path, setting):
    install_whydone(sample_project, "--mode", "auto", "--agent", client_type.name)
    client, file = client_type(home, sample_project.root, path=[SCRIPTS_DIRECTORY]), sample_project.root / settings_path
    if isinstance(setting, dict):
        setting = json.dumps(json.loads(file.read_text() if file.exists() else "{}") | setting)
    sample_project.write({file: setting})

    assert SESSION_START_TEXT not in client.run("Hello", "Hi.").final_context
    [failure] = [row for row in list_diagnostics(sample_project) if row["status"] == "failure"]
    assert failure["check"] == "hooks off"
    assert settings_path in failure["message"]


def list_codex_hooks(codex):
    """Return the handlers that Codex's trust prompt lists, each with its key and its hash."""
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(codex.project)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with codex.start_process(["app-server"], MockModel([]), cwd=codex.project, text=True, **pipes) as process:
        print(*map(json.dumps, messages), sep="\n", file=process.stdin, flush=True)
        response = next(message for message in map(json.loads, process.stdout) if message.get("id") == 2)
    return response["result"]["data"][0]["hooks"]


def write_codex_approvals(codex):
    approvals = "".join(
        f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in list_codex_hooks(codex)
    )
    codex.configure()
    codex.write_config(".codex/config.toml", (codex.home / ".codex/config.toml").read_text() + approvals)


@pytest.mark.parametrize("in_worktree", [False, True])
def test_doctor_warns_about_codex_hook_that_changed_after_approval(home, sample_project, tmp_path, in_worktree):
    install_whydone(sample_project, "--mode", "auto", "--agent", "codex")
    sample_project.commit("Add a file", {"new.txt": "new"})
    checkout = Repo(tmp_path / "worktree") if in_worktree else sample_project
    if in_worktree:
        sample_project.run_git("worktree", "add", str(checkout.root))
    codex = Codex(home, checkout.root, path=[SCRIPTS_DIRECTORY])
    write_codex_approvals(codex)
    assert list_diagnostics(checkout) == []

    def edit_stop_hook(settings):
        (group,) = settings["hooks"]["Stop"]
        group["matcher"] = "unused"
        group["hooks"][0] |= {"timeout": 30, "statusMessage": "Prüfen", "commandWindows": "exit 0"}

    edit_json(sample_project, ".codex/hooks.json", edit_stop_hook)
    assert [hook["eventName"] for hook in list_codex_hooks(codex) if hook["trustStatus"] != "trusted"] == ["stop"]
    expect_diagnostic(checkout, "hooks", "hooks.json: Stop.", "warning")
    write_codex_approvals(codex)
    assert list_diagnostics(checkout) == []


def test_doctor_warns_until_codex_hooks_are_trusted(home, sample_project):
    install_whydone(sample_project, "--mode", "auto", "--agent", "codex")
    codex = Codex(home, sample_project.root, path=[SCRIPTS_DIRECTORY])
    assert SESSION_START_TEXT not in codex.run_command("exec", "Hello", script=["Hi."]).final_context
    expect_diagnostic(sample_project, "hooks", "untrusted hooks", "warning")

    write_codex_approvals(codex)

    assert SESSION_START_TEXT in codex.run_command("exec", "Hello", script=["Hi."]).final_context
    assert list_diagnostics(sample_project) == []
