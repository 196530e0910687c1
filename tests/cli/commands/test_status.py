import os
import time

import pytest

TEN_LINES = "".join(f"line {index}\n" for index in range(10))


def get_status(repo):
    return repo.run_whydone("status", "--json").json


def test_status_reports_config_unlogged_work_related_entries_and_tags(journal):
    journal.start_journal(language="Russian")
    body = "## Why\nTokens expire.\n## Follow-ups\n- [x] Done\n- [ ] Rotate keys\n"
    superseded_id = journal.add_entry("20260101-basic", files=["auth.py"], tags=["web", "auth"])
    related_id = journal.add_entry("20260102-jwt", body, files=["auth.py"], tags=["web"], supersedes=superseded_id)
    journal.add_entry("20260103-unrelated", files=["billing.py"])
    journal.commit("Log")
    entry_mtime = time.time() - 60  # only changes after the newest entry's mtime are unlogged
    for path in journal.root.glob(".whydone/2*.md"):
        os.utime(path, (entry_mtime, entry_mtime))
    sha = journal.commit("Use sessions", {"auth.py": TEN_LINES})
    journal.write({"new.py": TEN_LINES})

    assert get_status(journal) == {
        "mode": "auto",
        "storage": "committed",
        "language": "Russian",
        "entries": 3,
        "git": True,
        "unlogged": {
            "commits": [{"sha": sha, "subject": "Use sessions"}],
            "files": ["auth.py", "new.py"],
            "fileCount": 2,
        },
        "conflicts": [],
        "related": [
            {
                "id": related_id,
                "task": "Jwt",
                "decision": "Tokens expire.",
                "openFollowUps": {f"{related_id}#2": "Rotate keys"},
            }
        ],
        "tags": ["web", "auth"],
        "ask": False,
        "askReason": None,
    }
    assert journal.run_whydone("status").stdout.splitlines() == [
        "Journal: 3 entries, auto mode, committed, Russian",
        "Unlogged: 1 commit, 2 files",
        f"  {sha[:7]} Use sessions",
        "  auth.py",
        "  new.py",
        "Related:",
        f"  {related_id} Jwt",
        "    #2 Rotate keys",
        "Tags: web, auth",
        "Logging: writes without asking",
    ]


@pytest.mark.parametrize("mode", ["manual", "ask"])
def test_status_asks_in_manual_and_ask_modes(journal, mode):
    journal.start_journal(mode=mode)
    journal.write({"auth.py": TEN_LINES})
    report = get_status(journal)
    assert report["ask"] is True
    assert report["askReason"] == f"the mode is {mode}"


def test_status_asks_in_auto_mode_for_empty_or_trivial_change(journal):
    assert "nothing has changed" in get_status(journal)["askReason"]
    journal.write({"README.md": "# The project\n"})
    assert get_status(journal)["askReason"] == "the change is trivial"
    journal.commit()
    assert get_status(journal)["askReason"] == "the change is trivial"
    journal.write({"README.md": TEN_LINES})
    assert get_status(journal)["ask"] is False


@pytest.mark.parametrize("listed_path", ["src/auth.py", "src"])
def test_status_asks_in_auto_mode_when_todays_entry_covers_changed_files(journal, listed_path):
    journal.write({"src/auth.py": "first\n"})
    entry_id = journal.run_whydone(
        "save", "--task", "Auth", "--files", listed_path, "--json", stdin="Why: reasons"
    ).json["id"]
    journal.write({"src/auth.py": TEN_LINES})
    assert get_status(journal)["askReason"] == f"today's entry {entry_id} covers the same files"
    journal.write({"other.py": TEN_LINES})
    assert get_status(journal)["ask"] is False


def test_status_does_not_ask_for_teammates_entry_from_today(journal, tmp_path):
    journal.write({"auth.py": "first\n"})
    journal.run_whydone("save", "--task", "Auth", stdin="Why: reasons")
    journal.commit()
    clone = journal.clone(tmp_path / "clone")
    clone.write({"auth.py": TEN_LINES})
    assert get_status(clone)["ask"] is False


def test_status_asks_in_auto_mode_without_git(tmp_path, whydone):
    (tmp_path / ".whydone").mkdir()
    (tmp_path / ".whydone/config.json").write_text('{"configVersion": 1, "mode": "auto"}')
    report = whydone("status", "--json", cwd=tmp_path).json
    assert report["git"] is False
    assert report["ask"] is True
    assert "no git" in report["askReason"]


def test_status_lists_all_commits_after_logged_commit(journal):
    journal.write({"auth.py": "logged\n"})
    journal.run_whydone("save", "--task", "Auth", stdin="Why: reasons")
    journal.commit("Logged")
    for subject in ("Second", "Third"):
        journal.commit(subject, {"auth.py": subject})
    assert [commit["subject"] for commit in get_status(journal)["unlogged"]["commits"]] == ["Third", "Second"]


def test_status_warns_and_uses_manual_mode_for_invalid_config(journal):
    journal.write({".whydone/config.json": '{"mode": "auto",}'})
    result = journal.run_whydone("status", "--json")
    assert result.json["mode"] == "manual"
    assert "Cannot use config.json" in result.stderr


def test_status_reports_commit_as_unlogged_when_it_adds_entry_of_earlier_commit(journal):
    journal.commit("Logged", {"logged.py": "logged\n"})
    journal.run_whydone("save", "--task", "Add logged", stdin="Why: it was missing")
    journal.commit("Other work", {"other.py": "other\n"})
    journal.run_git("worktree", "add", "--quiet", ".claude/worktrees/nested")
    assert get_status(journal)["unlogged"]["files"] == ["other.py"]
