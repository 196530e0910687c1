"""Collect the context that an agent needs to draft an entry."""

import copy
import os
from dataclasses import dataclass

from whydone.errors import GitError
from whydone.filesystem import read_bytes
from whydone.git.commits import try_resolve_commit
from whydone.git.context import GitContext
from whydone.git.diff import count_changed_lines, diff_working_tree
from whydone.git.worktree import list_untracked_files
from whydone.guard.matcher import Conflict
from whydone.index.schema import Label
from whydone.journal.dates import get_current_date
from whydone.journal.entry import UnparsedFile
from whydone.journal.file_patterns import matches_any_path
from whydone.operations.find_conflicts import find_diff_conflicts
from whydone.operations.unlogged_work import UnloggedWork, find_unlogged_work
from whydone.project.config import Config
from whydone.project.discovery import Project
from whydone.search.engine import Hit, SearchEngine
from whydone.search.query import Query

_MAX_TRIVIAL_LINE_COUNT = 3
_MAX_RELATED_ENTRY_COUNT = 5
_MAX_QUERY_FILE_COUNT = 30
_MAX_QUERY_COMMIT_COUNT = 5
_MAX_TAG_COUNT = 30
_MAX_READ_BYTES = 1 << 16


@dataclass(frozen=True, kw_only=True)
class JournalStatus:
    config: Config
    entry_count: int
    unlogged_work: UnloggedWork | None  # None without git
    conflicts: list[Conflict]  # in the unlogged work
    related_hits: list[Hit]
    tags: list[str]  # most frequent first
    reason_to_ask: str  # empty if an entry can be written without confirmation
    unparsed_files: list[UnparsedFile]


def get_status(project: Project) -> JournalStatus:
    with SearchEngine(project) as engine:
        index = engine.index
        unlogged_work = find_unlogged_work(index)
        tag_counts = {tag: len(index.find_by_label(Label.TAG, tag)) for tag in index.list_label_values(Label.TAG)}
        # A private journal stays private even if a checkout has replaced config.json.
        config = copy.replace(engine.config, storage="local") if project.is_private else engine.config
        return JournalStatus(
            config=config,
            entry_count=len(index),
            unlogged_work=unlogged_work,
            conflicts=_find_unlogged_conflicts(engine, unlogged_work) if unlogged_work else [],
            related_hits=_find_related_hits(engine, unlogged_work) if unlogged_work else [],
            tags=sorted(tag_counts, key=lambda tag: -tag_counts[tag])[:_MAX_TAG_COUNT],
            reason_to_ask=_get_reason_to_ask(project, config, unlogged_work),
            unparsed_files=index.list_unparsed_files(),
        )


def _find_unlogged_conflicts(engine: SearchEngine, unlogged_work: UnloggedWork) -> list[Conflict]:
    if not (paths := set(unlogged_work.files)):
        return []
    git, commits = engine.git, unlogged_work.commits
    try:
        base_commit = try_resolve_commit(git, commits[-1].sha + "^" if commits else "HEAD")
        file_diffs = diff_working_tree(git, base_commit) if base_commit else []
        new_paths = paths.intersection(list_untracked_files(git)) if base_commit else paths
    except GitError:
        return []
    file_diffs = [file_diff for file_diff in file_diffs if file_diff.path in paths]
    return find_diff_conflicts(engine.index, base_commit, file_diffs, sorted(new_paths))


def _find_related_hits(engine: SearchEngine, unlogged_work: UnloggedWork) -> list[Hit]:
    """Return the active entries that name a file of `unlogged_work`, best match first."""
    files = tuple(unlogged_work.files[:_MAX_QUERY_FILE_COUNT])
    text = " ".join(commit.subject for commit in unlogged_work.commits[:_MAX_QUERY_COMMIT_COUNT])
    doc_ids = engine.find_doc_ids_for_paths(files) - engine.index.superseded_doc_ids
    return engine.search(Query(text=text, files=files), _MAX_RELATED_ENTRY_COUNT, doc_ids).hits if doc_ids else []


def _get_reason_to_ask(project: Project, config: Config, unlogged_work: UnloggedWork | None) -> str:
    if config.mode != "auto":
        return f"the mode is {config.mode}"
    if unlogged_work is None:
        return "there is no git history to show what changed"
    if not (paths := unlogged_work.files):
        return "nothing has changed that lacks an entry"
    for entry in unlogged_work.own_entries:
        if entry.date == get_current_date() and all(matches_any_path(entry, [path]) for path in paths):
            return f"today's entry {entry.id} covers the same files"
    if (
        len(paths) <= _MAX_TRIVIAL_LINE_COUNT
        and _count_unlogged_lines(project, unlogged_work) <= _MAX_TRIVIAL_LINE_COUNT
    ):
        return "the change is trivial"
    return ""


def _count_unlogged_lines(project: Project, unlogged_work: UnloggedWork) -> float:
    shas = [commit.sha for commit in unlogged_work.commits]
    line_counts = count_changed_lines(GitContext(project.root), shas, unlogged_work.files)
    untracked_line_count = sum(
        (read_bytes(os.path.join(project.root, path), _MAX_READ_BYTES) or b"").count(b"\n")
        for path in set(unlogged_work.files) - line_counts.keys()
    )
    return untracked_line_count + sum(line_counts.values())
