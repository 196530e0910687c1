from unittest import mock

import pytest

from tests.index.support import list_databases, run_read_commands, run_read_commands_without_cache
from tests.support import build_entry_text
from whydone.search import engine


@pytest.mark.parametrize("first_name", ["20240101-first", "20991231-misnamed", "00-misnamed"])
def test_history_prefetch_matches_synchronous_read(journal, first_name):
    """The prefetch thread infers the oldest date from file names, which can differ from the entry dates."""
    journal.write({f".whydone/{first_name}.md": build_entry_text("20200101-oldest", files=["src/a.py"])})
    journal.commit("Add", {"src/a.py": "a\n" * 9}, date="2020-01-01T12:00:00Z")
    journal.commit("Move", {"src/a.py": None, "src/d.py": "a\n" * 9}, date="2021-01-01T12:00:00Z")
    for entry_number in range(201):
        journal.add_entry(f"20240301-note-{entry_number}", files=["src/d.py"])
    journal.commit("Log")
    journal.commit("Change", {"src/d.py": "b\n"})
    command = ("recall", "oldest", "--files", "src/d.py", "--json")

    with mock.patch.object(engine, "create_history_thread", wraps=engine.create_history_thread) as create_thread:
        cold_result = journal.run_whydone(*command)
    assert create_thread.called
    assert [hit["drift"]["renamed"] for hit in cold_result.json["results"]].count({"src/a.py": "src/d.py"}) == 1
    list_databases(journal)[1].unlink()
    assert journal.run_whydone(*command) == cold_result


def test_history_updates_when_branch_is_symbolic_ref(cached_journal):
    cached_journal.run_git("symbolic-ref", "refs/heads/master", "refs/heads/main")
    cached_journal.run_git("symbolic-ref", "HEAD", "refs/heads/master")
    run_read_commands(cached_journal)
    cached_journal.commit("Again", {"src/a.py": "thrice\n"})
    assert run_read_commands(cached_journal) == run_read_commands_without_cache(cached_journal)
