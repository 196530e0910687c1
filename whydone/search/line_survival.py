"""Measure how many of an entry's lines are still in the working tree.

Lines are recognized by their text and their neighbors, not by blame, so the cost does not grow with the history, and
merges, uncommitted edits and blocks that moved within a file need no special case.
"""

import os
import time
from itertools import filterfalse
lazy from collections import Counter

from whydone.filesystem import read_bytes
from whydone.git.context import GitContext, map_concurrently
from whydone.records import Record
lazy from whydone.errors import GitError
lazy from whydone.git.batches import split_into_batches
lazy from whydone.git.line_changes import AddedLine, BlobChange, compute_line_checksums, read_added_lines, read_blob
lazy from whydone.index.git_cache import GitCache
lazy from whydone.journal.entry import Entry
lazy from whydone.search.squashed_entries import find_written_checksums

MIN_LINE_SURVIVAL = 0.5  # an entry with a smaller share needs verification
WORKING_VERSION = "working"  # a baseline: the file as it is now
_MAX_FILE_BYTES = 4 << 20  # a larger file is generated
_MAX_MINORITY_SHARE = 0.1
_BATCH_SIZE = 100  # changes per git process; their paths must fit a command line

# A path, the state that the result is valid for, and the surviving and total line counts.
type _FileResult = tuple[str, object, int, int]


class FileLines(Record):
    """Some lines of one file, to look for in the working tree."""

    path: str  # the file's current path
    changes: list[BlobChange]  # those that added the lines; empty for all the lines of the baseline
    baseline_blob_id: str = ""  # if set, only the lines that are in this version count
    # The entries that one commit added for this file, oldest first and up to the measured one; empty if that is alone.
    shared_entries: tuple[Entry, ...] = ()


class LineSet:
    """The lines of one version of a file, as checksums."""

    def __init__(self, content: bytes) -> None:
        checksums = compute_line_checksums(content)
        self.lines = list(zip(checksums, checksums[1:], checksums[2:], strict=False))
        self.counts, self.windows = Counter(checksums), set(self.lines)

    def has_line(self, line: AddedLine) -> bool:
        """A line that the file repeats, such as `}`, counts only between its original neighbors."""
        previous, checksum, following = line
        if self.counts[checksum] < 2:
            return checksum in self.counts
        if previous and following:
            return line in self.windows
        # The patch had no neighbor on one side.
        return any(
            window[1] == checksum and previous in (0, window[0]) and following in (0, window[2])
            for window in self.windows
        )


class SurvivalCounter:
    def __init__(self, git: GitContext, cache: GitCache) -> None:
        self.git, self._cache = git, cache

    def count_lines(self, kind: str, groups: dict[str, list[FileLines]]) -> dict[str, tuple[int, int]]:
        """Return (surviving, total) line counts for each named group, omitting those that git cannot read in time."""
        results: dict[str, list[_FileResult]] = {name: [] for name in groups}
        uncounted_files: dict[str, list[tuple[str, FileLines, object]]] = {}  # by path, with group name and signature
        for name, files in groups.items():
            cached_results = {result[0]: result for result in self._cache.get(f"survivors {kind} {name}") or ()}
            for file in files:
                signature = self.get_signature(file)
                if (result := cached_results.get(file.path)) and result[1] == signature:
                    results[name].append(result)
                else:
                    uncounted_files.setdefault(file.path, []).append((name, file, signature))

        if uncounted_files:
            self._cache_added_lines([*file.changes for files in uncounted_files.values() for _, file, _ in files])
        for path, named_files in uncounted_files.items():
            current_lines = self.read_working_lines(path)
            for name, file, file_signature in named_files:
                if current_lines is None:
                    results[name].append((path, file_signature, 0, 0))
                elif (lines := self._list_lines(file, current_lines)) is not None:
                    results[name].append((path, file_signature, sum(map(current_lines.has_line, lines)), len(lines)))
        for name in {name for files in uncounted_files.values() for name, _, _ in files}:
            self._cache.put(f"survivors {kind} {name}", results[name])
        return {
            name: (sum(result[2] for result in file_results), sum(result[3] for result in file_results))
            for name, file_results in results.items()
            if len(file_results) == len(groups[name])
        }

    def list_lost_lines(self, file: FileLines) -> list[tuple[AddedLine, bool]]:
        """Return the lines that `count_lines` counted as lost, in order, with whether `file` still has their text."""
        if not (current_lines := self.read_working_lines(file.path)):
            return []
        lost_lines = filterfalse(current_lines.has_line, self._list_lines(file, current_lines) or ())
        return [(line, line[1] in current_lines.counts) for line in lost_lines]

    def get_signature(self, file: FileLines) -> object:
        """Return the state that the counts of `file` depend on."""
        shared_ids = [entry.id for entry in file.shared_entries]
        return file.changes, file.baseline_blob_id, shared_ids, self.get_file_signature(file.path)

    def read_working_lines(self, path: str) -> LineSet | None:
        """Return the lines of the working file `path`, or None if it is a symbolic link or too large."""
        file_path = os.path.join(self.git.root, path)
        is_file = os.path.isfile(file_path)
        if os.path.islink(file_path) or (is_file and os.path.getsize(file_path) > _MAX_FILE_BYTES):
            return None
        return LineSet((read_bytes(file_path) or b"") if is_file else b"")

    def _list_lines(self, file: FileLines, current_lines: LineSet) -> list[AddedLine] | None:
        """Return the lines that `file` describes, or None if git could not read them."""
        lines_per_change = [self._cache.get(_get_cache_key(change)) for change in file.changes]
        if None in lines_per_change:
            return None
        lines = [*change_lines for change_lines in lines_per_change]
        if file.shared_entries:
            try:
                lines = self._select_own_lines(file, lines, current_lines)
            except GitError:
                return None
        if not file.baseline_blob_id:
            return lines
        if file.baseline_blob_id == WORKING_VERSION:
            return list(filter(current_lines.has_line, lines))
        try:
            content = read_blob(self.git, file.baseline_blob_id) if file.baseline_blob_id.strip("0") else b""
        except GitError:
            return None
        baseline = LineSet(b"" if b"\0" in content else content)
        return list(filter(baseline.has_line, lines)) if file.changes else baseline.lines

    def _select_own_lines(self, file: FileLines, lines: list[AddedLine], current_lines: LineSet) -> list[AddedLine]:
        """Return those of a shared commit's `lines` that the measured entry wrote.

        If that is unknown, return all of them if nearly all or nearly none remain, which then holds for any part.
        """
        sha, _, path, _, _ = file.changes[-1]
        checksums = find_written_checksums(self.git, list(file.shared_entries), sha, path)
        if checksums is not None:
            return [line for line in lines if line[1] in checksums]
        surviving_count = sum(map(current_lines.has_line, lines))
        return lines if min(surviving_count, len(lines) - surviving_count) <= len(lines) * _MAX_MINORITY_SHARE else []

    def _cache_added_lines(self, changes: list[BlobChange]) -> None:
        def read_batch(batch: list[BlobChange]) -> list[tuple[BlobChange, list[AddedLine]]]:
            try:
                added_lines = read_added_lines(self.git, batch)
            except GitError:
                # A partial clone may lack only some of the blobs.
                is_timed_out = self.git.deadline is not None and time.monotonic() >= self.git.deadline
                is_splittable = len(batch) > 1 and not is_timed_out
                return [*read_batch([change]) for change in batch] if is_splittable else []
            return [(change, added_lines.get(change[3:], [])) for change in batch]

        uncached_changes = {change for change in changes if self._cache.get(_get_cache_key(change)) is None}
        renames = [[change] for change in uncached_changes if change[1] != change[2]]
        edits = sorted((change for change in uncached_changes if change[1] == change[2]), key=lambda change: change[2])
        max_size = _BATCH_SIZE if self.git.deadline is None else _BATCH_SIZE // 5  # finished batches are kept
        batches = split_into_batches(edits, 10, max_size)
        for results in map_concurrently(read_batch, batches + renames):
            for change, lines in results:
                self._cache.put(_get_cache_key(change), lines)

    def get_file_signature(self, path: str) -> tuple[int, ...]:
        try:
            stat_result = os.stat(os.path.join(self.git.root, path))
        except OSError:
            return ()
        return stat_result.st_ino, stat_result.st_mtime_ns, stat_result.st_ctime_ns, stat_result.st_size


def _get_cache_key(change: BlobChange) -> str:
    return f"added {change[3]} {change[4]}"
