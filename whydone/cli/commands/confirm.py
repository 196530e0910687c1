"""Mark an entry as still valid today, so that its age and drift are measured from today."""

import argparse

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, add_id_argument
from whydone.operations.modify_entry import confirm_entry
from whydone.project.discovery import find_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_id_argument(parser)
    add_dry_run_option(parser)


def run_command(args: argparse.Namespace) -> int:
    write_result = confirm_entry(find_project(), args.id, dry_run=args.dry_run)
    output.print_result(("Would confirm " if args.dry_run else "Confirmed ", "green"), write_result.id)
    output.print_warnings(write_result.warnings)
    return 0
