"""The real clients in a teammate's fresh clone of a project with shared hooks. Nobody runs `init` in the clone."""

import json
import re
import subprocess

import pytest

from tests.e2e.clients import TIMEOUT_SECONDS, Claude, Codex, Copilot, Gemini, OpenCode
from tests.e2e.model import MockModel
from tests.e2e.scenario import DECISION, SCRIPTS_DIRECTORY, add_history, install_whydone

GUARDED_ID, GUARDED_TASK = "20260702-in-process-queue", "Keep the job queue in process"
GUARDED_BODY = """\
## Why / decisions
One worker is enough for the nightly jobs.

## Alternatives rejected
- `celery`: it needs a broker that nobody operates.
"""
DENIAL = "whydone stopped this call"


def create_team_clone(project, directory, agent_name):
    install_whydone(project, "--mode", "manual", "--shared-hooks", "--agent", agent_name)
    project.add_entry(GUARDED_ID, GUARDED_BODY, task=GUARDED_TASK)
    add_history(project)
    return project.clone(directory)


def test_claude_receives_catalog_file_note_and_denial_in_clone(home, sample_project, tmp_path):
    clone = create_team_clone(sample_project, tmp_path / "clone", "claude")
    claude, file = Claude(home, clone.root, path=[SCRIPTS_DIRECTORY]), clone.root / "src/payments.py"
    commands = ("why src/payments.py:1", "search fonts", "list", "check", "follow-ups")

    # `Claude.run` would reject the guard's denial, which the client reports as a denied permission.
    session = claude.run_command(
        *claude.build_headless_arguments("Make the list shorter"),
        script=[
            claude.build_read_call(file),
            claude.build_edit_call(file, "RETRY_ON", "import celery\nRETRY_ON"),
            claude.build_shell_call(" && ".join(f"whydone {command}" for command in commands)),
            claude.build_shell_call("whydone follow-ups --json done 20260610-fonts#1"),
            "Done.",
        ],
    )

    start_request, read_request, edit_request = (request.text for request in session.requests[:3])
    assert start_request.count(GUARDED_ID) == 1
    assert read_request.count("PostToolUse:Read hook") == 1
    assert DECISION in read_request
    assert DENIAL in edit_request
    assert "celery" not in clone.read("src/payments.py")
    denied_calls = [denial["tool_input"] for denial in json.loads(session.stdout)["permission_denials"]]
    assert [call["command"] for call in denied_calls if "command" in call] == [
        "whydone follow-ups --json done 20260610-fonts#1"
    ]
    assert clone.run_git("status", "--porcelain") == ""


@pytest.mark.parametrize("client_type", [Claude, Codex, Gemini, Copilot, OpenCode], ids=lambda client: client.name)
def test_client_shows_no_error_without_whydone(home, sample_project, tmp_path, client_type):
    clone = create_team_clone(sample_project, tmp_path / "clone", client_type.name)
    client = client_type(home, clone.root)
    model = MockModel([client.build_read_call(clone.root / "src/payments.py"), "Done."])
    arguments = client.build_headless_arguments("Read the list")
    if client_type is Claude:  # it prints the output of hooks only in this format
        arguments += ["--output-format", "stream-json", "--verbose", "--include-hook-events"]

    # `Client.run` discards stderr, where the other clients report a failed hook.
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with client.start_process(arguments, model, cwd=clone.root, text=True, **streams) as process:
        output = process.communicate(timeout=TIMEOUT_SECONDS)[0]

    assert (process.returncode, model.script, model.errors) == (0, [], []), output
    assert not re.search(r"whydone: (command )?not found|hook.{0,40}(error|failed)", output, re.IGNORECASE), output
    assert "search `.whydone/*.md`" in model.requests[0].text
    assert "RETRY_ON" in model.requests[-1].text
    assert DECISION not in model.requests[-1].text
