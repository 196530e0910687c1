"""Parse each agent's hook payload, and format the response that it expects."""

import os
lazy from _json import encode_basestring_ascii  # json.dumps for a string, without the 7 ms that importing json takes

from whydone.hooks.payload import Payload, ToolCall, get_integer, get_list, get_object, get_string, normalize_drive
from whydone.records import Record

_TEXT_PLACEHOLDER = "<text>"


class AgentProtocol(Record):
    name: str
    # Maps each supported hook to a JSON template that contains the placeholder, or to the placeholder for plain text.
    response_formats: dict[str, str]
    # The environment variable that the agent sets to 0 in a non-interactive session.
    attended_variable: str = ""
    max_context_bytes: int = 1 << 30  # the agent replaces longer context with a preview


class HookEvent(Record):
    protocol: AgentProtocol
    session_id: str
    subagent_id: str  # empty for the main agent, whose session_id its subagents share
    cwd: str
    source: str  # "startup", "resume" or "compact"
    prompt: str
    tool_call: ToolCall
    payload: Payload
    is_continuation: bool  # a stop hook started this turn
    is_interrupted: bool  # the turn was aborted or failed; only Cursor runs the stop hook then
    is_attended: bool  # False only if the agent reports that no user is present


def _build_nested_formats(**event_names: str) -> dict[str, str]:
    """Map each hook, with `-` for `_` in its name, to the format that adds context to that event of the agent."""
    return {
        hook_name.replace(
            "_", "-"
        ): f'{{"hookSpecificOutput": {{"hookEventName": "{name}", "additionalContext": <text>}}}}'
        for hook_name, name in event_names.items()
    }


_BLOCK_FORMAT = '{"decision": "block", "reason": <text>}'
# No format answers "allow", which would skip the user's permission prompt.
_DENY_FIELDS = '"permissionDecision": "deny", "permissionDecisionReason": <text>'
_CLAUDE_FORMATS = _build_nested_formats(
    session_start="SessionStart",
    subagent_start="SubagentStart",
    prompt="UserPromptSubmit",
    file="PostToolUse",
    failure="PostToolUseFailure",
    guard_warning="PreToolUse",
) | {"guard": '{"hookSpecificOutput": {"hookEventName": "PreToolUse", ' + _DENY_FIELDS + "}}"}

PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        # On stop, Claude Code displays the block format as an error, and Codex treats the nested format as a failure.
        AgentProtocol(
            name="claude",
            response_formats=_CLAUDE_FORMATS | _build_nested_formats(stop="Stop"),
            attended_variable="CLAUDE_CODE_SESSION_ATTENDED",
            max_context_bytes=10_000,
        ),
        AgentProtocol(name="codex", response_formats=_CLAUDE_FORMATS | {"stop": _BLOCK_FORMAT}),
        AgentProtocol(
            name="gemini",
            response_formats=_build_nested_formats(session_start="SessionStart", prompt="BeforeAgent", file="AfterTool")
            | {"guard": '{"decision": "deny", "reason": <text>}', "stop": _BLOCK_FORMAT},
        ),
        AgentProtocol(
            name="copilot",
            response_formats=dict.fromkeys(
                ("session-start", "subagent-start", "prompt", "file", "failure", "guard-warning"),
                '{"additionalContext": <text>}',
            )
            | {"guard": "{" + _DENY_FIELDS + "}", "stop": _BLOCK_FORMAT},
        ),
        # Cursor accepts no context from a prompt hook.
        AgentProtocol(
            name="cursor",
            response_formats=dict.fromkeys(("session-start", "file", "failure"), '{"additional_context": <text>}')
            | {
                "guard": '{"permission": "deny", "agent_message": <text>, "user_message": <text>}',
                "stop": '{"followup_message": <text>}',
            },
        ),
        AgentProtocol(
            name="opencode",
            response_formats=dict.fromkeys(("session-start", "prompt", "file", "guard", "stop"), _TEXT_PLACEHOLDER),
        ),
    )
}


def parse_event(payload: Payload, agent_name: str) -> HookEvent:
    """Normalize `payload`. `agent_name` is the value of `--agent`."""
    protocol = _detect_protocol(payload, agent_name)
    cwd = _get_cwd(payload)
    source = get_string(payload, "source")
    argument_keys = "tool_input", "toolArgs"
    return HookEvent(
        protocol=protocol,
        session_id=get_string(payload, "conversation_id", "session_id", "sessionId"),
        subagent_id=get_string(payload, "agent_id"),
        cwd=cwd,
        source=source if source in ("resume", "compact") else "startup",
        prompt=_strip_hook_context(get_string(payload, "prompt")),
        tool_call=ToolCall(
            name=get_string(payload, "tool_name", "toolName").lower(),
            # The arguments of a free-form tool, such as Copilot's apply_patch, are a single string.
            arguments=get_object(payload, *argument_keys) or {"command": get_string(payload, *argument_keys)},
            response=get_object(payload, "tool_response"),
            cwd=cwd,
        ),
        payload=payload,
        is_continuation=payload.get("stop_hook_active") is True or get_integer(payload, "loop_count") > 0,
        is_interrupted=get_string(payload, "status") in ("aborted", "error"),
        is_attended=os.environ.get(protocol.attended_variable) != "0"
        and payload.get("is_background_agent") is not True,
    )


def format_response(event: HookEvent, hook_name: str, text: str) -> str:
    """Return the stdout that passes `text` to the model, or "" if `text` is empty or `hook_name` is unsupported."""
    response_format = event.protocol.response_formats.get(hook_name)
    if not text or response_format is None:
        return ""
    if response_format == _TEXT_PLACEHOLDER:
        return text
    return response_format.replace(_TEXT_PLACEHOLDER, encode_basestring_ascii(text))


def _detect_protocol(payload: Payload, agent_name: str) -> AgentProtocol:
    # Cursor and Copilot also run the hooks in Claude Code's settings.
    if agent_name == "claude" and "cursor_version" in payload:
        return PROTOCOLS["cursor"]
    # COPILOT_CLI alone is not sufficient: Claude Code inherits it when started from Copilot's shell.
    if agent_name == "claude" and os.environ.get("COPILOT_CLI") and "timestamp" in payload:
        return PROTOCOLS["copilot"]
    return PROTOCOLS.get(agent_name, PROTOCOLS["claude"])


def _get_cwd(payload: Payload) -> str:
    # Cursor runs user-level hooks in ~/.cursor, and gives the project directory only in workspace_roots.
    candidates = [payload.get("cwd"), *get_list(payload, "workspace_roots")]
    valid_paths = (path for path in candidates if isinstance(path, str) and path and "\0" not in path)
    return os.path.abspath(normalize_drive(next(valid_paths, ".")))


def _strip_hook_context(prompt: str) -> str:
    """Remove the session-start hook's output, which Gemini prepends to `prompt`."""
    if prompt.startswith("<hook_context>"):
        return prompt.rpartition("</hook_context>")[2].lstrip()
    return prompt
