"""Import Whyline's SQLite database, memory.db."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from whydone.errors import WhydoneError
from whydone.formatting.whyline_schema import Memory
from whydone.importers.models import ImportBatch, ImportContext, check_source_size
from whydone.importers.whyline_records import convert_memories

FILE_NAME = "memory.db"
_MAX_COPY_ATTEMPTS = 5
_LIST_COLUMNS = {  # JSON key -> (table, column)
    "files": ("memory_files", "file_path"),
    "tags": ("memory_tags", "tag"),
    "alternativesRejected": ("memory_alternatives", "value"),
    "risks": ("memory_risks", "value"),
    "followUps": ("memory_followups", "value"),
}


def accepts_file(path: Path, content: bytes) -> bool:
    return content.startswith(b"SQLite format 3\0") and path.is_file()


def read_file(context: ImportContext, path: Path, content: bytes) -> ImportBatch:
    # Open a copy: in WAL mode, even a read-only connection creates and writes files next to the database.
    with tempfile.TemporaryDirectory(prefix="whydone-") as temporary_directory:
        try:
            with closing(sqlite3.connect(_copy_database(path.resolve(), Path(temporary_directory)))) as connection:
                memories = _read_memories(connection)
        except sqlite3.Error as error:
            raise WhydoneError(
                f"{path} is not a valid Whyline database ({error}).",
                hint="Import the output of `whyline export` instead.",
            ) from None
    return convert_memories(context, memories)


def _copy_database(database_path: Path, output_directory: Path) -> Path:
    """Copy a consistent snapshot of the database and its write-ahead log, and return the path of the copy."""

    def get_signatures() -> dict[Path, tuple[int, int]]:
        paths = (path for path in (database_path, Path(f"{database_path}-wal")) if path.exists())
        return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in paths}

    for _ in range(_MAX_COPY_ATTEMPTS):
        signatures, snapshot_directory = get_signatures(), Path(tempfile.mkdtemp(dir=output_directory))
        check_source_size(str(database_path), sum(size for size, _ in signatures.values()))
        for path in signatures:
            shutil.copyfile(path, snapshot_directory / path.name)
        if get_signatures() == signatures:
            return snapshot_directory / database_path.name
    raise WhydoneError(
        f"{database_path} was modified during each of {_MAX_COPY_ATTEMPTS} attempts to copy it.",
        hint="Stop Whyline's MCP server, and import again.",
    )


def _read_memories(connection: sqlite3.Connection) -> list[Memory]:
    """Return the rows in the format of Whyline's JSON export, newest first."""
    connection.text_factory = lambda content: content.decode(errors="replace")
    cursor = connection.execute("SELECT * FROM memories ORDER BY created_at DESC")
    keys = [_convert_to_camel_case(column[0]) for column in cursor.description]
    memories = [dict(zip(keys, row, strict=True)) for row in cursor]
    memories_by_id = {memory.get("id"): memory for memory in memories}
    for key, (table, column) in _LIST_COLUMNS.items():
        for memory_id, value in connection.execute(f"SELECT memory_id, {column} FROM {table} ORDER BY rowid"):
            memories_by_id.get(memory_id, {}).setdefault(key, []).append(value)
    return memories


def _convert_to_camel_case(column_name: str) -> str:
    first_word, *other_words = column_name.split("_")
    return first_word + "".join(map(str.capitalize, other_words))
