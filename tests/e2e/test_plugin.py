"""The plugin in the real Claude Code, Codex and Copilot CLI, installed from a marketplace, with no whydone on PATH."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.conftest import REAL_ENVIRONMENT
from tests.e2e.clients import REPOSITORY, Claude, Client, Codex, Copilot
from tests.e2e.model import ToolCall
from tests.e2e.scenario import (
    DECISION,
    GOTCHA,
    REJECTED_OPTION,
    REMINDER,
    SAVE_ARGUMENTS,
    add_guarded_decision,
    assert_task_result,
    build_save_command_with_json,
    build_task_steps,
    find_skill_command,
    install_whydone,
    read_saved_entry,
)
from tests.installer.support import create_release_repo


@pytest.fixture(scope="module")
def wheelhouse(tmp_path_factory):
    """A directory with the launcher's dependencies, because a client cannot reach the package index."""
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    requirements = project["build-system"]["requires"] + project["project"]["dependencies"]
    wheel_directory = tmp_path_factory.mktemp("wheels")
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-qq", "-w", wheel_directory, *requirements],
        env=REAL_ENVIRONMENT,
        check=True,
    )
    return wheel_directory


@pytest.fixture
def install_plugin(home, sample_project, wheelhouse, tmp_path):
    def install_plugin(client_type):
        python = tmp_path / "python/python3"
        python.parent.mkdir()
        python.symlink_to(sys._base_executable)
        client = client_type(home, sample_project.root, path=[python.parent])
        client.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheelhouse)}
        assert shutil.which("whydone", path=client.env["PATH"]) is None
        marketplace = create_release_repo(tmp_path / "the marketplace").root
        for name in (".claude-plugin", ".codex-plugin", ".github/plugin", "plugin", "skills"):
            shutil.copytree(REPOSITORY / name, marketplace / name)
        client.run_command("plugin", "marketplace", "add", marketplace)
        client.run_command("plugin", "add" if client_type is Codex else "install", "whydone@whydone")
        return client

    return install_plugin


def test_plugin_manifests_pass_strict_validation(home, sample_project):
    for target in (REPOSITORY, REPOSITORY / ".claude-plugin/plugin.json"):
        assert (
            "Validation passed"
            in Claude(home, sample_project.root).run_command("plugin", "validate", "--strict", target).stdout
        )


def test_plugin_logs_and_recalls_with_and_without_project_install(install_plugin, sample_project):
    # A single scenario, because the first step builds a virtual environment, which is slow.
    claude = install_plugin(Claude)
    sample_project.write({"src/payments.py": "RETRY_ON = [503]\n"})

    log_session = claude.run(
        "/whydone:log",
        lambda request: claude.build_shell_call(find_skill_command(request, "status --json")),
        lambda request: claude.build_shell_call(find_skill_command(request, "init --journal-only --mode") + " auto"),
        lambda request: claude.build_shell_call(build_save_command_with_json(find_skill_command(request, "save"))),
        "Logged.",
    )
    assert "hook additional context" not in log_session.requests[0].text  # No journal existed yet.
    assert json.loads(sample_project.read(".whydone/config.json"))["mode"] == "auto"
    assert GOTCHA in read_saved_entry(sample_project)
    assert not (sample_project.root / ".claude").exists()
    sample_project.commit("Stop retrying on 500")

    for prompt, step in [
        (
            "/whydone:recall",
            lambda request: claude.build_shell_call(find_skill_command(request, "recall") + " timeout '$RETRY'"),
        ),
        ("Hello", claude.build_read_call(sample_project.root / "src/payments.py")),
        ("Hello", ToolCall("mcp__plugin_whydone_whydone__search_coding_memory", {"query": "timeout"})),
    ]:
        # A plugin cannot grant permission for its own MCP tools; the user must.
        session = claude.run(prompt, step, "I see.", flags=["--allowedTools", "mcp__plugin_whydone_whydone"])
        assert [request.text.count(DECISION) for request in session.requests] == [0, 1], step

    file = sample_project.root / "src/payments.py"
    plugin_session = claude.run(
        "Go on", claude.build_read_call(file), claude.build_edit_call(file, "503", "502"), "Done.", "Too trivial."
    )
    assert plugin_session.final_context.count(REMINDER) == 1

    add_guarded_decision(sample_project, "20260701-banner", body="", path="src/banner.py")
    banner_file = sample_project.root / "src/banner.py"
    steps = [
        claude.build_read_call(banner_file),
        claude.build_edit_call(banner_file, "COLOUR = 'red'", "COLOUR = 'blink'"),
        "Denied.",
    ]
    denied_session = Client.run(claude, "Hello", *steps)  # `Claude.run` fails on any denial
    assert denied_session.final_context.count(REJECTED_OPTION) > denied_session.requests[1].text.count(REJECTED_OPTION)
    assert "blink" not in banner_file.read_text()

    install_whydone(sample_project, "--mode", "auto")
    combined_session = claude.run(
        "Go on", claude.build_read_call(file), claude.build_edit_call(file, "502", "501"), "Done.", "Too trivial."
    )
    assert len(combined_session.requests) == 4
    assert combined_session.final_context.count(REMINDER) == 1
    assert combined_session.final_context.count(DECISION) == 1
    assert combined_session.final_context.count("SessionStart hook") == 1


@pytest.mark.parametrize("client_type", [Codex, Copilot], ids=lambda client: client.name)
def test_plugin_gives_note_denial_and_reminder_and_saves_entry(install_plugin, sample_project, tmp_path, client_type):
    client = install_plugin(client_type)

    def build_skill_call(arguments):
        """Return a step that runs whydone as the log skill says, from the path that the client gives for the skill."""

        def build_call(request):
            plugin_root = re.findall(r"(/[^:`\n]*)/plugin/skills", request.text)[-1]
            skill_path = Path(plugin_root, "plugin/skills/log/SKILL.md")
            launcher = re.search(r"Run `(.*) status --json`", skill_path.read_text())[1]
            return client.build_shell_call(f"{launcher.replace('PLUGIN', plugin_root)} {arguments}")

        return build_call

    load_steps = [ToolCall("skill", {"skill": "log"})] if client_type is Copilot else []
    init_step = build_skill_call(f"init --journal-only --mode auto --agent {client.name}")
    # The flags replace the user's approvals. Copilot asks before it runs a file outside the project, and `init` writes
    # in .git, which Codex's sandbox makes read-only.
    flags = ["--add-dir", tmp_path / "the marketplace"] if client_type is Copilot else []
    init_flags = flags or ["--sandbox", "danger-full-access"]
    client.run("Start a journal", *load_steps, init_step, "Started.", flags=init_flags)
    assert "## Decision journal" in sample_project.read("AGENTS.md")
    add_guarded_decision(sample_project)

    save_step = build_skill_call(f"save {SAVE_ARGUMENTS}")
    session = client.run("Hello", *build_task_steps(client), *load_steps, save_step, "Logged.", flags=flags)

    assert_task_result(sample_project, session)
