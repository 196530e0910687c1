"""Mirror a private journal in the state directory, which `git clean` does not touch."""

import os
lazy from collections.abc import Iterator

from whydone.filesystem import read_bytes, write_atomically
from whydone.journal.entry import is_entry_name
from whydone.project.config import CONFIG_FILE_NAME, read_config
from whydone.project.discovery import (
    ANSWERS_FILE_NAME,
    LOCAL_STATE_DIRECTORY_NAME,
    LOCK_FILE_NAME,
    OWNER_FILE_NAME,
    Project,
)
lazy from whydone.project.agents import list_skill_paths

METADATA_FILE_NAMES = (CONFIG_FILE_NAME, ".gitignore", ANSWERS_FILE_NAME, LOCK_FILE_NAME)
MISSING_LIST_FILE_NAME = ".lost"
DELETED_DIRECTORY_NAME = ".deleted"  # in the backup; the last copy of each file that was deleted or truncated
SKILLS_DIRECTORY_NAME = ".skills"  # in the backup; the skills, by their paths in the project
DRAFTS_DIRECTORY_NAME = "drafts"  # beside the backup; the rejected edits of `whydone edit`
_UNMIRRORED_NAMES = {
    "INDEX.md", "manifest.json", ".cache", LOCAL_STATE_DIRECTORY_NAME,
    OWNER_FILE_NAME, MISSING_LIST_FILE_NAME, DELETED_DIRECTORY_NAME, SKILLS_DIRECTORY_NAME,
}  # fmt: skip
_CHUNK_BYTES = 1 << 20


def update_backup(project: Project) -> None:
    """Mirror the journal of `project` to its backup directory, if the journal is private."""
    journal_directory = project.journal_directory
    config = read_config(journal_directory)
    # If a pull replaced the config with the team's, the other files in the directory may be the team's too.
    if not project.repository or not (config.storage == "local" or (config.error and project.is_private)):
        return
    backup_directory = project.backup_directory
    os.makedirs(backup_directory, exist_ok=True)
    _write_owner_file(journal_directory, backup_directory)

    journal_signatures = dict(_iter_file_signatures(journal_directory))
    backup_signatures = dict(_iter_file_signatures(backup_directory))
    missing_names = set(list_missing_entries(project))
    known_names = backup_signatures.keys() - missing_names - set(METADATA_FILE_NAMES)
    deleted_names = known_names - journal_signatures.keys()
    entry_count, deleted_count = (sum(map(_is_entry_path, names)) for names in (known_names, deleted_names))
    # If more than half of the entries (and at least 2) were deleted, assume an accident, which `init` reverts.
    if config.error or deleted_count > max(entry_count // 2, 1):
        missing_names.update(filter(_is_entry_path, deleted_names))
    elif not missing_names:
        _archive_files(project, {name: backup_signatures[name][0] for name in deleted_names})
    else:  # the other files that were lost with the missing entries are restored with them
        _archive_files(project, {name: backup_signatures[name][0] for name in filter(_is_entry_path, deleted_names)})
    _write_missing_list(backup_directory, missing_names)

    for name, signature in journal_signatures.items():
        if backup_signatures.get(name) != signature and not (name == CONFIG_FILE_NAME and config.error):
            # A file that lost over half of its text may have been overwritten by accident.
            if name in backup_signatures and 2 * signature[1] < backup_signatures[name][1]:
                _archive_file(backup_directory, name, backup_signatures[name][0])
            _copy_file(name, journal_directory, backup_directory)
    _back_up_skills(os.path.dirname(journal_directory), os.path.join(backup_directory, SKILLS_DIRECTORY_NAME))
    os.utime(os.path.join(backup_directory, OWNER_FILE_NAME))


def get_backup_time(project: Project) -> float:
    """Return when the backup was last compared with the journal, in seconds since the epoch."""
    owner_path = os.path.join(project.backup_directory, OWNER_FILE_NAME)
    return os.path.getmtime(owner_path if os.path.exists(owner_path) else project.backup_directory)


def delete_backup_copies(project: Project, file_name: str) -> None:
    """Delete the backup of the entry file `file_name`, and its archived copies."""
    deleted_directory = os.path.join(project.backup_directory, DELETED_DIRECTORY_NAME)
    archived_names = os.listdir(deleted_directory) if os.path.isdir(deleted_directory) else []
    paths = [os.path.join(deleted_directory, name) for name in archived_names if name.partition("-")[2] == file_name]
    for path in filter(os.path.lexists, [*paths, os.path.join(project.backup_directory, file_name)]):
        os.unlink(path)


def list_missing_entries(project: Project) -> list[str]:
    """Return the file names of accidentally deleted entries. The backup keeps them until they are restored."""
    names = os.fsdecode(read_bytes(os.path.join(project.backup_directory, MISSING_LIST_FILE_NAME)) or b"").split("/")
    return [name for name in names if name and not os.path.lexists(os.path.join(project.journal_directory, name))]


def try_update_existing_backup(project: Project) -> None:
    """Update an existing backup, ignoring I/O errors: a read command or a hook must not fail because of the backup.

    It costs two `stat` calls for a shared journal, and two per file for a private one.
    """
    try:
        if os.path.isdir(project.backup_directory):
            update_backup(project)
    except OSError:
        pass


def restore_backup(project: Project) -> int:
    """Restore the files that are missing from the journal, and return the number of restored entries."""
    journal_directory, backup_directory = project.journal_directory, project.backup_directory
    if not os.path.isdir(backup_directory):
        return 0
    os.makedirs(journal_directory, exist_ok=True)
    backup_names = dict(_iter_file_signatures(backup_directory))
    missing_names = [name for name in backup_names if not os.path.lexists(os.path.join(journal_directory, name))]
    # Restore the config last: without it, a concurrent reader does not treat unrestored entries as deleted.
    for name in sorted(missing_names, key=lambda name: name == CONFIG_FILE_NAME):
        _copy_file(name, backup_directory, journal_directory)
    return sum(map(_is_entry_path, missing_names))


def _write_owner_file(journal_directory: str, backup_directory: str) -> None:
    owner_path = os.path.join(backup_directory, OWNER_FILE_NAME)
    # A relative path stays valid when the project is moved.
    content = os.fsencode(os.path.relpath(journal_directory, os.path.realpath(backup_directory)))
    if read_bytes(owner_path) != content:
        write_atomically(owner_path, content)


def _write_missing_list(backup_directory: str, missing_names: set[str]) -> None:
    list_path = os.path.join(backup_directory, MISSING_LIST_FILE_NAME)
    if missing_names:
        write_atomically(list_path, os.fsencode("/".join(sorted(missing_names))))
    elif os.path.exists(list_path):
        os.unlink(list_path)


def _is_entry_path(relative_path: str) -> bool:
    return "/" not in relative_path and is_entry_name(relative_path)


def _archive_files(project: Project, mtimes_by_name: dict[str, int]) -> None:
    """Move the backups of deleted files to the archive, from which nothing is restored automatically."""
    for name, mtime_ns in mtimes_by_name.items():
        # Readers take no lock, so another process may have created the file since the scan.
        if not os.path.isfile(os.path.join(project.journal_directory, name)):
            _archive_file(project.backup_directory, name, mtime_ns)


def _archive_file(backup_directory: str, name: str, mtime_ns: int) -> None:
    path = os.path.join(backup_directory, name)
    archived_path = os.path.join(backup_directory, DELETED_DIRECTORY_NAME, f"{mtime_ns}-{name.replace('/', '%')}")
    if os.path.exists(path):  # another process may have archived it since the scan
        os.renames(path, archived_path)


def _back_up_skills(root: str, skills_directory: str) -> None:
    for relative_path in list_skill_paths():
        path = os.path.join(root, relative_path)
        content = (os.path.isfile(path) and read_bytes(path)) or b""
        # A skill at one of these paths can also be the user's own.
        if b"whydone" in content and content != read_bytes(os.path.join(skills_directory, relative_path)):
            _copy_file(relative_path, root, skills_directory)


def _iter_file_signatures(directory: str, prefix: str = "") -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield the relative POSIX path and the (mtime, size) of each mirrored file below `directory`."""
    with os.scandir(directory) as files:
        for file in files:
            name = prefix + file.name
            if name in _UNMIRRORED_NAMES or (file.name.startswith(".whydone-") and name.endswith(".tmp")):
                continue
            if file.is_file(follow_symlinks=False):
                yield name, (file.stat().st_mtime_ns, file.stat().st_size)
            elif file.is_dir(follow_symlinks=False):
                yield from _iter_file_signatures(file.path, f"{name}/")


def _copy_file(name: str, source_directory: str, target_directory: str) -> None:
    target_path = os.path.join(target_directory, name)
    os.makedirs(os.path.dirname(target_path), exist_ok=True)
    with open(os.path.join(source_directory, name), "rb") as file:
        stat_result = os.fstat(file.fileno())
        write_atomically(target_path, iter(lambda: file.read(_CHUNK_BYTES), b""), stat_result.st_mode & 0o777)
    os.utime(target_path, ns=(stat_result.st_atime_ns, stat_result.st_mtime_ns))
