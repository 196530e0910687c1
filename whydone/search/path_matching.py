"""Find the entries that name a path: exactly, by a former name, as a parent directory, as a glob or in their text."""

import os

from whydone.index.schema import Label
from whydone.journal.dates import parse_timestamp
from whydone.journal.file_patterns import get_literal_prefix, is_glob, matches_pattern, normalize_path
from whydone.records import Record
lazy from whydone.index.commit_history import CommitHistory
lazy from whydone.index.reader import EntryIndex


class PathMatches(Record):
    """The doc ids of the entries that list one path."""

    path: str
    exact: set[int]  # under its current name or a former one
    pattern: set[int]  # where either `path` or the entry's path is a directory or a glob

    mentioned: set[int]  # only in their text

    @property
    def doc_ids(self) -> set[int]:
        return self.exact | self.pattern | self.mentioned


def find_path_matches(index: EntryIndex, history: CommitHistory, path: str) -> PathMatches:
    path = normalize_path(path)
    exact_doc_ids, pattern_doc_ids = set(index.find_by_label(Label.FILE, path)), find_pattern_matches(index, path)
    for former_path, rename_time in history.find_former_names(path):
        doc_ids = index.find_by_label(Label.FILE, former_path)
        if _is_existing_path(index, former_path):  # entries written after the rename refer to the new file
            exact_doc_ids.update(
                doc_id for doc_id in doc_ids if _get_earliest_creation_time(index, doc_id) <= rename_time
            )
        else:
            exact_doc_ids.update(doc_ids)
            pattern_doc_ids |= find_pattern_matches(index, former_path)
    mentioned_doc_ids = _find_mentions(index, path) - exact_doc_ids - pattern_doc_ids
    return PathMatches(
        path=path, exact=exact_doc_ids, pattern=pattern_doc_ids - exact_doc_ids, mentioned=mentioned_doc_ids
    )


def _find_mentions(index: EntryIndex, path: str) -> set[int]:
    """Find the texts that name the file `path`, in full or by a suffix with a directory. A bare name is ambiguous."""
    if not os.path.isfile(os.path.join(index.project.root, path)):
        return set()
    suffixes = [path[offset + 1 :] for offset, char in enumerate(path) if char == "/"][:-1]
    names = [path, *(suffix for suffix in suffixes if not _is_existing_path(index, suffix))]
    return {*index.find_by_label(Label.MENTION, name) for name in names}


def find_pattern_matches(index: EntryIndex, path: str) -> set[int]:
    listed_paths = [".", *(path[:offset] for offset, char in enumerate(path) if char == "/")]
    # A path that exists, such as `app/[id]/page.tsx`, is literal even if it looks like a glob.
    globs = index.list_label_values(Label.GLOB)
    listed_paths += [glob for glob in globs if matches_pattern(glob, path) and not _is_existing_path(index, glob)]
    if is_glob(path) and not _is_existing_path(index, path):
        candidates = index.list_label_values(Label.FILE, get_literal_prefix(path))
        listed_paths += [candidate for candidate in candidates if matches_pattern(path, candidate)]
    else:
        listed_paths += index.list_label_values(Label.FILE, "" if path == "." else path + "/")
    return {*index.find_by_label(Label.FILE, listed_path) for listed_path in listed_paths}


def _is_existing_path(index: EntryIndex, path: str) -> bool:
    return os.path.lexists(os.path.join(index.project.root, path))


def _get_earliest_creation_time(index: EntryIndex, doc_id: int) -> int:
    entry = index.get_entry(doc_id)
    return int(parse_timestamp(entry.created or entry.date))
