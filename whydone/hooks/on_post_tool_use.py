"""The file and failure hooks, which run after a tool: inject the entries about its files, its errors or its plan."""

from whydone.hooks.payload import PLAN_TOOLS, SHELL_TOOLS, Payload, get_object, get_string
from whydone.hooks.tool_calls import parse_file_accesses
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project
lazy from whydone.hooks.on_file_access import format_file_entries
lazy from whydone.hooks.on_prompt import format_matching_entries
lazy from whydone.hooks.protocol import HookEvent
lazy from whydone.hooks.reminders import format_commit_notice, record_edited_files
lazy from whydone.hooks.shell_parser import parse_commands
lazy from whydone.index.scanner import discard_last_scan
lazy from whydone.project.config import Config
lazy from whydone.search.error_lines import find_error_lines

# An error message in the output of these programs is text that they display, not their own failure.
_DISPLAY_PROGRAMS = {
    "cat", "nl", "bat", "head", "tail", "sed", "awk", "grep", "rg", "ls", "find", "cd", "echo", "whydone",
}  # fmt: skip
_DISPLAY_GIT_COMMANDS = {"diff", "show", "log", "grep", "blame", "status"}


def handle_event(project: Project, config: Config, event: HookEvent) -> str:
    call = event.tool_call
    if JOURNAL_DIRECTORY_NAME in f"{call.cwd} {call.path} {call.command}":
        discard_last_scan(project.journal_directory)
    texts = [format_commit_notice(project, config, event)] if call.name in SHELL_TOOLS else []
    accesses = parse_file_accesses(call)
    if edited_paths := [access.path for access in accesses if access.is_edit]:
        record_edited_files(project, config, event, edited_paths)
    if not config.auto_recall:
        return "".join(texts)
    if call.name in PLAN_TOOLS:
        plan = get_string(call.response, "plan") or get_string(call.arguments, "plan")
        return format_matching_entries(project, event, plan, "this plan")
    # Some agents report no exit code, and a pipe hides it, so a failure is recognized by its output.
    error_lines = find_error_lines(_get_output(event.payload)) if call.name in SHELL_TOOLS else []
    if error_lines and not _only_displays_text(call.command, call.cwd):
        texts.append(format_matching_entries(project, event, "\n".join(error_lines), "this error", is_output=True))
    if accesses:
        texts.append(format_file_entries(project, event, accesses))
    return "\n".join(filter(None, texts))


def handle_failure(project: Project, config: Config, event: HookEvent) -> str:
    if event.tool_call.name not in SHELL_TOOLS:
        return ""
    texts = [format_commit_notice(project, config, event)]  # `git commit && git push` can fail at the push
    if not config.auto_recall:
        return texts[0]
    texts.append(format_matching_entries(project, event, _get_output(event.payload), "this error", is_output=True))
    if accesses := parse_file_accesses(event.tool_call):  # an earlier command of the line may have succeeded
        texts.append(format_file_entries(project, event, accesses))
    return "\n".join(filter(None, texts))


def _get_output(payload: Payload) -> str:
    response = get_object(payload, "tool_response", "toolResult", "tool_result")
    texts = [get_string(payload, "error", "error_message", "tool_response", "tool_output")]
    texts += [get_string(response, key) for key in ("stdout", "stderr", "llmContent", "textResultForLlm")]
    return "\n".join(filter(None, texts))


def _only_displays_text(command_line: str, cwd: str) -> bool:
    return all(
        program in _DISPLAY_PROGRAMS or (program == "git" and not _DISPLAY_GIT_COMMANDS.isdisjoint(arguments))
        for program, *arguments in (command.argv for command in parse_commands(command_line, cwd))
    )
