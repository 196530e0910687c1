"""Staleness of an entry, from its age, from later commits to its files, and from its surviving lines."""

from datetime import date, timedelta

import pytest

from tests.support import Repo


def format_past_date(days):
    return (date.today() - timedelta(days)).isoformat()


def commit_days_ago(repo, days, files=None, hour=12):
    return repo.commit("Change", files, date=f"{format_past_date(days)}T{hour}:00:00Z")


def add_entry_days_ago(repo, days, files=("app.py",), **front_matter):
    return repo.add_entry(f"{format_past_date(days).replace('-', '')}-decision", files=list(files), **front_matter)


def get_drift_status(repo):
    """Return the only entry's `isStale` value and the text of its `Drift:` line in the briefing."""
    [result] = repo.run_whydone("recall", "--json").json["results"]
    return result["isStale"], repo.run_whydone("recall").stdout.partition("  Drift: ")[2].strip()


@pytest.fixture
def project(tmp_path):
    repo = Repo.create(tmp_path / "project")
    repo.start_journal()
    commit_days_ago(repo, 500, {"app.py": "first\n", "lib/util.py": "first\n"})
    return repo


def test_drift_needs_no_verification_when_files_are_unchanged(project):
    add_entry_days_ago(project, 425)
    commit_days_ago(project, 425, {"app.py": "its own work\n"})
    commit_days_ago(project, 100, {"other.py": "x\n"})
    assert get_drift_status(project) == (True, "14 months old, files unchanged since")


def test_drift_needs_verification_after_file_is_rewritten_until_confirmed(project):
    add_entry_days_ago(project, 425)
    commit_days_ago(project, 425)
    for days in (200, 100):
        commit_days_ago(project, days, {"app.py": f"{days}\n"})
    assert get_drift_status(project) == (True, "14 months old, its files were rewritten: verify first")
    project.run_whydone("confirm", "decision")
    assert get_drift_status(project) == (False, "")


def test_drift_compares_age_since_confirmation_with_configured_limit(project):
    add_entry_days_ago(project, 425, files=(), confirmed=format_past_date(90))
    assert get_drift_status(project) == (False, "")
    project.start_journal(staleAfterDays=89)
    assert get_drift_status(project) == (True, "3 months old")


def test_drift_needs_no_verification_for_age_or_commit_count(project):
    add_entry_days_ago(project, 425, files=["lib/**/*.py"])
    commit_days_ago(project, 425)
    for days in range(20, 10, -1):
        commit_days_ago(project, days, {"lib/util.py": f"first\n{days}\n"})
    assert get_drift_status(project) == (True, "14 months old, 10 commits since")


def test_drift_follows_renames_and_is_stale_only_when_all_files_are_deleted(project):
    add_entry_days_ago(project, 30, files=["app.py", "lib"])
    commit_days_ago(project, 30)
    for days, old_path, new_path in ((20, "app.py", "main.py"), (19, "main.py", "cli.py")):
        project.run_git("mv", old_path, new_path)
        commit_days_ago(project, days)
    assert get_drift_status(project) == (False, "2 commits since, app.py is now cli.py")
    project.run_git("rm", "-r", "lib")
    drift = project.run_whydone("recall", "--json").json["results"][0]["drift"]
    assert (drift["renamed"], drift["removed"], drift["verifyFirst"]) == ({"app.py": "cli.py"}, ["lib"], False)
    project.run_git("rm", "cli.py")
    assert get_drift_status(project) == (True, "its files were deleted, app.py is now cli.py: verify first")


@pytest.mark.parametrize("private", [False, True])
def test_drift_excludes_commit_of_logged_work(project, private):
    if private:
        project.write({".git/info/exclude": ".whydone/\n"})
    add_entry_days_ago(project, 425, created=f"{format_past_date(425)}T11:00:00Z", blobs=["0123456789ab"])
    commit_days_ago(project, 425, {"app.py": "its own work\n"})
    assert get_drift_status(project) == (True, "14 months old, files unchanged since")
    commit_days_ago(project, 425, {"app.py": "a second thought\n"}, hour=13)
    assert get_drift_status(project) == (True, "14 months old, none of its lines remain: verify first")


def test_drift_commit_count_is_unknown_in_shallow_clone(project, tmp_path):
    add_entry_days_ago(project, 425)
    commit_days_ago(project, 425)
    commit_days_ago(project, 100, {"app.py": "second\n"})
    clone = project.clone(tmp_path / "clone", "--depth=1")
    assert clone.run_whydone("recall", "--json").json["results"][0]["drift"]["commits"] is None
    assert get_drift_status(clone) == (True, "14 months old")


def test_drift_counts_same_day_commit_only_after_confirmation(project):
    add_entry_days_ago(project, 425)
    commit_days_ago(project, 425)
    project.commit("Before", {"app.py": "before\n"})
    project.run_whydone("confirm", "decision")
    project.commit("Confirm")
    assert get_drift_status(project) == (False, "")
    project.commit("After", {"app.py": "before\nafter\n"})
    assert get_drift_status(project) == (False, "1 commit since")


def test_drift_follows_staged_rename(project):
    add_entry_days_ago(project, 30)
    commit_days_ago(project, 30)
    project.run_git("mv", "app.py", "main.py")
    assert get_drift_status(project) == (False, "app.py is now main.py")
    assert project.run_whydone("search", "--file", "main.py", "--json").ids
    project.run_git("reset", "--hard")
    assert not project.run_whydone("search", "--file", "main.py", "--json").ids


@pytest.mark.parametrize(("days", "expected_age"), [(425, "14 months"), (4750, "13 years")])
def test_drift_reports_age_in_years_when_very_old(project, days, expected_age):
    add_entry_days_ago(project, days, files=())
    assert get_drift_status(project) == (True, f"{expected_age} old")


@pytest.mark.parametrize("pattern", ["lib/*.py", "lib/uti?.py", "lib/[tu]til.py"])
def test_drift_reports_glob_as_deleted_only_with_its_directory(project, pattern):
    add_entry_days_ago(project, 30, files=[pattern])
    assert get_drift_status(project) == (False, "")
    project.run_git("rm", "-r", "lib")
    assert get_drift_status(project) == (True, "its files were deleted: verify first")


@pytest.mark.parametrize("path", ["lib/[id]/page.tsx", "lib/[id]"])
def test_drift_reports_deleted_path_that_contains_brackets(project, path):
    commit_days_ago(project, 400, {"lib/[id]/page.tsx": "page\n"})
    add_entry_days_ago(project, 30, files=["app.py", path])
    commit_days_ago(project, 30)
    assert get_drift_status(project) == (False, "")
    project.run_git("rm", "-r", ":(literal)lib/[id]")
    commit_days_ago(project, 20)
    assert get_drift_status(project) == (False, f"1 commit since, {path} was deleted")


def test_drift_follows_staged_rename_of_path_that_contains_brackets(project):
    commit_days_ago(project, 400, {"lib/[id].tsx": "page\n"})
    add_entry_days_ago(project, 30, files=["lib/[id].tsx"])
    project.run_git("mv", "lib/[id].tsx", "lib/[slug].tsx")
    assert get_drift_status(project) == (False, "lib/[id].tsx is now lib/[slug].tsx")
