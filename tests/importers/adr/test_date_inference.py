"""Inferring the date of an ADR from git when its text has no usable date."""

from tests.importers.adr.support import import_adrs
from tests.importers.support import read_entries


def test_date_falls_back_to_first_commit_when_ambiguous(journal):
    text = "# One queue\n\nDate: 03/04/2021\n\n## Decision\n\nKeep jobs in Postgres.\n"
    journal.commit("Decide", {"notes/queue.md": text}, date="2021-04-05T12:00:00Z")
    journal.commit("Move", {"notes/queue.md": None, "docs/adr/0001-queue.md": text}, date="2023-01-01T12:00:00Z")
    report = import_adrs(journal, {})
    assert list(read_entries(journal)) == ["20210405-one-queue"]
    assert '"03/04/2021" is incomplete or ambiguous' in report["warnings"][0]


def test_date_is_stable_after_uncommitted_move(journal):
    journal.commit("Decide", {"docs/adr/0001-cache.md": "# Cache\n## Decision\nCache it.\n"}, "2022-02-02T12:00:00Z")
    import_adrs(journal, {})
    journal.run_git("mv", "docs/adr", "decisions")
    import_adrs(journal, {}, "decisions")
    assert list(read_entries(journal)) == ["20220202-cache"]
