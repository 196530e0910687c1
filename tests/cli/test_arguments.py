"""Options shared by several commands."""

import pytest

from tests.cli.support import JWT_ID, SESSIONS_ID
from tests.support import Repo, get_error_line, run_whydone


def test_all_repos_appends_shared_journals_after_current_journal(searchable_journal, tmp_path):
    def create_journal_with_entry(name, **config):
        repo = Repo.create(tmp_path / name)
        repo.start_journal(**config)
        result = repo.run_whydone("save", "--json", "--task", f"Token rules of {name}", stdin="Why: tokens leak")
        return result.json["id"]

    shared_id = create_journal_with_entry("shared")
    create_journal_with_entry("private", storage="local")

    assert searchable_journal.run_whydone("search", "token", "--all-repos", "--json").ids == [
        SESSIONS_ID,
        JWT_ID,
        shared_id,
    ]
    assert searchable_journal.run_whydone("stats", "--all-repos", "--json").json["entries"] == 4
    assert run_whydone("list", "--all-repos", "--json", cwd=tmp_path).ids == [shared_id]
    Repo(tmp_path / "shared").start_journal(storage="local")
    assert shared_id not in searchable_journal.run_whydone("list", "--all-repos", "--json").ids


@pytest.mark.parametrize("command", ["recall", "list"])
@pytest.mark.parametrize("limit", ["0", "-1", "many"])
def test_limit_rejects_value_that_is_not_positive_integer(whydone, command, limit):
    assert f"--limit: invalid value '{limit}'" in get_error_line(whydone(command, "--limit", limit))
