"""Rejecting source files that cannot be imported."""

import os

import pytest

from tests.support import get_error_line


@pytest.mark.parametrize(
    ("name", "content", "expected_error"),
    [
        ("a.json", b'{"memories": [', "not valid JSON"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
        ("a.json", b'{"schemaVersion": 2, "memories": []}', "Update whydone"),
        ("package.json", b'{"name": "x"}', "no list of `memories`"),
        ("memory.db", b"SQLite format 3\0" + b"x" * 200, "not a valid Whyline database"),
        ("a.png", b"\x89PNG", "unsupported format"),
        ("README.md", b"# Hello\n\nWorld", "the file is an index"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_import_prints_one_error_line_for_unreadable_source(journal, name, content, expected_error):
    journal.write({name: content})
    result = journal.run_whydone("import", name)
    assert result.exit_code == 1
    assert expected_error in get_error_line(result)
    assert result.stderr.endswith("\n")


@pytest.mark.parametrize(("file", "source"), [("big.json", "big.json"), ("adr/0001-big.md", "adr")])
def test_import_rejects_oversized_source(journal, file, source):
    journal.write({file: ""})
    os.truncate(journal.root / file, 256 * 2**20 + 1)
    assert "exceeds the import size limit of 256 MiB" in journal.run_whydone("import", source).stderr


def test_import_refuses_markdown_export_of_whyline(journal):
    record = "# mem_1\nCreated: 2026-01-02T03:04:05.000Z\nRepo: other\n\nIntent:\nA\n\nDecision:\nB\n"
    journal.write({"notes.md": f"{record}\n---\n\n{record}"})
    result = journal.run_whydone("import", "notes.md")
    assert (result.exit_code, list(journal.root.glob(".whydone/2*.md"))) == (1, [])
    assert "whyline export --format json" in result.stderr
