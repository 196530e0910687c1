"""Cursor cannot run against a mock model, so these tests send its documented payloads to the installed hooks."""

import json
import subprocess

import pytest

from tests.hooks.support import write_newer_files
from tests.support import run_successfully

DECISION = "The gateway charges twice when a timeout is retried"


@pytest.fixture
def run_cursor_hook(repo, home):
    repo.add_entry("20260701-retry-payments", f"## Why / decisions\n{DECISION}.\n", files=["payments.py"])
    repo.commit("Retry only on 503", {"payments.py": "RETRY_ON = [503]\n"})
    run_successfully(repo, "init", "--mode", "auto", "--agent", "cursor", "--agent", "claude")
    repo.commit("Set up whydone")

    def run_cursor_hook(settings_path, event, **fields):
        [handler] = json.loads(repo.read(settings_path))["hooks"][event]
        command = handler.get("hooks", [handler])[0]["command"]
        payload = {"conversation_id": "c1", "cursor_version": "2.4.0", "workspace_roots": [str(repo.root)], **fields}
        process = subprocess.run(
            command, shell=True, cwd=home, input=json.dumps(payload), capture_output=True, text=True
        )
        assert process.stderr == ""
        assert process.returncode == 0
        return json.loads(process.stdout or "{}")

    return run_cursor_hook


def build_read_call(repo):
    return {"tool_name": "Read", "tool_input": {"file_path": str(repo.root / "payments.py")}}


def test_cursor_hooks_inject_context_and_remind_once(repo, run_cursor_hook):
    settings_path = ".cursor/hooks.json"
    assert "decision journal" in run_cursor_hook(settings_path, "sessionStart")["additional_context"]
    assert DECISION in run_cursor_hook(settings_path, "postToolUse", **build_read_call(repo))["additional_context"]
    write_newer_files(repo, {"payments.py": "RETRY_ON = [502]\n"})
    assert run_cursor_hook(settings_path, "stop", status="completed", loop_count=1) == {}
    assert run_cursor_hook(settings_path, "stop", status="aborted", loop_count=0) == {}
    assert (
        "no journal entry"
        in run_cursor_hook(settings_path, "stop", status="completed", loop_count=0)["followup_message"]
    )
    assert run_cursor_hook(settings_path, "stop", status="completed", loop_count=0) == {}


def test_claude_prompt_hook_leaves_entry_unseen_under_cursor(repo, run_cursor_hook):
    settings_path = ".claude/settings.local.json"
    assert (
        run_cursor_hook(
            settings_path, "UserPromptSubmit", prompt="Retry payments in payments.py when the gateway has a timeout"
        )
        == {}
    )
    assert DECISION in run_cursor_hook(settings_path, "PostToolUse", **build_read_call(repo))["additional_context"]
    assert run_cursor_hook(".cursor/hooks.json", "postToolUse", **build_read_call(repo)) == {}
