"""Append lines to a text, and remove them again."""


class ParseError(Exception):
    """The text cannot be edited safely because of the content at `line_number`."""

    def __init__(self, message: str, line_number: int = 1) -> None:
        super().__init__(message)
        self.line_number = line_number


def detect_newline(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") and "\n" in text else "\n"


def append_lines(text: str, lines: str) -> str:
    """Append `lines` after a blank line. A missing final newline stays missing, so `remove_lines` can restore that."""
    newline = detect_newline(text)
    lines = lines.strip("\n").replace("\n", newline)
    if not text:
        return lines + newline
    return text + newline + lines + newline if text.endswith("\n") else text + newline * 2 + lines


def remove_lines(text: str, start_offset: int, end_offset: int) -> str:
    """Revert `append_lines`. `end_offset` is before the line ending of the last line to remove."""
    newline = detect_newline(text[start_offset:])
    prefix, suffix = text[:start_offset], text[end_offset:]
    if not suffix:
        return prefix.removesuffix(newline).removesuffix(newline)
    if prefix.removesuffix(newline).endswith("\n"):
        prefix = prefix.removesuffix(newline)
    return prefix + suffix.partition("\n")[2]
