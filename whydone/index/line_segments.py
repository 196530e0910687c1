"""The line arithmetic of the line index: carry ranges through hunks, and merge and slice their blame."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

lazy from whydone.git.line_changes import Hunks
lazy from whydone.index.file_revisions import FileVersion

# The start and exclusive end of some lines, the offset to their requested numbers, and the request's index.
type Segment = tuple[int, int, int, int]
type SegmentsByVersion = dict[FileVersion, list[Segment]]
# The start and exclusive end of some lines, and the commit, path, start and `previous` of their `BlameHunk`'s origin.
type Row = tuple[int, int, str, str, int, tuple[str, str] | None]
# The starts and ends of the ranges of a revision that were blamed, and their sorted rows.
type Snapshot = tuple[list[int], list[int], list[Row]]


def merge_bounds(bounds: list[tuple[int, int]], request_index: int) -> list[Segment]:
    segments: list[Segment] = []
    for start, end in sorted(bounds):
        if segments and start <= segments[-1][1]:
            segments[-1] = segments[-1][0], max(end, segments[-1][1]), 0, request_index
        elif start < end:
            segments.append((start, end, 0, request_index))
    return segments


def split_segments(segments: list[Segment], hunks: Hunks) -> tuple[list[Segment], list[Segment]]:
    """Return the parts of `segments` outside `hunks`, in the old version's numbering, and the parts inside them."""
    new_starts, new_ends, _, old_ends = hunks
    unchanged_segments, changed_segments, hunk_count = [], [], len(new_starts)
    for start, end, offset, request_index in segments:
        index = bisect_right(new_ends, start)
        while start < end:
            shift = old_ends[index - 1] - new_ends[index - 1] if index else 0
            if index == hunk_count or new_starts[index] >= end:
                unchanged_segments.append((start + shift, end + shift, offset - shift, request_index))
                break
            if start < new_starts[index]:
                unchanged_segments.append((start + shift, new_starts[index] + shift, offset - shift, request_index))
                start = new_starts[index]
            if start < new_ends[index]:
                changed_segments.append((start, min(end, new_ends[index]), offset, request_index))
                start = new_ends[index]
            index += 1
    return unchanged_segments, changed_segments


def merge_rows(rows: list[Row]) -> list[Row]:
    """Sort `rows` and join the consecutive ones, so that they do not depend on how earlier queries split the lines."""
    merged_rows: list[Row] = []
    positions: dict[tuple[object, ...], int] = {}  # in `merged_rows`, by the start and origin that would continue a row
    for row in sorted(rows, key=lambda row: row[0]):
        start, end, sha, path, origin_start, previous = row
        position = positions.pop((start, sha, path, origin_start, previous), len(merged_rows))
        if position == len(merged_rows):
            merged_rows.append(row)
        else:
            merged_rows[position] = merged_rows[position][0], end, sha, path, merged_rows[position][4], previous
        positions[end, sha, path, origin_start + end - start, previous] = position
    return sorted(merged_rows, key=lambda row: row[:5])


def copy_rows(rows: list[Row], segments: list[Segment], results: list[list[Row]]) -> None:
    """Add to `results` the parts of the sorted `rows` that are in `segments`, in the requests' numbering."""
    starts, max_ends = [row[0] for row in rows], list(accumulate([row[1] for row in rows], max))
    for start, end, offset, index in segments:
        for row_start, row_end, sha, path, origin_start, previous in rows[
            bisect_right(max_ends, start) : bisect_left(starts, end)
        ]:
            if (first := max(start, row_start)) < (stop := min(end, row_end)):
                row = first + offset, stop + offset, sha, path, origin_start + first - row_start, previous
                results[index].append(row)


def build_row(segment: Segment, sha: str, path: str, previous: tuple[str, str] | None = None) -> Row:
    start, end, offset, _ = segment
    return start + offset, end + offset, sha, path, start, previous
