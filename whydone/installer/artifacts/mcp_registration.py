"""The MCP server entry in each agent's settings, and the permissions for it."""

from pathlib import Path

from whydone.installer.artifacts.agent_hooks import find_hooks_path, has_hooks
from whydone.installer.artifacts.agent_settings import edit_settings, open_settings, sync_items
from whydone.installer.executable import find_executable_path
from whydone.installer.file_reader import FileReader
from whydone.installer.git_exclude import check_modifiable
from whydone.installer.options import HookPolicy, InstallOptions
from whydone.installer.plan import Plan
from whydone.installer.rendering import render_text
from whydone.installer.target import InstallTarget
from whydone.project.agents import AGENTS, Agent

_SERVER_APPROVAL_KEYS = ("enabledMcpjsonServers", "whydone")
_PERMISSION_ITEMS = (_SERVER_APPROVAL_KEYS, ("permissions", "allow", "mcp__whydone"))


def render_server(target: InstallTarget, agent: Agent) -> str:
    return render_text(
        f"shared/{agent.name}/mcp{Path(target.get_agent_paths(agent).mcp).suffix}",
        user_level=not target.project,
        executable_path="" if target.repository else find_executable_path() or "whydone",
    )


def plan_server(plan: Plan, options: InstallOptions) -> None:
    target, answers = plan.target, options.answers
    agents_by_path: dict[Path, Agent] = {}
    for agent in (AGENTS[name] for name in answers.agents if answers.mcp):
        path = target.resolve_path(target.get_agent_paths(agent).mcp)
        if check_modifiable(plan, answers, path, error_hint="Omit --mcp." if options.trust_mcp else ""):
            agents_by_path.setdefault(path, agent)
    for path, agent in agents_by_path.items():
        plan.managed_paths.append(path)
        _register_server(plan, agent, path, force=options.force)
    for agent in (AGENTS[name] for name in sorted(plan.machine_lock.agents)):
        if (
            target.try_resolve_path(target.get_agent_paths(agent).mcp) not in agents_by_path
            and not options.only_missing
        ):
            remove_server(plan, agent, include_unrecorded=False)
        if agent.hooks_are_per_machine and options.hook_policy is not HookPolicy.SKIP:
            is_registered = agent in agents_by_path.values()
            if is_registered and (options.trust_mcp or has_hooks(plan, agent)):
                _add_server_permissions(plan, options, agent)
            elif not is_registered or options.hook_policy is HookPolicy.DECLINE:
                remove_server_permissions(plan, agent)


def remove_server(plan: Plan, agent: Agent, *, include_unrecorded: bool) -> None:
    """Remove the entry that this machine added or, with `include_unrecorded`, one that a teammate's `init` added."""
    path = plan.target.try_resolve_path(plan.target.get_agent_paths(agent).mcp)
    if path is None or not plan.contains_text(path, "whydone"):
        return
    # An entry that machine.lock does not record is managed only if it equals the rendered template.
    is_managed = include_unrecorded and _matches_rendered_server(plan, agent)
    with edit_settings(plan, agent, path) as settings:
        for keys in settings.parse_items(render_server(plan.target, agent)):
            if is_managed or keys in plan.get_added_items(path):
                settings.discard(keys)


def remove_server_permissions(plan: Plan, agent: Agent) -> None:
    path = find_hooks_path(plan.target, agent)
    if path and agent.hooks_are_per_machine and plan.contains_text(path, "whydone"):
        with edit_settings(plan, agent, path) as settings:
            sync_items(settings, {}, plan.get_added_items(path), is_removable=_PERMISSION_ITEMS.__contains__)


def _register_server(plan: Plan, agent: Agent, path: Path, *, force: bool) -> None:
    """Add the entry. The user may have adapted an existing one, such as to a wrapper, so only `force` replaces it."""
    added_items = plan.get_added_items(path)
    # An entry that was written without git has this machine's absolute path, which must be kept current.
    has_absolute_path = not plan.target.repository or bool(plan.target.pre_git_state_directory)
    with edit_settings(plan, agent, path) as settings:
        for keys, value in settings.parse_items(render_server(plan.target, agent)).items():
            is_missing = not settings.has(keys)
            if is_missing:
                added_items.add(keys)
            if force or is_missing or (has_absolute_path and keys in added_items):
                settings.add(keys, value)


def _add_server_permissions(plan: Plan, options: InstallOptions, agent: Agent) -> None:
    """Allow the server's tools in the agent's per-machine settings."""
    target = plan.target
    path = target.get_hooks_target(agent).resolve_path(target.get_agent_paths(agent).hooks)
    if target.is_tracked(path):
        return
    added_items = plan.get_added_items(path)
    # An entry from a clone could run any command, so the agent must still prompt for it.
    is_approved = (options.trust_mcp or _SERVER_APPROVAL_KEYS in added_items) and _matches_rendered_server(plan, agent)
    fragment_text = render_text(f"shared/{agent.name}/mcp-consent.json", user_level=not target.project)
    plan.managed_paths.append(path)
    with edit_settings(plan, agent, path) as settings:
        permissions = settings.parse_items(fragment_text)
        if not is_approved:
            permissions.pop(_SERVER_APPROVAL_KEYS, None)
        sync_items(settings, permissions, added_items, is_removable=_PERMISSION_ITEMS.__contains__)


def _matches_rendered_server(reader: FileReader, agent: Agent) -> bool:
    target = reader.target
    with open_settings(reader, agent, target.resolve_path(target.get_agent_paths(agent).mcp)) as settings:
        rendered_items = settings.parse_items(render_server(target, agent))
        return all(settings.get(keys) == value for keys, value in rendered_items.items())
