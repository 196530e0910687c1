"""The catalog and the notes reach the model in the real clients."""

import re

import pytest

from tests.e2e.clients import Claude, Codex, Copilot, Gemini, OpenCode
from tests.e2e.model import ToolCall
from tests.e2e.scenario import DECISION, SCRIPTS_DIRECTORY, add_history, install_whydone

CATALOG_LINE = "- 20260701-retry-payments: Retry payments only on 503"
GOTCHA = "Update rows in SKU order"
REJECTION = "Redlock: it needs a second datastore."
STOCK_BODY = f"""\
## Why / decisions
Stock is reserved with a conditional update.
## Alternatives rejected
- {REJECTION}
## Gotchas / risks
- {GOTCHA}, or two orders give `deadlock detected`.
"""


@pytest.fixture
def create_client(home, sample_project):
    def create(client_type):
        sample_project.write({"check.sh": "echo 'error: deadlock detected' >&2; exit 1\n"})
        install_whydone(sample_project, "--mode", "auto", f"--agent={client_type.name}")
        sample_project.add_entry("20260702-reserve-stock", STOCK_BODY)
        add_history(sample_project)
        return client_type(home, sample_project.root, path=[SCRIPTS_DIRECTORY])

    return create


@pytest.mark.parametrize("client_type", [Claude, Codex, Gemini, Copilot, OpenCode], ids=lambda client: client.name)
def test_client_receives_catalog_then_notes_on_shell_read_and_failure(create_client, client_type):
    client = create_client(client_type)
    calls = map(client.build_shell_call, ("cat src/payments.py", "sh check.sh"))
    session = client.run("Hello", *calls, "Done.", flags=["Bash"] if client_type is Claude else [])
    flags = [[text in request.text for text in (CATALOG_LINE, DECISION, GOTCHA)] for request in session.requests]
    assert flags == [[True, False, False], [True, True, False], [True, True, True]]


@pytest.mark.parametrize(
    ("client_type", "call"),
    [
        (Claude, ToolCall("Agent", {"description": "Look", "prompt": "Look around", "run_in_background": False})),
        (
            Copilot,
            ToolCall(
                "task",
                {"description": "Look", "prompt": "Look around", "agent_type": "explore", "name": "a", "mode": "sync"},
            ),
        ),
    ],
    ids=["claude", "copilot"],
)
def test_subagent_receives_catalog(create_client, client_type, call):
    subagent_request = create_client(client_type).run("Greetings", call, "Nothing.", "Done.").requests[1]
    assert "Greetings" not in subagent_request.text
    assert CATALOG_LINE in subagent_request.text


def test_gemini_receives_note_that_its_subagent_saw(create_client, sample_project):
    client = create_client(Gemini)
    read_call = client.build_read_call(sample_project.root / "src/payments.py")
    subagent_call = ToolCall("invoke_agent", {"agent_name": "generalist", "prompt": "Look around"})
    completion = ToolCall("complete_task", {"result": {"response": "Nothing."}})
    session = client.run("Hello", subagent_call, read_call, completion, read_call, "Done.")
    assert [DECISION in request.text for request in session.requests] == [False, False, True, False, True]


def test_copilot_receives_catalog_and_note_again_after_compaction(create_client, sample_project):
    client = create_client(Copilot)
    read_call = client.build_read_call(sample_project.root / "src/payments.py")
    assert DECISION in client.run("Hello", read_call, "Done.").final_context
    client.run("/compact", flags=["--continue"])
    session = client.run("Hello again", read_call, "Done.", flags=["--continue"])
    assert [DECISION in request.text for request in session.requests] == [False, True]
    assert CATALOG_LINE in session.requests[0].text


def test_claude_receives_rejected_option_before_plan_is_presented(create_client):
    client = create_client(Claude)

    def write_plan(request):
        path = re.findall(r"/\S+/plans/\S+\.md", request.text)[0]
        return ToolCall("Write", {"file_path": path, "content": "# Plan\n1. Guard the checkout with Redlock.\n"})

    # Without a tool that can answer permission prompts, a headless session has no ExitPlanMode.
    flags = ["--permission-mode", "plan", "--permission-prompt-tool", "stdio"]
    session = client.run_command(
        "-p", "Hello", *flags, script=[write_plan, ToolCall("ExitPlanMode", {}), "I will revise it."]
    )
    assert [REJECTION in request.text for request in session.requests] == [False, False, True]
