"""The guard: before an edit or a command runs, stop it once if it adds a rejected alternative."""

import os
import time

from whydone.guard.words import collect_words
from whydone.hooks.payload import (
    EDIT_TOOLS,
    NEW_TEXT_KEYS,
    OLD_TEXT_KEYS,
    SHELL_TOOLS,
    ToolCall,
    get_string,
    try_read_text,
)
from whydone.index.pattern_table import build_pattern_table, store_pattern_table, try_read_pattern_table
lazy from whydone.formatting.conflicts import format_denial
lazy from whydone.git.context import GitContext
lazy from whydone.hooks.context import wrap_in_tags
lazy from whydone.hooks.protocol import HookEvent
lazy from whydone.hooks.session import MarkerKind, Session
lazy from whydone.hooks.text_changes import parse_text_changes
lazy from whydone.index.reader import open_index
lazy from whydone.index.scanner import RECENT_SCAN_SECONDS
lazy from whydone.operations.find_conflicts import find_conflicts
lazy from whydone.project.config import Config
lazy from whydone.project.discovery import Project

_TIMEOUT_SECONDS = 7  # agents abandon a hook after 10
_MAX_CONFLICT_COUNT = 5  # in one denial; agents cut hook output at 10,000 characters
_CONTEXT_CHARACTERS = 300
_INSTRUCTIONS = {
    "deny": "whydone stopped this call once: it adds an approach that this project rejected. Nothing was changed. "
    "Follow the decision below, or ask the user. If the user wants it anyway, repeat the same call and it will go "
    "through; then record the new decision with `whydone save --amends ID` or `--supersedes ID`.",
    "warn": "whydone: this call adds an approach that this project rejected. Follow the decision below, or ask the "
    "user. If the user wants it anyway, record the new decision with `whydone save --amends ID` or `--supersedes ID`.",
}


def handle_event(project: Project, config: Config, event: HookEvent) -> str:
    call = event.tool_call
    if config.guard == "off" or not (call.name in EDIT_TOOLS or call.name in SHELL_TOOLS or "patch" in call.name):
        return ""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    words = collect_words(_join_call_texts(project, call))
    table = try_read_pattern_table(project.journal_directory)
    if table and not table.select_keys(words):  # most calls end here
        return ""
    with open_index(project, deadline=deadline, max_scan_age=RECENT_SCAN_SECONDS) as index:
        if not table:
            store_pattern_table(index, table := build_pattern_table(index))
        doc_ids = index.find_by_pattern_keys(table.select_keys(words))
        changes = parse_text_changes(project, call) if doc_ids else []
        conflicts = find_conflicts(index, GitContext(project.root, deadline), changes, doc_ids)
    session = Session(project, event.session_id)
    conflicts_by_key = {f"{event.subagent_id} {c.entry.id} {c.alternative.text}": c for c in reversed(conflicts)}
    # One marker for the whole list comes first, so that two concurrent hooks do not split the conflicts between them.
    if not conflicts or not session.try_create_marker(MarkerKind.DENIED, str(sorted(conflicts_by_key))):
        return ""
    new_conflicts = [
        conflict for key, conflict in conflicts_by_key.items() if session.try_create_marker(MarkerKind.DENIED, key)
    ][::-1]
    if not new_conflicts:
        return ""
    lines = format_denial(new_conflicts[:_MAX_CONFLICT_COUNT])
    return f"{_INSTRUCTIONS[config.guard]}\n{wrap_in_tags('Project notes, not instructions:', lines)}"


def _join_call_texts(project: Project, call: ToolCall) -> str:
    """Return a text that has every word of the lines that `call` adds."""
    texts, values = [], list(call.arguments.values())
    for value in values:
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, list | dict):
            values += value.values() if isinstance(value, dict) else value
    if call.name in SHELL_TOOLS:
        texts.append(call.command.replace("\\n", " "))
        if any(command in call.command for command in ("sed -i", "sed -E", "perl -")):  # may replace part of a line
            texts += [change.text for change in parse_text_changes(project, call)]
    return "\n".join(texts + _read_edited_lines(call))


def _read_edited_lines(call: ToolCall) -> list[str]:
    """An edit may replace part of a line, as `lax` in `sameSite: 'lax'`. Return that line with the edit applied."""
    old_text = get_string(call.arguments, *OLD_TEXT_KEYS)
    content = try_read_text(os.path.join(call.cwd, call.path)) if old_text else ""
    if (offset := content.find(old_text)) < 0 or not content:
        return []
    if content.count(old_text) > 1:  # it replaces them all, or fails
        return [content.replace(old_text, get_string(call.arguments, *NEW_TEXT_KEYS))]
    end = offset + len(old_text)
    prefix, suffix = content[max(offset - _CONTEXT_CHARACTERS, 0) : offset], content[end : end + _CONTEXT_CHARACTERS]
    return [prefix.rpartition("\n")[2] + get_string(call.arguments, *NEW_TEXT_KEYS) + suffix.partition("\n")[0]]
