"""Check that the installed files take effect: that git runs or shares them, and that the agents load them."""

import os
import shutil
from collections.abc import Iterator
from functools import partial

from whydone.doctor.diagnostics import Diagnostic, Installation, build_failure, build_success, build_warning
from whydone.doctor.probes import format_path_fix
from whydone.installer.artifacts import git_hook
from whydone.installer.artifacts.effective_settings import find_effective_setting
from whydone.installer.artifacts.instruction_files import list_configured_names
from whydone.installer.artifacts.instructions import plan_instructions
from whydone.installer.artifacts.skills import choose_skill_prefix
from whydone.installer.editors.block_editor import has_start_marker
from whydone.installer.plan import Plan
from whydone.installer.shell_command import format_shell_command


def check_git_hook(installation: Installation) -> Iterator[Diagnostic]:
    target, reader = installation.target, installation.reader
    if not Plan(target).machine_lock.has_git_hook:
        return
    path = git_hook.get_post_commit_path(target)
    display_path, plan = target.format_path(path), installation.plan_update(git_hook.plan_git_hook)
    if reason := git_hook.describe_unusable_hook(target, path):
        if not (reader.contains_text(path, "whydone hook commit") or has_start_marker(reader.read_text(path))):
            yield build_warning(f"The reminder does not run: {reason}", f"Add `whydone hook commit` to {path}.")
    elif not plan.machine_lock.has_git_hook:
        yield build_warning(f"whydone's block in {display_path} was deleted.", "Run `whydone init --git-hook`.")
    elif path not in plan.managed_paths:
        return  # private mode skips a tracked hook
    elif plan.changes:
        reason = "is outdated" if has_start_marker(reader.read_text(path)) else "is missing"
        yield installation.build_update_failure(f"whydone's block in {display_path} {reason}.")
    elif not (active_path := git_hook.get_active_hook_path(target)).exists():
        message = f"{target.format_path(active_path)} is missing, so git does not run {display_path}."
        yield build_failure(message, "Reinstall your hook manager's hooks.")
    elif not os.access(active_path, os.X_OK):
        message = f"{target.format_path(active_path)} is not executable, so git does not run it."
        yield build_failure(message, f"Run `{format_shell_command('chmod', '+x', os.path.relpath(active_path))}`.")
    elif target.find_worktree_root(path) and not shutil.which("whydone"):
        yield build_failure(f"{display_path} does not find whydone on PATH.", format_path_fix())
    else:
        yield build_success(display_path)


def check_ignored_skills(installation: Installation) -> Iterator[Diagnostic]:
    target, answers, lock = installation.target, installation.state.answers, installation.state.lock
    if answers.is_private or not (lock and target.repository):
        return
    paths = dict.fromkeys(filter(target.is_ignored, map(target.resolve_path, lock.skill_texts)))
    if paths:
        message = f"git ignores {', '.join(map(target.format_path, paths))}, so a clone lacks that."
        if choose_skill_prefix(installation.reader, answers, lock) != answers.skill_prefix:
            yield build_warning(message, "Run `whydone update`, which renames the skills.")
        else:
            command = format_shell_command("git", "add", "--force", *map(os.path.relpath, paths))
            yield build_warning(message, f"Run `{command}`.")


def check_instructions_loaded(installation: Installation) -> Iterator[Diagnostic]:
    target, reader = installation.target, installation.reader
    if installation.state.answers.is_private or not target.project:
        return
    managed_paths = installation.plan_update(partial(plan_instructions, lock=None)).managed_paths
    for agent in installation.agents:
        if agent.instructions_setting and not list_configured_names(target, agent, agent.instructions_setting):
            settings_path, names = find_effective_setting(target, agent, agent.instructions_setting)
            if settings_path and names:
                yield build_failure(
                    f"`{'.'.join(agent.instructions_setting)}` in {target.format_path(settings_path)} names no "
                    f"Markdown file in the project, so {agent.title} does not load whydone's block.",
                    f"Add {agent.project_paths.instructions[0]} to it.",
                )
        if not agent.instructions_limit_setting:
            continue
        key, default_bytes = agent.instructions_limit_setting
        settings_path, limit_bytes = find_effective_setting(target, agent, (key,))
        limit_bytes = limit_bytes if isinstance(limit_bytes, int) else default_bytes
        fallback_names = list_configured_names(target, agent, agent.fallback_instructions_setting)
        names = filter(None, (agent.project_paths.override_instructions, *agent.project_paths.instructions))
        paths = filter(None, map(target.try_resolve_path, (*names, *fallback_names)))
        path = next((path for path in paths if path in managed_paths), None)
        if path and (end_offset := (reader.read_bytes(path) or b"").rfind(b"<!-- whydone:end")) > limit_bytes:
            settings_name = target.format_path(settings_path) if settings_path else agent.project_paths.settings[0]
            yield build_failure(
                f"{agent.title} loads only the first {limit_bytes:,} bytes of {target.format_path(path)}, "
                "which cuts off whydone's block.",
                f"Set `{key} = {end_offset * 2}` at the top of {settings_name}.",
            )
