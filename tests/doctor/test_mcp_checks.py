import pytest

from tests.doctor.support import LAUNCHER, apply_fix, expect_diagnostic, list_diagnostics, replace_text, verify_fix
from tests.installer.support import SETTINGS, create_fake_program, edit_json, get_hook_handlers
from tests.support import run_successfully


@pytest.fixture
def probed_commands(monkeypatch):
    """Replace the MCP probe with a stub that starts no server, and return the list of commands passed to it."""
    commands = []
    monkeypatch.setattr("whydone.doctor.mcp_checks.probe_server", lambda command, _: commands.append(command))
    return commands


def test_mcp_check_fails_on_unresponsive_server(repo, without_whydone_on_path):
    run_successfully(repo, "init", "--mcp")
    repo.write({LAUNCHER: None})
    verify_fix(repo, "mcp", "does not respond")


@pytest.mark.parametrize(("agent", "name"), [("claude", ".mcp.json"), ("codex", ".codex/config.toml")])
def test_mcp_check_fails_on_unregistered_server(repo, probed_commands, agent, name):
    run_successfully(repo, "init", "--mcp", "--agent", agent)
    repo.write({name: None, LAUNCHER: None})
    verify_fix(repo, "mcp", f"{name} has no server")
    assert len(probed_commands) == 1


def test_mcp_check_fails_on_disabled_server(repo, probed_commands):
    run_successfully(repo, "init", "--mcp")
    repo.write({LAUNCHER: None})
    edit_json(
        repo, ".mcp.json", lambda document: document["mcpServers"]["whydone"].update(command="whydone", args=["mcp"])
    )
    edit_json(repo, SETTINGS, lambda settings: settings.update(disabledMcpjsonServers=["whydone"]))
    assert expect_diagnostic(repo, "mcp", "disabledMcpjsonServers") == "Remove whydone from that list."
    edit_json(repo, SETTINGS, lambda settings: settings.update(disabledMcpjsonServers=[]))
    assert list_diagnostics(repo) == []
    assert probed_commands == [["whydone", "mcp"]] * 2


def test_mcp_and_hook_checks_do_not_run_untrusted_commands(repo, tmp_path, probed_commands):
    untrusted_program = create_fake_program(repo.root / "untrusted", f"touch '{tmp_path}/ran'")
    run_successfully(repo, "init", "--yes", "--mcp", "--agent", "codex", "--agent", "copilot")
    lookalike_command = f"{untrusted_program}; (set -- hook session-start; . whydone.sh)"
    replace_text(
        repo,
        ".codex/hooks.json",
        get_hook_handlers(repo, "SessionStart", ".codex/hooks.json")[0]["command"],
        lookalike_command,
    )
    edit_json(
        repo,
        ".github/hooks/whydone.json",
        lambda document: document["hooks"]["sessionStart"][0].update(command=lookalike_command),
    )
    edit_json(
        repo, ".mcp.json", lambda document: document["mcpServers"]["whydone"].update(command=str(untrusted_program))
    )

    diagnostics = list_diagnostics(repo)

    assert [(row["check"], row["status"]) for row in diagnostics] == [("hooks", "failure"), ("mcp", "warning")]
    assert not (tmp_path / "ran").exists()
    assert [command[0] for command in probed_commands] == ["git"]
    apply_fix(repo, diagnostics[1]["fix"])
    assert list_diagnostics(repo) == []
