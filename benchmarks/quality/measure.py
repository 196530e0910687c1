"""Compute the accuracy metrics of one dataset."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.quality.baselines import NodeFormula, ReferenceFormula
from benchmarks.quality.datasets import Dataset, DatasetQuery
from benchmarks.quality.journal import run_prompt_hook
from benchmarks.quality.replay import replay_queries
from whydone.hooks.context import MAX_ENTRY_COUNT
from whydone.project.discovery import Project
from whydone.search.engine import SearchEngine
from whydone.search.query import Query

_MAX_RANK = 5


@dataclass(frozen=True)
class Accuracy:
    recall_at_5: float  # fraction of queries with a relevant entry in the first five results
    hit_at_1: float  # fraction of queries whose first result is relevant

    def __str__(self) -> str:
        return f"{self.recall_at_5:.3f} / {self.hit_at_1:.3f}"


@dataclass(frozen=True)
class PromptHookRates:
    """A rate is None if the dataset has no query that it applies to."""

    suppression_rate: float | None  # fraction of unrelated queries for which the hook emits nothing
    retention_rate: float | None  # of the queries with a relevant entry in the top MAX_ENTRY_COUNT, fraction injected


def compare_formulas(project: Project, dataset: Dataset) -> dict[str, list[Accuracy]]:
    """Map each kind of query to the accuracies of the Node formula, the reference formula and whydone."""
    queries = dataset.labeled_queries
    inputs_by_kind: dict[str, list[tuple[str, list[str]]]] = {"text": [(query.text, []) for query in queries]}
    if any(query.files for query in queries):
        inputs_by_kind["files"] = [("", query.files) for query in queries]
        inputs_by_kind["text and files"] = [(query.text, query.files) for query in queries]
    with SearchEngine(project) as engine:
        rankers: list[Callable[[str, list[str]], list[str]]] = [
            NodeFormula(dataset.entries).rank_entries,
            ReferenceFormula(dataset.entries).rank_entries,
            lambda text, files: _search_entry_ids(engine, Query(text=text, files=tuple(files))),
        ]
        return {
            query_kind: [
                _compute_accuracy(queries, [ranker(text, files) for text, files in inputs]) for ranker in rankers
            ]
            for query_kind, inputs in inputs_by_kind.items()
        }


def measure_line_accuracy(clone: Path, dataset: Dataset) -> list[Accuracy]:
    """Return the accuracy without and with line ranges. Both use the same history, so they follow the same renames."""
    rankings_without_lines, rankings_with_lines = [], []
    with TemporaryDirectory() as temporary_directory:
        for project, query in replay_queries(clone, dataset, Path(temporary_directory, dataset.name)):
            with SearchEngine(project) as engine:
                rankings_without_lines.append(_search_entry_ids(engine, Query(text=query.text, files=query.files)))
                rankings_with_lines.append(_search_entry_ids(engine, query))
    return [
        _compute_accuracy(dataset.labeled_queries, rankings)
        for rankings in (rankings_without_lines, rankings_with_lines)
    ]


def measure_prompt_hook(project: Project, dataset: Dataset) -> PromptHookRates:
    with SearchEngine(project) as engine:
        answered_queries = [
            query
            for query in dataset.labeled_queries
            if set(query.answers) & set(_search_entry_ids(engine, Query(text=query.text), MAX_ENTRY_COUNT))
        ]
    suppressed_flags = [not run_prompt_hook(project, query.text) for query in dataset.unrelated_queries]
    retained_flags = [
        not set(query.answers).isdisjoint(run_prompt_hook(project, query.text).replace(":", " ").split())
        for query in answered_queries
    ]
    return PromptHookRates(
        fmean(suppressed_flags) if suppressed_flags else None, fmean(retained_flags) if retained_flags else None
    )


def _search_entry_ids(engine: SearchEngine, query: Query, limit: int = _MAX_RANK) -> list[str]:
    return [hit.entry.id for hit in engine.search(query, limit).hits]


def _compute_accuracy(queries: list[DatasetQuery], rankings: list[list[str]]) -> Accuracy:
    """Score `rankings`, which has one list of entry ids for each of `queries`."""
    relevance_rows = [
        [entry_id in query.answers for entry_id in ranking[:_MAX_RANK]]
        for query, ranking in zip(queries, rankings, strict=True)
    ]
    return Accuracy(fmean(map(any, relevance_rows)), fmean(any(row[:1]) for row in relevance_rows))
