import shutil

import pytest

from tests.doctor.support import (
    CONFIG,
    EXCLUDE,
    LAUNCHER,
    apply_fix,
    expect_diagnostic,
    list_diagnostics,
    replace_text,
    verify_fix,
)
from tests.installer.support import ANSWERS, LOCK, LOG, OLD_RULE, RECALL, edit_json
from tests.support import run_successfully

CONFLICT_MARKERS = "<<<<<<< before updating\nMine\n=======\nTheirs\n>>>>>>> after updating\n"


@pytest.mark.parametrize(
    ("name", "text", "check_name", "expected_message"),
    [
        (LOCK, None, "locks", "is missing"),
        (LOCK, CONFLICT_MARKERS, "locks", "has conflict markers"),
        (ANSWERS, "mcp: maybe", "locks", "is corrupt"),
        (RECALL, None, "skills", "is missing"),
        (LOG, f"generator: whydone\n{CONFLICT_MARKERS}", "skills", "has conflict markers"),
        ("CLAUDE.md", "# Rules\n", "instructions", "is missing"),
        (
            "CLAUDE.md",
            f"<!-- whydone:start -->\n{CONFLICT_MARKERS}<!-- whydone:end -->\n",
            "instructions",
            "is outdated",
        ),
        ("GEMINI.md", "<!-- whydone:start -->\nOld\n<!-- whydone:end -->\n", "instructions", "is not needed"),
    ],
)
def test_file_checks_fail_when_file_differs_from_lock(install_without_hooks, name, text, check_name, expected_message):
    install_without_hooks.write({name: text})
    verify_fix(install_without_hooks, check_name, f"{name} {expected_message}")


def test_lock_check_fails_on_node_installation(journal):
    journal.write({".claude/whydone.lock.json": "{}"})
    verify_fix(journal, "locks", "Node whydone")


def test_lock_check_fails_on_corrupt_machine_lock(install_without_hooks):
    repo = install_without_hooks
    repo.write({".git/whydone/machine.lock": "{"})
    fix = expect_diagnostic(repo, "locks", "machine.lock is corrupt")
    assert fix.startswith("Delete it")
    repo.write({".git/whydone/machine.lock": None})
    apply_fix(repo, fix)
    assert list_diagnostics(repo) == []


def test_version_check_fails_on_older_or_newer_lock(install_without_hooks, monkeypatch):
    repo = install_without_hooks
    edit_json(repo, LOCK, lambda lock: lock.update(version="0.0.1"))
    verify_fix(repo, "version", "installed by whydone 0.0.1")

    edit_json(repo, LOCK, lambda lock: lock.update(version="90.0"))
    repo.write({LAUNCHER: None})
    assert "Install whydone 90.0" in expect_diagnostic(repo, "version", "installed by whydone 90.0")
    for module in ("file_checks", "diagnostics"):
        monkeypatch.setattr(f"whydone.doctor.{module}.__version__", "90.0")
    assert list_diagnostics(repo) == []


def test_skill_check_warns_about_replaced_skill(install_without_hooks):
    repo = install_without_hooks
    repo.write({LOG: "Mine\n"})
    fix = expect_diagnostic(repo, "skills", "not whydone's skill", "warning")
    repo.write({LOG: None})
    apply_fix(repo, fix)
    assert list_diagnostics(repo) == []


def test_skill_check_fails_on_outdated_skill_or_unfinished_merge(install_without_hooks):
    repo = install_without_hooks
    for name in (LOG, LOCK):
        replace_text(repo, name, OLD_RULE, "No output")
    verify_fix(repo, "skills", "is outdated")
    repo.write({f"{LOG}.merge": CONFLICT_MARKERS})
    verify_fix(repo, "skills", "is unfinished")


def test_instruction_check_fails_on_unpaired_marker(install_without_hooks):
    repo = install_without_hooks
    text = repo.read("CLAUDE.md")
    repo.write({"CLAUDE.md": text + "<!-- whydone:end -->\n"})
    assert expect_diagnostic(repo, "instructions", f"CLAUDE.md:{len(text.splitlines()) + 1}:") == "Correct that line."
    repo.write({"CLAUDE.md": text})
    assert list_diagnostics(repo) == []


def test_privacy_check_fails_on_exposed_or_missing_journal_or_missing_backup(repo):
    run_successfully(repo, "init", "--local")
    replace_text(repo, EXCLUDE, "/.whydone/\n", "")
    repo.write({".whydone/.gitignore": None})
    verify_fix(repo, "privacy", "git does not ignore .whydone")

    repo.write({LAUNCHER: None, ".gitignore": "!/.claude/**\n"})
    assert expect_diagnostic(repo, "privacy", "`!` pattern").startswith("Narrow that pattern")
    repo.write({".gitignore": None})
    shutil.rmtree(repo.root / ".git/whydone/backup")
    verify_fix(repo, "privacy", "no backup")

    repo.run_git("clean", "-xdf")
    verify_fix(repo, "journal", "private journal is missing")

    repo.run_git("add", "--force", CONFIG)
    verify_fix(repo, "privacy", "git now tracks")


def test_git_hook_check_fails_on_outdated_hook(repo):
    run_successfully(repo, "init", "--git-hook")
    replace_text(repo, ".git/hooks/post-commit", "hook commit", "hook old")
    verify_fix(repo, "git hook", "is outdated")
