"""Print results to stdout and diagnostics to stderr, without the control characters that an entry may contain."""

import os
import sys
lazy import json
lazy from collections.abc import Iterable, Iterator, Sequence
lazy from time import monotonic
lazy from typing import TextIO

lazy from rich.console import Console
lazy from rich.progress import track
lazy from rich.table import Table
lazy from rich.text import Text

from whydone.errors import WhydoneError
from whydone.text import CONTROL_CHARACTERS, collapse_whitespace, strip_control_characters

EMPTY_JOURNAL_MESSAGE = "The journal has no entries yet. Log one with /log or `whydone save`."
_ANSI_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36", "match": "1;33"}
_CONTINUATION_INDENT = "    "
_PROGRESS_DELAY_SECONDS = 1

_is_quiet = False
_is_color_disabled = False


def configure_output(*, quiet: bool, no_color: bool) -> None:
    global _is_quiet, _is_color_disabled
    _is_quiet, _is_color_disabled = quiet, no_color


def print_result(*segments: str | tuple[str, str]) -> None:
    """Print `segments` as one line on stdout. A segment is a string or a (text, style) pair."""
    _print_segments(sys.stdout, segments)


def print_wrapped(*segments: tuple[str, str]) -> None:
    """Like `print_result`, but on a terminal wrap at word boundaries and indent the continuation lines."""
    if not (segments and sys.stdout.isatty()):
        print_result(*segments)
        return
    console = create_console()
    paragraph = Text.assemble(*((strip_control_characters(text), style) for text, style in segments))
    for index, line in enumerate(paragraph.wrap(console, console.width - len(_CONTINUATION_INDENT))):
        console.print(_CONTINUATION_INDENT if index else "", line, sep="", soft_wrap=True)


def print_info(*segments: str | tuple[str, str]) -> None:
    """Print `segments` as one line on stderr, unless `--quiet` is set."""
    if not _is_quiet:
        _print_segments(sys.stderr, segments)


def print_warning(message: str) -> None:
    print_info(("warning: ", "yellow"), collapse_whitespace(message))


def print_warnings(messages: Iterable[str]) -> None:
    for message in messages:
        print_warning(message)


def print_error(message: str) -> None:
    _print_segments(sys.stderr, [("whydone: ", "red"), collapse_whitespace(message)])


def print_json(value: object) -> None:
    # json.dumps does not escape the control characters above ASCII.
    escapes = {code_point: f"\\u{code_point:04x}" for code_point in CONTROL_CHARACTERS}
    print(json.dumps(value, indent=2, ensure_ascii=False).translate(escapes))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print `rows` as a table on a terminal, and otherwise as tab-separated lines without `headers`."""
    sanitized_rows = [[collapse_whitespace(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        sys.stdout.writelines("\t".join(row) + "\n" for row in sanitized_rows)
        return
    table = Table(box=None, header_style="dim", pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(header, style="cyan" if index == 0 else "", overflow="fold")
    for row in sanitized_rows:
        table.add_row(*row)
    create_console().print(table)


def create_console(*, stderr: bool = False) -> Console:
    """Return a rich console. The caller must pass text from entries through `strip_control_characters`."""
    has_color = _is_color_enabled(sys.stderr if stderr else sys.stdout)
    return Console(
        stderr=stderr, color_system="auto" if has_color else None, markup=False, emoji=False, highlight=False
    )


def track_progress[T](items: Sequence[T], description: str) -> Iterator[T]:
    """Yield `items`. On a terminal, show a progress bar after `_PROGRESS_DELAY_SECONDS`."""
    start_time = monotonic()
    for index, item in enumerate(items):
        if monotonic() - start_time > _PROGRESS_DELAY_SECONDS and sys.stderr.isatty() and not _is_quiet:
            console = create_console(stderr=True)
            yield from track(
                items[index:], description, total=len(items), completed=index, console=console, transient=True
            )
            return
        yield item


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask_confirmation(question: str, *, flag: str, default: bool = False) -> bool:
    """Prompt for yes or no. Without a terminal, raise an error that names `flag`, the option that skips the prompt."""
    if not is_interactive():
        raise WhydoneError(f"{question} Cannot prompt without a terminal.", hint=f"To confirm, pass {flag}.")
    choices = "[Y/n]" if default else "[y/N]"
    print(f"{strip_control_characters(question)} {choices} ", end="", file=sys.stderr, flush=True)
    response = sys.stdin.readline()
    return default if response == "\n" else response.strip().lower() in ("y", "yes")


def _print_segments(stream: TextIO, segments: Iterable[str | tuple[str, str]]) -> None:
    has_color = _is_color_enabled(stream)
    line = ""
    for segment in segments:
        text, style = (segment, "") if isinstance(segment, str) else segment
        text = strip_control_characters(text)
        line += f"\033[{_ANSI_CODES[style]}m{text}\033[0m" if style and has_color else text
    if stream is sys.stderr:
        # Where both streams go to one pipe, as in an agent's shell, the buffered results must come first.
        try:
            sys.stdout.flush()
        except OSError:
            pass  # the command's final flush reports it
    print(line, file=stream)


def _is_color_enabled(stream: TextIO) -> bool:
    is_disabled = _is_color_disabled or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return stream.isatty() and not is_disabled
