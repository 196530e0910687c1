"""The real Codex, Gemini CLI, Copilot CLI and OpenCode, after `whydone init --agent`."""

import re

import pytest

from tests.e2e.clients import Claude, Codex, Copilot, Gemini, OpenCode, OpenCode2
from tests.e2e.scenario import (
    DECISION,
    REMINDER,
    SCRIPTS_DIRECTORY,
    add_history,
    build_save_command,
    install_whydone,
    read_saved_entry,
)

OTHER_CLIENTS = [Codex, Gemini, Copilot, OpenCode]


def install_for_clients(repo, clients, *flags):
    install_whydone(repo, "--mode", "auto", *flags, *[f"--agent={client.name}" for client in clients])


@pytest.fixture(params=OTHER_CLIENTS, ids=lambda client: client.name)
def client(request, home, sample_project):
    return request.param(home, sample_project.root, path=[SCRIPTS_DIRECTORY])


def test_client_receives_instructions_skills_decision_and_reminder_once(client, sample_project):
    install_for_clients(sample_project, [client])
    add_history(sample_project)
    file = sample_project.root / "src/payments.py"
    edit_call = client.build_edit_call(file, "RETRY_ON = [500, 503]", "RETRY_ON = [503]")
    reminder_replies = ["Too trivial."] if client.has_stop_hook else []

    session = client.run("Make the list shorter", client.build_read_call(file), edit_call, "Done.", *reminder_replies)

    assert session.requests[0].text.count("## Decision journal") == 1
    assert session.requests[0].text.count("This project keeps a decision journal") == 1
    for skill in ("log", "recall"):
        assert re.search(f"<name>{skill}</name>|- {skill}: .*SKILL.md", session.requests[0].text)
    assert sample_project.read("src/payments.py") == "RETRY_ON = [503]\n"
    counts = [(request.text.count(DECISION), request.text.count(REMINDER)) for request in session.requests]
    assert counts == [(0, 0), (1, 0), (1, 0)] + [(1, 1)] * client.has_stop_hook


def test_prompt_hook_injects_decision_for_related_prompt(client, sample_project):
    install_for_clients(sample_project, [client])
    add_history(sample_project)
    assert client.run("Retry payments when the gateway has a timeout", "No.").final_context.count(DECISION) == 1


def test_mcp_search_returns_decision_to_client(client, sample_project):
    install_for_clients(sample_project, [client], "--mcp")
    add_history(sample_project)
    session = client.run("Hello", client.build_mcp_call("search_coding_memory", query="gateway timeout"), "I see.")
    assert [DECISION in request.text for request in session.requests] == [False, True]


def test_recall_returns_entry_logged_by_another_client(home, sample_project):
    install_for_clients(sample_project, [Claude, *OTHER_CLIENTS])
    codex, *recalling_clients = [
        client(home, sample_project.root, path=[SCRIPTS_DIRECTORY]) for client in (*OTHER_CLIENTS, Claude)
    ]
    sample_project.write({"src/payments.py": "RETRY_ON = [503]\n"})

    codex.run("Log that", codex.build_shell_call(build_save_command()), "Logged.")

    assert DECISION in read_saved_entry(sample_project)
    for client in recalling_clients:
        session = client.run("Hello", client.build_shell_call("whydone recall timeout"), "I see.")
        assert [DECISION in request.text for request in session.requests] == [False, True], client.name


@pytest.mark.parametrize("agents", [[Claude], [Claude, Copilot]], ids=["claude only", "claude and copilot"])
def test_copilot_injects_hook_output_once_with_claude_settings(home, sample_project, agents):
    install_for_clients(sample_project, agents)
    add_history(sample_project)
    copilot, file = (
        Copilot(home, sample_project.root, path=[SCRIPTS_DIRECTORY]),
        sample_project.root / "src/payments.py",
    )
    session = copilot.run(
        "Make the list shorter",
        copilot.build_read_call(file),
        copilot.build_edit_call(file, "500, ", ""),
        "Done.",
        "No.",
    )
    assert len(session.requests) == 4
    assert session.final_context.count(DECISION) == 1
    assert session.final_context.count(REMINDER) == 1


@pytest.mark.parametrize("client_type", [Codex, Copilot, OpenCode, OpenCode2])
def test_file_hook_injects_decision_for_patch(home, sample_project, client_type):
    install_for_clients(sample_project, [client_type])
    add_history(sample_project)
    client = client_type(home, sample_project.root, path=[SCRIPTS_DIRECTORY])
    step = client.build_patch_call("*** Begin Patch\n*** Update File: src/payments.py\n@@\n+LIMIT = 3\n*** End Patch\n")
    session = client.run("Add a limit", step, "Done.", flags=client.patch_model_flags)
    assert [request.text.count(DECISION) for request in session.requests[:2]] == [0, 1]
