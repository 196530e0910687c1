import json

import pytest

from tests.installer.support import ALL_AGENTS, EDIT, NEW_RULE, run_expecting_error, snapshot_tree
from tests.support import run_successfully


def test_global_install_writes_only_to_home_and_is_reversible(repo, home):
    home_before, project_before = snapshot_tree(home), snapshot_tree(repo.root)
    run_successfully(repo, "init", "--global", "--yes", "--mcp", *ALL_AGENTS)

    assert snapshot_tree(repo.root) == project_before
    for name in (".claude/skills/log/SKILL.md", ".agents/skills/log/SKILL.md", ".config/opencode/plugins/whydone.js"):
        assert (home / name).is_file()
    assert "A project that has" in (home / ".claude/CLAUDE.md").read_text()
    assert "whydone" in json.loads((home / ".claude/.claude.json").read_text())["mcpServers"]
    assert str(home / ".claude/whydone/whydone.sh") in (home / ".codex/hooks.json").read_text()
    assert "Nothing to change" in run_successfully(repo, "update", "--global").stdout

    run_successfully(repo, "uninstall", "--global")
    assert snapshot_tree(home) == home_before


def test_global_init_and_update_use_claude_config_dir(repo, tmp_path, monkeypatch, upgrade):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    skill_path = tmp_path / "config/skills/log/SKILL.md"
    run_successfully(repo, "init", "--global")
    skill_path.write_text(skill_path.read_text() + EDIT)
    upgrade()

    run_successfully(repo, "update", "--global")

    assert NEW_RULE in skill_path.read_text()
    assert EDIT in skill_path.read_text()


@pytest.mark.parametrize("flag", ["--local", "--journal-only", "--git-hook", "--mode=auto"])
def test_global_init_rejects_project_flags(repo, flag):
    assert "without --global" in run_expecting_error(repo, "init", "--global", flag)
