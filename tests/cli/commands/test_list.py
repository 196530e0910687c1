from tests.cli.support import RETRY_ID, SESSIONS_ID


def test_list_sorts_newest_first_and_reports_omitted_count(searchable_journal):
    result = searchable_journal.run_whydone("list", "--limit", 2)
    assert [line.split("\t")[:3:2] for line in result.stdout.splitlines()] == [[RETRY_ID, "wip"], [SESSIONS_ID, "done"]]
    assert "1 older not shown" in result.stderr
    assert searchable_journal.run_whydone("list", "--tag", "auth").stdout.splitlines()[1].split("\t")[2] == "superseded"
