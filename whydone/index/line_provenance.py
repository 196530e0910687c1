"""The line index: blame, computed from cached diffs.

The commit history gives each file's revisions, and the hunks of each revision are read from git once, in bulk. A query
carries its line numbers back through those hunks. Hunks depend only on two blobs, so they stay valid when HEAD moves.
The result is cached as a snapshot of the revision that the query started from, at which later queries stop.
"""

import os
from functools import cached_property
from zlib import adler32, crc32
lazy from collections.abc import Iterator

from whydone.filesystem import read_bytes
from whydone.git.blame import BlameHunk, read_ignored_prefixes
from whydone.git.line_range import LineRange
from whydone.index.line_segments import (
    Row,
    SegmentsByVersion,
    Snapshot,
    build_row,
    copy_rows,
    merge_bounds,
    merge_rows,
    split_segments,
)
lazy from whydone.errors import GitError
lazy from whydone.git.commits import resolve_commit
lazy from whydone.git.context import GitContext
lazy from whydone.git.line_changes import Hunks, diff_uncommitted_file, read_blob_ids
lazy from whydone.git.repository import Repository
lazy from whydone.git.worktree import list_staged_renames
lazy from whydone.index.commit_history import CommitHistory
lazy from whydone.index.file_revisions import FileVersion
lazy from whydone.index.line_diffs import load_blob_diff
lazy from whydone.index.line_tracing import SegmentTracer

_UNCOMMITTED_SHA = "0" * 40
_NO_HUNKS: Hunks = ([], [], [], [])


class LineIndex:
    """Blames lines as `git blame -w` does, and follows moved blocks.

    `errors` maps the index of each request that the last `blame` could not complete to the error.
    """

    def __init__(self, repository: Repository, history: CommitHistory, git: GitContext) -> None:
        self._repository, self._history, self._cache, self._git = repository, history, history.git_cache, git
        self._ignored_prefixes = read_ignored_prefixes(git.root)
        self._versions: dict[tuple[str, str], FileVersion] = {}  # by commit and path
        self._snapshot_kind = ""  # identifies the settings that the current `blame` depends on
        self.errors: dict[int, GitError] = {}

    @cached_property
    def _tracer(self) -> SegmentTracer:
        """A query that snapshots answer does not need it."""
        return SegmentTracer(self._repository, self._history, self._git, self._ignored_prefixes)

    def blame(
        self, requests: list[list[LineRange]], *, since: int | None = None, detect_moves: bool = True
    ) -> list[list[BlameHunk]]:
        """Return the hunks of each request, whose ranges share a path and a commit.

        A moved line has two hunks: one for the commit that moved it, and one for the commit that wrote it. Lines that
        predate the cached history are omitted, unless `since` gives the time back to which git should blame them.
        """
        start_time = self._history.get_start_time() if self._history.load() else None
        is_partial_clone = bool(self._repository.partial_clone_remote)
        settings = self._ignored_prefixes, self._repository.shallow_boundary, is_partial_clone, detect_moves
        self._snapshot_kind = f"{since} {start_time} {crc32(str(settings).encode())}"
        self.errors = {}
        results: list[list[Row]] = [[] for _ in requests]
        segments_by_version = self._resolve_requests(requests, results)
        blames, errors = self._blame_versions(segments_by_version, since, detect_moves=detect_moves)
        for index, segments in enumerate(segments_by_version.values()):
            copy_rows(blames[index], segments, results)
            if index in errors:
                self.errors |= {segment[3]: errors[index] for segment in segments}
        return [list(map(_build_hunk, rows)) for rows in results]

    def diff_previous_version(self, hunk: BlameHunk) -> Hunks:
        """Return the diff of the file in the commit that wrote `hunk`, which must have a `previous` version."""
        assert hunk.previous
        old_blob_id = self._find_blob_ids(hunk.previous[0], [hunk.previous[1]])[hunk.previous[1]]
        blob_ids = old_blob_id, self._find_blob_ids(hunk.origin.commit, [hunk.origin.path])[hunk.origin.path]
        return load_blob_diff(self._cache, self._git, blob_ids)[0]

    def _blame_versions(
        self, segments_by_version: SegmentsByVersion, since: int | None, *, detect_moves: bool
    ) -> tuple[list[list[Row]], dict[int, GitError]]:
        """Return sorted rows that cover each version's segments, and the errors, both by the version's index."""
        results: list[list[Row]] = []
        pending: SegmentsByVersion = {}
        unsaved_snapshots = []
        for index, (version, segments) in enumerate(segments_by_version.items()):
            sha = self._find_snapshot_commit(version)
            starts, ends, rows = self._get_snapshot(sha, version[1]) or ([], [], [])
            results.append(rows)
            bounds = [segment[:2] for segment in segments]
            if missing_segments := split_segments(merge_bounds(bounds, index), (starts, ends, starts, ends))[0]:
                pending[version] = missing_segments
                covered_segments = merge_bounds([*bounds, *zip(starts, ends, strict=True)], index)
                unsaved_snapshots.append((index, sha, version[1], covered_segments))

        if not pending:
            return results, {}
        errors = self._tracer.trace(pending, results, self._get_snapshot, since, detect_moves=detect_moves)
        is_complete = self._history.load() and self._tracer.is_complete

        for index, sha, path, segments in unsaved_snapshots:
            results[index] = merge_rows(results[index])
            if is_complete and index not in errors:
                snapshot = [segment[0] for segment in segments], [segment[1] for segment in segments], results[index]
                self._cache.put(f"snapshot {self._snapshot_kind} {sha} {path}", snapshot)
        return results, errors

    def _find_snapshot_commit(self, version: FileVersion) -> str:
        """Return the SHA of the revision that created `version` or, if that is unknown, of the version's own commit."""
        return self._cache.get_or_compute(
            f"revision {self._snapshot_kind} {version[0]} {version[1]}",
            lambda: revision.sha if (revision := self._tracer.graph.find_revision(version)) else version[0],
        )

    def _get_snapshot(self, sha: str, path: str) -> Snapshot | None:
        snapshot: Snapshot | None = self._cache.get(f"snapshot {self._snapshot_kind} {sha} {path}")
        return snapshot

    def _resolve_requests(self, requests: list[list[LineRange]], results: list[list[Row]]) -> SegmentsByVersion:
        """Return the committed lines of `requests` by version, and add the uncommitted ones to `results`."""
        pending: SegmentsByVersion = {}
        indexes_by_commit: dict[str, list[int]] = {}
        for index, line_ranges in enumerate(requests):
            if line_ranges:
                indexes_by_commit.setdefault(line_ranges[0].commit, []).append(index)
        for commit, indexes in indexes_by_commit.items():
            paths = [requests[index][0].path for index in indexes]
            for index, path in zip(indexes, paths, strict=True):
                segments = merge_bounds([(lines.first, lines.last + 1) for lines in requests[index]], index)
                try:
                    if commit:
                        version = self._find_versions(commit, paths if index == indexes[0] else [path]).get(path)
                    else:
                        version, hunks = self._diff_working_file(path)
                        segments, edited_segments = split_segments(segments, hunks)
                        results[index] += [build_row(edited, _UNCOMMITTED_SHA, path) for edited in edited_segments]
                    if not version:
                        raise GitError(f"{path} is not in {commit or 'HEAD'}")
                except GitError as error:
                    self.errors[index] = error
                else:
                    pending.setdefault(version, []).extend(segments)
        return pending

    def _find_versions(self, commit: str, paths: list[str]) -> dict[str, FileVersion]:
        """Map the `paths` that exist in `commit`, which is a full SHA or "HEAD", to their versions."""
        sha = (self._history.get_head_sha() or resolve_commit(self._git, commit)) if commit == "HEAD" else commit
        if unknown_paths := [path for path in paths if (sha, path) not in self._versions]:
            max_index = max(self._history.find_commit_indexes(sha, 0), default=-1)
            for path, blob_id in self._find_blob_ids(sha, unknown_paths).items():
                if blob_id:
                    self._versions[sha, path] = sha, path, blob_id, max_index
        return {path: self._versions[sha, path] for path in paths if (sha, path) in self._versions}

    def _find_blob_ids(self, sha: str, paths: list[str]) -> dict[str, str]:
        """Map `paths` to their blob ids in commit `sha`, or to "" if they are not files in it."""

        def read_missing_ids(missing_paths: list[str]) -> Iterator[tuple[str, str]]:
            blob_ids = self._history.find_written_blob_ids(sha, missing_paths)
            blob_ids |= read_blob_ids(self._git, sha, [path for path in missing_paths if path not in blob_ids])
            return ((path, blob_ids.get(path, "")) for path in missing_paths)

        return self._cache.get_many(f"blob {sha}", paths, read_missing_ids)

    def _diff_working_file(self, path: str) -> tuple[FileVersion | None, Hunks]:
        """Return the version in HEAD of the working file `path`, and the uncommitted changes to it."""
        version = self._find_versions("HEAD", [path]).get(path)
        if not version:
            old_paths = [old_path for old_path, new_path in list_staged_renames(self._git) if new_path == path]
            version = next(iter(self._find_versions("HEAD", old_paths).values()), None)
        if not version:
            return None, _NO_HUNKS
        content = read_bytes(os.path.join(self._git.root, path)) or b""
        signature = version[2], len(content), crc32(content), adler32(content)
        cached_signature, hunks = self._cache.get(f"edits {path}") or (None, _NO_HUNKS)
        if cached_signature != signature:
            hunks = diff_uncommitted_file(self._git, version[1], path)
            self._cache.put(f"edits {path}", (signature, hunks))
        return version, hunks


def _build_hunk(row: Row) -> BlameHunk:
    start, end, sha, path, origin_start, previous = row
    origin = LineRange(path=path, first=origin_start, last=origin_start + end - start - 1, commit=sha)
    return BlameHunk(first=start, last=end - 1, origin=origin, previous=previous)
