"""Encoding, line endings and heading style of a source file do not affect the entry."""

import pytest

from tests.importers.adr.support import build_adr_file, import_adrs
from tests.importers.support import read_entries
from tests.support import run_successfully

ENCODERS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no-break spaces": lambda text: text.replace("# ", "#\xa0"),
    "heading case": lambda text: text.replace("Decision", "DECISION").replace("## Context", "## context"),
}


@pytest.mark.parametrize("encode", ENCODERS.values(), ids=ENCODERS)
def test_adr_import_creates_same_entry_for_each_encoding(journal, encode):
    [(name, text)] = build_adr_file(1, "Old").items()
    import_adrs(journal, {name: text})
    expected_entries = read_entries(journal)
    journal.write({".whydone/20240301-old.md": None})
    import_adrs(journal, {name: encode(text)})
    assert read_entries(journal) == expected_entries


@pytest.mark.parametrize("encode", [*ENCODERS.values(), "# Notes\n\n{}".format], ids=[*ENCODERS, "a title above"])
def test_summary_file_creates_same_entry_for_each_encoding(journal, encode):
    summary = "Task: Café menu\n\nDecision:\nCache it.\n\nWhy:\nIt’s slow.\n"
    journal.write({"note.md": encode(summary)})
    run_successfully(journal, "save", "--summary-file", "note.md")
    [entry] = read_entries(journal).values()
    assert entry.task == "Café menu"
    assert entry.body == "## Why / decisions\n**Decision:** Cache it.\n\n**Why:** It’s slow."
