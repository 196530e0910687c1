"""Determine the date of an ADR: from its text, or else from git or its modification time."""

import re
from datetime import date
from pathlib import Path, PurePosixPath

from whydone.git.context import GitContext
from whydone.git.log import read_added_and_renamed_files
from whydone.importers.adr.vocabulary import parse_month_name
from whydone.project.discovery import discover_project

_MAX_DIRECTORY_MOVE_COUNT = 5  # following each move takes another walk through the history
_SHALLOW_CLONE_WARNING = "This clone is shallow, so the dates inferred for undated ADRs may be too late."

_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<name>[^\W\d_]{3,10})\.?", r"(?P<year>(?:19|20)\d\d)"
_DATE_PATTERNS = [
    re.compile(rf"(?<![^\W_]){date_format}(?!\d)", re.IGNORECASE)
    for date_format in (
        rf"{_YEAR}[-–‑/.年년] ?(?P<month>\d\d?)[-–‑/.月월] ?(?P<day>\d\d?)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_YEAR}[- ]{_MONTH}[- ]{_DAY}",
        rf"{_DAY}\.?[-/ ](?:of |de )?{_MONTH},?[-/ ](?:de )?{_YEAR}",
        rf"{_MONTH}[- ]{_DAY},?[- ]{_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",  # formats with dots always start with the day
        rf"(?P<day>\d\d?)(?P<unknown_order>[-/])(?P<month>\d\d?)[-/]{_YEAR}",
    )
]
_MONTH_PATTERNS = [
    re.compile(rf"{month_format}(?![-/.]?\d)", re.IGNORECASE)
    for month_format in (
        rf"{_YEAR}[-/.年] ?(?P<month>\d\d?)",
        rf"(?P<month>\d\d?)[-/.]{_YEAR}",
        rf"{_MONTH},? (?:de )?{_YEAR}",
    )
]


def find_date(text: str, *, is_day_first: bool = False) -> str:
    """Return the first unambiguous date in `text` as YYYY-MM-DD, or "". `is_day_first` disambiguates `03/04/2026`."""
    text = " ".join(text[:300].split())
    if is_day_first:
        text = re.sub(r"\b(\d\d?)[-/](0?\d|1[0-2])[-/](?=\d{4})", r"\1.\2.", text)
    matches = sorted((match for pattern in _DATE_PATTERNS for match in pattern.finditer(text)), key=re.Match.start)
    return next(filter(None, (_parse_date_groups(match.groupdict()) for match in matches)), "")


def find_month(text: str) -> str:
    """Return the first day of the month if `text` starts with a month that has no day, or ""."""
    matches = (pattern.match(text.strip("*_~ ")) for pattern in _MONTH_PATTERNS)
    return next((_parse_date_groups(match.groupdict() | {"day": "1"}) for match in matches if match), "")


def is_date_line(line: str) -> bool:
    """Return whether `line` contains only a date."""
    line = line.strip("*_()> ")
    return len(line) < 40 and any(pattern.fullmatch(line) for pattern in _DATE_PATTERNS)


def _parse_date_groups(groups: dict[str, str]) -> str:
    day, month = int(groups["day"]), parse_month_name(groups["name"]) if "name" in groups else int(groups["month"])
    if "unknown_order" in groups:
        if day != month and max(day, month) <= 12:
            return ""
        day, month = max(day, month), min(day, month)
    try:
        return date(int(groups["year"]), month, day).isoformat()
    except ValueError:
        return ""


def infer_creation_dates(directory: Path, paths: list[Path]) -> tuple[dict[Path, str], list[str]]:
    """Map `paths` to the date they were added to git (following renames) or else modified. Also return warnings."""
    dates = {path: date.fromtimestamp(path.stat().st_mtime).isoformat() for path in paths}
    project = discover_project(str(directory))
    if not (paths and project.repository):
        return dates, []
    paths_by_name = {project.get_relative_path(str(path)) or "": path for path in paths}
    directories = {project.get_relative_path(str(directory)) or "."}
    for _ in range(_MAX_DIRECTORY_MOVE_COUNT):
        addition_dates, original_names = _trace_additions(GitContext(project.root), directories, paths_by_name)
        dates |= addition_dates
        original_directories = {str(PurePosixPath(name).parent) for name in original_names - paths_by_name.keys()}
        if original_directories <= directories:
            break
        directories |= original_directories
    return dates, [_SHALLOW_CLONE_WARNING] if project.repository.shallow_boundary else []


def _trace_additions(
    git: GitContext, directories: set[str], paths_by_name: dict[str, Path]
) -> tuple[dict[Path, str], set[str]]:
    """Return the earliest date of each path in the history of `directories`, and the paths' earliest names."""
    paths_by_name, dates = dict(paths_by_name), {}
    for commit in read_added_and_renamed_files(git, directories):
        for _, name, old_name, _ in commit.changes:
            if path := paths_by_name.pop(name, None):
                dates[path], paths_by_name[old_name or name] = commit.author_date, path
    return dates, set(paths_by_name)
