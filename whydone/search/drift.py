"""Measure the staleness of entries: their age, later changes to their files, and how many of their lines remain."""

import os
from functools import cached_property
from itertools import filterfalse

from whydone.git.context import GitContext
from whydone.index.commit_history import MAX_COMMIT_INDEX, CachedCommit, CommitHistory
from whydone.journal.dates import SECONDS_PER_DAY, count_days_since, parse_timestamp
from whydone.journal.file_patterns import (
    get_literal_prefix,
    is_glob,
    iter_matching_paths,
    matches_any_path,
    matches_pattern,
    normalize_path,
)
from whydone.records import Record
from whydone.search.entry_commits import (
    find_adding_commit,
    find_logged_work_commit,
    find_named_commits,
    find_preceding_commits,
    list_entries_added_together,
    list_later_changes,
    prefetch_adding_commits,
)
from whydone.search.line_survival import MIN_LINE_SURVIVAL, WORKING_VERSION, FileLines, SurvivalCounter
from whydone.text import format_count
lazy from whydone.errors import GitError
lazy from whydone.git.line_changes import BlobChange
lazy from whydone.git.worktree import list_sparse_excluded_files
lazy from whydone.index.reader import EntryIndex
lazy from whydone.journal.entry import Entry
lazy from whydone.project.discovery import Project
lazy from whydone.project.managed_files import is_package_lock
lazy from whydone.search.relocated_lines import LostLines, recount_survival

_MAX_REWRITTEN_SURVIVAL = 0.1  # even a rewrite keeps a few imports and brackets
_MAX_LATER_COMMIT_COUNT = 100
_MAX_DISPLAYED_MONTH_COUNT = 23  # a greater age is shown in years
_MAX_UTC_OFFSET_SECONDS = 14 * 3600


class Drift(Record):
    age_days: int  # since the entry was written or last confirmed
    is_old: bool
    commit_count: int | None  # later commits that changed its files; None if it lists none or the history is unknown
    renamed: dict[str, str]
    removed: list[str]
    all_files_deleted: bool
    line_survival: float | None = None  # the share of its linked lines that remain; None if it has none or unknown
    all_files_rewritten: bool = False  # measured only for an entry that has no linked lines

    @property
    def is_stale(self) -> bool:
        return self.is_old or self.all_files_deleted

    @property
    def needs_verification(self) -> bool:
        """Whether the code that the entry explains is mostly replaced. Age and commit counts do not show that."""
        has_lost_lines = self.line_survival is not None and self.line_survival < MIN_LINE_SURVIVAL
        return self.all_files_deleted or self.all_files_rewritten or has_lost_lines

    def format_summary(self) -> str:
        """Return a one-line summary, or "" for a recent entry whose files are unchanged."""
        phrases = [f"{_format_age(self.age_days)} old"] if self.is_old else []
        if self.all_files_deleted:
            phrases.append("its files were deleted")
        elif self.all_files_rewritten:
            phrases.append("its files were rewritten")
        elif self.commit_count or self.line_survival not in (None, 1):
            if self.commit_count and not self.needs_verification:
                phrases.append(format_count(self.commit_count, "commit") + " since")
            if self.line_survival is not None:
                phrases.append(f"{_format_share(self.line_survival)} of its lines remain")
        elif self.commit_count == 0 and self.is_old and not self.removed:
            phrases.append("files unchanged since")
        path_changes = [f"{old_path} is now {new_path}" for old_path, new_path in self.renamed.items()]
        if not self.all_files_deleted:
            path_changes += [f"{path} was deleted" for path in self.removed]
        phrases += path_changes[:1]
        if len(path_changes) > 1:
            phrases.append(f"{len(path_changes) - 1} more renamed or deleted")
        return ", ".join(phrases) + (": verify first" if self.needs_verification else "")


UNKNOWN_DRIFT = Drift(age_days=0, is_old=False, commit_count=None, renamed={}, removed=[], all_files_deleted=False)


def compute_drifts(
    entries: list[Entry],
    index: EntryIndex,
    history: CommitHistory,
    git: GitContext,
    stale_after_days: int,
    *,
    with_commit_counts: bool = True,
) -> list[Drift]:
    """Return the drift of each of `entries`. They share git processes and file reads, so pass many at once.

    Without `with_commit_counts`, commits are counted only where `needs_verification` depends on them.
    """
    prefetch_adding_commits([entry for entry in entries if entry.files], history)
    timelines = {entry.id: _Timeline(entry, index, history) for entry in entries}
    drifts = {entry_id: timeline.build_drift(stale_after_days) for entry_id, timeline in timelines.items()}
    linked_files = {entry_id: timeline.list_linked_lines() for entry_id, timeline in timelines.items()}
    counter, whole_files, lost_lines = SurvivalCounter(git, history.git_cache), {}, {}
    line_counts = counter.count_lines("linked", linked_files)
    for entry_id, drift in drifts.items():
        surviving_count, total_count = line_counts.get(entry_id, (0, None))  # None if git could not read the lines
        if with_commit_counts or total_count == 0:
            drift.commit_count = timelines[entry_id].count_later_commits()
        if total_count:
            drift.line_survival = surviving_count / total_count
            if drift.line_survival < MIN_LINE_SURVIVAL:
                lost_lines[entry_id] = LostLines(
                    files=linked_files[entry_id],
                    later_commits=timelines[entry_id].list_later_commits(),
                    surviving_count=surviving_count,
                    total_count=total_count,
                )
        elif total_count == 0 and drift.commit_count and not drift.all_files_deleted:
            whole_files[entry_id] = timelines[entry_id].list_whole_files()
    if lost_lines and (repository := index.project.repository):
        shares = recount_survival(counter, history, repository, lost_lines)
        for entry_id, share in shares.items():
            drifts[entry_id].line_survival = share
    for entry_id, (surviving_count, total_count) in counter.count_lines("whole", whole_files).items():
        drifts[entry_id].all_files_rewritten = surviving_count < total_count * _MAX_REWRITTEN_SURVIVAL
    return [drifts[entry.id] for entry in entries]


class _Timeline:
    """An entry's position in the history: its own commits, and the point from which later changes count."""

    def __init__(self, entry: Entry, index: EntryIndex, history: CommitHistory) -> None:
        self._entry, self._project, self._history = entry, index.project, history
        self._is_confirmed = entry.confirmed >= entry.date
        self._creation_time = parse_timestamp(entry.created or entry.date)
        named_commits = find_named_commits(entry, history)
        adding_commit = find_adding_commit(entry, history) if entry.files else set()
        self._own_commits = named_commits | adding_commit
        self._own_index = max(self._own_commits, default=MAX_COMMIT_INDEX)
        self._later_names = [  # each item of `files`, with the paths that it was renamed to
            (pattern, self._find_later_names(pattern, self._own_index, self._creation_time))
            for pattern in map(normalize_path, entry.files)
        ]
        self._work_commit = find_logged_work_commit(entry, history, self._own_commits)
        if self._is_confirmed:
            self._after_index, self._after_time = self._locate_confirmation()
        else:
            self._after_index = self._own_index
            self._after_time = self._creation_time + (0 if entry.created else SECONDS_PER_DAY)

        commit_indexes = named_commits | self._work_commit
        self._added_entries: list[Entry] = []  # by the commit that added it
        # An entry that was saved after its commits is added by the next commit, which is unrelated to it.
        if entry.blobs or len(named_commits) < max(len(entry.commits), 1):
            try:
                commit_indexes |= {*{each, *find_preceding_commits(entry, history, each)} for each in adding_commit}
                self._added_entries = [*list_entries_added_together(index, history, each) for each in adding_commit]
            except GitError:  # a timeout: some of the lines would give a wrong share
                commit_indexes = set()
        self._linked_commits = sorted(commit_indexes)

    def build_drift(self, stale_after_days: int) -> Drift:
        """Return the drift without its commit count and line measurements."""
        entry, project, history = self._entry, self._project, self._history
        renamed_paths, deleted_paths = {}, []
        for pattern, later_paths in self._later_names:
            if not _pattern_exists(project, history, pattern):
                current_path = later_paths[-1] if later_paths else pattern
                if current_path != pattern:
                    renamed_paths[pattern] = current_path
                if current_path == pattern or not _pattern_exists(project, history, current_path):
                    deleted_paths.append(pattern)
        deleted_paths = _exclude_sparse_paths(project, deleted_paths)
        age_days = count_days_since(max(entry.confirmed, entry.date))
        return Drift(
            age_days=age_days,
            is_old=age_days > stale_after_days,
            commit_count=None,
            renamed=renamed_paths,
            removed=deleted_paths,
            all_files_deleted=0 < len(deleted_paths) == len(entry.files),
        )

    def count_later_commits(self) -> int | None:
        """Return `Drift.commit_count`."""
        repository, history = self._project.repository, self._history
        if not (self._entry.files and repository and history.load()) or repository.shallow_boundary:
            return None
        return len(self._later_commit_indexes)

    def list_later_commits(self) -> list[CachedCommit]:
        """Return the first of the commits that `count_later_commits` counts."""
        return list(map(self._history.get_commit, sorted(self._later_commit_indexes)[:_MAX_LATER_COMMIT_COUNT]))

    @cached_property
    def _later_commit_indexes(self) -> set[int]:
        paths = [*(pattern, *later_paths) for pattern, later_paths in self._later_names]
        changes = (*list_later_changes(self._history, path, self._after_index, self._after_time) for path in paths)
        return {commit_index for commit_index, _ in changes} - self._own_commits - self._work_commit

    def list_linked_lines(self) -> list[FileLines]:
        """Return the lines that the linked commits added to the entry's files."""
        entry = self._entry
        changes_by_path: dict[str, list[tuple[int, BlobChange]]] = {}
        for commit_index in self._linked_commits:
            paths = self._history.get_commit(commit_index).paths
            own_paths = iter_matching_paths(entry, paths) if entry.files else filterfalse(is_package_lock, paths)
            for change in self._history.list_blob_changes(own_paths, commit_index):
                if change[4].strip("0") and change[3] != change[4]:
                    current_path = self._find_current_path(change[2], commit_index)
                    changes_by_path.setdefault(current_path, []).append((commit_index, change))

        files = []
        for path in _exclude_sparse_paths(self._project, list(changes_by_path)):
            changes, baseline_blob_id = [change for _, change in changes_by_path[path]], ""
            last_index, (_, _, last_path, _, last_blob_id) = changes_by_path[path][-1]
            if self._is_confirmed:
                baseline_blob_id = self._find_baseline(last_path, last_index) or WORKING_VERSION
            elif len(changes) > 1:  # its later commits may have replaced lines of its earlier ones
                baseline_blob_id = last_blob_id
            file = FileLines(path=path, changes=changes, baseline_blob_id=baseline_blob_id)
            file.shared_entries = self._list_shared_entries(last_path)
            files.append(file)
        return files

    def _list_shared_entries(self, path: str) -> tuple[Entry, ...]:
        """Return `FileLines.shared_entries`."""
        entries = [entry for entry in self._added_entries if matches_any_path(entry, [path])]
        entry_ids = [entry.id for entry in entries]
        if len(entries) < 2 or self._entry.id not in entry_ids:
            return ()
        return tuple(entries[: entry_ids.index(self._entry.id) + 1])

    def list_whole_files(self) -> list[FileLines]:
        """Return the entry's files with their versions at its time, or [] unless a commit has changed each since."""
        files = [
            FileLines(
                path=self._find_current_path(path, self._own_index),
                changes=[],
                baseline_blob_id=self._find_baseline(path, self._own_index),
            )
            for path in map(normalize_path, self._entry.files)
        ]
        paths = [file.path for file in files]
        is_measurable = all(file.baseline_blob_id for file in files)
        return files if is_measurable and _exclude_sparse_paths(self._project, paths) == paths else []

    def _list_names(self, path: str, commit_index: int) -> list[str]:
        after_time = self._creation_time if commit_index == MAX_COMMIT_INDEX else float("inf")
        return [path, *self._find_later_names(path, commit_index, after_time)]

    def _find_later_names(self, path: str, after_index: int, after_time: float) -> list[str]:
        if not self._history.list_renames(path):
            return []
        names = self._history.find_later_names(path, after_index, after_time)
        if names or os.path.lexists(os.path.join(self._project.root, path)) or self._history.has_deletion(path):
            return names
        # Another branch renamed the file earlier, and a merge carried the entry's work to the new path.
        return self._history.find_later_names(path, -1, 0)

    def _find_current_path(self, path: str, commit_index: int) -> str:
        return self._list_names(path, commit_index)[-1]

    def _find_baseline(self, path: str, commit_index: int) -> str:
        """Return the blob id that the first later change to `path` replaced, or "" if there is no such change."""
        after_index = self._after_index
        if self._work_commit and not self._is_confirmed:
            after_index = max(self._own_commits | self._work_commit)
        after_time = self._after_time if after_index == MAX_COMMIT_INDEX else float("inf")
        names = self._list_names(path, commit_index)
        changes = [*self._history.list_changes(name, after_index, after_time) for name in names]
        blob_changes = (*self._history.list_blob_changes([name], index) for index, name in sorted(changes))
        return next((change[3] for change in blob_changes), "")

    def _locate_confirmation(self) -> tuple[int, float]:
        """Return the commit index and time of the confirmation. The entry has only a date, so use git and the mtime."""
        day_start, path = parse_timestamp(self._entry.confirmed), self._project.get_entry_path(self._entry.id)
        day_end = day_start + SECONDS_PER_DAY
        mtime = os.path.getmtime(path) if os.path.exists(path) else 0
        earliest_time = day_start - _MAX_UTC_OFFSET_SECONDS
        commit_indexes = self._history.journal.find_modifying_commit(self._entry.file_name, earliest_time)
        is_same_day = earliest_time <= mtime <= day_end + _MAX_UTC_OFFSET_SECONDS
        return min(commit_indexes, default=MAX_COMMIT_INDEX), mtime if is_same_day else day_end


def _format_age(day_count: int) -> str:
    month_count = day_count // 30
    if month_count > _MAX_DISPLAYED_MONTH_COUNT:
        return format_count(month_count // 12, "year")
    return format_count(month_count, "month") if month_count > 1 else format_count(day_count, "day")


def _format_share(share: float) -> str:
    """Round down, so that a share that needs verification is never shown as 50%, nor a partial one as 100%."""
    return "all" if share == 1 else f"{max(int(share * 100 + 1e-9), 1)}%" if share else "none"


def _pattern_exists(project: Project, history: CommitHistory, pattern: str) -> bool:
    """Return whether `pattern` exists or, for a glob, whether its directory does."""
    # `app/[id]/page.tsx` is a literal path if git has tracked a file with that name.
    path = get_literal_prefix(pattern) if is_glob(pattern) and not history.has_path(pattern) else pattern
    return os.path.lexists(os.path.join(project.root, path))


def _exclude_sparse_paths(project: Project, patterns: list[str]) -> list[str]:
    """Return `patterns` without those that a sparse checkout omits, which are not deleted."""
    if not (patterns and project.repository and project.repository.may_be_sparse):
        return patterns
    omitted_paths = list_sparse_excluded_files(GitContext(project.root), *patterns)
    return [pattern for pattern in patterns if not any(matches_pattern(pattern, path) for path in omitted_paths)]
