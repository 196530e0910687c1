"""Carry lines back through each file's diffs, to the revisions that wrote or moved them."""

from bisect import bisect_right
from heapq import heappop, heappush
from zlib import crc32
lazy from collections.abc import Callable, Iterator

from whydone.errors import GitError
from whydone.git.blame import blame_ignored_commit, blame_old_lines
from whydone.git.context import GitContext, map_concurrently
from whydone.index.file_revisions import FileVersion, Revision, RevisionGraph
from whydone.index.line_diffs import DiffLoader
from whydone.index.line_segments import (
    Row,
    Segment,
    SegmentsByVersion,
    Snapshot,
    build_row,
    copy_rows,
    merge_rows,
    split_segments,
)
lazy from whydone.git.batches import split_into_batches
lazy from whydone.git.line_changes import Move, find_moved_blocks
lazy from whydone.git.repository import Repository
lazy from whydone.index.commit_history import CommitHistory

_MIN_CROSS_FILE_LINE_COUNT = 3  # a smaller hunk has no block from another file


class SegmentTracer:
    """`is_complete` is False if the last `trace` may have missed a moved block, so its rows must not be cached."""

    def __init__(
        self, repository: Repository, history: CommitHistory, git: GitContext, ignored_prefixes: tuple[str, ...]
    ) -> None:
        self._repository, self._history, self._cache, self._git = repository, history, history.git_cache, git
        self._ignored_prefixes, self._is_partial_clone = ignored_prefixes, bool(repository.partial_clone_remote)
        self.graph = RevisionGraph(history, git)
        self._diffs = DiffLoader(self.graph, self._cache, git)
        self.is_complete = True

    def trace(
        self,
        pending: SegmentsByVersion,
        results: list[list[Row]],
        get_snapshot: Callable[[str, str], Snapshot | None],
        since: int | None,
        *,
        detect_moves: bool,
    ) -> dict[int, GitError]:
        """Add the rows of the `pending` segments to `results`, and return the errors, both by request index.

        `get_snapshot` takes a commit and a path. `LineIndex.blame` describes the other parameters.
        """
        self.is_complete = True
        errors: dict[int, GitError] = {}
        old_segments: SegmentsByVersion = {}
        while pending:
            written_segments = self._trace_segments(pending, old_segments, results, errors, get_snapshot)
            pending = {}
            if self._is_partial_clone:
                self._blame_with_git(_pop_created_files(written_segments), 0, results, errors)
            moves = self._load_moves(written_segments) if detect_moves else {}
            for revision, segments in written_segments.items():
                self._attribute_segments(revision, segments, moves.get(revision, []), results, pending)
        if since is not None:
            self._blame_with_git(old_segments, since, results, errors)
        return errors

    def _trace_segments(
        self,
        pending: SegmentsByVersion,
        old_segments: SegmentsByVersion,
        results: list[list[Row]],
        errors: dict[int, GitError],
        get_snapshot: Callable[[str, str], Snapshot | None],
    ) -> dict[Revision, list[Segment]]:
        """Return the `pending` lines by the revision that wrote them.

        Those that a snapshot has go to `results` instead, and those that predate the history to `old_segments`.
        """
        segments_by_key: dict[tuple[int, str], tuple[Revision, list[Segment]]] = {}
        queue: list[tuple[int, str]] = []  # newest first, so that the branches of a merge rejoin

        def enqueue_segments(revision: Revision, segments: list[Segment]) -> None:
            if (key := (-revision.commit_index, revision.path)) in segments_by_key:
                segments_by_key[key][1].extend(segments)
            else:
                segments_by_key[key] = revision, segments
                heappush(queue, key)

        def pass_segments(version: FileVersion, segments: list[Segment]) -> None:
            if revision := self.graph.find_revision(version):
                enqueue_segments(revision, segments)
            else:
                old_segments.setdefault(self.graph.get_stable_version(version), []).extend(segments)

        for version, segments in pending.items():
            pass_segments(version, segments)
        written_segments: dict[Revision, list[Segment]] = {}
        blocked: list[tuple[Revision, FileVersion, list[Segment]]] = []  # by a diff that git has yet to read
        while queue:
            revision, segments = segments_by_key.pop(heappop(queue))
            if snapshot := get_snapshot(revision.sha, revision.path):
                starts, ends, rows = snapshot
                segments, covered_segments = split_segments(segments, (starts, ends, starts, ends))
                copy_rows(rows, covered_segments, results)
            # A merge can take a file whole from a parent in which it has another path.
            identical_sources = [source for source in revision.sources if source[2] == revision.blob_id]
            for source in identical_sources or revision.sources:
                if not segments:
                    break
                if not (diff := self._diffs.get_diff(revision, source)):
                    blocked.append((revision, source, segments))
                    break
                if isinstance(diff, GitError):
                    errors |= {segment[3]: diff for segment in segments}
                    break
                unchanged_segments, segments = split_segments(segments, diff[0])
                if unchanged_segments and source[2].strip("0"):  # in a new file, these are beyond its end
                    pass_segments(source, unchanged_segments)
            else:
                if segments:
                    written_segments.setdefault(revision, []).extend(segments)
            if blocked and not queue:
                self._diffs.load_diffs([(revision, source) for revision, source, _ in blocked])
                for revision, _, segments in blocked:
                    enqueue_segments(revision, segments)
                blocked = []
        return written_segments

    def _load_moves(self, written_segments: dict[Revision, list[Segment]]) -> dict[Revision, list[list[Move]]]:
        """Return the blocks that each non-merge revision moved within its file, and those from other files."""

        def read_batch(shas: list[str]) -> dict[str, dict[str, list[Move]]]:
            try:
                return find_moved_blocks(self._git, shas)
            except GitError:  # a timeout or a partial clone: the lines stay with the commit that moved them
                self.is_complete = False
                return {}

        def read_moves(shas: list[str]) -> Iterator[tuple[str, dict[str, list[Move]]]]:
            batches = split_into_batches(shas, 2, 100 if self._git.deadline is None else 5)
            for moves in map_concurrently(read_batch, batches):
                yield from moves.items()

        moves_by_revision, shas = {}, []
        for revision, segments in written_segments.items():
            parent, old_path, old_blob_id, _ = source = revision.sources[0]
            if len(revision.sources) == 1 and parent:
                diff = self._diffs.get_diff(revision, source)
                assert isinstance(diff, tuple)
                (starts, ends, _, _), blocks = diff
                moves_by_revision[revision] = _build_moves(blocks, old_path, old_blob_id)
                indexes = (bisect_right(ends, segment[0]) for segment in segments)
                has_large_hunk = any(ends[index] - starts[index] >= _MIN_CROSS_FILE_LINE_COUNT for index in indexes)
                if has_large_hunk and len(self._history.get_commit(revision.commit_index).paths) > 1:
                    shas.append(revision.sha)
        cross_file_moves = self._cache.get_many("cross-file-moves", shas, read_moves)
        return {
            revision: [moves, cross_file_moves.get(revision.sha, {}).get(revision.path, [])]
            for revision, moves in moves_by_revision.items()
        }

    def _attribute_segments(
        self,
        revision: Revision,
        segments: list[Segment],
        move_lists: list[list[Move]],
        results: list[list[Row]],
        pending: SegmentsByVersion,
    ) -> None:
        """Add `segments` to `results`, and to `pending` those that `revision` only moved or reformatted."""
        parent, old_path, old_blob_id, max_index = revision.sources[0]
        previous = (parent, old_path) if old_blob_id.strip("0") else None
        is_ignored = bool(previous) and len(revision.sources) == 1 and revision.sha.startswith(self._ignored_prefixes)
        if is_ignored:
            blocks = self._cache.get_or_compute(
                f"ignored {revision.sha} {revision.path}",
                lambda: blame_ignored_commit(self._git, revision.sha, revision.path),
            )
            move_lists = [_build_moves(blocks, old_path, old_blob_id)]
        if previous:  # for a query of the earlier version
            self._cache.put(f"blob {revision.sha} {revision.path}", revision.blob_id)
            self._cache.put(f"blob {parent} {old_path}", old_blob_id)

        for moves in filter(None, move_lists):  # each is sorted, and has no overlaps
            starts, ends = [move[0] for move in moves], [move[0] + move[1] for move in moves]
            segments, moved_segments = split_segments(segments, (starts, ends, starts, ends))
            for segment in moved_segments:
                start, end, offset, index = segment
                move_start, _, move_path, move_blob_id, old_start = moves[bisect_right(ends, start)]
                shift = old_start - move_start
                source_segments = pending.setdefault((parent, move_path, move_blob_id, max_index), [])
                source_segments.append((start + shift, end + shift, offset - shift, index))
                if not is_ignored:  # with no `previous`: the earlier versions are those of the block's source
                    results[index].append(build_row(segment, revision.sha, revision.path))
        for segment in segments:
            results[segment[3]].append(build_row(segment, revision.sha, revision.path, previous))

    def _blame_with_git(
        self, old_segments: SegmentsByVersion, since: int, results: list[list[Row]], errors: dict[int, GitError]
    ) -> None:
        """Run `git blame` back to `since` on lines that the cached history cannot trace, adding to `results`."""
        state = f"old {since} {crc32(str((self._ignored_prefixes, self._repository.shallow_boundary)).encode())}"
        versions_by_name = {
            f"{version[0]} {sorted(segment[:2] for segment in segments)} {version[1]}": version
            for version, segments in old_segments.items()
        }

        def blame_version(name: str) -> list[Row] | None:
            commit, path, _, _ = version = versions_by_name[name]
            bounds = [(start, end - 1) for start, end, _, _ in old_segments[version]]
            try:
                hunks = blame_old_lines(self._git, commit, path, bounds, since)
            except GitError as error:
                errors.update((segment[3], error) for segment in old_segments[version])
                return None
            return [(h.first, h.last + 1, h.origin.commit, h.origin.path, h.origin.first, h.previous) for h in hunks]

        blamed_versions = self._cache.get_many(
            state, versions_by_name, lambda names: zip(names, map_concurrently(blame_version, names), strict=True)
        )
        for name, version in versions_by_name.items():
            copy_rows(merge_rows(blamed_versions[name] or []), old_segments[version], results)


def _pop_created_files(written_segments: dict[Revision, list[Segment]]) -> SegmentsByVersion:
    """Remove and return the lines of new files. In a partial clone, these may be renames that could not be detected."""
    return {
        (revision.sha, revision.path, revision.blob_id, revision.commit_index): written_segments.pop(revision)
        for revision in list(written_segments)
        if not all(source[2].strip("0") for source in revision.sources)
    }


def _build_moves(blocks: list[tuple[int, int, int]], old_path: str, old_blob_id: str) -> list[Move]:
    return [(start, line_count, old_path, old_blob_id, old_start) for start, line_count, old_start in blocks]
