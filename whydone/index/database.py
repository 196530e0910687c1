"""Disposable SQLite files in `.whydone/.cache/`. Query results are the same with or without them.

A file is used only if this version created it for this directory and no other program has modified it: every write
ends by setting a sentinel mtime. Any other file is never read. If no file is usable, the same database is built in
memory.
"""

import os
import time
from zlib import crc32
lazy import _sqlite3 as sqlite3  # the package adds only date adapters, and a millisecond of imports
lazy from collections.abc import Callable

from whydone import __version__
from whydone.filesystem import write_atomically
lazy from whydone.errors import WhydoneError

CACHE_DIRECTORY_NAME = ".cache"
WRITE_LOCK_FILE_NAME = "write.lock"
_FORMAT_VERSION = 8  # increment when the stored data changes and `__version__` does not
_SENTINEL_MTIME_NS = 1_000_000_000 * 10**9
_MAX_UNUSED_SECONDS = 7 * 86400


class _CorruptCacheError(Exception):
    """A database file does not have the sentinel mtime."""


def open_cache(
    journal_directory: str,
    name: str,
    *,
    schema: str,
    is_current: Callable[[sqlite3.Connection], bool],
    update: Callable[[sqlite3.Connection], None],
    timeout: float,
) -> sqlite3.Connection:
    """Return a connection in a read transaction, calling `update` first if `is_current` is false.

    Wait up to `timeout` seconds for the lock, then use an in-memory database.
    """
    schema = f"CREATE TABLE metadata (name TEXT PRIMARY KEY, value);{schema}"
    for _attempt in range(2):
        try:
            path = get_cache_path(journal_directory, name + ".sqlite")
            try:
                return _open_database_file(path, schema, is_current, update, timeout)
            except (_CorruptCacheError, sqlite3.DatabaseError) as error:
                if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
                    break
                os.unlink(path)
        except OSError:
            break
    connection = sqlite3.connect(":memory:")
    connection.executescript(schema)
    update(connection)
    return connection


def discard_corrupt_cache(journal_directory: str, error: object) -> None:
    """If `error` reports corruption, delete the databases and raise WhydoneError.

    A disk error can corrupt a file without changing its mtime, so only a query that reads the bad page detects it.
    """
    if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_IOERR):
        cache_directory = ensure_cache_directory(journal_directory)
        for file in os.scandir(cache_directory):
            if file.name.endswith(".sqlite"):
                os.unlink(file)
        message = f"The cache in {cache_directory} was corrupt and has been deleted."
        raise WhydoneError(message, hint="Run the command again.") from None


def ensure_cache_directory(journal_directory: str) -> str:
    """Create and return the cache directory. It has its own .gitignore, because the journal's may not list it."""
    cache_directory = os.path.join(journal_directory, CACHE_DIRECTORY_NAME)
    if os.path.islink(cache_directory):
        raise NotADirectoryError(cache_directory)
    gitignore_path = os.path.join(cache_directory, ".gitignore")
    if not os.path.exists(gitignore_path):
        try:
            os.mkdir(cache_directory)
        except FileExistsError:
            pass
        write_atomically(gitignore_path, b"*\n")
    return cache_directory


def read_metadata(connection: sqlite3.Connection, name: str) -> bytes:
    row = connection.execute("SELECT value FROM metadata WHERE name = ?", (name,)).fetchone()
    return row[0] if row else b""


def write_metadata(connection: sqlite3.Connection, **values: bytes) -> None:
    connection.executemany("REPLACE INTO metadata VALUES (?, ?)", values.items())


def encode_text(text: str) -> bytes:
    """Encode `text` losslessly. SQLite's TEXT type rejects the lone surrogates in undecodable file names."""
    return text.encode("utf-8", "surrogatepass")


def decode_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def get_cache_path(journal_directory: str, name: str) -> str:
    """Return the path of the cache file `name`. It depends on the version, so that several versions can coexist."""
    cache_directory = ensure_cache_directory(journal_directory)
    cache_key = f"{cache_directory} {os.stat(cache_directory).st_ino} {__version__} {_FORMAT_VERSION}"
    prefix = f"{crc32(encode_text(cache_key)):08x}"
    path = os.path.join(cache_directory, f"{prefix}-{name}")
    if os.path.islink(path):
        os.unlink(path)
    return path


def _remove_unused_databases(path: str) -> None:
    """Delete the databases of other versions and directories beside `path` that were not used recently."""
    cache_directory, name = os.path.split(path)
    for file in os.scandir(cache_directory):
        if file.name.endswith((".sqlite", ".table")) and not file.name.startswith(name.partition("-")[0]):
            try:
                stat_result = file.stat(follow_symlinks=False)  # its mtime is the sentinel
                if time.time() - max(stat_result.st_atime, stat_result.st_ctime) > _MAX_UNUSED_SECONDS:
                    os.unlink(file)
            except OSError:  # another process has deleted it or, on Windows, has it open
                continue


def _open_database_file(
    path: str,
    schema: str,
    is_current: Callable[[sqlite3.Connection], bool],
    update: Callable[[sqlite3.Connection], None],
    timeout: float,
) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=timeout, isolation_level=None)
    try:
        _begin_read_transaction(connection)
        if not (_has_trusted_content(path) and is_current(connection)):
            connection.execute("ROLLBACK")
            # No rollback journal is needed: an interrupted write leaves the file without the sentinel mtime.
            connection.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE; PRAGMA locking_mode=EXCLUSIVE")
            for statement in () if _has_trusted_content(path) else schema.split(";"):
                connection.execute(statement)
            _remove_unused_databases(path)
            update(connection)
            connection.execute("COMMIT")
            os.utime(path, ns=(_SENTINEL_MTIME_NS, _SENTINEL_MTIME_NS))
            connection.executescript("PRAGMA locking_mode=NORMAL; PRAGMA user_version")  # the read releases the lock
            _begin_read_transaction(connection)
            _has_trusted_content(path)
    except BaseException:
        connection.close()
        raise
    return connection


def _begin_read_transaction(connection: sqlite3.Connection) -> None:
    connection.executescript("BEGIN; PRAGMA user_version")  # the read acquires the shared lock


def _has_trusted_content(path: str) -> bool:
    """Return whether `path` has content. Raise _CorruptCacheError if it has content but not the sentinel mtime.

    The caller must hold a lock, so that no writer is between its commit and its mtime update.
    """
    stat_result = os.stat(path)
    if stat_result.st_size and stat_result.st_mtime_ns != _SENTINEL_MTIME_NS:
        raise _CorruptCacheError
    return stat_result.st_size > 0
