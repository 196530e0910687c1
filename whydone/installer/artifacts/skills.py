"""The SKILL.md files. The user may edit them, so an update is a three-way merge."""

import os
import re
from collections.abc import Container, Iterable
from pathlib import Path

from whydone.errors import WhydoneError
from whydone.git.merge_file import merge_texts
from whydone.git.worktree import find_ignore_rules
from whydone.installer.editors.text_editor import detect_newline
from whydone.installer.file_reader import FileReader
from whydone.installer.git_exclude import build_exclude_pattern, read_exclude_patterns
from whydone.installer.lock_files import InstallLock
from whydone.installer.node_migration import list_node_skills
from whydone.installer.options import Answers, InstallOptions
from whydone.installer.plan import Plan, Stage
from whydone.installer.rendering import render_text
from whydone.installer.target import InstallTarget
from whydone.journal.backup import SKILLS_DIRECTORY_NAME
from whydone.project.agents import AGENTS, SKILL_PREFIXES, SKILLS, list_skill_paths
from whydone.project.managed_files import SKILL_SIGNATURE

_CONFLICT_PATTERN = re.compile(r"^<{7} .*^={7}$.*^>{7} ", re.MULTILINE | re.DOTALL)
_OVERWRITE_HINT = "or overwrite your edits with `whydone update --force`."


def get_merge_path(skill_path: Path) -> Path:
    return skill_path.with_name(skill_path.name + ".merge")


def has_conflict_markers(text: str) -> bool:
    return bool(_CONFLICT_PATTERN.search(text.replace("\r\n", "\n")))


def choose_skill_prefix(
    reader: FileReader, answers: Answers, lock: InstallLock | None, *, can_rename: bool = True
) -> str:
    """Return "whydone-" if the user has their own skill or command named `log` or `recall`.

    With `can_rename`, also if git ignores that name but not the prefixed one, as with a `log/` rule.
    """
    if answers.skill_prefix or answers.journal_only:
        return answers.skill_prefix
    target = reader.target
    managed_paths = [*(lock.skill_texts if lock else ()), *list_node_skills(reader)]
    for directory in {target.get_agent_paths(AGENTS[name]).skills for name in answers.agents}:
        for skill in SKILLS:
            relative_path = f"{directory}/{skill}/SKILL.md"
            command_path = target.try_resolve_path(f"{directory.removesuffix('skills')}commands/{skill}.md")
            path = target.try_resolve_path(relative_path)
            text = path and reader.read_text(path)
            if (
                can_rename
                and not answers.is_private
                and _is_ignored(reader, relative_path)
                and not _is_ignored(reader, f"{directory}/{SKILL_PREFIXES[1]}{skill}/SKILL.md")
            ):
                return SKILL_PREFIXES[1]
            if relative_path in managed_paths or SKILL_SIGNATURE in (text or ""):
                continue
            if path is None or text is not None or (command_path and command_path.exists()):
                return SKILL_PREFIXES[1]
    return ""


def _is_ignored(reader: FileReader, relative_path: str) -> bool:
    """Return True if `git add` would skip the file because of a rule other than private mode's."""
    target, path = reader.target, reader.target.try_resolve_path(relative_path)
    rules = path and target.apply_git_operation(path, lambda git, name: find_ignore_rules(git, [name]))
    if not (path and rules):
        return False
    is_exclude_rule = all(rule.source_path.endswith("info/exclude") for rule in rules.values())
    return not (is_exclude_rule and build_exclude_pattern(target, path) in read_exclude_patterns(reader))


def list_skill_copies(target: InstallTarget, relative_path: str, agent_names: Iterable[str]) -> list[Path]:
    """Return the extra paths of a user-level skill, for the agents whose home directory a variable relocates."""
    return [
        Path(os.path.realpath(Path(home, relative_path)))
        for agent in (AGENTS[name] for name in agent_names)
        if not target.project and relative_path.startswith(agent.user_paths.skills)
        if (home := os.environ.get(agent.skills_home_variable))
    ]


def plan_skills(plan: Plan, options: InstallOptions, desired_files: dict[str, str], lock: InstallLock | None) -> None:
    target, base_texts = plan.target, lock.skill_texts if lock else {}
    # With a symlink such as .claude/skills -> ../.agents/skills, two relative paths resolve to one file.
    relative_paths = {target.resolve_path(relative_path): relative_path for relative_path in desired_files}
    for relative_path in desired_files:
        relative_paths |= dict.fromkeys(list_skill_copies(target, relative_path, options.answers.agents), relative_path)
    for path, relative_path in relative_paths.items():
        plan.managed_paths.append(path)
        new_text = desired_files[relative_path]
        if options.answers.is_private and relative_path in base_texts and plan.read_text(path) is None:
            _restore_skill_edits(plan, options, relative_path, base_texts[relative_path])
        if plan.read_text(path) is None:
            plan.write(path, new_text)
        elif not options.only_missing:
            _update_skill(plan, path, relative_path, new_text, base_texts.get(relative_path), force=options.force)
    if not options.only_missing:
        remove_skills(plan, lock, force=False, retained_paths=relative_paths)


def remove_skills(plan: Plan, lock: InstallLock | None, *, force: bool, retained_paths: Container[Path] = ()) -> None:
    """Remove the unedited skills, and add a notice for each edited one. With `force`, remove those too."""
    relative_paths = {
        path: name
        for name in list_skill_paths()
        for path in (plan.target.try_resolve_path(name), *list_skill_copies(plan.target, name, AGENTS))
    }
    for path, relative_path in relative_paths.items():
        if path is None or path in retained_paths:
            continue
        base_text = lock.skill_texts.get(relative_path) if lock else None
        text = _read_normalized_text(plan, path)
        if base_text is not None:
            plan.prune_empty_parents(path)
        if text is None or SKILL_SIGNATURE not in text:
            continue
        # Stock Copier never deletes files, so an unedited skill may remain after the lock stops listing it.
        if force or text == base_text or text == _render_skill(path.parent.name):
            plan.remove(get_merge_path(path))
            plan.remove(path)
        else:
            plan.managed_paths.append(path)
            display_path = plan.target.format_path(path)
            plan.notices.append(f"{display_path} has your edits, so it was kept. Delete it if you do not need it.")


def _restore_skill_edits(plan: Plan, options: InstallOptions, relative_path: str, base_text: str) -> None:
    """Restore a deleted skill from the private backup if it had edits or, without `restore_skills`, keep a copy."""
    assert plan.target.project
    backup_path = Path(plan.target.project.backup_directory, SKILLS_DIRECTORY_NAME, relative_path)
    if _read_normalized_text(plan, backup_path) in (None, base_text):
        return
    if options.restore_skills:
        plan.write_bytes(plan.target.resolve_path(relative_path), backup_path.read_bytes(), Stage.FILES)
    else:
        plan.notices.append(f"The deleted {relative_path} had edits. It is backed up to {plan.back_up(backup_path)}.")


def _update_skill(
    plan: Plan, path: Path, relative_path: str, new_text: str, base_text: str | None, *, force: bool
) -> None:
    display_path, current_text = plan.target.format_path(path), _read_normalized_text(plan, path) or ""
    is_managed = SKILL_SIGNATURE in current_text or (base_text is not None and "whydone" in current_text)
    is_forced = force and (is_managed or path.parent.name not in SKILLS)
    if current_text == new_text or (current_text == base_text and is_managed):
        _write_preserving_newlines(plan, path, new_text)
        plan.remove(get_merge_path(path))
    elif is_forced or (not is_managed and relative_path in list_node_skills(plan)):
        plan.notices.append(f"{display_path} was replaced. It is backed up to {plan.back_up(path)}.")
        _write_preserving_newlines(plan, path, new_text)
        plan.remove(get_merge_path(path))
    elif not is_managed and base_text is None:
        raise WhydoneError(
            f"{display_path} exists and was not installed by whydone.",
            hint="Move it away, or run `whydone init --force` to replace it.",
        )
    elif not is_managed:
        plan.notices.append(f"{display_path} is now your own skill, so it was kept. Delete it to restore whydone's.")
    elif has_conflict_markers(current_text):
        plan.conflicts.append(f"{display_path} has conflict markers. Resolve them, {_OVERWRITE_HINT}")
    elif base_text is None:
        plan.notices.append(f"{display_path} has edits and no merge base, so it was kept. `--force` replaces it.")
    else:
        _merge_skill(plan, path, current_text, base_text, new_text)


def _merge_skill(plan: Plan, path: Path, current_text: str, base_text: str, new_text: str) -> None:
    """Merge the update into the skill. On a conflict, write the result to the .merge file instead."""
    display_path, merge_path = plan.target.format_path(path), get_merge_path(path)
    hint = f"Resolve {plan.target.format_path(merge_path)} and move it over the skill, {_OVERWRITE_HINT}"
    merged_text = current_text
    if base_text != new_text:
        merged_text = merge_texts({"yours": current_text, "before": base_text, "whydone": new_text})
        if _read_normalized_text(plan, merge_path) not in (None, merged_text):
            raise WhydoneError(f"An earlier update of {display_path} is unfinished.", hint=hint)
    if has_conflict_markers(merged_text):
        _write_preserving_newlines(plan, merge_path, merged_text)
    elif merged_text != current_text:
        _write_preserving_newlines(plan, path, merged_text)
    if plan.read_text(merge_path) is not None:
        plan.managed_paths.append(merge_path)
        plan.conflicts.append(f"Your edits to {display_path} conflict with the update, so it is unchanged. {hint}")


def _render_skill(directory_name: str) -> str | None:
    skill = directory_name.removeprefix(SKILL_PREFIXES[1])
    if skill not in SKILLS:
        return None
    return render_text(f"skills/{skill}.md", skill_prefix=directory_name.removesuffix(skill))


def _read_normalized_text(reader: FileReader, path: Path) -> str | None:
    text = reader.read_text(path)
    return text and text.replace("\r\n", "\n")


def _write_preserving_newlines(plan: Plan, path: Path, text: str) -> None:
    plan.write(path, text.replace("\n", detect_newline(plan.read_text(path) or "")))
