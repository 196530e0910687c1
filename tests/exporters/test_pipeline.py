"""`whydone export`: formats, filters and redaction, and importing an export again."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.importers.support import read_entry_files
from tests.support import Repo, build_entry_text, run_successfully
from whydone.journal.redaction import redact_secrets

WORDS = st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cn", "Zl", "Zp"]), min_size=1, max_size=12)
LINES = st.sampled_from(["## Why / decisions", "# RISKS", "- [ ] Check", "```", "---", "\x1b[31m", "\r", "", "  "])


@st.composite
def entry_files(draw):
    """Generate (id, text) of an entry with unknown keys, comments, a BOM, CRLF and tolerated validation errors."""
    id = draw(st.sampled_from(["20260101-a", "20260101-a-2", "20250607-b", "20240229-Odd name"]))
    optional_fields = {
        "task": WORDS,
        "tags": st.lists(WORDS, max_size=3) | WORDS,
        "status": st.sampled_from(["done", "wip", "Blocked"]),
        "supersedes": st.sampled_from(["20250607-b", "20200101-gone"]),
        "origin": st.sampled_from(["mem_1", "docs/adr/1.md"]),
        "commits": st.just(["abc1234"]),
        "reviewer": st.dictionaries(WORDS, WORDS, max_size=2),
    }
    body = "\n".join(draw(st.lists(LINES | WORDS, max_size=8)))
    text = build_entry_text(id, body, **draw(st.fixed_dictionaries({}, optional=optional_fields)))
    text = draw(st.sampled_from(["", "\ufeff"])) + text.replace("---\n", "---\n# a comment\n", draw(st.booleans()))
    return id, text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@pytest.fixture
def populated_journal(journal):
    body = (
        "## Why / decisions\n**Decision:** Use <b>cookies</b>.\n\n**Why:** Revocable.\n\n## Gotchas / risks\n- CSRF\n"
    )
    journal.add_entry("20260101-tokens", tags=["auth"], files=["src/auth.py"])
    journal.add_entry("20260201-cookies", body, tags=["auth", "web"], supersedes="20260101-tokens")
    journal.add_entry("20260301-queue", status="wip")
    return journal


def test_export_json_uses_whyline_schema(populated_journal):
    export = populated_journal.run_whydone("export").json
    memory = export["memories"][1]
    assert export["schemaVersion"] == 1
    assert (memory["decision"], memory["why"], memory["risks"]) == ("Use <b>cookies</b>.", "Revocable.", ["CSRF"])
    assert memory["createdAt"] == "2026-02-01T00:00:00.000Z"
    assert len(memory["repoId"]) == 32


@pytest.mark.parametrize(
    ("flags", "expected_slugs"),
    [
        (["--tag", "auth,web"], ["cookies"]),
        (["--file", "src/auth.py"], ["tokens"]),
        (["--status", "wip"], ["queue"]),
        (["--since", "2026-01-02", "--before", "1 Mar 2026"], ["cookies"]),
        (["--tag", "none"], []),
    ],
)
def test_export_selects_entries_by_filter(populated_journal, flags, expected_slugs):
    assert [
        memory["id"][9:] for memory in populated_journal.run_whydone("export", *flags).json["memories"]
    ] == expected_slugs


def test_export_selects_format_by_flag_or_extension(populated_journal):
    markdown = populated_journal.run_whydone("export", "--format", "md", "--before", "2026-01-02").stdout
    assert "## Tokens\n\n- Id: 20260101-tokens\n- Date: 2026-01-01\n- Status: superseded\n" in markdown
    assert "\n### Why / decisions\n" in markdown
    run_successfully(populated_journal, "export", "--output", "journal.html")
    assert "20260201-cookies" in populated_journal.read("journal.html")
    assert "<b>cookies" not in populated_journal.read("journal.html")


def test_export_redacts_secret_and_reports_unparsable_entry(populated_journal):
    token = "ghp_" + "a1B2" * 9
    populated_journal.add_entry("20260401-leak", f"Use {token}.")
    populated_journal.write({".whydone/20260402-broken.md": "no front matter"})
    result = populated_journal.run_whydone("export")
    assert token not in result.stdout
    assert len(result.json["memories"]) == 4
    assert "20260401-leak.md contains a secret" in result.stderr
    assert "Skipped 20260402-broken.md" in result.stderr


def test_export_writes_nothing_on_dry_run_or_into_journal(populated_journal):
    assert (
        populated_journal.run_whydone("export", "-o", "out.md", "--dry-run").stdout == "Would export 3 entries as md\n"
    )
    assert populated_journal.run_whydone("export", "-o", ".whydone/20260301-queue.md").exit_code == 2
    assert not (populated_journal.root / "out.md").exists()


@settings(max_examples=settings().max_examples // 3)
@given(st.lists(entry_files().filter(lambda file: not redact_secrets(file[1])[1]), min_size=1, max_size=4))
def test_round_trip_preserves_entry_files(tmp_path_factory, files):
    source, target = (Repo(tmp_path_factory.mktemp(name)) for name in ("source", "target"))
    source.start_journal()
    target.start_journal()
    source.write({f".whydone/{id}.md": text for id, text in files})

    exported_json = source.run_whydone("export").stdout
    target.run_whydone("import", "-", stdin=exported_json)

    assert read_entry_files(target) == read_entry_files(source)
    assert len(target.run_whydone("import", "-", "--json", stdin=exported_json).json["alreadyThere"]) == len(
        dict(files)
    )


def test_round_trip_through_whyline_adds_no_duplicates(populated_journal):
    memories = [memory | {"whydone": None} for memory in populated_journal.run_whydone("export").json["memories"]]
    whyline_records = [{key: value for key, value in memory.items() if value} for memory in memories]
    assert (
        "Added 0 entries; 3 already there."
        in populated_journal.run_whydone("import", "-", stdin=json.dumps(whyline_records)).stdout
    )


def test_round_trip_does_not_overwrite_modified_entry(populated_journal):
    exported_json = populated_journal.run_whydone("export").stdout
    populated_journal.add_entry("20260301-queue", "Newer words.")
    assert "the journal has another version" in populated_journal.run_whydone("import", "-", stdin=exported_json).stdout
    assert "Newer words." in populated_journal.read_entry("20260301-queue")


def test_export_of_no_entries_keeps_earlier_export(populated_journal):
    populated_journal.run_whydone("export", "--output", "all.json")
    content = populated_journal.read("all.json")
    assert "--force" in populated_journal.run_whydone("export", "--tag", "unused", "--output", "all.json").stderr
    assert populated_journal.read("all.json") == content
