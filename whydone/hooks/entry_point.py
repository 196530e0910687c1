"""Run `whydone hook EVENT [--agent NAME]`. A hook always exits 0, and prints nothing but its response."""

import os
import sys
import time
lazy import traceback
lazy from collections.abc import Callable

from whydone.project.config import Config, read_config
from whydone.project.discovery import (
    LAST_ERROR_FILE_NAME,
    Project,
    discover_project,
    find_project,
    require_journal,
    resolve_superproject,
)
from whydone.text import parse_json
lazy from whydone.errors import IndexingTimeoutError
lazy from whydone.hooks import (
    on_context_reset,
    on_plan,
    on_post_tool_use,
    on_pre_tool_use,
    on_prompt,
    on_session_start,
    on_stop,
)
lazy from whydone.hooks.payload import PLAN_TOOLS, SUBAGENT_TOOLS, Payload
lazy from whydone.hooks.protocol import HookEvent, format_response, parse_event
lazy from whydone.hooks.reminders import format_commit_reminder
lazy from whydone.hooks.session import Session
lazy from whydone.index.scanner import call_with_prefetched_scan
lazy from whydone.journal.backup import try_update_existing_backup

# A lambda defers the lazy import until it is called, so that each hook loads only its own handler.
_HANDLER_LOADERS: dict[str, Callable[[], Callable[[Project, Config, HookEvent], str]]] = {
    "stop": lambda: on_stop.handle_event,
    "session-start": lambda: on_session_start.handle_event,
    "prompt": lambda: on_prompt.handle_event,
    "subagent-start": lambda: on_session_start.handle_subagent_start,
    "file": lambda: on_post_tool_use.handle_event,
    "failure": lambda: on_post_tool_use.handle_failure,
    "compact": lambda: on_context_reset.handle_compaction,
    "reset": lambda: on_context_reset.handle_event,
    "guard": lambda: on_pre_tool_use.handle_event,
}
HOOKS = tuple(_HANDLER_LOADERS)

_SILENT_HOOKS = ("compact", "reset")  # they have no response, so every agent can run them
_MAX_PAYLOAD_BYTES = 64 << 20


def run_hook(argv: list[str]) -> int:
    """Run the hook that `argv` names, and return 0. An error is recorded for `doctor` instead of raised."""
    if os.environ.get("WHYDONE_HOOKS", "").lower() == "off":
        return 0
    project = None
    try:
        hook_name, agent_name = _parse_arguments(argv)
        if hook_name == "commit":
            project = find_project()
            sys.stdout.write(format_commit_reminder(project))
        else:
            event = parse_event(_read_payload(), agent_name)
            is_supported = hook_name in event.protocol.response_formats or hook_name in _SILENT_HOOKS
            if is_supported and (project := _find_event_project(event)):
                sys.stdout.write(_dispatch_event(project, hook_name, event))
        sys.stdout.flush()
    except BrokenPipeError:
        pass  # the client closed stdout, so it needs no response
    except (Exception, KeyboardInterrupt) as error:
        _record_error(error, argv, project)
    return 0


def _parse_arguments(argv: list[str]) -> tuple[str, str]:
    """Return (hook name, agent name)."""
    match [token for argument in argv for token in argument.split("=")]:
        case [hook_name] if hook_name in (*HOOKS, "commit"):
            return hook_name, "claude"
        case [hook_name, "--agent", agent_name] | ["--agent", agent_name, hook_name] if hook_name in HOOKS:
            return hook_name, agent_name
    raise ValueError(f"invalid arguments {argv}; expected EVENT [--agent NAME], with EVENT one of {', '.join(HOOKS)}")


def _read_payload() -> Payload:
    payload = None if sys.stdin.isatty() else parse_json(sys.stdin.buffer.read(_MAX_PAYLOAD_BYTES))
    if not isinstance(payload, dict):
        raise ValueError("stdin is not a JSON object")
    return payload


def _find_event_project(event: HookEvent) -> Project | None:
    """Return the project of the file that the tool names, which may be a nested worktree; else that of `cwd`."""
    path = event.tool_call.path
    file_directories = [os.path.dirname(os.path.join(event.cwd, path))] if path and "\0" not in path else []
    for directory in (*file_directories, event.cwd):
        project = resolve_superproject(discover_project(directory))
        if os.path.isdir(project.journal_directory):
            return require_journal(project)
    return None


def _dispatch_event(project: Project, hook_name: str, event: HookEvent) -> str:
    """Call the handler of `hook_name`, and return its text in the agent's response format."""
    config = read_config(project.journal_directory)
    if hook_name in ("session-start", "stop"):  # these can return without opening the index, which also backs up
        try_update_existing_backup(project)
    if event.tool_call.name in SUBAGENT_TOOLS:  # the subagent starts or ends
        hook_name = "reset"
    if hook_name == "guard" and event.tool_call.name in PLAN_TOOLS:
        text = on_plan.handle_event(project, config, event)
    elif hook_name == "prompt" and config.auto_recall:
        text = call_with_prefetched_scan(
            project.journal_directory, lambda: _HANDLER_LOADERS["prompt"]()(project, config, event)
        )
    else:
        text = _HANDLER_LOADERS[hook_name]()(project, config, event)
    # Some agents accept no context before a tool runs or at compaction, so that text waits for one of these hooks.
    if hook_name in ("file", "prompt") and not event.subagent_id:
        text = f"{Session(project, event.session_id).pop_deferred_text()}\n{text}".strip()
    elif hook_name == "guard" and config.guard == "warn":
        hook_name = "guard-warning"
        if text and hook_name not in event.protocol.response_formats:
            Session(project, event.session_id).defer_text(text)
    return format_response(event, hook_name, text)


def _record_error(error: BaseException, argv: list[str], project: Project | None) -> None:
    """Write `error` to the state directory, where `doctor` reads it. Write nothing if there is no journal."""
    if os.environ.get("WHYDONE_DEBUG"):
        traceback.print_exception(error)
    if isinstance(error, IndexingTimeoutError):
        return
    try:
        state_directory = (project or find_project()).state_directory
        os.makedirs(state_directory, exist_ok=True)
        with open(os.path.join(state_directory, LAST_ERROR_FILE_NAME), "w", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%d %H:%M')} hook {' '.join(argv)}: {type(error).__name__}: {error}\n")
    except Exception:
        pass  # the hook must still exit 0
