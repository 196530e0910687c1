"""Mapping the sections of an ADR to the sections of an entry."""

import pytest

from tests.importers.adr.support import build_entry_body, parse_adr
from tests.importers.support import read_entries
from whydone.journal.body import parse_body


def test_section_mapping_extracts_decision_alternatives_and_risks_from_madr():
    text = """# Use one queue

## Context and Problem Statement
Jobs get lost.

## Decision Drivers
* Few moving parts

## Considered Options
* Redis Streams
* [Postgres](https://postgresql.org) with SKIP LOCKED
* Kafka

## Decision Outcome
Chosen option: "Postgres", because we run it already.

### Overview
One table.

### Consequences
* Good, because jobs commit with their data
* Bad, because the table needs vacuuming

## Pros and Cons of the Options
### Kafka
#### Consequences
A cluster to run.
"""
    body = parse_body(build_entry_body(parse_adr(text)))
    assert body.intent == "Jobs get lost."
    assert body.decision == 'Chosen option: "Postgres", because we run it already.\n\n### Overview\nOne table.'
    assert body.reason == "* Few moving parts\n\n* Good, because jobs commit with their data"
    assert body.alternatives == ("Redis Streams", "Kafka: A cluster to run.")
    assert body.gotchas == ("Bad, because the table needs vacuuming",)
    assert "A cluster to run." in body.other_text


def test_section_mapping_rejects_no_option_when_choice_is_ambiguous():
    text = (
        "# Queue\n\n## Options\n- Redis\n- Postgres\n\n## Decision\nChosen option: the database, because it is there."
    )
    assert parse_body(build_entry_body(parse_adr(text))).alternatives == ()


@pytest.mark.parametrize(
    "text",
    [
        "## Options\n\n- Vue 3\n- React\n\n## Decision\n\nChosen option: Vue.js over React, because it is small.",
        "## Decision\n\nSee below.\n\n## Alternatives\n\n### React\n\n### Vue 3 (chosen)",
    ],
)
def test_section_mapping_does_not_reject_chosen_option(journal, text):
    journal.write({"adr/0007-template-engine.md": f"# Template engine\n\n{text}\n"})
    journal.run_whydone("import", "adr")
    (entry,) = read_entries(journal).values()
    assert "Vue 3" in entry.body
    assert parse_body(entry.body).alternatives == ("React",)


@pytest.mark.parametrize(
    "consequences",
    [
        "### Positive\n\n- One file.\n\n### Negative\n\n- One writer.",
        "**Pros:**\n- One file.\n\n**Cons:**\n- One writer.",
        "- Benefits\n  - One file.\n- Risks\n  - One writer.",
        "- ✅ One file.\n- One writer.",
        "### Positive consequences\n\n- One file.\n\n### Negative consequences\n\n- One writer.",
    ],
)
def test_section_mapping_keeps_benefits_out_of_gotchas(consequences):
    text = f"# SQLite\n\n## 2. 決定 (Decision)\n\nUse it.\n\n## Consequences\n\n{consequences}\n"
    body = parse_body(build_entry_body(parse_adr(text)))
    assert (body.decision, body.gotchas) == ("Use it.", ("One writer.",))
    assert "One file." in body.reason
