"""Queries and filters, and the parser for `FILE:LINES` arguments."""

import os

from whydone.records import Record
lazy from whydone.errors import UsageError
lazy from whydone.git.line_range import LineRange
lazy from whydone.project.discovery import Project

MAX_ADJACENT_DISTANCE = 3  # in lines, on each side of a range


class Query(Record):
    """The inputs to ranking. An empty query ranks by recency."""

    text: str = ""
    files: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    line_ranges: tuple[LineRange, ...] = ()  # their paths are also in `files`
    is_literal: bool = False  # without synonyms and compounds

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.files or self.tags)


class Filters(Record):
    """The conditions that an entry must satisfy to be ranked."""

    files: tuple[str, ...] = ()  # any of them
    tags: tuple[str, ...] = ()  # all of them
    status: str = ""
    since: str = ""
    before: str = ""

    def format_conditions(self) -> list[str]:
        """Return a phrase, such as "tagged auth", for each filter that is set."""
        values = {"names": " or ".join(self.files), "tagged": ", ".join(self.tags), "is": self.status}
        values |= {"since": self.since, "before": self.before}
        return [f"{label} {value}" for label, value in values.items() if value]


def parse_locations(
    project: Project, locations: list[str], start: str = "."
) -> tuple[tuple[str, ...], tuple[LineRange, ...]]:
    """Return the project paths and line ranges in `locations`, such as `src/auth.py:40-75`, relative to `start`."""
    paths, line_ranges = [], []
    for location in locations:
        path, line_numbers = split_location(location, start)
        paths.append(resolve_project_path(project, path, start))
        if line_numbers:
            first, last = line_numbers
            if not 1 <= first <= last:
                raise UsageError(
                    f"Invalid line range in {location}: no such lines.",
                    hint="Use FILE:LINE or FILE:FIRST-LAST, with 1 <= FIRST <= LAST.",
                )
            line_ranges.append(LineRange(path=paths[-1], first=first, last=last))
    return tuple(dict.fromkeys(paths)), tuple(line_ranges)


def split_location(location: str, start: str = ".") -> tuple[str, tuple[int, int] | None]:
    """Split `location` into a path and (first, last) line numbers, unless it is an existing path in `start`."""
    line_numbers = None
    for _suffix_index in range(2):  # compilers print FILE:LINE:COLUMN
        path, _, suffix = location.rpartition(":")
        first, dash, last = suffix.partition("-")
        numbers = (first, last if dash else first)
        has_line_numbers = path and all(number.isdecimal() and len(number) < 10 for number in numbers)
        if not has_line_numbers or os.path.lexists(os.path.join(start, location)):
            break
        location, line_numbers = path, (int(first), int(numbers[1]))
    return location, line_numbers


def resolve_project_path(project: Project, path: str, start: str = ".") -> str:
    """Return `path` relative to the project root. It is resolved from `start`, unless it exists only in the root."""
    if "\0" in path:
        raise UsageError(f"Invalid path {path!r}: it contains a null character.", hint="Remove that character.")
    if not os.path.lexists(os.path.join(start, path)):
        path = path.replace("\\", "/")
        first_component = path.partition("/")[0]
        if _is_only_in_root(project, path, start) or _is_only_in_root(project, first_component, start):
            start = project.root
    relative_path = project.get_relative_path(path, start)
    if relative_path is None:
        raise UsageError(f"{path} is outside the project at {project.root}.", hint="Use a path inside that directory.")
    return relative_path


def is_project_file(project: Project, word: str, start: str = ".") -> bool:
    """Return whether `word` is a path in the project. A directory needs a slash, so that `auth` stays a keyword."""
    path = split_location(word, start)[0]
    exists = os.path.exists if "/" in path else os.path.isfile
    return any(
        exists(os.path.join(directory, path)) and project.get_relative_path(path, directory)
        for directory in (start, project.root)
    )


def _is_only_in_root(project: Project, path: str, start: str) -> bool:
    return not os.path.lexists(os.path.join(start, path)) and os.path.lexists(os.path.join(project.root, path))
