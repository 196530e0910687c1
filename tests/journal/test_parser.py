"""Lenient parsing of entry files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.journal.support import CANONICAL_ENTRY, ENTRY_ID, MARKUP_TEXT
from tests.support import run_successfully
from whydone.errors import EntryError
from whydone.journal.body import parse_body
from whydone.journal.parser import parse_entry
from whydone.journal.sections import parse_follow_ups
from whydone.journal.validation import validate_entry


def parse_entry_fields(text):
    entry = parse_entry(text, ENTRY_ID)
    checkboxes = [(follow_up.number, follow_up.text, follow_up.is_done) for follow_up in parse_follow_ups(entry.body)]
    return vars(entry) | {"body": parse_body(entry.body), "checkboxes": checkboxes}


def test_parse_entry_reads_canonical_form():
    fields = parse_entry_fields(CANONICAL_ENTRY)
    assert (fields["date"], fields["task"], fields["status"]) == ("2026-07-16", "Move to sessions", "wip")
    assert (fields["tags"], fields["files"]) == (("auth", "api"), ("src/auth.py",))
    assert fields["body"].reason == "A session can be revoked."
    assert fields["checkboxes"] == [(1, "Rotate the token", False), (2, "Tell support", True)]


@pytest.mark.parametrize(
    ("canonical", "variant"),
    [
        ("---\nschema", "\ufeff---\nschema"),
        ("---\nschema", "\n\n--- \nschema"),
        ("\n", "\r\n"),
        ('"2026-07-16"', "2026-07-16"),
        ('"2026-07-16"', "2026/07/16"),
        ('"2026-07-16"', "16 Jul 2026"),
        ('"2026-07-16"', "2026-07-16T09:30:00Z"),
        ('date: "2026-07-16"\n', ""),
        ("id: 20260716-sessions", "id: copied-from-another"),
        ("wip", "WIP"),
        ("[auth, api]", "auth, api"),
        ("[auth, api]", "\n  - auth\n  - api  # the public one"),
        ("src/auth.py", r"'.\src\auth.py'"),
        ("## Why / decisions", "### WHY/DECISIONS"),
        ("## Why / decisions", "# Why / Decisions: #"),
        ("## Verify-later / follow-ups", "#### Follow-ups"),
        ("- [ ]", "* [ ]"),
        ("- [ ]", "1. [ ]"),
        ("- [x]", "- [X]"),
    ],
)
def test_parse_entry_normalizes_variant_syntax(canonical, variant):
    assert canonical in CANONICAL_ENTRY
    assert parse_entry_fields(CANONICAL_ENTRY.replace(canonical, variant)) == parse_entry_fields(CANONICAL_ENTRY)


def test_parse_entry_keeps_yaml_scalars_as_strings():
    assert parse_entry(CANONICAL_ENTRY.replace("[auth, api]", "[no, 1.10, 010]"), ENTRY_ID).tags == (
        "no",
        "1.10",
        "010",
    )


def test_parse_error_is_reported_once_without_hiding_valid_entries(journal):
    valid_id = journal.add_entry("20260701-good")
    non_entry_files = {"INDEX.md": "An index", "README.md": "About", "._20260701-good.md": b"\0\5", "notes.txt": "Mine"}
    journal.write({f".whydone/{name}": text for name, text in non_entry_files.items()})
    journal.write({".whydone/20260702-broken.md": "---\ntask: [\n---\n"})

    result = run_successfully(journal, "recall", "--json")

    assert result.ids == [valid_id]
    assert result.json["total"] == 2
    assert result.json["parseErrors"] == ["20260702-broken"]
    for command in ("recall", "status", "index", "follow-ups"):
        [line] = journal.run_whydone(command).stderr.replace("No open follow-ups.\n", "").splitlines()
        assert line.startswith("warning: Skipped 20260702-broken.md: its front matter is not YAML")


@given(offset=st.integers(0, len(CANONICAL_ENTRY)), deleted_length=st.integers(0, 20), inserted_text=MARKUP_TEXT)
def test_parse_entry_rejects_mutated_entry_only_when_invalid(offset, deleted_length, inserted_text):
    text = CANONICAL_ENTRY[:offset] + inserted_text + CANONICAL_ENTRY[offset + deleted_length :]
    issues = validate_entry(text, ENTRY_ID)
    try:
        parse_entry_fields(text)
    except EntryError as error:
        assert issues
        assert 1 <= error.line <= len(text.splitlines()) + 1
