"""Review a branch: find the entries linked to the lines that it changes, and the entries that it changes itself."""

import copy
import os
from contextlib import suppress
from dataclasses import dataclass

from whydone.errors import EntryError, GitError
from whydone.git.blame import describe_blame_error
from whydone.git.commits import read_file_at_commit
from whydone.git.context import GitContext
from whydone.git.diff import FileDiff, diff_working_tree
from whydone.git.line_range import LineRange
from whydone.git.merge_base import UNSHALLOW_HINT, find_merge_base
from whydone.git.repository import Repository
from whydone.git.worktree import list_untracked_files
from whydone.guard.matcher import Conflict
from whydone.index.commit_history import create_history_thread
from whydone.index.database import CACHE_DIRECTORY_NAME
from whydone.journal.entry import Entry, filter_entry_names, is_entry_name
from whydone.journal.parser import parse_entry
from whydone.journal.serializer import redact_entry, serialize_entry
from whydone.operations.find_conflicts import find_diff_conflicts
from whydone.operations.validate_journal import ValidationResult, validate_journal
from whydone.project.discovery import Project
from whydone.project.managed_files import exclude_managed_paths
from whydone.search.engine import NO_LIMIT, Hit, SearchEngine, SearchReport, get_link_levels
from whydone.search.line_links import LineLink, get_min_distances
from whydone.search.query import MAX_ADJACENT_DISTANCE, Query

MAX_LISTED_ENTRY_COUNT = 20  # an import can add hundreds
_MAX_UNLINKED_ENTRY_COUNT = 3  # most entries of a frequently changed file are about its other lines


@dataclass(frozen=True, kw_only=True)
class ReviewFinding:
    hit: Hit
    line_ranges: list[LineRange]  # the linked changes, in the branch's numbering; empty if the entry only names a file


@dataclass(frozen=True, kw_only=True)
class EntryChanges:
    """The sorted ids of the entries that a branch changes."""

    added: list[str]
    edited: list[str]
    removed: list[str]


@dataclass(frozen=True, kw_only=True)
class Review:
    base: str
    merge_base: str  # the commit that the branch is compared with
    report: SearchReport  # `report.query.files` are the changed files
    conflicts: list[Conflict]
    findings: list[ReviewFinding]  # highest link level first
    removed_files: set[str]
    entry_changes: EntryChanges
    reported_entries: dict[str, Entry]  # the newest parsable entries of each list in `entry_changes`, by id
    validation_results: list[ValidationResult]
    caveats: list[str]  # why some links may be missing

    @property
    def is_invalid(self) -> bool:
        return any(result.errors for result in self.validation_results)

    @property
    def lacks_entry(self) -> bool:
        return bool(self.report.query.files) and not (self.entry_changes.added or self.entry_changes.edited)


def review_branch(project: Project, base: str, limit: int) -> Review:
    """Compare the working tree with the merge base of HEAD and `base`, and report up to `limit` entries."""
    repository = project.repository
    if not repository:
        raise GitError(
            "This is not a git repository, so there is no branch.", hint="Run `whydone validate` to check the entries."
        )
    base, merge_base = find_merge_base(repository, base)
    # With no cache, as in CI, git reads the history while the entries are validated.
    has_cache = os.path.isdir(os.path.join(project.journal_directory, CACHE_DIRECTORY_NAME))
    entry_names = [] if has_cache else filter_entry_names(os.listdir(project.journal_directory))
    history_thread = create_history_thread(project, entry_names, None) if entry_names else None
    if history_thread:
        history_thread.start()
    try:
        file_diffs = _diff_merge_base(repository, merge_base)
        validation_results = [result for result in validate_journal(project) if result.errors or result.warnings]
    finally:
        if history_thread:
            history_thread.join()
    entry_changes = _find_entry_changes(project, file_diffs)
    code_paths = dict.fromkeys(exclude_managed_paths(project, [file_diff.path for file_diff in file_diffs]))
    code_diffs = [file_diff for file_diff in file_diffs if file_diff.path in code_paths]
    replaced_ranges = [*file_diff.replaced_ranges for file_diff in code_diffs]

    blame_errors: list[str] = []
    with SearchEngine(project) as engine:
        added_doc_ids = set(_find_doc_ids(engine, entry_changes.added))
        tracer = engine.create_line_tracer()
        all_links = (
            tracer.find_line_links(replaced_ranges, MAX_ADJACENT_DISTANCE, blame_errors) if len(engine.index) else []
        )
        links = [link for link in all_links if link.doc_id not in added_doc_ids]
        link_levels = get_link_levels(get_min_distances(links))
        path_doc_ids = engine.find_doc_ids_for_paths(code_paths) - engine.index.superseded_doc_ids - added_doc_ids
        if limit != NO_LIMIT:
            limit = min(limit, len(link_levels) + _MAX_UNLINKED_ENTRY_COUNT)
        report = engine.search(Query(files=tuple(code_paths)), limit, link_levels.keys() | path_doc_ids, link_levels)
        untracked_paths = exclude_managed_paths(project, list_untracked_files(engine.git))
        conflicts = find_diff_conflicts(engine.index, merge_base, code_diffs, untracked_paths)
        listed_ids = entry_changes.added[-MAX_LISTED_ENTRY_COUNT:] + entry_changes.edited[-MAX_LISTED_ENTRY_COUNT:]
        reported_entries = list(map(engine.index.get_entry, _find_doc_ids(engine, listed_ids)))
    reported_entries += _read_entries_at_commit(project, merge_base, entry_changes.removed[-MAX_LISTED_ENTRY_COUNT:])
    hits = sorted(map(_redact_hit, report.hits), key=lambda hit: -hit.link_level)

    caveats = [describe_blame_error(repository, blame_errors[0])] if blame_errors else []
    if repository.shallow_boundary and replaced_ranges:
        caveats.append(f"This shallow clone cannot trace older lines to their entries. {UNSHALLOW_HINT}")
    return Review(
        base=base,
        merge_base=merge_base,
        report=copy.replace(report, hits=hits),
        conflicts=conflicts,
        findings=_build_findings(hits, links, code_diffs),
        removed_files={file_diff.path for file_diff in code_diffs if file_diff.is_removed},
        entry_changes=entry_changes,
        reported_entries={entry.id: _redact_for_review(entry) for entry in reported_entries},
        validation_results=validation_results,
        caveats=caveats,
    )


def _diff_merge_base(repository: Repository, merge_base: str) -> list[FileDiff]:
    try:
        return diff_working_tree(GitContext(repository.root), merge_base)
    except GitError as error:
        raise GitError(describe_blame_error(repository, str(error))) from None


def _find_doc_ids(engine: SearchEngine, entry_ids: list[str]) -> list[int]:
    """Return the doc ids of `entry_ids`, omitting unparsable files."""
    return [doc_id for doc_id in map(engine.index.find_doc_id, entry_ids) if doc_id is not None]


def _redact_hit(hit: Hit) -> Hit:
    successors = list(map(_redact_for_review, hit.successors))
    amendments = list(map(_redact_for_review, hit.amendments))
    return copy.replace(hit, entry=_redact_for_review(hit.entry), successors=successors, amendments=amendments)


def _redact_for_review(entry: Entry) -> Entry:
    """Redact `entry`: a review is published in logs and comments, and a handwritten entry was never redacted."""
    return parse_entry(redact_entry(serialize_entry(entry))[0], entry.id)


def _read_entries_at_commit(project: Project, commit: str, entry_ids: list[str]) -> list[Entry]:
    git, journal_path = GitContext(project.root), project.get_relative_path(project.journal_directory)
    entries = []
    for entry_id in entry_ids:
        text = read_file_at_commit(git, commit, f"{journal_path}/{entry_id}.md")
        with suppress(EntryError):
            entries.append(parse_entry(text or "", entry_id))
    return entries


def _find_entry_changes(project: Project, file_diffs: list[FileDiff]) -> EntryChanges:
    journal_path = project.get_relative_path(project.journal_directory)

    def extract_entry_ids(paths: list[str]) -> set[str]:
        return {
            name.removesuffix(".md")
            for directory, _, name in (path.rpartition("/") for path in paths)
            if directory == journal_path and is_entry_name(name)
        }

    untracked_paths = list_untracked_files(GitContext(project.root), journal_path) if journal_path else []
    old_ids = extract_entry_ids([file_diff.old_path for file_diff in file_diffs])
    new_ids = extract_entry_ids(
        [file_diff.path for file_diff in file_diffs if not file_diff.is_removed] + untracked_paths
    )
    return EntryChanges(
        added=sorted(new_ids - old_ids), edited=sorted(new_ids & old_ids), removed=sorted(old_ids - new_ids)
    )


def _build_findings(hits: list[Hit], links: list[LineLink], file_diffs: list[FileDiff]) -> list[ReviewFinding]:
    """Pair each hit with its directly linked changes or, if it has none, its adjacent ones."""
    new_ranges = {_get_range_key(hunk.old): hunk.new for file_diff in file_diffs for hunk in file_diff.hunks}
    direct_ranges: dict[int, list[LineRange]] = {}
    adjacent_ranges: dict[int, list[LineRange]] = {}
    unique_links = {(_get_range_key(link.line_range), link.doc_id, not link.distance) for link in links}
    for range_key, doc_id, is_direct in sorted(unique_links):
        (direct_ranges if is_direct else adjacent_ranges).setdefault(doc_id, []).append(new_ranges[range_key])
    ranges_by_doc_id = adjacent_ranges | direct_ranges
    return [ReviewFinding(hit=hit, line_ranges=ranges_by_doc_id.get(hit.match.doc_id, [])) for hit in hits if hit.match]


def _get_range_key(line_range: LineRange) -> tuple[str, int, int]:
    return line_range.path, line_range.first, line_range.last
