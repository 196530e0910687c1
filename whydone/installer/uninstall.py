"""Build the plan of `uninstall`, including an archive of the files that git cannot restore."""

import io
import zipfile
from collections.abc import Iterable
from functools import partial
from hashlib import sha256
from pathlib import Path

from whydone.git.worktree import list_uncommitted_files
from whydone.index import database
from whydone.installer import git_exclude
from whydone.installer.artifacts.agent_hooks import build_shared_agent, find_hooks_path, remove_hooks
from whydone.installer.artifacts.git_hook import get_post_commit_path, remove_git_hook
from whydone.installer.artifacts.instructions import remove_instructions
from whydone.installer.artifacts.mcp_registration import remove_server, remove_server_permissions
from whydone.installer.artifacts.skills import list_skill_copies, remove_skills
from whydone.installer.lock_files import MACHINE_LOCK_FILE_NAME, InstallLock
from whydone.installer.node_migration import list_node_skills, remove_node_files
from whydone.installer.plan import REPLACED_DIRECTORY_NAME, Plan, Stage
from whydone.installer.state import InstallState
from whydone.installer.target import InstallTarget
from whydone.journal import backup
from whydone.operations import derived_files
from whydone.project.agents import AGENTS, list_skill_paths
from whydone.project.discovery import (
    ANSWERS_FILE_NAME,
    JOURNAL_DIRECTORY_NAME,
    LOCAL_STATE_DIRECTORY_NAME,
    LOCK_FILE_NAME,
    OWNER_FILE_NAME,
    get_user_state_directory,
)

_GENERATED_NAMES = {
    *backup.METADATA_FILE_NAMES,
    backup.MISSING_LIST_FILE_NAME,
    backup.SKILLS_DIRECTORY_NAME,
    OWNER_FILE_NAME,
    derived_files.INDEX_FILE_NAME,
    derived_files.MANIFEST_FILE_NAME,
    database.CACHE_DIRECTORY_NAME,
    LOCAL_STATE_DIRECTORY_NAME,
}


def plan_uninstall(target: InstallTarget, state: InstallState, *, purge: bool, force: bool) -> Plan:
    plan = Plan(target)
    for path in list_installable_paths(target, sorted(plan.machine_lock.agents.union(state.installed_agents))):
        plan.prune_empty_parents(path)
    _remove_artifacts(plan, state.lock, force=force, include_unrecorded_servers=state.answers.mcp)
    for path in filter(None, map(target.try_resolve_path, list_node_skills(plan))):
        if path not in plan.managed_paths and plan.read_text(path) is not None:
            plan.notices.append(f"{target.format_path(path)} belongs to the Node whydone. `whydone init` migrates it.")
    remove_node_files(plan, include_lock=False)
    for path in (target.launcher_path, *map(target.get_metadata_path, (ANSWERS_FILE_NAME, LOCK_FILE_NAME))):
        plan.remove(path, Stage.METADATA)
    if state.answers.is_private:
        # The user may have committed a settings file after this machine's `init` added to it.
        edited_paths = [change.path for change in plan.changes if plan.get_added_items(change.path)]
        for path in git_exclude.discard_tracked_changes(plan, retained_paths=edited_paths):
            plan.notices.append(f"git tracks {target.format_path(path)}, so whydone's lines in it were kept.")
    if purge:
        _plan_purge(plan, should_archive=not force)
    else:
        git_exclude.set_exclude_patterns(plan, _list_retained_patterns(plan, state), Stage.METADATA)
        plan.remove(target.state_directory / MACHINE_LOCK_FILE_NAME, Stage.CLEANUP)
        plan.remove_pre_git_state()
    return plan


def plan_machine_uninstall(target: InstallTarget, state: InstallState) -> Plan:
    """Remove the hooks and the launcher of this machine, and change no file that the team shares."""
    plan = Plan(target)
    for agent in AGENTS.values():
        path = find_hooks_path(target, agent)
        if path and (agent.hooks_are_per_machine or state.answers.is_private) and not target.is_tracked(path):
            remove_server_permissions(plan, agent)
            remove_hooks(plan, agent)
    # core.hooksPath can name a directory in the worktree, which the team shares.
    has_git_hook = plan.machine_lock.has_git_hook and target.repository
    if has_git_hook and (state.answers.is_private or not target.find_worktree_root(get_post_commit_path(target))):
        remove_git_hook(plan)
        plan.machine_lock.has_git_hook = False
    plan.remove(target.launcher_path, Stage.METADATA)
    removed_patterns = [
        git_exclude.build_exclude_pattern(target, change.path) for change in plan.changes if change.content is None
    ]
    patterns = [pattern for pattern in git_exclude.read_exclude_patterns(plan) if pattern not in removed_patterns]
    git_exclude.set_exclude_patterns(plan, patterns, Stage.METADATA)
    if not plan.is_first_install:  # machine.lock stays, because it also records the edits to shared files
        plan.machine_lock.has_hook_consent = False
        plan.write(target.state_directory / MACHINE_LOCK_FILE_NAME, plan.machine_lock.serialize(), Stage.CLEANUP)
    return plan


def _remove_artifacts(plan: Plan, lock: InstallLock | None, *, force: bool, include_unrecorded_servers: bool) -> None:
    """Remove the managed content from the files of every agent, including agents that the answers do not list."""
    for agent in AGENTS.values():
        remove_server_permissions(plan, agent)
        remove_hooks(plan, agent)
        if agent.shared_hooks_path and lock and lock.has_shared_hooks:
            remove_hooks(plan, build_shared_agent(agent))
        remove_server(plan, agent, include_unrecorded=include_unrecorded_servers)
    remove_git_hook(plan)
    remove_instructions(plan, lock)
    remove_skills(plan, lock, force=force)


def plan_backup_removal(plan: Plan) -> None:
    """Remove a published journal's backup. Archive the files that differ, because a pull may have overwritten them."""
    assert plan.target.project
    _plan_archive(plan, _list_backup_only_files(plan.target), "the private files that were deleted or overwritten")
    plan.remove(Path(plan.target.project.backup_directory), Stage.CLEANUP)


def list_installable_paths(
    target: InstallTarget, agent_names: Iterable[str], *, include_git_hook: bool = False
) -> list[Path]:
    """Return every path that an installation for `agent_names` may write."""
    paths = [git_exclude.get_exclude_path(target), get_post_commit_path(target) if include_git_hook else None]
    relative_paths: list[str] = []
    for agent in (AGENTS[name] for name in agent_names):
        agent_paths = target.get_agent_paths(agent)
        relative_paths += [path for path in list_skill_paths() if path.startswith(agent_paths.skills)]
        paths += [path for name in list_skill_paths() for path in list_skill_copies(target, name, [agent.name])]
        relative_paths += [*agent_paths.instructions, agent_paths.mcp]
        if agent.private_instructions and target.project:
            relative_paths.append(agent.private_instructions)
        paths.append(find_hooks_path(target, agent))
    return list(filter(None, [*paths, *map(target.try_resolve_path, dict.fromkeys(relative_paths))]))


def list_user_files(directory: Path) -> dict[str, Path]:
    """Return the regular files in a journal or its backup that whydone did not generate, by relative path."""
    children = (
        path for path in sorted(directory.glob("*")) if not (path.name in _GENERATED_NAMES or path.is_symlink())
    )
    paths = (path for child in children for path in (child, *sorted(child.rglob("*"))))
    return {path.relative_to(directory).as_posix(): path for path in paths if path.is_file() and not path.is_symlink()}


def _list_retained_patterns(plan: Plan, state: InstallState) -> list[str | None]:
    """Return the exclude patterns of what remains: edited skills, settings with user content, a private journal."""
    target, current_patterns = plan.target, git_exclude.read_exclude_patterns(plan)
    remaining_paths = (path for path in list_installable_paths(target, AGENTS) if plan.read_text(path) is not None)
    patterns = [git_exclude.build_exclude_pattern(target, path) for path in remaining_paths]
    patterns = [pattern for pattern in patterns if pattern in current_patterns]
    if state.answers.is_private:
        patterns.append(git_exclude.build_exclude_pattern(target, target.journal_directory))
    return patterns


def _plan_purge(plan: Plan, *, should_archive: bool) -> None:
    target = plan.target
    if should_archive:
        files = _list_uncommitted_journal_files(target) | _list_backup_only_files(target) if target.project else {}
        _plan_archive(
            plan, files | _list_replaced_files(plan) | _list_drafts(target), "the files that git cannot restore"
        )
    if target.project:
        plan.remove(target.resolve_path(JOURNAL_DIRECTORY_NAME), Stage.METADATA)
    git_exclude.set_exclude_patterns(plan, [], Stage.METADATA)
    plan.remove(target.state_directory, Stage.CLEANUP)


def _list_uncommitted_journal_files(target: InstallTarget) -> dict[str, Path]:
    journal_directory = target.resolve_path(JOURNAL_DIRECTORY_NAME)
    files = list_user_files(journal_directory)
    worktree_root = target.find_worktree_root(journal_directory)
    if worktree_root is None or not target.is_tracked(journal_directory):
        return files
    relative_paths = (
        target.apply_git_operation(journal_directory, partial(list_uncommitted_files, with_ignored=True)) or ()
    )
    uncommitted_paths = {worktree_root / path for path in relative_paths}
    return {name: path for name, path in files.items() if path in uncommitted_paths}


def _list_backup_only_files(target: InstallTarget) -> dict[str, Path]:
    assert target.project
    contents = {name: path.read_bytes() for name, path in list_user_files(target.journal_directory).items()}
    backup_files = list_user_files(Path(target.project.backup_directory))
    return {f"backup/{name}": path for name, path in backup_files.items() if contents.get(name) != path.read_bytes()}


def _list_replaced_files(plan: Plan) -> dict[str, Path]:
    """Return the copies that `Plan.back_up` made, including those staged in `plan`."""
    directory = plan.target.state_directory / REPLACED_DIRECTORY_NAME
    paths = [*directory.glob("*"), *(change.path for change in plan.changes if change.path.parent == directory)]
    return {f"{REPLACED_DIRECTORY_NAME}/{path.name}": path for path in sorted(paths)}


def _list_drafts(target: InstallTarget) -> dict[str, Path]:
    """Return the rejected edits that `whydone edit` kept."""
    drafts = list_user_files(target.state_directory / backup.DRAFTS_DIRECTORY_NAME)
    return {f"{backup.DRAFTS_DIRECTORY_NAME}/{name}": path for name, path in drafts.items()}


def _plan_archive(plan: Plan, paths_by_name: dict[str, Path], description: str) -> None:
    if not paths_by_name:
        return
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, path in paths_by_name.items():
            archive.writestr(zipfile.ZipInfo(name), plan.read_bytes(path) or b"", zipfile.ZIP_DEFLATED)
    archive_name = f"{plan.target.root.name}-{sha256(buffer.getvalue()).hexdigest()[:8]}.zip"
    archive_path = Path(get_user_state_directory(), "archives", archive_name)
    plan.write_bytes(archive_path, buffer.getvalue(), Stage.PREPARE, mode=0o600)
    plan.notices.append(f"Archive of {description}: {archive_path}")
