import json

from tests.doctor.support import expect_diagnostic, list_diagnostics
from tests.support import Repo


def test_predecessor_check_names_node_plugin_but_not_this_plugin(install_without_hooks, home):
    repo, directory = install_without_hooks, ".claude/plugins/cache/whydone/whydone/1.5.0"
    registry = {"plugins": {"whydone@whydone": [{"scope": "user", "installPath": str(home / directory)}]}}
    Repo(home).write(
        {
            ".claude/settings.json": '{"enabledPlugins": {"whydone@whydone": true}}',
            ".claude/plugins/installed_plugins.json": json.dumps(registry),
        }
    )
    assert list_diagnostics(repo) == []
    Repo(home).write({f"{directory}/cli/whydone.mjs": ""})
    fix = expect_diagnostic(repo, "other tools", "enabled in Claude Code")
    assert fix == "Run `claude plugin uninstall whydone@whydone --scope user`."


def test_predecessor_check_names_node_plugin_in_codex(install_without_hooks, home):
    Repo(home).write(
        {
            ".codex/config.toml": '[plugins."whydone@whydone"]\nenabled = true\n',
            ".codex/plugins/cache/whydone/whydone/1.5.0/cli/whydone.mjs": "",
        }
    )
    assert "codex plugin remove" in expect_diagnostic(install_without_hooks, "other tools", "enabled in Codex")


def test_predecessor_check_names_whyline_server_and_instructions(install_without_hooks):
    repo = install_without_hooks
    repo.write({".mcp.json": '{"mcpServers": {"whyline": {"command": "whyline", "args": ["mcp"]}}}'})
    fix = expect_diagnostic(repo, "other tools", "Whyline's server", "warning")
    assert fix == "Run `claude mcp remove whyline --scope project`."
    repo.write({".mcp.json": None, "CLAUDE.md": repo.read("CLAUDE.md") + "\n## Whyline Memory\n"})
    expect_diagnostic(repo, "other tools", "CLAUDE.md", "warning")
