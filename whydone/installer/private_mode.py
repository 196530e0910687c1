"""Exclude an installation from git, and check the preconditions for entering and leaving private mode."""

import os
import shutil
import tempfile
from pathlib import Path

from whydone.errors import WhydoneError
from whydone.git.context import GitContext
from whydone.git.repository import Repository
from whydone.git.worktree import find_ignore_rules
from whydone.installer.artifacts.agent_hooks import find_hooks_path
from whydone.installer.git_exclude import (
    build_exclude_pattern,
    discard_tracked_changes,
    read_exclude_patterns,
    set_exclude_patterns,
)
from whydone.installer.plan import Plan, Stage
from whydone.installer.state import InstallState
from whydone.installer.target import InstallTarget
from whydone.installer.uninstall import list_user_files
from whydone.journal.entry import is_entry_name
from whydone.journal.redaction import find_secrets
from whydone.operations.validate_journal import validate_journal
from whydone.project.agents import AGENTS
from whydone.project.config import CONFIG_FILE_NAME
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project
from whydone.text import get_line_number, truncate_text


def ensure_no_secrets(project: Project) -> None:
    """Raise WhydoneError if a journal file contains a secret, or an entry cannot be parsed and so cannot be checked."""
    locations = [
        f"{Path(result.file).name}:{issue.line} ({issue.code})"
        for result in validate_journal(project)
        for issue in result.errors
        if issue.code in ("SECRET_FOUND", "PARSE_ERROR")
    ]
    for name, path in list_user_files(Path(project.journal_directory)).items():
        if "/" in name or not is_entry_name(name):
            text = path.read_bytes().decode(errors="replace")
            for secret in find_secrets(text)[:1]:
                locations.append(f"{name}:{get_line_number(text, secret.start)} ({secret.kind})")
    if locations:
        raise WhydoneError(
            f"Cannot publish the journal, because it may contain secrets: {truncate_text(', '.join(locations), 300)}.",
            hint="Remove them; `whydone validate` prints the details for entries.",
        )


def ensure_journal_can_be_private(target: InstallTarget, state: InstallState) -> None:
    is_tracked, repository = target.is_tracked(target.journal_directory), target.repository
    if is_tracked and state.answers.is_private:
        raise WhydoneError(
            f"The journal is private, but git now tracks files in {JOURNAL_DIRECTORY_NAME}/.",
            hint="Move any entry that you do not want to share out of it, then run `whydone publish`.",
        )
    if is_tracked:
        raise WhydoneError(
            f"Cannot make the journal private: {JOURNAL_DIRECTORY_NAME}/ is tracked by git.",
            hint=f"To remove it for the whole team, run `git rm -r --cached {JOURNAL_DIRECTORY_NAME}`, commit, and "
            "retry. It remains in the git history.",
        )
    if repository and not state.answers.is_private and target.worktree_root != Path(repository.main_root):
        raise WhydoneError(
            f"A private journal is shared by all worktrees, so it must be in {repository.main_root}.",
            hint=f"Run `whydone uninstall`, move {JOURNAL_DIRECTORY_NAME}/ there, then run `whydone init --local`.",
        )
    for root in _list_worktree_roots(repository) if repository and not state.answers.is_private else ():
        other_directory = root / target.journal_directory.relative_to(target.worktree_root)
        if root != target.worktree_root and other_directory.is_dir():
            raise WhydoneError(
                f"Cannot make the journal private: git would also ignore {other_directory}, in another worktree.",
                hint="Keep a private journal in a separate clone, or remove that worktree.",
            )


def exclude_machine_settings(plan: Plan) -> None:
    """Exclude only the per-machine settings files from git."""
    target, current_patterns, patterns = plan.target, read_exclude_patterns(plan), []
    for path in (find_hooks_path(target, agent) for agent in AGENTS.values() if agent.hooks_are_per_machine):
        if path and plan.read_text(path) is not None:
            pattern = build_exclude_pattern(target, path)
            if (path in plan.managed_paths or pattern in current_patterns) and not target.is_tracked(path):
                patterns.append(pattern)
    set_exclude_patterns(plan, patterns, Stage.PREPARE)


def exclude_installation(plan: Plan) -> None:
    """Exclude the journal and the installed files from git."""
    target = plan.target
    discard_tracked_changes(plan)
    paths = [target.journal_directory]
    for path in (path for path in dict.fromkeys(plan.managed_paths) if not target.is_tracked(path)):
        paths.append(path)
        if path.suffix in (".json", ".toml") and target.is_untracked_and_visible(path):
            plan.notices.append(
                f"git now ignores the untracked {target.format_path(path)}, which has private settings."
            )
    _verify_exclude_patterns(target, paths)
    patterns = [build_exclude_pattern(target, path) for path in paths]
    # An excluded file stays excluded while it exists, even if it now has only the user's content.
    for pattern in read_exclude_patterns(plan):
        path = target.worktree_root / pattern.lstrip("/")
        if path.is_dir() or plan.read_text(path) is not None:
            patterns.append(pattern)
    set_exclude_patterns(plan, patterns, Stage.PREPARE)


def _list_worktree_roots(repository: Repository) -> list[Path]:
    """Return the roots of the linked worktrees. Each `gitdir` file has the path of a worktree's `.git` file."""
    link_paths = sorted(Path(repository.common_dir).glob("worktrees/*/gitdir"))
    return [(path.parent / os.fsdecode(path.read_bytes()).rstrip("\n")).resolve().parent for path in link_paths]


def _verify_exclude_patterns(target: InstallTarget, paths: list[Path]) -> None:
    """Raise WhydoneError unless git would ignore `paths`: a `!pattern` in a .gitignore overrides the exclude file."""
    worktree_root, journal_directory = target.find_worktree_root(target.root), target.journal_directory
    if not worktree_root or not shutil.which("git"):
        return
    sample_paths = [journal_directory / "entry.md", journal_directory / CONFIG_FILE_NAME]
    sample_paths += [path for path in paths if path != journal_directory]
    relative_paths = [
        path.relative_to(worktree_root).as_posix()
        for path in sample_paths
        if target.find_worktree_root(path) == worktree_root
    ]
    with tempfile.TemporaryDirectory() as temporary_directory:
        exclude_path = Path(temporary_directory, "exclude")
        exclude_path.write_bytes(os.fsencode("\n".join(build_exclude_pattern(target, path) or "" for path in paths)))
        rules_by_path = find_ignore_rules(GitContext(worktree_root), relative_paths, excludes_file=str(exclude_path))
    for relative_path in relative_paths:
        if relative_path not in rules_by_path:
            raise WhydoneError(
                f"Private mode cannot exclude {relative_path}: a `!` pattern in a .gitignore re-includes it.",
                hint="Narrow that pattern, or keep the journal committed.",
            )
