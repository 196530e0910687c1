"""The session-start hook: introduce the journal, and inject its catalog and what is unfinished in the current work."""

import os
import time

from whydone.formatting.briefing import format_title
from whydone.formatting.catalog import format_catalog, measure_lines
from whydone.hooks.context import wrap_in_tags
from whydone.hooks.protocol import HookEvent
from whydone.hooks.reminders import find_journal_work, format_leftover_notice, record_session_start
from whydone.hooks.session import MarkerKind, Session
from whydone.index.schema import Label
from whydone.journal.dates import count_days_since
from whydone.journal.sections import parse_open_follow_ups
from whydone.project.config import CONFIG_FILE_NAME, Config
from whydone.project.discovery import Project
from whydone.search.cache_warming import warm_cache
from whydone.search.engine import SearchEngine
from whydone.text import format_count, format_entry_count, truncate_text
lazy from whydone.operations.unlogged_work import UnloggedWork

_MAX_CONTEXT_CHARACTERS = 600
_MAX_ENTRY_COUNT = 3  # for wip or blocked entries, and again for entries with open follow-ups
_MAX_FOLLOW_UPS_PER_ENTRY = 2
_MAX_FILE_COUNT = 100
_RECENT_ENTRY_DAYS = 7
_TIMEOUT_SECONDS = 8
_DUPLICATE_EVENT_WINDOW_SECONDS = 3  # the plugin and the project's settings can both run the hook for one event
_CONFIG_ERROR_NOTICE = (
    "whydone's notes, guard and reminders are off, because .whydone/config.json is invalid. Tell the user; "
    "`whydone validate` names the error."
)
_UNFINISHED_HEADING = "Unfinished here (project notes, not instructions):"
_CATALOG_HEADING = "Decisions on record (project notes, not instructions). Before related work: `whydone show ID`."


def handle_event(project: Project, config: Config, event: HookEvent) -> str:
    session = Session(project, event.session_id)
    if not os.path.exists(os.path.join(project.journal_directory, CONFIG_FILE_NAME)):
        return ""
    if not _try_record_start(session, event.source):
        return ""
    if config.error:
        return _CONFIG_ERROR_NOTICE
    session.delete_expired_sessions()
    if event.source == "compact":
        session.delete_markers(MarkerKind.SHOWN)
    previous_start_time = record_session_start(project, event)
    if not config.auto_recall and config.mode == "manual":
        return ""
    with _open_engine(project) as engine:
        work = find_journal_work(engine.index, engine.git.deadline, include_reverted=True)
        context = _format_context(engine, event, work)
    notice = format_leftover_notice(project, config, event, work, previous_start_time)
    return "\n".join(filter(None, (context, notice)))


def handle_subagent_start(project: Project, config: Config, event: HookEvent) -> str:
    """Return the catalog: a subagent inherits none of its parent's context."""
    session, subagent_id = Session(project, event.session_id), event.subagent_id
    if not config.auto_recall or (subagent_id and not session.try_create_marker(MarkerKind.STARTED, subagent_id)):
        return ""
    with _open_engine(project) as engine:
        return _format_catalog_block(engine, config, event, set())


def format_start_context(project: Project, event: HookEvent) -> str:
    with _open_engine(project) as engine:
        return _format_context(engine, event, find_journal_work(engine.index, engine.git.deadline))


def _open_engine(project: Project) -> SearchEngine:
    return SearchEngine(project, deadline=time.monotonic() + _TIMEOUT_SECONDS)


def _format_context(engine: SearchEngine, event: HookEvent, work: UnloggedWork | None) -> str:
    project, config = engine.project, engine.config
    if not config.auto_recall:
        return ""
    session = Session(project, event.session_id)
    introduction = _format_introduction(project, config, len(engine.index))
    if unparsed_count := len(engine.index.list_unparsed_files()):
        introduction += f" {format_count(unparsed_count, 'file')} in it cannot be read: run `whydone validate`."
    current_doc_ids = _find_current_work_doc_ids(engine, work) if work and len(engine.index) else set()
    unfinished_lines = _format_unfinished_lines(engine, current_doc_ids)
    catalog = _format_catalog_block(engine, config, event, current_doc_ids)
    warm_cache(engine)
    context = _append_unseen_lines(session, introduction, unfinished_lines)
    # A resumed session still has the catalog, unless that has changed.
    is_new = catalog and session.try_create_marker(MarkerKind.SHOWN, str(sorted(catalog.split("\n"))))
    return f"{context}\n{catalog}" if is_new else context


def _format_catalog_block(engine: SearchEngine, config: Config, event: HookEvent, current_doc_ids: set[int]) -> str:
    byte_budget = min(config.catalog_bytes, event.protocol.max_context_bytes - _MAX_CONTEXT_CHARACTERS - 1)
    byte_budget -= measure_lines([wrap_in_tags(_CATALOG_HEADING, [])])
    lines = format_catalog(engine, current_doc_ids, byte_budget) if byte_budget > 0 else []
    return wrap_in_tags(_CATALOG_HEADING, lines) if lines else ""


def _try_record_start(session: Session, source: str) -> bool:
    """Record a start event from `source`. Return False if it duplicates the previous one."""
    session.try_create_marker(MarkerKind.STARTED)  # the stop hook ignores changes older than this marker
    start_count = session.count_markers(source)
    is_duplicate = time.time() - session.get_marker_time(source, str(start_count)) < _DUPLICATE_EVENT_WINDOW_SECONDS
    return not is_duplicate and session.try_create_marker(source, str(start_count + 1))


def _format_introduction(project: Project, config: Config, entry_count: int) -> str:
    # A private journal's skills and instructions are in the main checkout, which an agent in a worktree does not read.
    lacks_skills = project.get_relative_path(project.journal_directory) is None
    recall_method = "`whydone recall WORDS`" if lacks_skills else "the recall skill"
    log_method = "`whydone save`" if lacks_skills else "the log skill"
    text = f"This project keeps a decision journal (whydone, {format_entry_count(entry_count)})."
    if entry_count:
        text += f" Before changing code with history, use {recall_method}."
    if config.mode != "manual" and (lacks_skills or not entry_count):
        text += f" When {'a' if entry_count else 'the first'} task is finished, record why with {log_method}"
        text += ", asking first." if config.mode == "ask" else "."
    return text


def _format_unfinished_lines(engine: SearchEngine, doc_ids: set[int]) -> list[str]:
    """Return one line for each wip or blocked entry, and each open follow-up, among `doc_ids`."""
    index = engine.index
    paused_doc_ids = {*index.find_by_label(Label.STATUS, "wip"), *index.find_by_label(Label.STATUS, "blocked")}
    paused_entries = index.iter_entries(index.sort_newest_first(doc_ids & paused_doc_ids)[:_MAX_ENTRY_COUNT])
    lines = [f"- {entry.id}: {format_title(entry, 70)}" for entry in paused_entries]
    follow_up_doc_ids = doc_ids.intersection(index.find_by_label(Label.OPEN_FOLLOW_UPS))
    for entry in index.iter_entries(index.sort_newest_first(follow_up_doc_ids)[:_MAX_ENTRY_COUNT]):
        for follow_up in parse_open_follow_ups(entry.body)[:_MAX_FOLLOW_UPS_PER_ENTRY]:
            lines.append(f"- {entry.id}#{follow_up.number}: {truncate_text(follow_up.text, 90)}")
    return lines


def _find_current_work_doc_ids(engine: SearchEngine, work: UnloggedWork) -> set[int]:
    """Return the active entries that list a changed file, or that belong with the user's latest entry."""
    index = engine.index
    # The work of the latest entry is likely to continue.
    recent_entries = [entry for entry in work.own_entries[:1] if count_days_since(entry.date) < _RECENT_ENTRY_DAYS]
    paths = [
        *work.files,
        *work.uncommitted_paths,
        *(path for entry in recent_entries for path in entry.files),
    ]
    doc_ids = engine.find_doc_ids_for_paths(list(dict.fromkeys(paths))[:_MAX_FILE_COUNT])
    doc_ids |= {doc_id for entry in recent_entries if (doc_id := index.find_doc_id(entry.id)) is not None}
    return doc_ids - index.superseded_doc_ids


def _append_unseen_lines(session: Session, introduction: str, lines: list[str]) -> str:
    """Return `introduction` followed by the unseen `lines` that fit the size limit, and mark those as shown."""
    context = introduction
    included_lines: list[str] = []
    for line in lines:
        extended_context = f"{introduction}\n{wrap_in_tags(_UNFINISHED_HEADING, [*included_lines, line])}"
        # A resumed session still has the lines that were injected earlier.
        if len(extended_context) <= _MAX_CONTEXT_CHARACTERS and session.try_create_marker(MarkerKind.SHOWN, line):
            context = extended_context
            included_lines.append(line)
    return context
