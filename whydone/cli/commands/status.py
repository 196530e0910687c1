"""Show the work that has no entry yet, the entries related to it, and whether to ask before logging."""

import argparse

from whydone.cli import output
from whydone.cli.arguments import add_json_option, warn_unparsed_files
from whydone.formatting.briefing import format_decision, format_title
from whydone.formatting.conflicts import format_conflict_fields, format_location, serialize_conflict
from whydone.journal.sections import parse_open_follow_ups
from whydone.operations.journal_status import JournalStatus, get_status
from whydone.operations.unlogged_work import UnloggedWork
from whydone.project.discovery import find_project
from whydone.text import collapse_whitespace, format_count, format_entry_count, truncate_text
lazy from whydone.journal.redaction import redact_secrets

_MAX_FILE_COUNT = 50
_MAX_DECISION_CHARACTERS = 240


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    status = get_status(find_project())
    if status.config.error:
        output.print_warning(f"Cannot use config.json ({status.config.error}), so the mode is manual.")
    warn_unparsed_files(status.unparsed_files)
    if args.json:
        output.print_json(_serialize_status(status))
    else:
        _print_status(status)
    return 0


def _serialize_status(status: JournalStatus) -> dict[str, object]:
    commits, files = (status.unlogged_work.commits, status.unlogged_work.files) if status.unlogged_work else ([], [])
    related_entries = [
        {
            "id": hit.entry.id,
            "task": hit.entry.task,
            "decision": truncate_text(format_decision(hit.entry), _MAX_DECISION_CHARACTERS),
            "openFollowUps": {
                f"{hit.entry.id}#{follow_up.number}": follow_up.text
                for follow_up in parse_open_follow_ups(hit.entry.body)
            },
        }
        for hit in status.related_hits
    ]
    return {
        "mode": status.config.mode,
        "storage": status.config.storage,
        "language": status.config.language or None,
        "entries": status.entry_count,
        "git": status.unlogged_work is not None,
        "unlogged": {
            "commits": [{"sha": commit.sha, "subject": redact_secrets(commit.subject)[0]} for commit in commits],
            "files": files[:_MAX_FILE_COUNT],
            "fileCount": len(files),
        },
        "conflicts": list(map(serialize_conflict, status.conflicts[:_MAX_FILE_COUNT])),
        "related": related_entries,
        "tags": status.tags,
        "ask": bool(status.reason_to_ask),
        "askReason": status.reason_to_ask or None,
    }


def _print_status(status: JournalStatus) -> None:
    config = status.config
    properties = [format_entry_count(status.entry_count), f"{config.mode} mode", config.storage, config.language]
    output.print_result(("Journal: ", "bold"), ", ".join(filter(None, properties)))
    _print_unlogged_work(status.unlogged_work)
    if status.conflicts:
        output.print_result(("Conflicts with rejected alternatives:", "red"))
    for conflict in status.conflicts[:_MAX_FILE_COUNT]:
        location, alternative = format_location(conflict), format_conflict_fields(conflict)["Rejected"]
        output.print_result(f"  {location} ", (f"{conflict.entry.id} ", "cyan"), alternative)
    if status.related_hits:
        output.print_result(("Related:", "bold"))
    for hit in status.related_hits:
        output.print_result((f"  {hit.entry.id} ", "cyan"), format_title(hit.entry))
        for follow_up in parse_open_follow_ups(hit.entry.body):
            output.print_result((f"    #{follow_up.number} ", "dim"), follow_up.text)
    if status.tags:
        output.print_result(("Tags: ", "bold"), ", ".join(status.tags))
    policy = f"asks first, because {status.reason_to_ask}" if status.reason_to_ask else "writes without asking"
    output.print_result(("Logging: ", "bold"), policy)


def _print_unlogged_work(unlogged_work: UnloggedWork | None) -> None:
    label = ("Unlogged: ", "bold")
    if not (unlogged_work and unlogged_work.files):
        output.print_result(
            label, "nothing" if unlogged_work else "unknown, without a working git repository; see `whydone doctor`"
        )
        return
    commits, files = unlogged_work.commits, unlogged_work.files
    output.print_result(label, f"{format_count(len(commits), 'commit')}, {format_count(len(files), 'file')}")
    for commit in commits:
        output.print_result((f"  {commit.sha[:7]} ", "yellow"), redact_secrets(commit.subject)[0])
    for path in files[:_MAX_FILE_COUNT]:
        output.print_result(f"  {collapse_whitespace(path)}")
    if len(files) > _MAX_FILE_COUNT:
        output.print_result((f"  and {len(files) - _MAX_FILE_COUNT:,} more", "dim"))
