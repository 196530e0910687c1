"""Given a line range, `recall` and the file hook rank the entries linked to it first."""

import os

import pytest

from tests.git.support import OLDEST_ID, create_old_repository
from tests.support import posix_only, run_hook, run_successfully

ADJACENT_ID = "20260102-adjacent"


@pytest.fixture
def sample_project(journal):
    """Six entries list `app.py`. By recency alone, the two linked to lines 10 and 12 rank last."""
    lines = [f"value_{line_number} = {line_number}\n" for line_number in range(1, 61)]
    journal.commit("Start the app", {"app.py": "".join(lines)})
    line_numbers = {OLDEST_ID: 10, ADJACENT_ID: 12} | {f"2026010{day}-later-{day}": day * 10 for day in range(3, 7)}
    for entry_id, line_number in line_numbers.items():
        lines[line_number - 1] = f"decided_{line_number} = True\n"
        journal.add_entry(entry_id, files=["app.py"])
        journal.commit(entry_id, {"app.py": "".join(lines)})
    return journal


def run_file_hook(repo, session, tool, **arguments):
    tool_input = {"file_path": str(repo.root / "app.py"), **arguments}
    return run_hook("file", repo.root, session, tool_name=tool, tool_input=tool_input)


def get_linked_ids(repo, line):
    results = repo.run_whydone("recall", "--files", f"app.py:{line}", "--json").json["results"]
    return [hit["id"] for hit in results if "linked to these lines" in hit["relevanceReason"]]


def test_recall_ranks_direct_links_before_adjacent_links(sample_project):
    assert sample_project.run_whydone("recall", "--files", "app.py", "--all", "--json").ids[-2:] == [
        ADJACENT_ID,
        OLDEST_ID,
    ]

    results = sample_project.run_whydone("recall", "--files", "app.py:9-10", "--json").json["results"]

    assert [(hit["id"], hit["relevanceReason"]) for hit in results[:3]] == [
        (OLDEST_ID, "linked to these lines; names app.py"),
        (ADJACENT_ID, "linked to lines nearby; names app.py"),
        ("20260106-later-6", "names app.py"),
    ]


def test_recall_keeps_best_keyword_match_despite_adjacent_links(sample_project):
    keyword_id = sample_project.add_entry("20251201-rounding", "Round half to even.", files=["app.py"])
    locations = ",".join(f"app.py:{line_number}" for line_number in (11, 31, 41, 51))
    result_ids = sample_project.run_whydone("recall", "rounding", "--files", locations, "--json").ids
    assert len(result_ids) == 5
    assert result_ids[0] == keyword_id  # five adjacent links take no precedence

    locations = ",".join(f"app.py:{line_number}" for line_number in (11, 31, 41))
    result_ids = sample_project.run_whydone("recall", "rounding", "--files", locations, "--limit", "4", "--json").ids
    assert result_ids[3:] == [keyword_id]


def test_recall_changed_uses_replaced_lines_and_new_files(sample_project):
    planned_id = sample_project.add_entry("20251231-planned", files=["new.py"])
    sample_project.write(
        {"app.py": "import os\n" * 20 + sample_project.read("app.py").replace("decided_10", "undone"), "new.py": "\n"}
    )

    result = sample_project.run_whydone("recall", "--changed", "--json")

    assert result.ids[:3] == [OLDEST_ID, ADJACENT_ID, planned_id]
    assert sorted(result.json["query"]["files"]) == ["app.py", "new.py"]


def test_recall_changed_reports_clean_working_tree(journal):
    assert "no uncommitted work" in journal.run_whydone("recall", "--changed").stderr


def test_line_links_exclude_commits_older_than_journal(tmp_path):
    repo, _ = create_old_repository(tmp_path / "old")
    assert get_linked_ids(repo, 1) == []
    assert get_linked_ids(repo, 11) == [OLDEST_ID]


@pytest.mark.parametrize("handwritten", [False, True])
def test_line_links_include_old_commit_referenced_by_entry(tmp_path, handwritten):
    repo, first_sha = create_old_repository(tmp_path / "old")
    if handwritten:
        entry_id = repo.add_entry("20260301-looking-back", commits=[first_sha[:8]])
    else:
        entry_id = repo.run_whydone(
            "save", "--task", "Look back", "--commit", first_sha, "--json", stdin="It was so."
        ).json["id"]
    assert get_linked_ids(repo, 1) == [entry_id]


def test_line_links_are_found_behind_backdated_commit(tmp_path):
    repo, _ = create_old_repository(tmp_path / "old")
    repo.commit("An old patch, applied with its own date", {"other.py": "\n"}, date="2020-07-01T12:00:00Z")
    repo.commit("More")
    assert get_linked_ids(repo, 11) == [OLDEST_ID]


def test_file_hook_selects_entries_by_read_or_replaced_lines(sample_project):
    assert OLDEST_ID not in run_file_hook(sample_project, "whole", "Read")
    assert OLDEST_ID in run_file_hook(sample_project, "part", "Read", offset=10, limit=1)

    sample_project.write({"app.py": sample_project.read("app.py").replace("decided_10", "undone")})
    context = run_file_hook(sample_project, "edit", "Edit", old_string="decided_10", new_string="undone")
    assert context.index(OLDEST_ID) < context.index(ADJACENT_ID)


@posix_only
def test_file_hook_omits_line_links_when_git_times_out(sample_project, tmp_path, monkeypatch):
    run_file_hook(sample_project, "warm", "Read")
    script = f'#!/bin/sh\nPATH="{os.environ["PATH"]}"\ncase "$*" in *" diff-tree "*) sleep 0.6;; esac\nexec git "$@"\n'
    (tmp_path / "git").write_text(script)
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    context = run_file_hook(sample_project, "part", "Read", offset=10, limit=1)

    assert "20260106-later-6" in context
    assert OLDEST_ID not in context


def test_line_links_follow_single_line_moved_within_file(journal):
    lines = [f"value_{line_number} = {line_number}\n" for line_number in range(20)]
    long_line, short_line = "change_owner(container_root, effective_user)\n", "return None\n"
    journal.commit("Start", {"app.py": "".join(lines)})
    entry_id = journal.add_entry("20260101-owner", files=["app.py"])
    journal.commit("Add", {"app.py": "".join([long_line, *lines[:5], short_line, *lines[5:]])})
    journal.commit("Move", {"app.py": "".join([*lines[:12], short_line, *lines[12:], "  " + long_line])})

    assert get_linked_ids(journal, 22) == [entry_id]
    assert get_linked_ids(journal, 13) == []  # too short to be told from a new line


def test_line_links_match_patch_that_was_reverted_and_applied_again(journal):
    journal.commit("Start", {"app.py": "a = 1\n", "other.py": "b = 1\n"}, "2026-03-01T10:00:00Z")
    journal.commit("Work", {"app.py": "a = 2\n"}, "2026-03-01T11:00:00Z")
    run_successfully(journal, "save", "--task", "Work", "--commit", "HEAD", stdin="## Why / decisions\nIt is faster.\n")
    journal.commit("Revert", {"app.py": "a = 1\n"})
    journal.commit("Apply again", {"app.py": "a = 2\n"})

    assert [entry_id[9:] for entry_id in get_linked_ids(journal, 1)] == ["work"]


def test_check_does_not_trace_lines_of_submodule(sample_project):
    (sample_project.root / "vendor").mkdir()
    for digit in "12":
        sample_project.run_git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},vendor")
        sample_project.run_git("commit", "-m", "Update the submodule")
        sample_project.commit("Other work", {"other.py": digit})

    assert sample_project.run_git("diff", "--name-only", "HEAD~2") == "other.py\nvendor"
    assert "could not be traced" not in run_successfully(sample_project, "check", "--base", "HEAD~2").stdout
