"""Entries linked to a commit, on real histories. Most commits here share their timestamp with another."""

import pytest

from tests.support import run_successfully
from whydone.index.reader import open_index
from whydone.project.discovery import find_project
from whydone.search.line_links import find_doc_ids_for_commit

COMMIT_TIME = "2026-03-01T12:00:00Z"
ENTRY_BODY = "## Why / decisions\nIt was the simplest thing that worked here.\n"


def get_linked_slugs(repo, ref="HEAD"):
    with open_index(find_project(str(repo.root))) as index:
        return [
            index.get_entry(doc_id).slug for doc_id in find_doc_ids_for_commit(index, repo.run_git("rev-parse", ref))
        ]


def save_entry(repo, task, *flags):
    run_successfully(repo, "save", "--task", task, *flags, stdin=ENTRY_BODY)


def prune_unreachable_commits(repo):
    repo.run_git("reflog", "expire", "--expire=now", "--all")
    repo.run_git("gc", "--quiet", "--prune=now")


def test_commit_links_match_abbreviated_sha(journal):
    sha = journal.commit("Work", {"a.py": "a\n"})
    journal.add_entry("20260301-short", commits=[sha[:8]], origin="whyline:1")
    journal.add_entry("20260301-other", commits=[sha[:7] + ("0" if sha[7] != "0" else "1")])

    assert get_linked_slugs(journal) == ["short"]


def test_commit_links_distinguish_commits_with_equal_timestamps(journal):
    journal.commit("First", {"a.py": "1\n"}, COMMIT_TIME)
    journal.commit("Second", {"a.py": "1\n2\n"}, COMMIT_TIME)
    save_entry(journal, "Second", "--commit", "HEAD")
    journal.write({"a.py": "1\n2\n3\n"})
    journal.run_git("commit", "-m", "Third", "--date", COMMIT_TIME, "a.py")

    assert [get_linked_slugs(journal, ref) for ref in ("HEAD~2", "HEAD~", "HEAD")] == [[], ["second"], []]


@pytest.mark.parametrize("message", ["Work", "Reworded"])
def test_commit_links_match_amended_commit_by_author_time(journal, message):
    journal.commit("Before", {"a.py": "1\n"}, COMMIT_TIME)
    journal.commit("Work", {"a.py": "1\n2\n"}, COMMIT_TIME)
    save_entry(journal, "Work", "--commit", "HEAD")
    journal.write({"a.py": "1\ntwo\n"})
    journal.run_git("commit", "--amend", "-m", message, "a.py")

    assert get_linked_slugs(journal) == ["work"]
    assert get_linked_slugs(journal, "HEAD~") == []

    prune_unreachable_commits(journal)  # without the original, the shared author time is ambiguous
    assert get_linked_slugs(journal) == []
    assert get_linked_slugs(journal, "HEAD~") == []


def test_commit_links_match_unique_author_time_when_original_is_pruned(journal):
    journal.commit("Work", {"a.py": "1\n"}, COMMIT_TIME)
    save_entry(journal, "Work", "--commit", "HEAD")
    journal.write({"a.py": "one\n"})
    journal.run_git("commit", "--amend", "-m", "Reworded", "a.py")
    prune_unreachable_commits(journal)

    assert get_linked_slugs(journal) == ["work"]


def test_commit_links_match_patch_id_when_author_time_changes(journal):
    journal.commit("Work", {"a.py": "1\n"}, COMMIT_TIME)
    save_entry(journal, "Work", "--commit", "HEAD")
    journal.run_git("commit", "--amend", "--reset-author", "-m", "Merged (#12)")

    assert get_linked_slugs(journal) == ["work"]


def test_commit_links_exclude_parent_of_dropped_commit(journal):
    journal.commit("Before", {"a.py": "1\n"}, COMMIT_TIME)
    journal.commit("Work", {"a.py": "1\n2\n"}, COMMIT_TIME)
    save_entry(journal, "Work", "--commit", "HEAD")
    journal.run_git("reset", "--hard", "HEAD~")

    assert get_linked_slugs(journal) == []


def test_commit_links_exclude_later_commit_that_adds_entry_file(journal):
    journal.commit("Work", {"a.py": "1\n"})
    save_entry(journal, "Work", "--commit", "HEAD")
    journal.commit("Something else", {"a.py": "1\n2\n"})

    assert get_linked_slugs(journal, "HEAD~") == ["work"]
    assert get_linked_slugs(journal) == []


def test_commit_links_are_preserved_when_long_branch_is_squashed(journal):
    for entry_number in range(4):
        journal.add_entry(f"2024010{entry_number + 1}-step-{entry_number}", files=[f"{entry_number}.py"])
    journal.add_entry("20240109-elsewhere", files=["other.py"])
    journal.commit("Squash", {f"{entry_number}.py": "x\n" for entry_number in range(4)})

    assert get_linked_slugs(journal) == ["step-3", "step-2", "step-1", "step-0"]


def test_commit_links_exclude_commit_that_adds_imported_entry(journal):
    journal.add_entry("20260301-adr", files=["a.py"], origin="adr:1")
    journal.commit("Import, and work", {"a.py": "1\n"}, COMMIT_TIME)

    assert get_linked_slugs(journal) == []


@pytest.mark.parametrize("files", [["a.py"] * 8, ["a.py", "b.py", "c.py"]])
def test_commit_links_include_only_new_entry_when_old_entries_are_copied(journal, files):
    for entry_number, file in enumerate(files):
        journal.add_entry(f"20240101-old-{entry_number}", files=[file])
    journal.add_entry("20260301-new", files=["a.py"])
    journal.commit("Copy the journal, and work", {"a.py": "1\n"}, COMMIT_TIME)

    assert get_linked_slugs(journal) == ["new"]


def test_commit_links_include_only_current_work_when_journal_is_published(repo):
    repo.commit("Earlier work", {"a.py": "1\n"}, "2026-03-01T11:00:00Z")
    repo.start_journal()
    repo.add_entry("20260301-earlier", files=["a.py"], created="2026-03-01T10:59:00Z")
    repo.add_entry("20260301-current", files=["a.py"], created="2026-03-01T11:59:00Z")
    repo.commit("Publish, and work", {"a.py": "1\n2\n"}, COMMIT_TIME)

    assert get_linked_slugs(repo) == ["current"]


def test_commit_links_ignore_moved_journal(journal):
    journal.add_entry("20260301-moved", files=["a.py"])
    (journal.root / "app").mkdir()
    (journal.root / ".whydone").rename(journal.root / "app/.whydone")
    journal.commit("Keep the journal in app", date=COMMIT_TIME)
    journal.run_git("mv", "app/.whydone", ".whydone")
    journal.commit("Move it back, and work", {"a.py": "1\n"}, COMMIT_TIME)

    assert get_linked_slugs(journal) == []


def test_commit_links_ignore_boundary_commit_of_shallow_clone(journal, tmp_path):
    journal.add_entry("20260301-work", files=["a.py"])
    journal.commit("Work", {"a.py": "1\n"}, COMMIT_TIME)

    assert get_linked_slugs(journal) == ["work"]
    assert get_linked_slugs(journal.clone(tmp_path / "clone", "--depth=1")) == []
