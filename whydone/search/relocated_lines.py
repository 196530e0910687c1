"""Find the lines that `line_survival` counts as lost, but that were only moved, reformatted or given new neighbors.

This reads many files, so it is done only for an entry that would otherwise need verification.
"""

import os
from functools import cache
from itertools import pairwise

from whydone.filesystem import read_bytes
from whydone.git.blame import count_file_lines, read_ignored_prefixes
from whydone.index.commit_history import CachedCommit, CommitHistory
from whydone.records import Record
from whydone.search.line_survival import MIN_LINE_SURVIVAL, FileLines, SurvivalCounter
lazy from whydone.git.line_changes import AddedLine
lazy from whydone.git.line_range import LineRange
lazy from whydone.git.repository import Repository
lazy from whydone.index.line_provenance import LineIndex

_MAX_DESTINATION_COUNT = 40


class LostLines(Record):
    """One entry's files, and the later commits that changed them."""

    files: list[FileLines]
    later_commits: list[CachedCommit]
    surviving_count: int
    total_count: int


def recount_survival(
    counter: SurvivalCounter, history: CommitHistory, repository: Repository, groups: dict[str, LostLines]
) -> dict[str, float | None]:
    """Return the share of each group's lines that remain, or None if git fails."""
    shares: dict[str, float | None] = {}
    prefixes = read_ignored_prefixes(counter.git.root)
    for name, (moved_count, repeated_count) in _count_moved_lines(counter, history, groups).items():
        group = groups[name]
        blamed_count: int | None = 0
        # Only blame can tell whether a line that the file repeats is the entry's own. It is slow, so most must be.
        is_ambiguous = repeated_count >= group.total_count * MIN_LINE_SURVIVAL
        if is_ambiguous or any(commit.sha.startswith(prefixes) for commit in group.later_commits):
            blamed_count = _count_blamed_lines(
                LineIndex(repository, history, counter.git), counter.git.root, group.files
            )
        surviving_count = max(group.surviving_count, blamed_count or 0) + moved_count
        shares[name] = None if blamed_count is None else min(surviving_count / group.total_count, 1)
    return shares


def _count_moved_lines(
    counter: SurvivalCounter, history: CommitHistory, groups: dict[str, LostLines]
) -> dict[str, tuple[int, int]]:
    """Count each group's lost lines that are in another file of a later commit, and those that their file repeats."""
    counts, signatures = {}, {}
    lost_lines: dict[str, list[AddedLine]] = {}
    names_by_destination: dict[str, list[str]] = {}
    get_file_signature = cache(counter.get_file_signature)  # groups share destinations
    for name, group in groups.items():
        destinations = _list_destinations(group)
        signature = [*map(counter.get_signature, group.files), *map(get_file_signature, destinations)]
        cached_signature, counts[name] = history.git_cache.get(f"moved {name}") or (None, (0, 0))
        if cached_signature != signature:
            lines = [*counter.list_lost_lines(file) for file in group.files]
            signatures[name], lost_lines[name] = signature, [line for line, _ in lines]
            counts[name] = 0, sum(is_repeated for _, is_repeated in lines)
            for path in destinations:
                names_by_destination.setdefault(path, []).append(name)

    moved_indexes: dict[str, set[int]] = {name: set() for name in lost_lines}
    for path, names in names_by_destination.items():
        windows = line_set.windows if (line_set := counter.read_working_lines(path)) else set()
        for name in names:
            # Two consecutive windows are four lines in a row, which another file rarely has by chance.
            for index, (line, next_line) in enumerate(pairwise(lost_lines[name])):
                if line in windows and next_line in windows and line[1:] == next_line[:2]:
                    moved_indexes[name].update(range(max(index - 1, 0), min(index + 3, len(lost_lines[name]))))
    for name, indexes in moved_indexes.items():
        counts[name] = len(indexes), counts[name][1]
        history.git_cache.put(f"moved {name}", (signatures[name], counts[name]))
    return counts


def _list_destinations(group: LostLines) -> list[str]:
    """Return the likeliest files to hold moved lines: those of the same type, in the smallest commits."""
    own_paths = {file.path for file in group.files}
    extensions = tuple({os.path.splitext(path)[1] or os.path.basename(path) for path in own_paths})
    destinations: dict[str, None] = {}
    for commit in sorted(group.later_commits, key=lambda commit: len(commit.paths)):
        for path in commit.paths:
            if len(destinations) == _MAX_DESTINATION_COUNT:
                return list(destinations)
            if path not in own_paths and path.endswith(extensions):
                destinations[path] = None
    return list(destinations)


def _count_blamed_lines(line_index: LineIndex, root: str, files: list[FileLines]) -> int | None:
    """Count the non-blank lines that blame credits to the changes of `files`. Return None if git fails."""
    # Blame cannot tell apart the entries that share a commit.
    files = [file for file in files if not file.shared_entries and os.path.isfile(os.path.join(root, file.path))]
    lines_per_file = [(read_bytes(os.path.join(root, file.path)) or b"").split(b"\n") for file in files]
    requests = [[LineRange(path=file.path, first=1, last=count_file_lines(root, file.path))] for file in files]
    line_count = sum(
        bool(line.strip())
        for file, lines, hunks in zip(
            files, lines_per_file, line_index.blame(requests, detect_moves=False), strict=True
        )
        for hunk in hunks
        if any(hunk.origin.commit == change[0] for change in file.changes)
        for line in lines[hunk.first - 1 : hunk.last]
    )
    return None if line_index.errors else line_count
