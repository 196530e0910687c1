"""Per-session hook state: a directory of empty marker files in the project's state directory.

File creation is atomic, so exactly one of two concurrent hooks creates a marker and emits output.
"""

import os
import time
from zlib import adler32, crc32
lazy import shutil

from whydone.filesystem import read_bytes
from whydone.project.discovery import Project, get_user_state_directory
from whydone.text import encode_utf8
lazy from whydone.journal.dates import SECONDS_PER_DAY

_RETENTION_DAYS = 14
_DEFERRED_FILE_NAME = "deferred"


class MarkerKind:
    """Prefixes of marker file names. Each `HookEvent.source` is one too. Not an Enum, which is slow to import."""

    STARTED = "started"
    SHOWN = "shown"
    REMINDED = "reminded"
    DENIED = "denied"


class Session:
    def __init__(self, project: Project, session_id: str) -> None:
        self._sessions_directory = os.path.join(project.state_directory, "sessions")
        if not _is_writable(self._sessions_directory):  # a read-only checkout
            self._sessions_directory = os.path.join(get_user_state_directory(), "sessions")
            session_id = f"{project.state_directory} {session_id}"
        self._directory = os.path.join(self._sessions_directory, _hash_text(session_id))

    def try_create_marker(self, kind: str, key: str = "") -> bool:
        """Atomically create the marker file for (`kind`, `key`). Return False if it already exists.

        If nothing can be written, notes are repeated, but a denial or a reminder, which would never end, is not sent.
        """
        try:
            if not os.path.isdir(self._directory):
                os.makedirs(self._directory, exist_ok=True)
            os.close(os.open(self._get_marker_path(kind, key), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666))
        except FileExistsError:
            return False
        except OSError:
            return kind not in (MarkerKind.DENIED, MarkerKind.REMINDED)
        return True

    def touch_marker(self, kind: str, key: str) -> None:
        """Create the marker, or set its time to now."""
        if not self.try_create_marker(kind, key) and os.access(path := self._get_marker_path(kind, key), os.W_OK):
            os.utime(path)

    def get_marker_time(self, kind: str, key: str = "") -> float:
        """Return the marker's mtime, which is comparable with those of other files, or 0 if it does not exist."""
        path = self._get_marker_path(kind, key)
        return os.stat(path).st_mtime if os.path.exists(path) else 0

    def count_markers(self, kind: str) -> int:
        return len(self._list_marker_names(kind))

    def delete_markers(self, kind: str) -> None:
        for file_name in self._list_marker_names(kind):
            os.unlink(os.path.join(self._directory, file_name))

    def defer_text(self, text: str) -> None:
        """Store `text` for the next hook of this session that can add context."""
        os.makedirs(self._directory, exist_ok=True)
        with open(os.path.join(self._directory, _DEFERRED_FILE_NAME), "ab") as file:
            file.write(encode_utf8(text + "\n"))

    def pop_deferred_text(self) -> str:
        if content := read_bytes(path := os.path.join(self._directory, _DEFERRED_FILE_NAME)):
            os.unlink(path)
        return (content or b"").decode().strip()

    def delete_expired_sessions(self) -> None:
        for directory in os.scandir(self._sessions_directory) if os.path.isdir(self._sessions_directory) else ():
            if time.time() - directory.stat().st_mtime > _RETENTION_DAYS * SECONDS_PER_DAY:
                shutil.rmtree(directory.path, ignore_errors=True)

    def _list_marker_names(self, kind: str) -> list[str]:
        file_names = os.listdir(self._directory) if os.path.isdir(self._directory) else []
        return [file_name for file_name in file_names if file_name.startswith(kind + ".")]

    def _get_marker_path(self, kind: str, key: str) -> str:
        return os.path.join(self._directory, f"{kind}.{_hash_text(key)}")


def _is_writable(directory: str) -> bool:
    """Return whether files can be created in `directory`, which need not exist yet."""
    while not os.path.exists(directory) and directory != os.path.dirname(directory):
        directory = os.path.dirname(directory)
    return os.access(directory, os.W_OK)


def _hash_text(text: str) -> str:
    """Hash `text` to a safe file name. hashlib is slow to import, and a forged collision gains nothing."""
    encoded_text = text.encode("utf-8", "surrogatepass")
    return f"{crc32(encoded_text):08x}{adler32(encoded_text):08x}"
