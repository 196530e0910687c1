"""Per-agent payload parsing and response formats."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whydone.hooks.protocol import PROTOCOLS, format_response, parse_event
from whydone.hooks.tool_calls import parse_file_accesses

CURSOR_FIELDS = {"conversation_id": "s1", "cursor_version": "2.4.0"}


def build_nested_response(event_name):
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": "Hi"}}


@pytest.mark.parametrize(
    ("agent", "hook", "expected"),
    [
        ("claude", "session-start", build_nested_response("SessionStart")),
        ("claude", "prompt", build_nested_response("UserPromptSubmit")),
        ("claude", "file", build_nested_response("PostToolUse")),
        ("claude", "stop", build_nested_response("Stop")),
        ("codex", "file", build_nested_response("PostToolUse")),
        ("codex", "stop", {"decision": "block", "reason": "Hi"}),
        ("gemini", "prompt", build_nested_response("BeforeAgent")),
        ("gemini", "file", build_nested_response("AfterTool")),
        ("gemini", "stop", {"decision": "block", "reason": "Hi"}),
        ("copilot", "file", {"additionalContext": "Hi"}),
        ("copilot", "stop", {"decision": "block", "reason": "Hi"}),
        ("cursor", "session-start", {"additional_context": "Hi"}),
        ("cursor", "file", {"additional_context": "Hi"}),
        ("cursor", "stop", {"followup_message": "Hi"}),
    ],
)
def test_response_uses_agent_specific_format(agent, hook, expected):
    assert json.loads(format_response(parse_event({}, agent), hook, "Hi")) == expected


def test_response_is_plain_text_for_opencode():
    assert format_response(parse_event({}, "opencode"), "file", 'Say "hi"') == 'Say "hi"'


def test_response_is_empty_for_empty_text_or_unsupported_event():
    assert format_response(parse_event({}, "claude"), "stop", "") == ""
    assert format_response(parse_event(CURSOR_FIELDS, "cursor"), "prompt", "Hi") == ""


def test_event_detects_agent_that_runs_claude_hook(monkeypatch):
    copilot_payload = {"session_id": "s1", "timestamp": "2026-07-16T10:00:00Z"}
    assert parse_event(CURSOR_FIELDS, "claude").protocol.name == "cursor"
    assert parse_event(copilot_payload, "claude").protocol.name == "claude"
    monkeypatch.setenv("COPILOT_CLI", "1")
    assert parse_event(copilot_payload, "claude").protocol.name == "copilot"
    assert parse_event(copilot_payload, "gemini").protocol.name == "gemini"
    assert parse_event({"session_id": "s1"}, "claude").protocol.name == "claude"


def test_event_keeps_parent_session_for_claude_subagent(workspace):
    event = parse_event({"session_id": "s1", "agent_id": "a1", "cwd": str(workspace)}, "claude")
    assert (event.session_id, event.subagent_id, event.cwd) == ("s1", "a1", str(workspace))


def test_event_parses_camel_case_copilot_payload(workspace):
    arguments = {"path": "src/auth.py", "old_str": "60", "new_str": "3600"}
    event = parse_event(
        {"sessionId": "s1", "cwd": str(workspace), "toolName": "edit", "toolArgs": arguments}, "copilot"
    )
    assert event.session_id == "s1"
    assert [(access.path, access.line_bounds) for access in parse_file_accesses(event.tool_call)] == [
        (str(workspace / "src/auth.py"), (3, 3))
    ]


def test_event_takes_cwd_from_cursor_workspace_roots(workspace):
    fields = {"workspace_roots": [str(workspace)], "tool_name": "Read", "tool_input": {"file_path": "src/auth.py"}}
    event = parse_event(CURSOR_FIELDS | fields, "cursor")
    assert (event.session_id, event.cwd) == ("s1", str(workspace))
    assert [access.path for access in parse_file_accesses(event.tool_call)] == [str(workspace / "src/auth.py")]


@pytest.mark.parametrize(
    ("source", "expected"), [("new", "startup"), ("clear", "startup"), ("resume", "resume"), ("compact", "compact")]
)
def test_event_normalizes_session_source(source, expected):
    assert parse_event({"source": source}, "claude").source == expected


def test_event_strips_hook_context_from_gemini_prompt():
    prompt = "<hook_context>A journal.</hook_context>\n\nRaise the lifetime"
    assert parse_event({"prompt": prompt}, "gemini").prompt == "Raise the lifetime"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({"stop_hook_active": True}, True), ({"loop_count": 1}, True), ({"loop_count": 0}, False), ({}, False)],
)
def test_event_detects_turn_started_by_stop_hook(fields, expected):
    assert parse_event(fields, "claude").is_continuation is expected


def test_event_is_unattended_only_when_agent_reports_it(monkeypatch):
    assert parse_event({}, "claude").is_attended
    assert not parse_event(CURSOR_FIELDS | {"is_background_agent": True}, "cursor").is_attended
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert not parse_event({}, "claude").is_attended
    assert parse_event({}, "codex").is_attended


def test_protocol_imports_only_json_os_sys_and_zlib():
    code = "import json, os, sys, zlib; preloaded = {*sys.modules}; "
    code += "import whydone.hooks.protocol; print(*{*sys.modules} - preloaded)"
    imported_modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert [name for name in imported_modules if not name.startswith("whydone")] == []


FRAGMENTS = ["src/auth.py", "\0", "\ud800", "cat ", "sed -n ", "3,7p ", "cd ", "|", "'", "\n", "+", "-", "@@", "pass"]
FRAGMENTS += ["*** Begin Patch\n", "*** Update File: ", "*** Move to: "]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join)
JSON_VALUES = (
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS | st.lists(st.integers() | TEXTS, max_size=3)
)


def build_object_strategy(names, **fields):
    return st.fixed_dictionaries({}, optional=dict.fromkeys(names.split(), JSON_VALUES) | fields)


PAYLOADS = build_object_strategy(
    "cwd workspace_roots session_id agent_id source prompt loop_count stop_hook_active toolArgs cursor_version",
    tool_name=st.sampled_from(["Read", "Edit", "Bash", "apply_patch", 7]),
    tool_input=build_object_strategy(
        "command offset limit view_range old_str new_str", path=st.just("src/auth.py") | JSON_VALUES
    ),
    tool_response=build_object_strategy(
        "", structuredPatch=st.lists(build_object_strategy("newStart lines") | JSON_VALUES, max_size=2)
    ),
)


@given(payload=PAYLOADS, agent=st.sampled_from([*PROTOCOLS, "unknown"]))
def test_event_is_well_formed_for_arbitrary_payload(workspace, monkeypatch, payload, agent):
    monkeypatch.chdir(workspace)
    event = parse_event(payload, agent)
    assert all(isinstance(text, str) for text in (event.session_id, event.subagent_id, event.prompt))
    assert os.path.isabs(event.cwd)
    for access in parse_file_accesses(event.tool_call):
        assert os.path.isabs(access.path)
        assert access.line_bounds is None or 1 <= access.line_bounds[0] <= access.line_bounds[1]


@given(text=st.text(min_size=1) | st.just('"<text>"'))
def test_response_preserves_arbitrary_text(text):
    assert json.loads(format_response(parse_event({}, "codex"), "stop", text)) == {"decision": "block", "reason": text}
