import os
from unittest import mock

import pytest

from tests.robustness.support import CODE, ENTRY_ID, FILE, create_sample_project, run_warm_hook, save_entry
from tests.support import build_hook_payload, run_hook
from whydone.journal import parser
from whydone.search import engine


@pytest.fixture
def project(tmp_path):
    return create_sample_project(tmp_path)


def test_file_hook_ignores_path_without_entries(project):
    for path in ("README.md", "src/other.py", "src", f".whydone/{ENTRY_ID}.md", "../elsewhere/src/pay.py"):
        assert run_hook("file", project.root, tool_name="Read", tool_input={"file_path": path}) == ""


def test_file_hook_does_no_per_entry_work_in_large_journal_after_recent_scan(project, monkeypatch):
    monkeypatch.setattr("whydone.index.scanner._MAX_ALWAYS_SCANNED_COUNT", 10)
    monkeypatch.setattr("whydone.hooks.on_file_access.RECENT_SCAN_SECONDS", 600)
    for index in range(30):
        project.add_entry(f"20240401-other-{index}")
    run_warm_hook("file", project.root, file=FILE)
    with (
        mock.patch("os.listdir", side_effect=AssertionError),
        mock.patch("subprocess.Popen", side_effect=AssertionError),
        mock.patch.object(parser, "parse_entry", side_effect=AssertionError),
    ):
        assert ENTRY_ID in run_hook("file", project.root, file=FILE)


def test_file_hook_runs_no_git_for_older_entry_after_session_start(project, monkeypatch):
    monkeypatch.setattr("whydone.search.cache_warming._ENTRY_COUNT", 1)
    monkeypatch.setattr("whydone.search.cache_warming._TIMEOUT_SECONDS", 600)
    project.add_entry("20240401-newer", files=[FILE], source="git")  # ranks below a written one
    project.commit("Import a commit")
    run_hook("session-start", project.root)
    with mock.patch("subprocess.Popen", side_effect=AssertionError):
        context = run_hook("file", project.root, file=FILE)
    assert context.split("\n")[2].startswith(f"- {ENTRY_ID}")


def test_session_start_warms_again_after_git_timeout(project, monkeypatch):
    monkeypatch.setattr("whydone.search.cache_warming._TIMEOUT_SECONDS", 600)
    with mock.patch("whydone.search.cache_warming._BATCH_TIMEOUT_SECONDS", -600):
        run_hook("session-start", project.root, "first")
    run_hook("session-start", project.root, "second")
    with mock.patch("subprocess.Popen", side_effect=AssertionError):
        assert ENTRY_ID in run_hook("file", project.root, file=FILE)


def test_file_hook_follows_chain_of_renames(project):
    project.commit("Move", {FILE: None, "src/charge.py": CODE})
    project.commit("Move again", {"src/charge.py": None, "billing/charge.py": CODE + "more = 1\n"})
    assert ENTRY_ID in run_warm_hook("file", project.root, file="billing/charge.py")


def test_file_hook_flags_stale_entry_then_shows_successor(project):
    project.commit("Move on", {FILE: "rewritten\n"})
    assert "remain: verify first" in run_warm_hook("file", project.root, file=FILE)
    successor_id = save_entry(project, "Never retry", "--supersedes", ENTRY_ID, "--files", "docs")
    context = run_warm_hook("file", project.root, file=FILE)
    assert successor_id in context
    assert ENTRY_ID not in context


def test_file_hook_answers_while_index_is_incomplete(project, monkeypatch):
    project.add_entry("20240401-replaced", files=[FILE])
    project.add_entry("20240402-successor", supersedes="20240401-replaced")
    monkeypatch.setattr("whydone.index.rows._is_expired", lambda deadline: True)
    context = run_hook("file", project.root, file=FILE)
    assert ENTRY_ID in context
    assert "replaced" not in context
    project.run_whydone("hook", "prompt", stdin=build_hook_payload(project.root, prompt="Retry payments"))
    assert not list(project.root.glob(".git/whydone/last-hook-error"))


def test_file_hook_answers_once_in_read_only_checkout(project, monkeypatch):
    access = os.access
    monkeypatch.setattr("os.access", lambda path, mode: str(project.root) not in str(path) and access(path, mode))
    assert ENTRY_ID in run_hook("file", project.root, file=FILE)
    assert run_hook("file", project.root, file=FILE) == ""
    assert not list(project.root.glob(".git/whydone/sessions"))


def test_hooks_answer_when_no_marker_can_be_written(project):
    project.write({".git/whydone/sessions": "A regular file"})
    assert ENTRY_ID in run_hook("session-start", project.root)
    assert ENTRY_ID in run_hook("file", project.root, file=FILE)


def test_file_hook_shows_mention_after_listed_file_and_omits_imported_commit(project):
    project.add_entry("20260801-mention", f"## Why\nKeep it in step with `{FILE}:12`.\n")
    project.add_entry("20260802-commit", files=[FILE], source="git")
    note, title = run_hook("file", project.root, file=FILE).splitlines()[2:-1]
    assert ENTRY_ID in note
    assert title == "- 20260801-mention"
    assert run_hook("file", project.root, file=FILE) == ""
    assert "Keep it in step" in run_hook("prompt", project.root, prompt=f"Keep it in step with {FILE}")


def test_file_hook_measures_drift_only_for_its_note(journal):
    for day in (1, 2, 3):
        journal.add_entry(f"2026010{day}-limit", files=["limits.py"])
    journal.commit("Limits", {"limits.py": "low = 1\n"})
    with mock.patch.object(engine, "compute_drifts", wraps=engine.compute_drifts) as compute_drifts:
        assert "20260101-limit" in run_hook("file", journal.root, file="limits.py")
        assert run_hook("file", journal.root, file="limits.py") == ""
    assert [[entry.id for entry in call.args[0]] for call in compute_drifts.call_args_list] == [["20260103-limit"]]
