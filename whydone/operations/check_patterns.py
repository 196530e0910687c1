"""Warnings for a new entry's rejected alternatives: unusable patterns, and rejections that it drops."""

from collections.abc import Iterator

from whydone.git.context import GitContext
from whydone.guard.option_names import is_mentioned
from whydone.guard.patterns import check_alternatives, extract_patterns
from whydone.index.reader import EntryIndex
from whydone.journal.alternatives import parse_alternatives
from whydone.journal.body import parse_body
from whydone.journal.entry import Entry
from whydone.operations.find_conflicts import list_existing_matches
from whydone.text import collapse_whitespace, format_count, truncate_text

_MAX_MATCHING_FILE_COUNT = 4
_MAX_MATCHING_LINE_COUNT = 15
_MAX_CHECKED_PATTERN_COUNT = 20  # each costs one `git grep`


def check_patterns(git: GitContext, entry: Entry) -> list[str]:
    """Return a warning for each stated pattern that is malformed, or already matches much of the tracked code."""
    warnings = [f"In the rejected alternatives, {message}." for _, message in check_alternatives(entry.body)]
    patterns = [*patterns for _, patterns in extract_patterns(entry)]
    stated_patterns = [pattern for pattern in patterns if not pattern.is_derived]
    for pattern in stated_patterns[:_MAX_CHECKED_PATTERN_COUNT]:
        paths = list_existing_matches(git, pattern)
        if len(paths) > _MAX_MATCHING_LINE_COUNT or len(set(paths)) > _MAX_MATCHING_FILE_COUNT:
            warnings.append(
                f"The pattern `{pattern.text}` already matches {format_count(len(paths), 'line')} in "
                f"{format_count(len(set(paths)), 'file')}, such as {paths[0]}, so the guard may stop ordinary edits. "
                "Make it more specific, or limit it with an `In:` line."
            )
    return warnings


def _describe_lifted_rejections(index: EntryIndex, entry: Entry) -> list[str]:
    """Return a notice for each amended entry with rejections that `entry` adopts, so that a misreading is seen."""
    notices = []
    for old_entry in _iter_entries(index, entry.amends):
        kept_alternatives = [alternative for alternative, _ in extract_patterns(old_entry, [entry])]
        if names := [option.name for option, _ in extract_patterns(old_entry) if option not in kept_alternatives]:
            notices.append(f"The guard no longer enforces these rejections of {old_entry.id}: {'; '.join(names)}.")
    return notices


def _iter_entries(index: EntryIndex, entry_ids: tuple[str, ...]) -> Iterator[Entry]:
    return index.iter_entries(doc_id for doc_id in map(index.find_doc_id, entry_ids) if doc_id is not None)


def check_dropped_rejections(index: EntryIndex, entry: Entry) -> list[str]:
    """Return a warning for each superseded or amended entry with rejections that `entry` ends."""
    body = parse_body(entry.body)
    alternatives = parse_alternatives(body.alternatives)
    kept_text = "\n".join([entry.task, *(alternative.name for alternative in alternatives)])
    kept_patterns = {pattern.text.lower() for _, patterns in extract_patterns(entry) for pattern in patterns}
    warnings = _describe_lifted_rejections(index, entry)
    for old_entry in _iter_entries(index, entry.supersedes):
        dropped_names = [
            truncate_text(collapse_whitespace(alternative.name), 60)
            for alternative, patterns in extract_patterns(old_entry)
            if not is_mentioned(alternative.name, kept_text)
            and kept_patterns.isdisjoint(pattern.text.lower() for pattern in patterns)
        ]
        if dropped_names:
            warnings.append(
                f"Superseding {old_entry.id} drops its rejections of: {'; '.join(dropped_names)}. "
                "Copy those that still hold into the new entry, or use --amends to keep both entries active."
            )
    return warnings
