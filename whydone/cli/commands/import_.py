"""Add entries from ADRs, git history, a JSON export or Whyline's database.

Running it again adds no duplicates. It refreshes the entries whose ADR has changed, and preserves your edits."""

import argparse
from collections import Counter

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, add_json_option
from whydone.errors import UsageError
from whydone.importers.git_log import read_history
from whydone.importers.models import ImportContext, SkippedRecord
from whydone.importers.pipeline import ImportedEntry, ImportResult, import_batches
from whydone.journal.dates import parse_date_argument
from whydone.project.discovery import find_project
from whydone.text import collapse_whitespace, format_count, format_entry_count
lazy from whydone.importers.file_sources import read_source

_MAX_LISTED_COUNT = 30  # per category; --json lists everything
_MAX_SKIPPED_COUNT_PER_REASON = 5  # above this, only the count is printed; errors are always listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", metavar="SOURCE", help="ADRs, a decision log, a JSON export (- for stdin) or memory.db"
    )
    parser.add_argument("--from-git", action="store_true", help="import the commits whose messages give a rationale")
    parser.add_argument("--since", metavar="DATE", help="with --from-git: only commits on or after DATE")
    parser.add_argument("--limit", type=int, metavar="N", help="with --from-git: only the newest N importable commits")
    parser.add_argument(
        "--repo", action="append", default=[], metavar="NAME", help="repository to import from an export or memory.db"
    )
    add_dry_run_option(parser)
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    _validate_arguments(args)
    context = ImportContext(find_project(), output.track_progress, args.repo)
    if args.from_git:
        batches = read_history(context, parse_date_argument(args.since) if args.since else "", args.limit)
    else:
        batches = iter([read_source(context, args.source)])
    result = import_batches(context, batches, dry_run=args.dry_run)
    if args.json:
        output.print_json(_serialize_result(result, args.dry_run))
    else:
        _print_report(result, args.dry_run)
    has_entries = result.added or result.refreshed or result.unchanged
    return int(not has_entries and any(record.is_error for record in result.skipped))


def _validate_arguments(args: argparse.Namespace) -> None:
    if bool(args.source) == args.from_git:
        raise UsageError("Expected exactly one of SOURCE and --from-git.", hint="Example: `whydone import docs/adr`.")
    if args.source and (args.since or args.limit is not None):
        raise UsageError("--since and --limit require --from-git.", hint=f"Omit them to import {args.source}.")
    if args.limit is not None and args.limit < 1:
        raise UsageError(f"Invalid --limit {args.limit}.", hint="Pass 1 or more.")


def _serialize_result(result: ImportResult, dry_run: bool) -> dict[str, object]:
    def serialize_entries(entries: list[ImportedEntry]) -> list[dict[str, str]]:
        return [{"source": entry.source_name, "id": entry.id} for entry in entries]

    return {
        "dryRun": dry_run,
        "added": serialize_entries(result.added),
        "refreshed": serialize_entries(result.refreshed),
        "alreadyThere": serialize_entries(result.unchanged),
        "skipped": [{"source": record.name, "reason": record.reason} for record in result.skipped],
        "withoutFiles": result.sources_without_files,
        "warnings": result.warnings,
    }


def _print_report(result: ImportResult, dry_run: bool) -> None:
    add_verb, refresh_verb = ("Would add", "Would refresh") if dry_run else ("Added", "Refreshed")
    _print_entries(add_verb, result.added)
    _print_entries(refresh_verb, result.refreshed)
    _print_skipped_records(result.skipped)
    counts = {"changed": len(result.refreshed), "already there": len(result.unchanged), "skipped": len(result.skipped)}
    other_counts = "".join(f"; {count:,} {label}" for label, count in counts.items() if count)
    output.print_result((f"{add_verb} {format_entry_count(len(result.added))}{other_counts}.", "bold"))
    if names := result.sources_without_files:
        name_list = ", ".join(names[:_MAX_LISTED_COUNT]) + (" and more" if len(names) > _MAX_LISTED_COUNT else "")
        output.print_warning(
            f"No project file is referenced in {name_list}. Recall matches these entries only by keyword until you "
            "add `files` with `whydone edit ID`."
        )
    output.print_warnings(result.warnings)
    if record_count := len(result.sources_without_options):
        output.print_info(
            f"No rejected option was found in {format_count(record_count, 'record')}. An option that a record only "
            'discusses in prose is not recognized: to have the guard enforce it, add it under "Alternatives rejected".'
        )


def _print_entries(verb: str, entries: list[ImportedEntry]) -> None:
    for entry in entries[:_MAX_LISTED_COUNT]:
        output.print_result((f"{verb} ", "green"), collapse_whitespace(entry.id))
    if len(entries) > _MAX_LISTED_COUNT:
        output.print_result((f"… and {len(entries) - _MAX_LISTED_COUNT:,} more", "dim"))


def _print_skipped_records(records: list[SkippedRecord]) -> None:
    reason_counts = Counter(record.reason for record in records if not record.is_error)
    grouped_counts = {reason: count for reason, count in reason_counts.items() if count > _MAX_SKIPPED_COUNT_PER_REASON}
    lines = [f"{record.name}: {record.reason}" for record in records if record.reason not in grouped_counts]
    for line in lines + [f"{count:,}: {reason}" for reason, count in grouped_counts.items()]:
        output.print_result(("Skipped ", "yellow"), collapse_whitespace(line))
