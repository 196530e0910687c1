"""The diffs between consecutive revisions of files, read from git in bulk and cached."""

from whydone.errors import GitError
from whydone.git.context import GitContext, map_concurrently
lazy from whydone.git.batches import get_batch_size
lazy from whydone.git.line_changes import LineDiff, diff_blobs, diff_commit_pairs
lazy from whydone.index.file_revisions import FileVersion, Revision, RevisionGraph
lazy from whydone.index.git_cache import GitCache

_MAX_BATCH_PATH_COUNT = 16  # git compares each tree entry with each path
_EMPTY_DIFF: LineDiff = (([], [], [], []), [])


class DiffLoader:
    def __init__(self, graph: RevisionGraph, cache: GitCache, git: GitContext) -> None:
        self._graph, self._cache, self._git = graph, cache, git
        self._diffs: dict[tuple[str, str], LineDiff | GitError] = {}  # by old and new blob id

    def get_diff(self, revision: Revision, source: FileVersion) -> LineDiff | GitError | None:
        """Return the diff from `source` to `revision`, or None if git has yet to read it."""
        blob_ids = source[2], revision.blob_id
        if not (diff := self._diffs.get(blob_ids)):
            diff = _EMPTY_DIFF if source[2] == revision.blob_id else self._cache.get(_get_diff_key(blob_ids))
            if diff:
                self._diffs[blob_ids] = diff
        return diff

    def load_diffs(self, needed_diffs: list[tuple[Revision, FileVersion]]) -> None:
        """Read `needed_diffs` from git, with the uncached diffs of their first parents, which most lines come from."""
        missing_diffs: dict[tuple[str, str], tuple[Revision, FileVersion]] = {}
        uncertain_versions = []
        for revision, source in needed_diffs:
            while (source[2], revision.blob_id) not in missing_diffs and not self.get_diff(revision, source):
                missing_diffs[source[2], revision.blob_id] = revision, source
                candidates, is_certain = self._graph.list_candidates(source)
                if not is_certain:
                    uncertain_versions.append(source)
                if not candidates:
                    break
                revision, source = candidates[-1], candidates[-1].sources[0]

        # A batch's patches are all in memory. With a deadline it is smaller, so that each call keeps some progress.
        max_size = 150 if self._git.deadline is None else 50
        batches = _group_into_batches(list(missing_diffs.values()), get_batch_size(len(missing_diffs), 30, max_size))
        for batch, diffs in zip(batches, map_concurrently(self._read_diffs, batches), strict=True):
            for revision, source in batch:
                blob_ids = source[2], revision.blob_id
                self._diffs[blob_ids] = diffs if isinstance(diffs, GitError) else diffs.get(blob_ids, _EMPTY_DIFF)
                if not isinstance(diffs, GitError):
                    self._cache.put(_get_diff_key(blob_ids), self._diffs[blob_ids])
        if len(uncertain_versions) > 1 and self._git.deadline is None:  # faster than one at a time during the trace
            self._graph.find_last_changes(uncertain_versions)

    def _read_diffs(self, batch: list[tuple[Revision, FileVersion]]) -> dict[tuple[str, str], LineDiff] | GitError:
        revision, source = batch[0]
        try:
            if source[1] != revision.path:
                return {(source[2], revision.blob_id): diff_blobs(self._git, source[2], revision.blob_id)}
            newest_first = sorted(batch, key=lambda diff: -diff[0].commit_index)
            commit_pairs = dict.fromkeys((revision.sha, source[0]) for revision, source in newest_first)
            return diff_commit_pairs(self._git, commit_pairs, {revision.path for revision, _ in batch})
        except GitError as error:
            return error


def load_blob_diff(cache: GitCache, git: GitContext, blob_ids: tuple[str, str]) -> LineDiff:
    """Return the diff between the old and the new blob of `blob_ids`."""
    return cache.get_or_compute(_get_diff_key(blob_ids), lambda: diff_blobs(git, *blob_ids))


def _get_diff_key(blob_ids: tuple[str, str]) -> str:
    return f"diff {blob_ids[0]} {blob_ids[1]}"


def _group_into_batches(
    diffs: list[tuple[Revision, FileVersion]], max_size: int
) -> list[list[tuple[Revision, FileVersion]]]:
    """Group `diffs` by the git process that reads them. A renamed file needs its own."""
    batches: list[list[tuple[Revision, FileVersion]]] = []
    rename_batches, paths = [], set[str]()
    for revision, source in diffs:
        if source[1] != revision.path:
            rename_batches.append([(revision, source)])
            continue
        paths.add(revision.path)
        if not batches or len(batches[-1]) >= max_size or len(paths) > _MAX_BATCH_PATH_COUNT:
            batches.append([])
            paths = {revision.path}
        batches[-1].append((revision, source))
    return batches + rename_batches
