import json
import shlex

from tests.installer.support import (
    SETTINGS,
    get_git_status,
    get_hook_handlers,
    read_json,
    run_shell,
)
from tests.support import run_successfully


def test_install_claude_lets_skills_and_server_find_whydone_outside_path(repo, tmp_path):
    run_successfully(repo, "install-claude")
    environment = {"PATH": "/usr/bin:/bin", "CLAUDE_ENV_FILE": str(tmp_path / "env")}
    run_shell(get_hook_handlers(repo, "SessionStart")[0]["command"], repo.root, **environment)
    assert run_shell('. "$CLAUDE_ENV_FILE"; whydone --version', repo.root, **environment).stdout.startswith("whydone ")

    server = read_json(repo, ".mcp.json")["mcpServers"]["whydone"]
    command = shlex.join([server["command"], *server["args"], "--help"])
    assert "usage: whydone mcp" in run_shell(command, repo.root / ".claude", **environment).stdout
    assert read_json(repo, SETTINGS)["enabledMcpjsonServers"] == ["whydone"]


def test_installer_neither_changes_nor_approves_user_registered_server(repo):
    user_config = '{"mcpServers": {"whydone": {"command": "my-wrapper"}}}'
    repo.write({".mcp.json": user_config})
    for command in (["init", "--yes"], ["update"], ["install-claude"], ["update"]):
        run_successfully(repo, *command)
        assert repo.read(".mcp.json") == user_config
        assert "enabledMcpjsonServers" not in read_json(repo, SETTINGS), "only a managed entry is approved"


def test_uninstall_keeps_preexisting_server_entry(repo):
    repo.commit(files={".mcp.json": json.dumps({"mcpServers": {"whydone": {"command": "wrapper"}}})})
    run_successfully(repo, "init", "--yes", "--mcp")
    run_successfully(repo, "uninstall", "--purge")
    assert get_git_status(repo) == ""
