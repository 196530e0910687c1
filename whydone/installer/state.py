"""Read the current installation of a target."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from whydone.errors import WhydoneError
from whydone.installer.artifacts.journal_config import parse_config_answers
from whydone.installer.file_reader import FileReader
from whydone.installer.lock_files import InstallLock, parse_install_lock, read_machine_lock
from whydone.installer.node_migration import has_node_install
from whydone.installer.options import Answers, parse_answers
from whydone.installer.target import InstallTarget
from whydone.project.config import CONFIG_FILE_NAME
from whydone.project.discovery import ANSWERS_FILE_NAME, LOCK_FILE_NAME, ensure_no_other_private_journal


@dataclass(frozen=True)
class InstallState:
    answers: Answers  # the recorded answers or the defaults, overridden by config.json
    lock: InstallLock | None
    has_answers: bool  # answers.yml exists and is valid
    has_hook_consent: bool  # from machine.lock
    is_installed: bool  # by this whydone or by the Node whydone
    is_complete: bool  # the last run wrote all of its metadata files
    needs_restore: bool  # a private journal is missing, and its backup exists

    @property
    def installed_agents(self) -> tuple[str, ...]:
        return self.answers.agents if self.is_installed else ()


def read_state(target: InstallTarget, *, lenient: bool = False) -> InstallState:
    """Read the metadata files. With `lenient`, treat a corrupt one as missing, unless it is machine.lock."""
    reader, project = FileReader(target), target.project
    machine_lock = read_machine_lock(target.state_directory, target.pre_git_state_directory)
    if project:
        ensure_no_other_private_journal(project)
    backup_directory = Path(project.backup_directory) if project else None
    # A restore writes config.json last, so this is also true after an interrupted restore.
    needs_restore = bool(
        backup_directory and backup_directory.is_dir() and not target.get_metadata_path(CONFIG_FILE_NAME).exists()
    )

    def read_metadata[T](file_name: str, parse_text: Callable[[str, str], T]) -> T | None:
        if backup_directory and needs_restore:
            path = backup_directory / file_name
        else:
            path = target.get_metadata_path(file_name)
        text = reader.read_text(path)
        try:
            return None if text is None else parse_text(text, target.format_path(path))
        except WhydoneError:
            if lenient:
                return None
            raise

    recorded_answers = read_metadata(ANSWERS_FILE_NAME, parse_answers)
    lock = read_metadata(LOCK_FILE_NAME, parse_install_lock)
    config_answers = read_metadata(CONFIG_FILE_NAME, parse_config_answers) if project else {}
    answers = replace(recorded_answers or Answers(), **config_answers or {})
    if project and project.is_private:
        answers = replace(answers, storage="local")
    return InstallState(
        answers=answers,
        lock=lock,
        has_answers=recorded_answers is not None,
        has_hook_consent=bool(machine_lock and machine_lock.has_hook_consent),
        is_installed=bool(recorded_answers or lock) or has_node_install(target),
        is_complete=bool(recorded_answers and lock) and config_answers is not None,
        needs_restore=needs_restore,
    )
