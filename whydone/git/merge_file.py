"""Three-way merge of texts."""

import tempfile
from pathlib import Path

from whydone.git.context import GitContext
from whydone.git.runner import run_git


def merge_texts(texts_by_label: dict[str, str]) -> str:
    """Merge three texts, given as current, base and other. Conflict markers carry the labels."""
    with tempfile.TemporaryDirectory() as directory:
        for label, text in texts_by_label.items():
            Path(directory, label).write_bytes(text.encode("utf-8", "surrogateescape"))
        conflict_counts = range(128)  # the exit code
        return run_git(
            GitContext(directory), "merge-file", "--stdout", *texts_by_label, allowed_exit_codes=conflict_counts
        )
