"""List the entries, newest first."""

import argparse
import sys

lazy from rich.table import Table
lazy from rich.text import Text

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
from whydone.journal.dates import get_sort_key
from whydone.project.discovery import Project, discover_project
from whydone.records import Record
from whydone.search.engine import Hit, SearchEngine, SearchReport
from whydone.search.query import Filters, Query
from whydone.text import collapse_whitespace
lazy from whydone.formatting.json_report import serialize_reports

_STATUS_STYLES = {"superseded": "dim", "wip": "yellow", "blocked": "red"}
_MIN_COLUMNS_FOR_TAGS = 80


class _Row(Record):
    """The listed fields of an entry. The body is left out, because `--all` may hold 100,000 rows in memory."""

    project: Project
    id: str
    date: str
    created: str
    status: str
    task: str
    tags: tuple[str, ...]
    hit: Hit | None  # built only for --json, because computing drift takes most of the time


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_filter_options(parser)
    parser.add_argument("--needs-review", action="store_true", help="only active entries that say 'verify first'")
    add_limit_option(parser, 20)
    add_all_repos_option(parser)
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    filters = parse_filters(discover_project(), args)
    results = read_journals(args.all_repos, lambda project: _read_newest_rows(project, filters, args))
    reports = [report for report, _ in results]
    rows = [row for _, journal_rows in results for row in journal_rows]
    rows = sorted(rows, key=lambda row: get_sort_key(row.date, row.created), reverse=True)[: args.limit]
    for report in reports:
        warn_unparsed_files(report.unparsed_files)
    if args.json:
        output.print_json(serialize_reports(reports, [(row.project, row.hit) for row in rows if row.hit]))
        return 0
    if not rows:
        has_entries = any(report.total_count for report in reports)
        output.print_info("No entry matches the filters." if has_entries else output.EMPTY_JOURNAL_MESSAGE)
    elif sys.stdout.isatty():
        _print_terminal_table(rows, get_repo_names([report.project for report in reports]) if args.all_repos else {})
    else:
        output.print_table((), (_format_fields(row, with_root=args.all_repos) for row in rows))
    if omitted_count := sum(report.eligible_count for report in reports) - len(rows):
        output.print_info((f"{omitted_count:,} older not shown: raise --limit, or pass --all.", "dim"))
    return 0


def _read_newest_rows(project: Project, filters: Filters, args: argparse.Namespace) -> tuple[SearchReport, list[_Row]]:
    """Return a report that has only the counts, and a row for each of the `args.limit` newest matches."""
    with SearchEngine(project) as engine:
        index, allowed_doc_ids = engine.index, engine.apply_filters(filters)
        doc_ids = index.doc_ids[::-1] if allowed_doc_ids is None else index.sort_newest_first(allowed_doc_ids)
        if args.needs_review:
            doc_ids = engine.select_needing_review(doc_ids)
        listed_doc_ids = doc_ids[: args.limit]
        hits = engine.iter_hits(listed_doc_ids) if args.json else [None] * len(listed_doc_ids)
        rows = [_build_row(engine, doc_id, hit) for doc_id, hit in zip(listed_doc_ids, hits, strict=True)]
        return engine.build_report(Query(files=filters.files, tags=filters.tags), [], len(doc_ids)), rows


def _build_row(engine: SearchEngine, doc_id: int, hit: Hit | None) -> _Row:
    entry = hit.entry if hit else engine.index.get_entry(doc_id)
    return _Row(
        project=engine.project,
        id=entry.id,
        date=entry.date,
        created=entry.created,
        status="superseded" if doc_id in engine.index.superseded_doc_ids else entry.status,
        task=entry.task,
        tags=entry.tags,
        hit=hit,
    )


def _format_fields(row: _Row, *, with_root: bool) -> list[str]:
    fields = [row.id, row.date, row.status, row.task, ",".join(row.tags)]
    return [*fields, row.project.root] if with_root else fields


def _print_terminal_table(rows: list[_Row], repo_names: dict[str, str]) -> None:
    """Print one line per row. `repo_names` maps project roots to names; if it is empty, there is no Repo column."""
    console = output.create_console()
    has_tags = console.width >= _MIN_COLUMNS_FOR_TAGS and any(row.tags for row in rows)
    task_cells = [_create_task_cell(row) for row in rows]
    # Any unique part of an id identifies the entry, so long tasks shrink the id column, down to a third of the width.
    max_id_width = max(console.width // 3, console.width * 4 // 5 - max(cell.cell_len for cell in task_cells))
    table = Table(box=None, header_style="dim", pad_edge=False)
    if repo_names:
        table.add_column("Repo", max_width=console.width // 5)
    table.add_column("Entry", max_width=max_id_width)
    table.add_column("Task")
    if has_tags:
        table.add_column("Tags", max_width=console.width // 6)
    for row, task_cell in zip(rows, task_cells, strict=True):
        repo_cells = [_create_cell(repo_names[row.project.root], "green")] if repo_names else []
        tag_cells = [_create_cell(", ".join(row.tags), "dim")] if has_tags else []
        table.add_row(*repo_cells, _create_cell(row.id, "cyan"), task_cell, *tag_cells)
    console.print(table)


def _create_task_cell(row: _Row) -> Text:
    text = row.task if row.status == "done" else f"[{row.status}] {row.task}"
    return _create_cell(text, _STATUS_STYLES.get(row.status, ""))


def _create_cell(text: str, style: str) -> Text:
    # `no_wrap` is set on the cell: on the column, it would stop rich from shrinking the widest column first.
    return Text(collapse_whitespace(text), style, no_wrap=True, overflow="ellipsis")
