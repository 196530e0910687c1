"""Read and write a dataset: a directory with `entries.jsonl` and `queries.jsonl`."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class DatasetEntry:
    """A line of `entries.jsonl`. The field names are its JSON keys."""

    id: str
    date: str
    slug: str
    task: str
    tags: list[str]
    files: list[str]
    body: str
    commit: str = ""


@dataclass(frozen=True)
class DatasetQuery:
    """A line of `queries.jsonl`. The field names are its JSON keys."""

    text: str
    files: list[str]
    answers: list[str]  # ids of the relevant entries; empty for a task from an unrelated project
    commit: str = ""


@dataclass(frozen=True)
class Dataset:
    name: str
    entries: list[DatasetEntry]
    queries: list[DatasetQuery]

    @property
    def labeled_queries(self) -> list[DatasetQuery]:
        return [query for query in self.queries if query.answers]

    @property
    def unrelated_queries(self) -> list[DatasetQuery]:
        return [query for query in self.queries if not query.answers]


def read_datasets(directory: Path) -> list[Dataset]:
    """Read the datasets in `directory` and in its immediate subdirectories."""
    entries_paths = [*directory.glob("entries.jsonl"), *sorted(directory.glob("*/entries.jsonl"))]
    return [
        Dataset(
            path.resolve().parent.name,
            [DatasetEntry(**json.loads(line)) for line in path.read_bytes().splitlines()],
            [DatasetQuery(**json.loads(line)) for line in path.with_name("queries.jsonl").read_bytes().splitlines()],
        )
        for path in entries_paths
    ]


def write_dataset(dataset: Dataset, output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    _write_json_lines(output_directory / "entries.jsonl", dataset.entries)
    _write_json_lines(output_directory / "queries.jsonl", dataset.queries)


def _write_json_lines(path: Path, records: Iterable[DatasetEntry | DatasetQuery]) -> None:
    path.write_text("".join(json.dumps(asdict(record)) + "\n" for record in records), encoding="utf-8")
