"""Find the Node whydone's plugin and Whyline's MCP server, which duplicate whydone's reminders and tools."""

from collections.abc import Iterator
from pathlib import Path

from whydone.doctor.diagnostics import Diagnostic, Installation, build_failure, build_warning
from whydone.installer.artifacts.agent_settings import open_settings
from whydone.installer.artifacts.effective_settings import find_effective_setting
from whydone.installer.target import InstallTarget
from whydone.project.agents import AGENTS

_PLUGIN_ID = "whydone@whydone"  # the same for both plugins, so only their files tell them apart
_NODE_PLUGIN_FILE = "cli/whydone.mjs"
_WHYLINE_HEADING = "## Whyline Memory"


def check_predecessors(installation: Installation) -> Iterator[Diagnostic]:
    if installation.target.project:  # the project's check also reads the user-level files
        user_target = InstallTarget.discover(user_level=True)
        yield from _check_node_plugins(installation, user_target)
        yield from _check_whyline(installation, user_target)


def _check_node_plugins(installation: Installation, user_target: InstallTarget) -> Iterator[Diagnostic]:
    target, claude, codex = installation.target, AGENTS["claude"], AGENTS["codex"]
    message = "The Node whydone's plugin is enabled in {}, so two Stop hooks remind for the same work."
    if find_effective_setting(target, claude, claude.plugin_setting)[1] is True:
        registry_path = user_target.resolve_path(".claude/plugins/installed_plugins.json")
        with open_settings(installation.reader, claude, registry_path) as registry:
            records = registry.get(("plugins", _PLUGIN_ID))
        for record in records if isinstance(records, list) else ():
            match record:
                case {"installPath": str(directory), "scope": "user" | "project" | "local" as scope} if Path(
                    directory, _NODE_PLUGIN_FILE
                ).is_file() and (scope == "user" or record.get("projectPath") == str(target.root)):
                    fix = f"Run `claude plugin uninstall {_PLUGIN_ID} --scope {scope}`."
                    yield build_failure(message.format(claude.title), fix)
    cache_directory = user_target.resolve_path(".codex/plugins/cache/whydone/whydone")
    has_node_files = any(cache_directory.glob(f"*/{_NODE_PLUGIN_FILE}"))
    if has_node_files and find_effective_setting(target, codex, ("plugins", _PLUGIN_ID, "enabled"))[1] is True:
        yield build_failure(message.format(codex.title), f"Run `codex plugin remove {_PLUGIN_ID}`.")


def _check_whyline(installation: Installation, user_target: InstallTarget) -> Iterator[Diagnostic]:
    target, claude = installation.target, AGENTS["claude"]
    user_path = user_target.try_resolve_path(claude.user_paths.mcp)
    for scope, path, keys in (
        ("project", target.try_resolve_path(claude.project_paths.mcp), ()),
        ("local", user_path, ("projects", str(target.root))),
        ("user", user_path, ()),
    ):
        if path and installation.reader.contains_text(path, '"whyline"'):
            with open_settings(installation.reader, claude, path) as settings:
                has_server = settings.get((*keys, "mcpServers", "whyline")) is not None
            if has_server:
                yield build_warning(
                    f"Whyline's server is in {target.format_path(path)}, so the agent may save there instead.",
                    f"Run `claude mcp remove whyline --scope {scope}`.",
                )
    path = target.try_resolve_path("CLAUDE.md")
    if path and installation.reader.contains_text(path, _WHYLINE_HEADING):
        yield build_warning("CLAUDE.md tells the agent to use Whyline.", f"Delete its `{_WHYLINE_HEADING}` section.")
