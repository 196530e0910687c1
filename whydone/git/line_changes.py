"""Read which lines changed between versions of files, in bulk and ignoring whitespace."""

from zlib import crc32
lazy from collections.abc import Iterable, Iterator, Sequence

from whydone.git.context import GitContext
from whydone.git.runner import join_lines, run_git, split_fields, unquote_path
lazy from whydone.git.commit_graph import BLOB_ID_LENGTH, NULL_BLOB_ID

# `--text` and the options after it would otherwise depend on the user's config or attributes.
_PATCH_OPTIONS = (
    "-p", "-U0", "-w", "--full-index", "--no-prefix",
    "--text", "--no-ext-diff", "--no-textconv", "--submodule=short", "--inter-hunk-context=0",
)  # fmt: skip
_MAX_PATH_COUNT = 200  # fits a command line on Windows
_SUBMODULE_MODE = "160000"
_MIN_CROSS_FILE_LINE_COUNT = 3
# The letters and digits that a moved block needs, as in `git blame -M -C`.
_MIN_SAME_FILE_CHARACTER_COUNT = 20
_MIN_CROSS_FILE_CHARACTER_COUNT = 40
_MAX_SOURCE_COUNT = 8  # the candidates for one moved line; more would make repetitive files quadratic

# The new starts, new ends, old starts and old ends of a diff's hunks. Ends are exclusive.
type Hunks = tuple[list[int], list[int], list[int], list[int]]
# The new start, the line count, and the old path, blob id and start of a block.
type Move = tuple[int, int, str, str, int]
# One file's hunks, and the new start, line count and old start of each block that moved within it.
type LineDiff = tuple[Hunks, list[tuple[int, int, int]]]
# The checksums of a line and its neighbors, in file order. That of a missing neighbor is 0.
type AddedLine = tuple[int, int, int]
# A non-merge commit, and a file's old path, new path, old blob id and new blob id.
type BlobChange = tuple[str, str, str, str, str]


def compute_line_checksums(content: bytes) -> list[int]:
    """Return a checksum of each non-blank line without its whitespace, between two zeros."""
    return [0, *map(crc32, content.translate(None, b" \t\r\f\v").split()), 0]


def read_blob(git: GitContext, blob_id: str) -> bytes:
    return run_git(git, "cat-file", "blob", blob_id).encode("utf-8", "surrogateescape")


def read_added_lines(git: GitContext, changes: list[BlobChange]) -> dict[tuple[str, str], list[AddedLine]]:
    """Map the (old, new) blob ids of `changes` to the non-blank lines that were added. Pass a rename on its own."""
    options = [*(option for option in _PATCH_OPTIONS if option != "--text"), "-U3"]
    _, old_path, path, old_blob_id, blob_id = changes[0]
    if old_path != path:
        patch = run_git(git, "diff", *options, old_blob_id, blob_id, "--")
    else:
        options += ["--stdin", "-r", "--root", "--no-commit-id", "--no-renames"]
        shas, paths = dict.fromkeys(change[0] for change in changes), {change[2] for change in changes}
        patch = run_git(git, "diff-tree", *options, "--", *paths, stdin=join_lines(shas))
    return {
        _parse_blob_ids(header): [*_parse_added_lines(hunk_text) for hunk_text in hunk_texts]
        for header, hunk_texts in _split_files(patch)
        if _SUBMODULE_MODE not in header.partition("\n--- ")[0].split()
    }


def _parse_added_lines(hunk_text: str) -> list[AddedLine]:
    rows = [row for row in hunk_text.split("\n")[1:] if row[:1] in (" ", "+") and row[1:].strip(" \t\r\f\v")]
    checksums = compute_line_checksums("\n".join([row[1:] for row in rows]).encode("utf-8", "surrogateescape"))
    windows = zip(checksums, checksums[1:], checksums[2:], strict=False)
    return [window for row, window in zip(rows, windows, strict=True) if row[0] == "+"]


def read_blob_ids(git: GitContext, commit: str, paths: list[str]) -> dict[str, str]:
    """Map the `paths` that are files in `commit` to their blob ids."""
    blob_ids = {}
    for start in range(0, len(paths), _MAX_PATH_COUNT):
        for row in split_fields(run_git(git, "ls-tree", "-z", commit, "--", *paths[start : start + _MAX_PATH_COUNT])):
            _, kind, blob_id, path = row.replace("\t", " ", 1).split(" ", 3)
            if kind == "blob":
                blob_ids[path] = blob_id[:BLOB_ID_LENGTH]
    return blob_ids


def diff_commit_pairs(
    git: GitContext, pairs: Iterable[tuple[str, str]], paths: Iterable[str]
) -> dict[tuple[str, str], LineDiff]:
    """Diff `paths` in each (commit, parent) pair. Key by (old, new) blob id, omitting whitespace-only changes."""
    options = ("--stdin", "-r", "--root", "--no-commit-id", "--no-renames", *_PATCH_OPTIONS)
    stdin = join_lines(f"{sha} {parent}".rstrip() for sha, parent in pairs)
    patch = run_git(git, "diff-tree", *options, "--", *paths, stdin=stdin)
    return {_parse_blob_ids(header): _parse_line_diff(hunk_texts) for header, hunk_texts in _split_files(patch)}


def diff_blobs(git: GitContext, old_blob_id: str, new_blob_id: str) -> LineDiff:
    patch = run_git(git, "diff", *_PATCH_OPTIONS, old_blob_id, new_blob_id, "--")
    return _parse_line_diff(patch.split("\n@@ -")[1:])


def diff_uncommitted_file(git: GitContext, old_path: str, path: str) -> Hunks:
    """Compare `old_path` in HEAD with `path` in the working tree."""
    arguments = ("diff-index", "HEAD") if old_path == path else ("diff", f"HEAD:{old_path}")
    patch = run_git(git, arguments[0], *_PATCH_OPTIONS, arguments[1], "--", path)
    return _parse_hunks(patch.split("\n@@ -")[1:])


def find_moved_blocks(git: GitContext, shas: list[str]) -> dict[str, dict[str, list[Move]]]:
    """Map each of the non-merge `shas` to the blocks that it moved to another file, by their new path."""
    options = ["--stdin", "-r", "--always", "--no-renames", "--format=commit %H", *_PATCH_OPTIONS]
    options.remove("--text")  # the commits may change images too
    output = run_git(git, "diff-tree", *options, stdin=join_lines(shas))
    patches = (text.partition("\n") for text in ("\n" + output).split("\ncommit ")[1:])
    return {sha: _find_cross_file_moves(patch) for sha, _, patch in patches}


def _find_cross_file_moves(patch: str) -> dict[str, list[Move]]:
    added_blocks, deleted_blocks, new_positions, old_positions = [], [], [], []
    for header, hunk_texts in _split_files(patch):
        path = unquote_path((path_pair := header.partition("\n")[0])[: len(path_pair) // 2])
        for hunk_text in hunk_texts:
            if hunk_text.count("\n") >= _MIN_CROSS_FILE_LINE_COUNT:
                (new_start,), _, (old_start,), _ = _parse_hunks([hunk_text])
                added_lines, deleted_lines = _split_sides(hunk_text)
                added_blocks.append(added_lines)
                deleted_blocks.append(deleted_lines)
                new_positions.append((path, new_start))
                old_positions.append((path, _parse_blob_ids(header)[0], old_start))
    moves: dict[str, list[Move]] = {}
    matches = _match_blocks(added_blocks, deleted_blocks, _MIN_CROSS_FILE_LINE_COUNT, _MIN_CROSS_FILE_CHARACTER_COUNT)
    for new_index, new_offset, line_count, old_index, old_offset in matches:
        (path, new_start), (old_path, old_blob_id, old_start) = new_positions[new_index], old_positions[old_index]
        if path != old_path:
            move = new_start + new_offset, line_count, old_path, old_blob_id, old_start + old_offset
            moves.setdefault(path, []).append(move)
    return moves


def _parse_line_diff(hunk_texts: list[str]) -> LineDiff:
    new_starts, _, old_starts, _ = hunks = _parse_hunks(hunk_texts)
    if len(hunk_texts) < 2:
        return hunks, []
    added_blocks, deleted_blocks = zip(*map(_split_sides, hunk_texts), strict=True)
    matches = _match_blocks(added_blocks, deleted_blocks, 1, _MIN_SAME_FILE_CHARACTER_COUNT)
    return hunks, [
        (new_starts[new_index] + new_offset, line_count, old_starts[old_index] + old_offset)
        for new_index, new_offset, line_count, old_index, old_offset in matches
    ]


def _split_sides(hunk_text: str) -> tuple[list[str], list[str]]:
    """Return the added and the deleted lines of a hunk that has no context, without their whitespace."""
    text = hunk_text.replace(" ", "").replace("\t", "").replace("\r", "").rstrip("\n")
    deleted_text, *added_lines = text.replace("\n\\Nonewlineatendoffile", "").split("\n+")
    return added_lines, deleted_text.split("\n-")[1:]


def _match_blocks(
    added_blocks: Sequence[list[str]],
    deleted_blocks: Sequence[list[str]],
    min_line_count: int,
    min_character_count: int,
) -> Iterator[tuple[int, int, int, int, int]]:
    """Yield (added block index, offset, line count, deleted block index, offset) for each run of lines in both."""
    shared_lines = set().union(*deleted_blocks).intersection(set().union(*added_blocks))
    if sum(map(len, shared_lines)) < min_character_count:
        return
    positions: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    for old_index, lines in enumerate(deleted_blocks):
        for offset, line in enumerate(lines):
            if line in shared_lines:
                positions.setdefault(tuple(lines[offset : offset + min_line_count]), []).append((old_index, offset))
    for new_index, lines in enumerate(added_blocks):
        offset = 0
        while offset <= len(lines) - min_line_count:
            best_count, best_position = 0, (0, 0)
            for position in positions.get(tuple(lines[offset : offset + min_line_count]), ())[:_MAX_SOURCE_COUNT]:
                old_lines, old_offset, line_count = deleted_blocks[position[0]], position[1], min_line_count
                max_count = min(len(lines) - offset, len(old_lines) - old_offset)
                while line_count < max_count and lines[offset + line_count] == old_lines[old_offset + line_count]:
                    line_count += 1
                if line_count > best_count:
                    best_count, best_position = line_count, position
            text = "".join(lines[offset : offset + best_count])
            if len(text) >= min_character_count and sum(map(str.isalnum, text)) >= min_character_count:
                yield new_index, offset, best_count, *best_position
                offset += best_count
            else:
                offset += 1


def _split_files(patch: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the header and the hunks of each file that has hunks. A content line has a prefix, so it is neither."""
    for text in ("\n" + patch).split("\ndiff --git ")[1:]:
        header, *hunk_texts = text.split("\n@@ -")
        if hunk_texts:
            yield header, hunk_texts


def _parse_blob_ids(header: str) -> tuple[str, str]:
    old_blob_id, _, new_blob_id = header.partition("\nindex ")[2].partition("..")
    return old_blob_id[:BLOB_ID_LENGTH] or NULL_BLOB_ID, new_blob_id[:BLOB_ID_LENGTH]


def _parse_hunks(hunk_texts: list[str]) -> Hunks:
    hunks: Hunks = ([], [], [], [])
    for hunk_text in hunk_texts:
        old_range, _, new_range = hunk_text[: hunk_text.index(" @@")].partition(" +")
        for range_text, starts, ends in ((new_range, hunks[0], hunks[1]), (old_range, hunks[2], hunks[3])):
            first, _, line_count = range_text.partition(",")
            starts.append(start := int(first) + (line_count == "0"))
            ends.append(start + int(line_count or 1))
    return hunks
