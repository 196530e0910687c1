"""Find entries by keywords, best match first, each with a snippet and the reason that it matched.

An entry must match every filter. With a filter, the keywords are optional."""

import argparse
import sys

from whydone.cli import output
from whydone.cli.arguments import (
    add_all_repos_option,
    add_filter_options,
    add_json_option,
    add_limit_option,
    get_repo_names,
    parse_filters,
    read_journals,
    warn_unparsed_files,
)
from whydone.errors import UsageError
from whydone.formatting.briefing import format_title
from whydone.formatting.snippets import extract_snippet, find_matching_terms
from whydone.project.discovery import Project, discover_project
from whydone.search.engine import Hit, SearchEngine, SearchReport, query_journal
from whydone.search.query import Filters, Query
from whydone.text import format_entry_count
lazy from whydone.cli.terminal import get_terminal_width, truncate_to_width
lazy from whydone.formatting.json_report import serialize_reports

_MAX_SNIPPET_CHARACTERS = 160  # when stdout is not a terminal
_INDENT = "  "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", help="the keywords to search for")
    add_filter_options(parser)
    add_limit_option(parser, 10)
    add_all_repos_option(parser)
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    current_project, query_text = discover_project(), " ".join(args.words)
    filters = parse_filters(current_project, args)
    if not (query_text.strip() or any(vars(filters).values())):
        raise UsageError(
            "The query is empty.",
            hint="Pass keywords or a filter such as --tag, or run `whydone list` to see the newest entries.",
        )
    reports = read_journals(
        args.all_repos,
        lambda project: query_journal(project, lambda engine: _search_journal(engine, query_text, filters, args.limit)),
    )
    results = _merge_hits(reports, current_project, args.limit)
    for report in reports:
        warn_unparsed_files(report.unparsed_files)
    if args.json:
        output.print_json(serialize_reports(reports, results))
        return 0
    repo_names = get_repo_names([report.project for report in reports]) if args.all_repos else {}
    for index, (project, hit) in enumerate(results):
        if sys.stdout.isatty():
            _print_terminal_hit(hit, repo_names.get(project.root, ""), is_first=index == 0)
        else:
            output.print_table((), [_format_fields(hit) + ([project.root] if args.all_repos else [])])
    if not results:
        total_count = sum(report.total_count for report in reports)
        output.print_info(f"No entry matches ({format_entry_count(total_count)} searched).")
    elif omitted_count := sum(report.eligible_count for report in reports) - len(results):
        output.print_info((f"\n{omitted_count:,} more not shown: raise --limit, or add a filter.", "dim"))
    return 0


def _search_journal(engine: SearchEngine, query_text: str, filters: Filters, limit: int) -> SearchReport:
    """Rank by `query_text` alone, and return a report whose query and reasons also describe `filters`."""
    report = engine.search(Query(text=query_text, is_literal=True), limit, engine.apply_filters(filters))
    for hit in report.hits:
        hit.reason = "; ".join(filter(None, [hit.reason if query_text.strip() else "", *filters.format_conditions()]))
    report.query = Query(text=query_text, files=filters.files, tags=filters.tags)
    return report


def _merge_hits(reports: list[SearchReport], current_project: Project, limit: int) -> list[tuple[Project, Hit]]:
    """Return up to `limit` hits, those of `current_project` first. Up to half are reserved for the other projects."""
    results = [(report.project, hit) for report in reports for hit in report.hits]
    local_results = [result for result in results if result[0].journal_directory == current_project.journal_directory]
    other_results = sorted(results[len(local_results) :], key=lambda result: -_get_score(result[1]))
    reserved_count = min(len(other_results), limit // 2)
    return (local_results[: limit - reserved_count] + other_results)[:limit]


def _format_fields(hit: Hit) -> list[str]:
    snippet = extract_snippet(hit.entry, _get_matched_terms(hit), _MAX_SNIPPET_CHARACTERS)
    return [hit.entry.id, format_title(hit.entry), snippet, _format_reason(hit)]


def _print_terminal_hit(hit: Hit, repo_name: str, *, is_first: bool) -> None:
    max_width, matched_terms = get_terminal_width() - len(_INDENT), _get_matched_terms(hit)

    def highlight_matches(text: str, default_style: str) -> list[tuple[str, str]]:
        return [
            (f" {word}" if index else word, "match" if find_matching_terms(word, matched_terms) else default_style)
            for index, word in enumerate(truncate_to_width(text, max_width).split())
        ]

    output.print_result("" if is_first else "\n", *highlight_matches(format_title(hit.entry, max_width), "bold"))
    output.print_result(_INDENT, (repo_name and f"{repo_name} ", "green"), (hit.entry.id, "cyan"))
    if snippet := extract_snippet(hit.entry, matched_terms, max_width):
        output.print_result(_INDENT, *highlight_matches(snippet, ""))
    reason = truncate_to_width(_format_reason(hit), max_width)
    output.print_result(_INDENT, (reason, "yellow" if hit.superseded_by else "dim"))


def _format_reason(hit: Hit) -> str:
    """Return `hit.reason`, with a notice if the entry is superseded or may be stale."""
    if hit.superseded_by:
        return f"SUPERSEDED by {hit.superseded_by[0]}; {hit.reason}"
    return hit.reason + ("; may be out of date" if hit.drift.needs_verification else "")


def _get_matched_terms(hit: Hit) -> list[str]:
    return hit.match.terms if hit.match else []


def _get_score(hit: Hit) -> float:
    return hit.match.score if hit.match else 0
