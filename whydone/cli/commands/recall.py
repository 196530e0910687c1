"""Print a briefing on the past decisions that are relevant to a query. With no query, use the newest entries."""

import argparse
import os

from whydone.cli import output
from whydone.cli.arguments import (
    add_dry_run_option,
    add_json_option,
    add_limit_option,
    add_list_option,
    split_list_option,
    warn_unparsed_files,
)
from whydone.formatting.briefing import format_briefing
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project, find_project
from whydone.search.engine import SearchReport, query_journal
from whydone.search.query import Query, is_project_file, parse_locations
from whydone.text import format_entry_count
lazy from whydone.formatting.json_report import serialize_report
lazy from whydone.operations.unlogged_work import find_uncommitted_locations


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", help="keywords, file paths or a journal directory")
    parser.add_argument("--query", default="", metavar="TEXT", help="keywords that are never treated as paths")
    add_list_option(parser, "--files", "--file", metavar="PATH[:40-75]", help="files, with optional line ranges")
    add_list_option(parser, "--tags", "--tag", metavar="TAG", help="rank entries with these tags higher")
    parser.add_argument("--changed", action="store_true", help="add the files and lines of the uncommitted changes")
    add_limit_option(parser, 5)
    add_dry_run_option(parser, "no effect, because recall writes nothing")
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    journal_paths = [word for word in args.words if _is_journal_directory(word)]
    project = find_project(os.path.dirname(os.path.abspath(journal_paths[0])) if journal_paths else ".")
    query = _build_query(project, args, [word for word in args.words if word not in journal_paths])
    report = query_journal(project, lambda engine: engine.search(query, args.limit))
    warn_unparsed_files(report.unparsed_files)
    if args.json:
        output.print_json(serialize_report(report))
    else:
        _print_briefing(report)
    return 0


def _is_journal_directory(path: str) -> bool:
    return os.path.basename(os.path.abspath(path)) == JOURNAL_DIRECTORY_NAME and os.path.isdir(path)


def _build_query(project: Project, args: argparse.Namespace, words: list[str]) -> Query:
    """Combine the options in `args` with `words`, each of which is a project file or a keyword."""
    base_directory = "." if project.get_relative_path(".") else project.root
    file_words = [word for word in words if is_project_file(project, word, base_directory)]
    paths, line_ranges = parse_locations(project, split_list_option(args.files) + file_words, base_directory)
    if args.changed:
        changed_paths, changed_line_ranges = find_uncommitted_locations(project)
        paths, line_ranges = tuple(dict.fromkeys(paths + changed_paths)), line_ranges + changed_line_ranges
        if not changed_paths:
            output.print_info("There is no uncommitted work, so --changed has no effect.")
    text = " ".join(filter(None, [args.query, *(word for word in words if word not in file_words)]))
    return Query(text=text, files=paths, tags=tuple(split_list_option(args.tags)), line_ranges=line_ranges)


def _print_briefing(report: SearchReport) -> None:
    if not report.total_count:
        output.print_result(output.EMPTY_JOURNAL_MESSAGE)
    elif not report.hits:
        output.print_result(f"No entry matches ({format_entry_count(report.total_count)} searched).")
    for line in format_briefing(report.hits):
        output.print_wrapped(*line)
    if (omitted_count := report.eligible_count - len(report.hits)) > 0:
        adjective = "older" if report.query.is_empty else "lower-ranked"
        message = f"\n{omitted_count:,} {adjective} not shown: raise --limit, or use `whydone search`."
        output.print_result((message, "dim"))
