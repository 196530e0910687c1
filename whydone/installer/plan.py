"""The staged file changes of an installer command, and the only code that applies them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from hashlib import sha256
from pathlib import Path
from typing import override

from whydone.errors import WhydoneError
from whydone.filesystem import read_bytes, remove_temporary_files, write_atomically
from whydone.installer.file_reader import BYTE_ORDER_MARK, FileReader
from whydone.installer.lock_files import (
    EMPTY_DIRECTORY,
    EMPTY_FILE,
    MACHINE_LOCK_FILE_NAME,
    MachineLock,
    read_machine_lock,
)
from whydone.installer.target import InstallTarget

REPLACED_DIRECTORY_NAME = "replaced"  # in the state directory; holds backups of overwritten user edits


class Stage(IntEnum):
    """The order in which changes are applied. It lets a second run complete an interrupted command."""

    PREPARE = 1  # machine.lock, exclude patterns and backups precede the files that they describe, hide or save
    FILES = 2
    METADATA = 3  # install.lock, answers.yml and config.json mark the installation as complete
    CLEANUP = 4


@dataclass(frozen=True)
class Change:
    path: Path
    content: bytes | None  # None removes the file or the directory tree
    stage: Stage
    mode: int | None
    existed: bool
    source_path: Path | None = None  # a file or symlink to rename to `path`, instead of writing `content`

    @property
    def verb(self) -> str:
        return "remove" if self.content is None else "update" if self.existed else "create"


@dataclass
class EditBuffer:
    text: str
    preexisting_empty: set[str]  # the file's set in `MachineLock.preexisting_empty`


class Plan(FileReader):
    """Staged changes. Reads return the staged content, so that successive edits of one file accumulate."""

    def __init__(self, target: InstallTarget) -> None:
        super().__init__(target)
        stored_lock = read_machine_lock(target.state_directory, target.pre_git_state_directory)
        self.is_first_install = stored_lock is None
        self.machine_lock = stored_lock or MachineLock()
        self.managed_paths: list[Path] = []  # the files that have whydone's content once the plan is applied
        self.notices: list[str] = []
        self.conflicts: list[str] = []
        self._prunable_directories: set[Path] = set()
        self._changes: dict[Path, Change] = {}

    @property
    def changes(self) -> list[Change]:
        return sorted(self._changes.values(), key=lambda change: change.stage)

    @override
    def read_bytes(self, path: Path) -> bytes | None:
        return self._changes[path].content if path in self._changes else super().read_bytes(path)

    def write(self, path: Path, text: str, stage: Stage = Stage.FILES, mode: int | None = None) -> None:
        hint = "Move it away."
        if path.is_dir():
            raise WhydoneError(f"{self.target.format_path(path)} is a directory; expected a file.", hint=hint)
        ancestor = next(parent for parent in path.parents if parent.exists())
        if not ancestor.is_dir():
            raise WhydoneError(f"{self.target.format_path(ancestor)} is a file; expected a directory.", hint=hint)
        if not (self.target.project or path.exists()):
            mode = 0o600  # an agent may later store credentials in a user-level settings file
        prefix = BYTE_ORDER_MARK if read_bytes(str(path), 3) == BYTE_ORDER_MARK.encode() else ""
        self.write_bytes(path, (prefix + text).encode("utf-8", "surrogateescape"), stage, mode)

    def write_bytes(self, path: Path, content: bytes, stage: Stage, mode: int | None = None) -> None:
        current_content = read_bytes(str(path))
        if content == current_content:
            self.discard_change(path)
        else:
            self._changes[path] = Change(path, content, stage, mode, existed=current_content is not None)

    def remove(self, path: Path, stage: Stage = Stage.FILES) -> None:
        self.discard_change(path)
        self.prune_empty_parents(path)
        if os.path.lexists(path):
            self._changes[path] = Change(path, None, stage, None, existed=True)

    def remove_pre_git_state(self) -> None:
        if directory := self.target.pre_git_state_directory:
            self.remove(directory / self.target.launcher_path.name, Stage.CLEANUP)
            self.remove(directory / MACHINE_LOCK_FILE_NAME, Stage.CLEANUP)

    def move(self, source_path: Path, path: Path, stage: Stage = Stage.PREPARE) -> None:
        self._changes[path] = Change(path, b"", stage, None, existed=os.path.lexists(path), source_path=source_path)

    def discard_change(self, path: Path) -> None:
        self._changes.pop(path, None)

    @contextmanager
    def edit(self, path: Path, stage: Stage = Stage.FILES, *, header: str = "") -> Iterator[EditBuffer]:
        """Stage an edit of a user's file. A new file starts as `header`, and is removed when only `header` remains."""
        with self.open_for_parsing(path) as original_text:
            initial_text = header if original_text is None else original_text
            buffer = EditBuffer(initial_text, self.get_preexisting_empty(path))
            yield buffer
        if buffer.text == initial_text:
            return
        if original_text == header:
            buffer.preexisting_empty.add(EMPTY_FILE)
        if buffer.text.replace("\r\n", "\n") == header and EMPTY_FILE not in buffer.preexisting_empty:
            self.remove(path, stage)
        else:
            self.write(path, buffer.text, stage)

    def get_preexisting_empty(self, path: Path) -> set[str]:
        """Return the machine lock's mutable set for `path`."""
        return self.machine_lock.preexisting_empty.setdefault(self.target.get_lock_key(path), set())

    def get_added_items(self, path: Path) -> set[tuple[str, ...]]:
        """Return the machine lock's mutable set of the items that whydone added to the settings file `path`."""
        return self.machine_lock.added_items.setdefault(self.target.get_lock_key(path), set())

    def back_up(self, path: Path) -> str:
        """Stage a copy of a file that is about to lose the user's edits. Return the copy's path for display."""
        content = path.read_bytes()
        backup_name = f"{sha256(content).hexdigest()[:8]}-{path.name}"
        backup_path = self.target.state_directory / REPLACED_DIRECTORY_NAME / backup_name
        self.write_bytes(backup_path, content, Stage.PREPARE)
        return self.target.format_path(backup_path)

    def prune_empty_parents(self, path: Path) -> None:
        """Mark the parent directories of `path` for removal, if they are empty once the changes are applied."""
        self._prunable_directories.update(self.target.list_prunable_parents(path))

    def apply(self) -> None:
        for stage in Stage:
            for change in self.changes:
                if change.stage == stage:
                    _apply_change(change)
            if stage in (Stage.FILES, Stage.CLEANUP):
                self._remove_empty_directories()

    def _remove_empty_directories(self) -> None:
        for directory in sorted(self._prunable_directories, reverse=True):
            if is_empty_directory(directory) and EMPTY_DIRECTORY not in self.get_preexisting_empty(directory):
                directory.rmdir()


def is_empty_directory(path: Path) -> bool:
    return path.is_dir() and not os.listdir(path)


def _apply_change(change: Change) -> None:
    path = change.path
    if change.source_path:
        os.replace(change.source_path, path)
    elif change.content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        remove_temporary_files(str(path.parent))
        write_atomically(str(path), change.content, change.mode)
    elif path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
