"""The agents' hooks, and the launcher that they run."""

import copy
import json
import platform
import re
import shutil
import site
import sys
from pathlib import Path

import whydone
from whydone.git.context import GLIBC_TUNABLES
from whydone.installer.artifacts.agent_settings import edit_settings, open_settings, sync_items
from whydone.installer.editors.settings_editor import ItemKeys, collect_items
from whydone.installer.executable import find_executable_path
from whydone.installer.file_reader import FileReader
from whydone.installer.git_exclude import check_modifiable
from whydone.installer.lock_files import InstallLock
from whydone.installer.options import Answers, HookPolicy, InstallOptions
from whydone.installer.plan import Plan
from whydone.installer.rendering import render_text
from whydone.installer.target import InstallTarget
from whydone.project.agents import AGENTS, SKILL_PREFIXES, Agent

IS_WINDOWS = sys.platform == "win32"
_PERMISSION_LIST_KEYS = ("permissions", "allow")


def build_shared_agent(agent: Agent) -> Agent:
    """Return `agent` with its committed hooks file in place of the per-machine one, if it has both."""
    if not agent.shared_hooks_path:
        return agent
    project_paths = copy.replace(agent.project_paths, hooks=agent.shared_hooks_path)
    return copy.replace(agent, project_paths=project_paths, hooks_are_per_machine=False)


def select_active_agent(reader: FileReader, answers: Answers, agent: Agent) -> Agent:
    """Return `agent` with the hooks file whose commands run whydone on this machine."""
    uses_launcher = not shutil.which("whydone") and has_hooks(reader, agent)
    return build_shared_agent(agent) if answers.shared_hooks and not uses_launcher else agent


def find_hooks_path(target: InstallTarget, agent: Agent) -> Path | None:
    return target.get_hooks_target(agent).try_resolve_path(target.get_agent_paths(agent).hooks)


def has_hooks(reader: FileReader, agent: Agent) -> bool:
    """Return True if `agent` has whydone's hooks. Their presence is the record of the user's consent."""
    path = find_hooks_path(reader.target, agent)
    if path is None or not reader.contains_text(path, "whydone"):
        return False
    with open_settings(reader, agent, path) as settings:
        return settings.has_hooks()


def render_hooks(target: InstallTarget, answers: Answers, agent: Agent, path: Path) -> str:
    is_per_machine = _is_per_machine_file(target, agent, path)
    executable_path = find_executable_path() if is_per_machine else ""
    # PowerShell cannot source the launcher, so Windows gets the portable command wherever that finds whydone.
    uses_launcher = bool(executable_path) if IS_WINDOWS else is_per_machine
    return render_text(
        f"shared/{agent.name}/hooks{Path(target.get_agent_paths(agent).hooks).suffix}",
        agent=agent.name,
        launcher_path=target.launcher_path.as_posix() if uses_launcher else "",
        executable_path=executable_path,
        powershell_executable=_quote_for_powershell(executable_path) if IS_WINDOWS and uses_launcher else "",
        skill_prefix="whydone:" if answers.journal_only else answers.skill_prefix,  # the plugin's namespace
    )


def render_launcher() -> str:
    package_directory = Path(whydone.__file__).parent
    # Hooks can skip `site` in a virtual environment that has whydone and no other source of packages.
    paths = [*site.getsitepackages(), sys.path[-1]]  # a .pth file appends to `sys.path`
    site_directories = {Path(path).resolve() for path in paths if path != sys.prefix}
    is_self_contained = sys.prefix != sys.base_prefix and site_directories == {package_directory.parent.resolve()}
    return render_text(
        "shared/whydone.sh",
        python_path=Path(sys.executable).as_posix(),
        main_module_path=(package_directory / "__main__.py").as_posix(),
        is_self_contained=is_self_contained,
        glibc_tunables=GLIBC_TUNABLES if platform.libc_ver()[0] == "glibc" else "",
    )


def plan_hooks(plan: Plan, options: InstallOptions, lock: InstallLock | None) -> None:
    answers = options.answers
    for agent in (AGENTS[name] for name in sorted(plan.machine_lock.agents)):
        is_personal = agent.hooks_are_per_machine or answers.is_private or not plan.target.project
        had_hooks = has_hooks(plan, agent)
        if agent.shared_hooks_path and plan.target.project:
            shared_agent = build_shared_agent(agent)
            if answers.shared_hooks and agent.name in answers.agents:
                install_hooks(plan, options, shared_agent)
                # The committed commands search PATH. Where they find whydone, the per-machine hooks are duplicates.
                if has_hooks(plan, shared_agent) and shutil.which("whydone"):
                    remove_hooks(plan, agent)
                    continue
            elif lock and lock.has_shared_hooks:
                had_hooks |= has_hooks(plan, shared_agent)
                remove_hooks(plan, shared_agent)
        if agent.name not in answers.agents:
            if not options.only_missing:
                remove_hooks(plan, agent)
        elif options.hook_policy is HookPolicy.DECLINE and is_personal:
            remove_hooks(plan, agent)
        elif options.hook_policy is HookPolicy.ADD or had_hooks:
            install_hooks(plan, options, agent)
    plan.machine_lock.has_hook_consent = any(has_hooks(plan, AGENTS[name]) for name in answers.agents)


def install_hooks(plan: Plan, options: InstallOptions, agent: Agent) -> None:
    target, answers = plan.target, options.answers
    path = target.get_hooks_target(agent).resolve_path(target.get_agent_paths(agent).hooks)
    error_hint = "Pass --no-hook." if options.hook_policy is HookPolicy.ADD else ""
    if not check_modifiable(plan, answers, path, error_hint=error_hint):
        remove_hooks(plan, agent)
        return
    is_per_machine, is_installed = _is_per_machine_file(target, agent, path), has_hooks(plan, agent)
    if options.is_teammate and not (is_per_machine or is_installed):
        plan.notices.append(
            f"The team has no hooks for {agent.title}. "
            f"`whydone init --yes --agent {agent.name}` adds them to {target.format_path(path)}."
        )
        return
    plan.managed_paths.append(path)
    if is_per_machine or not (is_installed and options.only_missing):
        fragment_text = render_hooks(target, answers, agent, path)
        _record_team_permissions(plan, agent, path)
        with edit_settings(plan, agent, path) as settings:
            settings.set_hooks(fragment_text)
            permissions = settings.parse_items(fragment_text) | _render_extra_permissions(agent)
            sync_items(settings, permissions, plan.get_added_items(path), is_removable=_is_hook_permission)


def remove_hooks(plan: Plan, agent: Agent) -> None:
    path = find_hooks_path(plan.target, agent)
    if path and plan.contains_text(path, "whydone"):
        _record_team_permissions(plan, agent, path)
        with edit_settings(plan, agent, path) as settings:
            sync_items(settings, {}, plan.get_added_items(path), is_removable=_is_hook_permission)
            settings.remove_hooks()


def _quote_for_powershell(text: str) -> str:
    """Return `text` as a literal string. PowerShell also treats typographic single quotes as delimiters."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"


def _render_extra_permissions(agent: Agent) -> dict[ItemKeys, object]:
    return collect_items(json.loads(render_text(agent.permissions_template))) if agent.permissions_template else {}


def _record_team_permissions(plan: Plan, agent: Agent, path: Path) -> None:
    """Record the permissions beside committed hooks as managed, if another machine added them."""
    added_items = plan.get_added_items(path)
    if agent.shared_hooks_path and not (agent.hooks_are_per_machine or added_items) and has_hooks(plan, agent):
        added_items.update(_render_extra_permissions(agent))
        for answers in (Answers(journal_only=True), *(Answers(skill_prefix=prefix) for prefix in SKILL_PREFIXES)):
            added_items.update(collect_items(json.loads(render_hooks(plan.target, answers, agent, path))))


def _is_per_machine_file(target: InstallTarget, agent: Agent, path: Path) -> bool:
    """Return True if the hooks file `path` is never shared, and may therefore contain absolute paths."""
    return not target.project or (agent.hooks_are_per_machine and not target.is_tracked(path))


def _is_hook_permission(keys: ItemKeys) -> bool:
    return keys[:-1] == _PERMISSION_LIST_KEYS and keys[-1].startswith(
        ("Skill(", "Bash(whydone ", "PowerShell(whydone ")
    )
