import pytest

from tests.cli.support import JWT_ID, RETRY_ID, SESSIONS_ID


def test_search_prints_snippet_and_reason_per_hit(searchable_journal):
    active_line, superseded_line = searchable_journal.run_whydone("search", "tokens").stdout.splitlines()
    assert active_line.split("\t")[:3] == [SESSIONS_ID, "Use sessions", "A stolen token can't be revoked."]
    assert "mentions tokens" in active_line
    assert f"SUPERSEDED by {SESSIONS_ID}" in superseded_line


@pytest.mark.parametrize(
    ("args", "expected_ids"),
    [
        ("--tag auth", [SESSIONS_ID, JWT_ID]),
        ("--tag auth --tag WEB", [SESSIONS_ID]),
        ("--file pay", [RETRY_ID]),
        ("--status wip", [RETRY_ID]),
        ("--since 2026/03/01", [RETRY_ID, SESSIONS_ID]),
        ("--before 2026-03-01", [JWT_ID]),
        ("token --file pay/charge.py", []),
    ],
)
def test_search_requires_all_filters_to_match(searchable_journal, args, expected_ids):
    assert searchable_journal.run_whydone("search", "--json", *args.split()).ids == expected_ids


@pytest.mark.parametrize(
    ("args", "expected_error"), [([], "The query is empty"), (["--since", "03/04/2026"], "ambiguous")]
)
def test_search_rejects_empty_query_or_ambiguous_date(searchable_journal, args, expected_error):
    result = searchable_journal.run_whydone("search", *args)
    assert result.exit_code == 2
    assert expected_error in result.stderr


def test_search_json_includes_filters_in_query_and_reason(searchable_journal):
    report = searchable_journal.run_whydone("search", "token", "--tag", "web", "--json").json
    assert report["query"] == {"terms": ["token"], "files": [], "tags": ["web"]}
    assert [result["relevanceReason"] for result in report["results"]] == ["mentions token; tagged web"]
