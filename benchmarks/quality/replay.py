"""Build each query with its line ranges, as `whydone recall --changed` would have just before the query's commit."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.quality.datasets import Dataset
from benchmarks.quality.journal import write_journal
from whydone.errors import GitError
from whydone.git.context import GitContext
from whydone.git.diff import diff_working_tree
from whydone.git.runner import run_git
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project
from whydone.search.query import Query


def replay_queries(clone: Path, dataset: Dataset, root: Path) -> Iterator[tuple[Project, Query]]:
    """Copy `clone` to `root`, and yield each labeled query while its commit is an uncommitted change on its parent.

    The history that recall reads therefore contains neither the commit message, which cites the expected entry, nor
    any later commit.
    """
    clone_git = GitContext(str(clone))
    if run_git(clone_git, "log", "-1", "--format=%H", "--", JOURNAL_DIRECTORY_NAME):
        raise GitError(
            f"--clone {clone} has a journal of its own, whose entries would be mixed with the dataset's.",
            hint=f"Use a repository without {JOURNAL_DIRECTORY_NAME} in its history.",
        )
    run_git(clone_git, "-c", "protocol.file.allow=always", "clone", "--shared", "--no-checkout", ".", str(root))
    project = write_journal(root, dataset.entries)
    git = GitContext(project.root)
    for query in dataset.labeled_queries:
        run_git(git, "reset", "--hard", query.commit)
        run_git(git, "reset", "--soft", "HEAD^")
        line_ranges = [*file_diff.replaced_ranges for file_diff in diff_working_tree(git, "HEAD")]
        yield project, Query(text=query.text, files=tuple(query.files), line_ranges=tuple(line_ranges))
