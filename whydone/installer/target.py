"""The target of an installation: a project or the user's home. It resolves every path that the installer accesses."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePosixPath

from whydone.errors import WhydoneError
from whydone.filesystem import is_within
from whydone.git.context import GitContext
from whydone.git.repository import Repository
from whydone.git.worktree import list_tracked_files, list_untracked_files
from whydone.installer.lock_files import MACHINE_LOCK_FILE_NAME
from whydone.project.agents import RELOCATABLE_HOME_PATHS, Agent, AgentPaths
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, LOCAL_STATE_DIRECTORY_NAME, Project, discover_project

_LOCAL_STATE_PATH = f"{JOURNAL_DIRECTORY_NAME}/{LOCAL_STATE_DIRECTORY_NAME}"


@dataclass(frozen=True)
class InstallTarget:
    root: Path
    project: Project | None  # None for the user-level installation

    @classmethod
    def discover(cls, *, user_level: bool = False, private: bool = False) -> InstallTarget:
        """Return the user's home if `user_level`, else the project that contains the working directory."""
        if user_level:
            return cls(Path.home(), None)
        project = discover_project()
        if repository := project.repository:  # all worktrees share one private journal
            journal_parent = os.path.dirname(project.journal_directory)
            if not (is_within(journal_parent, project.root) or is_within(journal_parent, repository.main_root)):
                project = discover_project(journal_parent)  # a bare repository has no main worktree
            elif private and not any(map(os.path.isdir, (project.journal_directory, project.backup_directory))):
                project = discover_project(repository.main_root)
        return cls(Path(project.journal_directory).parent, project)

    @property
    def repository(self) -> Repository | None:
        return self.project.repository if self.project else None

    @property
    def journal_directory(self) -> Path:
        return self.root / JOURNAL_DIRECTORY_NAME

    @property
    def state_directory(self) -> Path:
        if self.project and self.repository:
            return Path(self.project.state_directory)
        return self.resolve_path(_LOCAL_STATE_PATH if self.project else ".claude/whydone")

    @cached_property
    def pre_git_state_directory(self) -> Path | None:
        """The state directory of an installation that predates `git init`. A tracked one is untrusted and ignored."""
        directory = self.try_resolve_path(_LOCAL_STATE_PATH) if self.repository else None
        if directory and (directory / MACHINE_LOCK_FILE_NAME).is_file() and not self.is_tracked(directory):
            return directory
        return None

    @property
    def launcher_path(self) -> Path:
        return self.state_directory / "whydone.sh"

    @cached_property
    def worktree_root(self) -> Path:
        """The root of the worktree that contains the target or, without git, `root`."""
        return self.find_worktree_root(self.root) or self.root

    @cached_property
    def protected_directories(self) -> set[Path]:
        """The directories that are never pruned, even when empty."""
        root, repository = self.root.resolve(), self.repository
        return {root, *root.parents, *(map(Path, (repository.common_dir, repository.main_root)) if repository else ())}

    def get_metadata_path(self, file_name: str) -> Path:
        """Return the path of answers.yml, install.lock or config.json."""
        if self.project:
            return self.resolve_path(f"{JOURNAL_DIRECTORY_NAME}/{file_name}")
        return self.state_directory / file_name

    def get_agent_paths(self, agent: Agent) -> AgentPaths:
        return agent.project_paths if self.project else agent.user_paths

    def get_hooks_target(self, agent: Agent) -> InstallTarget:
        """Return the target with `agent`'s hooks file. Every worktree reads per-machine settings from the main one."""
        if not (agent.hooks_are_per_machine and self.repository):
            return self
        return InstallTarget(Path(self.repository.main_root, self.root.relative_to(self.worktree_root)), self.project)

    def resolve_path(self, relative_path: str) -> Path:
        """Return the real path of `relative_path`. Raise WhydoneError if it resolves through an unsafe symlink."""
        path = self.try_resolve_path(relative_path)
        if path is None:
            raise WhydoneError(
                f"Cannot write {relative_path}: a symlink points to {os.path.realpath(self.root / relative_path)}.",
                hint="Replace the symlink with a file or directory in the project.",
            )
        return path

    def try_resolve_path(self, relative_path: str) -> Path | None:
        """Return the real path, or None if a symlink makes it unsafe. A clone's symlinks are untrusted input."""
        requested_path = PurePosixPath(relative_path)
        first_segment, *other_segments = requested_path.parts
        if not self.project:
            variable_name, subpath = RELOCATABLE_HOME_PATHS.get(first_segment, ("", ""))
            relocated_root = os.environ.get(variable_name)
            path = Path(relocated_root, subpath, *other_segments) if relocated_root else self.root / requested_path
            return Path(os.path.realpath(path))
        real_path = Path(os.path.realpath(self.root / requested_path))
        if first_segment == JOURNAL_DIRECTORY_NAME:
            return real_path if real_path == self.root / requested_path else None
        if requested_path.name == "SKILL.md":
            is_same_file_type = real_path.name == "SKILL.md"
        else:
            is_same_file_type = requested_path.suffix in (real_path.suffix, ".md")
        if not (is_same_file_type and real_path.is_relative_to(self.worktree_root)):
            return None
        segments = {segment.lower() for segment in real_path.relative_to(self.worktree_root).parts}
        return None if segments & {".git", JOURNAL_DIRECTORY_NAME} else real_path

    def list_prunable_parents(self, path: Path) -> list[Path]:
        return list(takewhile(lambda parent: parent not in self.protected_directories, path.parents))

    def find_worktree_root(self, path: Path) -> Path | None:
        """Return the root of the worktree that contains `path`, or None if git never lists `path`."""
        if not self.repository or path.is_relative_to(self.repository.common_dir):
            return None
        worktree_roots = (Path(self.repository.root), Path(self.repository.main_root))
        return next((root for root in worktree_roots if path.is_relative_to(root)), None)

    def apply_git_operation[T](self, path: Path, operation: Callable[[GitContext, str], T]) -> T | None:
        """Apply `operation` to `path` in the worktree that contains it. Return None if there is none, or no git."""
        worktree_root = self.find_worktree_root(path)
        if worktree_root is None or not shutil.which("git"):
            return None
        return operation(GitContext(worktree_root), path.relative_to(worktree_root).as_posix())

    def is_tracked(self, path: Path) -> bool:
        return bool(self.apply_git_operation(path, list_tracked_files))

    def is_untracked_and_visible(self, path: Path) -> bool:
        return path.exists() and bool(self.apply_git_operation(path, list_untracked_files))

    def is_ignored(self, path: Path) -> bool:
        """Return True if `path` is an untracked file that `git add` skips."""
        return (
            path.exists() and self.apply_git_operation(path, list_untracked_files) == [] and not self.is_tracked(path)
        )

    def get_lock_key(self, path: Path) -> str:
        """Return the key of `path` in machine.lock. It is the same in every worktree, and after the project moves."""
        if self.repository and path.is_relative_to(self.repository.common_dir):
            return f".git/{path.relative_to(self.repository.common_dir).as_posix()}"
        worktree_root = self.find_worktree_root(path)
        return path.relative_to(worktree_root).as_posix() if worktree_root else self.format_path(path)

    def format_path(self, path: Path) -> str:
        """Return `path` relative to the project or to `~` where possible."""
        if self.project and path.is_relative_to(self.root):
            return path.relative_to(self.root).as_posix()
        home = Path.home().resolve()
        return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)
