"""Read-only access to the files of an install target."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whydone.errors import WhydoneError
from whydone.filesystem import read_bytes
from whydone.installer.editors.text_editor import ParseError
from whydone.installer.target import InstallTarget

BYTE_ORDER_MARK = "\ufeff"


class FileParseError(WhydoneError):
    """A `ParseError` with the path of its file."""

    def __init__(self, display_path: str, error: ParseError) -> None:
        super().__init__(
            f"{display_path}:{error.line_number}: {error}.",
            hint="Nothing was written. Correct that line and run the command again.",
        )


class FileReader:
    """A reader of the files on disk. The subclass `Plan` overlays its staged changes."""

    def __init__(self, target: InstallTarget) -> None:
        self.target = target

    def read_bytes(self, path: Path) -> bytes | None:
        return read_bytes(str(path))

    def read_text(self, path: Path) -> str | None:
        """Return the text without a byte order mark. Invalid UTF-8 becomes surrogates, which `Plan.write` restores."""
        content = self.read_bytes(path)
        return None if content is None else content.decode("utf-8", "surrogateescape").removeprefix(BYTE_ORDER_MARK)

    def contains_text(self, path: Path, substring: str) -> bool:
        return substring in (self.read_text(path) or "")

    @contextmanager
    def open_for_parsing(self, path: Path) -> Iterator[str | None]:
        """Yield the text of `path`, and convert a ParseError from the `with` block to a FileParseError."""
        text = self.read_text(path)
        try:
            if text and "\0" in text:
                raise ParseError("the file is not UTF-8 text")
            yield text
        except ParseError as error:
            raise FileParseError(self.target.format_path(path), error) from None
