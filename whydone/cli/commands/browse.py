"""Open the journal in a browser, as one HTML file with search, filters and a timeline.

The file is a snapshot, readable only by you and ignored by git. To create one for sharing, run
`whydone export --format html --output FILE`.
"""

import argparse
import webbrowser
from pathlib import Path

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, warn_unparsed_files
from whydone.errors import WhydoneError
from whydone.exporters.pipeline import export_entries
from whydone.filesystem import write_atomically
from whydone.index.database import CACHE_DIRECTORY_NAME, ensure_cache_directory
from whydone.project.discovery import find_project
from whydone.search.query import Filters
from whydone.text import format_entry_count

_OWNER_ONLY_MODE = 0o600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-open", action="store_true", help="write the file and print its path, without opening it")
    add_dry_run_option(parser, "print the path that would be written")


def run_command(args: argparse.Namespace) -> int:
    project = find_project()
    export_result = export_entries(project, Filters(), "html", output.track_progress)
    warn_unparsed_files(export_result.unparsed_files)

    # A fixed path keeps bookmarks valid, and leaves no copies in a shared temporary directory.
    page_path = Path(project.journal_directory, CACHE_DIRECTORY_NAME, "journal.html")
    if args.dry_run:
        output.print_result(f"Would write {format_entry_count(export_result.entry_count)} to {page_path}")
        return 0
    if page_path.parent.is_symlink():
        raise WhydoneError(
            f"Cannot write {page_path.name}: {page_path.parent} is a symbolic link, and may point outside the journal.",
            hint="Delete the link.",
        )
    ensure_cache_directory(project.journal_directory)
    write_atomically(str(page_path), export_result.chunks, _OWNER_ONLY_MODE)
    output.print_result(str(page_path))
    if not (args.no_open or webbrowser.open(page_path.as_uri())):
        output.print_info("Could not launch a browser. Open the file manually, or set BROWSER.")
    return 0
