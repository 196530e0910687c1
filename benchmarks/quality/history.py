"""Build a dataset from a git clone. The labels are the authors' own citations of earlier commits."""

import argparse
import random
import re
import subprocess
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from benchmarks.quality.datasets import Dataset, DatasetEntry, DatasetQuery, write_dataset

_MIN_BODY_WORD_COUNT = 20
_MAX_ENTRY_FILE_COUNT = 40
_MAX_QUERY_FILE_COUNT = 20
_MAX_LABELED_QUERY_COUNT = 300
_MAX_UNRELATED_QUERY_COUNT = 100

_SHA_PATTERN = re.compile(r"\b[0-9a-f]{7,40}\b")
# Trailers, citations with their quoted subjects, URLs and email addresses, none of which a journal entry contains.
_NOISE_PATTERN = re.compile(
    r"""^(?:[\w-]+-(?:by|at|to|id)|fixes|closes|cc|bug|refs?|link):.*$
      | \b(?=[a-f]*\d)[0-9a-f]{7,40}\b(?:\s*\([^()]*\))?
      | https?://\S+
      | \S+@\S+\.\S+""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class _Commit:
    sha: str
    date: str
    subject: str
    body: str
    files: list[str]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality.history", description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--cutoff", type=date.fromisoformat, required=True, help="entries before it, queries after")
    parser.add_argument("--entries", type=int, default=2000, metavar="N")
    parser.add_argument("--unrelated", type=Path, metavar="CLONE", help="source of unrelated tasks for the prompt hook")
    args = parser.parse_args()
    dataset = build_dataset(args.clone, args.cutoff.isoformat(), args.entries, args.unrelated)
    write_dataset(dataset, args.output_directory)
    print(
        f"{args.output_directory}: {len(dataset.entries)} entries, {len(dataset.labeled_queries)} queries, "
        f"{len(dataset.unrelated_queries)} unrelated"
    )


def build_dataset(clone: Path, cutoff_date: str, entry_count: int, unrelated_clone: Path | None = None) -> Dataset:
    """Use the last `entry_count` eligible commits before `cutoff_date` as entries, and later citations as queries."""
    commits = _read_commits(clone)
    entries_by_id = {
        entry.id: entry for commit in commits if commit.date < cutoff_date and (entry := _build_entry(commit))
    }
    entries = list(entries_by_id.values())[-entry_count:]
    entries_by_short_sha = {entry.commit[:7]: entry for entry in entries}
    labeled_queries = [
        query
        for commit in commits
        if commit.date >= cutoff_date and (query := _build_query(commit, entries_by_short_sha))
    ]
    unrelated_commits = _read_commits(unrelated_clone) if unrelated_clone else []
    unrelated_queries = [DatasetQuery(_strip_noise(commit.subject), commit.files, []) for commit in unrelated_commits]
    queries = _sample_queries(labeled_queries, _MAX_LABELED_QUERY_COUNT)
    queries += _sample_queries(unrelated_queries, _MAX_UNRELATED_QUERY_COUNT)
    return Dataset(clone.resolve().name, entries, queries)


def _read_commits(clone: Path) -> list[_Commit]:
    """Return the non-merge commits of `clone`, oldest first."""
    log_output = subprocess.run(
        ["git", "log", "--no-merges", "--no-renames", "--name-only", "-z", "--format=%x1e%H%x00%cs%x00%s%x00%b"],
        cwd=clone,
        check=True,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ).stdout
    commits = []
    for record in reversed(log_output.split("\x1e")[1:]):
        sha, commit_date, subject, body, *paths = record.split("\0")
        commits.append(_Commit(sha, commit_date, subject, body, [path.lstrip("\n") for path in paths if path.strip()]))
    return sorted(commits, key=lambda commit: commit.date)


def _build_entry(commit: _Commit) -> DatasetEntry | None:
    task, body = _strip_noise(commit.subject), _strip_noise(commit.body)
    slug = _build_slug(task)
    if not slug or len(body.split()) < _MIN_BODY_WORD_COUNT or not 1 <= len(commit.files) <= _MAX_ENTRY_FILE_COUNT:
        return None
    scope_match = re.match(r"(\S+): ", task)
    tags = [tag] if scope_match and (tag := _build_slug(scope_match[1])) else []
    entry_id = f"{commit.date.replace('-', '')}-{slug}"
    return DatasetEntry(entry_id, commit.date, slug, task, tags, commit.files, body, commit.sha)


def _build_query(commit: _Commit, entries_by_short_sha: dict[str, DatasetEntry]) -> DatasetQuery | None:
    # A revert is excluded because its subject quotes the expected entry.
    if "revert" in commit.subject.lower() or not 1 <= len(commit.files) <= _MAX_QUERY_FILE_COUNT:
        return None
    cited_ids = {
        entry.id
        for sha in _SHA_PATTERN.findall(f"{commit.subject}\n{commit.body}")
        if (entry := entries_by_short_sha.get(sha[:7])) and entry.commit.startswith(sha)
    }
    if not cited_ids:
        return None
    return DatasetQuery(_strip_noise(commit.subject), commit.files, sorted(cited_ids), commit.sha)


def _strip_noise(text: str) -> str:
    return _NOISE_PATTERN.sub("", text).strip()


def _build_slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:50].rstrip("-")


def _sample_queries(queries: list[DatasetQuery], max_count: int) -> list[DatasetQuery]:
    return random.Random(0).sample(queries, min(max_count, len(queries)))


if __name__ == "__main__":
    main()
