"""Validate a journal: each entry, the references between entries, and the config."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from string import ascii_letters

from whydone.errors import EntryError, EntryNotFoundError
from whydone.guard.patterns import check_alternatives
from whydone.index.reader import EntryIndex, open_index
from whydone.index.schema import DerivedValue, Label
from whydone.journal.dates import get_first_future_date
from whydone.journal.entry import Entry
from whydone.journal.front_matter import parse_front_matter
from whydone.journal.parser import read_entry_text
from whydone.journal.redaction import redact_secrets
from whydone.journal.validation import ValidationIssue, build_parse_issue, validate_entry
from whydone.project.config import CONFIG_FILE_NAME, read_config
from whydone.project.discovery import Project
from whydone.text import get_line_number

_DERIVED_KIND = "issues"
_BAD_PATTERN_CODE = "BAD_PATTERN"  # a warning: the entry is usable, and only that pattern is ignored
_EXTERNAL_PATH_PREFIXES = ("/", "~/", "../", *(f"{drive}:/" for drive in ascii_letters))


@dataclass(frozen=True, kw_only=True)
class ValidationResult:
    file: str
    stem: str
    errors: list[ValidationIssue]
    warnings: list[ValidationIssue]


def validate_journal(project: Project) -> list[ValidationResult]:
    """Return a result for each entry, sorted by id, followed by one for the config if it is invalid."""
    derived_value = DerivedValue(kind=_DERIVED_KIND, compute=partial(_serialize_entry_issues, project))
    with open_index(project, derived=derived_value) as index:
        serialized_issues_by_id = dict(sorted(index.iter_derived_values(_DERIVED_KIND)))
        warnings_by_field = {
            "supersedes": _check_supersessions(index, set(serialized_issues_by_id)) + _check_forks(index),
            "amends": _check_amendments(index, set(serialized_issues_by_id)),
            "files": _check_file_paths(index),
            "date": _check_dates(index),
        }
    warnings_by_id = defaultdict(list)
    for field, warnings in warnings_by_field.items():
        for entry_id, code, message in warnings:
            text = read_entry_text(project.get_entry_path(entry_id))
            line_number = get_line_number(text, parse_front_matter(text).spans.get(field, (0, 0))[0])
            warnings_by_id[entry_id].append(ValidationIssue(code=code, message=message, line=line_number, field=field))
    entry_results = []
    for entry_id, serialized_issues in serialized_issues_by_id.items():
        issues = [ValidationIssue(**fields) for fields in json.loads(serialized_issues)] if serialized_issues else []
        errors = [issue for issue in issues if issue.code != _BAD_PATTERN_CODE]
        entry_warnings = warnings_by_id[entry_id] + [issue for issue in issues if issue.code == _BAD_PATTERN_CODE]
        path = project.get_entry_path(entry_id)
        entry_results.append(ValidationResult(file=path, stem=entry_id, errors=errors, warnings=entry_warnings))
    return entry_results + _validate_config(project)


def _serialize_entry_issues(project: Project, entry_id: str, entry: Entry | None) -> str:
    """Validate the entry's file, and return its issues as JSON for the index to cache, or "" if it has none."""
    try:
        text = read_entry_text(project.get_entry_path(entry_id))
        errors = validate_entry(text, entry_id) + (_find_pattern_errors(text) if entry else [])
    except EntryNotFoundError:
        errors = []
    except EntryError as error:
        errors = [build_parse_issue(error)]
    return json.dumps([vars(issue) for issue in errors]) if errors else ""


def _find_pattern_errors(text: str) -> list[ValidationIssue]:
    body_start = parse_front_matter(text).body_start
    first_line = get_line_number(text, body_start)
    return [
        ValidationIssue(code=_BAD_PATTERN_CODE, message=redact_secrets(message)[0], line=first_line + index)
        for index, message in check_alternatives(text[body_start:])
    ]


def _check_amendments(index: EntryIndex, entry_ids: set[str]) -> list[tuple[str, str, str]]:
    message = "it amends {}, which is not in the journal; correct the id"
    return [
        (index.get_entry_id(doc_id), "AMENDS_MISSING", message.format(redact_secrets(amended_id)[0]))
        for amended_id in set(index.list_label_values(Label.AMENDS)) - entry_ids
        for doc_id in index.find_by_label(Label.AMENDS, amended_id)
    ]


def _check_dates(index: EntryIndex) -> list[tuple[str, str, str]]:
    return [
        (entry.id, "FUTURE_DATE", f"`date` {entry.date} is in the future; correct it, the id and the file name")
        for entry in index.iter_entries(index.find_by_date_range(get_first_future_date(), ""))
    ]


def _check_forks(index: EntryIndex) -> list[tuple[str, str, str]]:
    """Return (entry id, code, message) for each active entry that supersedes the same entry as an older active one."""
    warnings = []
    for superseded_id in index.list_label_values(Label.SUPERSEDES):
        doc_ids = (doc_id for doc_id in index.find_superseders(superseded_id) if doc_id not in index.superseded_doc_ids)
        for newer_id, older_id in pairwise(map(index.get_entry_id, doc_ids)):
            message = (
                f"it and {older_id} both supersede {redact_secrets(superseded_id)[0]}, and may contradict each other; "
                "if they do, make one supersede the other"
            )
            warnings.append((newer_id, "SUPERSEDES_FORK", message))
    return warnings


def _check_file_paths(index: EntryIndex) -> list[tuple[str, str, str]]:
    """Return (entry id, code, message) for each `files` path that is not relative to the project root."""
    return [
        (
            index.get_entry_id(doc_id),
            "BAD_PATH",
            f"{redact_secrets(path)[0]} matches no file; make it relative to the project root",
        )
        for prefix in _EXTERNAL_PATH_PREFIXES
        for path in index.list_label_values(Label.FILE, prefix)
        for doc_id in index.find_by_label(Label.FILE, path)
    ]


def _check_supersessions(index: EntryIndex, entry_ids: set[str]) -> list[tuple[str, str, str]]:
    """Return (entry id, code, message) for each `supersedes` value outside `entry_ids`, and each entry in a cycle."""
    superseded_ids_by_id: dict[str, list[str]] = {}
    for superseded_id in index.list_label_values(Label.SUPERSEDES):
        for doc_id in index.find_by_label(Label.SUPERSEDES, superseded_id):
            superseded_ids_by_id.setdefault(index.get_entry_id(doc_id), []).append(superseded_id)
    warnings = [
        (
            entry_id,
            "SUPERSEDES_MISSING",
            f"it supersedes {redact_secrets(superseded_id)[0]}, which is not in the journal; correct the id",
        )
        for entry_id, superseded_ids in sorted(superseded_ids_by_id.items())
        for superseded_id in superseded_ids
        if superseded_id not in entry_ids
    ]
    self_superseding_ids = set(map(index.get_entry_id, index.find_by_label(Label.SUPERSEDES_ITSELF)))
    cyclic_ids = self_superseding_ids | _find_cyclic_nodes(superseded_ids_by_id)
    message = "it supersedes itself, directly or through other entries; remove one `supersedes`"
    return warnings + [(entry_id, "SUPERSEDES_CYCLE", message) for entry_id in sorted(cyclic_ids)]


def _find_cyclic_nodes(graph: dict[str, list[str]]) -> set[str]:
    """Return the nodes that cannot be sorted in either direction: those in a cycle, or on a path between two."""
    forward_sorter = TopologicalSorter(graph)
    reverse_sorter: TopologicalSorter[str] = TopologicalSorter()
    for node, neighbors in graph.items():
        for neighbor in neighbors:
            reverse_sorter.add(neighbor, node)
    unsorted_nodes = set(graph)
    for sorter in (forward_sorter, reverse_sorter):
        with suppress(CycleError):  # it names only one cycle, and the sorter still yields the unblocked nodes
            sorter.prepare()
        while ready_nodes := sorter.get_ready():
            unsorted_nodes.difference_update(ready_nodes)
            sorter.done(*ready_nodes)
    return unsorted_nodes


def _validate_config(project: Project) -> list[ValidationResult]:
    reason = read_config(project.journal_directory).error
    if not reason:
        return []
    message = f"{reason}, so the mode is manual and hooks are disabled; fix it, or delete it and run `whydone init`"
    path = os.path.join(project.journal_directory, CONFIG_FILE_NAME)
    warning = ValidationIssue(code="BAD_CONFIG", message=message)
    return [ValidationResult(file=path, stem="config", errors=[], warnings=[warning])]
