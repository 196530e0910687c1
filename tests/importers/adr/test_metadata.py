"""The title, date and status of an ADR, in each supported template."""

import pytest

from tests.importers.adr.support import build_adr_file, import_adrs, parse_adr
from tests.importers.support import read_entries
from whydone.importers.adr.vocabulary import AdrStatus

DECISION = "\n\n## Decision\n\nUse one queue.\n"


@pytest.mark.parametrize(
    "header",
    [
        "# 7. Use one queue\n\nDate: 2024-03-25\n\n## Status\n\nAccepted",
        "# Use one queue\n\n* Status: accepted <!-- optional -->\n* Deciders: all\n* Date: 2024-03-25",
        '---\nstatus: "accepted"\ndate: 2024-03-25\n---\n# Use one queue',
        "---\ntitle: 'ADR007: Use one queue'\nStatus: Accepted\ndate: 2024-03-25T09:00:00Z\n---",
        "---\nstatus: accepted\nsee: [ADR-1](0001.md)\ndate: 2024-03-25\n---\n# Use one queue",
        "Team notes\n\n---\nstatus: accepted\ndate: 2024-03-25\n---\n# Use one queue",
        "# Acme handbook\n\n# Use one queue\n\n**Status:** Accepted  \n**Date**: March 25th, 2024",
        "# ADR-0007 - Use one queue\n\n| Metadata | Value |\n|---|---|\n| Date | 25 Mar 2024 |\n| Status | Accepted |",
        "# [ADR-7] Use one queue\n\n| Status | Date |\n|:--|--|\n| ✅ Accepted | 25/03/2024 |",
        "# ADR 7: Use one queue\n\n| Status | Author | Date |\n|--|--|--|\n| accepted | Kim | 03/25/2024 |",
        "Use one queue\n=============\n\nStatus\n------\nACCEPTED (2024/3/25)",
        "# Architecture Decision Record: Use one queue\n\n_25 mars 2024_\n\n### 🚦 STATUS:\n\n*Accepted*",
        "# Architecture Decision Record\n\n## Title\n\nUse one queue\n\n## Status: Accepted\n\n## Date\n\n25.03.2024",
        "# 0007 Use one queue\n\n![](https://img.shields.io/badge/status-accepted-green)\n\nDatum: 25. März 2024",
        "# Nr. 007: Use one queue\n\n**Status:** Accepted · **Date:** 2024-03-25",
        "# Use one queue\n\n!!! info\n\n    **Status**: accepted\n\n    **Date**: 2024-03-25",
        "---\nstage: accepted\nupdated: 2025-01-01\nstart-date: 2024-03-25T00:00:00.000Z\n---\n# Use one queue",
        "## Use one queue\n\n> Status: accepted\n> Date: 25 марта 2024",
    ],
)
def test_metadata_is_parsed_from_each_template(header):
    adr = parse_adr(header + DECISION, "0007-queue")
    assert (adr.title, adr.date, adr.status_text) == ("Use one queue", "2024-03-25", "accepted")


@pytest.mark.parametrize(
    "title", ["2FA for admins", "3 replicas a zone", "12-factor config", "Decision tables", "ADRs"]
)
def test_title_keeps_prefix_that_resembles_numbering(title):
    assert parse_adr(f"# {title}{DECISION}").title == title


def test_metadata_falls_back_to_file_name_without_title_or_date():
    adr = parse_adr(DECISION, "20240325-use-one_queue")
    assert (adr.title, adr.date) == ("Use one queue", "2024-03-25")


@pytest.mark.parametrize("month", ["March 2024", "2024-03", "03/2024", "mars 2024"])
def test_date_is_first_of_month_without_day(month):
    adr = parse_adr(f"# Queue\n\nDate: {month}{DECISION}")
    assert (adr.date, adr.unparsed_date) == ("2024-03-01", month)


@pytest.mark.parametrize("header", ["---\nphase: withdrawn\n---\n# Queue", "# [Withdrawn] Queue"])
def test_status_is_inactive_when_implied(header):
    assert parse_adr(header + DECISION).status == AdrStatus.REJECTED


def test_metadata_ignores_comments_code_and_other_sections():
    adr = parse_adr(
        "# Track status\n\n<!-- Status: draft -->\n\n```\nStatus: rejected\nDate: 2001-01-01\n```\n\n"
        "## Context\n\nStatus: proposed\n\n    ## Status\n\n## State\n\nRejected jobs.\n\n## Data\n\n2002-02-02\n"
    )
    assert (adr.status_text, adr.date) == ("", "")


@pytest.mark.parametrize(
    ("status_text", "expected_word", "expected_status"),
    [
        ("Accepted\n\nAmended by [9. More](0009-rejected-jobs.md)", "accepted", AdrStatus.ACTIVE),
        ("Proposed 2024-01-02\n\n2024-02-03: Accepted", "accepted", AdrStatus.ACTIVE),
        ("Accepted\n\nDeprecated calls go next year.", "accepted", AdrStatus.ACTIVE),
        ("Accepted, but to be superseded soon", "accepted", AdrStatus.ACTIVE),
        ("- [ ] Rejected\n- [x] Approved", "approved", AdrStatus.ACTIVE),
        ("Supersedes [1](0001-a.md)", "", AdrStatus.ACTIVE),
        ("~~Accepted~~ Deprecated", "deprecated", AdrStatus.REJECTED),
        ("Accepted, superseded by ADR-9", "superseded", AdrStatus.SUPERSEDED),
        ("Superceded by [9. More](0009-more.md)", "superceded", AdrStatus.SUPERSEDED),
        ("Accepted (partially superseded by ADR-9)", "partially superseded", AdrStatus.PARTLY_SUPERSEDED),
        ("This proposal was rejected.", "rejected", AdrStatus.REJECTED),
        ("Not accepted", "not accepted", AdrStatus.REJECTED),
        ("Not yet approved", "not yet approved", AdrStatus.UNKNOWN),
        ("*Rejeté*", "rejeté", AdrStatus.REJECTED),
        ("Rejected 2026-01-05\n\nAccepted 2026-03-01", "accepted", AdrStatus.ACTIVE),
        ("Initially rejected, then accepted on 2026-03-01", "accepted", AdrStatus.ACTIVE),
        ("- 2026-03-01 - Accepted\n- 2026-01-05 - Rejected", "accepted", AdrStatus.ACTIVE),
        ("Withdrawn (accepted 2020-01-01)", "withdrawn", AdrStatus.REJECTED),
        ("Proposed | Accepted | Rejected", "proposed | accepted | rejected", AdrStatus.UNKNOWN),
        ("採用", "採用", AdrStatus.ACTIVE),
        ("廃止", "廃止", AdrStatus.REJECTED),
        ("On hold", "on hold", AdrStatus.ON_HOLD),
        ("DRAFT", "draft", AdrStatus.PROPOSED),
        ("Simmering", "simmering", AdrStatus.UNKNOWN),
    ],
)
def test_status_is_parsed_and_classified(status_text, expected_word, expected_status):
    adr = parse_adr(f"# Queue\n\n## Status\n\n{status_text}{DECISION}")
    assert (adr.status_text, adr.status) == (expected_word, expected_status)


@pytest.mark.parametrize(
    ("status", "entry_status"),
    [("Proposed", "wip"), ("Simmering", "wip"), ("Rejected", "blocked"), ("Superseded by ADR-99", "blocked")],
)
def test_status_notice_is_recalled_for_inactive_adr(journal, status, entry_status):
    import_adrs(journal, build_adr_file(1, "One queue", status))
    assert read_entries(journal)["20240301-one-queue"].status == entry_status
    expected_notice = f'ot active: the status of this record is "{status.split()[0].lower()}". Keep jobs'
    assert expected_notice in journal.run_whydone("recall", "jobs").stdout


INACTIVE_STATUSES = [
    *("Nicht akzeptiert", "Non accepté", "Не принято", "No longer active", "Never implemented", "Final review"),
    *("Active discussion", "Waiting for ADR-4 to get accepted", "Accepted in 2020, now deprecated"),
    "Accepted, but later rejected in favour of GraphQL",
]


def test_status_is_inactive_when_it_only_mentions_acceptance(journal):
    for adr_number, status in enumerate(INACTIVE_STATUSES, 1):
        journal.write(
            {f"adr/{adr_number:04}-a.md": f"# A {adr_number}\n\n## Status\n\n{status}\n\n## Decision\n\nUse it.\n"}
        )
    journal.run_whydone("import", "adr")
    entries = read_entries(journal)
    assert len(entries) == len(INACTIVE_STATUSES)
    for entry in entries.values():
        assert "ot active:" in entry.body


@pytest.mark.parametrize("line", ["**Status.** Withdrawn (2024-03-05).", "- Trạng thái: Withdrawn"])
def test_status_is_read_after_period_or_unknown_label(line):
    assert parse_adr(f"# Queue\n\n{line}\n\n## Decision\n\nUse one.\n").status_text == "withdrawn"


@pytest.mark.parametrize(
    ("header", "expected_status"),
    [
        ("Status: Proposed — implemented in the prototype", "proposed"),
        ("Status: Proposed, implemented in 2024", "implemented"),
        ("> **Obsolete — kept for reference.**\n\nStatus: Accepted", "obsolete"),
        ("> [!NOTE]\n> This ADR is out-of-date as of v2.", "out-of-date"),
        ("> Rejected: two queues.\n\nStatus: Accepted", "accepted"),
    ],
)
def test_status_ignores_implementation_note_and_reads_banner(header, expected_status):
    assert parse_adr(f"# Queue\n\n{header}\n\n## Decision\n\nUse one.\n").status_text == expected_status


def test_date_is_read_from_month_in_status():
    adr = parse_adr("# Queue\n\n## Status\n\nApproved (circa March 2024)\n")
    assert (adr.date, adr.unparsed_date) == ("2024-03-01", "March 2024")


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("# ADR-7: Queue · 2024-03-05", ("Queue", "2024-03-05", "")),
        ("# 2024-03: Queue", ("Queue", "2024-03-01", "")),
        ("# Queue (agreed 2024-03-05)", ("Queue (agreed 2024-03-05)", "2024-03-05", "")),
        ("# Queue\n\n- Status verworfen am 05.03.2024", ("Queue", "2024-03-05", "verworfen")),
        ("# Queue\n\nFecha: 2024-03-05. Estado: rechazada.", ("Queue", "2024-03-05", "rechazada")),
        ("# Queue\n\nEstado: aceptada · 05/03/2024", ("Queue", "2024-03-05", "aceptada")),
        ("# Queue\n\nStatus: accepted · 05/03/2024", ("Queue", "", "accepted")),
        ("# Queue\n\nStatus: Draft - March 2024", ("Queue", "2024-03-01", "draft")),
        ("# Queue\n\n**Agreed by the team on 2024-03-05.**", ("Queue", "2024-03-05", "")),
        (
            "# Queue\n\n## Timeline\n\n- Started: 2024-01-02\n- Rejected: 2024-03-05",
            ("Queue", "2024-03-05", "rejected"),
        ),
        ("- Feature Name: queue_v2.0", ("Queue v2.0", "", "")),
        ("# Context\n\nJobs get lost.", ("Use one queue", "", "")),
    ],
)
def test_metadata_is_read_from_title_and_running_text(header, expected):
    adr = parse_adr(header + DECISION)
    assert (adr.title, adr.date, adr.status_text) == expected


def test_status_is_proposed_when_decision_is_open():
    assert parse_adr("# Queue\n\n## Decision\n\nChosen option: not yet decided.").status == AdrStatus.PROPOSED


def test_status_of_partial_replacement_in_japanese():
    adr = parse_adr("# キュー\n\n## ステータス\n\n一部を [ADR-9](0009-mail.md) で置換\n")
    assert adr.status == AdrStatus.PARTLY_SUPERSEDED


def test_title_comes_from_feature_name_heading():
    assert parse_adr("# Feature Name: `job-table`\n\n## Motivation\n\nJobs get lost.\n").title == "Job table"
