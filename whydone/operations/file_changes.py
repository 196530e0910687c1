"""List the user's changes: what each commit, and the working tree, did to each file."""

import os

from whydone.filesystem import read_bytes
from whydone.git.blobs import BLOB_DIGITS, build_placeholder_id, read_blobs
from whydone.git.context import GitContext
from whydone.git.log import CommitChanges
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project
from whydone.project.managed_files import (
    exclude_managed_paths,
    is_instructions_file,
    is_package_lock,
    is_secret_file,
    strip_managed_block,
)
from whydone.records import Record

_MAX_READ_BYTES = 1 << 20


class Change(Record):
    path: str
    sha: str  # empty if the change is uncommitted
    blob_id: str  # abbreviated; empty until an uncommitted file is hashed

    @property
    def old_name(self) -> str:
        """Git's name for the content before the change."""
        return f"{self.sha}^:{self.path}" if self.sha else f"HEAD:{self.path}"

    @property
    def new_name(self) -> str:
        """Git's name for the content after the change, or "" if that is in the working tree."""
        return self.sha and f"{self.sha}:{self.path}"


def list_commit_changes(commit: CommitChanges) -> list[Change]:
    """Omit the journal's files, of which one commit can add thousands."""
    return [
        Change(
            path=path, sha=commit.sha, blob_id=build_placeholder_id(path) if status == "D" else blob_id[:BLOB_DIGITS]
        )
        for status, path, _, blob_id in commit.changes
        if f"/{JOURNAL_DIRECTORY_NAME}/" not in f"/{path}"
    ]


def list_uncommitted_changes(is_new_by_path: dict[str, bool]) -> list[Change]:
    """Omit new secret files, whose names and hashes do not belong in a shared entry."""
    paths = [path for path, is_new in is_new_by_path.items() if not (is_new and is_secret_file(path))]
    return [Change(path=path, sha="", blob_id="") for path in paths]


def select_user_changes(project: Project, git: GitContext, changes: list[Change]) -> list[Change]:
    """Return `changes` without those to package lock files and to what whydone installed."""
    paths = [path for path in {change.path for change in changes} if not is_package_lock(path)]
    user_paths = set(exclude_managed_paths(project, paths))
    shared_paths = {path for path in set(paths) - user_paths if is_instructions_file(path)}
    shared_changes = [change for change in changes if change.path in shared_paths]
    contents = read_contents(git, shared_changes)

    def has_user_edit(change: Change) -> bool:
        old_content, new_content = contents.get(change.old_name, b""), get_new_content(git, change, contents)
        return strip_managed_block(old_content) != strip_managed_block(new_content)

    return [
        change
        for change in changes
        if change.path in user_paths or (change.path in shared_paths and has_user_edit(change))
    ]


def read_contents(git: GitContext, changes: list[Change], *other_names: str) -> dict[str, bytes]:
    """Map the old and new names of `changes`, and `other_names`, to their contents."""
    names = [name for change in changes for name in (change.old_name, change.new_name) if name]
    return read_blobs(git, [*names, *other_names])


def get_new_content(git: GitContext, change: Change, contents: dict[str, bytes]) -> bytes:
    if change.sha:
        return contents.get(change.new_name, b"")
    path = os.path.join(git.root, change.path)
    if os.path.islink(path):
        return os.fsencode(os.readlink(path))
    return (read_bytes(path, _MAX_READ_BYTES) or b"") if os.path.isfile(path) else b""
