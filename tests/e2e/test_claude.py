"""Logging and recall in the real Claude Code, after `whydone init`. Each run asserts that no permission was denied."""

import pytest

from tests.e2e.clients import Claude
from tests.e2e.model import ToolCall
from tests.e2e.scenario import (
    DECISION,
    GOTCHA,
    REMINDER,
    SCRIPTS_DIRECTORY,
    TASK,
    add_history,
    build_save_command,
    build_save_command_with_json,
    find_skill_command,
    get_session_id,
    install_whydone,
    read_saved_entry,
)
from tests.support import run_successfully


@pytest.fixture
def project_with_history(sample_project):
    install_whydone(sample_project, "--mode", "auto")
    add_history(sample_project)
    return sample_project


@pytest.mark.parametrize(
    ("build_command", "expected_text", "path"),
    [
        (build_save_command, DECISION, [SCRIPTS_DIRECTORY]),
        (build_save_command_with_json, GOTCHA, [SCRIPTS_DIRECTORY]),
        (build_save_command, DECISION, []),
    ],
    ids=["prose", "json and apostrophes", "whydone not on PATH"],
)
def test_recall_returns_decision_logged_in_previous_session(home, sample_project, build_command, expected_text, path):
    install_whydone(sample_project, "--mode", "auto")
    claude, file = Claude(home, sample_project.root, path=path), sample_project.root / "src/payments.py"

    first_session = claude.run(
        "Stop retrying on 500",
        claude.build_read_call(file),
        claude.build_edit_call(file, "500, ", ""),
        "Done.",
        ToolCall("Skill", {"skill": "log"}),
        lambda request: claude.build_shell_call(find_skill_command(request, "status --json")),
        lambda request: claude.build_shell_call(build_command(find_skill_command(request, "save"))),
        "Logged.",
    )

    assert [request.text.count(REMINDER) for request in first_session.requests] == [0, 0, 0, 1, 1, 1, 1]
    assert expected_text in read_saved_entry(sample_project)
    assert "src/payments.py" in read_saved_entry(sample_project)

    second_session = claude.run(
        "/recall", lambda request: claude.build_shell_call(find_skill_command(request, "recall") + " timeout"), "I see."
    )

    assert DECISION not in second_session.requests[0].text
    assert DECISION in second_session.final_context
    assert REMINDER not in second_session.final_context


def test_stop_hook_does_not_repeat_ignored_reminder(claude, project_with_history):
    file = project_with_history.root / "src/banner.py"
    first_session = claude.run(
        "Go blue", claude.build_read_call(file), claude.build_edit_call(file, "red", "blue"), "Done.", "Too trivial."
    )
    resumed_session = claude.run(
        "Go green",
        claude.build_edit_call(file, "blue", "green"),
        "Done.",
        flags=["--resume", get_session_id(first_session)],
    )
    assert len(first_session.requests) == 4
    assert len(resumed_session.requests) == 2
    assert resumed_session.final_context.count(REMINDER) == 1


def test_stop_hook_skips_reminder_in_headless_ask_mode(claude, sample_project):
    install_whydone(sample_project, "--mode", "ask")
    add_history(sample_project)
    file = sample_project.root / "src/banner.py"
    assert (
        REMINDER
        not in claude.run(
            "Go blue", claude.build_read_call(file), claude.build_edit_call(file, "red", "blue"), "Done."
        ).final_context
    )


def test_session_start_injects_instructions_and_hook_context(claude, sample_project):
    install_whydone(sample_project, "--mode", "auto")
    context_with_hooks = claude.run("Hello", "Hi.").final_context
    claude.env["WHYDONE_HOOKS"] = "off"
    context_without_hooks = claude.run("Hello", "Hi.").final_context
    assert "## Decision journal" in context_without_hooks
    assert "SessionStart hook" in context_with_hooks
    assert "SessionStart hook" not in context_without_hooks


@pytest.fixture(params=["root", "subdirectory", "worktree", "worktree subdirectory"])
def session_directories(request, project_with_history, tmp_path):
    """The worktree root, and the working directory of the session."""
    worktree_root = project_with_history.root
    if "worktree" in request.param:
        worktree_root = tmp_path.resolve() / "a worktree"
        project_with_history.run_git("worktree", "add", worktree_root, "-b", "feature")
    return worktree_root, worktree_root / "src" if "subdirectory" in request.param else worktree_root


def test_prompt_hook_injects_decision_once_for_related_prompt(claude, session_directories):
    worktree_root, working_directory = session_directories
    prompt = "Retry payments when the gateway has a timeout"
    session = claude.run(
        prompt, claude.build_read_call(worktree_root / "src/payments.py"), "No.", cwd=working_directory
    )
    assert [request.text.count(DECISION) for request in session.requests] == [1, 1]


def test_file_hook_injects_decision_once_after_unrelated_prompt(claude, session_directories):
    worktree_root, working_directory = session_directories
    read_calls = [
        claude.build_read_call(worktree_root / name) for name in ("src/banner.py", "src/payments.py", "src/payments.py")
    ]
    session = claude.run("Make the banner blue", *read_calls, "Done.", cwd=working_directory)
    assert [request.text.count(DECISION) for request in session.requests] == [0, 0, 1, 1]
    assert "UserPromptSubmit hook" not in session.final_context


def test_file_hook_injects_decision_again_for_subagent(claude, project_with_history):
    read_call = claude.build_read_call(project_with_history.root / "src/payments.py")
    subagent_call = ToolCall("Agent", {"description": "Look", "prompt": "Look at the file", "run_in_background": False})
    session = claude.run("Hello", read_call, subagent_call, read_call, "I looked.", "Done.")
    assert [request.text.count(DECISION) for request in session.requests] == [0, 1, 0, 1, 1]


def test_private_journal_recalls_decision_with_clean_git_status(claude, sample_project):
    run_successfully(sample_project, "init", "--local", "--mode", "auto")
    first_session = claude.run("/log", claude.build_shell_call(build_save_command()), "Logged.")
    second_session = claude.run("Retry payments when the gateway has a timeout", "No.")
    assert "## Decision journal" in first_session.final_context
    assert DECISION in second_session.final_context
    assert sample_project.run_git("status", "--porcelain") == ""


@pytest.mark.parametrize("path", [[SCRIPTS_DIRECTORY], []], ids=["on PATH", "not on PATH"])
def test_mcp_read_tools_return_entry_saved_through_mcp(home, sample_project, path):
    run_successfully(sample_project, "install-claude")
    sha = sample_project.commit("Stop retrying on 500", {"src/payments.py": "RETRY_ON = [503]\n"})
    claude = Claude(home, sample_project.root, path=path)
    claude.env["WHYDONE_HOOKS"] = "off"  # Only the MCP tools can then return the decision.
    fields = {"intent": TASK, "summary": "Dropped 500 from the list", "decision": DECISION, "why": "Refunds are slow"}

    claude.run(
        "Remember this",
        claude.build_mcp_call("save_coding_memory", task=TASK, commitSha=sha, files=["src/payments.py"], **fields),
        "Saved.",
    )
    read_session = claude.run(
        "What do you remember?",
        claude.build_mcp_call("search_coding_memory", query="gateway timeout"),
        claude.build_mcp_call("get_commit_memory", commitSha=sha),
        claude.build_mcp_call("get_file_memories", filePath="src/payments.py"),
        claude.build_mcp_call("get_recent_memories"),
        "All that.",
    )

    assert DECISION in read_saved_entry(sample_project)
    counts = [request.text.count(DECISION) for request in read_session.requests]
    assert counts[0] == 0
    assert counts == sorted(set(counts)), "each read tool must return the decision"
