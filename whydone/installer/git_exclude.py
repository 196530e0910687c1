"""The managed patterns in .git/info/exclude, and the guards that keep private mode from changing tracked files."""

import re
from collections.abc import Container, Iterable
from functools import partial
from pathlib import Path

from whydone.errors import WhydoneError
from whydone.git.worktree import count_staged_matches
from whydone.installer.editors import block_editor
from whydone.installer.file_reader import FileReader
from whydone.installer.options import Answers
from whydone.installer.plan import Plan, Stage
from whydone.installer.target import InstallTarget


def get_exclude_path(target: InstallTarget) -> Path | None:
    return Path(target.repository.common_dir, "info", "exclude").resolve() if target.repository else None


def build_exclude_pattern(target: InstallTarget, path: Path) -> str | None:
    """Return the pattern that matches only `path`, or None if `path` is outside the worktrees."""
    worktree_root = target.find_worktree_root(path)
    if worktree_root is None:
        return None
    escaped_path = re.sub(r"([\\*?\[])", r"\\\1", path.relative_to(worktree_root).as_posix())
    return f"/{escaped_path}/" if path == target.journal_directory else f"/{escaped_path}"


def read_exclude_patterns(reader: FileReader) -> list[str]:
    path = get_exclude_path(reader.target)
    if path is None:
        return []
    with reader.open_for_parsing(path) as text:
        return (block_editor.read_block(text or "", block_editor.SHELL) or "").splitlines()


def set_exclude_patterns(plan: Plan, patterns: Iterable[str | None], stage: Stage) -> None:
    path = get_exclude_path(plan.target)
    if path is None:
        return
    with plan.edit(path, stage) as buffer:
        if body := "\n".join(sorted(set(filter(None, patterns)))):
            buffer.text = block_editor.set_block(buffer.text, block_editor.SHELL, body)
        else:
            buffer.text = block_editor.remove_block(buffer.text, block_editor.SHELL)


def check_modifiable(plan: Plan, answers: Answers, path: Path, *, error_hint: str = "") -> bool:
    """Return False, and add a notice to `plan`, if `path` is tracked and the installation is private.

    With `error_hint`, raise WhydoneError instead. Callers pass it when the user explicitly requested the change.
    """
    if not (answers.is_private and plan.target.is_tracked(path)):
        return True
    reason = f"git tracks {plan.target.format_path(path)}, and private mode changes no tracked file"
    if error_hint:
        raise WhydoneError(f"{reason}.", hint=error_hint)
    plan.notices.append(f"{reason}, so it was skipped.")
    return False


def discard_tracked_changes(plan: Plan, *, retained_paths: Container[Path] = ()) -> list[Path]:
    """Discard the changes to tracked files, except those that revert uncommitted additions by `init`.

    Changes to `retained_paths` are kept. Return the paths whose changes were discarded.
    """
    discarded_paths = []
    for change in plan.changes:
        if change.existed and change.path not in retained_paths and plan.target.is_tracked(change.path):
            staged_count = (
                plan.target.apply_git_operation(change.path, partial(count_staged_matches, word="whydone")) or 0
            )
            if change.path in plan.managed_paths or staged_count > (change.content or b"").count(b"whydone"):
                plan.discard_change(change.path)
                discarded_paths.append(change.path)
    return discarded_paths
