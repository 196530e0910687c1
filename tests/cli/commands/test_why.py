"""Tests of `why` on real git histories."""

import pytest

from tests.support import get_error_line, run_successfully

BODY = "## Why / decisions\nIt was the simplest thing that worked here.\n"
SETTINGS_LINES = [f"setting_{word} = 'the usual {word} of the shop'\n" for word in "abcdefghijklmnopqrst"]
RETRY_LINES = ["def retry(call):\n", "    for attempt in range(most_attempts):\n", "        wait(backoff * attempt)\n"]


@pytest.fixture
def project(journal):
    journal.commit(
        "Add the settings\n\nThey came from the old shop.", {"app.py": "".join(SETTINGS_LINES)}, "2026-01-01T12:00Z"
    )
    return journal


def replace_line(repo, line_number, text, path="app.py"):
    lines = repo.read(path).splitlines(keepends=True)
    lines[line_number - 1] = text + "\n"
    repo.write({path: "".join(lines)})


def save_entry(repo, task, *flags):
    run_successfully(repo, "save", "--task", task, *flags, stdin=BODY)


def commit_logged_change(repo, task, line_number, path="app.py"):
    """Change line `line_number` of `path`, save an entry for it, and commit both."""
    replace_line(repo, line_number, f"decided = '{task}'", path)
    save_entry(repo, task, "--files", path)
    return repo.commit(task)


def get_links(repo, location):
    """Map the slug of each entry linked to `location` to its link level: direct, historical or adjacent."""
    result = run_successfully(repo, "why", location, "--json")
    reasons = {hit["id"][9:]: hit["relevanceReason"].partition(";")[0] for hit in result.json["results"]}
    levels = {"linked to these lines": "direct", "linked to lines nearby": "adjacent"}
    return {slug: levels.get(reason, "historical") for slug, reason in reasons.items() if reason.startswith("linked")}


def test_why_links_entry_saved_before_commit(project):
    commit_logged_change(project, "Timeout", 2)
    commit_logged_change(project, "Currency", 12)

    assert get_links(project, "app.py:2") == {"timeout": "direct"}
    assert get_links(project, "app.py:12-99") == {"currency": "direct"}
    assert get_links(project, "app.py:4") == {"timeout": "adjacent"}
    assert get_links(project, "app.py") == {"currency": "direct", "timeout": "direct"}
    stdout = project.run_whydone("why", "app.py:2").stdout
    assert stdout.startswith("Linked to these lines:\n")
    assert "the simplest thing" in stdout
    assert "Currency" not in stdout


def test_why_links_entry_saved_after_commit(project):
    replace_line(project, 2, "timeout = 5")
    project.commit("Timeout")
    save_entry(project, "Timeout", "--commit", "HEAD")
    assert get_links(project, "app.py:2") == {"timeout": "direct"}

    replace_line(project, 12, "currency = 'EUR'")
    project.commit("Other work, and the entry with it")
    assert get_links(project, "app.py:2") == {"timeout": "direct"}
    assert get_links(project, "app.py:12") == {}


def test_why_links_entry_saved_after_commit_without_commit_flag(project):
    commit_logged_change(project, "Currency", 12)
    replace_line(project, 2, "timeout = 5")
    project.commit("Timeout")
    save_entry(project, "Timeout")
    project.commit("Log it")

    assert get_links(project, "app.py:2") == {"timeout": "direct"}


def test_why_keeps_link_after_amend(project):
    replace_line(project, 2, "timeout = 5")
    project.commit("Timeout", date="2026-02-01T12:00Z")
    save_entry(project, "Timeout", "--commit", "HEAD")
    replace_line(project, 2, "timeout = 6")
    project.run_git("commit", "--amend", "-m", "A longer timeout", "app.py")

    assert get_links(project, "app.py:2") == {"timeout": "direct"}


def test_why_keeps_links_after_rebase_in_clone_without_original_commits(project, tmp_path):
    project.run_git("switch", "-c", "work")
    replace_line(project, 12, "currency = 'EUR'")
    project.commit("Currency")
    save_entry(project, "Currency", "--commit", "HEAD")
    project.commit("Log it")
    commit_logged_change(project, "Timeout", 18)
    project.run_git("switch", "main")
    project.commit("Meanwhile", {"app.py": "import os\n" + "".join(SETTINGS_LINES)})
    project.run_git("rebase", "main", "work")
    clone = project.clone(tmp_path / "clone")

    assert get_links(clone, "app.py:1") == {}
    assert get_links(clone, "app.py:13") == {"currency": "direct"}
    assert get_links(clone, "app.py:19") == {"timeout": "direct"}


def test_why_links_each_entry_to_its_own_files_after_squash_merge(project, tmp_path):
    project.commit("Add more", {"db.py": "pool = 1\n", "ui.py": "theme = 1\n"}, "2026-01-02T12:00Z")
    project.run_git("switch", "-c", "work")
    commit_logged_change(project, "Timeout", 2)
    project.commit("Pool", {"db.py": "pool = 8\n"})
    save_entry(project, "Pool", "--commit", "HEAD")
    project.commit("Theme, not logged", {"ui.py": "theme = 2\n"})
    project.run_git("switch", "main")
    project.run_git("merge", "--squash", "work")
    project.commit("Squash (#7)")
    clone = project.clone(tmp_path / "clone", "--single-branch")

    for repo in (project, clone):
        assert get_links(repo, "app.py:2") == {"timeout": "direct"}
        assert get_links(repo, "db.py:1") == {"pool": "direct"}
        assert get_links(repo, "ui.py:1") == {}


def test_why_does_not_link_work_squashed_into_logged_commit(project):
    replace_line(project, 2, "timeout = 5")
    project.commit("Timeout", date="2026-02-01T12:00Z")
    save_entry(project, "Timeout", "--commit", "HEAD")
    project.write({"ui.py": "theme = 1\n"})
    project.run_git("add", "--all")
    project.run_git("commit", "--amend", "--no-edit")  # keeps the author time, like `rebase --interactive`

    assert get_links(project, "app.py:2") == {"timeout": "direct"}
    assert get_links(project, "ui.py:1") == {}


def test_why_follows_chain_of_renames(project):
    commit_logged_change(project, "Timeout", 2)
    for old_path, new_path in (("app.py", "the café.py"), ("the café.py", "src/-settings.py")):
        project.commit("Rename", {old_path: None, new_path: "# moved\n" + project.read(old_path)})

    assert get_links(project, "src/-settings.py:4") == {"timeout": "direct"}


@pytest.mark.parametrize("target", ["app.py", "net.py"])
def test_why_follows_moved_block(project, target):
    project.write({"app.py": "".join(RETRY_LINES + SETTINGS_LINES)})
    save_entry(project, "Retry", "--files", "app.py")
    project.commit("Retry")
    project.commit(
        "Move it",
        {"app.py": "".join(SETTINGS_LINES)} | {target: "".join(SETTINGS_LINES * (target == "app.py") + RETRY_LINES)},
    )

    assert get_links(project, f"{target}:{22 if target == 'app.py' else 2}") == {"retry": "direct"}


def test_why_links_duplicate_line_to_its_own_entry(project):
    project.write({"app.py": "".join(SETTINGS_LINES + SETTINGS_LINES[:1])})
    save_entry(project, "Again", "--files", "app.py")
    project.commit("Again")

    assert get_links(project, "app.py:21") == {"again": "direct"}


def test_why_keeps_link_after_reformatting_commit(project):
    commit_logged_change(project, "Timeout", 2)
    project.commit("Indent", {"app.py": "".join("  " + line for line in project.read("app.py").splitlines(True))})
    assert get_links(project, "app.py:2") == {"timeout": "direct"}

    reformat_sha = project.commit("Double quotes", {"app.py": project.read("app.py").replace("'", '"')})
    assert get_links(project, "app.py:2") == {"timeout": "historical"}
    assert get_links(project, "app.py:12") == {}

    project.write({".git-blame-ignore-revs": f"# formatting\n{reformat_sha}\n{'1' * 40}\nnot a commit\n"})
    assert get_links(project, "app.py:2") == {"timeout": "direct"}
    assert get_links(project, "app.py:12") == {}


def test_why_orders_direct_link_before_historical_link(project):
    commit_logged_change(project, "First", 2)
    replace_line(project, 2, "a_typo = (\n  'fixed')")
    project.commit("Fix a typo")
    commit_logged_change(project, "Second", 2)

    assert list(get_links(project, "app.py:2").items()) == [("second", "direct"), ("first", "historical")]


def test_why_finds_no_link_after_file_rewrite(project):
    commit_logged_change(project, "Timeout", 2)
    project.commit("Rewrite", {"app.py": "".join(f"new_{index} = {index}\n" for index in range(30))})

    assert get_links(project, "app.py:2") == {}


def test_why_falls_back_to_file_entries_and_commit_message_without_link(project):
    commit_logged_change(project, "Timeout", 2)

    headline, entries, message = project.run_whydone("why", "app.py:12").stdout.split("\n\n")

    assert headline == "No entry is linked to app.py:12."
    assert entries.startswith("About app.py, but not linked to these lines:")
    assert "Timeout" in entries
    assert message.startswith("Commit message, not an entry:")
    assert "came from the old shop" in message


def test_why_finds_no_link_in_shallow_clone(project, tmp_path):
    replace_line(project, 12, "currency = 'EUR'")
    project.commit("Currency")
    save_entry(project, "Currency", "--commit", "HEAD")
    project.commit("Log it")
    clone = project.clone(tmp_path / "clone", "--depth=2")  # blame attributes every line to the logged commit

    report = clone.run_whydone("why", "app.py:2", "--json").json

    assert get_links(clone, "app.py:2") == {}
    assert report["tied"] is False
    assert report["commits"] == []
    assert "git fetch --unshallow" in report["caveat"]


def test_why_finds_no_link_after_bulk_import(project):
    for index in range(8):
        project.add_entry(f"20240101-old-{index}", files=["app.py"])
    project.add_entry("20260101-adr", files=["app.py"], origin="adr:1")
    replace_line(project, 2, "timeout = 5")
    project.commit("Import, and work")

    assert get_links(project, "app.py:2") == {}


def test_why_finds_no_link_for_uncommitted_lines(project):
    commit_logged_change(project, "A decision with a long line", 2)
    project.write({"app.py": project.read("app.py") + project.read("app.py").splitlines(True)[1], "new.py": "x = 1\n"})
    replace_line(project, 2, "timeout = 6")

    assert [get_links(project, location) for location in ("app.py:2", "app.py:21", "new.py:1")] == [{}, {}, {}]
    assert project.run_whydone("why", "app.py:2").stdout.startswith(
        "No entry is linked to app.py:2. 1 line is not committed"
    )
    assert (
        project.run_whydone("why", "new.py:1").stdout
        == "No entry is linked to new.py:1. The file is not committed yet.\n"
    )


def test_why_shows_successor_of_superseded_entry(project):
    project.add_entry("20260101-short", files=["app.py"])
    replace_line(project, 2, "timeout = 5")
    project.commit("Timeout")
    project.add_entry("20260102-long", "## Why / decisions\nBanks are slow.\n", supersedes="20260101-short")

    stdout = project.run_whydone("why", "app.py:2").stdout

    assert "SUPERSEDED by 20260102-long" in stdout
    assert "Banks are slow" in stdout


def test_why_works_from_subdirectory_and_without_git(project, whydone):
    commit_logged_change(project, "Timeout", 2)
    (project.root / "docs").mkdir()
    assert whydone("why", "../app.py:2:7", "--json", cwd=project.root / "docs").json["tied"]

    (project.root / ".git").rename(project.root / "no-git")
    stdout = project.run_whydone("why", "app.py:2").stdout
    assert "not a git repository" in stdout
    assert "Timeout" in stdout


@pytest.mark.parametrize(
    ("location", "exit_code", "message"),
    [
        ("app.py:21", 2, "has 20 lines"),
        ("app.py:9-3", 2, "no such lines"),
        ("missing.py:1", 1, "No such file: missing.py"),
        ("missing.py", 1, "no entry names it"),
        ("../elsewhere.py:1", 2, "outside the project"),
    ],
)
def test_why_rejects_invalid_location(project, location, exit_code, message):
    result = project.run_whydone("why", location)

    assert result.exit_code == exit_code
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1, result.stderr
    assert message in get_error_line(result)


@pytest.mark.parametrize("is_private", [False, True])
def test_why_links_entry_saved_before_commit_that_omits_entry_file(repo, is_private):
    repo.commit("Start", {"pay.py": "first = 1\n" + "\n" * 9 + "last = 1\n"})
    repo.start_journal(storage="local" if is_private else "committed")
    repo.write(
        {".git/info/exclude": ".whydone/\n" * is_private, "pay.py": repo.read("pay.py").replace("t = 1", "t = 2", 1)}
    )
    entry_id = repo.run_whydone("save", "--json", "--task", "Retry less", stdin="Why: charges doubled").json["id"]
    repo.run_git("commit", "--all", "--message", "The work")
    repo.commit("The entry alone")
    repo.commit("Other work", {"pay.py": repo.read("pay.py").replace("last = 1", "last = 2")})

    assert repo.run_whydone("show", "--commit", "HEAD~2", "--json").ids == [entry_id]
    assert [repo.run_whydone("why", f"pay.py:{line}", "--json").json["tied"] for line in (1, 11)] == [True, False]


def test_why_puts_writer_first_after_squash_of_entries_on_one_file(project):
    project.run_git("switch", "-c", "work")
    for task, line_number in (("Timeout", 2), ("Currency", 10), ("Theme", 18)):
        commit_logged_change(project, task, line_number)
    project.run_git("switch", "main")
    project.run_git("merge", "--squash", "work")
    project.commit("Squash")

    assert [next(iter(get_links(project, f"app.py:{line}"))) for line in (2, 10, 18)] == [
        "timeout",
        "currency",
        "theme",
    ]
    assert project.run_whydone("why", "app.py:2", "--limit", "1", "--json").ids[0].endswith("-timeout")


def test_why_links_entry_committed_after_its_code(project):
    def commit_line(line_number, date, *flags):
        replace_line(project, line_number, f"changed_{line_number} = 1")
        project.run_git("commit", "--all", "-m", "Work", "--date", date, *flags)

    commit_line(1, "2026-02-27T12:00Z")  # more than a day before
    commit_line(5, "2026-03-01T09:00Z")
    project.add_entry("20260301-first", files=["app.py"])
    project.commit("Log", date="2026-03-01T10:00Z")
    commit_line(10, "2026-03-01T11:00Z")
    commit_line(15, "2026-03-01T11:10Z", "--author", "Other <other@example.com>")
    project.commit("Unlisted", {"ui.py": "theme = 1\n"}, "2026-03-01T11:20Z")
    commit_line(20, "2026-03-01T11:30Z")
    project.add_entry("20260301-second", files=["app.py"])
    project.commit("Log", date="2026-03-01T12:00Z")

    links = [get_links(project, f"app.py:{line}") for line in (1, 5, 10, 15, 20)]
    assert links == [{}, {"first": "direct"}, {"second": "direct"}, {}, {"second": "direct"}]
    assert get_links(project, "ui.py:1") == {}


def test_why_and_status_redact_commit_messages(journal):
    journal.commit("Start")
    journal.commit("Set DB_PASSWORD=hunter2\n\nAnd SMTP_PASSWORD=hunter2", {"settings.py": "x = 1\n"})
    for arguments in (["why", "settings.py:1"], ["status"], ["status", "--json"]):
        text = run_successfully(journal, *arguments).stdout
        assert "DB_PASSWORD=[REDACTED]" in text
        assert "hunter2" not in text
