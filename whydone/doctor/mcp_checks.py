"""Check that the MCP server is registered with each agent, and that it responds."""

from collections.abc import Callable, Iterator
from functools import cache

from whydone.doctor.diagnostics import Diagnostic, Installation, build_failure, build_success, build_warning, run_check
from whydone.doctor.probes import format_path_fix, probe_server
from whydone.installer.artifacts.agent_settings import open_settings
from whydone.installer.artifacts.effective_settings import find_effective_setting
from whydone.installer.artifacts.mcp_registration import render_server
from whydone.project.agents import Agent

type _Command = tuple[str, ...]

_PATH_LOOKUP_COMMAND = ("whydone", "mcp")  # a team may replace the rendered command with this one


def check_server(installation: Installation) -> Iterator[Diagnostic]:
    run_probe = cache(lambda command: probe_server(list(command), installation.target.root))
    for agent in installation.agents if installation.state.answers.mcp else ():
        yield from run_check(_check_agent_server, installation, agent, run_probe)


def _check_agent_server(
    installation: Installation, agent: Agent, run_probe: Callable[[_Command], str]
) -> Iterator[Diagnostic]:
    target = installation.target
    path = target.resolve_path(target.get_agent_paths(agent).mcp)
    display_path = target.format_path(path)
    with open_settings(installation.reader, agent, path) as settings:
        ((keys, expected_entry),) = settings.parse_items(render_server(target, agent)).items()
        server_entry = settings.get(keys)
    if server_entry is None:
        if not (installation.state.answers.is_private and target.is_tracked(path)):  # private mode skips such a file
            yield installation.build_update_failure(f"{display_path} has no server named whydone.")
        return
    command = _parse_command(server_entry)
    if command not in (_parse_command(expected_entry), _PATH_LOOKUP_COMMAND):
        yield build_warning(
            f"The server command in {display_path} differs from whydone's template, so it was not run.",
            f"If that is unexpected, review it, and restore it with {installation.format_command('update --force')}.",
        )
    elif reason := run_probe(command):
        fix = format_path_fix() if command == _PATH_LOOKUP_COMMAND else f"Run {installation.format_command()}."
        yield build_failure(f"The server in {display_path} does not respond: {reason}.", fix)
    else:
        yield build_success(f"{display_path} responds")
    if agent.disabled_servers_setting and target.project:
        settings_path, disabled_servers = find_effective_setting(target, agent, (agent.disabled_servers_setting,))
        if settings_path and isinstance(disabled_servers, list) and "whydone" in disabled_servers:
            yield build_failure(
                f"`{agent.disabled_servers_setting}` in {target.format_path(settings_path)} "
                f"prevents {agent.title} from starting the server.",
                "Remove whydone from that list.",
            )


def _parse_command(server_entry: object) -> _Command:
    """Return the argv. OpenCode stores it as one list; the other agents store a program and its arguments."""
    values = (server_entry.get("command"), server_entry.get("args", [])) if isinstance(server_entry, dict) else ()
    return tuple(str(argument) for value in values for argument in (value if isinstance(value, list) else [value]))
