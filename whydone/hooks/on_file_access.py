"""After the agent reads or edits a file, inject the entries that name it."""

import os
import time

from whydone.git.context import GitContext
from whydone.hooks.context import HOOK_TIMEOUT_SECONDS, MAX_ENTRY_COUNT, format_unseen_entries, replace_superseded_hits
from whydone.hooks.protocol import HookEvent
from whydone.hooks.tool_calls import FileAccess
from whydone.index.scanner import RECENT_SCAN_SECONDS
from whydone.index.schema import Label
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project
from whydone.search.engine import Hit, SearchEngine, get_link_levels
from whydone.search.query import Query
from whydone.text import truncate_text
lazy from whydone.errors import WhydoneError
lazy from whydone.git.diff import find_replaced_ranges
lazy from whydone.git.line_range import LineRange
lazy from whydone.search.ranking import LinkLevel
lazy from whydone.search.unindexed import scan_for_paths

type _AccessesByPath = dict[str, list[FileAccess]]

_MAX_CONTEXT_BYTES = 840  # about 240 tokens, including the tags and the heading
_MAX_FILE_COUNT = 10
_BLAME_TIMEOUT_SECONDS = 0.5


def format_file_entries(project: Project, event: HookEvent, accesses: list[FileAccess]) -> str:
    if not (accesses_by_path := _group_accesses_by_path(project, accesses)):
        return ""

    def format_hits(hits: list[Hit], match_count: int, engine: SearchEngine | None) -> str:
        omitted_count = match_count - len(hits)
        hits = replace_superseded_hits(engine, hits) if engine else hits
        # A second read adds nothing, unless there is a new entry or other lines lead to another entry.
        linked_ids = [hit.entry.id for hit in hits[:1] if hit.link_level == LinkLevel.DIRECT]
        return format_unseen_entries(
            project,
            event,
            hits,
            truncate_text(", ".join(path.rpartition("/")[2] for path in accesses_by_path), 60),
            _MAX_CONTEXT_BYTES,
            engine=engine,
            request_key=f"{list(accesses_by_path)} {match_count} {linked_ids}",
            omitted_count=omitted_count,
            list_command="list --file PATH",
        )

    deadline = time.monotonic() + HOOK_TIMEOUT_SECONDS
    try:
        with SearchEngine(project, deadline=deadline, max_scan_age=RECENT_SCAN_SECONDS, with_drift=False) as engine:
            if not engine.index.pending_count:
                return format_hits(*_find_hits(engine, accesses_by_path, deadline), engine)
    except WhydoneError:
        pass
    # The index is not ready, so it may lack an entry or its successor. The next call continues to build it.
    return format_hits(*scan_for_paths(project, list(accesses_by_path), MAX_ENTRY_COUNT), None)


def _group_accesses_by_path(project: Project, accesses: list[FileAccess]) -> _AccessesByPath:
    """Group `accesses` by relative path, without directories, journal files and paths outside `project`."""
    accesses_by_path: _AccessesByPath = {}
    for access in accesses:
        path = project.get_relative_path(access.path)
        if path and JOURNAL_DIRECTORY_NAME not in path.split("/") and not os.path.isdir(access.path):
            accesses_by_path.setdefault(path, []).append(access)
    return dict(list(accesses_by_path.items())[:_MAX_FILE_COUNT])


def _find_hits(engine: SearchEngine, accesses_by_path: _AccessesByPath, deadline: float) -> tuple[list[Hit], int]:
    """Return the best entries that name the accessed files, and the number of all that are eligible.

    An imported commit is eligible only on its own lines, and follows the written entries.
    """
    doc_ids = engine.find_doc_ids_for_paths(accesses_by_path)
    if not doc_ids:
        return [], 0
    written_doc_ids = doc_ids.difference(engine.index.find_by_label(Label.FROM_COMMIT))
    git = GitContext(engine.project.root, min(deadline, time.monotonic() + _BLAME_TIMEOUT_SECONDS))
    needs_blame = len(doc_ids) > MAX_ENTRY_COUNT or doc_ids != written_doc_ids
    line_ranges = _collect_line_ranges(engine.project, accesses_by_path, git) if needs_blame else ()
    link_levels = get_link_levels(engine.measure_link_distances(line_ranges, git))
    commit_doc_ids = {doc_id for doc_id in doc_ids - written_doc_ids if link_levels.get(doc_id) == LinkLevel.DIRECT}
    hits: list[Hit] = []
    for group in (written_doc_ids, commit_doc_ids):
        if group and (limit := MAX_ENTRY_COUNT - len(hits)):
            hits += engine.search(Query(files=tuple(accesses_by_path)), limit, group, link_levels).hits
    return hits, len(written_doc_ids) + len(commit_doc_ids)


def _collect_line_ranges(project: Project, accesses_by_path: _AccessesByPath, git: GitContext) -> tuple[LineRange, ...]:
    """Return the ranges to blame: those read, and those that an edit replaced (its new lines are in no commit)."""
    read_ranges: list[LineRange] = []
    edited_ranges: list[LineRange] = []
    for path, accesses in accesses_by_path.items():
        for access in accesses:
            if access.line_bounds:
                first_line, last_line = access.line_bounds
                (edited_ranges if access.is_edit else read_ranges).append(
                    LineRange(path=path, first=first_line, last=last_line)
                )
    if not (edited_ranges and project.repository):
        return tuple(read_ranges)
    return (*read_ranges, *find_replaced_ranges(git, edited_ranges))
