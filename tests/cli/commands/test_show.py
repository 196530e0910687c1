from tests.cli.support import SESSIONS_ID


def test_show_prints_full_entry_with_drift_and_successor(searchable_journal):
    searchable_journal.commit("Move", {"src/auth.py": None, "src/login.py": "auth\n"})
    output = searchable_journal.run_whydone("show", "sessions").stdout
    for expected_text in ("src/auth.py (now src/login.py)", "1 commit since", "reviewer: kim", "- [ ] #2 Rotate keys"):
        assert expected_text in output
    assert f"Successor: {SESSIONS_ID}: Use sessions" in searchable_journal.run_whydone("show", "jwt").stdout


def test_show_finds_entry_by_commit(searchable_journal):
    searchable_journal.commit("Unexplained", {"other.py": "other\n"})
    assert "whydone save --commit HEAD" in searchable_journal.run_whydone("show", "--commit", "HEAD").stderr
    save_result = searchable_journal.run_whydone(
        "save", "--json", "--commit", "HEAD", "--task", "Add other", stdin="Why: it was missing"
    )
    assert searchable_journal.run_whydone("show", "--commit", "HEAD", "--json").ids == [save_result.json["id"]]
