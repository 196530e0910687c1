import errno
import subprocess
import sys

import pytest

from whydone.errors import WhydoneError
from whydone.operations import write_lock
from whydone.project.discovery import find_project


@pytest.fixture
def project_without_locks(journal, monkeypatch):
    def raise_no_locks(*args, **kwargs):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", raise_no_locks)
    monkeypatch.setattr(write_lock, "_LOCK_TIMEOUT_SECONDS", 0.1)
    return find_project(str(journal.root))


def test_write_lock_excludes_second_writer_when_file_system_has_no_locks(project_without_locks):
    for _ in range(2):
        with write_lock.acquire_write_lock(project_without_locks), pytest.raises(WhydoneError, match="Timed out"):
            write_lock.acquire_write_lock(project_without_locks).__enter__()


def test_write_lock_recovers_from_killed_writer_when_file_system_has_no_locks(project_without_locks, journal):
    lock_path = journal.root / ".whydone/.cache/write.lock.pid"
    script = "import filelock, os, sys; lock = filelock.SoftFileLock(sys.argv[1]); lock.acquire(); os._exit(0)"
    subprocess.run([sys.executable, "-c", script, lock_path], check=True)
    assert lock_path.exists()
    with write_lock.acquire_write_lock(project_without_locks):
        pass
    assert not lock_path.exists()
