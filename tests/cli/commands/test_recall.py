import pytest

BODY = """\
## What changed
The middleware reads a cookie.
## Why / decisions
**Decision:** Keep sessions on the server.

**Why:** They can be revoked.
## Alternatives rejected
- Short JWTs
- A deny list
## Gotchas / risks
- Needs CSRF tokens.
## Verify-later / follow-ups
- [x] Tell support
- [ ] Rotate on login
"""
SESSIONS_ID, FONTS_ID, RATES_ID = "20260701-sessions", "20260702-fonts", "20260703-rates"


@pytest.fixture
def populated_journal(journal):
    journal.start_journal(staleAfterDays=99999)
    journal.write({"src/auth.py": "one\ntwo\n", "web/fonts.css": "", "rates/daily.py": ""})
    journal.add_entry(SESSIONS_ID, BODY, files=["src/auth.py"], tags=["auth"])
    journal.add_entry(FONTS_ID, files=["web/fonts.css"], tags=["web"])
    journal.add_entry(RATES_ID, status="wip")
    return journal


def test_recall_prints_briefing(populated_journal):
    assert populated_journal.run_whydone("recall", "revoking").stdout == (
        f"{SESSIONS_ID} (2026-07-01) Sessions\n"
        "  Decision: Keep sessions on the server. Why: They can be revoked.\n"
        "  Rejected: Short JWTs; A deny list\n"
        "  Gotchas: Needs CSRF tokens.\n"
        "  Open: #2 Rotate on login\n"
    )


def test_recall_json_extends_node_compatible_keys(populated_journal):
    report = populated_journal.run_whydone(
        "recall", "--query", "The Cookie", "--files", "src/auth.py", "--tags", "auth", "--json"
    ).json
    [result] = report.pop("results")
    query = {"terms": ["cookie"], "files": ["src/auth.py"], "tags": ["auth"]}
    assert report == {"total": 3, "eligible": 1, "returned": 1, "query": query, "parseErrors": []}
    components = result.pop("components")
    assert list(components) == ["files", "tags", "keywords", "recency"]
    assert result.pop("score") == pytest.approx(sum(components.values()), abs=0.001)
    assert result.pop("drift").keys() == {"ageDays", "lineSurvival", "commits", "renamed", "removed", "verifyFirst"}
    assert result == {
        "id": SESSIONS_ID,
        "file": f".whydone/{SESSIONS_ID}.md",
        "date": "2026-07-01",
        "task": "Sessions",
        "status": "done",
        "tags": ["auth"],
        "files": ["src/auth.py"],
        "superseded": False,
        "supersededBy": [],
        "successors": [],
        "amends": [],
        "amendedBy": [],
        "pinned": False,
        "hasVerifyLater": True,
        "openFollowUps": 1,
        "relevanceReason": "names src/auth.py; tagged auth; mentions Cookie",
        "isStale": False,
    }


def test_recall_reports_empty_result(journal):
    assert "no entries yet" in journal.run_whydone("recall").stdout
    journal.add_entry(FONTS_ID)
    result = journal.run_whydone("recall", '"kubernetes* OR (', "--", "-x")
    assert result.exit_code == 0
    assert result.stdout == "No entry matches (1 entry searched).\n"


def test_recall_accepts_repeated_and_comma_separated_files_and_tags(populated_journal):
    def parse_query(*flags):
        return populated_journal.run_whydone("recall", "--json", *flags).json["query"]

    assert parse_query("--files", "a.py,src/auth.py:1-2", "--files", "b.py")["files"] == ["a.py", "src/auth.py", "b.py"]
    assert parse_query("--tags", "a, b", "--tags", "c")["tags"] == ["a", "b", "c"]
    assert populated_journal.run_whydone("recall", "--files", "src/auth.py:9-2").exit_code == 2


def test_recall_resolves_positional_file_from_subdirectory(populated_journal, whydone):
    for path_argument in ("auth.py", "src/auth.py", "../src/auth.py:2", populated_journal.root / "src/auth.py"):
        query = whydone("recall", "rates", path_argument, "--json", cwd=populated_journal.root / "src").json["query"]
        assert query["terms"] == ["rates"]
        assert query["files"] == ["src/auth.py"]
    assert populated_journal.run_whydone("recall", "rates", "--json").json["query"]["files"] == []


def test_recall_accepts_positional_journal_directory(populated_journal, whydone):
    assert whydone("recall", populated_journal.root / ".whydone", "src/auth.py", "--json").ids == [SESSIONS_ID]


def test_recall_returns_newest_entries_up_to_limit_without_query(journal):
    ids = [journal.add_entry(f"202607{day}-entry") for day in range(31, 9, -1)]
    expected_counts = {(): 5, ("-n", "1"): 1, ("--limit", "21"): 21, ("--limit", "100"): 22, ("--all",): 22}
    for flags, expected_count in expected_counts.items():
        assert journal.run_whydone("recall", "--json", *flags).ids == ids[:expected_count]
    assert "17 older not shown: raise --limit" in journal.run_whydone("recall").stdout
    assert "not shown" not in journal.run_whydone("recall", "--limit", 100).stdout


@pytest.mark.parametrize(
    "sentence", ["Long words go on. ", "Длинные слова идут. ", "長い言葉が続く。"], ids=["en", "ru", "ja"]
)
def test_recall_truncates_long_entries_to_byte_budget(journal, sentence):
    body = "".join(
        f"## {heading}\n- [ ] {sentence * 200}\n" for heading in ("Why", "Alternatives", "Risks", "Follow-ups")
    )
    ids = [journal.add_entry(f"2020070{day}-{'long-' * 9}name", body, task=sentence * 20) for day in range(1, 6)]
    stdout = journal.run_whydone("recall").stdout
    assert 3500 < len(stdout.encode()) < 4800  # about 1,200 tokens
    for entry_id in ids:
        assert f"The rest: whydone show {entry_id}" in stdout
    assert stdout.count("  Open: ") == 5


def test_recall_includes_successor_of_superseded_entry(populated_journal):
    populated_journal.add_entry("20260801-passkeys", "## Why\nNothing to steal.\n", supersedes=SESSIONS_ID)
    assert populated_journal.run_whydone("recall", "revoking").stdout.splitlines()[1:] == [
        "  SUPERSEDED by 20260801-passkeys",
        "  Now (20260801-passkeys): Passkeys. Nothing to steal.",
        "  Was: Keep sessions on the server. Why: They can be revoked.",
    ]
