"""Find the conflicts of a tool call or a diff: added lines that match a rejected alternative of an active entry."""

import os
lazy from collections.abc import Iterable

from whydone.errors import GitError
from whydone.filesystem import read_bytes
from whydone.git.context import GitContext
from whydone.guard.matcher import Conflict, TextChange, find_new_matches, is_code_path, iter_matches
from whydone.guard.patterns import Pattern, extract_patterns
from whydone.guard.words import collect_words
from whydone.index.pattern_table import build_pattern_table
from whydone.index.reader import EntryIndex
lazy from whydone.git.diff import FileDiff
lazy from whydone.git.worktree import grep_lines

_MIN_ESTABLISHED_LINE_COUNT = 3
_MAX_FILE_BYTES = 2 << 20  # a larger file is generated


def find_conflicts(
    index: EntryIndex, git: GitContext, changes: list[TextChange], doc_ids: Iterable[int], base_commit: str = ""
) -> list[Conflict]:
    """Return one conflict for each change and alternative. `base_commit` is the code before `changes`."""
    conflicts: list[Conflict] = []
    for entry in index.iter_entries(set(doc_ids) - index.superseded_doc_ids) if changes else ():
        amendments = list(index.iter_entries(index.find_amendments(entry.id)))
        for alternative, patterns in extract_patterns(entry, amendments):
            conflicts_by_path: dict[str, Conflict] = {}
            for pattern in patterns:
                matches = find_new_matches(pattern, changes)
                if matches and _is_common_derived_pattern(git, pattern, base_commit):
                    continue
                for match in matches:
                    earlier_conflict = conflicts_by_path.get(match.change.path)
                    if not earlier_conflict or match.line_number < earlier_conflict.match.line_number:
                        conflicts_by_path[match.change.path] = Conflict(
                            entry=entry, alternative=alternative, match=match
                        )
            conflicts += conflicts_by_path.values()
    return conflicts


def _is_common_derived_pattern(git: GitContext, pattern: Pattern, commit: str) -> bool:
    """A derived pattern is a guess. If the code has it on several lines, the entry rejected only one use of it."""
    return pattern.is_derived and len(list_existing_matches(git, pattern, commit)) >= _MIN_ESTABLISHED_LINE_COUNT


def list_existing_matches(git: GitContext, pattern: Pattern, commit: str = "") -> list[str]:
    """Return the path of each tracked line that matches `pattern`, in `commit` or else in the working tree."""
    try:
        lines = grep_lines(git, pattern.search_text, commit)
    except GitError:
        return []
    changes = (TextChange(path=path, text=line) for path, line in lines)
    return [change.path for change in changes if any(iter_matches(pattern, change, with_comments=True))]


def find_diff_conflicts(
    index: EntryIndex, base_commit: str, file_diffs: list[FileDiff], untracked_paths: Iterable[str]
) -> list[Conflict]:
    """Return the conflicts of the working tree with respect to `base_commit`, sorted by location."""
    root = index.project.root
    changes = [TextChange(path=path, text=_read_code(root, path)) for path in untracked_paths if is_code_path(path)]
    added_texts = [change.text for change in changes]
    code_diffs = [file_diff for file_diff in file_diffs if is_code_path(file_diff.path)]
    added_texts += [file_diff.added_text for file_diff in code_diffs]
    keys = build_pattern_table(index).select_keys(collect_words("\n".join(added_texts))) if added_texts else []
    if not (doc_ids := index.find_by_pattern_keys(keys)):
        return []
    changes += [
        TextChange(
            path=file_diff.path,
            text=_read_code(root, file_diff.path) if file_diff.added_text else "",
            added_lines={*range(hunk.new.first, hunk.new.last + 1) for hunk in file_diff.hunks},
            removed_text=file_diff.removed_text,
        )
        for file_diff in code_diffs
    ]
    conflicts = find_conflicts(index, GitContext(root), changes, doc_ids, base_commit)
    return sorted(conflicts, key=lambda conflict: (conflict.match.change.path, conflict.match.line_number))


def _read_code(root: str, path: str) -> str:
    """Return the text of `path`, or "" if it is a link, is binary or is too large."""
    file_path = os.path.join(root, path)
    is_regular_file = os.path.isfile(file_path) and not os.path.islink(file_path)
    content = (read_bytes(file_path, _MAX_FILE_BYTES) if is_regular_file else None) or b""
    return "" if len(content) == _MAX_FILE_BYTES or b"\0" in content else content.decode("utf-8-sig", "replace")
