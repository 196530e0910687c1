"""Exceptions that are shown to the user as one line: `message` gives the cause, and `hint` the fix."""


class WhydoneError(Exception):
    exit_code = 1

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(f"{message} {hint}" if hint else message)
        self.message, self.hint = message, hint


class UsageError(WhydoneError):
    exit_code = 2


class GitError(WhydoneError):
    """Git failed, is not installed or timed out."""


class IndexingTimeoutError(WhydoneError):
    """The deadline passed before any entry was indexed. The next call continues."""


class EntryError(WhydoneError):
    """A file or text is not a valid entry. `message` is a clause that callers embed; `line` is 1-based."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


class EntryNotFoundError(EntryError):
    """The entry file was deleted after the journal directory was listed."""


def format_error(error: WhydoneError | OSError) -> str:
    if isinstance(error, WhydoneError):
        return str(error)
    path_prefix = f"{error.filename}: " if error.filename else ""
    return f"{path_prefix}{error.strerror or error}. Fix that and run the command again."
