"""Write files atomically, and read and decode user-supplied files."""

import os
import time
from zlib import crc32
lazy from collections.abc import Iterable
lazy from contextlib import ExitStack

lazy import chardet

lazy from whydone.errors import WhydoneError

_IS_WINDOWS = os.name == "nt"
_REPLACE_RETRY_DELAYS_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
_MIN_ENCODING_CONFIDENCE = 0.1


def write_atomically(path: str, data: bytes | Iterable[bytes], mode: int | None = None) -> None:
    """Replace `path` with `data`, preserving its mode unless `mode` is given. A symlink is replaced, not followed."""
    if mode is None and os.path.isfile(path) and not os.path.islink(path):
        mode = os.stat(path).st_mode & 0o7777
    with ExitStack() as exit_stack:
        _replace_file(_create_temporary_file(exit_stack, path, data, mode), path)


def create_exclusively(path: str, data: bytes) -> None:
    """Atomically create `path` with `data`. Raise FileExistsError if it exists."""
    with ExitStack() as exit_stack:
        temporary_path = _create_temporary_file(exit_stack, path, data, None)
        try:
            os.link(temporary_path, path)
        except FileExistsError:
            raise
        except OSError:  # FAT and some network file systems have no hard links
            open(path, "x").close()
            _replace_file(temporary_path, path)


def _replace_file(temporary_path: str, path: str) -> None:
    """Rename `temporary_path` to `path`. On Windows that fails while any process has either open, so retry there."""
    delays = iter(_REPLACE_RETRY_DELAYS_SECONDS if _IS_WINDOWS else ())
    while True:
        try:
            return os.replace(temporary_path, path)
        except OSError as error:
            if not (isinstance(error, PermissionError) and (delay := next(delays, 0))):
                raise OSError(error.errno, error.strerror, path) from None
            time.sleep(delay)


def _create_temporary_file(exit_stack: ExitStack, path: str, data: bytes | Iterable[bytes], mode: int | None) -> str:
    """Write `data` to a hidden file beside `path` and return its path. `exit_stack` deletes the file on exit."""
    # Not a @contextmanager: the decorator would import contextlib in every hook, including those that only read.
    directory, file_name = os.path.split(path)
    temporary_path = os.path.join(directory, f"{_get_temporary_prefix(file_name)}{os.urandom(6).hex()}.tmp")
    exit_stack.callback(_remove_if_exists, temporary_path)
    # Set the mode at creation, or another user could open a private file before the chmod.
    creation_mode = 0o666 if mode is None else mode
    try:
        with open(temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, creation_mode)) as file:
            if mode is not None:
                os.chmod(temporary_path, mode)
            file.writelines([data] if isinstance(data, bytes) else data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    return temporary_path


def _remove_if_exists(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def _get_temporary_prefix(file_name: str) -> str:
    return ".whydone-" + (f"{crc32(os.fsencode(file_name)):08x}" if file_name else "")


def remove_temporary_files(directory: str, target_name: str = "") -> None:
    """Remove the temporary files that killed writers left in `directory`; with `target_name`, only that file's."""
    prefix = _get_temporary_prefix(target_name)
    for name in os.listdir(directory):
        if name.startswith(prefix) and name.endswith(".tmp"):
            os.unlink(os.path.join(directory, name))


def read_bytes(path: str, max_bytes: int = -1) -> bytes | None:
    """Return up to `max_bytes` of the file at `path`, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read(max_bytes)
    except FileNotFoundError, NotADirectoryError, IsADirectoryError:
        return None
    except PermissionError:
        if os.path.isdir(path):  # Windows has no IsADirectoryError
            return None
        raise


def decode_file_content(data: bytes, source_name: str) -> str:
    """Detect the encoding of `data` and return its text with LF line endings. `source_name` labels the error."""
    guess = chardet.detect(
        data,
        # On short Western European text, the legacy Mac and ISO code pages would outscore cp1252.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257"],  # so would the Baltic one, on English text with a word such as "naïve"
        max_bytes=max(len(data), 1),  # the result is only guaranteed to decode the bytes that were examined
        no_match_encoding=None,
    )
    text = data.decode(guess["encoding"]) if guess["encoding"] else "\0"
    # A wrong guess would garble the text in silence. Western text differs too little from ASCII to ever score highly.
    is_uncertain = guess["confidence"] < _MIN_ENCODING_CONFIDENCE and text != data.decode("cp1252", "replace")
    if is_uncertain or "\0" in text:
        raise WhydoneError(f"{source_name} is not text in a recognized encoding.", hint="Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_within(path: str, directory: str) -> bool:
    """Return whether `path` is `directory` or is below it, after resolving symlinks."""
    return (os.path.realpath(path) + os.sep).startswith(os.path.join(os.path.realpath(directory), ""))
