"""Resolve an agent's setting across its project and user-level settings files."""

from pathlib import Path

from whydone.installer.artifacts.agent_settings import open_settings
from whydone.installer.file_reader import FileReader
from whydone.installer.target import InstallTarget
from whydone.project.agents import Agent


def list_settings_paths(target: InstallTarget, agent: Agent) -> list[Path]:
    """Return the existing settings files of `agent`, highest precedence first."""
    user_target = InstallTarget.discover(user_level=True)
    paths = [
        (target.get_hooks_target(agent) if path == agent.project_paths.hooks else target).try_resolve_path(path)
        for path in target.get_agent_paths(agent).settings
    ]
    paths += map(user_target.try_resolve_path, agent.user_paths.settings)
    return [path for path in dict.fromkeys(paths) if path and path.is_file()]


def find_effective_setting(target: InstallTarget, agent: Agent, keys: tuple[str, ...]) -> tuple[Path | None, object]:
    """Return (file, value) for the value at `keys` that `agent` uses, or (None, None) if no file sets it."""
    for path in list_settings_paths(target, agent):
        with open_settings(FileReader(target), agent, path) as settings:
            if (value := settings.get(keys)) is not None:
                return path, value
    return None, None
