"""Decide when an agent is reminded of unlogged work, and format the notices after a commit and at session start.

Only counts are interpolated, because text from the repository must not become the agent's instructions.
"""

import os
import time
from zlib import crc32

from whydone.hooks.payload import SHELL_TOOLS
from whydone.hooks.protocol import HookEvent
from whydone.hooks.session import MarkerKind, Session
from whydone.project.config import Config, read_config
from whydone.project.discovery import Project
from whydone.text import format_count
lazy from whydone.git.context import GitContext
lazy from whydone.git.log import CommitChanges
lazy from whydone.index.reader import EntryIndex, open_index
lazy from whydone.index.scanner import RECENT_SCAN_SECONDS
lazy from whydone.journal.dates import get_current_time
lazy from whydone.operations.unlogged_work import (
    UnloggedWork,
    exclude_reverted_changes,
    find_unlogged_work,
    get_change_time,
    get_config_time,
    record_session_start_time,
)

_INDEX_TIMEOUT_SECONDS = 1
GIT_TIMEOUT_SECONDS = 5
_MAX_REMINDER_COUNT = 3  # in one session, between two entries
MAX_PATH_MARKER_COUNT = 200
_SHARED_SESSION_ID = "every"  # holds the markers that apply to all sessions
# Marker kinds
_PREEXISTING = "preexisting"  # content that was unlogged when the session started
_REPORTED = "reported"  # a file or a commit that a reminder has counted
_UNATTENDED = "unattended"
_EDITED = "edited"  # a file that the session's tools edited; in the shared session, the latest such edit by any session
_STOPPED = "stopped"  # the stop hook has sent a reminder since the latest entry
_COMMIT_SUBCOMMANDS = {"git": {"commit", "cherry-pick", "revert"}, "jj": {"commit", "ci", "new", "split", "squash"}}
INSTRUCTIONS_BY_MODE = {
    "ask": "use the log skill to draft an entry, and ask the user whether to save it",
    "auto": "use the log skill to write an entry",
}


def format_commit_notice(project: Project, config: Config, event: HookEvent) -> str:
    """Return the after-tool hook's text if the shell command of `event` has just committed unlogged work, or ""."""
    if not _is_commit_command(event):
        return ""
    session = Session(project, event.session_id)
    work = find_session_work(project, session) if can_remind(project, config, event, session) else None
    if not work:
        return ""
    work.changes = [change for change in work.changes if change.sha]
    if not (_has_new_commit(session, work) and try_record_reminder(project, config, session, work, is_stop=False)):
        return ""
    return (
        f"whydone: the work that you committed has no journal entry ({format_counts(work)}). When the task is "
        f"finished, {INSTRUCTIONS_BY_MODE[config.mode]}. If it is trivial, do not log it."
    )


def record_edited_files(project: Project, config: Config, event: HookEvent, paths: list[str]) -> None:
    """Attribute the absolute `paths` to the session of `event`, so that no other session is reminded of them."""
    session, shared_session = Session(project, event.session_id), Session(project, _SHARED_SESSION_ID)
    for path in paths if can_remind(project, config, event, session) else ():
        if relative_path := project.get_relative_path(path):
            session.try_create_marker(_EDITED, f"{project.root} {relative_path}")
            shared_session.touch_marker(_EDITED, f"{project.root} {relative_path}")


def record_session_start(project: Project, event: HookEvent) -> float:
    """Record the start of a new session, and return the time at which the previous one started, or 0."""
    if not event.is_attended:  # Cursor reports this only when a session starts
        Session(project, event.session_id).try_create_marker(_UNATTENDED)
    return record_session_start_time(project) if event.source == "startup" else 0


def format_leftover_notice(
    project: Project, config: Config, event: HookEvent, work: UnloggedWork | None, previous_start_time: float
) -> str:
    """Return the session-start hook's text about the part of `work` that the previous session left, or ""."""
    session = Session(project, event.session_id)
    if not (work and event.source == "startup" and can_remind(project, config, event, session)):
        return ""
    # `git stash pop` renews the timestamps of these files, which would make them look like this session's work.
    for change in work.changes[:MAX_PATH_MARKER_COUNT]:
        session.try_create_marker(_PREEXISTING, change.blob_id + change.path)
    work.changes = [change for change in work.changes if get_change_time(project, change.path) > previous_start_time]
    if previous_start_time:
        git = GitContext(project.root, time.monotonic() + _INDEX_TIMEOUT_SECONDS)
        work.changes = exclude_reverted_changes(git, work.changes)
    if not (previous_start_time and work.changes):
        return ""
    return (
        f"Work since the last session began has no journal entry ({format_counts(work)}); `whydone status` lists it. "
        "Keep it out of entries for other tasks."
    )


def format_commit_reminder(project: Project) -> str:
    """Return the line that git's post-commit hook prints, or "" if no commit is unlogged."""
    if read_config(project.journal_directory).error or not project.repository or project.repository.is_mid_operation:
        return ""
    if not ((work := _find_work(project)) and work.commits):
        return ""
    commit_count = format_count(len(work.commits), "commit")
    return f"whydone: {commit_count} with no entry. Record why with /log or `whydone save`.\n"


def can_remind(project: Project, config: Config, event: HookEvent, session: Session) -> bool:
    if config.mode == "manual" or event.subagent_id or event.payload.get("parentAgentId"):
        return False
    if config.mode == "ask" and (not event.is_attended or session.get_marker_time(_UNATTENDED)):
        return False
    return project.repository is not None and not project.repository.is_mid_operation


def _is_commit_command(event: HookEvent) -> bool:
    command_line = event.tool_call.command if event.tool_call.name in SHELL_TOOLS else ""
    # Splitting words is enough: the reflog then shows whether there is a new commit.
    words = command_line.split()
    return any(
        program in command_line and not names.isdisjoint(words) for program, names in _COMMIT_SUBCOMMANDS.items()
    )


def find_session_work(
    project: Project, session: Session, worktree_status: dict[str, bool] | None = None
) -> UnloggedWork | None:
    if work := _find_work(project, session.get_marker_time(MarkerKind.STARTED), worktree_status):
        foreign_paths = _find_paths_of_other_sessions(project, session, work.files)
        work.changes = [
            change
            for change in work.changes
            if change.path not in foreign_paths
            and not session.get_marker_time(_PREEXISTING, change.blob_id + change.path)
        ]
    return work


def _find_paths_of_other_sessions(project: Project, session: Session, paths: list[str]) -> set[str]:
    """Return the `paths` that `session` has not edited, and whose latest change is another session's edit."""
    shared_session = Session(project, _SHARED_SESSION_ID)
    return {
        path
        for path in paths
        if (edit_time := shared_session.get_marker_time(_EDITED, key := f"{project.root} {path}"))
        and not session.get_marker_time(_EDITED, key)
        and edit_time >= get_change_time(project, path)
    }


def find_journal_work(
    index: EntryIndex,
    deadline: float | None,
    since: float = 0,
    worktree_status: dict[str, bool] | None = None,
    *,
    include_reverted: bool = False,
) -> UnloggedWork | None:
    """Return the unlogged work after the time `since`. An empty journal has none from before its creation."""
    since = since or (0 if len(index) else get_config_time(index.project))
    return find_unlogged_work(
        index, since=since, deadline=deadline, worktree_status=worktree_status, include_reverted=include_reverted
    )


def _find_work(
    project: Project, since: float = 0, worktree_status: dict[str, bool] | None = None
) -> UnloggedWork | None:
    with open_index(
        project, deadline=time.monotonic() + _INDEX_TIMEOUT_SECONDS, max_scan_age=RECENT_SCAN_SECONDS
    ) as index:
        return find_journal_work(index, time.monotonic() + GIT_TIMEOUT_SECONDS, since, worktree_status)


def try_record_reminder(
    project: Project, config: Config, session: Session, work: UnloggedWork, *, is_stop: bool = True
) -> bool:
    """Record a reminder about `work`. Return False if it would repeat an earlier one, or exceed the limit."""
    kind = get_reminder_kind(work)
    path_keys = [f"{kind} {path}" for path in work.files[:MAX_PATH_MARKER_COUNT]]
    if reminder_count := session.count_markers(kind):
        # In `ask` mode, a notice after a commit in mid-task does not replace the reminder at its end.
        counts_files = config.mode == "auto" or not session.get_marker_time(_STOPPED, kind)
        has_new_file = counts_files and not all(session.get_marker_time(_REPORTED, key) for key in path_keys)
        if reminder_count >= _MAX_REMINDER_COUNT or not (has_new_file or _has_new_commit(session, work)):
            return False
    contents = {change.path: change.blob_id for change in reversed(work.changes)}
    commit_keys = [*_list_commit_keys(commit) for commit in work.commits]
    signature = str([project.root, [commit.author_time for commit in work.commits], sorted(contents.items())])
    if not Session(project, _SHARED_SESSION_ID).try_create_marker(MarkerKind.REMINDED, signature):
        return False
    for key in path_keys + commit_keys:
        session.try_create_marker(_REPORTED, key)
    if is_stop:
        session.try_create_marker(_STOPPED, kind)
    return session.try_create_marker(kind, signature)


def get_reminder_kind(work: UnloggedWork) -> str:
    """Return the marker kind for the reminders since the latest entry."""
    current_time = get_current_time()  # an entry from the future would stay the latest
    latest_entry = next((entry for entry in work.own_entries if entry.created <= current_time), None)
    return f"{MarkerKind.REMINDED}-{crc32(os.fsencode(latest_entry.id if latest_entry else '')):08x}"


def _has_new_commit(session: Session, work: UnloggedWork) -> bool:
    return not all(
        any(session.get_marker_time(_REPORTED, key) for key in _list_commit_keys(commit)) for commit in work.commits
    )


def _list_commit_keys(commit: CommitChanges) -> list[str]:
    """Identify `commit` by what a rebase preserves, and by what rewording preserves."""
    return [f"{commit.author_time} {commit.subject}", f"{commit.author_time} {commit.changes}"]


def format_counts(work: UnloggedWork) -> str:
    return f"{format_count(len(work.commits), 'commit')}, {format_count(len(work.files), 'file')}"
