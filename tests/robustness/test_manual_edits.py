"""Entry files that were changed outside whydone."""

import json

import pytest

from tests.robustness.support import ENTRY_BODY, ENTRY_ID, FILE, run_warm_hook, save_entry, search_entry_ids
from tests.support import build_entry_text, run_hook, run_successfully
from whydone.mcp_server.tools import search_coding_memory

NEW_ID = "20240401-new"
NEW_PATH = f".whydone/{NEW_ID}.md"


def test_search_and_mcp_reflect_manual_edit_immediately(project):
    def search_over_mcp(word):
        return [memory["id"] for memory in search_coding_memory(word, repoPath=str(project.root))["memories"]]

    assert search_entry_ids(project, "customer") == search_over_mcp("customer") == [ENTRY_ID]
    project.add_entry(ENTRY_ID, ENTRY_BODY.replace("customer", "merchant"), files=[FILE])
    assert search_over_mcp("merchant") == [ENTRY_ID]
    assert search_entry_ids(project, "customer") == []


def test_front_matter_error_hides_no_entry_and_save_quotes_values(project):
    project.write({".whydone/20240401-bad.md": "---\ntask: a: b: [\n---\n"})
    task = '*no: "yes" # [it\'s] {a}, \\n & --- |'
    entry_id = save_entry(project, task, "--tags", "no,1.10")
    result = project.run_whydone("recall", "--json")
    assert result.ids == [entry_id, ENTRY_ID]
    assert result.stderr.count("20240401-bad") == 1
    assert result.json["results"][0]["task"] == task
    assert result.json["results"][0]["tags"] == ["no", "1.10"]


def show_entry(project, entry_id=NEW_ID):
    return run_successfully(project, "show", entry_id, "--json").json["results"][0]


def test_handwritten_secret_is_in_no_output_and_stays_in_its_file(project):
    token, password = "ghp_" + "FAKEfake" * 4 + "0000", "fakeDbPw2026"
    body = f"## Why / decisions\nDB_PASSWORD={password} is needed\n"
    project.add_entry(NEW_ID, body, task=f"Use {token} in CI", files=[FILE], links=[token], note=token)
    original_text = project.read(NEW_PATH)
    run_successfully(project, "index")
    outputs = [
        run_warm_hook("file", project.root, file=FILE),
        run_successfully(project, "show", NEW_ID).stdout,
        project.read(".whydone/INDEX.md"),
        project.read(".whydone/manifest.json"),
        json.dumps(search_coding_memory("needed", repoPath=str(project.root))),
    ]
    for output in outputs:
        assert "[REDACTED]" in output
        assert token not in output
        assert password not in output
    assert project.read(NEW_PATH) == original_text
    assert "SECRET_FOUND" in project.run_whydone("validate").stdout


def test_file_hook_finds_path_added_in_place(project):
    project.write({"b.py": ""})
    assert run_warm_hook("file", project.root, file="b.py") == ""
    project.add_entry(ENTRY_ID, ENTRY_BODY, files=[FILE, "b.py"])
    assert ENTRY_ID in run_hook("file", project.root, file="b.py")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("Fix crash #123 in checkout", "Fix crash #123 in checkout"),
        ("#123 crashes", "#123 crashes"),
        ("Fix issue # 123", "Fix issue # 123"),
        ("!important rules lose", "!important rules lose"),
        ("&str arguments", "&str arguments"),
        ("Fix crash  # a comment", "Fix crash"),
    ],
)
def test_unquoted_task_keeps_text_that_resembles_yaml_syntax(project, value, expected):
    text = f"---\ntask: {value}\nlinks:\n  - PR #7\ntags: #auth #api\n---\n{ENTRY_BODY}"
    project.write({NEW_PATH: text})
    saved_id = run_successfully(project, "save", "--json", stdin=text).json["id"]
    for entry in (show_entry(project), show_entry(project, saved_id)):
        assert (entry["task"], entry["links"], entry["tags"]) == (expected, ["PR #7"], ["auth", "api"])


def test_save_keeps_title_above_task_label(project):
    text = "# Outage of 3 March\nTask: Retry less\nWhy: The gateway charged twice.\n"
    entry = show_entry(project, run_successfully(project, "save", "--json", stdin=text).json["id"])
    assert entry["task"] == "Retry less"
    assert entry["body"].startswith("## What changed\nOutage of 3 March\n")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"status": "rejected"}, "blocked"),
        ({"status": "blocked"}, "blocked"),
        ({"Status": "Rejected"}, "blocked"),
        *(({"status": status}, "wip") for status in ("wip", "draft", "proposed", "in progress", "Entwurf", ["done"])),
    ],
)
def test_entry_that_is_not_done_supersedes_nothing(project, fields, expected):
    project.add_entry(NEW_ID, supersedes=ENTRY_ID, **fields)
    rows = [line.split("\t") for line in run_successfully(project, "list").stdout.splitlines()]
    assert {row[0]: row[2] for row in rows} == {NEW_ID: expected, ENTRY_ID: "done"}
    assert "only a 503" in run_hook("file", project.root, file=FILE)
    project.add_entry(NEW_ID, supersedes=ENTRY_ID)
    assert "\tsuperseded\t" in run_successfully(project, "list").stdout


@pytest.mark.parametrize(
    ("old_text", "new_text"), [("\n", "\r"), ("---\nschema", "---yaml\nschema"), ("- [ ] ", "-\xa0[\xa0]\xa0")]
)
def test_follow_up_is_listed_and_closed_in_noncanonical_file(project, old_text, new_text):
    project.write({NEW_PATH: build_entry_text(NEW_ID, "## Follow-ups\n- [ ] Check it\n").replace(old_text, new_text)})
    assert "Check it" in run_successfully(project, "follow-ups").stdout
    run_successfully(project, "follow-ups", "done", f"{NEW_ID}#1")
    assert "Check it" not in run_successfully(project, "follow-ups").stdout
    run_successfully(project, "validate", "--dry-run")


def test_entry_with_uppercase_extension_is_reported(project):
    project.write({f".whydone/{NEW_ID}.MD": build_entry_text(NEW_ID)})
    assert f"Skipped {NEW_ID}.MD: its extension is .MD; rename" in run_successfully(project, "list").stderr
    assert f"{NEW_ID}.MD:1: PARSE_ERROR" in project.run_whydone("validate").stdout


@pytest.mark.parametrize("suffix", [":3", ":3-9", ":3:7", "#L3-L9"])
def test_file_hook_finds_path_listed_with_line_numbers(project, suffix):
    project.add_entry(NEW_ID, files=[FILE + suffix])
    assert NEW_ID in run_warm_hook("file", project.root, file=FILE)


def test_future_date_causes_warning_in_save_and_validate(project):
    result = run_successfully(project, "save", stdin=f"---\ntask: Later\ndate: 2962-01-01\n---\n{ENTRY_BODY}")
    assert "2962-01-01 is in the future" in result.stderr
    assert "FUTURE_DATE" in run_successfully(project, "validate").stdout


def test_entries_are_ordered_by_creation_time_across_time_zones(project):
    first_id = project.add_entry("20240402-first", created="2024-04-01T11:00:00Z")  # in UTC+14
    later_id = project.add_entry("20240331-later", created="2024-04-01T11:30:00Z")  # in UTC-12
    backdated_id = project.add_entry("20240101-backdated", created="2024-05-01T00:00:00Z")
    entry_ids = [memory["whydone"]["id"] for memory in run_successfully(project, "export").json["memories"]]
    assert entry_ids == [later_id, first_id, ENTRY_ID, backdated_id]
    assert run_successfully(project, "list", "--json").ids == entry_ids


def test_manifest_lists_sections_in_the_order_of_the_node_tool(project):
    project.add_entry(NEW_ID, "## Intent\nA\n## Gotchas / risks\nB\n## What changed\nC\n")
    run_successfully(project, "index")
    assert json.loads(project.read(".whydone/manifest.json"))[0]["_sections"] == [
        "## What changed",
        "## Gotchas / risks",
    ]
