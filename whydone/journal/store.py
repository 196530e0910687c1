"""Create, replace and delete entry files. No other module does."""

import os

from whydone.errors import WhydoneError
from whydone.filesystem import create_exclusively, write_atomically
from whydone.journal.backup import delete_backup_copies
from whydone.journal.entry import is_entry_name
from whydone.project.discovery import Project
from whydone.text import encode_utf8


def get_validated_entry_path(project: Project, entry_id: str) -> str:
    """Return `project.get_entry_path(entry_id)`, after checking that `entry_id` names an entry file in the journal."""
    file_name = entry_id + ".md"
    if os.path.basename(file_name) != file_name or "\0" in file_name or not is_entry_name(file_name):
        raise WhydoneError(f"{entry_id!r} is not a valid entry id.", hint="`whydone list` shows the ids.")
    return project.get_entry_path(entry_id)


def create_entry_file(project: Project, entry_id: str, text: str) -> None:
    """Create the file for `entry_id`. Raise FileExistsError if it exists."""
    create_exclusively(get_validated_entry_path(project, entry_id), encode_utf8(text))


def replace_entry_file(project: Project, entry_id: str, text: str) -> None:
    write_atomically(get_validated_entry_path(project, entry_id), encode_utf8(text))


def delete_entry_file(project: Project, entry_id: str) -> None:
    """Delete the file for `entry_id` and its backups."""
    path = get_validated_entry_path(project, entry_id)
    delete_backup_copies(project, os.path.basename(path))
    os.unlink(path)
