"""Select the importer for a file, a directory or stdin."""

import os
import sys
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from whydone.errors import WhydoneError
from whydone.importers import json_export, whyline_database
from whydone.importers.adr import importer as adr_importer
from whydone.importers.models import MAX_SOURCE_BYTES, ImportBatch, ImportContext, check_source_size

_CHUNK_BYTES = 1 << 20
# Each module defines `accepts_file(path, content)` and `read_file(context, path, content)`. The first match is used.
_FILE_IMPORTERS = (whyline_database, adr_importer, json_export)


def read_source(context: ImportContext, source: str) -> ImportBatch:
    """Read `source`, which is a path or "-" for stdin."""
    path = Path(os.path.expanduser(source))
    if source == "-":
        path, content = Path("stdin"), _read_up_to_limit(sys.stdin.buffer)
    elif not path.exists():
        raise WhydoneError(f"No such file or directory: {source}.", hint="Check the SOURCE path.")
    elif path.is_dir():
        database_path = path / whyline_database.FILE_NAME
        if database_path.is_file():
            return read_source(context, str(database_path))
        return adr_importer.read_directory(context, path)
    else:
        check_source_size(source, path.stat().st_size)
        with path.open("rb") as file:
            content = _read_up_to_limit(file)
    check_source_size(str(path), len(content))  # the size of a pipe is unknown until it is read
    for importer in _FILE_IMPORTERS:
        if importer.accepts_file(path, content):
            batch: ImportBatch = importer.read_file(context, path, content)
            return batch
    raise WhydoneError(
        f"{path} has an unsupported format.",
        hint="Pass a JSON export, Whyline's memory.db, or an ADR (.md, .adoc or .rst).",
    )


def _read_up_to_limit(file: BinaryIO) -> bytes:
    """Read `file` until EOF, or until more than `MAX_SOURCE_BYTES` have been read."""
    buffer = BytesIO()  # `file.read(MAX_SOURCE_BYTES)` would allocate that much memory for any file
    while buffer.tell() <= MAX_SOURCE_BYTES and (chunk := file.read(_CHUNK_BYTES)):
        buffer.write(chunk)
    return buffer.getvalue()
