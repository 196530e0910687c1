"""Tests of the recall benchmark's tooling, where a bug could inflate the measured accuracy."""

import pytest

from benchmarks.quality.datasets import read_datasets, write_dataset
from benchmarks.quality.history import build_dataset
from benchmarks.quality.measure import Accuracy, measure_line_accuracy
from benchmarks.quality.replay import replay_queries
from tests.support import Repo
from whydone.errors import GitError
from whydone.git.line_range import LineRange

CUTOFF = "2021-01-01"
REASON = "Twenty words are the least that a commit must say for it to count as one that explains its own work."


def build_source(**replaced_lines):
    return "".join(
        replaced_lines.get(f"line{line_number}", f"step_{line_number}()") + "\n" for line_number in range(1, 31)
    )


@pytest.fixture
def history(tmp_path):
    """Return a repository and the SHA that wrote line 5. A later commit, on line 25, shares keywords with the fix."""
    repo = Repo.create(tmp_path / "past")
    repo.commit("Start", {"pool.py": build_source()}, "2020-01-01T12:00:00Z")
    message = f"pool: add a lock\n\n{REASON} https://example.com/1\n\nSigned-off-by: Dev <dev@example.com>"
    cited_sha = repo.commit(message, {"pool.py": build_source(line5="lock()")}, "2020-02-01T12:00:00Z")
    source = build_source(line5="lock()", line25="hang()")
    repo.commit(f"Stop a hang on exit\n\n{REASON}", {"pool.py": source}, "2020-03-01T12:00:00Z")
    return repo, cited_sha


def commit_fix(repo, message, line="try_lock()"):
    return repo.commit(message, {"pool.py": build_source(line5=line, line25="hang()")}, "2021-02-01T12:00:00Z")


def test_build_dataset_selects_latest_explained_commits_before_cutoff(history):
    repo, cited_sha = history
    commit_fix(repo, f"Too late\n\n{REASON}")

    first_entry, second_entry = build_dataset(repo.root, CUTOFF, 10).entries

    assert (first_entry.id, first_entry.commit, first_entry.body) == ("20200201-pool-add-a-lock", cited_sha, REASON)
    assert (first_entry.tags, first_entry.files) == (["pool"], ["pool.py"])
    assert build_dataset(repo.root, CUTOFF, 1).entries == [second_entry]


def test_build_dataset_removes_citation_from_query_text(history, tmp_path):
    repo, cited_sha = history
    commit_fix(repo, "Cites nothing", "a()")
    commit_fix(repo, f'Revert "pool: add a lock"\n\nThis reverts commit {cited_sha}.', "b()")
    commit_fix(repo, f"Fix a hang since {cited_sha[:12]} (pool: add a lock)\n\nIt was the lock.")

    dataset = build_dataset(repo.root, CUTOFF, 10)
    write_dataset(dataset, tmp_path / "sets/past")

    assert [(query.text, query.files, query.answers) for query in dataset.queries] == [
        ("Fix a hang since", ["pool.py"], ["20200201-pool-add-a-lock"])
    ]
    assert read_datasets(tmp_path / "sets") == [dataset]


def test_replay_runs_query_at_parent_of_query_commit(history, tmp_path):
    repo, cited_sha = history
    parent_sha = repo.run_git("rev-parse", "HEAD")
    commit_fix(repo, f"Fix a hang\n\nFixes: {cited_sha}")
    head_sha = repo.commit("Later", {"pool.py": None}, "2022-01-01T12:00:00Z")

    [(_, query)] = replay_queries(repo.root, build_dataset(repo.root, CUTOFF, 10), tmp_path / "copy")

    assert Repo(tmp_path / "copy").run_git("rev-parse", "HEAD") == parent_sha
    assert query.line_ranges == (LineRange(path="pool.py", first=5, last=5, commit="HEAD"),)
    assert (repo.run_git("rev-parse", "HEAD"), repo.run_git("status", "--porcelain")) == (head_sha, "")


def test_measure_line_accuracy_finds_entry_that_keywords_miss(history):
    repo, cited_sha = history
    commit_fix(repo, f"Fix a hang on exit\n\nFixes: {cited_sha}")

    assert measure_line_accuracy(repo.root, build_dataset(repo.root, CUTOFF, 10)) == [Accuracy(1, 0), Accuracy(1, 1)]


def test_measure_line_accuracy_rejects_clone_with_journal(journal):
    with pytest.raises(GitError, match="journal of its own"):
        measure_line_accuracy(journal.root, build_dataset(journal.root, CUTOFF, 10))
