"""Render a review in the formats of `check`. All are printed to CI logs, so log commands in the text are escaped."""

import json
import os
import re

from whydone.formatting.briefing import (
    StyledLine,
    format_decision,
    format_fields,
    format_hit,
    format_title,
)
from whydone.formatting.conflicts import format_conflict_fields, format_location, serialize_conflict
from whydone.formatting.json_report import serialize_hit, serialize_report
from whydone.git.line_range import LineRange
from whydone.guard.matcher import Conflict
from whydone.journal.entry import Entry
from whydone.journal.validation import ValidationIssue
from whydone.operations.review_branch import MAX_LISTED_ENTRY_COUNT, Review, ReviewFinding
from whydone.search.engine import Hit
from whydone.search.ranking import LinkLevel
from whydone.text import collapse_whitespace, format_count, truncate_text

_HEADINGS_BY_LINK_LEVEL = {
    LinkLevel.DIRECT: "Decisions behind the lines that this branch changes",
    LinkLevel.ADJACENT: "Decisions behind the lines next to its changes",
    0: "Other entries about the files that it changes",
}
_CONFLICTS_HEADING = "Rejected alternatives that this branch adds"
_CONFLICTS_HINT = "Follow the decision, or record the new one with `whydone save --amends ID` or `--supersedes ID`."
_MISSING_ENTRY_MESSAGE = (
    "This branch changes code but no entry. Log why with /log or `whydone save`, and commit the entry."
)
_MAX_ENTRY_BYTES = 900
_MAX_FIELDS_BYTES = _MAX_ENTRY_BYTES - 200
_MAX_PROSE_CHARACTERS = 900
_MAX_CODE_CHARACTERS = 200
_MAX_DETAILED_FINDING_COUNT = 3  # in Markdown, only these have all their fields
_MAX_MARKDOWN_ITEM_COUNT = 5
_MAX_LOCATION_COUNT = 2

# GitHub parses `::name::` at the start of a line and `##[name]` anywhere; Azure and TeamCity parse `##word[`.
_LOG_COMMAND_PATTERN = re.compile(r"^\s*:(?=:)|##\w{0,20}(?=\[)")
_MARKUP_PATTERN = re.compile(r"[\\`*_\[\]<>&~|$]|:(?=//)")
_MENTION_PATTERN = re.compile(r"[@#](?=\S)")
_CODE_SPAN_PATTERN = re.compile(r"(?<!`)`([^`]+)`(?!`)")


def render_review(output_format: str, review: Review, needs_entry: bool) -> list[StyledLine]:
    """Return the lines of `review` in `output_format`, a key of `RENDERERS`."""
    lines = RENDERERS[output_format](review, needs_entry)
    if output_format == "github":  # annotations are log commands, and escape their own data
        return lines
    return [[(_escape_log_commands(text), style) for text, style in line] for line in lines]


def _render_text(review: Review, needs_entry: bool) -> list[StyledLine]:
    paragraphs = [_format_text_conflicts(review)]
    for link_level, findings in _group_by_link_level(review).items():
        heading: list[StyledLine] = [[(_HEADINGS_BY_LINK_LEVEL[link_level] + ":", "green")]]
        if not link_level:
            paragraphs.append(heading + [_format_text_item(finding.hit.entry) for finding in findings])
            continue
        for index, finding in enumerate(findings):
            title, *field_lines = format_hit(finding.hit, _MAX_ENTRY_BYTES, _get_detailed_ids(review))
            location_line = [("  Lines: ", "dim"), (_format_locations(finding, review), "")]
            paragraphs.append([*(heading if index == 0 else []), title, location_line, *field_lines])
    if notice := _format_omission_notice(review):
        paragraphs.append([[(notice, "dim")]])
    for label, entry_ids in _group_changed_ids(review).items():
        paragraphs.append([[(label + ":", "green")], *_format_text_list(entry_ids, review)])
    paragraphs.append(
        [
            [(collapse_whitespace(f"{os.path.relpath(path)}:{issue.line}: {issue.code} {issue.message}"), style)]
            for style, issues in (("red", _list_errors(review)), ("yellow", _list_warnings(review)))
            for path, issue in issues
        ]
    )
    paragraphs.append([[(collapse_whitespace(caveat), "yellow")] for caveat in review.caveats])
    paragraphs.append([[(_MISSING_ENTRY_MESSAGE, "red")]] if needs_entry else [])
    return [line for paragraph in filter(None, paragraphs) for line in ([], *paragraph)][1:]


def _format_text_conflicts(review: Review) -> list[StyledLine]:
    lines: list[StyledLine] = []
    for conflict in review.conflicts:
        lines.append([(format_location(conflict), "bold"), (" " + collapse_whitespace(conflict.entry.id), "cyan")])
        lines += [[(f"  {label}: ", "dim"), (text, "")] for label, text in format_conflict_fields(conflict).items()]
    return [[(_CONFLICTS_HEADING + ":", "red")], *lines, [(_CONFLICTS_HINT, "dim")]] if lines else []


def _format_text_list(entry_ids: list[str], review: Review) -> list[StyledLine]:
    lines = [
        _format_text_item(review.reported_entries[entry_id])
        if entry_id in review.reported_entries
        else [("  " + collapse_whitespace(entry_id), "cyan")]
        for entry_id in entry_ids[:MAX_LISTED_ENTRY_COUNT]
    ]
    if omitted_count := len(entry_ids) - len(lines):
        lines.append([(f"  and {omitted_count:,} more", "dim")])
    return lines


def _format_text_item(entry: Entry) -> StyledLine:
    return [
        ("  ", ""),
        (collapse_whitespace(entry.id), "cyan"),
        (" " + format_title(entry), "bold"),
        (_format_summary(entry), ""),
    ]


def _render_markdown(review: Review, needs_entry: bool) -> list[StyledLine]:
    sections = {
        _HEADINGS_BY_LINK_LEVEL[link_level]: [*_format_markdown_finding(finding, review) for finding in findings]
        for link_level, findings in _group_by_link_level(review).items()
    }
    if sections and (notice := _format_omission_notice(review)):
        next(reversed(sections.values())).append(f"- {notice}")
    for label, entry_ids in _group_changed_ids(review).items():
        sections[label] = _truncate_markdown_list(
            [
                _format_markdown_item(review.reported_entries[entry_id])
                if entry_id in review.reported_entries
                else f"- {_format_code_span(entry_id)}"
                for entry_id in entry_ids
            ]
        )
    sections["Invalid entries"] = _truncate_markdown_list(
        [
            f"- {_format_code_span(f'{os.path.basename(path)}:{issue.line}')} "
            + _format_prose(f"{issue.code} {issue.message}")
            for path, issue in _list_errors(review)
        ]
    )
    sections = {_CONFLICTS_HEADING: _format_markdown_conflicts(review)} | sections
    blocks = [[f"#### {heading}", "", *lines] for heading, lines in sections.items() if lines]
    blocks += [[f"> {_format_prose(caveat)}"] for caveat in review.caveats]
    blocks += [[f"**{_MISSING_ENTRY_MESSAGE}**"]] if needs_entry else []
    return [[(line, "")] for block in blocks for line in ("", *block)][1:]


def _format_markdown_conflicts(review: Review) -> list[str]:
    lines = []
    for conflict in review.conflicts[:MAX_LISTED_ENTRY_COUNT]:
        lines.append(f"- {_format_code_span(format_location(conflict))} ({_format_code_span(conflict.entry.id)})")
        lines += [f"  - *{label}:* {_format_prose(text)}" for label, text in format_conflict_fields(conflict).items()]
    omitted_count = len(review.conflicts) - MAX_LISTED_ENTRY_COUNT
    return lines + ([f"- and {omitted_count:,} more"] if omitted_count > 0 else [])


def _format_markdown_finding(finding: ReviewFinding, review: Review) -> list[str]:
    entry = finding.hit.entry
    if not finding.hit.link_level:
        return [_format_markdown_item(entry)]
    lines = [f"{_format_markdown_title(entry)} at {_format_code_span(_format_locations(finding, review))}"]
    if finding in review.findings[:_MAX_DETAILED_FINDING_COUNT]:
        fields = _build_fields(finding.hit, review)
        lines += [f"  - *{_format_prose(label)}:* {_format_prose(text)}" for label, text in fields.items()]
    return lines


def _format_markdown_title(entry: Entry) -> str:
    return f"- **{_format_prose(format_title(entry, 80))}** ({_format_code_span(entry.id)})"


def _format_markdown_item(entry: Entry) -> str:
    return _format_markdown_title(entry) + _format_prose(_format_summary(entry))


def _truncate_markdown_list(items: list[str]) -> list[str]:
    omitted_count = len(items) - _MAX_MARKDOWN_ITEM_COUNT
    return items[:_MAX_MARKDOWN_ITEM_COUNT] + ([f"- and {omitted_count:,} more"] if omitted_count > 0 else [])


def _format_prose(text: str) -> str:
    """Return Markdown that renders `text` literally except for its code spans, and mentions no user or issue."""
    segments = _CODE_SPAN_PATTERN.split(truncate_text(collapse_whitespace(text), _MAX_PROSE_CHARACTERS))
    return "".join(
        _format_code_span(segment) if index % 2 else _escape_markdown(segment) for index, segment in enumerate(segments)
    )


def _format_code_span(text: str) -> str:
    # Escapes still apply inside a tag, unlike inside backticks, so nothing depends on how a renderer pairs those.
    return f"<code>{_escape_markdown(truncate_text(collapse_whitespace(text), _MAX_CODE_CHARACTERS))}</code>"


def _escape_markdown(text: str) -> str:
    # A backslash does not prevent a mention. A zero-width space does, also for bots that read a comment's source.
    return _MENTION_PATTERN.sub(r"\g<0>&#8203;", _MARKUP_PATTERN.sub(r"\\\g<0>", text))


def _render_github(review: Review, needs_entry: bool) -> list[StyledLine]:
    lines = list(map(_format_conflict_annotation, review.conflicts))
    lines += [_format_finding_annotation(finding, review) for finding in review.findings if finding.line_ranges]
    for severity, issues in (("error", _list_errors(review)), ("warning", _list_warnings(review))):
        for path, issue in issues:
            relative_path = review.report.project.get_relative_path(path) or path
            line_range = LineRange(path=relative_path, first=issue.line, last=issue.line)
            lines.append(_format_annotation(severity, issue.code, collapse_whitespace(issue.message), line_range))
    lines += [_format_annotation("warning", "whydone", caveat) for caveat in review.caveats]
    lines += [_format_annotation("error", "No entry", _MISSING_ENTRY_MESSAGE)] if needs_entry else []
    return [[(line, "")] for line in lines]


def _format_conflict_annotation(conflict: Conflict) -> str:
    field_lines = [f"{label}: {text}" for label, text in format_conflict_fields(conflict).items()]
    message = "\n".join([*field_lines, f"The whole entry: whydone show {collapse_whitespace(conflict.entry.id)}"])
    line_number = conflict.match.line_number
    line_range = LineRange(path=conflict.match.change.path, first=line_number, last=line_number)
    return _format_annotation("warning", "Rejected alternative", message, line_range)


def _format_finding_annotation(finding: ReviewFinding, review: Review) -> str:
    entry = finding.hit.entry
    field_lines = [f"{label}: {text}" for label, text in _build_fields(finding.hit, review).items()]
    message = "\n".join([*field_lines, f"The whole entry: whydone show {collapse_whitespace(entry.id)}"])
    title_prefix = "Decided here" if finding.hit.link_level == LinkLevel.DIRECT else "Decided nearby"
    line_range = _get_visible_range(finding.line_ranges[0], review)
    return _format_annotation("notice", f"{title_prefix}: {format_title(entry)}", message, line_range)


def _format_annotation(severity: str, title: str, message: str, line_range: LineRange | None = None) -> str:
    location = (
        {"file": line_range.path, "line": str(line_range.first), "endLine": str(line_range.last)} if line_range else {}
    )
    properties = ",".join(
        f"{key}={_escape_annotation_data(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in (location | {"title": title}).items()
    )
    return f"::{severity} {properties}::{_escape_annotation_data(message)}"


def _escape_annotation_data(text: str) -> str:
    return _escape_log_commands(text).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _render_json(review: Review, needs_entry: bool) -> list[StyledLine]:
    project = review.report.project

    def serialize_issues(issues: list[tuple[str, ValidationIssue]]) -> list[dict[str, object]]:
        return [
            {
                "file": project.get_relative_path(path) or path,
                "line": issue.line,
                "code": issue.code,
                "message": issue.message,
            }
            for path, issue in issues
        ]

    def serialize_finding(finding: ReviewFinding) -> dict[str, object]:
        line_ranges = [{"file": lines.path, "first": lines.first, "last": lines.last} for lines in finding.line_ranges]
        return serialize_hit(finding.hit, project) | {"notes": format_fields(finding.hit, set()), "lines": line_ranges}

    document = (
        {"conflicts": list(map(serialize_conflict, review.conflicts))}
        | serialize_report(review.report)
        | {
            "results": list(map(serialize_finding, review.findings)),
            "base": review.base,
            "mergeBase": review.merge_base,
            "entries": {
                "added": review.entry_changes.added,
                "edited": review.entry_changes.edited,
                "removed": review.entry_changes.removed,
            },
            "errors": serialize_issues(_list_errors(review)),
            "warnings": serialize_issues(_list_warnings(review)),
            "caveats": review.caveats,
            "needsEntry": needs_entry,
        }
    )
    return [[(line, "")] for line in json.dumps(document, indent=2).split("\n")]


def _escape_log_commands(text: str) -> str:
    return _LOG_COMMAND_PATTERN.sub(r"\g<0> ", text)


def _group_by_link_level(review: Review) -> dict[int, list[ReviewFinding]]:
    findings_by_level: dict[int, list[ReviewFinding]] = {}
    for finding in review.findings:
        findings_by_level.setdefault(finding.hit.link_level, []).append(finding)
    return findings_by_level


def _group_changed_ids(review: Review) -> dict[str, list[str]]:
    """Map headings to the ids of the added, edited and removed entries, newest first."""
    changes = review.entry_changes
    ids_by_verb = {"adds": changes.added, "edits": changes.edited, "removes": changes.removed}
    return {f"Entries that it {verb}": entry_ids[::-1] for verb, entry_ids in ids_by_verb.items() if entry_ids}


def _get_detailed_ids(review: Review) -> set[str]:
    """Return the ids of the entries whose decisions are already shown, and are not repeated as successors."""
    detailed_findings = review.findings[:_MAX_DETAILED_FINDING_COUNT]
    return {*review.entry_changes.added, *(finding.hit.entry.id for finding in detailed_findings)}


def _build_fields(hit: Hit, review: Review) -> dict[str, str]:
    """Map labels to the truncated fields of `hit`, including its superseders or its drift."""
    fields = format_fields(hit, _get_detailed_ids(review), _MAX_FIELDS_BYTES)
    if hit.superseded_by:
        return {"Superseded by": collapse_whitespace(", ".join(hit.superseded_by[:3]))} | fields
    if hit.drift.needs_verification:
        return fields | {"Drift": truncate_text(collapse_whitespace(hit.drift.format_summary()), 120)}
    return fields


def _format_summary(entry: Entry) -> str:
    """Return the text that follows the title of `entry` in a list."""
    superseded_ids = truncate_text(collapse_whitespace(", ".join(entry.supersedes)), 100)
    prefix = f", superseding {superseded_ids}" if entry.supersedes else ""
    return f"{prefix}: {truncate_text(format_decision(entry), 120)}".removesuffix(": ")


def _format_locations(finding: ReviewFinding, review: Review) -> str:
    ranges = [(line_range.path, _get_visible_range(line_range, review)) for line_range in finding.line_ranges]
    locations = list(dict.fromkeys(f"{path}:{lines.label}" if lines else f"{path} (removed)" for path, lines in ranges))
    omitted_count = len(locations) - _MAX_LOCATION_COUNT
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return collapse_whitespace(", ".join(locations[:_MAX_LOCATION_COUNT]) + suffix)


def _get_visible_range(line_range: LineRange, review: Review) -> LineRange | None:
    """Return `line_range`, the line above it if it is a pure deletion, or None if its file was removed."""
    if line_range.path in review.removed_files:
        return None
    last = max(line_range.last, 1)
    return LineRange(path=line_range.path, first=min(line_range.first, last), last=last)


def _format_omission_notice(review: Review) -> str:
    if not (omitted_count := review.report.eligible_count - len(review.findings)):
        return ""
    return f"{format_count(omitted_count, 'more entry', 'more entries')} not shown: run `whydone check --all`."


def _list_errors(review: Review) -> list[tuple[str, ValidationIssue]]:
    return [(result.file, issue) for result in review.validation_results for issue in result.errors]


def _list_warnings(review: Review) -> list[tuple[str, ValidationIssue]]:
    return [(result.file, issue) for result in review.validation_results for issue in result.warnings]


RENDERERS = {"text": _render_text, "markdown": _render_markdown, "github": _render_github, "json": _render_json}
