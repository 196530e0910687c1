"""Find an entry's commits in the cached history."""

from whydone.index.commit_history import MAX_COMMIT_INDEX, CommitHistory
from whydone.journal.dates import SECONDS_PER_DAY, parse_timestamp
from whydone.journal.file_patterns import get_literal_prefix, is_glob, matches_any_path, matches_pattern, normalize_path
lazy from whydone.index.reader import EntryIndex
lazy from whydone.journal.entry import Entry

MAX_LOG_DELAY_SECONDS = SECONDS_PER_DAY  # from committing some work to committing its entry
_MAX_COMMIT_DELAY_SECONDS = 7 * SECONDS_PER_DAY  # from saving an entry to committing its work
_MAX_ADDED_ENTRY_COUNT = 50  # a commit that adds more is a bulk copy of a journal, not a squashed branch
_MAX_PRECEDING_COMMIT_COUNT = 30
_UNTIMED_CANDIDATE_COUNT = 8


def find_named_commits(entry: Entry, history: CommitHistory) -> set[int]:
    """Return the indexes of the commits that `entry` lists, or of their rewritten versions."""
    return {*history.find_commit_indexes(commit.sha, commit.author_time) for commit in entry.commits}


def find_adding_commit(entry: Entry, history: CommitHistory) -> set[int]:
    """Return the index, if any, of the commit that added the file of `entry`, unless that was an import."""
    return (
        set() if entry.origin else set(history.journal.find_adding_commit(entry.file_name, _get_earliest_time(entry)))
    )


def find_added_doc_ids(index: EntryIndex, file_names: list[str]) -> list[int]:
    """Return the doc ids of the entry files that one commit added, or [] if they are a bulk copy."""
    if len(file_names) > _MAX_ADDED_ENTRY_COUNT:
        return []
    return [doc_id for name in file_names if (doc_id := index.find_doc_id(name.removesuffix(".md"))) is not None]


def list_entries_added_together(index: EntryIndex, history: CommitHistory, commit_index: int) -> list[Entry]:
    """Return the entries that a commit added, oldest first; [] for one, or a bulk copy. Raise GitError on failure."""
    (names,) = history.journal.list_added_entries([history.get_commit(commit_index).sha]).values()
    entries = index.iter_entries(find_added_doc_ids(index, names) if len(names) > 1 else ())
    return [entry for entry in entries if not entry.origin][::-1]


def prefetch_adding_commits(entries: list[Entry], history: CommitHistory) -> None:
    """Read the likeliest adding commits of `entries` in one git process."""
    history.journal.prefetch_commits(
        (_get_earliest_time(entry), 1 if entry.created else _UNTIMED_CANDIDATE_COUNT)
        for entry in entries
        if not entry.origin
    )


def _get_earliest_time(entry: Entry) -> float:
    """Return the time from which `entry` existed. A date alone may be that of any time zone."""
    return parse_timestamp(entry.created) - 1 if entry.created else parse_timestamp(entry.date) - SECONDS_PER_DAY


def find_logged_work_commit(entry: Entry, history: CommitHistory, own_commits: set[int]) -> set[int]:
    """Return the index, if any, of the commit that has the work of `entry` but not its file, as in private mode."""
    if not (entry.blobs and entry.created):
        return set()
    creation_time = parse_timestamp(entry.created)
    candidates = _find_file_commits(entry, history, MAX_COMMIT_INDEX, creation_time - 1)
    candidates -= _find_file_commits(entry, history, MAX_COMMIT_INDEX, creation_time + _MAX_COMMIT_DELAY_SECONDS)
    return {min(candidates)} if candidates and candidates.isdisjoint(own_commits) else set()


def can_follow_its_code(entry: Entry) -> bool:
    """Return whether `entry` lists files, but records neither commits nor content that would identify its work."""
    return bool(entry.files) and not (entry.commits or entry.blobs or entry.origin)


def find_preceding_commits(entry: Entry, history: CommitHistory, adding_index: int) -> set[int]:
    """Return the commits of an `entry` that was committed after its code, in the commit with `adding_index`.

    Those are the same author's commits to its files in the day before, back to the author's previous entry.
    Raise GitError if git fails.
    """
    adding_commit = history.get_commit(adding_index)
    if not (can_follow_its_code(entry) and adding_commit.parents):
        return set()
    if abs(adding_commit.time - parse_timestamp(entry.date)) > 2 * SECONDS_PER_DAY:  # an old entry that was copied
        return set()

    if matches_any_path(entry, adding_commit.paths):
        return set()
    commit_indexes, visited_shas = set[int](), set[str]()
    queue = [(sha, False) for sha in adding_commit.parents]  # with whether a code commit was passed on the way
    for sha, has_passed_code in queue:
        if sha in visited_shas or len(visited_shas) >= _MAX_PRECEDING_COMMIT_COUNT:
            continue
        visited_shas.add(sha)
        for commit in map(history.get_commit, history.find_commit_indexes(sha, 0)):
            if adding_commit.time - commit.time > MAX_LOG_DELAY_SECONDS:
                continue
            is_own_commit = len(commit.parents) < 2 and commit.author == adding_commit.author
            may_end_work = is_own_commit and commit.changes_journal and (has_passed_code or commit.paths)
            if may_end_work and history.journal.list_added_entries([commit.sha])[commit.sha]:
                continue
            if is_own_commit and matches_any_path(entry, commit.paths):
                commit_indexes.add(commit.index)
            queue += [(parent, has_passed_code or bool(is_own_commit and commit.paths)) for parent in commit.parents]
    return commit_indexes


def list_later_changes(
    history: CommitHistory, pattern: str, after_index: int, after_time: float
) -> list[tuple[int, str]]:
    """Return (commit index, path) for each later change to `pattern`, which is a file, a directory or a glob."""
    if changes := history.list_changes(pattern, after_index, after_time):
        return changes
    prefix = get_literal_prefix(pattern) if is_glob(pattern) else pattern + "/"
    changes = history.list_changes(prefix, after_index, after_time, is_prefix=True)
    matching_paths = {path for path in {path for _, path in changes} if matches_pattern(pattern, path)}
    return [change for change in changes if change[1] in matching_paths]


def _find_file_commits(entry: Entry, history: CommitHistory, after_index: int, after_time: float) -> set[int]:
    patterns = map(normalize_path, entry.files)
    return {index for pattern in patterns for index, _ in list_later_changes(history, pattern, after_index, after_time)}
