"""Check that the launcher and the hooks are current, run successfully, and are neither disabled nor duplicated."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from whydone import __version__
from whydone.doctor.client_checks import check_client_version, check_hook_trust
from whydone.doctor.diagnostics import (
    Diagnostic,
    Installation,
    Severity,
    build_failure,
    build_success,
    build_warning,
    run_check,
)
from whydone.doctor.probes import find_program, format_path_fix, probe_hook, run_process
from whydone.installer.artifacts import agent_hooks
from whydone.installer.artifacts.agent_hooks import (
    find_hooks_path,
    has_hooks,
    install_hooks,
    render_hooks,
    render_launcher,
    select_active_agent,
)
from whydone.installer.artifacts.agent_settings import create_editor, open_settings
from whydone.installer.artifacts.effective_settings import find_effective_setting, list_settings_paths
from whydone.installer.executable import find_executable_path
from whydone.installer.file_reader import FileReader
from whydone.installer.target import InstallTarget
from whydone.project.agents import AGENTS, Agent


@dataclass(frozen=True)
class _HookSource:
    """Another file or a plugin from which an agent gets whydone's hooks."""

    name: str
    removal_hint: str
    duplicate_severity: Severity = Severity.WARNING  # a source that also serves other projects may be intended


def check_launcher(installation: Installation) -> Iterator[Diagnostic]:
    target = installation.target
    if not target.launcher_path.exists():
        return  # as in a fresh clone; the hooks then search PATH
    if agent_hooks.IS_WINDOWS and not os.path.exists(find_program("sh")):
        return  # Git for Windows keeps its sh off PATH, and PowerShell does not use the launcher
    display_path = target.format_path(target.launcher_path)
    if not _is_launcher_trusted(installation):
        yield installation.build_update_failure(f"{display_path} was not written by this whydone, so it was not run.")
        return
    # PATH is empty, because the launcher must not depend on the current shell's.
    command = [find_program("sh"), str(target.launcher_path), "--version"]
    version_text = run_process(command, cwd=target.state_directory, PATH="")[0].strip()
    if version_text == f"whydone {__version__}":
        yield build_success(display_path)
    else:
        message = f"{display_path} starts {version_text or 'nothing'}; expected whydone {__version__}."
        yield installation.build_update_failure(message)


def check_hooks(installation: Installation) -> Iterator[Diagnostic]:
    for agent in installation.agents:
        yield from run_check(_check_agent_hooks, installation, agent)
        yield from run_check(check_hook_trust, installation, agent)
        yield from run_check(check_client_version, installation, agent)


def check_disabled_hooks(installation: Installation) -> Iterator[Diagnostic]:
    target = installation.target
    if not target.project:
        return  # the project's check also reads the user-level settings
    if os.environ.get("WHYDONE_HOOKS", "").lower() == "off":
        yield build_failure("WHYDONE_HOOKS=off disables every hook.", "Unset WHYDONE_HOOKS.")
    for agent in installation.agents:
        if agent.disable_hooks_setting:
            keys, disabling_value = agent.disable_hooks_setting
            path, value = find_effective_setting(target, agent, keys)
            if path and value is disabling_value:
                message = f"`{'.'.join(keys)}` in {target.format_path(path)} disables all of {agent.title}'s hooks."
                yield build_failure(message, "Remove that setting.")


def check_duplicate_hooks(installation: Installation) -> Iterator[Diagnostic]:
    target = installation.target
    for agent in installation.agents if target.project else ():
        agent = select_active_agent(installation.reader, installation.state.answers, agent)
        path = find_hooks_path(target, agent)
        if path and has_hooks(installation.reader, agent) and not _is_unread_in_worktree(target, agent):
            for source in _list_other_sources(installation, agent):
                message = (
                    f"{agent.title} runs the hooks twice, from {target.format_path(path)} and from {source.name}. "
                    "Their output is deduplicated, but their run time doubles."
                )
                yield Diagnostic(source.duplicate_severity, message, source.removal_hint)


def _check_agent_hooks(installation: Installation, agent: Agent) -> Iterator[Diagnostic]:
    agent = select_active_agent(installation.reader, installation.state.answers, agent)
    target, path = installation.target, find_hooks_path(installation.target, agent)
    if not (path and has_hooks(installation.reader, agent)):
        yield _check_missing_hooks(installation, agent)
        return
    display_path = target.format_path(path)
    if _is_unread_in_worktree(target, agent):
        if sources := _list_other_sources(installation, agent):
            yield build_success(f"{agent.title} gets them from {sources[0].name}")
        else:
            message = f"On Windows, {agent.title} does not read the main checkout's {display_path} in a worktree."
            yield build_failure(message, f"Run `whydone init --global --yes --agent {agent.name}`.")
        return
    is_private = installation.state.answers.is_private
    if is_private and target.is_tracked(path):
        git_command = shlex.join(["git", "rm", "--cached", os.path.relpath(path)])
        yield build_failure(
            f"The journal is private, but git tracks {display_path}, which has whydone's hooks.",
            f"Untrack the file with `{git_command}`, or remove the hooks from it. Then run `whydone update`.",
        )
        return
    if installation.plan_update(partial(install_hooks, agent=agent)).changes:
        message = f"The hooks or permissions in {display_path} differ from whydone's template."
        yield installation.build_update_failure(message)
        return
    if agent.hooks_are_per_machine and not is_private and target.is_untracked_and_visible(path):
        yield installation.build_update_failure(f"git does not ignore {display_path}, which has this machine's paths.")
    if installation.state.answers.shared_hooks and not agent.hooks_are_per_machine and target.is_ignored(path):
        yield build_warning(
            f"git ignores {display_path}, so teammates get no hooks.", f"Run `git add --force {display_path}`."
        )
    if not _is_launcher_trusted(installation):
        return
    command = _render_session_start_command(installation, agent, path)
    if reason := probe_hook(command):
        message = f"{agent.title}'s hook in {display_path} does not run: {reason}."
        if target.launcher_path.name in command[-1] or (not target.project and command[0] == find_executable_path()):
            yield installation.build_update_failure(message)
        else:
            yield build_failure(message, format_path_fix())
    else:
        yield build_success(f"{display_path} runs." + ("" if agent.hooks_are_per_machine else f" {agent.trust_notice}"))


def _check_missing_hooks(installation: Installation, agent: Agent) -> Diagnostic:
    if installation.state.answers.shared_hooks and agent.shared_hooks_path:
        return installation.build_update_failure(f"The team's hooks are missing from {agent.shared_hooks_path}.")
    if sources := _list_other_sources(installation, agent):
        return build_success(f"{agent.title} gets them from {sources[0].name}")
    fix = f"Run {installation.format_command(f'init --yes --agent {agent.name}')}."
    if installation.state.has_hook_consent and not any(
        map(partial(has_hooks, installation.reader), installation.agents)
    ):
        return build_failure(f"{agent.title}'s hooks were installed on this machine, but are missing.", fix)
    return build_warning(f"{agent.title} has no hooks, so it gets no automatic recall and no reminders.", fix)


def _is_unread_in_worktree(target: InstallTarget, agent: Agent) -> bool:
    return agent_hooks.IS_WINDOWS and target.get_hooks_target(agent).root != target.root


def _is_launcher_trusted(installation: Installation) -> bool:
    """Return False if the launcher is modified and in the project. A clone cannot add a file to .git or the home."""
    target = installation.target
    if target.repository or not target.project:
        return True
    return installation.reader.read_text(target.launcher_path) in (None, render_launcher())


def _render_session_start_command(installation: Installation, agent: Agent, path: Path) -> list[str]:
    """Return the command from whydone's template. The one in `path` may come from a clone, so it is never run."""
    target = installation.target
    settings = create_editor(agent, path, render_hooks(target, installation.state.answers, agent, path), set())
    if shell_commands := settings.list_hook_commands():
        command = next(command for command in shell_commands if "hook session-start" in command)
        if agent_hooks.IS_WINDOWS:
            return [find_program("pwsh", "powershell"), "-NoProfile", "-Command", command]
        return ["sh", "-c", command]
    # A JavaScript plugin runs the executable without a shell.
    executable_path = "" if target.project else find_executable_path()
    return [executable_path or find_program("whydone"), "hook", "session-start", "--agent", agent.name]


def _list_other_sources(installation: Installation, agent: Agent) -> list[_HookSource]:
    target, user_target = installation.target, InstallTarget.discover(user_level=True)
    if not target.project:
        return []
    sources = []
    hooks_path, user_hooks_path = find_hooks_path(target, agent), find_hooks_path(user_target, agent)
    has_shared_hooks = installation.state.answers.shared_hooks and agent.shared_hooks_path
    # With shared hooks, the per-machine ones are active only if the committed commands cannot find whydone.
    for path in (
        () if has_shared_hooks and agent.hooks_are_per_machine else list_settings_paths(target, AGENTS[agent.name])
    ):
        if path not in (hooks_path, user_hooks_path):
            with open_settings(installation.reader, agent, path) as settings:
                if settings.has_hooks():
                    name = target.format_path(path)
                    removal_hint = (
                        "Run `whydone update`." if has_shared_hooks else f"Remove whydone's hooks from {name}."
                    )
                    sources.append(_HookSource(name, removal_hint, Severity.FAILURE))
    if user_hooks_path and user_hooks_path != hooks_path and has_hooks(FileReader(user_target), agent):
        removal_hint = "To keep only this project's hooks, run `whydone uninstall --global`."
        sources.append(_HookSource(user_target.format_path(user_hooks_path), removal_hint))
    if agent.plugin_setting and find_effective_setting(target, agent, agent.plugin_setting)[1] is True:
        sources.append(_HookSource("the plugin", f"Run `{agent.plugin_removal_command}`."))
    return sources
