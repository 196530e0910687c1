"""Resolve a partial id, a follow-up reference or a commit to entries."""

import os
lazy from difflib import get_close_matches

from whydone.errors import GitError, UsageError, WhydoneError
from whydone.git.commits import resolve_commit
from whydone.git.context import GitContext
from whydone.index.reader import EntryIndex
from whydone.index.schema import Label
lazy from whydone.search.line_links import find_doc_ids_for_commit

_MAX_LISTED_ID_COUNT = 5
_MAX_SUGGESTION_COUNT = 3
_MAX_COMPARED_CHARACTERS = 60
_SIMILARITY_THRESHOLD = 0.4
_MAX_FOLLOW_UP_DIGITS = 8
_MIN_SHA_DIGITS = 7


def resolve_entry_id(index: EntryIndex, reference: str) -> str:
    """Return the id for `reference`: an id, an unambiguous substring of one, or an `origin`.

    The entry's file may be unparsable.
    """
    partial_id = os.path.basename(reference.strip()).removesuffix(".md").removesuffix("…")  # `list` truncates ids
    substring_ids = index.list_entry_ids(partial_id) or index.list_entry_ids(partial_id.lower()) if partial_id else []
    exact_ids = [entry_id for entry_id in substring_ids if partial_id in (entry_id, _get_slug(entry_id))]
    matching_ids = exact_ids or _find_ids_by_origin(index, reference) or substring_ids
    if partial_id in matching_ids:
        return partial_id
    if len(matching_ids) == 1:
        return matching_ids[0]
    if matching_ids:
        omitted_count = len(matching_ids) - _MAX_LISTED_ID_COUNT
        suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
        raise WhydoneError(
            f"{reference!r} is ambiguous: it could be {', '.join(matching_ids[:_MAX_LISTED_ID_COUNT])}{suffix}.",
            hint="Pass a longer part of the id.",
        )
    similar_ids = _find_similar_ids(index, partial_id.lower())
    hint = f"Nearest: {', '.join(similar_ids)}." if similar_ids else "`whydone list` shows the ids."
    raise WhydoneError(f"There is no entry {reference!r}.", hint=hint)


def resolve_doc_id(index: EntryIndex, reference: str) -> int:
    """Like `resolve_entry_id`, but return the doc id, and raise if the file is unparsable."""
    entry_id = resolve_entry_id(index, reference)
    doc_id = index.find_doc_id(entry_id)
    if doc_id is None:
        file = next(file for file in index.list_unparsed_files() if file.id == entry_id)
        raise WhydoneError(
            f"{file.file_name} can't be read: {file.reason}.", hint=f"Fix it with `whydone edit {entry_id}`."
        )
    return doc_id


def resolve_follow_up(index: EntryIndex, reference: str) -> tuple[str, int]:
    """Return the entry id and the follow-up number for `reference`, which is ID#N."""
    partial_id, _, number = reference.rpartition("#")
    if not (partial_id and number.isdecimal() and len(number) <= _MAX_FOLLOW_UP_DIGITS):
        raise UsageError(f"Invalid follow-up {reference!r}.", hint="Write it as ID#N, as `whydone follow-ups` does.")
    return index.get_entry_id(resolve_doc_id(index, partial_id)), int(number)


def resolve_commit_doc_ids(index: EntryIndex, ref: str) -> list[int]:
    """Return the entries linked to `ref`. If git no longer has the commit, match the SHAs that entries list."""
    try:
        sha = resolve_commit(GitContext(index.project.root), ref)
    except GitError:
        listed_shas = index.list_label_values(Label.COMMIT, ref.lower()) if len(ref) >= _MIN_SHA_DIGITS else []
        if len(listed_shas) != 1:
            raise
        return index.sort_newest_first(index.find_by_label(Label.COMMIT, listed_shas[0]))
    return find_doc_ids_for_commit(index, sha)


def _find_ids_by_origin(index: EntryIndex, origin: str) -> list[str]:
    return list(map(index.get_entry_id, index.sort_newest_first(index.find_by_label(Label.ORIGIN, origin))))


def _find_similar_ids(index: EntryIndex, partial_id: str) -> list[str]:
    """Compare `partial_id` with whole ids if it starts with a digit, and otherwise with slugs."""
    has_date = partial_id[:1].isdecimal()
    ids_by_key = {entry_id if has_date else _get_slug(entry_id): entry_id for entry_id in index.list_entry_ids()}
    keys = get_close_matches(
        partial_id[:_MAX_COMPARED_CHARACTERS], ids_by_key, _MAX_SUGGESTION_COUNT, _SIMILARITY_THRESHOLD
    )
    return [ids_by_key[key] for key in keys]


def _get_slug(entry_id: str) -> str:
    return entry_id.partition("-")[2]
