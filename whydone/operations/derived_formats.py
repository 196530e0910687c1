"""Format INDEX.md and manifest.json, byte for byte as the Node whydone does, except that HTML is escaped."""

import json

from whydone.journal.entry import Entry
from whydone.journal.markdown_escaping import escape_active_content
from whydone.journal.sections import HEADINGS, split_sections
from whydone.text import collapse_whitespace

_INDEX_HEADER = "| date | slug | task | tags | files |\n|------|------|------|------|-------|\n"
_MAX_ROW_FILE_COUNT = 3


def format_index(rows: list[str]) -> str:
    return _INDEX_HEADER + "".join(rows)


def format_index_row(entry: Entry) -> str:
    omitted_count = len(entry.files) - _MAX_ROW_FILE_COUNT
    files = [*entry.files[:_MAX_ROW_FILE_COUNT], *([f"+{omitted_count}"] if omitted_count > 0 else [])]
    cells = (entry.date, entry.slug, entry.task, ", ".join(entry.tags), ", ".join(files))
    row = "| " + " | ".join(collapse_whitespace(cell).replace("|", "\\|") for cell in cells) + " |\n"
    return escape_active_content(_INDEX_HEADER + row).removeprefix(_INDEX_HEADER)


def format_manifest(items: list[str]) -> str:
    return "[\n" + ",\n".join(items) + "\n]" if items else "[]"


def format_manifest_item(entry: Entry, superseded_by: tuple[str, ...] = (), *, has_parse_error: bool = False) -> str:
    """Return `entry` as a JSON object, indented as an element of the manifest's array."""
    section_kinds = {section.kind for section in split_sections(entry.body)} - {"intent"}  # Node has no such section
    item = {
        "id": entry.id,
        "date": entry.date,
        "slug": entry.slug,
        "task": entry.task,
        "status": entry.status,
        "tags": entry.tags,
        "files": entry.files,
        "links": entry.links,
        "supersedes": entry.supersedes,
        "_sections": [f"## {heading}" for kind, heading in HEADINGS.items() if kind in section_kinds],
        "_parseError": has_parse_error,
        "_supersededBy": superseded_by,
    }
    return json.dumps([item], indent=2, ensure_ascii=False)[2:-2]
