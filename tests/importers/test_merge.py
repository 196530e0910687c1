"""Merging a changed source into the entry that was imported from it."""

import json

from tests.importers.adr.support import build_adr_file, import_adrs
from tests.importers.support import import_json, read_entries, read_entry_files
from whydone.journal.body import parse_body


def test_merge_applies_source_changes_and_keeps_user_edits(journal):
    import_adrs(journal, build_adr_file(1, "Old", "Proposed") | build_adr_file(3, "Other"))
    original_files = read_entry_files(journal)
    assert len(import_adrs(journal, {})["alreadyThere"]) == 2
    assert read_entry_files(journal) == original_files

    edited_text = (
        journal.read_entry("20240301-old")
        .replace("[adr]", "[adr, mine]")
        .replace("## Status", "Mind the locks.\n\n## Status")
    )
    journal.write({".whydone/20240301-old.md": edited_text})
    report = import_adrs(journal, build_adr_file(1, "Old", decision="Keep jobs in SQLite."))

    entry = read_entries(journal)["20240301-old"]
    assert report["refreshed"] == [{"source": "0001-old.md", "id": "20240301-old"}]
    assert (entry.status, entry.tags) == ("done", ("adr", "mine"))
    assert "**Decision:** Keep jobs in SQLite." in entry.body
    assert "Mind the locks." in entry.body
    assert "Postgres" not in entry.body
    assert "active" not in entry.body


def test_merge_does_not_treat_redacted_secret_as_change(journal):
    token = "ghp_" + "a1B2" * 9
    import_adrs(journal, build_adr_file(1, "Old", decision=f"Use {token} for now."))
    assert "Use [REDACTED] for now." in journal.read_entry("20240301-old")
    assert import_adrs(journal, {})["alreadyThere"]


def test_merge_keeps_added_pattern_lines_and_keys(journal):
    decision = "Use Postgres.\n\n## Alternatives\n\n- Redis: {}.\n- {}: too large."
    import_adrs(journal, build_adr_file(1, "Old", decision=decision.format("it forgets", "Kafka")))
    edited_text = (
        journal.read_entry("20240301-old")
        .replace("forgets.", "forgets.\n  Match: `import redis`\n  In: `src/**`")
        .replace("large.", "large.\n  Match: `KafkaProducer`")
        .replace("source: adr", "source: adr\npinned: true\nkeywords: [broker]\namends: [20200101-first]")
    )
    journal.write({".whydone/20240301-old.md": edited_text})

    report = import_adrs(journal, build_adr_file(1, "Old", decision=decision.format("it costs", "NATS")))

    entry = read_entries(journal)["20240301-old"]
    expected_redis = "Redis: it costs.\nMatch: `import redis`\nIn: `src/**`"
    assert parse_body(entry.body).alternatives == (expected_redis, "NATS: too large.")
    assert (entry.pinned, entry.keywords, entry.amends) == (True, ("broker",), ("20200101-first",))
    assert entry.body.endswith("no longer rejects\n- Kafka: too large.\n  Match: `KafkaProducer`")
    assert "no longer enforced" in report["warnings"][0]


def test_export_and_import_keep_pattern_lines_and_keys(journal, tmp_path):
    clone = journal.clone(tmp_path / "clone")
    import_adrs(journal, build_adr_file(1, "Old", decision="Yes.\n\n## Rejected\n\n- Redis: no.\n  Match: `redis.`"))
    keys = "source: adr\npinned: true\nkeywords: [broker]\namends: [20200101-first]"
    journal.write({".whydone/20240301-old.md": journal.read_entry("20240301-old").replace("source: adr", keys)})
    import_json(clone, json.loads(journal.run_whydone("export").stdout), "--repo", journal.root.name)
    assert read_entry_files(clone) == read_entry_files(journal)
    assert "- Redis: no.\n  Match: `redis.`" in clone.read_entry("20240301-old")


# As release 0.2 imported LEGACY_SOURCE. The user then added the tag `mine` and the last paragraph.
LEGACY_SOURCE = "---\nstage: discontinued\nstart-date: 2021-03-04\n---\n\n# XML\n\n## Decision\n\nExport XML.\n"
LEGACY_ENTRY = """---
schema: 1
id: 20240101-xml
date: "2024-01-01"
slug: xml
task: "XML"
status: done
tags: [adr, mine]
links: [docs/adr/0007-xml.md]
source: adr
origin: docs/adr/0007-xml.md
imported: "da17e31727e7 443e65b7359e7d8cfecb9800994275c546d2"
---

## Why / decisions
**Decision:** Export XML.

## About this record
```yaml
stage: discontinued
start-date: 2021-03-04
```

Ask Kim first.
"""


def test_merge_corrects_date_and_status_of_legacy_entry(journal):
    journal.write({".whydone/20240101-xml.md": LEGACY_ENTRY})
    journal.add_entry("20260105-json", amends=("20240101-xml",))
    import_adrs(journal, {"docs/adr/0007-xml.md": LEGACY_SOURCE})
    entry, later_entry = read_entries(journal).values()
    assert (entry.id, entry.status, entry.tags) == ("20210304-xml", "blocked", ("adr", "mine"))
    assert parse_body(entry.body).decision == 'Not active: the status of this record is "discontinued".\n\nExport XML.'
    assert entry.body.endswith("Ask Kim first.")
    assert later_entry.amends == (entry.id,)


def test_merge_keeps_paragraph_that_user_wrapped(journal):
    import_adrs(journal, build_adr_file(1, "Old"))
    journal.write({".whydone/20240301-old.md": journal.read_entry("20240301-old").replace("needs vac", "needs\nvac")})
    import_adrs(journal, build_adr_file(1, "Old", decision="Keep jobs in SQLite."))
    assert parse_body(read_entries(journal)["20240301-old"].body).gotchas == ("The table needs vacuuming.",)
