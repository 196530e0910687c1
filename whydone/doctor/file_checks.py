"""Compare the installed files with the lock files and with what `update` would write."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from packaging.version import Version

from whydone import __version__
from whydone.doctor.diagnostics import Diagnostic, Installation, build_failure, build_success, build_warning
from whydone.installer.artifacts.instructions import plan_instructions
from whydone.installer.artifacts.skills import get_merge_path, has_conflict_markers, list_skill_copies
from whydone.installer.editors.block_editor import has_start_marker
from whydone.installer.git_exclude import build_exclude_pattern, read_exclude_patterns
from whydone.installer.install import plan_install
from whydone.installer.node_migration import has_node_install
from whydone.installer.options import InstallOptions
from whydone.installer.private_mode import ensure_journal_can_be_private
from whydone.installer.rendering import render_text
from whydone.installer.state import read_state
from whydone.installer.target import InstallTarget
from whydone.operations.derived_files import RESTORE_HINT, describe_missing_entries
from whydone.project.agents import SKILLS
from whydone.project.discovery import ANSWERS_FILE_NAME, LOCK_FILE_NAME
from whydone.project.managed_files import SKILL_SIGNATURE


def has_metadata(target: InstallTarget) -> bool:
    return any(target.get_metadata_path(name).exists() for name in (ANSWERS_FILE_NAME, LOCK_FILE_NAME))


def check_metadata(target: InstallTarget) -> Iterator[Diagnostic]:
    init_command = "whydone init" if target.project else "whydone init --global"
    if not has_metadata(target):
        message = "The Node whydone set up this project." if has_node_install(target) else "whydone is not set up here."
        yield build_failure(message, f"Run `{init_command}`. It does not change the entries.")
        return
    installation = Installation(target, read_state(target, lenient=True))
    state = installation.state
    for file_name, is_valid in ((ANSWERS_FILE_NAME, state.has_answers), (LOCK_FILE_NAME, state.lock is not None)):
        if not is_valid:
            path = target.get_metadata_path(file_name)
            if (text := installation.reader.read_text(path)) is None:
                reason = "is missing"
            else:
                reason = "has conflict markers" if has_conflict_markers(text) else "is corrupt"
            yield build_failure(
                f"{target.format_path(path)} {reason}.",
                f"Restore it from git, or run `{init_command} --force` with your original options.",
            )
    if state.has_answers and state.lock:
        yield build_success(f"for {', '.join(agent.title for agent in installation.agents)}")


def check_version(installation: Installation) -> Iterator[Diagnostic]:
    assert installation.state.lock
    lock_version = installation.state.lock.version
    message = f"The files were installed by whydone {lock_version}, and this is version {__version__}."
    if installation.is_from_newer_version:
        yield build_failure(message, f"Install whydone {lock_version} or later, from its repository.")
    elif lock_version < Version(__version__):
        yield installation.build_update_failure(message)
    else:
        yield build_success(__version__)


def check_skills(installation: Installation) -> Iterator[Diagnostic]:
    target, answers = installation.target, installation.state.answers
    if answers.journal_only:
        yield build_success("provided by the plugin")
        return
    skill_names = ", ".join(answers.skill_prefix + skill for skill in SKILLS)
    for directory in dict.fromkeys(target.get_agent_paths(agent).skills for agent in installation.agents):
        diagnostics = list(filter(None, (_check_skill(installation, directory, skill) for skill in SKILLS)))
        yield from diagnostics or [build_success(f"{skill_names} in {directory}/")]


def check_instructions(installation: Installation) -> Iterator[Diagnostic]:
    target, plan = installation.target, installation.plan_update(partial(plan_instructions, lock=None))
    for change in plan.changes:
        if change.path not in plan.managed_paths:
            reason = "is not needed"
        else:
            reason = "is outdated" if has_start_marker(installation.reader.read_text(change.path)) else "is missing"
        yield installation.build_update_failure(f"whydone's block in {target.format_path(change.path)} {reason}.")
    if not plan.changes:
        yield build_success(", ".join(map(target.format_path, plan.managed_paths)) or "from the session-start hook")


def check_journal_untracked(installation: Installation) -> list[Diagnostic]:
    """Raise WhydoneError if git tracks a private journal."""
    if installation.state.answers.is_private:
        ensure_journal_can_be_private(installation.target, installation.state)
    return []


def check_private_mode(installation: Installation) -> Iterator[Diagnostic]:
    target, answers = installation.target, installation.state.answers
    if not (answers.is_private and target.project and target.repository):
        return
    plan = plan_install(target, installation.state, InstallOptions(answers, only_missing=True))
    expected_patterns = read_exclude_patterns(plan)
    exposed_paths = [
        target.format_path(path)
        for path in dict.fromkeys([target.journal_directory, *plan.managed_paths])
        if build_exclude_pattern(target, path) in expected_patterns and target.is_untracked_and_visible(path)
    ]
    if exposed_paths:
        message = f"The journal is private, but git does not ignore {', '.join(exposed_paths)}."
        yield installation.build_update_failure(message)
    elif not Path(target.project.backup_directory).is_dir():
        message = "The private journal has no backup, so `git clean -x` would delete it permanently."
        yield installation.build_update_failure(message)
    elif message := describe_missing_entries(target.project):
        yield build_failure(message, RESTORE_HINT)
    else:
        yield build_success("ignored by git, and backed up")


def _check_skill(installation: Installation, directory: str, skill: str) -> Diagnostic | None:
    target, lock, prefix = installation.target, installation.state.lock, installation.state.answers.skill_prefix
    assert lock
    relative_path = f"{directory}/{prefix}{skill}/SKILL.md"
    path = target.resolve_path(relative_path)
    display_path, text = target.format_path(path), installation.reader.read_text(path)
    overwrite_hint = f"or overwrite your edits with {installation.format_command('update --force')}."
    if text is None:
        return installation.build_update_failure(f"{display_path} is missing.")
    for copy_path in list_skill_copies(target, relative_path, installation.state.answers.agents):
        if not copy_path.exists():
            return installation.build_update_failure(f"{target.format_path(copy_path)} is missing.")
    if has_conflict_markers(text):  # stock Copier writes them and exits with 0
        return build_failure(f"{display_path} has conflict markers.", f"Resolve them, {overwrite_hint}")
    if (merge_path := get_merge_path(path)).exists():
        fix = f"Resolve {merge_path.name} and move it over the skill, {overwrite_hint}"
        return build_failure(f"An update of {display_path} is unfinished.", fix)
    if SKILL_SIGNATURE not in text and "whydone" not in text:
        fix = f"To restore that skill, delete the file and run {installation.format_command()}."
        return build_warning(f"{display_path} is not whydone's skill.", fix)
    if lock.skill_texts.get(relative_path) != render_text(f"skills/{skill}.md", skill_prefix=prefix):
        return installation.build_update_failure(f"{display_path} is outdated.")
    return None
