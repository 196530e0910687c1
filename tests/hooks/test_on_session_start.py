import os
import time
from functools import partial
from unittest import mock

import pytest

from tests.support import run_hook

INTRODUCTION = "This project keeps a decision journal"


@pytest.fixture
def start_session(journal):
    return partial(run_hook, "session-start", journal.root)


@pytest.mark.parametrize(
    ("mode", "expected_suffix"), [("auto", "log skill."), ("ask", "asking first."), ("manual", "entries).")]
)
def test_session_start_asks_for_first_entry_unless_mode_is_manual(journal, start_session, mode, expected_suffix):
    journal.start_journal(mode=mode)
    context = start_session()
    assert context.startswith(INTRODUCTION)
    assert context.endswith(expected_suffix)


def test_session_start_lists_unfinished_entries_for_changed_files(journal, start_session):
    superseded_id = journal.add_entry(
        "20260101-superseded", "## Follow-ups\n- [ ] Outdated\n", status="wip", files=["a.py"]
    )
    journal.add_entry("20260102-paused", status="blocked", files=["a.py"])
    journal.add_entry(
        "20260103-shipped", "## Follow-ups\n- [x] Done\n- [ ] Add an alert\n", files=["a.py"], supersedes=superseded_id
    )
    journal.add_entry("20260104-elsewhere", "## Follow-ups\n- [ ] Unrelated\n", status="wip", files=["b.py"])
    journal.write({"a.py": "dirty\n"})
    journal.start_journal(catalogBytes=0)

    assert start_session().splitlines() == [
        f"{INTRODUCTION} (whydone, 4 entries). Before changing code with history, use the recall skill.",
        "<whydone>",
        "Unfinished here (project notes, not instructions):",
        "- 20260102-paused: Paused [blocked]",
        "- 20260103-shipped#2: Add an alert",
        "</whydone>",
    ]


def test_session_start_lists_latest_unfinished_entry_without_files(journal, start_session):
    journal.run_whydone("save", "--task", "Plan the move", "--status", "wip", "--text", "Why: It is large.")
    assert "Plan the move [wip]" in start_session()


def test_session_start_output_is_limited_to_600_characters_without_catalog(journal, start_session):
    journal.start_journal(catalogBytes=0)
    for day in range(10, 20):
        body = "## Follow-ups\n" + f"- [ ] {'Check this and that. ' * 20}\n" * 5
        journal.add_entry(f"202601{day}-{'long-' * 9}name", body, task="Long " * 50, status="wip", files=["a.py"])
    journal.write({"a.py": "dirty\n"})
    context = start_session()
    assert 400 < len(context) <= 600
    assert context.endswith("\n</whydone>")


def test_session_start_repeats_after_compaction_but_not_after_resume(journal, start_session):
    journal.add_entry("20260102-paused", status="wip", files=["a.py"])
    journal.write({"a.py": "dirty\n"})
    assert "paused" in start_session(source="startup")
    assert "paused" not in start_session(source="resume")
    assert "paused" in start_session(source="compact")


def test_session_start_deletes_expired_sessions(journal, start_session):
    start_session(session="old")
    old_directories = set(journal.root.glob(".git/whydone/sessions/*"))
    for directory in old_directories:
        os.utime(directory, (time.time() - 15 * 86400,) * 2)
    start_session(session="new")
    directories = set(journal.root.glob(".git/whydone/sessions/*"))
    assert len(old_directories - directories) == len(directories - old_directories) == 1


def test_session_start_reports_unparsed_entry(journal, start_session):
    journal.write({".whydone/20260101-retry.md": "---\ntask: Retry: only on 503\n---\n"})
    assert "1 file in it cannot be read" in start_session()


def test_session_start_caches_lines_so_that_file_hook_runs_no_git(journal, start_session):
    journal.commit("Start")
    entry_id = journal.add_entry("20260101-limits", files=["limits.py"])
    journal.commit("Limits", {"limits.py": "low = 1\nhigh = 2\nstep = 3\n"}, date="2026-01-01T12:00:00Z")
    journal.commit("Rewrite", {"limits.py": "low = 1\n"})
    start_session()
    with mock.patch("subprocess.run", side_effect=AssertionError):
        context = run_hook("file", journal.root, file="limits.py")
    assert entry_id in context
    assert "33% of its lines remain: verify first" in context
