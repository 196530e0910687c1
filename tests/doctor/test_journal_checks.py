import os

import pytest

from tests.doctor.support import CONFIG, apply_fix, expect_diagnostic, list_diagnostics, verify_fix
from tests.support import Repo, run_successfully


def test_git_check_fails_without_git_executable(install_without_hooks, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert expect_diagnostic(install_without_hooks, "git", "not installed") == "Install it, or put it on PATH."
    assert list_diagnostics(install_without_hooks) == []


def test_git_check_fails_on_invalid_git_config(install_without_hooks):
    repo = install_without_hooks
    config = repo.read(".git/config")
    repo.write({".git/config": "[oops"})
    assert "git status" in expect_diagnostic(repo, "git", "bad config line")
    repo.write({".git/config": config})
    assert list_diagnostics(repo) == []


def test_git_check_warns_outside_repository(tmp_path):
    project = Repo(tmp_path.resolve())
    run_successfully(project, "init")
    verify_fix(project, "git", "not a git repository", "warning")


def test_journal_and_lock_checks_fail_before_init_and_after_uninstall(repo):
    verify_fix(repo, "journal", "no journal")
    run_successfully(repo, "uninstall")
    verify_fix(repo, "locks", "not set up")


def test_journal_check_fails_on_read_only_directory(install_without_hooks, monkeypatch):
    (install_without_hooks.root / ".whydone").chmod(0o555)
    access = os.access  # Patched below, because it ignores the mode bits for root.
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and bool(os.stat(path).st_mode & mode << 6))
    verify_fix(install_without_hooks, "journal", "is not writable")


def test_journal_check_warns_when_git_ignores_shared_journal(install_without_hooks):
    install_without_hooks.write({".gitignore": "*.pyc\n.whydone/\n"})
    verify_fix(install_without_hooks, "journal", ".gitignore:2", "warning")


@pytest.mark.parametrize("text", [None, "{", '{"configVersion": 1, "mode": "ask", "staleAfterDays": "90"}'])
def test_config_check_fails_on_missing_or_invalid_config(install_without_hooks, text):
    repo = install_without_hooks
    repo.write({CONFIG: text})
    fix = expect_diagnostic(repo, "config", CONFIG)
    if "delete it" in fix:
        repo.write({CONFIG: None})
    apply_fix(repo, fix)
    assert list_diagnostics(repo) == []


def test_entry_check_reports_validation_errors_and_warnings(install_without_hooks):
    repo = install_without_hooks
    repo.add_entry("20260101-a", status="soon")
    assert expect_diagnostic(repo, "entries", "20260101-a.md:7: BAD_STATUS") == "Correct that line."
    repo.add_entry("20260101-a", supersedes="20250101-b")
    repo.add_entry("20260102-c", supersedes="20250101-d")
    assert "whydone validate" in expect_diagnostic(repo, "entries", "And 1 more issue", "warning")
    repo.add_entry("20250101-b")
    repo.add_entry("20250101-d")
    assert list_diagnostics(repo) == []


def test_hook_error_check_reports_last_error(install_without_hooks):
    assert install_without_hooks.run_whydone("hook", "stop", stdin="[]").exit_code == 0
    verify_fix(install_without_hooks, "hook error", "stdin is not a JSON object", "warning")
