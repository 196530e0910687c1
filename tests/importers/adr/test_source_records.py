"""Splitting a decision log into entries."""

import pytest

from tests.importers.adr.support import build_adr_file, import_adrs
from tests.importers.support import read_entries

LOGS = [
    "# Shop\n\n## How to use\n\nAppend.\n\n## 2025-02-01: Use cents\n\nFloats round.\n\n"
    "## 2025-05-09: Queue mail\n\nIt stalls.",
    "# Log\n\n## D-1: Use cents\n\n**Date:** 2025-02-01\n\n**Why:** Floats round.\n\n"
    "## D-2: Queue mail\n\n### Date\n\n2025-05-09\n\n### Decision\n\nIt stalls.",
    "# Log\n\n## 2025-02-01\n\n### Use cents\n\nFloats round.\n\n## 2025-05-09\n\n### Queue mail\n\nIt stalls.",
    "# Decision Log\n\n## Decision\n\n* [2025-02-01 09:00:00] Use cents.\n\n## Rationale\n\nFloats round.\n\n---\n\n"
    "## Decision\n\n* [2025-05-09 14:00:00] Queue mail.\n\n## Rationale\n\nIt stalls.",
    "| Date | Decision | Rationale |\n|--|--|--|\n| 2025-02-01 | Use cents | Floats round. |\n"
    "| 2025-05-09 | Queue mail | It stalls. |",
    "# Log\n\n[2025-02-01 09:00:00] - Use cents. Floats round.\n[2025-05-09 14:00:00] - Queue mail. It stalls.",
]


@pytest.mark.parametrize("text", LOGS)
def test_import_splits_decision_log(journal, text):
    import_adrs(journal, {"DECISIONS.md": text}, "DECISIONS.md")
    entries = read_entries(journal)
    assert list(entries) == ["20250201-use-cents", "20250509-queue-mail"]
    assert [("round" in entry.body, "stalls" in entry.body) for entry in entries.values()] == [
        (True, False),
        (False, True),
    ]
    assert len(import_adrs(journal, {}, "DECISIONS.md")["alreadyThere"]) == 2


def test_import_links_records_within_log(journal):
    text = "## ADR-1: Old\n\nDate: 2025-01-01\nStatus: Superseded by ADR-2\n\n"
    text += "## ADR-2: New\n\nDate: 2025-02-02\nStatus: Accepted\n"
    import_adrs(journal, {"notes.md": text}, "notes.md")
    assert read_entries(journal)["20250202-new"].supersedes == ("20250101-old",)


def test_import_keeps_numbered_decisions_of_one_adr_together(journal):
    text = "# Storage\n\nStatus: Accepted\n\n## Decision 1: Use cents\n\nWhy: A.\n\n## Decision 2: Use UTC\n\nWhy: B.\n"
    assert len(import_adrs(journal, {"docs/adr/storage.md": text})["added"]) == 1


@pytest.mark.parametrize(
    ("text", "expected_titles"),
    [
        ("| ID | Decision | Choice |\n|-|-|-|\n| D-1 | Money | Cents |", ["Money: Cents"]),
        (
            "## Money\n\n- **D1: Cents.** Floats round.\n- **D2: Euro.** One market.\n\n- **D3: Mail.** It stalls.",
            ["Cents", "Euro", "Mail"],
        ),
        ("## Cents\n\nFloats round.\n\n## Mail\n\nIt stalls.\n\n## Open questions\n\nTax?", ["Cents", "Mail"]),
    ],
)
def test_import_reads_titles_of_undated_log(journal, text, expected_titles):
    import_adrs(journal, {"DECISIONS.md": text}, "DECISIONS.md")
    assert [entry.task for entry in read_entries(journal).values()] == expected_titles


@pytest.mark.parametrize(
    ("text", "expected_titles"),
    [
        (
            "# Decisions\n\n### 1. Cents\n\nExact.\n\n### 2. Mail\n\nLate.\n\n### 3. UTC\n\nOne.",
            ["Cents", "Mail", "UTC"],
        ),
        ("# Shop\n\n## Decisión 1 — Cents\n\nExacto.\n\n## Decisión 2 — Mail\n\nTarde.", ["Cents", "Mail"]),
        ("| ID | Decision |\n|-|-|\n| D-1 | Tag each build as `v<n>` |", ["Tag each build as v<n>"]),
    ],
)
def test_import_reads_titles_of_numbered_log(journal, text, expected_titles):
    import_adrs(journal, {"DECISIONS.md": text}, "DECISIONS.md")
    assert [entry.task for entry in read_entries(journal).values()] == expected_titles


def test_import_skips_sections_of_readme_that_describe_template(journal):
    readme = "# Decision records\n\n## Statuses\n\nStatus: proposed, then accepted.\n\nContext: what led to it.\n"
    report = import_adrs(journal, {"docs/adr/README.md": readme, **build_adr_file(1, "Queue")})
    assert [record["source"] for record in report["added"]] == ["0001-queue.md"]
