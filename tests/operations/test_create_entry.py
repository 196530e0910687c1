"""The slug, the id and the warnings of a new entry."""

import time

import pytest

from tests.support import get_error_line, run_hook, run_successfully
from whydone.journal.slugs import build_slug

TEXT = "Why: There was a good reason for it."


def save_entry(repo, *flags, text=TEXT):
    return run_successfully(repo, "save", "--task", "Use sessions", "--json", *flags, stdin=text).json


@pytest.mark.parametrize(
    ("task", "expected_slug"),
    [
        ("Store the hook environments in SQLite instead of JSON files", "store-the-hook-environments-in-sqlite"),
        ("Retry failed payment requests when the upstream gateway is down", "retry-failed-payment-requests"),
        ("Use SQLite instead of JSON", "use-sqlite-instead-of-json"),
        ("x" * 60, "x" * 50),
    ],
)
def test_slug_ends_at_phrase(task, expected_slug):
    assert build_slug(task) == expected_slug


def test_slug_option_sets_id_and_rejects_invalid_value(journal):
    assert [save_entry(journal, "--slug", "auth")["id"][9:] for _ in range(2)] == ["auth", "auth-2"]
    result = journal.run_whydone("save", "--task", "Auth", "--text", TEXT, "--slug", "../My Slug")
    assert "--slug my-slug" in get_error_line(result)


def test_id_on_remote_tracking_branch_is_taken(journal, tmp_path):
    clone = journal.clone(tmp_path / "clone")
    entry_id = save_entry(journal)["id"]
    journal.commit()
    clone.run_git("fetch")
    assert save_entry(clone)["id"] == f"{entry_id}-2"


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_save_warns_about_path_that_matches_nothing(journal, flags):
    journal.write({"src/auth.py": "x\n", "README.md": None})
    warnings = save_entry(journal, "--files", "src/auht.py,src/*.py,src,README.md,*.rs", *flags)["warnings"]
    assert warnings == [f"The path {path} matches no file. Check its spelling." for path in ("src/auht.py", "*.rs")]


def test_save_warns_about_missing_files_unless_none_are_meant(journal):
    assert "names no files" in save_entry(journal, "--dry-run")["warnings"][0]
    journal.write({"auth.py": "x\n"})
    result = save_entry(journal, "--no-files")
    assert result["warnings"] == []
    assert "files:" not in journal.read(result["file"])
    result = journal.run_whydone("save", "--task", "Auth", "--text", TEXT, "--no-files", "--files", "auth.py")
    assert "--no-files conflicts" in get_error_line(result)


def test_pinned_entry_has_no_default_files_and_its_successor_is_pinned(journal):
    journal.write({"auth.py": "x\n"})
    rule = save_entry(journal, "--pinned")
    assert "files:" not in journal.read(rule["file"])
    assert run_successfully(journal, "status", "--json").json["unlogged"]["files"] == ["auth.py"]
    assert "pinned:" not in journal.read(save_entry(journal, "--no-files", "--amends", rule["id"])["file"])
    assert "pinned: true" in journal.read(save_entry(journal, "--supersedes", rule["id"])["file"])


def test_save_warns_about_default_files_from_before_latest_session(journal):
    run_hook("session-start", journal.root, session="one", source="startup")
    journal.write({"earlier.py": "x\n"})
    time.sleep(0.02)  # File timestamps are as coarse as the kernel's clock tick.
    run_hook("session-start", journal.root, session="two", source="startup")
    journal.write({"auth.py": "y\n"})
    [warning] = save_entry(journal, "--dry-run")["warnings"]
    assert "before the latest session started: earlier.py. " in warning
    assert save_entry(journal, "--files", "auth.py")["warnings"] == []
