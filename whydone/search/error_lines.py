"""Find the error messages in a command's output or a pasted log."""

_ERROR_MARKERS = (
    *("error", "err_", "err!", "exception", "fail", "fatal", "panic", "denied", "cannot", "could not"),
    *("not found", "no such", "unable to", "refused", "timed out", "invalid"),
)
_MAX_EDGE_CHARACTERS = 1500  # the start and the end of a long text are read; of the rest, only error lines
_MAX_ERROR_LINE_COUNT = 12
_MAX_LINE_CHARACTERS = 300


def condense_text(text: str) -> str:
    """Return the start and the end of a long `text`, where the request usually is, and the error lines between."""
    if len(text) <= 2 * _MAX_EDGE_CHARACTERS:
        return text
    error_lines = find_error_lines(text[_MAX_EDGE_CHARACTERS:-_MAX_EDGE_CHARACTERS])
    return "\n".join([text[:_MAX_EDGE_CHARACTERS], *error_lines, text[-_MAX_EDGE_CHARACTERS:]])


def find_error_lines(text: str) -> list[str]:
    """Return the first and the last distinct lines of `text` that look like error messages."""
    lines = [
        line[:_MAX_LINE_CHARACTERS]
        for line in dict.fromkeys(text.split("\n"))
        if any(map(line.lower().__contains__, _ERROR_MARKERS))
    ]
    return lines[: _MAX_ERROR_LINE_COUNT // 2] + lines[_MAX_ERROR_LINE_COUNT // 2 :][-_MAX_ERROR_LINE_COUNT // 2 :]
