"""Find the added lines that match a pattern. One matcher serves the hook, `check` and `status`."""

from collections import Counter
from functools import cached_property, partial
from itertools import islice
lazy from collections.abc import Container, Iterator

from whydone.guard.patterns import Pattern
from whydone.guard.words import lower_text, normalize_code, split_words
from whydone.journal.file_patterns import matches_pattern
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME
from whydone.project.managed_files import is_package_lock
from whydone.records import Record
lazy from whydone.guard.comments import strip_comments
lazy from whydone.guard.mentions import is_generated, is_in_exclusion, strip_mentions, strip_sentences
lazy from whydone.guard.packages import find_packages, is_same_package, matches_package, parse_install_command
lazy from whydone.journal.alternatives import Alternative
lazy from whydone.journal.entry import Entry

_MAX_PAIRED_LINE_COUNT = 20
_MAX_CONTINUED_LINE_COUNT = 50
_PROSE_EXTENSIONS = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".asciidoc", ".txt", ".org", ".po", ".log")
_PROSE_NAMES = ("readme", "changelog", "changes", "license", "licence", "notice", "authors", "news", "todo")
_CODE_TXT_PREFIXES = ("requirements", "constraints", "cmakelists", "conanfile")
_THIRD_PARTY_DIRECTORIES = {JOURNAL_DIRECTORY_NAME, "node_modules", "vendor", "third_party"}


class TextChange(Record):
    """An edit to one file, or a shell command."""

    path: str  # relative to the project's root; empty for a command
    text: str  # the new text, with as much of the file around it as is known
    added_lines: Container[int] | None = None  # line numbers in `text`; None for all of them
    removed_text: str = ""
    is_read_only: bool = False  # a command whose arguments add nothing, so only its own name and options count
    directory: str = ""  # where a command runs, relative to the project's root and with a final slash

    @cached_property
    def lowercase_text(self) -> str:
        return lower_text(self.text)


class PatternMatch(Record):
    change: TextChange
    line_number: int
    code: str  # the normalized line


class Conflict(Record):
    entry: Entry
    alternative: Alternative
    match: PatternMatch


def is_code_path(path: str) -> bool:
    """Whether the guard applies to `path`: not prose, the journal, a package lock or vendored code."""
    *directories, name = path.split("/")
    if is_package_lock(path) or not _THIRD_PARTY_DIRECTORIES.isdisjoint(directories):
        return False
    name = name.lower()
    if name.endswith(".txt") and (name.startswith(_CODE_TXT_PREFIXES) or "requirements" in directories):
        return True
    return not (name.endswith(_PROSE_EXTENSIONS) or name in _PROSE_NAMES)


def find_new_matches(pattern: Pattern, changes: list[TextChange]) -> list[PatternMatch]:
    """Return the first new match of `pattern` in each of `changes` that has more matches than it had before."""
    # With nothing removed, the first match is new, so a large file is not searched further.
    limit = None if any(pattern.search_text in lower_text(change.removed_text) for change in changes) else 1
    added_matches = [list(islice(iter_matches(pattern, change), limit)) for change in changes]
    if not any(added_matches):
        return []
    removed_counts = [
        Counter(match.code for match in iter_matches(pattern, TextChange(path=change.path, text=change.removed_text)))
        for change in changes
    ]
    # A line that is removed anywhere in the same call or branch was moved, not added.
    for own_index, matches in enumerate(added_matches):
        for removed_count in (removed_counts[own_index], *filter(None, removed_counts)):
            matches[:] = [match for match in matches if not _try_decrement_count(removed_count, match.code)]
    # A line that replaces another match only edits it, as a version bump does.
    return [
        _select_new_match(matches, list(removed_count.elements()))
        for matches, removed_count in zip(added_matches, removed_counts, strict=True)
        if len(matches) > removed_count.total()
    ]


def _select_new_match(matches: list[PatternMatch], replaced_lines: list[str]) -> PatternMatch:
    """Return the first of `matches` that is not the closest to one of `replaced_lines`, of which there are fewer."""
    for line in replaced_lines[:_MAX_PAIRED_LINE_COUNT]:
        matches.remove(max(matches, key=lambda match: len({*match.code.split()} & {*line.split()})))
    return matches[0]


def _try_decrement_count(counts: Counter[str], key: str) -> bool:
    if not counts[key]:
        return False
    counts[key] -= 1
    return True


def _is_in_scope(pattern: Pattern, change: TextChange) -> bool:
    if change.path and not is_code_path(change.path):
        return False
    if change.is_read_only:  # `git push --force` applies to that command, but not to one that quotes it
        pattern_words, command_words = split_words(pattern.text), split_words(change.text[:100])
        if pattern.is_package or pattern.is_derived or len(pattern_words) < 2 or pattern_words[:2] != command_words[:2]:
            return False
    if not pattern.paths:  # `.gitignore` and its like list files, so only `In:` applies a pattern to them
        return not (change.path.endswith("ignore") and change.path.rpartition("/")[2].startswith("."))
    # Installing a package counts as editing its manifest.
    paths = (
        [change.path] if change.path else [change.directory + name for name in parse_install_command(change.text)[0]]
    )
    return any(matches_pattern(glob, path) for glob in pattern.paths for path in paths)


def iter_matches(pattern: Pattern, change: TextChange, *, with_comments: bool = False) -> Iterator[PatternMatch]:
    """Yield the added lines of `change` that match `pattern`; by default, outside their comments."""
    segments = pattern.segments

    def is_match(line: str, index: int) -> bool:
        if pattern.is_package:
            line = _join_continued_lines(lines, index) + line
            is_package_match = matches_package if pattern.is_derived else is_same_package
            return any(is_package_match(pattern.text, package) for package in find_packages(change.path, line))
        if option := pattern.final_option:  # `--force-with-lease` is not `--force`
            line = line.replace(option + "-", option + "_")
        return _contains_segments(normalize_code(line), segments)

    if (search_text := pattern.search_text) not in change.lowercase_text or not _is_in_scope(pattern, change):
        return
    lines = change.text.split("\n")
    for index in _iter_line_indexes(change.lowercase_text, search_text):
        if (change.added_lines is None or index + 1 in change.added_lines) and is_match(lines[index], index):
            code = lines[index]
            if change.path and not (with_comments or pattern.is_comment_directive):
                code = "" if is_in_exclusion(lines, index) else strip_comments(change.path, lines, index)
                code = code if " " in pattern.text else strip_sentences(code)  # several words may be a message
            if change.path and not with_comments:
                code = "" if is_generated(lines) else strip_mentions(code, partial(is_match, index=index))
            if search_text in lower_text(code) and is_match(code, index):
                yield PatternMatch(change=change, line_number=index + 1, code=normalize_code(code))


def _join_continued_lines(lines: list[str], index: int) -> str:
    """Return the start of the command that `lines[index]` continues after backslashes, as in a Dockerfile."""
    start = index
    while start > max(index - _MAX_CONTINUED_LINE_COUNT, 0) and lines[start - 1].rstrip().endswith("\\"):
        start -= 1
    # Only the last command of a list is continued.
    return " ".join(line.rstrip()[:-1] for line in lines[start:index]).replace(";", "&").rpartition("&")[2]


def _iter_line_indexes(text: str, word: str) -> Iterator[int]:
    """Yield the index of each line of `text` that contains `word`, without visiting the other lines."""
    index = line_end = 0
    while (offset := text.find(word, line_end)) >= 0:
        index += text.count("\n", line_end, offset)
        yield index
        if (line_end := text.find("\n", offset)) < 0:
            return


def _contains_segments(code: str, segments: list[str]) -> bool:
    """Whether `code` has `segments` in order. Taking the first occurrence of each is enough, so it never backtracks."""
    offset = 0
    for segment in segments:
        if (offset := code.find(segment, offset)) < 0:
            return False
        offset += len(segment.rstrip())
    return True
