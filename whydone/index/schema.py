"""The entry index's tables, and what they store for an entry: its fields, its terms and its `label:value` keys."""

import marshal
lazy import sqlite3
lazy from collections.abc import Callable

from whydone.records import Record
lazy from whydone.git.commits import CommitRef
lazy from whydone.journal.entry import Entry

# A file that cannot be parsed has an empty `date` and an `error`. `triples` is an int array of
# (doc id, header weight, body count).
SCHEMA = """
CREATE TABLE files (doc_id INTEGER PRIMARY KEY, name BLOB UNIQUE, signature INT, date TEXT, created TEXT, error BLOB);
CREATE INDEX by_age ON files (date, created, name);
CREATE TABLE entries (doc_id INTEGER PRIMARY KEY, fields BLOB);
CREATE TABLE postings (key BLOB, triples BLOB);
CREATE INDEX by_key ON postings (key);
CREATE TABLE derived (kind TEXT, doc_id INT, value BLOB, PRIMARY KEY (kind, doc_id))
"""
DELETED_RANK = -1  # the rank of a doc id whose file was deleted, was replaced or cannot be parsed
HEADER_WEIGHT_SCALE = 100  # header weights are stored as integers, in hundredths


class Label:
    """The kinds of exact value that entries can be looked up by. Not an enum: hooks cannot afford that import."""

    STATUS = "status"
    TAG = "tag"
    SUPERSEDES = "supersedes"
    AMENDS = "amends"
    PATTERN = "pattern"  # the words that a guard pattern requires, each followed by a space
    FILE = "file"
    DIRECTORY = "dir"
    GLOB = "glob"
    MENTION = "mention"  # a word of the body that may be a path
    COMMIT = "commit"
    AUTHOR_TIME = "authored"
    UNDATED = "undated"  # the SHA of a commit that has no recorded author time
    PATCH_ID = "patch"
    BLOB = "blob"
    ORIGIN = "origin"
    # Flags, which have no value.
    SUPERSEDES_ITSELF = "supersedes-itself"
    PINNED = "pinned"
    FROM_COMMIT = "from-commit"  # imported from a commit message
    OPEN_FOLLOW_UPS = "open-follow-ups"


class DerivedValue(Record):
    """A string that is computed from each entry file and cached until the file changes."""

    kind: str
    compute: Callable[[str, Entry | None], str]  # takes the entry id, and the entry if the file can be parsed


def dump_entry(entry: Entry) -> bytes:
    """Serialize `entry` with marshal, which is built in. Only a cache file that whydone wrote itself is ever read."""
    return marshal.dumps(vars(entry) | {"commits": [vars(commit) for commit in entry.commits]})


def load_entry(connection: sqlite3.Connection, doc_id: int) -> Entry:
    fields = marshal.loads(connection.execute("SELECT fields FROM entries WHERE doc_id = ?", (doc_id,)).fetchone()[0])
    fields["commits"] = tuple(CommitRef(**commit) for commit in fields["commits"])
    return Entry(**fields)


def build_label_key(label: str, value: str | int = "") -> str:
    """Return the index key of a `Label` and its value. Terms contain no colon, so the two never collide."""
    if isinstance(value, int):
        return f"{label}:{value:012}"  # padded, so that keys sort numerically
    return f"{label}:{value.casefold() if label == Label.TAG else value}"
