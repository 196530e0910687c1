"""Import the commits whose messages contain a rationale."""

import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import batched, islice

from whydone.errors import WhydoneError
from whydone.git.commits import CommitRef, build_commit_refs, compute_patch_ids, expand_shas, try_resolve_commit
from whydone.git.context import GitContext
from whydone.git.log import read_commit_changes, read_log
from whydone.git.revision_list import iter_commit_shas
from whydone.importers.commit_messages import convert_to_markdown, find_trailer_urls, get_skip_reason, strip_trailers
from whydone.importers.models import ImportBatch, ImportContext, ImportItem, SkippedRecord
from whydone.index.reader import open_index
from whydone.journal.body import EntryBody, serialize_body
from whydone.journal.dates import SECONDS_PER_DAY, format_utc_time, parse_timestamp
from whydone.journal.entry import Entry, list_added_entries
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project
from whydone.project.managed_files import select_entry_files
from whydone.search.commit_links import find_commit_links
from whydone.text import collapse_whitespace, encode_utf8, truncate_text

_CHUNK_COMMIT_COUNT = 200  # limits the number of diffs in memory
_BATCH_COMMIT_COUNT = 700  # read, and then written, at a time
# A patch id takes a full diff. Older commits are seldom rebased, and their author time identifies them if they are.
_PATCH_ID_COMMIT_COUNT = 100
_LINK_MARGIN_SECONDS = 90 * SECONDS_PER_DAY  # an entry can be written some time after its commit
_SHALLOW_CLONE_WARNING = "This clone is shallow. Run `git fetch --unshallow` and import again to include older commits."
_REVERT_PATTERN = re.compile(r"^This reverts commit ([0-9a-f]{40,64})\b", re.MULTILINE)


@dataclass(frozen=True)
class _Commit:
    sha: str
    author_time: datetime  # in the author's time zone
    subject: str
    rationale: str  # the body without its trailers
    trailer_urls: tuple[str, ...]
    skip_reason: str  # by its author or message
    reverted_shas: list[str]
    paths: tuple[str, ...] = ()
    adds_entry: bool = False
    may_have_entry: bool = True  # False if it is older than any commit that the journal links to

    @property
    def date(self) -> str:
        return self.author_time.date().isoformat()

    @property
    def short_sha(self) -> str:
        return self.sha[:12]


def read_history(context: ImportContext, since: str, limit: int | None) -> Iterator[ImportBatch]:
    """Convert the newest `limit` importable commits that were authored on or after the date `since`, newest first."""
    project = context.project
    if not project.repository:
        raise WhydoneError(
            f"Cannot import history: {project.root} is not in a git repository.",
            hint="Pass a SOURCE instead of --from-git.",
        )
    yield from _HistoryReader(project, project.repository.shallow_boundary).iter_batches(since, limit)


class _HistoryReader:
    def __init__(self, project: Project, shallow_boundary: list[str]) -> None:
        self._project, self._git, self._shallow_boundary = project, GitContext(project.root), shallow_boundary
        self._reapplied_shas: set[str] = set()
        with open_index(project) as index:
            self._existing_ids = set(index.list_entry_ids())
            self._earliest_link_time = min(map(_get_earliest_link_time, index.iter_entries()), default=0)
        self._entries_by_sha: dict[str, list[Entry]] = {}  # for the current batch

    def iter_batches(self, since: str, limit: int | None) -> Iterator[ImportBatch]:
        head_sha = try_resolve_commit(self._git, "HEAD")
        shas = iter_commit_shas(self._git, head_sha) if head_sha else iter(())
        revert_items: list[ImportItem] = []
        item_count = 0
        # Each batch scans the journal, so batches grow with it to keep the total time linear.
        while chunk := list(islice(shas, max(_BATCH_COMMIT_COUNT, (len(self._existing_ids) + item_count) // 4))):
            commits = self._add_changes([commit for commit in self._read_commits(chunk) if commit.date >= since])
            self._entries_by_sha = self._find_linked_entries(commits)
            selected_commits, skipped = self._select_commits(commits, None if limit is None else limit - item_count)
            items = self._build_items(selected_commits, max(_PATCH_ID_COMMIT_COUNT - item_count, 0))
            revert_items += [item for item in items if item.entry.supersedes]
            yield ImportBatch([item for item in reversed(items) if not item.entry.supersedes], skipped, [])
            item_count += len(items)
            if item_count == limit:
                break
        # Reverts are last, because they need the ids of older entries.
        yield ImportBatch(revert_items[::-1], [], [_SHALLOW_CLONE_WARNING] if self._shallow_boundary else [])

    def _read_commits(self, shas: Sequence[str]) -> list[_Commit]:
        """Return the commits in the order of `shas`, without their changes, omitting those that do not exist."""
        commits = {}
        for record in read_log(self._git, shas, with_ancestors=False, with_body=True):
            try:
                author_time = datetime.fromisoformat(record.author_date)
            except ValueError:  # old converters wrote dates that git cannot parse
                continue
            subject, body = collapse_whitespace(encode_utf8(record.subject).decode()), encode_utf8(record.body).decode()
            rationale, urls = strip_trailers(body), find_trailer_urls(body)
            skip_reason = get_skip_reason(f"{record.author_name} <{record.author_email}>", subject, rationale)
            reverted_shas = _REVERT_PATTERN.findall(body)
            commits[record.sha] = _Commit(record.sha, author_time, subject, rationale, urls, skip_reason, reverted_shas)
        return [commits[sha] for sha in shas if sha in commits]

    def _read_reverted_commits(self, commit: _Commit) -> list[_Commit]:
        return self._read_commits(commit.reverted_shas) if commit.reverted_shas else []

    def _add_changes(self, commits: list[_Commit]) -> list[_Commit]:
        """Return `commits` with the fields that need a diff set for those that may be imported."""
        commits_by_sha = {commit.sha: commit for commit in commits}
        # A commit on the shallow boundary appears to add every file, so it is not diffed.
        shas = [commit.sha for commit in commits if commit.sha not in self._shallow_boundary and _is_candidate(commit)]
        for changes in read_commit_changes(self._git, shas):
            commits_by_sha[changes.sha] = copy.replace(
                commits_by_sha[changes.sha],
                paths=tuple(encode_utf8(path).decode() for path in changes.paths),
                adds_entry=bool(list_added_entries(changes.added_paths)),
                may_have_entry=changes.commit_time >= self._earliest_link_time,
            )
        return list(commits_by_sha.values())

    def _select_commits(self, commits: list[_Commit], limit: int | None) -> tuple[list[_Commit], list[SkippedRecord]]:
        selected_commits: list[_Commit] = []
        skipped = []
        for commit in commits:
            if len(selected_commits) == limit:
                break
            # A revert is imported even without a rationale; otherwise the reverted entry would remain active.
            targets = self._read_reverted_commits(commit) if commit.skip_reason else []
            reverts_entry = any(_is_candidate(target) or self._get_own_entries(target.sha) for target in targets)
            skip_reason = "" if reverts_entry else commit.skip_reason
            if not skip_reason and _is_journal_commit(commit):
                skip_reason = "the commit modifies the journal"
            if skip_reason:
                skipped.append(SkippedRecord(commit.short_sha, skip_reason, is_error=False))
            else:
                selected_commits.append(commit)
        return selected_commits, skipped

    def _build_items(self, commits: list[_Commit], patch_id_count: int) -> list[ImportItem]:
        shas = [commit.sha for commit in commits]
        patch_ids = compute_patch_ids(self._git, shas[:patch_id_count]) if shas[:patch_id_count] else {}
        items = []
        for commit in commits:
            linked_entries = self._entries_by_sha.get(commit.sha, [])
            if original := self._find_reapplied_commit(commit):
                # The two commits have the same patch, so the entries of the original are linked to both.
                original_ids = {entry.id for entry in self._get_own_entries(original.sha)}
                linked_entries = [entry for entry in linked_entries if entry.id not in original_ids]
            # Reverting one commit does not supersede an entry that names several.
            supersedes = [
                *([entry.id for entry in self._get_own_entries(sha)] or [sha]) for sha in commit.reverted_shas
            ]
            entry = Entry(
                id=next((entry.id for entry in linked_entries), ""),
                date=commit.date,
                task=truncate_text(commit.subject, 200) or commit.short_sha,
                files=select_entry_files(self._project, list(commit.paths)),
                links=commit.trailer_urls,
                supersedes=tuple(supersedes),
                commits=(_build_commit_ref(commit, patch_ids.get(commit.sha, "")),),
                source="git",
                created=format_utc_time(commit.author_time),
                origin=commit.sha,
                body=serialize_body(EntryBody(reason=convert_to_markdown(rationale := _get_rationale(commit)))),
            )
            if entry.id or commit.sha not in self._reapplied_shas:
                outdated_body = serialize_body(EntryBody(reason=rationale)) if entry.id else ""
                entry = self._restore_rationale(commit, entry, original) if original else entry
                items.append(ImportItem(commit.short_sha, entry, outdated_body=outdated_body))
        return items

    def _find_reapplied_commit(self, commit: _Commit) -> _Commit | None:
        """Return the commit whose change `commit` restores by reverting its revert."""
        chain = [commit]
        while len(targets := self._read_reverted_commits(chain[-1])) == 1:
            chain += targets
        return chain[-1] if len(chain) > 1 and len(chain) % 2 and not chain[-1].reverted_shas else None

    def _restore_rationale(self, commit: _Commit, entry: Entry, original: _Commit) -> Entry:
        """Return the `entry` of `commit` with the title and rationale of `original`, which it reapplies."""
        if original_entries := self._get_own_entries(original.sha):
            task, body, commits = original_entries[0].task, original_entries[0].body.strip(), entry.commits
        else:
            self._reapplied_shas.add(original.sha)
            task, commits = truncate_text(original.subject, 200), (*entry.commits, _build_commit_ref(original, ""))
            body = serialize_body(EntryBody(reason=convert_to_markdown(_get_rationale(original))))
        note = serialize_body(
            EntryBody(summary=f"Reapplied after a revert: {convert_to_markdown(_get_rationale(commit))}")
        )
        return copy.replace(entry, task=task or entry.task, commits=commits, body=f"{body}\n\n{note}")

    def _get_own_entries(self, sha: str) -> list[Entry]:
        """Return the entries that are linked to the commit `sha` and name no other."""
        return [entry for entry in self._entries_by_sha.get(sha, ()) if len(entry.commits) <= 1]

    def _find_linked_entries(self, commits: list[_Commit]) -> dict[str, list[Entry]]:
        """Return by SHA the earlier entries of `commits`, and of the commits that they revert."""
        pending_commits = [commit for commit in commits if _is_candidate(commit) and commit.may_have_entry]
        shas = set()
        while pending_commits and self._existing_ids:
            if (commit := pending_commits.pop()).sha not in shas:
                shas.add(commit.sha)
                pending_commits += self._read_reverted_commits(commit)
        if not shas:
            return {}
        # An open index blocks other processes, so it is not kept open between batches.
        with open_index(self._project) as index:
            return {
                sha: [
                    entry
                    for entry in index.iter_entries(links.whole_commit | links.per_file.keys())
                    if entry.id in self._existing_ids
                ]
                for sha, links in find_commit_links(index, self._git, shas).items()
            }


def resolve_commit_refs(context: ImportContext, shas: list[str]) -> dict[str, CommitRef]:
    """Map each full or abbreviated SHA to its `CommitRef`, omitting those that are not in the repository."""
    git = GitContext(context.project.root)
    commit_refs: dict[str, CommitRef] = {}
    unique_shas = list(dict.fromkeys(shas)) if context.project.repository else []
    chunks = list(batched(unique_shas, _CHUNK_COMMIT_COUNT, strict=False))
    for chunk in context.track_progress(chunks, "Reading commits"):
        full_shas = expand_shas(git, chunk)
        refs_by_full_sha = {ref.sha: ref for ref in build_commit_refs(git, list(set(full_shas.values())))}
        commit_refs |= {sha: refs_by_full_sha[full_sha] for sha, full_sha in full_shas.items()}
    return commit_refs


def _get_earliest_link_time(entry: Entry) -> float:
    return min([parse_timestamp(entry.date), *(commit.author_time for commit in entry.commits)]) - _LINK_MARGIN_SECONDS


def _is_candidate(commit: _Commit) -> bool:
    return bool(commit.reverted_shas) or not commit.skip_reason


def _is_journal_commit(commit: _Commit) -> bool:
    """Return whether `commit` adds an entry, or changes only files in the journal."""
    in_journal = (JOURNAL_DIRECTORY_NAME in path.split("/") for path in commit.paths)
    return commit.adds_entry or (bool(commit.paths) and all(in_journal))


def _build_commit_ref(commit: _Commit, patch_id: str) -> CommitRef:
    return CommitRef(sha=commit.sha, author_time=int(commit.author_time.timestamp()), patch_id=patch_id)


def _get_rationale(commit: _Commit) -> str:
    """Return the body of the message, after the subject if the body is empty or the title truncates the subject."""
    rationale = commit.rationale
    return rationale if rationale and len(commit.subject) <= 200 else f"{commit.subject}\n\n{rationale}"
