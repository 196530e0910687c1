"""Export the journal, or the entries that match the filters, as one document.

JSON transfers entries: `whydone import` restores the same files, and Whyline also reads it.
Markdown and HTML are human-readable."""

import argparse
import os
import sys
from collections.abc import Iterable

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, add_filter_options, parse_filters, warn_unparsed_files
from whydone.errors import UsageError
from whydone.exporters.pipeline import FORMATTERS, export_entries, is_export_file
from whydone.filesystem import is_within, remove_temporary_files, write_atomically
from whydone.project.discovery import find_project
from whydone.text import format_entry_count

_FORMATS_BY_EXTENSION = {".md": "md", ".markdown": "md", ".html": "html", ".htm": "html"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=list(FORMATTERS), help="default: from the extension of FILE, else json")
    parser.add_argument("-o", "--output", metavar="FILE", default="-", help="default: stdout")
    parser.add_argument("--force", action="store_true", help="overwrite FILE even if it is not an earlier export")
    add_filter_options(parser)
    add_dry_run_option(parser, "print the number of entries that would be exported")


def run_command(args: argparse.Namespace) -> int:
    project = find_project()
    if args.output != "-" and is_within(args.output, project.journal_directory):
        raise UsageError(
            f"--output {args.output} is inside the journal directory, which is reserved for entries.",
            hint=f"Pass a path outside {project.journal_directory}.",
        )
    has_content = args.output != "-" and os.path.isfile(args.output) and os.path.getsize(args.output) > 0
    if has_content and not (args.force or is_export_file(args.output)):
        raise UsageError(
            f"--output {args.output} exists and is not an export, so nothing was written.",
            hint="Pass another path, or --force to overwrite it.",
        )
    output_format = args.format or _FORMATS_BY_EXTENSION.get(os.path.splitext(args.output)[1].lower(), "json")
    export_result = export_entries(project, parse_filters(project, args), output_format, output.track_progress)
    warn_unparsed_files(export_result.unparsed_files)
    if has_content and not (args.force or export_result.entry_count):
        raise UsageError(
            f"There are no entries to export, so --output {args.output} was not overwritten.",
            hint="Pass --force to overwrite it.",
        )
    entry_count_text = format_entry_count(export_result.entry_count)
    if args.dry_run:
        output.print_result(f"Would export {entry_count_text} as {output_format}")
    elif args.output == "-":
        sys.stdout.buffer.writelines(export_result.chunks)
    else:
        _write_output_file(args.output, export_result.chunks, 0o600 if project.is_private else None)
        output.print_info(("Exported ", "green"), f"{entry_count_text} to {args.output}")
    output.print_warnings(
        f"{entry_id}.md contains a secret, which was redacted in the export. Run `whydone validate` to locate it."
        for entry_id in export_result.redacted_ids
    )
    return 0


def _write_output_file(path: str, chunks: Iterable[bytes], mode: int | None) -> None:
    if os.path.exists(path) and not os.path.isfile(path):  # an atomic write would replace the pipe or device
        with open(path, "wb") as file:
            file.writelines(chunks)
    else:
        real_path = os.path.realpath(path)
        write_atomically(real_path, chunks, mode)
        remove_temporary_files(*os.path.split(real_path))
