"""Rebuild INDEX.md and manifest.json. Commands that write entries do this automatically."""

import argparse
import os

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, add_json_option, warn_unparsed_files
from whydone.operations.derived_files import build_derived_files, ensure_journal_untracked
from whydone.project.discovery import find_project_for_path
from whydone.text import format_entry_count
lazy from whydone.operations.transaction import acquire_write_lock


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", default=".", metavar="PATH", help="a journal or project directory (default: .)"
    )
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if a file is out of date")
    add_dry_run_option(parser)
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    project = find_project_for_path(args.path)
    should_write = not (args.check or args.dry_run)
    if should_write:
        ensure_journal_untracked(project)
        with acquire_write_lock(project):  # otherwise an older index could overwrite that of a concurrent writer
            derived_files = build_derived_files(project)
            derived_files.write()
    else:
        derived_files = build_derived_files(project)
    warn_unparsed_files(derived_files.unparsed_files)
    outdated_paths = [] if should_write else derived_files.list_outdated_paths()
    count_text = format_entry_count(derived_files.entry_count)
    if args.json:
        written_paths = list(derived_files.files) if should_write else []
        output.print_json({"written": written_paths, "count": derived_files.entry_count, "outdated": outdated_paths})
    elif outdated_paths:
        path_list = ", ".join(map(os.path.relpath, outdated_paths))
        output.print_result(f"Out of date: {path_list}. Run `whydone index` to rebuild from {count_text}.")
    else:
        output.print_result(f"Indexed {count_text}." if should_write else f"The index is up to date ({count_text}).")
    return 1 if args.check and outdated_paths else 0
