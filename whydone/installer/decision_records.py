"""Detect a project's existing decision records, which `whydone import` can read."""

import re
from pathlib import Path

_NAME_PATTERN = re.compile(
    r"adrs?|(architectur(e|al)[-_]?|design[-_]?)?decision(s|[-_]?log|[-_]?records)", re.IGNORECASE
)
_DOCUMENT_SUFFIXES = (".md", ".markdown", ".rst", ".adoc")
_DEPENDENCY_DIRECTORY_NAMES = ("node_modules", "vendor", "third_party", "venv")
_MAX_DEPTH = 3


def find_decision_records(root: Path) -> list[Path]:
    """Return the ADR directories and decision logs below `root`, judging by their names."""
    paths = []
    for directory, directory_names, file_names in root.walk():
        documents = [directory / name for name in file_names if name.lower().endswith(_DOCUMENT_SUFFIXES)]
        if documents and directory != root and _NAME_PATTERN.fullmatch(directory.name):
            paths.append(directory)
            directory_names.clear()
        else:
            paths += (path for path in documents if _NAME_PATTERN.fullmatch(path.stem))
        if len(directory.relative_to(root).parts) == _MAX_DEPTH:
            directory_names.clear()
        directory_names[:] = (
            name for name in directory_names if not (name.startswith(".") or name in _DEPENDENCY_DIRECTORY_NAMES)
        )
    return sorted(paths)
