"""An entry needs verification when most of its lines were deleted or replaced."""

from datetime import date

import pytest

from tests.support import run_hook, run_successfully

ENTRY_ID = f"{date.today():%Y%m%d}-limits"
OLD_LINES = [f"old_{number} = {number}\n" for number in range(10)]
OWN_LINES = [f"limit_{number} = {number}\n" for number in range(10)]


@pytest.fixture
def project(journal):
    journal.commit("Start", {"app.py": "".join(OLD_LINES)})
    journal.add_entry(ENTRY_ID, files=["app.py"])
    journal.commit("Add limits", {"app.py": "".join(OLD_LINES + OWN_LINES)})
    return journal


def get_survival(repo):
    [result] = run_successfully(repo, "recall", "--json").json["results"]
    return result["drift"]["lineSurvival"], result["drift"]["verifyFirst"]


@pytest.mark.parametrize(("kept_count", "expected"), [(10, (1, False)), (5, (0.5, False)), (4, (0.4, True))])
def test_line_survival_counts_only_linked_lines(project, kept_count, expected):
    project.commit("Change", {"app.py": "".join(["other = 1\n", *OWN_LINES[:kept_count]])})
    assert get_survival(project) == expected


def test_line_survival_is_shown_in_briefing_and_hook(project):
    project.commit("Change", {"app.py": "".join(OWN_LINES[:8])})
    assert "Drift: 1 commit since, 80% of its lines remain\n" in project.run_whydone("recall").stdout
    assert "verify first" not in run_hook("file", project.root, "one", file="app.py")
    project.commit("Change", {"app.py": "".join(OWN_LINES[:3])})
    assert "30% of its lines remain: verify first" in run_hook("file", project.root, "two", file="app.py")


def test_line_survival_ignores_renames_moves_and_whitespace(project):
    project.commit("Rename", {"app.py": None, "new app.py": project.read("app.py")})
    project.commit("Reformat", {"new app.py": "".join(f"\t{line[:-1]}\r\n" for line in OWN_LINES + OLD_LINES)})
    assert get_survival(project) == (1, False)


def test_line_survival_reflects_uncommitted_edits(project):
    assert get_survival(project) == (1, False)
    project.write({"app.py": "".join(OLD_LINES + OWN_LINES[:2])})
    assert get_survival(project) == (0.2, True)
    project.run_git("restore", "app.py")
    assert get_survival(project) == (1, False)


def test_line_survival_does_not_count_repeated_line_elsewhere(journal):
    functions = [f"int f{number}() {{\n  g{number}();\n}}\n\n" for number in range(3)]
    journal.commit("Start", {"app.c": "".join(functions[:2])})
    journal.add_entry(ENTRY_ID, files=["app.c"])
    journal.commit("Add", {"app.c": "".join(functions)})
    journal.commit("Remove", {"app.c": "".join(functions[:2])})
    assert get_survival(journal) == (0, True)


@pytest.mark.parametrize("commits_confirmation", [False, True])
def test_line_survival_restarts_on_confirmation(project, commits_confirmation):
    project.commit("Change", {"app.py": "".join(OWN_LINES[:4])}, f"{date.today()}T00:00:00+14:00")
    run_successfully(project, "confirm", "limits")
    assert get_survival(project) == (1, False)
    if commits_confirmation:
        project.commit("Confirm")
    project.write({"app.py": "".join(OWN_LINES[:1])})
    project.run_git("commit", "-m", "Change", "--date", "2099-01-01T00:00:00Z", "app.py")
    assert get_survival(project) == (0.25, True)


def test_line_survival_excludes_lines_that_own_later_commit_replaced(journal):
    shas = [journal.commit("Work", {"app.py": "".join(lines)}) for lines in (OLD_LINES, OWN_LINES[:2])]
    journal.add_entry(ENTRY_ID, files=["app.py"], commits=shas)
    assert get_survival(journal) == (1, False)


def test_drift_flags_rewritten_file_of_entry_without_linked_lines(journal):
    journal.commit("Start", {"app.py": "".join(OLD_LINES)}, "2020-01-01T12:00:00Z")
    journal.add_entry(ENTRY_ID, files=["app.py"])
    journal.commit("Log")
    journal.commit("Change", {"app.py": "".join(OLD_LINES[:3] + OWN_LINES)})
    assert get_survival(journal) == (None, False)
    journal.commit("Rewrite", {"app.py": "".join(OWN_LINES)})
    assert get_survival(journal) == (None, True)


def test_list_and_stats_show_entries_that_need_review(project):
    project.add_entry(ENTRY_ID + "-intact", files=["other.py"])
    project.commit("Other", {"other.py": "other = 1\n"})
    assert project.run_whydone("list", "--needs-review", "--json").ids == []
    project.commit("Remove the limits", {"app.py": "".join(OLD_LINES)})

    assert project.run_whydone("list", "--needs-review", "--json").ids == [ENTRY_ID]
    stats = project.run_whydone("stats", "--needs-review", "--json").json
    assert (stats["needsReview"], [item["id"] for item in stats["stalest"]]) == (1, [ENTRY_ID])
    assert "none of its lines remain: verify first" in project.run_whydone("stats", "--needs-review").stdout


def test_line_survival_finds_amended_commit_that_is_older_than_its_entry(journal):
    journal.commit("Add limits", {"app.py": "".join(OWN_LINES)}, f"{date.today()}T00:00:00Z")
    journal.add_entry(ENTRY_ID, files=["app.py"], created=f"{date.today()}T00:30:00Z")
    journal.run_git("add", "--all")
    journal.run_git("commit", "--amend", "--no-edit")
    journal.write({"app.py": "".join(OWN_LINES[:6])})
    assert get_survival(journal) == (0.6, False)


def test_line_survival_follows_earlier_rename_on_merged_branch(journal):
    journal.commit("Start", {"app.py": "".join(OLD_LINES * 3)}, "2026-02-01T12:00:00Z")
    journal.run_git("branch", "work")
    journal.commit("Rename", {"app.py": None, "main.py": journal.read("app.py")}, "2026-03-01T12:00:00Z")
    journal.run_git("switch", "work")
    journal.add_entry("20260305-limits", files=["app.py"])
    journal.commit("Add limits", {"app.py": "".join(OLD_LINES * 3 + OWN_LINES)}, "2026-03-05T12:00:00Z")
    journal.run_git("merge", "--no-edit", "main")
    assert get_survival(journal) == (1, False)


def test_line_survival_keeps_lines_that_were_reverted_and_applied_again(project):
    project.commit("Revert", {"app.py": "".join(OLD_LINES)})
    assert get_survival(project) == (0, True)
    project.commit("Apply again", {"app.py": "".join(OLD_LINES + OWN_LINES)})
    assert get_survival(project) == (1, False)


def test_line_survival_follows_block_that_moved_to_another_file(project):
    project.commit("Extract", {"app.py": "".join(OLD_LINES), "limits.py": "".join(["import os\n", *OWN_LINES])})
    assert get_survival(project) == (1, False)
    project.write({"limits.py": "".join(OWN_LINES[:4])})
    assert get_survival(project) == (0.4, True)


def test_line_survival_does_not_count_scattered_lines_in_another_file(project):
    project.commit("Replace", {"app.py": "".join(OLD_LINES), "limits.py": "".join(OWN_LINES[::-1])})
    assert get_survival(project) == (0, True)


def test_line_survival_follows_lines_through_ignored_commit(project):
    reformatted_lines = [line.replace("\n", ";\n") for line in OLD_LINES + OWN_LINES]
    sha = project.commit("Reformat", {"app.py": "".join(reformatted_lines)})
    assert get_survival(project) == (0, True)
    project.commit("Ignore it", {".git-blame-ignore-revs": f"{sha}\n"})
    assert get_survival(project) == (1, False)
    project.commit("Remove", {"app.py": "".join(reformatted_lines[:13])})
    assert get_survival(project) == (0.3, True)


def test_line_survival_keeps_repeated_line_whose_neighbors_changed(journal):
    journal.commit("Start", {"app.c": "a();\nflush();\nb();\nc();\n"})
    journal.add_entry(ENTRY_ID, files=["app.c"])
    journal.commit("Flush", {"app.c": "a();\nflush();\nb();\nflush();\nc();\n"})
    journal.commit("Rename", {"app.c": "a();\nflush();\nb(1);\nflush();\nc(1);\n"})
    assert get_survival(journal) == (1, False)
    journal.commit("Remove", {"app.c": "a();\nflush();\nd();\nb(1);\nc(1);\n"})
    journal.commit("Flush again", {"app.c": "a();\nflush();\nd();\nb(1);\nc(1);\nflush();\n"})
    assert get_survival(journal) == (0, True)


def save_overlapping_entries(repo, *, with_commits):
    """Log 3 lines as "small", then 10 more lines of the same file as "large"."""
    for task, lines in (("Small", OLD_LINES[:3]), ("Large", OLD_LINES[:3] + OWN_LINES)):
        repo.write({"app.py": "".join(lines)})
        run_successfully(repo, "save", "--task", task, "--text", "Why: There was a good reason.")
        if with_commits:
            repo.commit(task)


def get_survivals(repo):
    results = run_successfully(repo, "recall", "--json").json["results"]
    return {result["task"]: (result["drift"]["lineSurvival"], result["drift"]["verifyFirst"]) for result in results}


def test_line_survival_separates_squashed_entries(journal):
    journal.run_git("switch", "-c", "work")
    save_overlapping_entries(journal, with_commits=True)
    journal.run_git("switch", "main")
    journal.run_git("merge", "--squash", "work")
    journal.commit("Squash")
    journal.commit("Remove the large change", {"app.py": "".join(OLD_LINES[:3])})
    assert get_survivals(journal) == {"Small": (1, False), "Large": (0, True)}
    journal.write({"app.py": "".join(OWN_LINES)})
    assert get_survivals(journal) == {"Small": (0, True), "Large": (1, False)}


def test_line_survival_is_unknown_for_inseparable_entries_unless_it_holds_for_both(journal):
    save_overlapping_entries(journal, with_commits=False)
    journal.commit("Both")
    assert get_survivals(journal) == {"Small": (1, False), "Large": (1, False)}
    journal.commit("Replace the large change", {"app.py": "".join([*OLD_LINES[:3], "other = 1\n"])})
    assert get_survivals(journal) == {"Small": (None, False), "Large": (None, False)}
    journal.write({"app.py": "other = 1\n"})
    assert get_survivals(journal) == {"Small": (0, True), "Large": (0, True)}
