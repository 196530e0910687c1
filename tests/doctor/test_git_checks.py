"""The git executable: its location, its version, and its refusal of another user's repository."""

import os
import shutil

import pytest

from tests.doctor.support import expect_diagnostic, list_diagnostics, verify_fix
from tests.installer.support import create_fake_program
from tests.support import get_error_line
from whydone.errors import GitError
from whydone.git.version import ensure_supported_version


def test_old_git_is_named_by_doctor_and_by_failing_command(install_without_hooks, tmp_path, monkeypatch):
    repo = install_without_hooks
    repo.commit("Add", {"a.py": "x = 1\n"})
    script = f"""case "$*" in
        *--version) echo "git version 2.30.2" ;;
        *--diff-merges=*) echo "fatal: unknown value for --diff-merges: first-parent" >&2; exit 128 ;;
        *) exec {shutil.which("git")} "$@" ;;
    esac"""
    create_fake_program(tmp_path / "bin/git", script)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    expected_message = "needs git 2.31 or later, and this is 2.30.2"
    assert expect_diagnostic(repo, "git", expected_message) == "Upgrade git."
    result = repo.run_whydone(
        "save", "--commit", "HEAD", stdin="# Add a module\n\n## Why / decisions\nIt is simpler.\n"
    )
    assert expected_message in get_error_line(result)


def test_version_check_compares_numbers():
    for version in ("2.31.0", "2.39.5 (Apple Git-154)", "2.100.1.windows.1", "3.0.0", "unknown"):
        ensure_supported_version(f"git version {version}\n")
    with pytest.raises(GitError, match=r"this is 2\.9\.5"):
        ensure_supported_version("git version 2.9.5\n")


def test_dubious_ownership_error_has_working_fix(install_without_hooks, monkeypatch):
    repo = install_without_hooks
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "git config --global --add safe.directory" in get_error_line(repo.run_whydone("check", "--base", "main"))
    verify_fix(repo, "git", "dubious ownership")


def test_git_in_working_directory_is_not_run(install_without_hooks, monkeypatch):
    repo = install_without_hooks
    create_fake_program(repo.root / "git", "exit 1")
    monkeypatch.setenv("PATH", ".", prepend=os.pathsep)  # the search order of Windows
    assert list_diagnostics(repo) == []
