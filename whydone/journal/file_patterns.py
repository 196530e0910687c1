"""Match the items of an entry's `files` field (files, directories and globs) against paths."""

lazy from collections.abc import Iterable, Iterator
lazy from fnmatch import fnmatchcase
lazy from unicodedata import normalize

lazy from whydone.journal.entry import Entry


def normalize_path(path: str) -> str:
    """Convert `path` to NFC, because macOS decomposes accented letters, and strip trailing slashes."""
    if not path.isascii():
        path = normalize("NFC", path)
    return path.rstrip("/")


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def get_literal_prefix(glob: str) -> str:
    """Return the directories of `glob` that precede its first wildcard, with a trailing slash."""
    wildcard_index = min(index for index in map(glob.find, "*?[") if index >= 0)
    return glob[: glob.rfind("/", 0, wildcard_index) + 1]


def matches_any_path(entry: Entry, paths: Iterable[str]) -> bool:
    return next(iter_matching_paths(entry, paths), None) is not None


def iter_matching_paths(entry: Entry, paths: Iterable[str]) -> Iterator[str]:
    """Yield the `paths` that an item of `entry.files` matches. Only globs are tried one by one."""
    patterns = set(map(normalize_path, entry.files))
    globs = list(filter(is_glob, patterns))
    for path in paths:
        names = normalize_path(path).split("/")
        literals = (".", *("/".join(names[:depth]) for depth in range(1, len(names) + 1)))
        if not patterns.isdisjoint(literals) or any(matches_pattern(glob, path) for glob in globs):
            yield path


def matches_pattern(pattern: str, path: str) -> bool:
    """Return whether `pattern` matches `path` or one of its parent directories, literally or as a glob.

    `.` matches every path. A glob without a slash matches at any depth.
    """
    pattern, path = normalize_path(pattern), normalize_path(path)
    if pattern == "." or (path + "/").startswith(pattern + "/"):
        return True
    if not is_glob(pattern) or not path.startswith(get_literal_prefix(pattern)):
        return False
    # `PurePath.full_match` backtracks exponentially in the number of wildcards, so one entry could hang every hook.
    names = path.split("/")
    depths = {0}  # the numbers of leading `names` that the segments so far can match
    for segment in pattern.split("/") if "/" in pattern else ("**", pattern):
        if segment == "**":
            depths = set(range(min(depths), len(names) + 1))
        else:
            depths = {depth + 1 for depth in depths if depth < len(names) and _matches_segment(segment, names[depth])}
        if not depths:
            return False
    return True


def _matches_segment(segment: str, name: str) -> bool:
    return name == segment or fnmatchcase(name, segment)  # a directory can be named `[id]`
