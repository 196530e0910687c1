"""Commands and hooks where a worktree, a submodule or another repository is inside the project."""

from tests.robustness.support import ENTRY_ID, FILE, run_warm_hook
from tests.support import Repo, get_error_line, run_hook, run_successfully


def test_path_in_nested_worktree_matches_entries_of_that_file(project):
    project.run_git("worktree", "add", "--quiet", ".claude/worktrees/x")
    path = f".claude/worktrees/x/{FILE}"
    assert ENTRY_ID in run_warm_hook("file", project.root, file=path)
    assert run_successfully(project, "recall", "--json", "--files", path).ids == [ENTRY_ID]
    result = run_successfully(project, "why", "--json", f"{path}:1")
    assert result.ids == [ENTRY_ID]
    assert "submodule" not in result.stdout


def test_submodule_without_journal_uses_journal_of_superproject(project, repo):
    project.run_git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", repo.root.as_uri(), "vendor")
    vendor_id = project.add_entry("20240401-vendor", files=["vendor/README.md"])
    submodule = Repo(project.root / "vendor")
    assert ENTRY_ID in run_warm_hook("file", submodule.root, file=f"../{FILE}")
    assert ENTRY_ID in run_hook("session-start", submodule.root, "two", source="startup")
    assert run_successfully(submodule, "recall", "--json", "gateway").ids == [ENTRY_ID]
    assert run_successfully(submodule, "list", "--json", "--file", "README.md").ids == [vendor_id]


def test_unrelated_nested_repository_does_not_use_outer_journal(project):
    assert "no journal here" in get_error_line(Repo.create(project.root / "other").run_whydone("recall"))
