"""Show the rejected alternatives that this branch adds, and the decisions behind the lines it changes.

Compares the working tree with the merge base, and prints nothing if no entry is relevant to the changes.
Also validates the journal, and exits 1 if an entry is invalid.
"""

import argparse
import os

from whydone.cli import output, review_formats
from whydone.errors import UsageError
from whydone.operations.review_branch import review_branch
from whydone.project.discovery import find_project
from whydone.search.engine import NO_LIMIT
from whydone.text import format_count

_MAX_ENTRY_COUNT = 10  # GitHub shows at most 10 annotations of each severity per step


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", default="", metavar="REF", help="the merge target (default: the main branch)")
    parser.add_argument(
        "--format",
        choices=review_formats.RENDERERS,
        default="text",
        help="markdown is for a pull request comment; github annotates the lines and writes the job summary",
    )
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    parser.add_argument("--require-entry", action="store_true", help="exit 1 if code changed and no entry did")
    parser.add_argument("--fail-on-conflict", action="store_true", help="exit 1 if it adds a rejected alternative")
    parser.add_argument("--all", action="store_true", help=f"show every entry, not only the top {_MAX_ENTRY_COUNT}")


def run_command(args: argparse.Namespace) -> int:
    project = find_project()
    if args.require_entry and project.is_private:
        raise UsageError(
            "--require-entry cannot be used with a private journal, whose entries are never committed.",
            hint="Omit --require-entry, or run `whydone publish`.",
        )
    review = review_branch(project, args.base, NO_LIMIT if args.all else _MAX_ENTRY_COUNT)
    needs_entry = args.require_entry and review.lacks_entry

    lines = review_formats.render_review(args.format, review, needs_entry)
    print_line = output.print_wrapped if args.format == "text" else output.print_result
    for line in lines:
        print_line(*line)
    if args.format == "github" and (summary_path := os.environ.get("GITHUB_STEP_SUMMARY")):
        summary_lines = review_formats.render_review("markdown", review, needs_entry)
        with open(summary_path, "a", encoding="utf-8", errors="replace") as summary_file:
            summary_file.writelines(text + "\n" for line in summary_lines for text, _ in line)
    if not lines:
        file_count = len(review.report.query.files)
        summary = f"no entry names the {format_count(file_count, 'file')}" if file_count else "no code has"
        output.print_info(f"The journal is valid, and {summary} changed since {review.base}.")
    return 1 if review.is_invalid or needs_entry or (args.fail_on_conflict and review.conflicts) else 0
