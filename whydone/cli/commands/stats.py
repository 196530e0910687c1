"""Show entries by month, the most named files and tags, open follow-ups, stale entries, and frequently changed files
that have no entry."""

import argparse
import math
from collections import Counter

from whydone.cli import output
from whydone.cli.arguments import (
    add_all_repos_option,
    add_json_option,
    get_repo_names,
    read_journals,
    warn_unparsed_files,
)
from whydone.formatting.json_report import serialize_drift
from whydone.operations.journal_stats import RECENT_COMMIT_COUNT, TOP_ITEM_COUNT, Stats, compute_stats
from whydone.text import collapse_whitespace, format_count, format_entry_count

_MAX_MONTH_COUNT = 12
_MAX_BAR_COLUMNS = 40
_MAX_COLUMNS_PER_ENTRY = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--needs-review", action="store_true", help="count and show the entries that say 'verify first'"
    )
    add_all_repos_option(parser)
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    journal_stats = read_journals(args.all_repos, lambda project: compute_stats(project, with_review=args.needs_review))
    names_by_root = get_repo_names([stats.project for stats in journal_stats]) if args.all_repos else {}
    total_stats = _merge_stats(journal_stats, names_by_root)
    warn_unparsed_files(total_stats.unparsed_files)
    if args.json:
        repos = [{"repo": stats.project.root} | _serialize_stats(stats) for stats in journal_stats]
        output.print_json(_serialize_stats(total_stats) | ({"repos": repos} if args.all_repos else {}))
        return 0
    _print_totals(total_stats)
    if names_by_root:
        _print_journals(journal_stats, names_by_root)
    _print_month_chart(total_stats.months)
    _print_top_items("Most named files", total_stats.files)
    _print_top_items("Top tags", total_stats.tags)
    _print_stalest_entries(total_stats)
    caption = f"changes in the last {RECENT_COMMIT_COUNT} commits"
    _print_top_items("Frequently changed, with no entry", total_stats.unlogged_files, caption)
    return 0


def _merge_stats(journal_stats: list[Stats], names_by_root: dict[str, str]) -> Stats:
    """Sum `journal_stats`. Unless `names_by_root` is empty, prefix each path with its repository's name."""

    def prefix_paths(stats: Stats, counts: Counter[str]) -> Counter[str]:
        prefix = names_by_root[stats.project.root] + "/" if names_by_root else ""
        return Counter({prefix + path: count for path, count in counts.items()})

    stale_hits = sorted([*stats.stalest_hits for stats in journal_stats], key=lambda hit: -hit.drift.age_days)
    review_counts = [stats.review_count for stats in journal_stats if stats.review_count is not None]
    return Stats(
        project=journal_stats[0].project,
        months=sum((stats.months for stats in journal_stats), Counter()),
        statuses=sum((stats.statuses for stats in journal_stats), Counter()),
        tags=sum((stats.tags for stats in journal_stats), Counter()),
        files=sum((prefix_paths(stats, stats.files) for stats in journal_stats), Counter()),
        open_follow_up_count=sum(stats.open_follow_up_count for stats in journal_stats),
        stale_count=sum(stats.stale_count for stats in journal_stats),
        review_count=sum(review_counts) if review_counts else None,
        stalest_hits=stale_hits[:TOP_ITEM_COUNT],
        unlogged_files=sum((prefix_paths(stats, stats.unlogged_files) for stats in journal_stats), Counter()),
        unparsed_files=[*stats.unparsed_files for stats in journal_stats],
    )


def _get_top_items(counts: Counter[str]) -> list[tuple[str, int]]:
    """Like `Counter.most_common`, but order equal counts by name."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:TOP_ITEM_COUNT]


def _serialize_stats(stats: Stats) -> dict[str, object]:
    return {
        "entries": stats.months.total(),
        "statuses": dict(sorted(stats.statuses.items())),
        "months": dict(sorted(stats.months.items())),
        "topFiles": [{"file": path, "entries": count} for path, count in _get_top_items(stats.files)],
        "topTags": [{"tag": tag, "entries": count} for tag, count in _get_top_items(stats.tags)],
        "openFollowUps": stats.open_follow_up_count,
        "stale": stats.stale_count,
        **({} if stats.review_count is None else {"needsReview": stats.review_count}),
        "stalest": [{"id": hit.entry.id, "drift": serialize_drift(hit.drift)} for hit in stats.stalest_hits],
        "filesWithoutEntry": [{"file": path, "commits": count} for path, count in _get_top_items(stats.unlogged_files)],
        "parseErrors": [file.id for file in stats.unparsed_files],
    }


def _print_totals(stats: Stats) -> None:
    entry_count = (format_entry_count(stats.months.total()), "bold")
    if not stats.statuses:
        output.print_result(entry_count, ". Log one with /log or `whydone save`.")
        return
    status_counts = ", ".join(f"{count:,} {status}" for status, count in _get_top_items(stats.statuses))
    output.print_result(entry_count, f": {status_counts}")
    output.print_result(_format_maintenance_counts(stats))


def _format_maintenance_counts(stats: Stats) -> str:
    counts = f"{format_count(stats.open_follow_up_count, 'open follow-up')}, {stats.stale_count:,} stale"
    return counts if stats.review_count is None else f"{counts}, {stats.review_count:,} to review"


def _print_journals(journal_stats: list[Stats], names_by_root: dict[str, str]) -> None:
    _print_heading("Journals")
    for stats in journal_stats:
        _print_row(stats.months.total(), names_by_root[stats.project.root], _format_maintenance_counts(stats))


def _print_month_chart(entry_counts: Counter[str]) -> None:
    """Print a bar for each month, empty ones included, of the year that ends with the newest entry."""
    if not entry_counts:
        return
    first_month, last_month = min(entry_counts), max(entry_counts)
    first_index, last_index = (int(month[:4]) * 12 + int(month[5:]) - 1 for month in (first_month, last_month))
    month_indexes = range(first_index, last_index + 1)[-_MAX_MONTH_COUNT:]
    months = [f"{index // 12:04}-{index % 12 + 1:02}" for index in month_indexes]
    max_count = max(entry_counts[month] for month in months)
    max_width = min(_MAX_BAR_COLUMNS, _MAX_COLUMNS_PER_ENTRY * max_count)
    earlier_count = entry_counts.total() - sum(entry_counts[month] for month in months)
    _print_heading("Entries by month", f"{earlier_count:,} earlier, since {first_month}" if earlier_count else "")
    for month in months:
        bar = "▇" * math.ceil(entry_counts[month] * max_width / max_count)  # rounded up, so that one entry is visible
        output.print_result((f"  {month}  ", "dim"), (bar and bar + " ", "cyan"), f"{entry_counts[month]:,}")


def _print_stalest_entries(stats: Stats) -> None:
    if stats.stalest_hits:
        heading = "Stalest entries" if stats.review_count is None else "Oldest entries to review"
        _print_heading(heading, "run `whydone confirm ID` if it is still valid")
    for hit in stats.stalest_hits:
        style = "yellow" if hit.drift.needs_verification else "dim"
        output.print_result("  ", (collapse_whitespace(hit.entry.id), "cyan"))
        output.print_result("    ", (collapse_whitespace(hit.drift.format_summary()), style))


def _print_top_items(heading: str, counts: Counter[str], caption: str = "") -> None:
    if counts:
        _print_heading(heading, caption)
    for name, count in _get_top_items(counts):
        _print_row(count, name)


def _print_row(count: int, name: str, detail: str = "") -> None:
    output.print_result((f"  {count:>7,}  ", "cyan"), collapse_whitespace(name), (detail and f"  {detail}", "dim"))


def _print_heading(heading: str, caption: str = "") -> None:
    output.print_result("\n", (heading, "bold"), (caption and f"  ({caption})", "dim"))
