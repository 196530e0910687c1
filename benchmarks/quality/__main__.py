"""Measure recall on each dataset in a directory, and print tables. `benchmarks.quality.history` builds a dataset."""

import argparse
import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.quality.datasets import read_datasets
from benchmarks.quality.journal import write_journal
from benchmarks.quality.measure import (
    Accuracy,
    PromptHookRates,
    compare_formulas,
    measure_line_accuracy,
    measure_prompt_hook,
)
from whydone.errors import GitError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("directory", type=Path, help="a dataset, or a directory of datasets")
    parser.add_argument("--clone", type=Path, help="the dataset's source clone; also measure queries with line ranges")
    args = parser.parse_args()
    datasets = [dataset for dataset in read_datasets(args.directory) if dataset.labeled_queries]
    if not datasets:
        parser.error(f"{args.directory} has no entries.jsonl with labeled queries in queries.jsonl")
    if args.clone and (len(datasets) > 1 or not all(query.commit for query in datasets[0].labeled_queries)):
        parser.error(f"--clone requires exactly one dataset, built from {args.clone} by benchmarks.quality.history")
    accuracy_tables: dict[str, dict[str, list[Accuracy]]] = {}
    hook_rates: dict[str, PromptHookRates] = {}
    for dataset in datasets:
        with TemporaryDirectory() as temporary_directory:
            project = write_journal(Path(temporary_directory, dataset.name), dataset.entries)
            entry_count, query_count = len(dataset.entries), len(dataset.labeled_queries)
            print(f"{dataset.name} ({entry_count} entries, {query_count} queries): valid", flush=True)
            accuracy_tables[dataset.name] = compare_formulas(project, dataset)
            hook_rates[dataset.name] = measure_prompt_hook(project, dataset)

    history_tables = [table for table in accuracy_tables.values() if "files" in table]
    if len(history_tables) > 1:
        accuracy_tables["mean of the histories"] = {
            query_kind: _compute_column_means([table[query_kind] for table in history_tables])
            for query_kind in history_tables[0]
        }
    _print_table(
        ["recall@5 / hit@1", "Query", "Node formula", "Reference", "whydone"],
        [
            [name, query_kind, *map(str, row)]
            for name, table in accuracy_tables.items()
            for query_kind, row in table.items()
        ],
    )
    _print_table(
        ["Prompt hook", "No output for unrelated tasks", "Hits retained"],
        [
            [name, _format_percentage(rates.suppression_rate), _format_percentage(rates.retention_rate)]
            for name, rates in hook_rates.items()
        ],
    )
    if args.clone:
        _print_table(
            ["recall@5 / hit@1, in the clone", "Text and files", "With lines"],
            [[datasets[0].name, *map(str, measure_line_accuracy(args.clone, datasets[0]))]],
        )


def _compute_column_means(rows: list[list[Accuracy]]) -> list[Accuracy]:
    return [
        Accuracy(fmean(cell.recall_at_5 for cell in column), fmean(cell.hit_at_1 for cell in column))
        for column in zip(*rows, strict=True)
    ]


def _format_percentage(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{fraction:.0%}"


def _print_table(headers: list[str], rows: list[list[str]]) -> None:
    print()
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(row) + " |")


if __name__ == "__main__":
    try:
        main()
    except GitError as error:
        sys.exit(str(error))
