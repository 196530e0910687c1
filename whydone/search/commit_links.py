"""Find the entries linked to a commit: by SHA, patch id or author time, or because it adds them or their work."""

lazy from collections.abc import Iterable, Iterator
lazy from typing import Any

from whydone.git.context import GitContext, map_concurrently
from whydone.index.schema import Label
from whydone.journal.dates import SECONDS_PER_DAY, parse_timestamp
from whydone.journal.entry import is_entry_name, list_added_entries
from whydone.journal.file_patterns import matches_any_path
from whydone.project.config import CONFIG_FILE_NAME
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME
from whydone.records import Record
from whydone.search.entry_commits import MAX_LOG_DELAY_SECONDS, find_added_doc_ids, find_preceding_commits
lazy from whydone.errors import GitError
lazy from whydone.git.batches import split_into_batches
lazy from whydone.git.blobs import BLOB_DIGITS
lazy from whydone.git.commits import CommitRef, compute_patch_ids, read_commit_times
lazy from whydone.git.log import CommitChanges, LogRecord, read_commit_changes, read_log
lazy from whydone.index.commit_history import CommitHistory
lazy from whydone.index.git_cache import GitCache
lazy from whydone.index.reader import EntryIndex
lazy from whydone.journal.entry import Entry

_MIN_SHA_LENGTH = 7
_SECONDS_PER_MONTH = 30 * SECONDS_PER_DAY
_MAX_OLD_ENTRY_COUNT = 5  # a commit that adds more old entries is a bulk copy of a journal
_MAX_PATCH_FILE_COUNT = 300
_MAX_READ_ENTRY_COUNT = 200
_MAX_LATER_COMMIT_COUNT = 5  # several entries for one piece of work may each have a commit


class CommitLinks(Record):
    """The entries linked to one commit, by doc id."""

    whole_commit: set[int]  # linked to every file in the commit
    per_file: dict[int, Entry]  # linked only to the files that they list

    def find_doc_ids_for_paths(self, *paths: str) -> set[int]:
        return self.whole_commit | {doc_id for doc_id, entry in self.per_file.items() if matches_any_path(entry, paths)}


def find_commit_links(
    index: EntryIndex,
    git: GitContext,
    shas: Iterable[str],
    history: CommitHistory | None = None,
) -> dict[str, CommitLinks]:
    """Map each of the full `shas` to its linked entries. Raise GitError if git fails.

    `history` is required to link an entry that was committed after its code.
    """
    repository, cache = index.project.repository, history.git_cache if history else None
    links = {sha: CommitLinks(whole_commit=_find_by_sha(index, sha), per_file={}) for sha in shas}
    if not (repository and len(index)):
        return links
    # A shallow clone's boundary commit appears to add every file.
    commits = _read_commits(git, sorted(links.keys() - set(repository.shallow_boundary)), cache)
    unlinked_commits = [commit for commit in commits if not links[commit.sha].whole_commit]
    for sha, doc_ids in _find_by_patch_id(index, git, unlinked_commits, history).items():
        links[sha].whole_commit |= doc_ids
    for commit in commits:
        links[commit.sha].per_file = _find_added_entries(index, git, commit)
    _update_links_for_rewrites(index, git, commits, links, history)
    if history:
        _add_later_entries(index, history, commits, links)
    if index.get_min_label_value(Label.BLOB):
        for commit in commits:
            links[commit.sha].per_file |= _find_by_blob_id(index, commit)
    return links


def find_earliest_link_time(index: EntryIndex, git: GitContext, history: CommitHistory) -> int:
    """Return a Unix time before which no commit is linked to an entry."""
    start_time = history.get_start_time()
    times = [int(author_time)] if (author_time := index.get_min_label_value(Label.AUTHOR_TIME)) else []
    undated_shas = filter(str.isalnum, index.list_label_values(Label.UNDATED))
    if shas := [sha for sha in undated_shas if not history.find_commit_indexes(sha, 0)]:
        try:
            times += read_commit_times(git, shas).values()
        except GitError:
            pass
    return min([start_time, *(max(time - _SECONDS_PER_MONTH, 0) for time in times if time < start_time)])


def _read_commits(git: GitContext, shas: list[str], cache: GitCache | None) -> list[CommitChanges]:
    if not cache:
        return read_commit_changes(git, shas)

    def read_fields(missing_shas: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        batches = split_into_batches(missing_shas, 10, 1000)
        for commits in map_concurrently(lambda batch: read_commit_changes(git, batch), batches):
            yield from ((commit.sha, vars(commit)) for commit in commits)

    fields = cache.get_many("commit", shas, read_fields)
    return [CommitChanges(**fields[sha]) for sha in shas if sha in fields]


def _find_by_sha(index: EntryIndex, sha: str) -> set[int]:
    prefixes = index.list_label_values(Label.COMMIT, sha[:_MIN_SHA_LENGTH])
    return {*index.find_by_label(Label.COMMIT, prefix) for prefix in prefixes if sha.startswith(prefix)}


def _find_by_patch_id(
    index: EntryIndex, git: GitContext, commits: list[CommitChanges], history: CommitHistory | None
) -> dict[str, set[int]]:
    if not index.get_min_label_value(Label.PATCH_ID):
        return {}
    since = parse_timestamp(index.get_oldest_date()) - _SECONDS_PER_MONTH
    # A patch id needs a full diff, so compute it only for commits that could be a copy of a logged commit.
    shas = [
        commit.sha
        for commit in commits
        if index.find_by_label(Label.AUTHOR_TIME, commit.author_time)
        or (commit.commit_time >= since and len(commit.changes) <= _MAX_PATCH_FILE_COUNT)
    ]

    def compute_in_batches(missing_shas: list[str]) -> Iterator[tuple[str, str]]:
        if history and not (missing_shas := _select_by_logged_paths(index, history, missing_shas)):
            return
        # Batches that finish before the deadline are kept.
        batches = split_into_batches(missing_shas, 10, 20 if git.deadline is None else 10)
        for batch, batch_ids in zip(
            batches, map_concurrently(lambda batch: compute_patch_ids(git, batch), batches), strict=True
        ):
            # An empty result may be a failure. Otherwise, a commit without an id is a merge.
            yield from ((sha, batch_ids.get(sha, "")) for sha in batch if batch_ids)

    cache = history.git_cache if history else None
    patch_ids = cache.get_many("patch-id", shas, compute_in_batches) if cache else dict(compute_in_batches(shas))
    return {sha: set(index.find_by_label(Label.PATCH_ID, patch_id)) for sha, patch_id in patch_ids.items()}


def _select_by_logged_paths(index: EntryIndex, history: CommitHistory, shas: list[str]) -> list[str]:
    """Return the `shas` that may change the same set of paths as a logged commit, as a copy of its patch must."""
    fingerprint, logged_checksums = history.git_cache.get("logged-paths") or (None, None)
    if not fingerprint or fingerprint != index.fingerprint:
        logged_shas = _list_shas_with_patch_ids(index)
        checksums = history.compute_path_checksums(logged_shas)
        # The paths of a commit that was squashed or dropped are unknown.
        logged_checksums = set(checksums.values()) if len(checksums) == len(logged_shas) else None
        history.git_cache.put("logged-paths", (index.fingerprint, logged_checksums))
    if logged_checksums is None:
        return shas
    checksums = history.compute_path_checksums(shas)
    return [sha for sha in shas if sha not in checksums or checksums[sha] in logged_checksums]


def _list_shas_with_patch_ids(index: EntryIndex) -> list[str]:
    """Return the logged commits that have a patch id or, if that would mean reading many entries, all of them."""
    patch_ids = index.list_label_values(Label.PATCH_ID)
    if len(patch_ids) > _MAX_READ_ENTRY_COUNT:
        return index.list_label_values(Label.COMMIT)
    entries = index.iter_entries({*index.find_by_label(Label.PATCH_ID, patch_id) for patch_id in patch_ids})
    return list({commit.sha for entry in entries for commit in entry.commits if commit.patch_id})


def _find_added_entries(index: EntryIndex, git: GitContext, commit: CommitChanges) -> dict[int, Entry]:
    """Return the entries that `commit` adds for its own work, excluding imported, published, moved and copied ones."""
    names_by_status: dict[str, list[str]] = {"A": [], "D": []}
    code_paths = []
    for status, path, _, _ in commit.changes:
        directory, _, name = path.rpartition("/")
        if directory.rpartition("/")[2] != JOURNAL_DIRECTORY_NAME:
            code_paths.append(path)
        elif status in names_by_status:
            names_by_status[status].append(name)
    added_names = [name for name in set(names_by_status["A"]) - set(names_by_status["D"]) if is_entry_name(name)]
    doc_ids = find_added_doc_ids(index, added_names)
    entries = {doc_id: entry for doc_id in doc_ids if not (entry := index.get_entry(doc_id)).origin}
    related_entries = {
        doc_id: entry for doc_id, entry in entries.items() if not entry.files or matches_any_path(entry, code_paths)
    }

    if related_entries and len(entries) > 1 and CONFIG_FILE_NAME in names_by_status["A"]:
        # The commit publishes an existing journal: entries older than its parent describe earlier work.
        parent_time = max(read_commit_times(git, [commit.sha + "^"]).values(), default=0)
        return {
            doc_id: entry for doc_id, entry in related_entries.items() if _get_latest_creation_time(entry) > parent_time
        }
    cutoff_time = commit.author_time - _SECONDS_PER_MONTH
    old_doc_ids = {doc_id for doc_id, entry in entries.items() if _get_latest_creation_time(entry) < cutoff_time}
    unrelated_count = len(old_doc_ids - related_entries.keys())
    if len(old_doc_ids) > _MAX_OLD_ENTRY_COUNT or unrelated_count > len(old_doc_ids) - unrelated_count:
        return {doc_id: entry for doc_id, entry in related_entries.items() if doc_id not in old_doc_ids}
    return related_entries


def _add_later_entries(
    index: EntryIndex, history: CommitHistory, commits: list[CommitChanges], links: dict[str, CommitLinks]
) -> None:
    """Add to `links` the entries that were committed after their code."""
    shas_by_adding_index: dict[int, list[str]] = {}
    for commit in commits:
        if not list_added_entries(commit.added_paths):  # otherwise its work has an entry already
            later_indexes = history.find_next_journal_commits(
                commit.sha, MAX_LOG_DELAY_SECONDS, _MAX_LATER_COMMIT_COUNT
            )
            for adding_index in later_indexes:
                shas_by_adding_index.setdefault(adding_index, []).append(commit.sha)
    adding_indexes = {history.get_commit(adding_index).sha: adding_index for adding_index in shas_by_adding_index}
    for adding_sha, entry_names in history.journal.list_added_entries(list(adding_indexes)).items():
        adding_index = adding_indexes[adding_sha]
        for doc_id in find_added_doc_ids(index, entry_names):
            commit_indexes = find_preceding_commits(entry := index.get_entry(doc_id), history, adding_index)
            linked_shas = {history.get_commit(commit_index).sha for commit_index in commit_indexes}
            for sha in linked_shas.intersection(shas_by_adding_index[adding_index]):
                links[sha].per_file[doc_id] = entry


def _find_by_blob_id(index: EntryIndex, commit: CommitChanges) -> dict[int, Entry]:
    """Return the entries that were saved while an uncommitted file had the content that `commit` gives it."""
    return {
        doc_id: entry
        for _, path, _, blob_id in commit.changes
        for doc_id in index.find_by_label(Label.BLOB, blob_id[:BLOB_DIGITS])
        if matches_any_path(entry := index.get_entry(doc_id), [path])
        # An older commit with that content is a version that the entry's work reverted to.
        and commit.commit_time >= int(parse_timestamp(entry.created or entry.date))
    }


def _update_links_for_rewrites(
    index: EntryIndex,
    git: GitContext,
    commits: list[CommitChanges],
    links: dict[str, CommitLinks],
    cached_history: CommitHistory | None,
) -> None:
    """Add and remove the `links` that depend on whether an entry's commits are still in the history."""

    def is_cached_ancestor(commit_ref: CommitRef) -> bool:
        return bool(cached_history and cached_history.find_commit_indexes(commit_ref.sha, 0))

    for commit in commits:
        # An entry saved after its commit is added by the next commit, which is unrelated to it.
        for doc_id, entry in list(links[commit.sha].per_file.items()):
            if entry.commits and all(map(is_cached_ancestor, entry.commits)):
                del links[commit.sha].per_file[doc_id]
    author_time_matches = [
        (commit, doc_id, commit_ref)
        for commit in commits
        for doc_id in set(index.find_by_label(Label.AUTHOR_TIME, commit.author_time)) - links[commit.sha].whole_commit
        if matches_any_path(entry := index.get_entry(doc_id), commit.paths) or not entry.files
        for commit_ref in entry.commits
        if commit_ref.author_time == commit.author_time
        and commit_ref.sha not in links
        and not is_cached_ancestor(commit_ref)
    ]
    added_entry_refs = [
        (commit, doc_id, commit_ref)
        for commit in commits
        for doc_id, entry in links[commit.sha].per_file.items()
        for commit_ref in entry.commits
    ]
    if not (author_time_matches or added_entry_refs):
        return
    since = min(commit_ref.author_time for _, _, commit_ref in author_time_matches + added_entry_refs)
    history = _read_log_by_sha(git, ["HEAD", *links], since)
    for commit, doc_id, _ in added_entry_refs:
        added_entries = links[commit.sha].per_file
        if doc_id in added_entries and all(commit_ref.sha in history for commit_ref in added_entries[doc_id].commits):
            del added_entries[doc_id]

    rewritten_refs = [
        (commit, doc_id, commit_ref)
        for commit, doc_id, commit_ref in author_time_matches
        if commit_ref.sha not in history
    ]
    if not rewritten_refs:
        return
    old_history = _read_log_by_sha(git, [commit_ref.sha for _, _, commit_ref in rewritten_refs], since)
    records_by_time: dict[int, list[LogRecord]] = {}
    for record in history.values():
        records_by_time.setdefault(record.author_time, []).append(record)
    for commit, doc_id, commit_ref in rewritten_refs:
        candidates = records_by_time.get(commit_ref.author_time, [])
        if _find_rewritten_shas(commit_ref, candidates, old_history) == [commit.sha]:
            # The patch id differs, so other work may have been squashed into the commit.
            if (entry := index.get_entry(doc_id)).files:
                links[commit.sha].per_file[doc_id] = entry
            else:
                links[commit.sha].whole_commit.add(doc_id)


def _find_rewritten_shas(
    commit_ref: CommitRef, candidates: list[LogRecord], old_history: dict[str, LogRecord]
) -> list[str]:
    """Return the SHAs of the `candidates` that could be a rewrite of `commit_ref`.

    All have its author time, which is ambiguous because a script can create many commits in one second.
    """
    original = ancestor = old_history.get(commit_ref.sha)
    ancestor_shas = set()
    while ancestor and ancestor.author_time == commit_ref.author_time:
        ancestor_shas.add(ancestor.sha)
        ancestor = old_history.get(ancestor.first_parent)
    candidates = [record for record in candidates if record.sha not in ancestor_shas]
    subject_matches = [record for record in candidates if original and record.subject == original.subject]
    return [record.sha for record in subject_matches or candidates]


def _read_log_by_sha(git: GitContext, revisions: list[str], since: int) -> dict[str, LogRecord]:
    records = read_log(git, filter(str.isalnum, revisions), since=since - _SECONDS_PER_MONTH)
    return {record.sha: record for record in records}


def _get_latest_creation_time(entry: Entry) -> float:
    """Return the `created` time of `entry` or, if it has none, the end of its date."""
    return parse_timestamp(entry.created) if entry.created else parse_timestamp(entry.date) + SECONDS_PER_DAY
