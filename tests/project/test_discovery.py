"""Discovery of the journal from the working directory."""

import os

from tests.support import Repo
from whydone.project import discovery


def test_discovery_stops_at_worktree_root(journal, whydone):
    outer_id = journal.add_entry("20260701-outer")
    journal.write({"deep/down/file": ""})
    nested_repo = Repo.create(journal.root / "vendor/nested")

    assert whydone("recall", "--json", cwd=journal.root / "deep/down").ids == [outer_id]
    for command in ("recall", "status", "validate", "index", "follow-ups"):
        result = nested_repo.run_whydone(command)
        assert result.exit_code == 1
        assert result.stdout == ""
        assert result.stderr == "whydone: There is no journal here. Run `whydone init` to start one.\n"


def test_discovery_uses_main_worktree_journal_only_when_private(repo, tmp_path):
    repo.run_git("worktree", "add", "-b", "feature", tmp_path / "linked")
    worktree = Repo(tmp_path / "linked")
    repo.start_journal()
    assert "no journal here" in worktree.run_whydone("recall").stderr

    repo.start_journal(storage="local")
    worktree.write({"feature.py": "x\n"})
    entry_id = worktree.run_whydone("save", "--task", "A feature", "--json", stdin="Why: It was asked for.").json["id"]
    assert "\nbranch: feature\n" in repo.read_entry(entry_id)


def test_discovery_rejects_journal_symlink_outside_project(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.root / ".whydone").symlink_to(tmp_path / "elsewhere")
    assert "outside the project" in repo.run_whydone("save", "--task", "T", "--text", "Why: x").stderr
    assert not list((tmp_path / "elsewhere").iterdir())


def test_relative_path_has_case_on_disk_if_file_system_ignores_case(journal, monkeypatch):
    journal.write({"src/payments.py": ""})
    project = discovery.find_project(str(journal.root))
    monkeypatch.setattr(discovery, "_MAY_IGNORE_CASE", True)
    monkeypatch.setattr(os.path, "lexists", lambda path: path.lower() == f"{project.root}/src/payments.py".lower())
    assert project.get_relative_path(f"{project.root.upper()}/SRC/Payments.py") == "src/payments.py"
    assert project.get_relative_path("src/New.py", project.root) == "src/New.py"
