"""Tell apart the entries whose work on one file was squashed into one commit."""

from whydone.git.blobs import read_blobs
from whydone.git.context import GitContext
from whydone.git.line_changes import compute_line_checksums
lazy from whydone.git.line_range import LineRange
lazy from whydone.journal.entry import Entry


def find_non_writers(git: GitContext, entries: dict[int, Entry], origins: list[LineRange]) -> set[int]:
    """Return the keys of the `entries`, oldest first, that wrote none of `origins`, which share a commit and a path.

    An entry whose recorded content is not in the repository may have written any line that no older entry has.
    """
    content, versions = _read_versions(git, list(entries.values()), origins[0].commit, origins[0].path)
    lines = [*content.split(b"\n")[origin.first - 1 : origin.last] for origin in origins]
    unassigned_checksums = _get_checksums(b"\n".join(lines))
    if not unassigned_checksums:
        return set()
    non_writers = set()
    for key, (checksums, is_complete) in zip(entries, versions, strict=True):
        if not unassigned_checksums or (is_complete and unassigned_checksums.isdisjoint(checksums)):
            non_writers.add(key)
        unassigned_checksums -= checksums
    return non_writers


def find_written_checksums(git: GitContext, entries: list[Entry], sha: str, path: str) -> set[int] | None:
    """Return the checksums of the lines that only the last of `entries`, oldest first, has in its version of `path`.

    Return None if the recorded content of one of them is not in the repository.
    """
    _, versions = _read_versions(git, entries, sha, path)
    if not all(is_complete for _, is_complete in versions):
        return None
    return versions[-1][0].difference(*(checksums for checksums, _ in versions[:-1]))


def _read_versions(
    git: GitContext, entries: list[Entry], sha: str, path: str
) -> tuple[bytes, list[tuple[set[int], bool]]]:
    """Return `path` in commit `sha`, and each entry's checksums for it with whether git has all of its content."""
    squashed_name = f"{sha}:{path}"
    names_per_entry = [[*entry.blobs, *(f"{commit.sha}:{path}" for commit in entry.commits)] for entry in entries]
    contents = read_blobs(git, [squashed_name, *[*names for names in names_per_entry]])
    squashed_checksums, versions = _get_checksums(content := contents.get(squashed_name, b"")), []
    for names in names_per_entry:
        # `blobs` does not name its paths, so the entry's version of the file is the one that is most like the commit's.
        candidates = [_get_checksums(contents[name]) for name in names if name in contents]
        checksums = max(candidates, key=lambda candidate: len(candidate & squashed_checksums), default=set())
        versions.append((checksums, len(candidates) == len(names) > 0))
    return content, versions


def _get_checksums(content: bytes) -> set[int]:
    return set(compute_line_checksums(content)[1:-1])
