"""The block in CLAUDE.md, AGENTS.md or a similar file that tells an agent when to recall and when to log."""

import os
import re
from collections.abc import Container
from pathlib import Path

from whydone.installer.artifacts.instruction_files import Placement, list_configured_names, select_placements
from whydone.installer.editors.block_editor import MARKDOWN, has_start_marker, read_block, remove_block, set_block
from whydone.installer.git_exclude import check_modifiable
from whydone.installer.lock_files import InstallLock
from whydone.installer.options import Answers, InstallOptions
from whydone.installer.plan import Plan
from whydone.installer.rendering import render_text
from whydone.installer.target import InstallTarget
from whydone.project.agents import AGENTS, SKILL_PREFIXES

_NODE_PRIVATE_INSTRUCTIONS_PATH = "CLAUDE.local.md"
_REFERENCE_FORMAT = "Before you start, read `{}` and follow its rules.\n\n"
_REFERENCE_PATTERN = re.compile(r"\ABefore you start, read `([^`\n]+)` and follow its rules\.\n\n|\A@[\w./]+\Z")


def plan_instructions(plan: Plan, options: InstallOptions, lock: InstallLock | None) -> None:
    target, answers = plan.target, options.answers
    body = _render_block(target, answers.skill_prefix, answers.template_source)
    placements = _select_placements(plan, answers)
    desired_paths = [path for path in placements if check_modifiable(plan, answers, path)]
    if options.is_teammate and any(has_start_marker(plan.read_text(path)) for path in _list_candidate_paths(target)):
        return
    for path in desired_paths:
        plan.managed_paths.append(path)
        with plan.edit(path, header=_render_header(path)) as buffer:
            current_body = read_block(buffer.text, MARKDOWN)
            placement = _merge_reference(target, placements[path], current_body)
            if current_body is None or not options.only_missing:
                _back_up_edited_block(plan, path, current_body, lock)
                buffer.text = set_block(buffer.text, MARKDOWN, _format_body(body, placement))
    if not options.only_missing:
        remove_instructions(plan, lock, retained_paths=desired_paths)


def remove_instructions(plan: Plan, lock: InstallLock | None, *, retained_paths: Container[Path] = ()) -> None:
    for path in _list_candidate_paths(plan.target):
        if path not in retained_paths and plan.contains_text(path, "whydone:"):
            with plan.edit(path, header=_render_header(path)) as buffer:
                _back_up_edited_block(plan, path, read_block(buffer.text, MARKDOWN), lock)
                buffer.text = remove_block(buffer.text, MARKDOWN)


def _select_placements(plan: Plan, answers: Answers) -> dict[Path, Placement]:
    agents = [AGENTS[name] for name in answers.agents]
    if not answers.is_private:
        return select_placements(plan, agents)
    relative_paths = filter(None, (agent.private_instructions for agent in agents))
    return dict.fromkeys(map(plan.target.resolve_path, relative_paths), Placement())


def _merge_reference(target: InstallTarget, placement: Placement, current_body: str | None) -> Placement:
    """Keep the reference to a shadowed file while that file exists, even after the user adds text beside the block."""
    match = _REFERENCE_PATTERN.match(current_body or "")
    if placement == Placement() and match and match[1] and os.path.isfile(target.root / match[1].removeprefix("~/")):
        return Placement(shadowed_name=match[1])
    return placement


def _format_body(instructions: str, placement: Placement) -> str:
    if placement.imported_name:
        return f"@{placement.imported_name}"
    if placement.shadowed_name:
        return _REFERENCE_FORMAT.format(placement.shadowed_name) + instructions
    return instructions


def _list_candidate_paths(target: InstallTarget) -> list[Path]:
    """Return every file that may contain the block."""
    relative_paths = [path for agent in AGENTS.values() for path in target.get_agent_paths(agent).instructions]
    for agent in AGENTS.values():
        for keys in (agent.instructions_setting, agent.fallback_instructions_setting):
            relative_paths += list_configured_names(target, agent, keys)
    if target.project:
        relative_paths.append(_NODE_PRIVATE_INSTRUCTIONS_PATH)
        relative_paths += filter(None, (agent.private_instructions for agent in AGENTS.values()))
    return list(dict.fromkeys(filter(None, map(target.try_resolve_path, dict.fromkeys(relative_paths)))))


def _back_up_edited_block(plan: Plan, path: Path, body: str | None, lock: InstallLock | None) -> None:
    body = _REFERENCE_PATTERN.sub("", body or "")
    rendered_bodies = (_render_block(plan.target, prefix).strip() for prefix in SKILL_PREFIXES)
    if body and lock and body != lock.instruction_block and body not in rendered_bodies:
        display_path = plan.target.format_path(path)
        plan.notices.append(f"The block in {display_path} had edits. The file is backed up to {plan.back_up(path)}.")


def _render_block(target: InstallTarget, skill_prefix: str, template_source: str = "") -> str:
    return render_text(
        "shared/instructions.md",
        skill_prefix=skill_prefix,
        template_source=template_source,
        user_level=not target.project,
    )


def _render_header(path: Path) -> str:
    return render_text("shared/header.mdc") if path.suffix == ".mdc" else ""
