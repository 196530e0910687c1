"""Link lines of code to entries through the commits that wrote the lines, or their earlier versions."""

lazy from collections.abc import Iterable

from whydone.git.blame import BlameHunk, count_file_lines
from whydone.git.context import GitContext
from whydone.git.line_range import LineRange
from whydone.index.commit_history import CommitHistory
from whydone.index.line_provenance import LineIndex
from whydone.records import Record
from whydone.search.commit_links import CommitLinks, find_commit_links, find_earliest_link_time
from whydone.search.query import MAX_ADJACENT_DISTANCE
lazy from whydone.errors import GitError
lazy from whydone.git.line_changes import Hunks
lazy from whydone.index.reader import EntryIndex
lazy from whydone.search.squashed_entries import find_non_writers

_MAX_VERSION_COUNT = 8  # older versions of a line rarely explain it
_MAX_REPLACED_LINE_COUNT = 12  # a larger hunk is a rewrite, whose lines have no earlier version


class LineLink(Record):
    doc_id: int
    line_range: LineRange  # one of the requested ranges
    distance: int  # in lines; 0 if the entry is linked to a line in `line_range`


class Lineage(Record):
    """The blame of a line range, by link level. Uncommitted lines and shallow boundary commits are excluded."""

    direct: list[BlameHunk]
    historical: list[BlameHunk]
    adjacent: list[BlameHunk]
    uncommitted_line_count: int
    is_truncated: bool  # by the boundary of a shallow clone


def find_doc_ids_for_commit(index: EntryIndex, sha: str) -> list[int]:
    """Return the doc ids linked to the commit with the full `sha`, newest first."""
    git = GitContext(index.project.root)
    with CommitHistory(index.project, git, index.get_oldest_date) as history:
        links = find_commit_links(index, git, [sha], history)[sha]
    return index.sort_newest_first(links.whole_commit | links.per_file.keys())


class LineTracer:
    """Finds the commits and entries behind lines. The project must be a git repository."""

    def __init__(self, index: EntryIndex, history: CommitHistory, git: GitContext) -> None:
        assert index.project.repository
        self._index, self._history, self._git = index, history, git
        self._line_index = LineIndex(index.project.repository, history, git)
        self._boundary_shas = set(index.project.repository.shallow_boundary)
        self._links_by_sha: dict[str, CommitLinks] = {}

    def find_commit_links(self, hunks: Iterable[BlameHunk]) -> dict[str, CommitLinks]:
        """Return a mapping that has the links of each commit of `hunks`."""
        shas = {hunk.origin.commit for hunk in hunks}
        if not shas.issubset(self._links_by_sha):
            self._links_by_sha = find_commit_links(self._index, self._git, shas, self._history)
        return self._links_by_sha

    def find_unlikely_writers(self, hunks: list[BlameHunk], path: str) -> set[int]:
        """Return the doc ids that are linked to `hunks` only because their work was squashed with the lines' own.

        Of a commit's entries for one file, the oldest whose recorded content has a line wrote it.
        """
        links_by_sha, unlikely_doc_ids, likely_doc_ids = self.find_commit_links(hunks), set[int](), set[int]()
        origins_by_version: dict[tuple[str, str], list[LineRange]] = {}
        for hunk in hunks:
            origins_by_version.setdefault((hunk.origin.commit, hunk.origin.path), []).append(hunk.origin)
        for (sha, origin_path), origins in origins_by_version.items():
            doc_ids = self._index.sort_newest_first(links_by_sha[sha].find_doc_ids_for_paths(origin_path, path))[::-1]
            entries = {doc_id: self._index.get_entry(doc_id) for doc_id in doc_ids} if len(doc_ids) > 1 else {}
            unlikely = find_non_writers(self._git, entries, origins) if entries else set()
            unlikely_doc_ids |= unlikely
            likely_doc_ids |= set(doc_ids) - unlikely
        return unlikely_doc_ids - likely_doc_ids

    def find_line_links(
        self, line_ranges: Iterable[LineRange], max_distance: int, error_messages: list[str]
    ) -> list[LineLink]:
        """Return the links within `max_distance` lines of `line_ranges`.

        If git fails or times out on a file, that file has no links, and the reason is appended to `error_messages`.
        """
        ranges_by_file: dict[tuple[str, str], list[LineRange]] = {}
        for line_range in line_ranges:
            ranges_by_file.setdefault((line_range.commit, line_range.path), []).append(line_range)
        requests = [_expand_line_ranges(self._git.root, ranges, max_distance) for ranges in ranges_by_file.values()]
        try:
            blames = self._line_index.blame(requests, since=self._find_old_link_time())
            errors = self._line_index.errors
            hunks_per_file = [
                [] if index in errors else self._select_attributed(blames[index]) for index in range(len(blames))
            ]
            commit_links = self.find_commit_links([*hunks for hunks in hunks_per_file])
        except GitError as error:
            error_messages.append(str(error))
            return []
        error_messages += map(str, errors.values())
        links = []
        for file_ranges, hunks in zip(ranges_by_file.values(), hunks_per_file, strict=True):
            for hunk in hunks:
                doc_ids = commit_links[hunk.origin.commit].find_doc_ids_for_paths(hunk.origin.path, file_ranges[0].path)
                for line_range in file_ranges if doc_ids else ():
                    if (distance := _measure_distance(hunk, line_range)) <= max_distance:
                        links += [
                            LineLink(doc_id=doc_id, line_range=line_range, distance=distance) for doc_id in doc_ids
                        ]
        return links

    def trace_lineage(self, line_range: LineRange, *, with_historical: bool) -> Lineage:
        """Blame `line_range`, its adjacent lines and, if `with_historical`, its earlier versions.

        Commits that are too old to be linked may be omitted. Raise GitError if git fails.
        """
        since = 0 if self._boundary_shas else self._find_old_link_time()
        expanded_ranges = _expand_line_ranges(self._git.root, [line_range])
        hunks = self._blame_file(expanded_ranges, since)
        range_hunks = _intersect_hunks(hunks, [line_range])
        historical_hunks = self._blame_earlier_versions(range_hunks, since) if with_historical else []
        adjacent_ranges = [
            LineRange(path="", first=1, last=line_range.first - 1),
            LineRange(path="", first=line_range.last + 1, last=expanded_ranges[0].last),
        ]
        return Lineage(
            direct=self._select_attributed(range_hunks),
            historical=self._select_attributed(historical_hunks),
            adjacent=self._select_attributed(_intersect_hunks(hunks, adjacent_ranges)),
            uncommitted_line_count=sum(hunk.last - hunk.first + 1 for hunk in range_hunks if not hunk.is_committed),
            is_truncated=any(hunk.origin.commit in self._boundary_shas for hunk in range_hunks + historical_hunks),
        )

    def find_writing_commits(self, line_range: LineRange) -> set[str]:
        """Return the commits that wrote `line_range`, however old. Raise GitError if git fails."""
        return {hunk.origin.commit for hunk in self._select_attributed(self._blame_file([line_range], 0))}

    def _blame_file(self, line_ranges: list[LineRange], since: int | None) -> list[BlameHunk]:
        (hunks,) = self._line_index.blame([line_ranges], since=since)
        if self._line_index.errors:
            raise self._line_index.errors[0]
        return hunks

    def _find_old_link_time(self) -> int | None:
        """Return the time back to which lines must be blamed, or None if the cached history has all linked commits."""
        if not len(self._index):
            return None
        link_time = find_earliest_link_time(self._index, self._git, self._history)
        return link_time if link_time < self._history.get_start_time() or not self._history.load() else None

    def _blame_earlier_versions(self, hunks: list[BlameHunk], since: int | None) -> list[BlameHunk]:
        """Follow `hunks` back one version at a time. `git log -L` is unsuitable: a large change widens its range."""
        historical_hunks: list[BlameHunk] = []
        for _ in range(_MAX_VERSION_COUNT):
            ranges_by_version: dict[tuple[str, str], list[LineRange]] = {}
            try:
                for hunk in hunks:
                    if hunk.previous:
                        replaced_ranges = _find_replaced_ranges(self._line_index.diff_previous_version(hunk), hunk)
                        ranges_by_version.setdefault(hunk.previous, []).extend(replaced_ranges)
                if not ranges_by_version:
                    break
                hunks = [*blame for blame in self._line_index.blame(list(ranges_by_version.values()), since=since)]
            except GitError:  # a partial clone lacks that version
                break
            historical_hunks += hunks
        return historical_hunks

    def _select_attributed(self, hunks: list[BlameHunk]) -> list[BlameHunk]:
        """Omit uncommitted `hunks`, and those of a shallow clone's boundary, which git blames for all older lines."""
        return [hunk for hunk in hunks if hunk.is_committed and hunk.origin.commit not in self._boundary_shas]


def get_min_distances(links: list[LineLink]) -> dict[int, int]:
    """Map each doc id in `links` to its minimum distance."""
    return {link.doc_id: link.distance for link in sorted(links, key=lambda link: -link.distance)}


def _find_replaced_ranges(diff_hunks: Hunks, hunk: BlameHunk) -> list[LineRange]:
    """Return the lines of the previous version that `hunk` replaced, omitting those that are unknown."""
    assert hunk.previous
    commit, path = hunk.previous
    replaced_ranges = []
    for new_start, new_end, old_start, old_end in zip(*diff_hunks, strict=True):
        start, end = max(new_start, hunk.origin.first), min(new_end, hunk.origin.last + 1)
        if start >= end or old_start == old_end:
            continue
        if old_end - old_start == new_end - new_start:
            first, last = start + old_start - new_start, end + old_start - new_start - 1
            replaced_ranges.append(LineRange(path=path, first=first, last=last, commit=commit))
        elif (start, end) == (new_start, new_end) or (
            max(old_end - old_start, new_end - new_start) <= _MAX_REPLACED_LINE_COUNT
        ):
            replaced_ranges.append(LineRange(path=path, first=old_start, last=old_end - 1, commit=commit))
    return replaced_ranges


def _expand_line_ranges(
    root: str, line_ranges: list[LineRange], margin: int = MAX_ADJACENT_DISTANCE
) -> list[LineRange]:
    """Add `margin` lines to each side of `line_ranges`. Those of a working file stop at its last line."""
    path, commit = line_ranges[0].path, line_ranges[0].commit
    line_count = 1 << 30 if commit else count_file_lines(root, path)
    return [
        LineRange(path=path, first=first, last=min(line_range.last + margin, line_count), commit=commit)
        for line_range in line_ranges
        if (first := max(line_range.first - margin, 1)) <= line_count
    ]


def _measure_distance(hunk: BlameHunk, line_range: LineRange) -> int:
    is_insertion_point = line_range.last < line_range.first  # no commit wrote it, so the distance is at least 1
    return max(line_range.first - hunk.last, hunk.first - line_range.last, is_insertion_point)


def _intersect_hunks(hunks: list[BlameHunk], line_ranges: list[LineRange]) -> list[BlameHunk]:
    bounds = dict.fromkeys((line_range.first, line_range.last) for line_range in line_ranges)
    return [overlap for hunk in hunks for first, last in bounds if (overlap := hunk.intersect_range(first, last))]
