"""Conflicts and patterns in `check`, `status`, `save`, `validate` and the commands that rewrite an entry."""

import pytest

from tests.support import Repo, get_error_line, run_successfully
from whydone.operations.summarize_entry import summarize_entry

ENTRY_ID = "20260126-query-builder"
BULLET = "Hand-written SQL: no type checking."
PATTERN_LINES = "  - Match: `pool.query(`\n  - In: `src/**`\n"
BODY = "## Why / decisions\nQueries go through Kysely.\n\n"
BODY += f"## Alternatives rejected\n- {BULLET}\n{PATTERN_LINES}- Prisma: large.\n"
CONFLICT = {"id": ENTRY_ID, "alternative": BULLET, "file": "src/a.ts", "line": 3}


@pytest.fixture
def project(journal):
    """A branch that adds a rejected call, moves an existing one, and mentions it in a comment."""
    journal.add_entry(ENTRY_ID, BODY)
    journal.commit("Start", {"src/a.ts": "start()\n", "src/old.ts": "pool.query(old)\n"}, date="2020-01-01T12:00:00Z")
    journal.run_git("switch", "-c", "work")
    files = {"src/a.ts": "start()\n// pool.query(\npool.query(sql)\n", "src/moved.ts": "run()\n  pool.query(old)\n"}
    journal.commit("Query directly", files | {"src/old.ts": None})
    return journal


def test_check_json_lists_conflicts_of_tracked_and_untracked_files(project):
    project.write({"b.ts": "\nimport { x } from '@prisma/client'\n"})
    assert run_successfully(project, "check", "--json").json["conflicts"] == [
        {"id": ENTRY_ID, "alternative": "Prisma: large.", "file": "b.ts", "line": 2},
        CONFLICT,
    ]


@pytest.mark.parametrize(
    ("output_format", "expected_start"),
    [
        ("text", f"Rejected alternatives that this branch adds:\nsrc/a.ts:3 {ENTRY_ID}\n  Rejected: {BULLET}\n"),
        ("markdown", "#### Rejected alternatives that this branch adds\n\n- <code>src/a.ts:3</code>"),
        ("github", f"::warning file=src/a.ts,line=3,endLine=3,title=Rejected alternative::Rejected: {BULLET}%0A"),
    ],
)
def test_check_lists_conflicts_first(project, output_format, expected_start):
    assert run_successfully(project, "check", "--format", output_format).stdout.startswith(expected_start)


def test_check_fails_on_conflict_until_branch_supersedes_entry(project):
    assert project.run_whydone("check", "--fail-on-conflict").exit_code == 1
    project.add_entry("20260201-raw-sql", supersedes=ENTRY_ID)
    run_successfully(project, "check", "--fail-on-conflict")


def test_status_lists_conflicts_of_unlogged_work(project):
    assert run_successfully(project, "status", "--json").json["conflicts"] == [CONFLICT]
    assert f"src/a.ts:3 {ENTRY_ID} {BULLET}" in run_successfully(project, "status").stdout


def save_entry(repo, text, *flags):
    return run_successfully(repo, "save", "--json", "--task", "Try it", *flags, stdin=text).json


def test_save_warns_of_pattern_that_matches_much_tracked_code(project):
    project.commit("Log", {f"src/{index}.ts": "console.log(1)\n" for index in range(6)})
    text = (
        "Why: it has no request id at all.\nAlternatives rejected:\n- Console: no.\n  - Match: `console.log`, `winston`"
    )
    [warning] = [warning for warning in save_entry(project, text)["warnings"] if "pattern" in warning]
    assert "`console.log` already matches 6 lines in 6 files" in warning


def test_save_names_rejections_that_superseding_drops(project):
    warnings = save_entry(
        project, "Why: a new reason.\nAlternatives rejected:\n- Prisma: still large.", "--supersedes", ENTRY_ID
    )
    assert f"Superseding {ENTRY_ID} drops its rejections of: Hand-written SQL. " in " ".join(warnings["warnings"])


def test_save_amends_keeps_both_entries_active_and_shows_them_together(project):
    new_id = save_entry(project, "Why: the timeout is now five seconds.", "--amends", "query-builder")["id"]
    assert f"amends: {ENTRY_ID}\n" in project.read_entry(new_id)
    [result] = run_successfully(project, "recall", "kysely", "--json").json["results"]
    assert (result["superseded"], result["amendedBy"]) == (False, [new_id])
    assert "five seconds" in run_successfully(project, "recall", "kysely").stdout


def test_save_rejects_entry_both_amended_and_superseded(project):
    result = project.run_whydone(
        "save", "--task", "A", "--text", "Why: b", "--amends", ENTRY_ID, "--supersedes", ENTRY_ID
    )
    assert "both superseded and amended" in get_error_line(result)


def test_validate_warns_of_malformed_pattern_missing_amended_entry_and_fork(project):
    project.add_entry("20260201-a", BODY.replace("`pool.query(`", "`pool"), supersedes=ENTRY_ID, amends="20200101-no")
    project.add_entry("20260202-b", supersedes=ENTRY_ID)
    results = run_successfully(project, "validate", "--json").json["results"]
    assert [(result["stem"], issue["code"], issue["line"]) for result in results for issue in result["warnings"]] == [
        ("20260201-a", "AMENDS_MISSING", 8),
        ("20260201-a", "BAD_PATTERN", 16),
        ("20260202-b", "SUPERSEDES_FORK", 7),
    ]


def test_briefing_omits_pattern_lines(project):
    briefing = run_successfully(project, "recall", "kysely").stdout
    assert BULLET in briefing
    assert "pool.query" not in briefing


def test_pattern_lines_survive_export_and_import(project, tmp_path):
    other_project = Repo.create(tmp_path / "other")
    other_project.start_journal()
    run_successfully(other_project, "import", "-", stdin=run_successfully(project, "export").stdout)
    assert PATTERN_LINES in other_project.read_entry(ENTRY_ID)


def test_summarize_keeps_section_whose_rewrite_drops_pattern_lines(project):
    def drop_pattern_lines(_task, sections):
        return [text.replace(PATTERN_LINES, "").replace("go through", "use") for _, text in sections]

    text = summarize_entry(ENTRY_ID, project.read_entry(ENTRY_ID), drop_pattern_lines).text
    assert "Queries use Kysely." in text
    assert PATTERN_LINES in text
