from datetime import date


def test_stats_aggregates_entries_and_uncovered_files(journal):
    today = f"{date.today():%Y%m%d}"
    superseded_id = journal.add_entry("20200101-old", "## Follow-ups\n- [ ] Moot\n", tags=["Auth"], files=["auth.py"])
    journal.add_entry(
        "20200301-stale", "## Follow-ups\n- [ ] One\n- [x] Two\n", tags=["auth"], supersedes=superseded_id
    )
    journal.add_entry(f"{today}-gone", files=["gone.py"], status="wip")
    journal.add_entry(f"{today}-young", files=["auth.py", "lib"])
    for index in range(3):
        journal.commit(files=dict.fromkeys(["auth.py", "busy.py", "lib/covered.py", "uv.lock"], f"{index}\n"))

    stats = journal.run_whydone("stats", "--json").json

    assert stats["statuses"] == {"done": 2, "superseded": 1, "wip": 1}
    assert stats["months"] == {"2020-01": 1, "2020-03": 1, f"{date.today():%Y-%m}": 2}
    assert stats["topTags"] == [{"tag": "auth", "entries": 2}]
    assert stats["topFiles"][0] == {"file": "auth.py", "entries": 2}
    assert stats["openFollowUps"] == 1
    assert [hit["id"] for hit in stats["stalest"]] == ["20200301-stale", f"{today}-gone"]
    assert stats["filesWithoutEntry"] == [{"file": "busy.py", "commits": 3}]
    assert "2 earlier, since 2020-01" in journal.run_whydone("stats").stdout


def test_stats_suggests_logging_for_empty_journal(journal):
    assert journal.run_whydone("stats").stdout.startswith("0 entries. Log one")
