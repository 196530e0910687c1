"""Detecting which ADR supersedes which."""

import pytest

from tests.importers.adr.support import build_adr_file, import_adrs
from tests.importers.support import read_entries


@pytest.mark.parametrize(
    ("old_status", "new_status", "decision", "is_superseded"),
    [
        ("Superseded by [2. New](0002-new.md)", "Accepted", "", True),
        ("Superseded by [New](https://example.com/adr/0002-new.html#top)", "Accepted", "", True),
        ("superseded by ADR-0002", "Accepted", "", True),
        ("Invalidated by [0002-new.md](0002-new.md)", "Accepted", "", True),
        ("Accepted", "Accepted\n\nSupersedes:\n\n- [9](0009-gone.md)\n- [1. Old](./0001-old.md)", "", True),
        ("Accepted", "Accepted", "Yes. This decision replaces ADR 1.", True),
        ("Accepted", "Accepted", "Yes.\n\n## Links\n\n- Supersedes [old](0001-old.md)", True),
        ("Accepted", "Proposed\n\nSupersedes [1](0001-old.md)", "", False),
        ("Accepted", "Accepted", "This ADR in part supersedes [1](0001-old.md).", False),
        ("Accepted", "Accepted", "This ADR supersedes some aspects of [1](0001-old.md).", False),
        ("Accepted", "Accepted", "Supersedes [1](0001-old.md) in part. Replaces 1 server.", False),
        ("Partly superseded by [2](0002-new.md)", "Accepted\n\nSupersedes [1](0001-old.md)", "", False),
        ("Accepted; will be superseded by [2](0002-new.md)", "Accepted", "", False),
        ("Accepted\n\nAmended by [2](0002-new.md)", "Accepted\n\nAmends [1](0001-old.md)", "", False),
    ],
)
def test_supersession_is_linked_only_when_complete_and_accepted(
    journal, old_status, new_status, decision, is_superseded
):
    import_adrs(journal, build_adr_file(1, "Old", old_status) | build_adr_file(2, "New", new_status, decision))
    assert read_entries(journal)["20240302-new"].supersedes == (("20240301-old",) if is_superseded else ())
    assert read_entries(journal)["20240301-old"].status == "done"


def test_supersession_is_linked_by_next_import_after_single_file_import(journal):
    import_adrs(
        journal, build_adr_file(1, "Old", "Superseded by ADR-2") | build_adr_file(2, "New"), "docs/adr/0002-new.md"
    )
    assert list(read_entries(journal)) == ["20240302-new"]
    import_adrs(journal, {})
    assert read_entries(journal)["20240302-new"].supersedes == ("20240301-old",)


@pytest.mark.parametrize(
    ("old_status", "new_status"),
    [
        ("Accepted", "Accepted\n\nSupersedes: ADR-0001's choice of queue."),
        ("Accepted", "Accepted\n\nSupersedes the retry policy of ADR-1."),
        ("Accepted", "Accepted\n\nSupersedes [1](0001-old.md) (the queue only)."),
        ("Accepted", "Accepted\n\nAmends: ADR-9 decision 2 (the port) and ADR-1 decision 5"),
        ("Accepted · Machine size superseded by ADR-0002", "Accepted"),
        ("Accepted; §3 superseded by ADR-2", "Accepted\n\nSupersedes ADR-1"),
        ("Superseded by ADR-2 for the mobile client", "Accepted"),
        ("Accepted\n\nAmended by [2](0002-new.md)", "Accepted"),
    ],
)
def test_partial_replacement_is_linked_as_amendment(journal, old_status, new_status):
    import_adrs(journal, build_adr_file(1, "Old", old_status) | build_adr_file(2, "New", new_status))
    old_entry, new_entry = read_entries(journal).values()
    assert (new_entry.supersedes, new_entry.amends, old_entry.status) == ((), (old_entry.id,), "done")
    assert "Not active" not in old_entry.body


def test_adr_superseded_by_proposal_is_not_active(journal):
    import_adrs(journal, build_adr_file(1, "Old", "Superseded by ADR-2") | build_adr_file(2, "New", "Proposed"))
    assert [entry.status for entry in read_entries(journal).values()] == ["blocked", "wip"]


@pytest.mark.parametrize("old_status", ["Accepted", "Superseded by ADR-2"])
def test_adr_stays_inactive_when_its_successor_is_superseded_by_missing_adr(journal, old_status):
    new_status = "Superseded by ADR-9\n\nSupersedes ADR-1"
    import_adrs(journal, build_adr_file(1, "Old", old_status) | build_adr_file(2, "New", new_status))
    assert [entry.status for entry in read_entries(journal).values()] == ["blocked", "blocked"]


@pytest.mark.parametrize(
    ("old_status", "is_partial"),
    [
        ("Superseded — [ADR-2](0002-new.md), section 3", False),
        ("대체됨 (ADR-0002)", False),
        ("Superata da ADR-2", False),
        ("Superseded in the queue part — ADR-2", True),
        ("Aceptada · Sustituida en\nparte por el ADR-0002", True),
    ],
)
def test_successor_is_read_from_status(journal, old_status, is_partial):
    import_adrs(journal, build_adr_file(1, "Old", old_status) | build_adr_file(2, "New"))
    old_entry, new_entry = read_entries(journal).values()
    assert (new_entry.amends if is_partial else new_entry.supersedes) == (old_entry.id,)


@pytest.mark.parametrize(
    "text",
    [
        "| ID | Decision |\n|-|-|\n| D-1 | *Superseded by D-2.* Poll. |\n| D-2 | Push. |",
        "## D-1: Poll (superseded by D-2)\n\nIt is simple.\n\n## D-2: Push\n\nIt is fast.",
    ],
)
def test_successor_is_read_from_title_or_start_of_decision(journal, text):
    import_adrs(journal, {"DECISIONS.md": text}, "DECISIONS.md")
    old_entry, new_entry = read_entries(journal).values()
    assert (old_entry.task[:4], new_entry.supersedes) == ("Poll", (old_entry.id,))


@pytest.mark.parametrize(
    ("statement", "expected_relation"),
    [
        ("Sustituye a la ADR 1.", "supersedes"),
        ("- **Emenda a:** [1](0001-old.md)", "amends"),
        ("Supersedes `<0001-old.md>`_", "supersedes"),
        ("Qualifies ADR-1.", "amends"),
    ],
)
def test_supersession_reads_articles_and_translated_verbs(journal, statement, expected_relation):
    import_adrs(journal, build_adr_file(1, "Old") | build_adr_file(2, "New", f"Accepted\n\n{statement}"))
    assert getattr(read_entries(journal)["20240302-new"], expected_relation) == ("20240301-old",)


def test_supersession_notice_without_reference_deactivates_record(journal):
    text = "# Old\n\nThis document is superseded by the handbook.\n\n## Decision\n\nUse one queue.\n"
    import_adrs(journal, {"docs/adr/0001-old.md": text})
    assert [entry.status for entry in read_entries(journal).values()] == ["blocked"]
