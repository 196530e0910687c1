"""List the open follow-ups, newest entry first, or close follow-ups with `done ID#N`."""

import argparse

from whydone.cli import output
from whydone.cli.arguments import (
    add_dry_run_option,
    add_json_option,
    add_list_option,
    split_list_option,
    warn_unparsed_files,
)
from whydone.errors import UsageError
from whydone.index.schema import Label
from whydone.journal.sections import parse_follow_ups
from whydone.project.discovery import Project, find_project
from whydone.search.engine import SearchEngine
from whydone.search.query import parse_locations
lazy from whydone.operations.modify_entry import close_follow_ups


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subcommand", nargs="*", metavar="done ID#N", help="close these follow-ups")
    parser.add_argument("--all", action="store_true", help="include closed follow-ups and superseded entries")
    add_list_option(parser, "--files", "--file", metavar="PATH", help="only entries that list one of these paths")
    add_dry_run_option(parser)
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    match args.subcommand:
        case []:
            _list_follow_ups(find_project(), args)
        case ["done", *references] if references:
            _close_follow_ups(find_project(), references, args)
        case _:
            raise UsageError(
                f"Invalid arguments {' '.join(args.subcommand)!r}.",
                hint="To close a follow-up, run `whydone follow-ups done ID#N`.",
            )
    return 0


def _close_follow_ups(project: Project, references: list[str], args: argparse.Namespace) -> None:
    closed_follow_ups, warnings = close_follow_ups(project, references, dry_run=args.dry_run)
    closed_references = [f"{entry_id}#{number}" for entry_id, number in closed_follow_ups]
    if args.json:
        output.print_json({"closed": closed_references, "saved": not args.dry_run, "warnings": warnings})
        return
    for reference in closed_references:
        output.print_result(("Would close " if args.dry_run else "Closed ", "green"), reference)
    output.print_warnings(warnings)


def _list_follow_ups(project: Project, args: argparse.Namespace) -> None:
    paths, _ = parse_locations(project, split_list_option(args.files))
    with SearchEngine(project) as engine:
        index = engine.index
        if args.all:
            doc_ids = set(index.doc_ids)
        else:
            doc_ids = set(index.find_by_label(Label.OPEN_FOLLOW_UPS)) - index.superseded_doc_ids
        if paths:
            doc_ids &= engine.find_doc_ids_for_paths(paths)
        follow_ups = [
            (entry.id, follow_up)
            for entry in index.iter_entries(doc_ids)
            for follow_up in parse_follow_ups(entry.body)
            if args.all or not follow_up.is_done
        ]
        warn_unparsed_files(index.list_unparsed_files())
    if args.json:
        serialized_follow_ups = [
            {"id": entry_id, "number": follow_up.number, "text": follow_up.text, "done": follow_up.is_done}
            for entry_id, follow_up in follow_ups
        ]
        output.print_json({"followUps": serialized_follow_ups})
    elif follow_ups:
        open_checkbox = "[ ] " if args.all else ""
        rows = (
            (f"{entry_id}#{follow_up.number}", ("[x] " if follow_up.is_done else open_checkbox) + follow_up.text)
            for entry_id, follow_up in follow_ups
        )
        output.print_table(("Follow-up", "Description"), rows)
    else:
        output.print_info("No open follow-ups.")
