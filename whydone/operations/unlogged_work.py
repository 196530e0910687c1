"""Find the changes that were made in this checkout and have no entry.

The reflog distinguishes local commits from pulled ones, and `Coverage` compares contents with the entries.
"""

import os
import time
from zlib import crc32

from whydone.errors import GitError
from whydone.git.blobs import build_placeholder_id, hash_files, resolve_blob_ids
from whydone.git.context import GitContext
from whydone.git.log import CommitChanges, read_recent_changes
from whydone.git.reflog import read_local_commit_times
from whydone.git.repository import find_repository
from whydone.git.worktree import list_uncommitted_files, read_worktree_status
from whydone.journal.entry import Entry
from whydone.journal.file_patterns import matches_any_path
from whydone.operations.coverage import Coverage, map_entries_to_commits
from whydone.operations.file_changes import Change, list_commit_changes, list_uncommitted_changes, select_user_changes
from whydone.project.config import CONFIG_FILE_NAME
from whydone.project.discovery import Project
from whydone.project.managed_files import exclude_managed_paths
from whydone.records import Record
lazy from whydone.git.commits import try_resolve_commit
lazy from whydone.git.diff import diff_working_tree
lazy from whydone.git.line_range import LineRange
lazy from whydone.index.reader import EntryIndex
lazy from whydone.journal.dates import parse_timestamp

_RECENT_ENTRY_COUNT = 30
_MAX_SCANNED_COMMIT_COUNT = 200
_MAX_COMMIT_AGE_SECONDS = 14 * 86400  # an older commit would add its files to an entry about other work
_MAX_ALWAYS_HASHED_BYTES = 8 << 20


class UnloggedWork(Record):
    changes: list[Change]  # newest first
    recent_commits: list[CommitChanges]  # newest first, logged or not
    uncommitted_paths: list[str]  # logged or not
    own_entries: list[Entry]  # the recent entries that were written in this checkout, newest first

    @property
    def commits(self) -> list[CommitChanges]:
        shas = {change.sha for change in self.changes}
        return [commit for commit in self.recent_commits if commit.sha in shas]

    @property
    def files(self) -> list[str]:
        return sorted({change.path for change in self.changes})


def find_unlogged_work(
    index: EntryIndex,
    *,
    since: float = 0,
    deadline: float | None = None,
    worktree_status: dict[str, bool] | None = None,
    include_reverted: bool = False,
) -> UnloggedWork | None:
    """Return the unlogged work after the time `since`, or None if there is no repository or git fails.

    `worktree_status` is the result of `read_worktree_status`, if the caller has it. `include_reverted` skips
    `exclude_reverted_changes`, which can start a git process.
    """
    if not index.project.repository:
        return None
    git = GitContext(index.project.root, deadline)
    try:
        worktree_status = read_worktree_status(git) if worktree_status is None else worktree_status
        work = _compute_unlogged_work(index, git, worktree_status, since)
    except GitError:
        return None
    work.changes = work.changes if include_reverted else exclude_reverted_changes(git, work.changes)
    return work


def exclude_reverted_changes(git: GitContext, changes: list[Change]) -> list[Change]:
    """Return `changes`, given newest first, without the paths whose last change restores their original content."""
    newest_changes = {change.path: change for change in reversed(changes)}
    old_names = {change.path: change.old_name for change in changes if change is not newest_changes[change.path]}
    try:
        old_ids = resolve_blob_ids(git, list(old_names.values())) if old_names else {}
    except GitError:
        return changes
    reverted_paths = {
        path
        for path, name in old_names.items()
        if name in old_ids and newest_changes[path].blob_id == (old_ids[name] or build_placeholder_id(path))
    }
    return [change for change in changes if change.path not in reverted_paths]


def record_session_start_time(project: Project) -> float:
    """Store the current time, unless the checkout is read-only. Return the previous session's, or 0."""
    previous_time = _get_session_start_time(project)
    try:
        os.makedirs(project.state_directory, exist_ok=True)
        with open(_get_session_start_path(project), "wb"):
            pass
    except OSError:
        pass
    return previous_time


def list_files_before_session(project: Project, paths: list[str]) -> list[str]:
    """Return the `paths` that have not changed since an agent's latest session in this checkout started."""
    start_time = _get_session_start_time(project)
    return [path for path in paths if start_time and get_change_time(project, path) < start_time]


def _get_session_start_time(project: Project) -> float:
    return os.path.getmtime(path) if os.path.exists(path := _get_session_start_path(project)) else 0


def _get_session_start_path(project: Project) -> str:
    return os.path.join(project.state_directory, f"session-start-{crc32(os.fsencode(project.root)):08x}")


def get_config_time(project: Project) -> float:
    """Return the mtime of the config file, which is the latest time at which the journal can have been created."""
    return _stat_nearest_existing(project, os.path.join(project.journal_directory, CONFIG_FILE_NAME)).st_mtime


def find_uncommitted_locations(project: Project) -> tuple[tuple[str, ...], tuple[LineRange, ...]]:
    """Return the files with uncommitted changes, and the lines of HEAD that those changes replace."""
    if not project.repository:
        raise GitError("Cannot detect changed files without a git repository.", hint="Pass the files with --files.")
    git = GitContext(project.root)
    paths = dict.fromkeys(exclude_managed_paths(project, list_uncommitted_files(git)))
    file_diffs = diff_working_tree(git, "HEAD") if paths and try_resolve_commit(git, "HEAD") else []
    return tuple(paths), tuple(*file_diff.replaced_ranges for file_diff in file_diffs if file_diff.path in paths)


def _compute_unlogged_work(
    index: EntryIndex, git: GitContext, worktree_status: dict[str, bool], since: float
) -> UnloggedWork:
    project, scan_start = index.project, int(time.time()) - _MAX_COMMIT_AGE_SECONDS
    commits = read_recent_changes(git, since=scan_start, limit=_MAX_SCANNED_COMMIT_COUNT)
    local_times = read_local_commit_times(git) if commits else {}
    if local_times is None:
        local_times = {commit.sha: commit.commit_time for commit in commits}
    entries = list(index.iter_entries(index.doc_ids[-_RECENT_ENTRY_COUNT:]))
    pulled_names = map_entries_to_commits(entries, [commit for commit in commits if commit.sha not in local_times])
    own_entries = [entry for entry in entries if entry.file_name not in pulled_names and not entry.origin]

    changes = list_uncommitted_changes(worktree_status)
    changes += _list_journal_changes(project, commits, local_times, entries, set(worktree_status))
    if since:
        changes = [
            change
            for change in changes
            if local_times.get(change.sha, since) >= int(since) and get_change_time(project, change.path) > since
        ]
    changes = select_user_changes(project, git, changes)
    _hash_uncommitted_changes(git, changes, entries)
    changes = Coverage(index, git, commits, entries).select_uncovered(changes) if changes else []
    return UnloggedWork(
        changes=changes, recent_commits=commits, uncommitted_paths=list(worktree_status), own_entries=own_entries
    )


def _list_journal_changes(
    project: Project,
    commits: list[CommitChanges],
    local_times: dict[str, int],
    entries: list[Entry],
    uncommitted_paths: set[str],
) -> list[Change]:
    """Return the changes of the local `commits` since the journal's creation. Older ones need no entry."""
    config_path = project.get_relative_path(os.path.join(project.journal_directory, CONFIG_FILE_NAME))
    setup_commits = [commit for commit in commits if config_path in commit.added_paths]
    # An update or a checkout rewrites the config file, so its first commit and the oldest entry are bounds too.
    start_time = min(
        [
            get_config_time(project),
            *(local_times.get(commit.sha, commit.commit_time) + 1 for commit in setup_commits),
            *(parse_timestamp(entry.created) for entry in entries[-1:] if entry.created and not entry.origin),
        ]
    )
    changes, later_paths = [], set(uncommitted_paths)
    for commit in commits:
        if (local_time := local_times.get(commit.sha, 0)) >= int(start_time):
            commit_changes = list_commit_changes(commit)
            if commit in setup_commits:
                # It can include older work. A file's timestamp shows which, unless the file was rewritten since.
                commit_changes = [
                    change
                    for change in commit_changes
                    if change.path not in later_paths
                    and os.path.isfile(os.path.join(project.root, change.path))
                    and start_time < get_change_time(project, change.path) < local_time + 1
                ]
            elif local_time < start_time:  # the reflog has only whole seconds
                commit_changes = [
                    change for change in commit_changes if get_change_time(project, change.path) > start_time
                ]
            changes += commit_changes
        if commit in setup_commits:
            break
        later_paths.update(commit.paths)
    return changes


def _hash_uncommitted_changes(git: GitContext, changes: list[Change], entries: list[Entry]) -> None:
    """Set the missing blob ids of `changes`. A large file is read only if one of `entries` names it."""
    for change in changes:
        path = os.path.join(git.root, change.path)
        is_large = not change.sha and os.path.isfile(path) and os.path.getsize(path) > _MAX_ALWAYS_HASHED_BYTES
        if is_large and not any(matches_any_path(entry, [change.path]) for entry in entries):
            change.blob_id = build_placeholder_id(f"{path} {os.path.getsize(path)}")
    blob_ids = hash_files(git, [change.path for change in changes if not change.blob_id])
    for change in changes:
        change.blob_id = change.blob_id or blob_ids[change.path]


def get_change_time(project: Project, path: str) -> float:
    """Return the later of mtime and ctime: moving, unpacking or chmod updates only the ctime."""
    submodule = find_repository(os.path.join(project.root, path))  # a commit there updates only its git directory
    stat_result = _stat_nearest_existing(project, submodule.git_dir if submodule else path)
    return max(stat_result.st_mtime, stat_result.st_ctime)


def _stat_nearest_existing(project: Project, path: str) -> os.stat_result:
    """Stat `path` or, if it was deleted, its nearest existing ancestor, whose timestamps the deletion updated."""
    path = os.path.join(project.root, path)
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path)
