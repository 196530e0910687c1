"""The revisions of each file in the cached history, and which of them created a given version."""

import marshal
lazy from collections.abc import Iterator

from whydone.git.context import GitContext, map_concurrently
from whydone.index.commit_history import MAX_COMMIT_INDEX, CommitHistory
from whydone.index.database import encode_text
lazy from whydone.git.commit_graph import find_last_change

# A commit, a path, the file's blob id in that commit, and an upper bound for the commit's index.
type FileVersion = tuple[str, str, str, int]


class Revision:
    """One commit's change to one file. `sources` has a version per parent; its blob id is zeros if there is no file."""

    __slots__ = ("blob_id", "commit_index", "path", "sha", "sources")

    def __init__(self, sha: str, commit_index: int, path: str, blob_id: str, sources: list[FileVersion]) -> None:
        self.sha, self.commit_index, self.path, self.blob_id, self.sources = sha, commit_index, path, blob_id, sources


class RevisionGraph:
    def __init__(self, history: CommitHistory, git: GitContext) -> None:
        self._history, self._git = history, git
        self._has_merges = bool(history.get_metadata("has_merges"))
        self._revisions: dict[FileVersion, Revision | None] = {}
        self._revisions_by_path: dict[str, tuple[dict[str, list[Revision]], dict[str, int]]] = {}

    def find_revision(self, version: FileVersion) -> Revision | None:
        """Return the revision that created `version`, or None if it predates the cached history."""
        if version not in self._revisions:
            candidates, is_certain = self.list_candidates(version)
            if not is_certain:
                (sha,) = self.find_last_changes([version])
                candidates = [revision for revision in candidates if revision.sha == sha]
            self._revisions[version] = candidates[-1] if candidates else None
        return self._revisions[version]

    def find_last_changes(self, versions: list[FileVersion]) -> list[str]:
        """Ask git which commits created `versions`."""

        def read_shas(names: list[str]) -> Iterator[tuple[str, str]]:
            shas = map_concurrently(lambda name: find_last_change(self._git, *name.split(" ", 1)), names)
            return zip(names, shas, strict=True)

        names = (f"{version[0]} {version[1]}" for version in versions)
        return list(self._history.git_cache.get_many("change", names, read_shas).values())

    def list_candidates(self, version: FileVersion) -> tuple[list[Revision], bool]:
        """Return the revisions that may have created `version`, oldest first, and whether the last one did.

        That is uncertain if the same content was created twice, as by a revert, possibly on another branch.
        """
        _, path, blob_id, max_index = version
        if path not in self._revisions_by_path:
            self._revisions_by_path[path] = self._read_revisions(path)
        revisions_by_blob_id, first_use_indexes = self._revisions_by_path[path]
        revisions = [each for each in revisions_by_blob_id.get(blob_id, ()) if each.commit_index <= max_index]
        if not (revisions and self._has_merges):
            return revisions, True
        is_unique = len(revisions) == 1 and first_use_indexes.get(blob_id, MAX_COMMIT_INDEX) > revisions[0].commit_index
        return revisions, is_unique

    def get_stable_version(self, version: FileVersion) -> FileVersion:
        """Return an equivalent of `version`, which no cached revision created, that ordinary commits do not change."""
        base_sha = self._history.get_metadata("base_sha")
        for base_index in self._history.find_commit_indexes(base_sha, 0) if base_sha else ():
            if base_index <= max(self._history.find_commit_indexes(version[0], 0), default=-1):
                return base_sha, version[1], version[2], base_index
        return version

    def _read_revisions(self, path: str) -> tuple[dict[str, list[Revision]], dict[str, int]]:
        """Return, by blob id, the revisions of `path` that created it, and the first commit index that replaced it."""
        query = """SELECT sha, commit_index, parents, blob_id, sources FROM changes JOIN commits USING (id)
                   WHERE path = ? AND commit_index NOT NULL AND sources NOT NULL ORDER BY commit_index"""
        revisions: dict[str, list[Revision]] = {}
        first_use_indexes: dict[str, int] = {}
        for sha, commit_index, parents, blob_id, sources in self._history.fetch_rows(query, encode_text(path)):
            versions = []
            for parent, (old_path, old_blob_id) in zip(parents.split(" "), marshal.loads(sources), strict=True):
                versions.append((parent, old_path, old_blob_id, commit_index - 1))
                first_use_indexes.setdefault(old_blob_id, commit_index)
            if blob_id.strip("0"):
                revisions.setdefault(blob_id, []).append(Revision(sha, commit_index, path, blob_id, versions))
        return revisions, first_use_indexes
