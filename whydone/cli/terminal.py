"""Terminal rendering: cell widths, diffs and Markdown. Each function loads only the library that it uses."""

lazy from difflib import unified_diff
lazy from shutil import get_terminal_size

lazy from markdown_it import MarkdownIt
lazy from rich.cells import cell_len, set_cell_size
lazy from rich.markdown import Markdown
lazy from rich.theme import Theme

from whydone.cli import output
from whydone.text import collapse_whitespace, strip_control_characters

_MIN_TERMINAL_COLUMNS = 40
_MAX_MARKDOWN_COLUMNS = 100
_DIFF_CONTEXT_LINE_COUNT = 2
_DIFF_STYLES = {"-": "red", "+": "green"}
# rich's default styles assume a dark background.
_MARKDOWN_STYLES = {
    "markdown.code": "cyan",
    "markdown.code_block": "none",
    **{f"markdown.h{level}": "bold green" for level in range(1, 7)},
}


def get_terminal_width() -> int:
    return max(get_terminal_size().columns, _MIN_TERMINAL_COLUMNS)


def truncate_to_width(text: str, max_width: int) -> str:
    """Return `text` as one line of at most `max_width` terminal cells."""
    text = collapse_whitespace(text)
    return set_cell_size(text, max(max_width - 1, 0)).rstrip() + "…" if cell_len(text) > max_width else text


def print_diff(old_text: str, new_text: str) -> None:
    lines = list(unified_diff(old_text.splitlines(), new_text.splitlines(), n=_DIFF_CONTEXT_LINE_COUNT, lineterm=""))
    for line in lines[3:]:  # skip the two file headers and the first hunk header
        output.print_result(("…", "dim") if line.startswith("@@") else (line, _DIFF_STYLES.get(line[0], "dim")))


def print_markdown(text: str) -> None:
    """Render `text` as Markdown without dropping any of its content."""
    # rich would drop `<T>` as HTML and `[a]: b` as a link definition, and an entity could encode a control character.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["entity", "reference", "image"])
    markdown = Markdown("", code_theme="ansi_light", hyperlinks=False)
    markdown.parsed = parser.parse(strip_control_characters(text))
    for token in (child for block in markdown.parsed for child in block.children or ()):
        if token.markup == "__":  # far more often `__init__.py` than bold text
            token.type, token.tag, token.content = "text", "", "__"
    console = output.create_console()
    console.push_theme(Theme(_MARKDOWN_STYLES))
    console.print(markdown, width=min(console.width, _MAX_MARKDOWN_COLUMNS))
