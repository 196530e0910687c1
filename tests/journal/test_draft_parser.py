"""Parsing of the free-form input of `save`."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whydone.errors import WhydoneError
from whydone.journal.body import parse_body
from whydone.journal.draft_parser import parse_draft

LABELLED_DRAFT = """\
Task: Make refunds safe to retry

Intent:
Nobody is refunded twice.

Summary:
The endpoint takes a key.

Decision:
Keep keys in the database.

Why:
They commit with the refund.

Alternatives rejected:
- A cache, which forgets.

Risks:
- The table grows.

Follow-ups:
- Prune old keys.

Tags: refunds, retries
"""
EXPECTED_BODY = """\
## Intent
Nobody is refunded twice.

## What changed
The endpoint takes a key.

## Why / decisions
**Decision:** Keep keys in the database.

**Why:** They commit with the refund.

## Alternatives rejected
- A cache, which forgets.

## Gotchas / risks
- The table grows.

## Verify-later / follow-ups
- [ ] Prune old keys."""


def build_entry(text):
    return parse_draft(text)[0]


@pytest.mark.parametrize(
    "text",
    [
        LABELLED_DRAFT,
        "# Session summary\n\n" + LABELLED_DRAFT,
        LABELLED_DRAFT.replace(":\n", ": ").replace("\n\n", "\n"),
        LABELLED_DRAFT.replace("Task: Make refunds ", "Task:\nMake refunds\n"),
        LABELLED_DRAFT.replace("Follow-ups:", "FOLLOW UPS:").replace("Why:", "why :"),
        LABELLED_DRAFT.replace("- Prune", "1. Prune"),
        LABELLED_DRAFT.replace("a key.", "\x1b[1;32ma key.\x1b[0m"),
        LABELLED_DRAFT.replace("refunds, retries", "\n- refunds\n\n- retries"),
        LABELLED_DRAFT.replace("refunds, retries", "#refunds #retries"),
        LABELLED_DRAFT.replace("refunds, retries", "[`refunds`; `retries`]"),
        re.sub(r"(?m)^([A-Z][\w -]+):", r"**\1:**", LABELLED_DRAFT),
        re.sub(r"(?m)^([A-Z][\w -]+):\s", r"### \1\n", LABELLED_DRAFT),
        re.sub(r"(?m)^", "    ", LABELLED_DRAFT),
        f"# Make refunds safe to retry\n\n{EXPECTED_BODY}\n\nTags: refunds, retries",
        f"---\ntask: Make refunds safe to retry\ntags: refunds, retries\n---\n{EXPECTED_BODY}",
        f"---\nTitle: Make refunds safe to retry\nTags: [refunds, retries]\n---\n{EXPECTED_BODY}",
    ],
    ids=range(16),
)
def test_draft_parser_returns_same_entry_for_equivalent_formats(text):
    entry = build_entry(text)
    assert (entry.task, entry.tags, entry.body) == ("Make refunds safe to retry", ("refunds", "retries"), EXPECTED_BODY)


def test_draft_parser_uses_title_or_intent_when_task_is_missing():
    assert build_entry("# The title\nIntent: The intent").task == "The title"
    assert build_entry("Intent: The intent\nWhy: A reason").task == "The intent"
    assert build_entry("Why: A reason").task == ""


@pytest.mark.parametrize("task_template", ["# {}", "Task: {}", "---\ntask: {}\n---"])
def test_draft_parser_prefers_task_argument_and_keeps_differing_task_in_body(task_template):
    def parse_with_task(draft_task):
        entry = parse_draft(task_template.format(draft_task) + "\nWhy: A reason", "Drop Redis")[0]
        assert entry.task == "Drop Redis"
        return entry.body

    assert parse_with_task(
        "Sessions move to Postgres"
    ) == "## What changed\nSessions move to Postgres\n\n" + parse_with_task("drop Redis.")


def test_draft_parser_keeps_unrecognized_text_and_omits_empty_sections():
    text = "Said first.\n\n## Benchmarks\nTwice as fast.\n\n## Gotchas\n\n## Why\nIt was slow.\n\n### Details\nMore."
    assert build_entry(text).body == (
        "## What changed\nSaid first.\n\n## Why / decisions\nIt was slow.\n\n### Details\nMore.\n\n"
        "## Benchmarks\nTwice as fast."
    )


def test_draft_parser_excludes_next_line_from_task_and_tags():
    entry = build_entry("Task: Cache rates\nThe provider throttles us.\nWhy: It costs.\nTags: rates\nMoney, mostly.")
    assert (entry.task, entry.tags) == ("Cache rates", ("rates",))
    entry_body = parse_body(entry.body)
    assert (entry_body.summary, entry_body.reason) == ("The provider throttles us.", "It costs.\nMoney, mostly.")


@pytest.mark.parametrize(
    "text",
    [
        "## Why / decisions\nWe measured.\nRisks: few, and known.",
        "## Why / decisions\nTags: they now live in a table of their own.",
        "## What changed\n```yaml\nTask: build\n## Why\n```",
    ],
)
def test_draft_parser_preserves_text_resembling_label(text):
    entry = build_entry(text)
    assert (entry.body, entry.task, entry.tags) == (text, "", ())


def test_draft_parser_preserves_number_in_label():
    assert "Task 1234: the ticket" in build_entry("Task 1234: the ticket").body


def test_draft_parser_ignores_none_as_follow_up():
    assert parse_body(build_entry("Why: A reason\nFollow-ups: None.").body).follow_ups == ()


@pytest.mark.parametrize(
    ("front_matter", "expected_error"),
    [("date: 03/04/2026", "ambiguous"), ("status: finished", "done, wip or blocked"), ("task: a: b", "at line 2")],
)
def test_draft_parser_rejects_invalid_front_matter(front_matter, expected_error):
    with pytest.raises(WhydoneError, match=expected_error):
        build_entry(f"---\n{front_matter}\n---\nWhy: A reason")


LINE_PREFIXES = (
    "", "", "  ", "\t", "- ", "* [ ] ", "1. ", "> ", "# ", "## ", "### ", "```", "~~~ ", "Task: ", "Why: ", "**Why:** ",
    "Tags: ", "Tags: a, b, ", "Follow-ups: ", "Decision: ", "Note: ", "## Why ", "Intent: ",
)  # fmt: skip
COMPLETE_LINES = (
    "",
    "",
    "---",
    "```",
    "## Why",
    "## Tags",
    "## Task",
    "# Follow-ups",
    "Tags:",
    "Task:",
    "Risks:",
    "#",
    "-",
)
LINES = st.sampled_from([prefix + "{}" for prefix in LINE_PREFIXES] + list(COMPLETE_LINES)) | st.text(
    " #*-:`[]x\t\r\x0b", max_size=6
)


@given(st.lists(LINES, max_size=14))
def test_draft_parser_preserves_all_words_when_parsing_and_reparsing(lines):
    words = {f"zq{chr(97 + index)}": line for index, line in enumerate(lines) if "{}" in line}
    text = "\n".join(["# The title", *(line.format(f"zq{chr(97 + index)}") for index, line in enumerate(lines))])
    entry = build_entry(text)
    assert [word for word in words if word not in f"{entry.task} {entry.tags} {entry.body}"] == []
    reparsed_entry = build_entry("# The title\n" + entry.body)
    assert [word for word in words if word in entry.body and word not in str(reparsed_entry)] == []


def test_draft_parser_recognizes_headings_and_labels_with_no_break_spaces():
    text = "# Title\nWhy: reasons\n## Risks\n- many\n"
    assert parse_draft(text.replace(" ", "\xa0"))[0].body.split() == parse_draft(text)[0].body.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Task: Use Redis\nStatus: rejected\nWhy: It loses keys.", "blocked"),
        ("# Use Redis\n- **Status:** In progress\n## Why\nIt is fast.", "wip"),
        ("Task: Use Postgres\nAlternatives rejected:\nRedis\nStatus: rejected", "done"),
        ("Task: Use Redis\nStatus: 503 is retried", "done"),
    ],
)
def test_draft_parser_reads_status_label_outside_sections(text, expected):
    assert parse_draft(text)[0].status == expected
