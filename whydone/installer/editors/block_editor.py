"""Edit the managed block of a file: the lines between the `whydone:start` and `whydone:end` comments."""

import re

from whydone.installer.editors.text_editor import ParseError, append_lines, detect_newline, remove_lines
from whydone.journal.sections import get_open_fence
from whydone.project.managed_files import BLOCK_START
from whydone.text import get_line_number

MARKDOWN, SHELL, JAVASCRIPT = "<!-- {} -->", "# {}", "// {}"  # values of `comment_format`


def has_start_marker(text: str | None) -> bool:
    """Return True for a malformed block too, where `read_block` raises ParseError."""
    return BLOCK_START in (text or "")


def read_block(text: str, comment_format: str) -> str | None:
    """Return the block's body with LF line endings, or None if there is no block."""
    markers = _find_markers(text, comment_format)
    return markers and text[markers[0].end() : markers[1].start()].replace("\r\n", "\n").strip("\n")


def set_block(text: str, comment_format: str, body: str, *, at_start: bool = False) -> str:
    """Replace or append the block. With `at_start`, a new block goes first, after any shebang line."""
    block = "\n".join([comment_format.format(BLOCK_START), body.strip("\n"), comment_format.format("whydone:end")])
    if markers := _find_markers(text, comment_format):
        start_offset, end_offset = markers[0].start(), markers[1].end()
        return text[:start_offset] + block.replace("\n", detect_newline(text[start_offset:])) + text[end_offset:]
    if at_start and not text.startswith("#!"):
        return f"{block}\n".replace("\n", detect_newline(text)) + text
    if at_start and "\n" in text:
        first_line, _, remainder = text.partition("\n")
        return f"{first_line}\n" + f"{block}\n".replace("\n", detect_newline(text)) + remainder
    return append_lines(text, block)


def remove_block(text: str, comment_format: str) -> str:
    markers = _find_markers(text, comment_format)
    return remove_lines(text, markers[0].start(), markers[1].end()) if markers else text


def _find_markers(text: str, comment_format: str) -> tuple[re.Match[str], re.Match[str]] | None:
    marker_pattern = re.escape(comment_format).replace(r"\{\}", "whydone:(start|end)")
    matches = list(re.finditer(rf"^[ \t]*{marker_pattern}[ \t]*(?=\r?$)", text, re.MULTILINE))
    if matches and comment_format == MARKDOWN:
        fenced_line_numbers = _find_fenced_line_numbers(text)
        matches = [match for match in matches if get_line_number(text, match.start()) not in fenced_line_numbers]
    if not matches:
        return None
    marker_types = [match[1] for match in matches]
    if marker_types == ["start", "end"]:
        return matches[0], matches[1]
    # With an unpaired marker, the boundary between the block and the user's text is unknown.
    unpaired_match = matches[2] if marker_types[:2] == ["start", "end"] else matches[0]
    raise ParseError(
        f"unexpected whydone:{unpaired_match[1]} marker; expected exactly one start and end pair",
        get_line_number(text, unpaired_match.start()),
    )


def _find_fenced_line_numbers(text: str) -> set[int]:
    """Return the lines in closed code fences. An unclosed fence is ignored, or it would hide an appended block."""
    line_numbers: set[int] = set()
    fence, opening_line_number = "", 0
    for line_number, line in enumerate(text.split("\n"), 1):
        previous_fence, fence = fence, get_open_fence(line, fence)
        if fence and not previous_fence:
            opening_line_number = line_number
        elif previous_fence and not fence:
            line_numbers.update(range(opening_line_number, line_number))
    return line_numbers
