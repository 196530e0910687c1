"""`whydone import --from-git`."""

import pytest

from tests.importers.support import read_entries
from tests.support import Repo, run_successfully
from whydone.git.log import read_log

REASON = "A retry held the lock, so every other worker stalled behind it."


def test_git_import_links_entry_to_lines_of_commit_with_rationale(journal):
    trailers = "Signed-off-by: Dev <dev@example.com>\nFixes: https://example.com/issues/7"
    files = {"src/queue.py": "one\n", "package-lock.json": "{}"}
    sha = journal.commit(f"Back off\n\n{REASON}\n\n{trailers}", files, date="2024-03-01T23:30:00-08:00")
    journal.commit(f"Fix a typo\n\n{trailers}", {"src/queue.py": "one\ntwo\n"})
    journal.run_git("commit", "--allow-empty", "--author=dependabot[bot] <bot@example.com>", "-m", f"Bump\n\n{REASON}")
    journal.run_git("switch", "--quiet", "--create", "side", "HEAD~")
    journal.commit("Side")
    journal.run_git("switch", "--quiet", "main")
    journal.run_git("merge", "--quiet", "side", "-m", f"Merge side\n\n{REASON}")

    run_successfully(journal, "import", "--from-git")

    [entry] = read_entries(journal).values()
    assert (entry.id, entry.files, entry.commits[0].sha) == ("20240301-back-off", ("src/queue.py",), sha)
    assert (entry.body, entry.links) == (f"## Why / decisions\n{REASON}", ("https://example.com/issues/7",))
    [hit] = journal.run_whydone("recall", "--files", "src/queue.py:1", "--json").json["results"]
    assert "linked to these lines" in hit["relevanceReason"]


def test_git_import_selects_newest_commits_with_since_or_limit(journal):
    for day in "123":
        journal.commit(f"Day {day}\n\n{REASON}", {"a.py": day}, date=f"2024-03-0{day}T12:00:00Z")
    journal.run_whydone("import", "--from-git", "--limit", "1")
    assert list(read_entries(journal)) == ["20240303-day-3"]
    journal.run_whydone("import", "--from-git", "--since", "2 Mar 2024")
    assert list(read_entries(journal)) == ["20240302-day-2", "20240303-day-3"]


def test_git_import_adds_no_duplicate_for_logged_or_amended_commit(journal):
    journal.commit(f"Logged by hand\n\n{REASON}", {"a.py": "a"}, date="2024-03-01T12:00:00Z")
    journal.run_whydone("save", "--commit", "HEAD", "--task", "My own words", stdin=REASON)
    journal.commit(f"Journal\n\n{REASON}")
    journal.commit(f"Imported\n\n{REASON}", {"b.py": "b"}, date="2024-03-02T12:00:00Z")
    journal.run_whydone("import", "--from-git")
    journal.run_git("commit", "--quiet", "--amend", "-m", f"Reworded\n\n{REASON}")
    journal.run_whydone("import", "--from-git")
    assert {entry.task for entry in read_entries(journal).values()} == {"My own words", "Imported"}


def test_git_import_lists_no_files_for_shallow_boundary_commit(journal, tmp_path):
    journal.commit(f"Back off\n\n{REASON}", {"a.py": "a"})
    clone = journal.clone(tmp_path / "clone", "--depth=1")
    assert "git fetch --unshallow" in clone.run_whydone("import", "--from-git").stderr
    assert [entry.files for entry in read_entries(clone).values()] == [()]


def test_git_import_reports_missing_commits_or_repository(tmp_path):
    empty_repo, non_git_project = Repo.create(tmp_path / "unborn"), Repo(tmp_path / "plain")
    empty_repo.start_journal()
    non_git_project.start_journal()
    assert empty_repo.run_whydone("import", "--from-git").stdout == "Added 0 entries.\n"
    assert "not in a git repository" in non_git_project.run_whydone("import", "--from-git").stderr


def test_git_import_supersedes_reverted_commit(journal):
    trailers = 'Fixes: 531e29e ("Add the first pool")\nCc: Dev Two Three <two@example.com>'
    journal.commit(f"Pool\n\nOpening a connection took most of each request.\n\n{trailers}", {"pool.py": "pool\n"})
    journal.run_git("revert", "--no-edit", "HEAD")
    journal.run_whydone("import", "--from-git")
    (reverted_hit,) = journal.run_whydone("search", "connection", "--json").json["results"]
    assert [successor["task"] for successor in reverted_hit["successors"]] == ['Revert "Pool"']
    assert journal.read_entry(reverted_hit["id"]).endswith("each request.\n")


def test_git_import_supersedes_reverted_commit_when_revert_is_imported_first(journal):
    journal.commit(f"Pool\n\n{REASON}", {"pool.py": "pool\n"})
    journal.run_git("revert", "--no-edit", "HEAD")
    journal.run_whydone("import", "--from-git", "--limit", "1")
    journal.run_whydone("import", "--from-git")
    entries_by_task = {entry.task: entry for entry in read_entries(journal).values()}
    assert entries_by_task['Revert "Pool"'].supersedes == (entries_by_task["Pool"].id,)


def test_git_import_supersedes_entry_saved_before_reverted_commit(journal):
    journal.write({"pool.py": "pool\n"})
    id = journal.run_whydone("save", "--task", "My own words", "--json", stdin=REASON).json["id"]
    journal.run_git("add", "pool.py")
    journal.run_git("commit", "--quiet", "-m", f"Pool\n\n{REASON}")
    journal.run_git("revert", "--no-edit", "HEAD")

    journal.run_whydone("import", "--from-git")

    supersedes_by_task = {entry.task: entry.supersedes for entry in read_entries(journal).values()}
    assert supersedes_by_task == {"My own words": (), 'Revert "Pool"': (id,)}


def test_git_import_limit_counts_only_importable_commits(journal):
    journal.commit(f"Older\n\n{REASON}", {"a.py": "a"})
    journal.add_entry("20260105-logged")
    journal.commit(f"Logged\n\n{REASON}", {"b.py": "b"})
    journal.run_whydone("import", "--from-git", "--limit", "1")
    assert {entry.task for entry in read_entries(journal).values()} == {"Older", "Logged"}


@pytest.mark.parametrize("imports_each_commit", [False, True])
def test_git_import_restores_rationale_of_reapplied_commit(journal, imports_each_commit):
    journal.commit(f"Pool\n\n{REASON}", {"pool.py": "pool\n"})
    for _ in range(2):
        if imports_each_commit:
            run_successfully(journal, "import", "--from-git")
        journal.run_git("revert", "--no-edit", "HEAD")
    run_successfully(journal, "import", "--from-git")

    hit = journal.run_whydone("recall", "--files", "pool.py:1", "--json").json["results"][0]
    assert (hit["task"], hit["successors"]) == ("Pool", [])
    assert REASON in journal.read_entry(hit["id"])
    report = journal.run_whydone("import", "--from-git", "--json").json
    assert report["added"] == report["refreshed"] == []


def test_git_import_quotes_names_that_resemble_markdown(journal):
    journal.commit("Split\n\nMove src/__init__.py and *.pyi, as `__all__` needs <stdio.h>.", {"a.py": "a"})
    run_successfully(journal, "import", "--from-git")
    (entry,) = read_entries(journal).values()
    assert entry.body.endswith("Move `src/__init__.py` and `*.pyi`, as `__all__` needs `<stdio.h>`.")


def test_git_import_writes_each_batch_before_reading_next(journal, monkeypatch):
    for day in "123":
        journal.commit(f"Day {day}\n\n{REASON}", {"a.py": day}, date=f"2024-03-0{day}T12:00:00Z")
    entry_counts = []

    def read_log_and_count_entries(*args, **options):
        entry_counts.append(len(read_entries(journal)))
        return read_log(*args, **options)

    monkeypatch.setattr("whydone.importers.git_log._BATCH_COMMIT_COUNT", 1)
    monkeypatch.setattr("whydone.git.revision_list._FIRST_PAGE_COMMIT_COUNT", 1)
    monkeypatch.setattr("whydone.importers.git_log.read_log", read_log_and_count_entries)
    run_successfully(journal, "import", "--from-git", "--limit", "3")
    assert entry_counts == [0, 1, 2]
