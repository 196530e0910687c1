"""A flat copy of the index's guard pattern keys, so that a tool call with no conflict opens no database.

Importing and opening SQLite would add half of Python's startup time to every edit and command of an agent.
"""

import os
from zlib import crc32

from whydone.filesystem import read_bytes, write_atomically
from whydone.index.database import get_cache_path
from whydone.index.scanner import get_fingerprint
lazy from whydone.index.reader import EntryIndex
lazy from whydone.index.schema import Label

_FILE_NAME = "patterns.table"
_BUCKET_COUNT = 2048
# Covers the model's time between two tool calls. Each prompt scans, as does the call after an agent edits an entry.
_MAX_SCAN_AGE_SECONDS = 30


class PatternTable:
    """The values of `Label.PATTERN`, hashed by their first word. In a bucket, a newline precedes each value."""

    def __init__(self, buckets: list[bytes]) -> None:
        self.buckets = buckets

    def select_keys(self, words: set[str]) -> list[str]:
        """Return the keys of the patterns that a text with these `words` may match."""
        candidate_keys, buckets = [], self.buckets
        for word in map(str.encode, ["*", *words]):
            if (bucket := buckets[crc32(word) % _BUCKET_COUNT]).find(word) >= 0:  # `in` is slower on bytes
                tails = bucket.split(b"\n%b " % word)[1:]
                candidate_keys += [(word + b" " + tail.partition(b"\n")[0]).decode() for tail in tails]
        joined_words = " ".join(words)
        return [
            key
            for key in candidate_keys
            if all(word in words or (word[0] == "*" and word[1:] in joined_words) for word in key.split())
        ]


def build_pattern_table(index: EntryIndex) -> PatternTable:
    buckets: list[list[bytes]] = [[] for _ in range(_BUCKET_COUNT)]
    for key in map(str.encode, index.list_label_values(Label.PATTERN)):
        buckets[crc32(key.partition(b" ")[0]) % _BUCKET_COUNT].append(b"\n" + key)
    return PatternTable([b"".join(keys) for keys in buckets])


def try_read_pattern_table(journal_directory: str) -> PatternTable | None:
    """Return the stored table, or None unless it was built from the entry files as they are now."""
    try:
        path = get_cache_path(journal_directory, _FILE_NAME)
        fingerprint, *buckets = ((read_bytes(path) if os.path.isfile(path) else None) or b"").split(b"\0")
    except OSError:
        return None
    if len(buckets) != _BUCKET_COUNT or fingerprint != get_fingerprint(journal_directory, _MAX_SCAN_AGE_SECONDS):
        return None
    return PatternTable(buckets)


def store_pattern_table(index: EntryIndex, table: PatternTable) -> None:
    try:
        path = get_cache_path(index.project.journal_directory, _FILE_NAME)
        write_atomically(path, b"\0".join([index.fingerprint, *table.buckets]))
    except OSError:  # the next call builds it again
        pass
