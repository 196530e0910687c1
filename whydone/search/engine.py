"""Turn a query into ranked hits."""

from itertools import batched
lazy from collections.abc import Callable, Iterable, Iterator, Sequence

from whydone.git.context import GitContext
from whydone.index.commit_history import CommitHistory, create_history_thread
from whydone.index.reader import open_index
from whydone.index.scanner import get_fingerprint, has_prefetched_scan
from whydone.index.schema import DerivedValue, Label
from whydone.project.config import read_config
from whydone.records import Record
from whydone.search.path_matching import PathMatches, find_path_matches
from whydone.search.query import MAX_ADJACENT_DISTANCE, Filters, Query
from whydone.search.ranking import LinkLevel, Match, rank_entries
from whydone.text import format_count
lazy from whydone.git.line_range import LineRange
lazy from whydone.index.tokenizer import tokenize_text
lazy from whydone.journal.entry import Entry, UnparsedFile
lazy from whydone.project.discovery import Project
lazy from whydone.search.drift import UNKNOWN_DRIFT, Drift, compute_drifts
lazy from whydone.search.line_links import LineTracer, get_min_distances

NO_LIMIT = 1 << 30
LINK_DESCRIPTIONS = {
    LinkLevel.DIRECT: "linked to these lines",
    LinkLevel.HISTORICAL: "linked to an earlier version of these lines",
    LinkLevel.ADJACENT: "linked to lines nearby",
}
_HIT_BATCH_SIZE = 500
_MAX_PROXIMITY_LINE_COUNT = 40  # a link within this distance of the queried lines raises the score


class Hit(Record):
    entry: Entry
    drift: Drift
    superseded_by: list[str]
    successors: list[Entry]  # the active entries at the end of each chain of superseding entries
    amendments: list[Entry]  # the active entries that change this one in part
    reason: str = ""
    link_level: int = 0  # a LinkLevel, or 0
    match: Match | None = None


class SearchReport(Record):
    project: Project
    query: Query
    hits: list[Hit]
    total_count: int  # includes unparsed files
    eligible_count: int
    unparsed_files: list[UnparsedFile]


class SearchEngine:
    """A journal's entry index and commit history. Locking and most parameters are as for `open_index`.

    Without `with_drift`, hits have `UNKNOWN_DRIFT`, and the caller uses `measure_drifts` for those that need one.
    """

    def __init__(
        self,
        project: Project,
        *,
        deadline: float | None = None,
        max_scan_age: float = 0,
        derived: DerivedValue | None = None,
        with_drift: bool = True,
    ) -> None:
        self._with_drift = with_drift
        self._matches_by_path: dict[str, PathMatches] = {}
        self.project, self.git = project, GitContext(project.root, deadline)
        self.config = read_config(project.journal_directory)
        self.index = open_index(
            project,
            deadline=deadline,
            max_scan_age=max_scan_age,
            derived=derived,
            create_prefetch_thread=lambda entry_names: create_history_thread(project, entry_names, deadline),
        )
        self.history = CommitHistory(project, self.git, self.index.get_oldest_date)

    def __enter__(self) -> SearchEngine:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.history.__exit__()
        self.index.__exit__(*exception_info)

    def search(
        self,
        query: Query,
        limit: int,
        allowed_doc_ids: set[int] | None = None,
        link_levels: dict[int, int] | None = None,
    ) -> SearchReport:
        """Return the `limit` best hits for `query` among `allowed_doc_ids` (default: all).

        `link_levels` maps doc ids to levels that the caller has traced, and is merged over the levels from blaming
        `query.line_ranges`.
        """
        path_matches = [self.find_path_matches(path) for path in query.files]
        distances = self.measure_link_distances(query.line_ranges, self.git, _MAX_PROXIMITY_LINE_COUNT)
        link_levels = get_link_levels(distances) | (link_levels or {})
        ranking = rank_entries(self.index, query, path_matches, link_levels, allowed_doc_ids, limit, distances)
        hits = list(self.iter_hits([match.doc_id for match in ranking.matches]))
        for hit, match in zip(hits, ranking.matches, strict=True):
            hit.match, hit.link_level = match, link_levels.get(match.doc_id, 0)
            hit.reason = _format_reason(hit.entry, match, hit.link_level, query, path_matches)
        return self.build_report(query, hits, ranking.eligible_count)

    def build_report(self, query: Query, hits: list[Hit], eligible_count: int) -> SearchReport:
        unparsed_files = self.index.list_unparsed_files()
        return SearchReport(
            project=self.project,
            query=query,
            hits=hits,
            total_count=len(self.index) + len(unparsed_files),
            eligible_count=eligible_count,
            unparsed_files=unparsed_files,
        )

    def build_hit(self, doc_id: int, reason: str = "") -> Hit:
        return next(self.iter_hits([doc_id], reason))

    def iter_hits(self, doc_ids: Sequence[int], reason: str = "") -> Iterator[Hit]:
        """Yield a hit for each of `doc_ids`. This is faster than `build_hit` on each, which may run git each time."""
        for batch in batched(doc_ids, _HIT_BATCH_SIZE, strict=False):
            entries = list(map(self.index.get_entry, batch))
            drifts = self.measure_drifts(entries) if self._with_drift else [UNKNOWN_DRIFT] * len(entries)
            for doc_id, entry, drift in zip(batch, entries, drifts, strict=True):
                yield self._build_entry_hit(doc_id, entry, drift, reason)

    def measure_drifts(self, entries: list[Entry], *, with_commit_counts: bool = True) -> list[Drift]:
        return compute_drifts(
            entries,
            self.index,
            self.history,
            self.git,
            self.config.stale_after_days,
            with_commit_counts=with_commit_counts,
        )

    def select_needing_review(self, doc_ids: Iterable[int]) -> list[int]:
        """Return those of `doc_ids` that are not superseded, and whose code is mostly replaced."""
        active_doc_ids = [doc_id for doc_id in doc_ids if doc_id not in self.index.superseded_doc_ids]
        selected_doc_ids = []
        for batch in batched(active_doc_ids, _HIT_BATCH_SIZE, strict=False):
            drifts = self.measure_drifts(list(map(self.index.get_entry, batch)), with_commit_counts=False)
            selected_doc_ids += [
                doc_id for doc_id, drift in zip(batch, drifts, strict=True) if drift.needs_verification
            ]
        return selected_doc_ids

    def apply_filters(self, filters: Filters) -> set[int] | None:
        """Return the doc ids that satisfy all `filters`, or None if no filter is set."""
        doc_id_sets = [set(self.index.find_by_label(Label.TAG, tag)) for tag in filters.tags]
        if filters.files:
            doc_id_sets.append(self.find_doc_ids_for_paths(filters.files))
        if filters.status:
            doc_id_sets.append(set(self.index.find_by_label(Label.STATUS, filters.status)))
        if filters.since or filters.before:
            doc_id_sets.append(self.index.find_by_date_range(filters.since, filters.before))
        return set.intersection(*doc_id_sets) if doc_id_sets else None

    def find_path_matches(self, path: str) -> PathMatches:
        if path not in self._matches_by_path:
            self._matches_by_path[path] = find_path_matches(self.index, self.history, path)
        return self._matches_by_path[path]

    def find_doc_ids_for_paths(self, paths: Iterable[str]) -> set[int]:
        return {*self.find_path_matches(path).doc_ids for path in paths}

    def find_active_successors(self, doc_id: int) -> list[int]:
        """Return `[doc_id]` if it is active, else the active entries that transitively supersede it, newest first."""
        queue, visited_doc_ids = [doc_id], {doc_id}
        for current_doc_id in queue:
            if current_doc_id in self.index.superseded_doc_ids:
                superseders = self.index.find_superseders(self.index.get_entry_id(current_doc_id))
                queue += [superseder for superseder in superseders if superseder not in visited_doc_ids]
                visited_doc_ids.update(superseders)
        return self.index.sort_newest_first(visited_doc_ids - self.index.superseded_doc_ids)

    def measure_link_distances(
        self, line_ranges: tuple[LineRange, ...], git: GitContext, max_distance: int = MAX_ADJACENT_DISTANCE
    ) -> dict[int, int]:
        """Map each doc id linked within `max_distance` lines of `line_ranges` to its minimum distance."""
        if not (line_ranges and self.project.repository and len(self.index)):
            return {}
        return get_min_distances(self.create_line_tracer(git).find_line_links(line_ranges, max_distance, []))

    def create_line_tracer(self, git: GitContext | None = None) -> LineTracer:
        """Return a tracer that runs `git` (default: the engine's). The project must be a git repository."""
        return LineTracer(self.index, self.history, git or self.git)

    def _build_entry_hit(self, doc_id: int, entry: Entry, drift: Drift, reason: str) -> Hit:
        superseder_ids, successors = [], []
        if doc_id in self.index.superseded_doc_ids:
            superseder_ids = list(map(self.index.get_entry_id, self.index.find_superseders(entry.id)))
            successors = list(self.index.iter_entries(self.find_active_successors(doc_id)))
        return Hit(
            entry=entry,
            amendments=list(self.index.iter_entries(self.index.find_amendments(entry.id))),
            drift=drift,
            superseded_by=superseder_ids,
            successors=successors,
            reason=reason,
        )


def query_journal[T](
    project: Project, run_query: Callable[[SearchEngine], T], wait_for_fingerprint: Callable[[], bytes] | None = None
) -> T:
    """Return the result of `run_query`, which must have no side effects.

    It runs during a concurrent scan instead of after it, and again if that scan finds an in-place edit.
    `wait_for_fingerprint` returns the result of such a scan; the default is that of `call_with_prefetched_scan`.
    """
    directory = project.journal_directory
    if wait_for_fingerprint or has_prefetched_scan(directory):
        with SearchEngine(project, max_scan_age=float("inf")) as engine:
            result = run_query(engine)
        if not (wait_for_fingerprint or has_prefetched_scan(directory)):  # opening the index has read that scan
            return result
        if engine.index.fingerprint == (wait_for_fingerprint() if wait_for_fingerprint else get_fingerprint(directory)):
            return result
    with SearchEngine(project) as engine:
        return run_query(engine)


def get_link_levels(distances: dict[int, int]) -> dict[int, int]:
    """Convert `distances` to LinkLevel values, omitting the doc ids that are too distant to be adjacent."""
    return {
        doc_id: LinkLevel.ADJACENT if distance else LinkLevel.DIRECT
        for doc_id, distance in distances.items()
        if distance <= MAX_ADJACENT_DISTANCE
    }


def _format_reason(entry: Entry, match: Match, link_level: int, query: Query, path_matches: list[PathMatches]) -> str:
    reasons = [LINK_DESCRIPTIONS[link_level]] if link_level else []
    paths = [
        matches.path for matches in path_matches if match.doc_id in matches.exact or match.doc_id in matches.pattern
    ]
    if paths:
        reasons.append(f"names {paths[0]}" + (f" and {format_count(len(paths) - 1, 'more file')}" if paths[1:] else ""))
    elif match.files and not link_level:
        reasons.append("names related files")
    entry_tags = {tag.casefold() for tag in entry.tags}
    if tags := [tag for tag in query.tags if tag.casefold() in entry_tags]:
        reasons.append("tagged " + ", ".join(tags))
    terms = set(match.terms)
    if words := [word for word in dict.fromkeys(query.text.split()) if not terms.isdisjoint(tokenize_text(word))]:
        reasons.append("mentions " + ", ".join(word.strip(".,;:!?\"'`()")[:40] for word in words[:6]))
    return "; ".join(reasons) or "recent"
