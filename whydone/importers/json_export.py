"""Import a JSON export of whydone or Whyline: an envelope, a list of memories, or a single memory."""

import copy
import json
from pathlib import Path

from whydone.errors import WhydoneError
from whydone.filesystem import decode_file_content
from whydone.formatting.whyline_schema import SCHEMA_VERSION
from whydone.importers.models import ImportBatch, ImportContext
from whydone.importers.whyline_records import convert_memories

_BOM_AND_WHITESPACE_BYTES = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


def accepts_file(path: Path, content: bytes) -> bool:
    prefix = content[:1000].lstrip(_BOM_AND_WHITESPACE_BYTES)
    return path.suffix.lower() == ".json" or prefix.startswith((b"{", b"["))


def read_file(context: ImportContext, path: Path, content: bytes) -> ImportBatch:
    try:
        export = json.loads(decode_file_content(content, str(path)))
    except (ValueError, RecursionError) as error:
        raise WhydoneError(f"{path} is not valid JSON ({error}).", hint="Export it again.") from None
    envelope = export if isinstance(export, dict) else {"memories": export}
    memories = envelope.get("memories", [export] if "createdAt" in envelope else None)
    if (schema_version := envelope.get("schemaVersion")) not in (None, SCHEMA_VERSION, str(SCHEMA_VERSION)):
        raise WhydoneError(
            f"{path} has the unsupported `schemaVersion` {schema_version!r:.40}; expected {SCHEMA_VERSION}.",
            hint="Update whydone to import it.",
        )
    if not isinstance(memories, list):
        raise WhydoneError(
            f"{path} has no list of `memories`.", hint="Pass the output of `whydone export` or `whyline export`."
        )
    batch = convert_memories(context, memories)
    return copy.replace(batch, is_private=batch.is_private or envelope.get("private") is True)
