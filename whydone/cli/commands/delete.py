"""Delete an entry, after listing the entries that refer to it.

For a reversed decision, use `whydone save --supersedes ID` instead: it keeps the history."""

import argparse

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, add_id_argument
from whydone.operations.modify_entry import delete_entry, plan_deletion
from whydone.project.discovery import find_project
from whydone.text import collapse_whitespace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_id_argument(parser)
    parser.add_argument("-f", "--force", "-y", "--yes", action="store_true", help="do not prompt for confirmation")
    add_dry_run_option(parser)


def run_command(args: argparse.Namespace) -> int:
    project = find_project()
    plan = plan_deletion(project, args.id)
    for referring_id in plan.referring_ids:
        output.print_warning(f"{referring_id} refers to {plan.id}.")
    for reactivated_id in plan.reactivated_ids:
        output.print_warning(f"{reactivated_id} becomes active again if {plan.id}, which supersedes it, is deleted.")
    description = collapse_whitespace(plan.id + (f" ({plan.task})" if plan.task else ""))
    if args.dry_run:
        output.print_result(("Would delete ", "red"), description)
        return 0
    if not (args.force or output.ask_confirmation(f"Delete {description}?", flag="--force")):
        output.print_info("Nothing was deleted.")
        return 1
    warnings = delete_entry(project, plan.id)
    output.print_result(("Deleted ", "red"), collapse_whitespace(plan.id))
    output.print_warnings(warnings)
    return 0
