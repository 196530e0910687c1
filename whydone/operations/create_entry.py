"""Save a new entry: complete a draft with its files and commits, check it, and write it."""

import copy
import os
import time
from collections.abc import Sequence

from whydone.errors import GitError, UsageError, WhydoneError
from whydone.git.blobs import hash_files
from whydone.git.branches import list_paths_added_on_branches
from whydone.git.commits import build_commit_refs, resolve_commit
from whydone.git.context import GitContext
from whydone.git.log import read_commit_changes
from whydone.git.settings import get_current_branch
from whydone.git.worktree import list_tracked_files, list_untracked_files
from whydone.index.keys import extract_terms
from whydone.index.reader import EntryIndex
from whydone.index.schema import Label
from whydone.journal.dates import SECONDS_PER_DAY, get_current_date, get_current_time, parse_timestamp
from whydone.journal.entry import Entry, list_added_entries
from whydone.journal.file_patterns import is_glob, matches_any_path, matches_pattern
from whydone.journal.front_matter import FieldValue
from whydone.journal.redaction import redact_secrets
from whydone.journal.slugs import MAX_SLUG_LENGTH, build_entry_id, build_slug
from whydone.journal.validation import check_entry_quality
from whydone.operations.check_patterns import check_dropped_rejections, check_patterns
from whydone.operations.coverage import MAX_BLOB_COUNT
from whydone.operations.file_changes import Change, list_commit_changes, select_user_changes
from whydone.operations.modify_entry import close_follow_ups_in_texts
from whydone.operations.resolve_entry import resolve_entry_id, resolve_follow_up
from whydone.operations.transaction import Transaction, WriteResult, open_transaction
from whydone.operations.unlogged_work import find_unlogged_work, list_files_before_session
from whydone.project.discovery import Project
from whydone.project.managed_files import collapse_paths
from whydone.search.engine import SearchEngine
from whydone.search.query import Query
from whydone.search.ranking import rank_entries
from whydone.text import collapse_whitespace

_SIMILARITY_THRESHOLD = 0.6  # Jaccard index of two entries' terms
_MAX_QUERY_BODY_CHARACTERS = 300
_MAX_CANDIDATE_COUNT = 3
_MAX_COMMIT_COUNT = 20
_MAX_CLOCK_SKEW_DAYS = 2
_MAX_WARNING_PATH_COUNT = 10


def save_entry(
    project: Project,
    draft: Entry,
    *,
    extra: dict[str, FieldValue] | None = None,
    commits: Sequence[str] = (),
    closes: Sequence[str] = (),
    slug: str = "",
    no_files: bool = False,
    dry_run: bool = False,
) -> WriteResult:
    """Write `draft` as a new entry, with `extra` as additional front matter.

    `commits` are git refs, `closes` are follow-ups as ID#N, and `draft.supersedes` and `.amends` may have partial ids.
    `slug` replaces the one built from the task. With `no_files` or `draft.pinned`, the files do not default to the
    unlogged work.
    """
    entry = copy.replace(draft, id="", task=collapse_whitespace(draft.task))
    if not entry.task:
        raise UsageError("The entry has no task.", hint="Pass --task, or add a `Task:` line or a `# Title`.")
    if not entry.date or entry.date == get_current_date():
        entry = copy.replace(entry, date=get_current_date(), created=get_current_time())
    if no_files and entry.files:
        raise UsageError(f"--no-files conflicts with the file {entry.files[0]}.", hint="Omit one of the two.")
    if slug:
        if slug != build_slug(slug):
            raise UsageError(
                f"Invalid slug: it must be at most {MAX_SLUG_LENGTH} characters of a-z, 0-9 and -, with no secret.",
                hint=f"Use --slug {build_slug(redact_secrets(slug)[0])}.",
            )
        entry = copy.replace(entry, id=build_entry_id(entry.date, slug))
    with SearchEngine(project) as engine:
        superseded_ids = dict.fromkeys(resolve_entry_id(engine.index, reference) for reference in entry.supersedes)
        amended_ids = dict.fromkeys(resolve_entry_id(engine.index, reference) for reference in entry.amends)
        if entry_id := next(iter(amended_ids.keys() & superseded_ids.keys()), ""):
            raise UsageError(f"{entry_id} is both superseded and amended.", hint="Pass it to only one of the two.")
        entry = copy.replace(entry, supersedes=tuple(superseded_ids), amends=tuple(amended_ids))
        pinned_ids = map(engine.index.get_entry_id, engine.index.find_by_label(Label.PINNED))
        entry = copy.replace(entry, pinned=draft.pinned or not superseded_ids.keys().isdisjoint(pinned_ids))
        no_files = no_files or (draft.pinned and not commits)
        follow_ups = [resolve_follow_up(engine.index, reference) for reference in closes]
        named_files = entry.files
        entry, changed_paths = _add_git_metadata(engine.index, entry, commits, no_files)
        quality_warnings = check_entry_quality(entry) + _check_duplicates(engine.index, entry)
        quality_warnings += _check_files(project, named_files, changed_paths)
        if not (named_files or no_files or commits):
            quality_warnings += _check_default_files(project, changed_paths)
        if not (entry.files or no_files or entry.pinned):
            quality_warnings.append(
                "The entry names no files, so no file recalls it. Pass --files, or --no-files if none apply."
            )
        quality_warnings += check_patterns(engine.git, entry) + check_dropped_rejections(engine.index, entry)
    branch_ids = _list_ids_on_branches(project, entry.date)
    with open_transaction(project, dry_run=dry_run) as transaction:
        texts_by_id = close_follow_ups_in_texts(transaction, follow_ups)
        transaction.reserve_ids(branch_ids)
        write_result = transaction.add(entry, extra)
        follow_up_warnings = _write_closed_follow_ups(transaction, texts_by_id)
    return write_result.add_warnings(follow_up_warnings + quality_warnings + transaction.warnings)


def _write_closed_follow_ups(transaction: Transaction, texts_by_id: dict[str, str]) -> list[str]:
    """Return failures as warnings: the new entry is already written, and a retry would duplicate it."""
    warnings = []
    for entry_id, text in texts_by_id.items():
        try:
            warnings += transaction.replace(entry_id, text).warnings
        except (OSError, WhydoneError) as error:
            reason = getattr(error, "strerror", None) or str(error).rstrip(".")
            warnings.append(f"The follow-ups of {entry_id} stay open ({reason}). Use `whydone follow-ups done`.")
    return warnings


def _add_git_metadata(index: EntryIndex, entry: Entry, refs: Sequence[str], no_files: bool) -> tuple[Entry, list[str]]:
    """Return a copy of `entry` with files, blobs, commits and branch, and the paths that the work changed.

    The work is that of the commits `refs` or, if there are none, the unlogged work.
    """
    project = index.project
    if not project.repository:
        if refs:
            raise WhydoneError(
                f"Cannot resolve commit {refs[0]!r}: no git repository was found.", hint="Omit the commit."
            )
        return entry, []
    git = GitContext(project.root)
    if shas := list(dict.fromkeys(resolve_commit(git, ref) for ref in refs)):
        changes = [*list_commit_changes(commit) for commit in read_commit_changes(git, shas)]
        changes = select_user_changes(project, git, changes)
    else:
        changes = work.changes if (work := find_unlogged_work(index)) else []
    changed_paths = sorted({change.path for change in changes})
    if not (entry.files or no_files):
        entry = copy.replace(entry, files=collapse_paths(changed_paths))
    if not shas:
        changes = [change for change in changes if matches_any_path(entry, [change.path])]
        shas = list(dict.fromkeys(change.sha for change in changes))
        if not all(shas) or len(shas) > _MAX_COMMIT_COUNT or entry.commits:
            entry, shas = copy.replace(entry, blobs=_list_newest_blob_ids(git, changes)), []
    commits, branch = build_commit_refs(git, shas) or entry.commits, entry.branch or get_current_branch(git)
    return copy.replace(entry, commits=commits, branch=branch), changed_paths


def _list_newest_blob_ids(git: GitContext, changes: list[Change]) -> tuple[str, ...]:
    """Return the id of each file's content after its newest change. `changes` are newest first."""
    blob_ids = hash_files(git, [change.path for change in changes if not change.sha])
    for change in changes:
        blob_ids.setdefault(change.path, change.blob_id)
    return tuple(dict.fromkeys(blob_ids.values()))[:MAX_BLOB_COUNT]


def _list_ids_on_branches(project: Project, date: str) -> list[str]:
    """Return the ids that other branches may have used for `date`. Reusing one would make their merge conflict."""
    directory = project.get_relative_path(project.journal_directory)
    if not (project.repository and directory):
        return []
    since = min(parse_timestamp(date), time.time()) - _MAX_CLOCK_SKEW_DAYS * SECONDS_PER_DAY
    paths = list_paths_added_on_branches(GitContext(project.root), directory, int(since))
    return [name.removesuffix(".md") for name in list_added_entries(paths)]


def _check_files(project: Project, patterns: tuple[str, ...], changed_paths: list[str]) -> list[str]:
    """Return a warning for each of `patterns` that matches neither a file nor a deletion among `changed_paths`."""
    patterns = tuple(pattern for pattern in patterns if not os.path.lexists(os.path.join(project.root, pattern)))
    if not patterns:
        return []
    git = GitContext(project.root)
    try:
        paths = [*changed_paths, *list_tracked_files(git), *list_untracked_files(git)]
    except GitError:  # without git's list of files, a glob cannot be checked
        paths, patterns = [], tuple(pattern for pattern in patterns if not is_glob(pattern))
    return [
        f"The path {pattern} matches no file. Check its spelling."
        for pattern in patterns
        if not any(matches_pattern(pattern, path) for path in paths)
    ]


def _check_default_files(project: Project, paths: list[str]) -> list[str]:
    """Return a warning if some of `paths` probably belong to an earlier task."""
    if not (earlier_paths := list_files_before_session(project, paths)):
        return []
    names = collapse_whitespace(", ".join(earlier_paths[:_MAX_WARNING_PATH_COUNT]))
    if omitted_paths := earlier_paths[_MAX_WARNING_PATH_COUNT:]:
        names += f" and {len(omitted_paths):,} more"
    return [
        f"The default files include work from before the latest session started: {names}. "
        "If that is another task's, name only this task's files in the entry (--files)."
    ]


def _check_duplicates(index: EntryIndex, entry: Entry) -> list[str]:
    """Return warnings for commits of `entry` that already have an entry, and for one similar active entry."""
    warnings = [
        f"Commit {commit.sha[:7]} already has an entry: {index.get_entry_id(doc_id)}."
        for commit in entry.commits
        for doc_id in index.sort_newest_first(index.find_by_label(Label.COMMIT, commit.sha))[:1]
    ]
    terms = _extract_content_terms(entry)
    query = Query(text=f"{entry.task} {entry.body[:_MAX_QUERY_BODY_CHARACTERS]}")
    for match in rank_entries(index, query, [], {}, None, _MAX_CANDIDATE_COUNT).matches:
        candidate = index.get_entry(match.doc_id)
        candidate_terms = _extract_content_terms(candidate)
        is_superseded = candidate.id in entry.supersedes + entry.amends or match.doc_id in index.superseded_doc_ids
        if not is_superseded and len(terms & candidate_terms) >= _SIMILARITY_THRESHOLD * len(terms | candidate_terms):
            return [*warnings, f"This entry is similar to {candidate.id}. If it replaces that entry, supersede it."]
    return warnings


def _extract_content_terms(entry: Entry) -> set[str]:
    """Return the terms of the task and the body only."""
    return extract_terms(Entry(date="", task=entry.task, body=entry.body))
