"""Splitting an ADR into sections, for arbitrary input."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.importers.adr.support import build_entry_body, parse_adr
from whydone.importers.adr.source_records import SourceRecord
from whydone.importers.adr.supersession import resolve_relations
from whydone.journal.body import parse_body


def test_outline_treats_bold_and_label_lines_as_headings():
    body = parse_body(
        build_entry_body(parse_adr("# Queue\n\n**Context**\n\nJobs get lost.\n\nDecision:\nOne queue.\n"))
    )
    assert (body.intent, body.decision) == ("Jobs get lost.", "One queue.")


def test_outline_treats_labeled_bullets_as_sections():
    adr = parse_adr("# Logs\n\n* **Kontext**: Suche.\n* **Entscheidung**: JSON.\n* **Status**: _Verworfen_\n")
    body = parse_body(build_entry_body(adr))
    assert (body.intent, body.decision.split()[-1], adr.status_text) == ("Suche.", "JSON.", "verworfen")


PREFIXES = ["", "# ", "## ", "### ", "- ", "* Good, ", "    ", "> ", "| ", "**", "Status: ", "## Decision: ", "<!-- "]
FRAGMENTS = [
    "", "---", "===", "```", "~~~", "-->", "|--|--|", "## Context", "## Status", "## Decision Outcome", "## Options",
    "### Consequences", "## Risks", "## Title", "**Decision**", "Date: 31/02/2024", "Chosen option: ", "[", "](",
    "Superseded by ADR-2", "Supersedes [x](0002-b.md)", "partly ", "status: [", "tags: [a, {b: c}]", "\x0c", "\u2028",
]  # fmt: skip
LINES = st.tuples(st.sampled_from(PREFIXES), st.booleans(), st.sampled_from(FRAGMENTS) | st.text(max_size=12))


@given(st.lists(LINES, max_size=30))
def test_parser_preserves_all_words_of_arbitrary_text(tmp_path_factory, lines):
    marked_lines = (
        f"{prefix}word{index}x {suffix}" if is_marked else suffix
        for index, (prefix, is_marked, suffix) in enumerate(lines)
    )
    text = "\n".join(marked_lines).replace("\r", "").replace("\0", "")  # decoding removes both characters
    adr = parse_adr(text)
    resolve_relations({SourceRecord(tmp_path_factory.getbasetemp() / "0001-a.md"): adr})
    imported_text = adr.outline.title + build_entry_body(adr)
    assert adr.title
    assert [word for word in re.findall(r"word\d+x", re.sub("<!--.*", "", text)) if word not in imported_text] == []


@pytest.mark.parametrize(
    "fragment", ["[", "[a](", "<!--", "_ ", " ", "1", "|", "`", "~~", "\n# a", "Supersedes ", "\n---\na:"]
)
def test_parser_terminates_on_repetitive_input(tmp_path, fragment):
    """A regular expression with catastrophic backtracking would hang on `filler`."""
    filler = fragment * (2_000 if "\n" in fragment else 60_000 // len(fragment))
    adr = parse_adr(
        f"# a{filler}\n\nDate: {filler}\n\n## Status\nx{filler}\n\n## Options\n- {filler}\n\n## Decision\nkept {filler}"
    )
    resolve_relations({SourceRecord(tmp_path / "0001-a.md"): adr})
    assert "kept" in build_entry_body(adr)
