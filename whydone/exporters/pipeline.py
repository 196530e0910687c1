"""Select and redact entries, and stream them as one JSON, Markdown or HTML document."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from whydone.errors import EntryNotFoundError
from whydone.exporters.html.page import iter_page_chunks
from whydone.exporters.html.page_index import build_page_index
from whydone.filesystem import read_bytes
from whydone.formatting.whyline_schema import SCHEMA_VERSION, compute_repo_id, serialize_memory
from whydone.journal.body import close_fences
from whydone.journal.entry import Entry, UnparsedFile
from whydone.journal.markdown_escaping import escape_active_content, escape_workflow_commands
from whydone.journal.parser import parse_entry, read_entry_text
from whydone.journal.sections import iter_unfenced_lines, parse_heading
from whydone.journal.serializer import redact_entry
from whydone.project.discovery import Project
from whydone.search.engine import SearchEngine
from whydone.search.query import Filters
from whydone.text import encode_utf8, strip_control_characters

type _EntryFiles = Iterable[tuple[Entry, str]]  # (entry, redacted text of its file)
type _SuccessorIds = dict[str, list[str]]  # each exported id, in order -> ids of the entries that supersede it

_MARKDOWN_TITLE_PREFIX = "# Decision journal of "
_MAX_HEADER_BYTES = 2048
_EXPORT_HEADER_PATTERN = re.compile(
    rf"""\{{\s*"schemaVersion": \d+,\s*"private":|{_MARKDOWN_TITLE_PREFIX}|<!doctype html>.* · whydone</title>""",
    re.DOTALL,
)


@dataclass(frozen=True)
class ExportResult:
    chunks: Iterator[bytes]  # generated lazily, so that a large export is never held in memory
    entry_count: int
    unparsed_files: list[UnparsedFile]
    redacted_ids: list[str]  # complete only after `chunks` is exhausted


def export_entries(
    project: Project,
    filters: Filters,
    output_format: str,
    track_progress: Callable[[Sequence[str], str], Iterable[str]],
) -> ExportResult:
    """Export the entries that match `filters`, newest first. `output_format` is a key of `FORMATTERS`."""
    with SearchEngine(project) as engine:
        index = engine.index
        filtered_doc_ids = engine.apply_filters(filters)
        doc_ids = index.sort_newest_first(index.doc_ids if filtered_doc_ids is None else filtered_doc_ids)
        entry_ids = [index.get_entry_id(doc_id) for doc_id in doc_ids]
        successor_ids = {
            entry_id: [*map(index.get_entry_id, index.find_superseders(entry_id))]
            if doc_id in index.superseded_doc_ids
            else []
            for doc_id, entry_id in zip(doc_ids, entry_ids, strict=True)
        }
        unparsed_files = index.list_unparsed_files()
    redacted_ids = []

    def iter_entry_files() -> Iterator[tuple[Entry, str]]:
        for entry_id in track_progress(entry_ids, "Exporting"):
            try:
                # A handwritten entry has never been redacted, and an export is likely to be shared.
                file_text, secrets = redact_entry(read_entry_text(project.get_entry_path(entry_id)))
            except EntryNotFoundError:
                continue
            if secrets:
                redacted_ids.append(entry_id)
            yield parse_entry(file_text, entry_id), file_text

    text_chunks = FORMATTERS[output_format](project, iter_entry_files(), successor_ids)
    return ExportResult(map(encode_utf8, text_chunks), len(entry_ids), unparsed_files, redacted_ids)


def is_export_file(path: str) -> bool:
    """Return whether the file at `path` starts like an export in any format."""
    header = (read_bytes(path, _MAX_HEADER_BYTES) or b"").decode("utf-8-sig", "replace")
    return _EXPORT_HEADER_PATTERN.match(header) is not None


def _iter_json_chunks(project: Project, entry_files: _EntryFiles, successor_ids: _SuccessorIds) -> Iterator[str]:
    repo_fields = {"repoId": compute_repo_id(project), "repoName": os.path.basename(project.root)}
    yield f'{{"schemaVersion": {SCHEMA_VERSION}, "private": {json.dumps(project.is_private)}, "memories": ['
    for index, (entry, file_text) in enumerate(entry_files):
        memory = serialize_memory(entry, file_text, successor_ids[entry.id]) | repo_fields
        # ASCII output survives redirection in any shell, PowerShell included, and contains no control characters.
        yield (",\n" if index else "\n") + json.dumps(memory, indent=2, ensure_ascii=True)
    yield "\n]}\n"


def _iter_markdown_chunks(project: Project, entry_files: _EntryFiles, successor_ids: _SuccessorIds) -> Iterator[str]:
    yield _escape_markdown(f"{_MARKDOWN_TITLE_PREFIX}{os.path.basename(project.root)}\n")
    for entry, _ in entry_files:
        yield _escape_markdown(f"\n{_format_markdown_entry(entry, successor_ids[entry.id])}\n")


def _escape_markdown(markdown: str) -> str:
    return escape_active_content(escape_workflow_commands(strip_control_characters(markdown)))


def _format_markdown_entry(entry: Entry, superseded_by: list[str]) -> str:
    metadata = {
        "Id": [entry.id],
        "Date": [entry.date],
        "Status": ["superseded" if superseded_by else entry.status],
        "Superseded by": superseded_by,
        "Supersedes": entry.supersedes,
        "Tags": entry.tags,
        "Files": [f"`{path}`" for path in entry.files],
        "Commits": [commit.sha[:12] for commit in entry.commits],
        "Links": entry.links,
    }
    lines = entry.body.split("\n")
    for line_index, line in list(iter_unfenced_lines(lines)):
        level, heading = parse_heading(line)
        if level:
            lines[line_index] = f"{'#' * min(max(level + 1, 3), 6)} {heading}"
    metadata_list = "\n".join(f"- {name}: {', '.join(values)}" for name, values in metadata.items() if values)
    return "\n\n".join([f"## {entry.task}", metadata_list, close_fences("\n".join(lines))]).rstrip()


def _iter_html_chunks(project: Project, entry_files: _EntryFiles, successor_ids: _SuccessorIds) -> Iterator[str]:
    page_index = build_page_index(project, list(successor_ids))
    yield from iter_page_chunks(os.path.basename(project.root), (entry for entry, _ in entry_files), page_index)


FORMATTERS = {"json": _iter_json_chunks, "md": _iter_markdown_chunks, "html": _iter_html_chunks}
