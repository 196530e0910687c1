"""Results are correct when a cache database is corrupt, locked, foreign or unwritable."""

import os
import shutil
import sqlite3
from contextlib import closing
from unittest import mock

import pytest

from tests.index.support import (
    READ_COMMANDS,
    list_databases,
    overwrite_preserving_mtime,
    run_read_commands,
    run_read_commands_without_cache,
)
from tests.support import Repo, posix_only, run_successfully
from whydone.index import database
from whydone.journal import parser

CORRUPTIONS = {
    "emptied": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "not a database": lambda content: b"x" * len(content),
    "last pages zeroed": lambda content: content[:12288].ljust(len(content), b"\0"),
}


@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_database_is_rebuilt_when_corrupt(cached_journal, corruption):
    expected = run_read_commands(cached_journal)
    for path in list_databases(cached_journal):
        path.write_bytes(CORRUPTIONS[corruption](path.read_bytes()))
    assert run_read_commands(cached_journal) == expected
    with mock.patch.object(parser, "parse_entry", side_effect=AssertionError):
        assert run_read_commands(cached_journal) == expected


@pytest.mark.parametrize("corruption", CORRUPTIONS)
@pytest.mark.parametrize("database_index", [0, 1])
def test_database_recovers_after_one_call_when_corruption_preserves_mtime(cached_journal, corruption, database_index):
    expected = run_read_commands(cached_journal)
    path = list_databases(cached_journal)[database_index]
    overwrite_preserving_mtime(path, CORRUPTIONS[corruption](path.read_bytes()))
    first_result = cached_journal.run_whydone(*READ_COMMANDS[0])
    assert first_result == expected[0] or "Run the command again" in first_result.stderr
    assert run_read_commands(cached_journal) == expected


def test_database_falls_back_to_memory_when_locked(cached_journal, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr("_sqlite3.connect", lambda path, **options: connect(path, **options | {"timeout": 0.01}))
    with (
        closing(connect(list_databases(cached_journal)[0])) as entries,
        closing(connect(list_databases(cached_journal)[1])) as history,
    ):
        for lock_statement in ("BEGIN EXCLUSIVE", "BEGIN; SELECT * FROM metadata"):
            cached_journal.add_entry(f"20240401-note-{len(lock_statement)}")
            cached_journal.commit(files={"src/a.py": lock_statement})
            entries.executescript(lock_statement)
            history.executescript(lock_statement)
            assert run_read_commands(cached_journal) == run_read_commands_without_cache(cached_journal)


def modify_cached_task(repo):
    path = list_databases(repo)[0]
    overwrite_preserving_mtime(path, path.read_bytes().replace(b"Retry once", b"Never test"))
    assert "Never test" in repo.run_whydone("recall").stdout


@pytest.mark.parametrize("transfer_method", ["copied", "committed"])
def test_database_is_not_opened_when_created_for_another_directory(cached_journal, tmp_path, transfer_method):
    modify_cached_task(cached_journal)
    if transfer_method == "copied":
        other_repo = Repo(shutil.copytree(cached_journal.root, tmp_path / "other"))
    else:
        cached_journal.run_git("add", "--force", ".whydone/.cache")
        cached_journal.commit()
        other_repo = cached_journal.clone(tmp_path / "other")
    foreign_paths = set(map(str, list_databases(other_repo)))
    with mock.patch("_sqlite3.connect", wraps=sqlite3.connect) as connect:
        assert "Retry once" in other_repo.run_whydone("recall").stdout
    assert len(foreign_paths) == 3
    assert connect.called
    assert foreign_paths.isdisjoint(call.args[0] for call in connect.call_args_list)


@pytest.mark.parametrize("obstacle", ["file", "directories", pytest.param("symlink", marks=posix_only)])
def test_database_allows_reads_and_saves_when_unwritable(cached_journal, tmp_path, obstacle):
    expected = run_read_commands(cached_journal)
    directory, link_target = cached_journal.root / ".whydone/.cache", tmp_path / "elsewhere"
    names = [path.name for path in list_databases(cached_journal)]
    shutil.rmtree(directory)
    link_target.mkdir()
    if obstacle == "file":
        directory.write_text("")
    elif obstacle == "symlink":
        directory.symlink_to(link_target)
    else:
        for name in (*names, database.WRITE_LOCK_FILE_NAME):
            (directory / name).mkdir(parents=True)
    assert run_read_commands(cached_journal) == expected
    run_successfully(cached_journal, "save", "--task", "Shard it", "--text", "Why: it was slow")
    assert len(cached_journal.run_whydone("recall", "--json").ids) == 2
    assert not os.listdir(link_target)
