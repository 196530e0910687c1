"""Build and import Whyline records, and read the resulting journal."""

import json
import re
import sqlite3

from whydone.journal.parser import parse_entry

LISTS = {
    "files": ("memory_files", "file_path"),
    "tags": ("memory_tags", "tag"),
    "alternativesRejected": ("memory_alternatives", "value"),
    "risks": ("memory_risks", "value"),
    "followUps": ("memory_followups", "value"),
}


def create_whyline_database(path, *memories):
    """Create the database at `path` and return the open connection, so the rows stay in the write-ahead log."""
    connection = sqlite3.connect(path, isolation_level=None)
    keys = [key for key in memories[0] if key not in LISTS]
    columns = re.sub("([A-Z])", r"_\1", ", ".join(keys)).lower()
    connection.executescript(f"PRAGMA journal_mode = WAL; CREATE TABLE memories ({columns})")
    rows = [[memory.get(key) for key in keys] for memory in memories]
    connection.executemany(f"INSERT INTO memories VALUES ({','.join('?' * len(keys))})", rows)
    for key, (table, column) in LISTS.items():
        connection.execute(f"CREATE TABLE {table} (memory_id, {column})")
        rows = [(memory["id"], value) for memory in memories for value in memory.get(key, ())]
        connection.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
    return connection


def build_memory(memory_number, **fields):
    return {"id": f"mem_{memory_number}", "createdAt": "2026-01-02T03:04:05Z", "intent": "Same task"} | fields


def import_json(journal, export, *flags):
    return journal.run_whydone("import", "-", *flags, stdin=json.dumps(export))


def read_entry_files(repo):
    """Return the bytes of each entry file, keyed by entry id."""
    return {path.stem: path.read_bytes() for path in sorted(repo.root.glob(".whydone/2*.md"))}


def read_entries(repo):
    return {id: parse_entry(content.decode(), id) for id, content in read_entry_files(repo).items()}
