"""The per-user registry of journals, for `--all-repos`. Private journals are never registered."""

import os
from zlib import crc32

from whydone.filesystem import read_bytes, write_atomically
from whydone.project.discovery import Project, discover_project, get_user_state_directory


def register_journal(project: Project) -> None:
    """Add the journal of `project` to the registry, or remove it if it is private."""
    if project.is_private:
        unregister_journal(project)
    elif not os.path.exists(record_path := _get_record_path(project)):
        os.makedirs(os.path.dirname(record_path), exist_ok=True)
        write_atomically(record_path, os.fsencode(project.journal_directory))


def unregister_journal(project: Project) -> None:
    if os.path.exists(record_path := _get_record_path(project)):
        os.unlink(record_path)


def list_other_projects(current_project: Project | None) -> list[Project]:
    """Return one project per registered repository other than that of `current_project`.

    Journals that were deleted or made private are skipped.
    """
    registry_directory = _get_registry_directory()
    names = os.listdir(registry_directory) if os.path.isdir(registry_directory) else []
    directories = sorted(os.fsdecode(read_bytes(os.path.join(registry_directory, name)) or b"") for name in names)
    projects = {current_project.state_directory: current_project} if current_project else {}
    for journal_directory in directories:
        if os.path.isdir(journal_directory) and not os.path.islink(journal_directory):
            project = discover_project(os.path.dirname(journal_directory))
            if project.journal_directory == journal_directory and not project.is_private:
                projects.setdefault(project.state_directory, project)  # all worktrees share the state directory
    return [project for project in projects.values() if project is not current_project]


def _get_record_path(project: Project) -> str:
    """There is one file per journal, so that concurrent writers do not conflict."""
    return os.path.join(_get_registry_directory(), f"{crc32(os.fsencode(project.journal_directory)):08x}")


def _get_registry_directory() -> str:
    return os.path.join(get_user_state_directory(), "journals")
