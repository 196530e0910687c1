"""`init` in a clone of a project where a teammate installed whydone."""

import pytest

from tests.installer.support import ALL_AGENTS, LOG, SETTINGS, edit_json, get_git_status, get_hook_handlers, read_json
from tests.support import run_successfully


@pytest.mark.parametrize("version", ["same", "older", "newer"])
def test_clone_supports_recall_and_stays_clean_after_init(repo, tmp_path, upgrade, version):
    upgrade(version == "older")
    run_successfully(repo, "init", "--mode", "auto", "--mcp", *ALL_AGENTS)
    entry_id = repo.add_entry("20260105-cookie-sessions")
    edit_json(repo, ".whydone/config.json", lambda config: config.update(mode="manual"))
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    upgrade(version == "newer")

    assert run_successfully(clone, "recall", "cookie", "--json").ids == [entry_id]
    run_successfully(clone, "init", "--yes")

    assert get_git_status(clone) == ""
    assert str(clone.root) in get_hook_handlers(clone)[0]["command"]
    assert "enabledMcpjsonServers" not in read_json(clone, SETTINGS), "only the teammate can approve the server"


def test_init_in_clone_installs_gitignored_skills(repo, tmp_path):
    run_successfully(repo, "init", "--yes")
    repo.commit("Ignore", {".gitignore": ".claude/\n"})
    clone = repo.clone(tmp_path / "clone")
    run_successfully(clone, "init", "--yes")
    assert clone.read(LOG) == repo.read(LOG)
    assert get_git_status(clone) == ""


def test_init_in_clone_adds_uncommitted_agent_files_only_on_request(repo, tmp_path):
    run_successfully(repo, "init", "--agent", "claude", "--agent", "codex")
    repo.commit("A later file with no block", {"CLAUDE.md": "@AGENTS.md\n"})
    clone = repo.clone(tmp_path / "clone")

    assert "whydone init --yes --agent codex" in run_successfully(clone, "init", "--yes").stdout
    assert get_git_status(clone) == ""
    run_successfully(clone, "init", "--yes", "--agent", "codex")
    assert ".codex/hooks.json" in get_git_status(clone)


def test_init_in_journal_only_clone_installs_skills_only_on_request(repo, tmp_path):
    run_successfully(repo, "init", "--journal-only")
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    run_successfully(clone, "init", "--yes")
    assert get_git_status(clone) == ""
    run_successfully(clone, "init", "--agent", "claude")
    assert (clone.root / LOG).exists()
