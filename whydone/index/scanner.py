"""Detect changed entry files from their stat signatures. Every warm query pays this cost once per entry."""

import os
import time
from zlib import crc32
lazy from collections.abc import Callable

from whydone.filesystem import read_bytes, write_atomically
from whydone.index.database import CACHE_DIRECTORY_NAME, ensure_cache_directory
from whydone.records import Record
lazy from whydone.journal.entry import filter_entry_names
lazy from whydone.processes import Worker, get_max_process_count

RECENT_SCAN_SECONDS = 2
_MAX_ALWAYS_SCANNED_COUNT = 2000  # a scan takes 3.5 ms for each 1,000 entries
_MIN_PREFETCH_DIRECTORY_BYTES = 150_000  # about 2,000 entries on ext4
UNSTABLE_SIGNATURE = 0  # matches no file
_TIMESTAMP_RESOLUTION_SECONDS = 0.02
_COARSE_TIMESTAMP_RESOLUTION_SECONDS = 2  # on old file systems

type _ScanSummary = tuple[float, int, int, bytes]  # start time, directory signature, file count and fingerprint

_workers_by_directory: dict[str, Worker] = {}


class DirectoryScan(Record):
    names: list[str]
    signatures: list[int]

    @property
    def fingerprint(self) -> bytes:
        return b"%d %d" % (crc32(os.fsencode("/".join(self.names))), hash(tuple(self.signatures)))


def scan_journal(journal_directory: str) -> DirectoryScan:
    while True:
        names = filter_entry_names(os.listdir(journal_directory))
        try:
            return DirectoryScan(names=names, signatures=_read_signatures(journal_directory, names))
        except FileNotFoundError:  # deleted between listdir and lstat
            continue


def get_fingerprint(journal_directory: str, max_scan_age: float = 0) -> bytes:
    """Return a value that changes with any entry file.

    A large journal whose directory is unchanged is not scanned again within `max_scan_age` seconds.
    """
    path, last_scan = _get_last_scan_path(journal_directory), b""
    try:
        if os.path.isfile(path) and not os.path.islink(path):
            last_scan = read_bytes(path, 1000) or b""
            signature, _, fingerprint = last_scan.partition(b"\n")
            is_recent = abs(time.time() - os.path.getmtime(path)) < max_scan_age
            if is_recent and signature == b"%d" % get_signature(journal_directory):
                return fingerprint
    except OSError:
        pass
    worker = _workers_by_directory.pop(journal_directory, None)
    summary: _ScanSummary = (worker and worker.read_result()) or _summarize_journal(journal_directory)
    scan_time, directory_signature, file_count, fingerprint = summary
    if file_count > _MAX_ALWAYS_SCANNED_COUNT:
        try:
            ensure_cache_directory(journal_directory)
            if last_scan != (content := b"%d\n%b" % (directory_signature, fingerprint)):
                write_atomically(path, content)
            os.utime(path, (scan_time, scan_time))
        except OSError:  # the next call scans again
            pass
    return fingerprint


def is_large_journal(journal_directory: str) -> bool:
    """Return whether a scan takes long enough to run concurrently with other work."""
    return os.path.isdir(journal_directory) and os.path.getsize(journal_directory) > _MIN_PREFETCH_DIRECTORY_BYTES


def call_with_prefetched_scan[T](journal_directory: str, function: Callable[[], T]) -> T:
    """Call `function`, which must not write entries. Another process scans a large journal while it imports."""
    if not (is_large_journal(journal_directory) and get_max_process_count() > 1):
        return function()
    worker = _workers_by_directory[journal_directory] = Worker(map(_summarize_journal, [journal_directory]))
    try:
        return function()
    finally:
        _workers_by_directory.pop(journal_directory, None)
        worker.close()


def has_prefetched_scan(journal_directory: str) -> bool:
    """Return whether `get_fingerprint` has yet to read the result of `call_with_prefetched_scan`."""
    return journal_directory in _workers_by_directory


def _summarize_journal(journal_directory: str) -> _ScanSummary:
    start_time, directory_signature = time.time(), get_signature(journal_directory)
    scan = scan_journal(journal_directory)
    return start_time, directory_signature, len(scan.names), scan.fingerprint


def discard_last_scan(journal_directory: str) -> None:
    """Make the next `get_fingerprint` scan. Call this after an in-place edit, which leaves the directory unchanged."""
    try:
        ensure_cache_directory(journal_directory)  # rejects a link, through which this would delete another file
        os.unlink(_get_last_scan_path(journal_directory))
    except OSError:
        pass


def _get_last_scan_path(journal_directory: str) -> str:
    return os.path.join(journal_directory, CACHE_DIRECTORY_NAME, "last-scan")


def get_signature(path: str) -> int:
    return _compute_signature(os.lstat(path))


def get_stable_signature(path: str) -> int:
    """Return a signature that any later write to `path` invalidates. Read the file after this call.

    Two writes within one clock tick get the same timestamp, so this sleeps until the tick has ended.
    """
    stat_result = os.lstat(path)
    change_time_ns = max(stat_result.st_mtime_ns, stat_result.st_ctime_ns)
    age_seconds = time.time() - change_time_ns / 1e9
    if change_time_ns % 10**9 == 0 and abs(age_seconds) < _COARSE_TIMESTAMP_RESOLUTION_SECONDS:
        return UNSTABLE_SIGNATURE
    if abs(age_seconds) < _TIMESTAMP_RESOLUTION_SECONDS:
        time.sleep(_TIMESTAMP_RESOLUTION_SECONDS - age_seconds)
    return _compute_signature(stat_result)


def _compute_signature(stat_result: os.stat_result) -> int:
    return hash((stat_result.st_mtime_ns, stat_result.st_ctime_ns, stat_result.st_size))


def _read_signatures(directory: str, names: list[str]) -> list[int]:
    if os.stat not in os.supports_dir_fd:
        return [get_signature(os.path.join(directory, name)) for name in names]
    directory_fd, lstat = os.open(directory, os.O_RDONLY), os.lstat
    try:  # lstat is a third faster with `dir_fd` than with full paths
        return [_compute_signature(lstat(name, dir_fd=directory_fd)) for name in names]
    finally:
        os.close(directory_fd)
