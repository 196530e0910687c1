"""The stop hook: remind the agent to log unlogged work when its turn ends."""

import os
import time
lazy import re

from whydone.errors import GitError
from whydone.git.context import GitContext
from whydone.git.worktree import read_worktree_status
from whydone.hooks.payload import get_list, get_string
from whydone.hooks.protocol import HookEvent
from whydone.hooks.reminders import (
    GIT_TIMEOUT_SECONDS,
    INSTRUCTIONS_BY_MODE,
    MAX_PATH_MARKER_COUNT,
    can_remind,
    find_session_work,
    format_counts,
    get_reminder_kind,
    try_record_reminder,
)
from whydone.hooks.session import MarkerKind, Session
from whydone.project.config import Config
from whydone.project.discovery import Project

_MAX_MESSAGE_CHARACTERS = 2000
_MAX_CLOSING_CHARACTERS = 160
_REQUEST_PHRASES = ("let me know which", "tell me which", "before i continue", "before i proceed")
_FINAL_QUESTION = r"""[?\uff1f\u061f][*_)"'\u201d\u2019\u00bb]*$"""
_FINISHED_TASK_STATUSES = ("completed", "failed", "killed", "stopped")
# Marker kinds
_CHECKED = "checked"  # a state of the checkout that needs no further reminder
_PENDING = "pending"  # an unlogged file whose edits need no further reminder


def handle_event(project: Project, config: Config, event: HookEvent) -> str:
    session = Session(project, event.session_id)
    if event.is_continuation or event.is_interrupted or not can_remind(project, config, event, session):
        return ""
    if _has_background_task(event) or _has_question(event):
        return ""
    try:
        worktree_status = read_worktree_status(GitContext(project.root, time.monotonic() + GIT_TIMEOUT_SECONDS))
    except GitError:
        return ""
    # Most turns change nothing that could produce a reminder, and end here without the index or the history.
    start_time = session.get_marker_time(MarkerKind.STARTED)
    if not (worktree_status or (project.repository and project.repository.has_head_moved(start_time))):
        return ""
    state = _get_repository_state(project, config)
    if session.get_marker_time(_CHECKED, _compute_check_key(project, session, state, worktree_status)):
        return ""
    if not (work := find_session_work(project, session, worktree_status)):
        return ""
    is_reminded = bool(work.changes) and try_record_reminder(project, config, session, work)
    for path in work.files[:MAX_PATH_MARKER_COUNT] if session.count_markers(get_reminder_kind(work)) else ():
        session.try_create_marker(_PENDING, state + path)
    session.try_create_marker(_CHECKED, _compute_check_key(project, session, state, worktree_status))
    if not is_reminded:
        return ""
    return (
        f"whydone: recent work has no journal entry ({format_counts(work)}). If the task is finished, "
        f"{INSTRUCTIONS_BY_MODE[config.mode]}. If it is unfinished or trivial, stop without logging."
    )


def _has_background_task(event: HookEvent) -> bool:
    tasks = get_list(event.payload, "background_tasks")
    return any(isinstance(task, dict) and task.get("status") not in _FINISHED_TASK_STATUSES for task in tasks)


def _has_question(event: HookEvent) -> bool:
    """Return whether the agent's message ends with a question. Options and one short paragraph may follow it."""
    message = get_string(event.payload, "last_assistant_message", "prompt_response")
    last_paragraph = message.rstrip().rpartition("\n\n")[2].lower()
    if any(phrase in last_paragraph for phrase in _REQUEST_PHRASES):
        return True
    if not any(mark in message for mark in "?\uff1f\u061f"):
        return False
    prose = "code".join(message.replace("```", "`").split("`")[::2])[-_MAX_MESSAGE_CHARACTERS:]
    has_closing_paragraph = False
    for paragraph in reversed(prose.strip().split("\n\n")):
        if re.search(_FINAL_QUESTION, paragraph, re.MULTILINE):
            return True
        # Before a closing paragraph, a question with more text on its line is usually rhetorical.
        if not has_closing_paragraph and re.search(r"\?[*_)]*\s|[\uff1f\u061f]", paragraph):
            return True
        if not re.match(r"\s*(?:(?:[-*]|\w[.)])\s|\|)", paragraph):
            if has_closing_paragraph or len(paragraph) > _MAX_CLOSING_CHARACTERS:
                break
            has_closing_paragraph = True
    return False


def _get_repository_state(project: Project, config: Config) -> str:
    """Return a key that changes with each commit and each new or deleted entry."""
    head_signature = project.repository and project.repository.get_head_signature()
    return f"{project.root} {config.mode} {head_signature} {os.stat(project.journal_directory).st_mtime_ns} "


def _compute_check_key(project: Project, session: Session, state: str, worktree_status: dict[str, bool]) -> str:
    """Return a key that changes with `state` and the uncommitted files, except for edits to files already reported."""
    signatures = []
    for path in worktree_status:
        absolute_path = os.path.join(project.root, path)
        is_watched = os.path.lexists(absolute_path) and not session.get_marker_time(_PENDING, state + path)
        signatures.append((path, is_watched and os.lstat(absolute_path).st_mtime_ns))
    return state + str(signatures)
