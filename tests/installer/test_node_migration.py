"""Migration of a project that was installed by the Node whydone."""

import json

import pytest

from tests.installer.support import (
    LOG,
    RECALL,
    SETTINGS,
    get_git_status,
    get_hook_handlers,
    snapshot_tree,
)
from tests.support import run_successfully

USER_HOOK = {"type": "command", "command": "echo finished"}
NODE_HOOK = {"type": "command", "command": 'node "/home/dev/shop/.claude/whydone-hook.cjs"', "timeout": 30}
NODE_INSTALL = {
    ".whydone/config.json": '{\n  "configVersion": 1,\n  "mode": "auto"\n}',
    ".claude/whydone.lock.json": json.dumps(
        {"lockVersion": 2, "skills": ["skills/log/SKILL.md", "skills/recall/SKILL.md"]}
    ),
    ".claude/whydone-hook.cjs": "// launcher\n",
    LOG: "---\nname: log\n---\nThe old text.\n",
    RECALL: "---\nname: recall\n---\nThe old text.\n",
    SETTINGS: json.dumps({"hooks": {"Stop": [{"hooks": [USER_HOOK]}, {"hooks": [NODE_HOOK]}]}}, indent=2),
    "CLAUDE.md": "Above\n\n<!-- whydone:start -->\nThe old text.\n<!-- whydone:end -->\n\nBelow\n",
}


@pytest.mark.parametrize("command", [["init"], ["init", "--yes"], ["update"]])
def test_migration_replaces_node_artifacts_and_keeps_journal(repo, command):
    repo.write(NODE_INSTALL)
    entry_text = repo.read_entry(repo.add_entry("20260105-cookie-sessions"))

    run_successfully(repo, *command)

    assert repo.read_entry("20260105-cookie-sessions") == entry_text
    assert repo.read(".whydone/config.json") == NODE_INSTALL[".whydone/config.json"]
    assert sorted(snapshot_tree(repo.root / ".claude")) == [
        "settings.local.json", "skills", "skills/log", "skills/log/SKILL.md", "skills/recall", "skills/recall/SKILL.md",
    ]  # fmt: skip
    assert "old text" not in repo.read(LOG) + repo.read(RECALL) + repo.read("CLAUDE.md")
    assert repo.read("CLAUDE.md").endswith("<!-- whydone:end -->\n\nBelow\n")
    user_hook, managed_hook = get_hook_handlers(repo)
    assert user_hook == USER_HOOK
    assert managed_hook["timeout"] == 30
    assert "whydone.sh" in managed_hook["command"]


def test_migration_replaces_node_hook_in_already_migrated_project(repo):
    run_successfully(repo, "init")
    repo.write({name: NODE_INSTALL[name] for name in (SETTINGS, ".claude/whydone-hook.cjs")})
    run_successfully(repo, "init")
    assert "whydone-hook.cjs" not in repo.read(SETTINGS)
    assert not (repo.root / ".claude/whydone-hook.cjs").exists()


def test_migration_keeps_node_hook_and_launcher_with_no_hook_flag(repo):
    repo.write(NODE_INSTALL)
    run_successfully(repo, "init", "--no-hook")
    assert repo.read(SETTINGS) == NODE_INSTALL[SETTINGS]
    assert (repo.root / ".claude/whydone-hook.cjs").exists()


def test_migration_preserves_private_mode(repo):
    exclude_block = "# whydone:start\n/.whydone/\n/.claude/\n/CLAUDE.local.md\n# whydone:end\n"
    repo.write({name: text for name, text in NODE_INSTALL.items() if name != "CLAUDE.md"})
    repo.write({"CLAUDE.local.md": NODE_INSTALL["CLAUDE.md"], ".git/info/exclude": exclude_block})
    repo.write({".whydone/config.json": '{"configVersion": 1, "mode": "ask", "storage": "local"}'})

    run_successfully(repo, "init", "--yes")

    assert get_git_status(repo) == ""
    assert repo.read("CLAUDE.local.md") == "Above\n\nBelow\n"


def test_migration_hides_skills_that_private_node_install_left_visible(repo):
    repo.write({name: text for name, text in NODE_INSTALL.items() if name != "CLAUDE.md"})
    repo.write({".git/info/exclude": "# whydone:start\n/.whydone/\n# whydone:end\n"})
    repo.write({".whydone/config.json": '{"configVersion": 1, "mode": "ask", "storage": "local"}'})
    run_successfully(repo, "init", "--yes")
    assert get_git_status(repo) == ""


def test_migration_keeps_committed_launcher_for_teammates(repo):
    repo.commit("Add", {name: text for name, text in NODE_INSTALL.items() if name != SETTINGS})
    assert "whydone-hook.cjs was kept" in run_successfully(repo, "init", "--yes").stdout
    run_successfully(repo, "update")
    assert (repo.root / ".claude/whydone-hook.cjs").exists()
