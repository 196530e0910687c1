"""Build the plan of `init`, `update`, `hide` and `publish`."""

from dataclasses import replace

from packaging.version import Version

from whydone import __version__
from whydone.errors import WhydoneError
from whydone.installer.artifacts.agent_hooks import plan_hooks, render_launcher
from whydone.installer.artifacts.git_hook import plan_git_hook
from whydone.installer.artifacts.instructions import plan_instructions
from whydone.installer.artifacts.journal_config import plan_config, plan_gitignore
from whydone.installer.artifacts.mcp_registration import plan_server
from whydone.installer.artifacts.skills import choose_skill_prefix, plan_skills
from whydone.installer.editors.text_editor import detect_newline
from whydone.installer.lock_files import EMPTY_DIRECTORY, MACHINE_LOCK_FILE_NAME
from whydone.installer.node_migration import remove_node_files
from whydone.installer.options import HookPolicy, InstallOptions
from whydone.installer.plan import Plan, Stage, is_empty_directory
from whydone.installer.private_mode import ensure_journal_can_be_private, exclude_installation, exclude_machine_settings
from whydone.installer.rendering import render_project, select_template_source
from whydone.installer.state import InstallState
from whydone.installer.target import InstallTarget
from whydone.installer.uninstall import list_installable_paths, plan_backup_removal
from whydone.project.agents import AGENTS, list_skill_paths
from whydone.project.discovery import ANSWERS_FILE_NAME, JOURNAL_DIRECTORY_NAME, LOCK_FILE_NAME


def plan_install(target: InstallTarget, state: InstallState, options: InstallOptions) -> Plan:
    """Return the changes that take `target` from `state` to the installation that `options` describes."""
    plan = Plan(target)
    if not (options.only_missing or options.allow_downgrade):
        _reject_downgrade(state)
    if options.answers.is_private:
        ensure_journal_can_be_private(target, state)
    answers = replace(
        options.answers,
        shared_hooks=options.answers.shared_hooks and bool(target.project) and not options.answers.is_private,
        skill_prefix=choose_skill_prefix(plan, options.answers, state.lock, can_rename=not options.only_missing),
        template_source=options.answers.template_source
        if options.only_missing
        else select_template_source(options.answers.template_source),
    )
    options = replace(options, answers=answers)
    manages_hooks = options.hook_policy is not HookPolicy.SKIP
    rendered_files = render_project(answers)
    _initialize_machine_lock(plan, state, options)

    skill_texts = {path: rendered_files[path] for path in list_skill_paths() if path in rendered_files}
    plan_skills(plan, options, skill_texts, state.lock)
    plan_instructions(plan, options, state.lock)
    # The skills and the MCP server also run through the launcher, so it is needed without hooks too.
    if manages_hooks or answers.mcp or options.add_git_hook or not answers.journal_only:
        plan.write(target.launcher_path, render_launcher(), Stage.PREPARE)
    if manages_hooks:
        plan_hooks(plan, options, state.lock)
    plan_server(plan, options)
    plan_git_hook(plan, options)
    if not options.only_missing:
        _plan_metadata(plan, rendered_files)
    remove_node_files(plan, include_lock=not (answers.journal_only or options.only_missing))
    if target.project:
        plan_gitignore(plan, options, rendered_files)
        plan_config(plan, options, rendered_files)
        if answers.is_private:
            exclude_installation(plan)
        else:
            exclude_machine_settings(plan)
            if state.answers.is_private:
                plan_backup_removal(plan)
    plan.write(target.state_directory / MACHINE_LOCK_FILE_NAME, plan.machine_lock.serialize(), Stage.PREPARE)
    if manages_hooks:  # otherwise the hooks still refer to the launcher in that directory
        plan.remove_pre_git_state()
    return plan


def _reject_downgrade(state: InstallState) -> None:
    if state.lock and state.lock.version > Version(__version__):
        raise WhydoneError(
            f"The files were installed by whydone {state.lock.version}, and this is the older version {__version__}.",
            hint="Upgrade whydone, or run `whydone init --force` to downgrade the files.",
        )


def _initialize_machine_lock(plan: Plan, state: InstallState, options: InstallOptions) -> None:
    target = plan.target
    plan.machine_lock.agents |= {*options.answers.agents, *state.installed_agents}
    if plan.is_first_install:
        # A directory that is empty now is the user's. Later it looks the same as one left by an interrupted run.
        paths = list_installable_paths(target, AGENTS, include_git_hook=options.add_git_hook)
        for directory in {parent for path in paths for parent in target.list_prunable_parents(path)}:
            if is_empty_directory(directory):
                plan.get_preexisting_empty(directory).add(EMPTY_DIRECTORY)
    for path in list_installable_paths(target, sorted(plan.machine_lock.agents)):
        plan.prune_empty_parents(path)


def _plan_metadata(plan: Plan, rendered_files: dict[str, str]) -> None:
    for file_name in (LOCK_FILE_NAME, ANSWERS_FILE_NAME):
        path = plan.target.get_metadata_path(file_name)
        newline = detect_newline(plan.read_text(path) or "")
        plan.write(path, rendered_files[f"{JOURNAL_DIRECTORY_NAME}/{file_name}"].replace("\n", newline), Stage.METADATA)
