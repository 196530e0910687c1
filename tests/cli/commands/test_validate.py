import pytest

from tests.support import build_entry_text

ENTRY_ID = "20260716-sessions"
VALID_ENTRY = build_entry_text(ENTRY_ID, status="done", tags=["auth"])
TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("old_text", "new_text", "line_number", "error_code", "hint"),
    [
        ("---\nschema", "schema", 1, "PARSE_ERROR", "no front matter"),
        ('"Sessions"', "Sessions: at last", 6, "PARSE_ERROR", "double quotes"),
        ("status:", "task: again\nstatus:", 7, "PARSE_ERROR", "`task` twice"),
        ('status: "done"', "<<<<<<< HEAD\n=======\n>>>>>>> main", 7, "PARSE_ERROR", "merge-conflict markers"),
        ("worked.", "worked.\n<<<<<<< HEAD\n=======\n>>>>>>> main", 13, "PARSE_ERROR", "merge-conflict markers"),
        ('task: "Sessions"\n', "", 1, "MISSING_FIELD", "`task` is required"),
        ("schema: 1", "schema: 2", 2, "WRONG_SCHEMA", "update whydone"),
        ('"2026-07-16"', "16 Jul 2026", 4, "BAD_DATE", "YYYY-MM-DD"),
        ('"2026-07-16"', "2026-02-30", 4, "BAD_DATE", "YYYY-MM-DD"),
        ("status:", "confirmed: lately\nstatus:", 7, "BAD_DATE", "YYYY-MM-DD"),
        ('"sessions"', '"Sessions"', 5, "BAD_SLUG", "a-z, 0-9"),
        (f'"{ENTRY_ID}"', f'"{ENTRY_ID}-2"', 3, "ID_STEM_MISMATCH", "rename the file"),
        ('"2026-07-16"', '"2026-07-17"', 3, "ID_DATE_MISMATCH", "2026-07-17"),
        ('"sessions"', '"cookies"', 5, "SLUG_MISMATCH", "cookies"),
        ('"done"', "finished", 7, "BAD_STATUS", "done, wip or blocked"),
        ('["auth"]', "auth, api", 8, "BAD_TYPE", "tags: [one, two]"),
        ('"Sessions"', "[WIP]", 6, "BAD_TYPE", "double quotes"),
        ("worked.", f"worked with {TOKEN}.", 12, "SECRET_FOUND", "revoke"),
    ],
    ids=lambda value: value if str(value).isupper() else "",
)
def test_validate_reports_line_code_and_hint_for_each_error(repo, old_text, new_text, line_number, error_code, hint):
    repo.start_journal()
    repo.write({f".whydone/{ENTRY_ID}.md": VALID_ENTRY.replace(old_text, new_text)})

    result = repo.run_whydone("validate")

    assert result.exit_code == 1
    prefix = f".whydone/{ENTRY_ID}.md:{line_number}: {error_code} "
    [error_line] = [line for line in result.stdout.splitlines() if line.startswith(prefix)]
    assert hint in error_line


def test_validate_accepts_bom_crlf_and_unquoted_date(journal):
    journal.write(
        {f".whydone/{ENTRY_ID}.md": "\ufeff" + VALID_ENTRY.replace('"2026-07-16"', "2026-07-16").replace("\n", "\r\n")}
    )
    result = journal.run_whydone("validate")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "1 entry checked: 0 errors, 0 warnings.\n")
    assert journal.run_whydone("validate", "--quiet").stderr == ""


def test_validate_rejects_non_utf8_entry(journal):
    journal.write({f".whydone/{ENTRY_ID}.md": VALID_ENTRY.encode("utf-16")})
    assert "PARSE_ERROR it is not UTF-8" in journal.run_whydone("validate").stdout


def test_validate_omits_secret_from_output_for_any_field(journal):
    journal.add_entry(ENTRY_ID, status=TOKEN, supersedes=TOKEN, slug=TOKEN)
    for flags in ([], ["--json"]):
        result = journal.run_whydone("validate", *flags)
        assert result.stdout.count("SECRET_FOUND") == 3
        assert TOKEN not in result.stdout + result.stderr


def test_validate_exits_zero_with_only_warnings(journal):
    journal.add_entry("20260701-a", supersedes="20260702-b")
    journal.add_entry("20260702-b", supersedes=["20260701-a", "20260101-never-written"])
    journal.add_entry("20260703-outside-the-cycle", supersedes="20260701-a")
    journal.add_entry("20260704-itself", supersedes="20260704-itself")
    journal.write({".whydone/config.json": "{"})

    result = journal.run_whydone("validate")

    assert result.exit_code == 0
    assert [line.split()[:2] for line in result.stdout.splitlines()] == [
        [".whydone/20260701-a.md:7:", "SUPERSEDES_CYCLE"],
        [".whydone/20260702-b.md:7:", "SUPERSEDES_MISSING"],
        [".whydone/20260702-b.md:7:", "SUPERSEDES_CYCLE"],
        [".whydone/20260704-itself.md:7:", "SUPERSEDES_CYCLE"],
        [".whydone/config.json:1:", "BAD_CONFIG"],
    ]


def test_validate_json_has_keys_of_node_whydone(journal):
    journal.add_entry(ENTRY_ID, status="finished", supersedes="20260101-never-written")
    report = journal.run_whydone("validate", "--json").json
    [result] = report["results"]
    assert (report["totalErrors"], report["totalWarnings"]) == (1, 1)
    assert (result["file"], result["stem"]) == (str(journal.root / f".whydone/{ENTRY_ID}.md"), ENTRY_ID)
    assert result["errors"][0].keys() >= {"code", "field", "message"}
    assert result["warnings"][0]["code"] == "SUPERSEDES_MISSING"


def test_validate_accepts_project_journal_or_entry_path(journal, whydone):
    valid_id = journal.add_entry("20260701-good")
    invalid_id = journal.add_entry("20260702-bad", status="finished")
    exit_codes = {"": 1, ".whydone": 1, f".whydone/{invalid_id}.md": 1, f".whydone/{valid_id}.md": 0}
    assert {path: whydone("validate", journal.root / path).exit_code for path in exit_codes} == exit_codes
    assert "not in the journal" in journal.run_whydone("validate", "README.md").stderr
    assert "Path nowhere does not exist" in journal.run_whydone("validate", "nowhere").stderr


def test_validate_rejects_journal_directory_with_other_name(journal):
    journal.write({"copy/config.json": journal.read(".whydone/config.json"), f"copy/{ENTRY_ID}.md": "Broken"})
    result = journal.run_whydone("validate", "copy")
    assert result.exit_code == 1
    assert "only uses one called .whydone" in result.stderr


@pytest.mark.parametrize("path", ["/home/dev/shop/app.py", "C:\\shop\\app.py", "~/shop/app.py", "../app.py"])
def test_validate_warns_about_file_path_outside_project(journal, path):
    journal.add_entry("20260701-a", files=["src/fine.py", path])
    result = journal.run_whydone("validate")
    (line,) = result.stdout.splitlines()
    assert result.exit_code == 0
    assert line.startswith(".whydone/20260701-a.md:7: BAD_PATH ")
    assert "app.py" in line


def test_validate_reports_every_entry_of_overlapping_cycles(journal):
    graph = {"a": "b", "b": "acx", "c": "d", "d": "b", "x": "", "y": "a"}  # x and y only touch a cycle
    for slug, superseded_slugs in graph.items():
        journal.add_entry(f"20260701-{slug}", supersedes=[f"20260701-{other}" for other in superseded_slugs])

    results = journal.run_whydone("validate", "--json").json["results"]

    assert [result["stem"] for result in results if result["warnings"]] == [f"20260701-{slug}" for slug in "abcd"]
