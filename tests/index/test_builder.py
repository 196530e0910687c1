"""Incremental index updates give the same results as a full rebuild."""

import os
import random
import sqlite3
import subprocess
from contextlib import closing
from unittest import mock

import pytest

from tests.index.support import (
    ENTRY_ID,
    list_databases,
    overwrite_preserving_mtime,
    run_read_commands,
    run_read_commands_without_cache,
)
from tests.support import run_successfully
from whydone.index import reader
from whydone.journal import parser

WORDS = ["retry", "token", "queue", "cache", "login", "shard"]  # equal lengths, so substitution preserves file size


class RandomOperations:
    """Seeded random mutations of a working tree, its git history and its cache."""

    def __init__(self, repo, upstream, seed):
        self.repo, self.upstream, self.random = repo, upstream, random.Random(seed)
        self.counter = 0

    def generate_words(self, count=3):
        return " ".join(self.random.choices(WORDS, k=count))

    def list_entry_paths(self):
        return sorted((self.repo.root / ".whydone").glob("2*.md"))

    def sample_paths(self, paths):
        return self.random.sample(paths, min(len(paths), 1))

    def write_entry_file(self, repo=None):
        self.counter += 1
        (repo or self.repo).add_entry(
            f"20{self.random.randint(20, 24)}0301-note-{self.counter}",
            f"## Why / decisions\n{self.generate_words(6)}\n",
            task=self.generate_words(),
            tags=[self.generate_words(1)],
            files=[self.random.choice(["src/a.py", "src/b.py", "src", "src/*.py"])],
            supersedes=[path.stem for path in self.sample_paths(self.list_entry_paths())]
            if self.random.random() < 0.4
            else [],
        )

    def save_entry(self):
        self.counter += 1
        task = f"{self.generate_words()} {self.counter}"
        run_successfully(self.repo, "save", "--task", task, "--files", "src/a.py", "--text", self.generate_words(9))

    def edit_entry_preserving_size_and_mtime(self):
        for path in self.sample_paths(self.list_entry_paths()):
            for _ in range(2):
                self.repo.run_whydone("list")
                text = path.read_text()
                for word, replacement in zip(WORDS, self.random.sample(WORDS, len(WORDS)), strict=True):
                    text = text.replace(" " + word, " " + replacement)
                overwrite_preserving_mtime(path, text.encode())

    def corrupt_entry(self):
        for path in self.sample_paths(self.list_entry_paths()):
            path.write_text(path.read_text().removeprefix("---"))

    def delete_entry(self):
        for path in self.sample_paths(self.list_entry_paths()):
            path.unlink()

    def modify_source_file(self):
        self.counter += 1
        for path in self.sample_paths(sorted((self.repo.root / "src").iterdir())):
            path.write_text(f"{path.read_text()}{self.counter}\n")
        self.repo.commit()

    def rename_source_file(self):
        paths = [self.repo.root / f"src/{name}.py" for name in "abcd"]
        self.random.shuffle(paths)
        paths.sort(key=os.path.exists)
        paths[-1].rename(paths[0])
        self.repo.commit()

    def pull_upstream(self):
        self.write_entry_file(self.upstream)
        self.upstream.commit(files={"README.md": str(self.counter)})
        self.repo.commit()
        self.repo.run_git("pull", "--quiet", "--no-rebase", "--no-edit", "origin", "main")

    def switch_branch(self):
        self.repo.commit()
        self.repo.run_git(
            "switch", "--quiet", "side" if self.repo.run_git("branch", "--show-current") == "main" else "main"
        )

    def rewrite_history(self):
        self.repo.commit()
        self.repo.run_whydone("recall")
        self.repo.run_git("reset", "--quiet", "--hard", "HEAD^")

    def pack_refs(self):
        self.repo.run_git("pack-refs", "--all")

    def corrupt_database(self):
        for path in self.sample_paths(list_databases(self.repo)):
            content = path.read_bytes()
            offset = self.random.randrange(len(content) + 1)
            path.write_bytes(
                content[:offset] + self.random.choice([b"", self.random.randbytes(99) + content[offset + 99 :]])
            )

    def delete_database(self):
        for path in self.sample_paths(list_databases(self.repo)):
            path.unlink()

    STEPS = (
        write_entry_file, save_entry, edit_entry_preserving_size_and_mtime, corrupt_entry, delete_entry,
        modify_source_file, rename_source_file, pull_upstream, switch_branch, rewrite_history, pack_refs,
        corrupt_database, delete_database,
    )  # fmt: skip


@pytest.mark.parametrize("seed", range(int(os.environ.get("CACHE_SEEDS", 2))))
def test_incremental_index_matches_rebuild_after_random_operations(journal, tmp_path, seed):
    journal.add_entry(ENTRY_ID, files=["src/a.py"])
    journal.commit("Code", {f"src/{name}.py": f"{name}\n" * 40 for name in "ab"})
    operations = RandomOperations(journal.clone(tmp_path / "clone"), journal, seed)
    operations.repo.run_git("branch", "side")
    step_names = []
    for step in operations.random.sample(RandomOperations.STEPS * 2, 2 * len(RandomOperations.STEPS)):
        step(operations)
        step_names.append(step.__name__)
        if operations.random.random() < 0.7:  # otherwise, several mutations accumulate between two queries
            assert run_read_commands(operations.repo) == run_read_commands_without_cache(operations.repo), step_names


def test_index_skips_parsing_and_git_when_cache_is_current(cached_journal):
    expected = run_read_commands(cached_journal)
    with (
        mock.patch.object(parser, "parse_entry", wraps=parser.parse_entry) as parse,
        mock.patch.object(subprocess, "Popen", wraps=subprocess.Popen) as popen,
    ):
        assert run_read_commands(cached_journal) == expected
        assert (parse.call_count, popen.call_count) == (0, 0)

        cached_journal.add_entry("20240401-another")
        cached_journal.run_whydone("recall")
        assert (parse.call_count, popen.call_count) == (1, 0)

        run_read_commands_without_cache(cached_journal)
        assert popen.called


def test_index_reports_no_parse_error_when_entry_is_deleted_during_update(cached_journal):
    deleted_path = cached_journal.root / f".whydone/{cached_journal.add_entry('20240401-late')}.md"
    read_entry = parser.read_entry
    with mock.patch("whydone.index.rows.read_entry", lambda path: deleted_path.unlink() or read_entry(path)):
        result = cached_journal.run_whydone("recall", "--json")
    assert result.ids == [ENTRY_ID]
    assert result.json["parseErrors"] == []
    assert result.stderr == ""


def test_open_index_syncs_backup_after_commit_only_when_files_changed(cached_journal):
    committed_entry_counts = []

    def record_committed_entry_count(_project):
        # Raises "database is locked" if the write transaction is still open.
        with closing(sqlite3.connect(list_databases(cached_journal)[0], timeout=0)) as connection:
            committed_entry_counts.append(connection.execute("SELECT count(*) FROM entries").fetchone()[0])

    with mock.patch.object(reader, "try_update_existing_backup", record_committed_entry_count):
        run_read_commands(cached_journal)
        assert committed_entry_counts == []

        cached_journal.add_entry("20240401-another")
        run_read_commands(cached_journal)
        assert committed_entry_counts == [2]
