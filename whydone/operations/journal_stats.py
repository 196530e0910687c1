"""Count a journal's entries, and find stale entries and frequently changed files that have none."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from heapq import nsmallest
from itertools import islice

from whydone.errors import GitError
from whydone.git.context import GitContext
from whydone.git.log import list_changed_paths, list_commits
from whydone.index.schema import DerivedValue
from whydone.journal.dates import count_days_since
from whydone.journal.entry import Entry, UnparsedFile
from whydone.journal.file_patterns import normalize_path
from whydone.journal.sections import parse_open_follow_ups
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project
from whydone.project.managed_files import select_entry_files
from whydone.search.engine import Hit, SearchEngine

TOP_ITEM_COUNT = 5
RECENT_COMMIT_COUNT = 500
_MIN_COMMIT_COUNT = 3  # for a file to count as frequently changed
_DERIVED_KIND = "digest"


@dataclass(frozen=True, kw_only=True)
class Stats:
    project: Project
    months: Counter[str]  # entry count by YYYY-MM
    statuses: Counter[str]  # "superseded" overrides an entry's own status
    tags: Counter[str]
    files: Counter[str]
    open_follow_up_count: int  # of active entries only, as are the next two
    stale_count: int
    stalest_hits: list[Hit]  # the oldest of the stale entries or, with a `review_count`, of those that it counts
    unlogged_files: Counter[str]  # recent commit count of frequently changed files that no entry names
    unparsed_files: list[UnparsedFile]
    review_count: int | None = None  # active entries that need verification; None unless requested


def compute_stats(project: Project, *, with_review: bool = False) -> Stats:
    """`with_review` measures the surviving lines of every active entry, which takes most of the time."""
    months: Counter[str] = Counter()
    statuses: Counter[str] = Counter()
    tags, files = [], []
    open_follow_up_count = 0
    stale_ids, missing_file_ids, verified_dates = [], [], {}
    with SearchEngine(project, derived=DerivedValue(kind=_DERIVED_KIND, compute=_serialize_stats_fields)) as engine:
        superseded_ids = set(map(engine.index.get_entry_id, engine.index.superseded_doc_ids))
        path_exists = cache(lambda path: os.path.lexists(os.path.join(project.root, path)))
        is_expired = cache(lambda date: count_days_since(date) > engine.config.stale_after_days)
        for entry_id, digest in engine.index.iter_derived_values(_DERIVED_KIND):
            if not digest:
                continue
            month, verified_date, status, follow_up_count, entry_tags, entry_files = json.loads(digest)
            months[month] += 1
            statuses["superseded" if entry_id in superseded_ids else status] += 1
            tags += entry_tags
            files += entry_files
            if entry_id in superseded_ids:
                continue
            open_follow_up_count += follow_up_count
            verified_dates[entry_id] = verified_date
            if is_expired(verified_date):
                stale_ids.append(entry_id)
            elif entry_files and not any(map(path_exists, entry_files)):
                missing_file_ids.append(entry_id)
        # Only drift distinguishes a deleted file from a renamed one, but it is too slow for every entry.
        stale_ids += [hit.entry.id for hit in _iter_hits(engine, missing_file_ids) if hit.drift.is_stale]
        listed_ids = stale_ids
        if with_review:
            listed_ids = list(map(engine.index.get_entry_id, engine.select_needing_review(engine.index.doc_ids)))
        oldest_ids = nsmallest(TOP_ITEM_COUNT, listed_ids, key=lambda entry_id: (verified_dates[entry_id], entry_id))
        return Stats(
            project=project,
            months=months,
            statuses=statuses,
            tags=Counter(tags),
            files=Counter(files),
            open_follow_up_count=open_follow_up_count,
            stale_count=len(stale_ids),
            review_count=len(listed_ids) if with_review else None,
            stalest_hits=list(_iter_hits(engine, oldest_ids)),
            unlogged_files=_find_unlogged_files(engine, set(files)),
            unparsed_files=engine.index.list_unparsed_files(),
        )


def _serialize_stats_fields(_entry_id: str, entry: Entry | None) -> str:
    """Return the counted values of `entry` as JSON. The index caches it, because parsing bodies dominates the time."""
    if entry is None:
        return ""
    tags, files = sorted({tag.casefold() for tag in entry.tags}), sorted(set(map(normalize_path, entry.files)))
    verified_date = max(entry.date, entry.confirmed)
    follow_up_count = len(parse_open_follow_ups(entry.body))
    return json.dumps([entry.date[:7], verified_date, entry.status, follow_up_count, tags, files])


def _iter_hits(engine: SearchEngine, entry_ids: list[str]) -> Iterator[Hit]:
    return engine.iter_hits([doc_id for doc_id in map(engine.index.find_doc_id, entry_ids) if doc_id is not None])


def _find_unlogged_files(engine: SearchEngine, listed_paths: set[str]) -> Counter[str]:
    unlogged_files = (
        (path, commit_count)
        for path, commit_count in _list_frequently_changed_files(engine.project)
        if path not in listed_paths and not engine.find_path_matches(path).doc_ids
    )
    return Counter(dict(islice(unlogged_files, TOP_ITEM_COUNT)))


def _list_frequently_changed_files(project: Project) -> list[tuple[str, int]]:
    """Return (path, recent commit count) pairs, highest count first. A root commit does not count as a change."""
    if not project.repository:
        return []
    # Exclude the journal, which may have far more paths than the rest of the project.
    top_level_names = sorted(set(os.listdir(project.root)) - {JOURNAL_DIRECTORY_NAME, ".git"})
    if not top_level_names:
        return []
    git = GitContext(project.root)
    try:
        commit_counts = Counter(list_changed_paths(git, list_commits(git, limit=RECENT_COMMIT_COUNT), top_level_names))
    except GitError:
        return []
    paths = [
        path
        for path, commit_count in commit_counts.items()
        if commit_count >= _MIN_COMMIT_COUNT and os.path.isfile(os.path.join(project.root, path))
    ]
    paths.sort(key=lambda path: (-commit_counts[path], path))
    return [(normalize_path(path), commit_counts[path]) for path in select_entry_files(project, paths)]
