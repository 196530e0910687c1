"""The lock that serializes a journal's writers. Readers never take it."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

lazy from filelock import SoftFileLock, Timeout, lock_descriptor, unlock_descriptor

from whydone.errors import WhydoneError
from whydone.filesystem import remove_temporary_files
from whydone.index.database import WRITE_LOCK_FILE_NAME, ensure_cache_directory
from whydone.project.discovery import Project

_LOCK_TIMEOUT_SECONDS = 120
_POLL_INTERVAL_SECONDS = 0.01
_UNSUPPORTED_ERROR_CODES = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def acquire_write_lock(project: Project) -> Iterator[None]:
    """Hold the lock, and delete the temporary files of killed writers, which `git add` would otherwise stage."""
    with ExitStack() as exit_stack:
        descriptor = _open_lock_descriptor(project.journal_directory)
        exit_stack.callback(os.close, descriptor)
        deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
        while not _try_acquire_lock(exit_stack, descriptor, project.journal_directory):
            if time.monotonic() > deadline:
                raise WhydoneError(
                    f"Timed out after {_LOCK_TIMEOUT_SECONDS} s waiting for the write lock on "
                    f"{project.journal_directory}.",
                    hint="Retry when the other whydone process exits.",
                )
            time.sleep(_POLL_INTERVAL_SECONDS)
        remove_temporary_files(project.journal_directory)
        yield


def _try_acquire_lock(exit_stack: ExitStack, descriptor: int, journal_directory: str) -> bool:
    """Return False if another writer holds the lock. `exit_stack` releases it."""
    try:
        if is_acquired := lock_descriptor(descriptor, blocking=False):
            exit_stack.callback(unlock_descriptor, descriptor)
        return is_acquired
    except OSError as error:
        if error.errno not in _UNSUPPORTED_ERROR_CODES:
            raise
    # The file system has no locks, like NFS without its lock daemon, so the existence of a file is the lock.
    lock_path = os.path.join(ensure_cache_directory(journal_directory), WRITE_LOCK_FILE_NAME + ".pid")
    try:
        exit_stack.enter_context(SoftFileLock(lock_path, blocking=False))
    except Timeout:
        return False
    return True


def _open_lock_descriptor(journal_directory: str) -> int:
    """Open the directory itself: every writer can, even if the cache directory or `.git` is read-only."""
    if sys.platform == "win32":  # Windows cannot lock a directory
        lock_path = os.path.join(ensure_cache_directory(journal_directory), WRITE_LOCK_FILE_NAME)
        return os.open(lock_path, os.O_RDWR | os.O_CREAT)
    return os.open(journal_directory, os.O_RDONLY)
