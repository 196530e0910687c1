"""Find a file's entries while the index is being built. Searching bytes is many times faster than parsing them."""

import os

from whydone.errors import WhydoneError
from whydone.filesystem import read_bytes
from whydone.journal.entry import Entry, filter_entry_names
from whydone.journal.file_patterns import normalize_path
from whydone.journal.parser import read_entry
from whydone.project.discovery import Project
from whydone.search.drift import UNKNOWN_DRIFT
from whydone.search.engine import Hit
from whydone.text import encode_utf8

_MAX_PARSED_COUNT = 200  # of the entries that contain a path; those that change another entry are all parsed


def scan_for_paths(project: Project, paths: list[str], limit: int) -> tuple[list[Hit], int]:
    """Return the `limit` newest written, active entries that list one of `paths`, and the number found."""
    encoded_paths, entries, parsed_count = list(map(encode_utf8, paths)), list[Entry](), 0
    for name in sorted(filter_entry_names(os.listdir(project.journal_directory)), reverse=True):
        content = read_bytes(entry_path := os.path.join(project.journal_directory, name)) or b""
        has_path = parsed_count < _MAX_PARSED_COUNT and any(path in content for path in encoded_paths)
        if has_path or b"\nsupersedes:" in content or b"\namends:" in content:
            parsed_count += has_path
            try:
                entries.append(read_entry(entry_path))
            except WhydoneError:
                continue
    superseded_ids = {*entry.supersedes for entry in entries}
    entries = [entry for entry in entries if entry.id not in superseded_ids and entry.source != "git"]
    matching_entries = [entry for entry in entries if not set(map(normalize_path, entry.files)).isdisjoint(paths)]
    hits = [
        Hit(
            entry=entry,
            drift=UNKNOWN_DRIFT,
            superseded_by=[],
            successors=[],
            amendments=[
                later_entry
                for later_entry in entries
                if entry.id in later_entry.amends and later_entry.status == "done"
            ],
        )
        for entry in matching_entries[:limit]
    ]
    return hits, len(matching_entries)
