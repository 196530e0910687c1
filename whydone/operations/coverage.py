"""Decide which changes have an entry. An entry covers the files that it names, as they were when it was saved.

It records that state in `blobs` or `commits`, so every clone reaches the same result.
"""

import os

from whydone.git.context import GitContext
from whydone.git.log import CommitChanges
from whydone.index.schema import Label
from whydone.journal.entry import Entry
from whydone.journal.file_patterns import matches_any_path
from whydone.operations.file_changes import Change, get_new_content, list_commit_changes, read_contents
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME
lazy from whydone.index.reader import EntryIndex

MAX_BLOB_COUNT = 200  # for one entry
_MAX_COMPARED_PATH_COUNT = 100
_MAX_COMPARED_VERSION_COUNT = 10  # entries, and earlier versions, for each path


class Coverage:
    """The entries of `index`, compared with `commits`, the recent history. `commits` and `entries` are newest first."""

    def __init__(self, index: EntryIndex, git: GitContext, commits: list[CommitChanges], entries: list[Entry]) -> None:
        self._index, self._git, self._commits, self._recent_entries = index, git, commits, entries
        self._entries_by_label: dict[tuple[str, str], list[Entry]] = {}
        # A handwritten entry records no contents, and a very large one only some.
        self._unversioned_entries = [
            entry
            for entry in entries
            if len(entry.blobs) >= MAX_BLOB_COUNT or not (entry.blobs or entry.commits or entry.created or entry.origin)
        ]
        self._adding_shas = map_entries_to_commits(self._unversioned_entries, commits)

    def select_uncovered(self, changes: list[Change]) -> list[Change]:
        """Return the `changes`, given newest first, that have no entry."""
        histories: dict[str, list[Change]] = {change.path: [] for change in changes}
        for commit in self._commits:
            if not histories.keys().isdisjoint(commit.paths):
                for change in list_commit_changes(commit):
                    histories.get(change.path, []).append(change)

        def is_covered(change: Change) -> bool:
            equal_changes = (version for version in histories[change.path] if version.blob_id == change.blob_id)
            return any(map(self._find_entries, (change, *equal_changes))) or self._has_unversioned_entry(change)

        changes = _remove_covered(changes, list(filter(is_covered, changes)))
        return _remove_covered(changes, self._find_reapplied_changes(changes, histories))

    def _find_entries(self, change: Change) -> list[Entry]:
        """Return the entries that record the content or the commit of `change`."""
        commit_entries = self._find_by_label(Label.COMMIT, change.sha) if change.sha else []
        return [
            entry
            for entry in self._find_by_label(Label.BLOB, change.blob_id) + commit_entries
            if not entry.files or matches_any_path(entry, [change.path])
        ]

    def _find_by_label(self, label: str, value: str) -> list[Entry]:
        if (label, value) not in self._entries_by_label:
            doc_ids = self._index.find_by_label(label, value)
            self._entries_by_label[label, value] = list(self._index.iter_entries(doc_ids))
        return self._entries_by_label[label, value]

    def _has_unversioned_entry(self, change: Change) -> bool:
        """Such an entry covers its files in the commit that adds it or, until then, those that are not newer."""
        for entry in self._unversioned_entries:
            if adding_sha := self._adding_shas.get(entry.file_name):
                if adding_sha == change.sha and matches_any_path(entry, [change.path]):
                    return True
            elif matches_any_path(entry, [change.path]):
                path, entry_path = (
                    os.path.join(self._git.root, change.path),
                    self._index.project.get_entry_path(entry.id),
                )
                if not os.path.lexists(path) or os.lstat(path).st_mtime <= os.stat(entry_path).st_mtime:
                    return True
        return False

    def _find_reapplied_changes(self, changes: list[Change], histories: dict[str, list[Change]]) -> list[Change]:
        """Return the `changes` that add and remove the same lines as a logged change did in another version.

        A rebase, a squash merge and `git stash pop` produce these, with blob ids and SHAs that no entry records.
        """
        histories = {change.path: histories[change.path] for change in changes[:_MAX_COMPARED_PATH_COUNT]}
        logged_names = {path: self._list_logged_names(path, history) for path, history in histories.items()}
        if not (candidates := [change for change in changes if logged_names.get(change.path)]):
            return []
        base_names = {
            path: [change.old_name for change in history[:_MAX_COMPARED_VERSION_COUNT]]
            for path, history in histories.items()
            if logged_names[path]
        }
        contents = read_contents(
            self._git, candidates, *[*logged_names[path] + base_names[path] for path in base_names]
        )
        sums = {name: _sum_line_hashes(content) for name, content in contents.items()}

        def is_reapplied(change: Change) -> bool:
            difference = _sum_line_hashes(get_new_content(self._git, change, contents)) - sums.get(change.old_name, 0)
            logged_sums = {sums[name] for name in logged_names[change.path] if name in sums}
            base_sums = logged_sums | {sums.get(name, 0) for name in (change.old_name, *base_names[change.path])}
            return difference != 0 and any(logged_sum - difference in base_sums for logged_sum in logged_sums)

        return list(filter(is_reapplied, candidates))

    def _list_logged_names(self, path: str, history: list[Change]) -> list[str]:
        """Return git's names for the logged contents that `path` may have had, except those in its `history`."""
        entries = [entry for entry in self._recent_entries if matches_any_path(entry, [path])]
        applied_ids = {entry.id for change in history for entry in self._find_entries(change)} if entries else set()
        entries = [entry for entry in entries if entry.id not in applied_ids][:_MAX_COMPARED_VERSION_COUNT]
        return [*(*entry.blobs, *(f"{commit.sha}:{path}" for commit in entry.commits)) for entry in entries]


def map_entries_to_commits(entries: list[Entry], commits: list[CommitChanges]) -> dict[str, str]:
    """Map the file name of each of `entries` that one of `commits` adds to that commit's SHA."""
    suffixes = tuple(f"{JOURNAL_DIRECTORY_NAME}/{entry.file_name}" for entry in entries)
    return {
        path.rpartition("/")[2]: commit.sha
        for commit in commits
        for path in commit.added_paths
        if path.endswith(suffixes)
    }


def _remove_covered(changes: list[Change], covered_changes: list[Change]) -> list[Change]:
    """Remove `covered_changes`, and the older changes to the same files, which the covered contents include."""
    covered_keys = {(change.path, change.sha) for change in covered_changes}
    covered_paths = set()
    uncovered_changes = []
    for change in changes:
        if (change.path, change.sha) in covered_keys:
            covered_paths.add(change.path)
        elif change.path not in covered_paths:
            uncovered_changes.append(change)
    return uncovered_changes


def _sum_line_hashes(content: bytes) -> int:
    """Two edits change this sum equally if they add and remove the same lines, ignoring trailing whitespace."""
    return sum(hash(line.rstrip()) for line in content.splitlines())
