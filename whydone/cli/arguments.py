"""Options that several commands share, and the functions that interpret them."""

import argparse
import os
import sys
lazy from collections.abc import Callable

from whydone.cli import output
from whydone.errors import WhydoneError, format_error
lazy from whydone.journal.dates import parse_date_argument
lazy from whydone.journal.entry import STATUSES, UnparsedFile
lazy from whydone.project.discovery import Project, discover_project, find_project, resolve_superproject
lazy from whydone.project.registry import list_other_projects
lazy from whydone.search.query import Filters, parse_locations, split_location

_MAX_UNPARSED_FILE_WARNING_COUNT = 10


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_dry_run_option(parser: argparse.ArgumentParser, help: str = "show the changes without writing them") -> None:
    parser.add_argument("--dry-run", action="store_true", help=help)


def add_id_argument(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument("id", nargs="?" if optional else None, metavar="ID", help="an entry id, or a unique part of it")


def add_limit_option(parser: argparse.ArgumentParser, default: int) -> None:
    """Add `--limit` and `--all`. Both set `args.limit`."""
    help = f"maximum number of entries (default: {default})"
    parser.add_argument("-n", "--limit", type=_parse_limit, default=default, metavar="N", help=help)
    parser.add_argument("--all", action="store_const", const=sys.maxsize, dest="limit", help="no limit")


def add_list_option(parser: argparse.ArgumentParser, *flags: str, metavar: str, help: str) -> None:
    """Add an option that can be repeated and takes comma-separated values. Parse it with `split_list_option`."""
    help = f"{help}; repeatable or comma-separated"
    parser.add_argument(*flags, action="append", default=[], metavar=metavar, help=help)


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    add_list_option(parser, "--file", "--files", metavar="PATH", help="only entries that list one of these paths")
    add_list_option(parser, "--tag", "--tags", metavar="TAG", help="only entries with all of these tags")
    parser.add_argument("--status", choices=STATUSES, default="", help="only entries with this status")
    parser.add_argument("--since", metavar="DATE", help="only entries from DATE on: 2026-07-16, 16 Jul 2026 or 30d")
    parser.add_argument("--before", metavar="DATE", help="only entries before DATE")
    parser.add_argument("--repo", action="store_true", help=argparse.SUPPRESS)  # Whyline's flag for our default


def add_all_repos_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all-repos", action="store_true", help="include your other journals on this machine")


def split_list_option(values: list[str]) -> list[str]:
    """Split `values` at commas and remove duplicates. A value that names an existing file is not split."""
    item_lists = ([value] if os.path.lexists(split_location(value)[0]) else value.split(",") for value in values)
    return list(dict.fromkeys(item.strip() for items in item_lists for item in items if item.strip()))


def parse_filters(project: Project, args: argparse.Namespace) -> Filters:
    return Filters(
        files=parse_locations(resolve_superproject(project), split_list_option(args.file))[0],
        tags=tuple(split_list_option(args.tag)),
        status=args.status,
        since=parse_date_argument(args.since) if args.since else "",
        before=parse_date_argument(args.before) if args.before else "",
    )


def read_journals[T](all_repos: bool, read_journal: Callable[[Project], T]) -> list[T]:
    """Return the result of `read_journal` for the current project and, with `all_repos`, for each registered one.

    The current project comes first. With `all_repos` it is skipped if it has no journal.
    """
    if not all_repos:
        return [read_journal(find_project())]
    has_journal = os.path.isdir(resolve_superproject(discover_project()).journal_directory)
    current_project = find_project() if has_journal else None
    results = [read_journal(current_project)] if current_project else []
    for project in list_other_projects(current_project):
        try:
            results.append(read_journal(project))
        except (WhydoneError, OSError) as error:
            output.print_warning(f"Skipped {project.root}: {format_error(error)}")
    if not results:
        raise WhydoneError(
            "--all-repos found no journal in this project, and none that is registered on this machine.",
            hint="Run `whydone init`.",
        )
    return results


def get_repo_names(projects: list[Project]) -> dict[str, str]:
    """Map each project's root to its base name, or to the full path if the base name is not unique."""
    names = [os.path.basename(project.root) for project in projects]
    return {
        project.root: name if names.count(name) == 1 else project.root
        for project, name in zip(projects, names, strict=True)
    }


def warn_unparsed_files(unparsed_files: list[UnparsedFile]) -> None:
    for file in unparsed_files[:_MAX_UNPARSED_FILE_WARNING_COUNT]:
        output.print_warning(f"Skipped {file.file_name}: {file.reason}.")
    if (omitted_count := len(unparsed_files) - _MAX_UNPARSED_FILE_WARNING_COUNT) > 0:
        output.print_warning(f"Skipped {omitted_count} more. Run `whydone validate` to list them all.")


def _parse_limit(text: str) -> int:
    try:
        limit = int(text)
    except ValueError:
        limit = 0
    if limit < 1:
        raise argparse.ArgumentTypeError(f"invalid value {text!r}; pass an integer of at least 1, or --all")
    return limit
