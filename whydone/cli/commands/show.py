"""Print a complete entry, with the entries that supersede it and the drift of its files."""

import argparse
import json
import sys

lazy from rich.table import Column, Table
lazy from rich.text import Text

from whydone.cli import output
from whydone.cli.arguments import add_id_argument, add_json_option
from whydone.errors import UsageError, WhydoneError
from whydone.formatting.briefing import format_title
from whydone.formatting.json_report import serialize_hit, serialize_report
from whydone.journal.entry import Entry
from whydone.journal.front_matter import parse_front_matter
from whydone.journal.markdown_escaping import escape_workflow_commands
from whydone.journal.parser import read_entry_text
from whydone.journal.redaction import redact_secrets
from whydone.journal.sections import parse_follow_ups
from whydone.operations.resolve_entry import resolve_commit_doc_ids, resolve_doc_id
from whydone.project.discovery import Project, find_project
from whydone.search.engine import Hit, SearchEngine
from whydone.search.query import Query
from whydone.text import collapse_whitespace, strip_control_characters
lazy from whydone.cli.terminal import print_markdown

_STANDARD_FRONT_MATTER_KEYS = {"schema", "slug", "commitMarks", *Entry.__annotations__} - {"body"}

type _MetadataRow = tuple[str, str, str]  # label, text, style


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_id_argument(parser, optional=True)
    parser.add_argument("--commit", metavar="REF", help="show the entries linked to this commit, instead of ID")
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    if (args.id is None) == (args.commit is None):
        raise UsageError("Expected exactly one of ID and --commit REF.", hint="Run `whydone list` to see the ids.")
    project = find_project()
    with SearchEngine(project) as engine:
        if args.id is None:
            doc_ids, reason = resolve_commit_doc_ids(engine.index, args.commit), "linked to this commit"
        else:
            doc_ids, reason = [resolve_doc_id(engine.index, args.id)], "requested by id"
        hits = [engine.build_hit(doc_id, reason) for doc_id in doc_ids]
        report = engine.build_report(Query(), hits, len(hits))
    if args.json:
        output.print_json(serialize_report(report) | {"results": [_serialize_full_hit(hit, project) for hit in hits]})
        return 0 if hits else 1
    if not hits:
        raise WhydoneError(
            f"No entry is linked to commit {args.commit}.",
            hint=f"Write one with `whydone save --commit {args.commit}`.",
        )
    print_entry = _print_terminal_entry if sys.stdout.isatty() else _print_plain_entry
    for index, hit in enumerate(hits):
        output.print_result("\n" if index else "", (escape_workflow_commands(hit.entry.task), "bold"))
        print_entry(_build_metadata_rows(hit, project), _add_follow_up_numbers(hit.entry.body))
    return 0


def _serialize_full_hit(hit: Hit, project: Project) -> dict[str, object]:
    entry = hit.entry
    return serialize_hit(hit, project) | {
        "links": entry.links,
        "supersedes": entry.supersedes,
        "keywords": entry.keywords,
        "commits": [commit.sha for commit in entry.commits],
        "blobs": entry.blobs,
        "branch": entry.branch,
        "source": entry.source,
        "created": entry.created,
        "confirmed": entry.confirmed,
        "origin": entry.origin,
        "body": entry.body,
    }


def _build_metadata_rows(hit: Hit, project: Project) -> list[_MetadataRow]:
    entry, drift = hit.entry, hit.drift
    status = "SUPERSEDED by " + ", ".join(hit.superseded_by) if hit.superseded_by else entry.status
    file_states = dict.fromkeys(drift.removed, " (deleted)")
    file_states |= {old_path: f" (now {new_path})" for old_path, new_path in drift.renamed.items()}
    drift_text = drift.format_summary() or ("files unchanged since" if drift.commit_count == 0 else "")
    rows = [
        ("Id", entry.id, "cyan"),
        ("Date", entry.date + (f", confirmed {entry.confirmed}" if entry.confirmed else ""), ""),
        ("Status", status, "" if status == "done" else "yellow"),
        *(("Successor", f"{successor.id}: {format_title(successor)}", "yellow") for successor in hit.successors),
        ("Supersedes", ", ".join(entry.supersedes), ""),
        ("Amends", ", ".join(entry.amends), ""),
        ("Amended by", ", ".join(amendment.id for amendment in hit.amendments), "yellow"),
        ("Pinned", "yes" if entry.pinned else "", ""),
        ("Keywords", ", ".join(entry.keywords), ""),
        ("Tags", ", ".join(entry.tags), ""),
        ("Files", ", ".join(path + file_states.get(path, "") for path in entry.files), ""),
        ("Drift", drift_text, "yellow" if drift.needs_verification else ""),
        ("Commits", ", ".join(commit.sha[:12] for commit in entry.commits), ""),
        ("Branch", entry.branch, ""),
        ("Links", ", ".join(entry.links), ""),
        ("Source", ", ".join(filter(None, (entry.source, entry.origin))), ""),
        *((key, text, "") for key, text in _read_custom_fields(project, entry.id).items()),
    ]
    return [(collapse_whitespace(label), collapse_whitespace(text), style) for label, text, style in rows if text]


def _read_custom_fields(project: Project, entry_id: str) -> dict[str, str]:
    """Return the front matter fields that whydone does not define. Values other than strings are formatted as JSON."""
    fields = parse_front_matter(read_entry_text(project.get_entry_path(entry_id))).fields
    lines = (
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in fields.items()
        if key not in _STANDARD_FRONT_MATTER_KEYS
    )
    # The key is redacted with its value, because it can be what identifies a secret.
    return {key: text for key, _, text in (redact_secrets(line)[0].partition(": ") for line in lines)}


def _add_follow_up_numbers(body: str) -> str:
    """Return `body` with the N of `follow-ups done ID#N` after the checkbox of each follow-up."""
    lines = body.split("\n")
    for follow_up in parse_follow_ups(body):
        lines[follow_up.line] = lines[follow_up.line].replace("]", f"] #{follow_up.number}", 1)
    return "\n".join(lines)


def _print_plain_entry(metadata_rows: list[_MetadataRow], body: str) -> None:
    metadata = "".join(f"{label}: {text}\n" for label, text, _ in metadata_rows)
    output.print_result(escape_workflow_commands(strip_control_characters(metadata + (body and "\n" + body))))


def _print_terminal_entry(metadata_rows: list[_MetadataRow], body: str) -> None:
    table = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    for label, text, style in metadata_rows:
        table.add_row(label, Text(text, style))
    output.create_console().print(table, "")
    print_markdown(body)
