"""What the commands know about the exported entries, as data, so that the export's script agrees with them."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from whydone.exporters.html.term_tables import build_term_tables
from whydone.git.worktree import list_tracked_files
from whydone.guard.patterns import extract_patterns
from whydone.index.schema import Label
from whydone.journal.entry import STATUSES, Entry
from whydone.journal.file_patterns import is_glob, normalize_path
from whydone.project.discovery import Project
from whydone.search.engine import NO_LIMIT, Hit, SearchEngine
from whydone.search.path_matching import find_pattern_matches
from whydone.search.query import Filters, Query
from whydone.search.ranking import SUPERSEDED_FACTOR, rank_entries
from whydone.text import collapse_whitespace


@dataclass
class PageIndex:
    fields_by_id: dict[str, dict[str, object]] = field(default_factory=dict)  # added to each entry's own fields
    tables: dict[str, object] = field(default_factory=dict)  # these refer to an entry by its `number` field
    superseded_ids: set[str] = field(default_factory=set)
    ids_by_origin: dict[str, str] = field(default_factory=dict)

    def resolve_link(self, entry: Entry, url: str) -> str:
        """Return the id of the exported entry that the relative `url` in `entry` refers to, or ""."""
        path = posixpath.normpath(unquote(url.partition("#")[0]))
        if (entry_id := path.rpartition(".whydone/")[2].removesuffix(".md")) in self.fields_by_id:
            return entry_id
        # The origin of a document outside the project is "CHECKSUM:NAME", where the checksum is of its directory.
        checksum, separator, _ = entry.origin.rpartition(":")
        sibling_origin = posixpath.normpath(posixpath.join(posixpath.dirname(entry.origin), path))
        origins = (sibling_origin, checksum + separator + path, path.lstrip("/"))
        return next(filter(None, map(self.ids_by_origin.get, origins)), "")


def build_page_index(project: Project, entry_ids: Sequence[str]) -> PageIndex:
    """Return the index of `entry_ids`, without those that were deleted meanwhile."""
    page_index = PageIndex()
    with SearchEngine(project) as engine:
        index = engine.index
        doc_ids = [doc_id for doc_id in map(index.find_doc_id, entry_ids) if doc_id is not None]
        numbers_by_doc_id = {doc_id: number for number, doc_id in enumerate(doc_ids)}
        doc_ids_by_status = {status: engine.apply_filters(Filters(status=status)) or set() for status in STATUSES}
        doc_ids_by_status["superseded"] = index.superseded_doc_ids
        matches = rank_entries(index, Query(), [], {}, set(doc_ids), NO_LIMIT).matches
        recency_by_doc_id = {match.doc_id: match.recency for match in matches}
        tag_labels = _select_tag_labels(map(index.get_entry, doc_ids))
        listed_paths: set[str] = set()
        is_guard_enabled = engine.config.guard != "off"
        for doc_id, hit in zip(doc_ids, engine.iter_hits(doc_ids), strict=True):
            entry = hit.entry
            paths = [*dict.fromkeys(map(normalize_path, entry.files))]
            listed_paths.update(paths)
            page_index.fields_by_id[entry.id] = _serialize_hit(hit, is_guard_enabled=is_guard_enabled) | {
                "number": numbers_by_doc_id[doc_id],
                "recency": round(recency_by_doc_id[doc_id], 5),
                "statuses": [status for status, members in doc_ids_by_status.items() if doc_id in members],
                "tags": [*dict.fromkeys(tag_labels[tag.casefold()] for tag in entry.tags)],
                "files": paths,
            }
            if hit.superseded_by:
                page_index.superseded_ids.add(entry.id)
            if entry.origin:
                page_index.ids_by_origin[entry.origin] = entry.id
        indirect_matches = _find_indirect_matches(engine, listed_paths, numbers_by_doc_id)
        page_index.tables = build_term_tables(index, numbers_by_doc_id) | {
            "supersededFactor": SUPERSEDED_FACTOR,
            "indirectMatches": list(indirect_matches.items()),
            "literalPaths": _find_literal_paths(project, listed_paths | indirect_matches.keys()),
        }
    return page_index


def _serialize_hit(hit: Hit, *, is_guard_enabled: bool) -> dict[str, object]:
    is_guarded = is_guard_enabled and not hit.superseded_by
    guards = [
        {
            "name": collapse_whitespace(alternative.name),
            "patterns": [*dict.fromkeys((pattern.text, pattern.is_package, pattern.paths) for pattern in patterns)],
        }
        for alternative, patterns in (extract_patterns(hit.entry, hit.amendments) if is_guarded else ())
        if patterns
    ]
    return {
        "supersededBy": hit.superseded_by,
        "inForce": [successor.id for successor in hit.successors],
        "amendedBy": [amendment.id for amendment in hit.amendments],
        "guards": guards,
        "drift": hit.drift.format_summary(),
        "needsVerification": hit.drift.needs_verification and not hit.superseded_by,
        "renamed": list(hit.drift.renamed.items()),
    }


def _select_tag_labels(entries: Iterable[Entry]) -> dict[str, str]:
    """Map each case-folded tag to its most frequent spelling in `entries`."""
    labels: dict[str, str] = {}
    for tag, _ in Counter(tag for entry in entries for tag in entry.tags).most_common():
        labels.setdefault(tag.casefold(), collapse_whitespace(tag))
    return labels


def _find_literal_paths(project: Project, paths: set[str]) -> list[str]:
    """Return those of `paths` and their directories that look like globs but exist, such as `app/[id]`."""
    candidates = {path[:end] for path in filter(is_glob, paths) for end, char in enumerate(path + "/") if char == "/"}
    return sorted(path for path in candidates if is_glob(path) and os.path.lexists(os.path.join(project.root, path)))


def _find_indirect_matches(
    engine: SearchEngine, listed_paths: set[str], numbers_by_doc_id: dict[int, int]
) -> dict[str, list[int]]:
    """Map paths to the entries that `list --file` finds by a former name or in their text, not by `files`."""
    index, history = engine.index, engine.history
    paths = {path for _, path in history.list_changes("", -1, 0, is_prefix=True)}
    paths.update(*(history.find_later_names(path, -1, 0) for path in listed_paths))  # includes staged renames
    renamed_paths = set(filter(history.find_former_names, paths))
    mentions = set(index.list_label_values(Label.MENTION))
    mentioned_names = set(map(posixpath.basename, mentions))
    tracked_paths = list_tracked_files(engine.git) if mentions and history.load() else []
    mentioned_paths = {path for path in tracked_paths if posixpath.basename(path) in mentioned_names}
    mentioned_paths.update(path for path in mentions if os.path.isfile(os.path.join(engine.project.root, path)))
    numbers_by_path = {}
    for path in sorted(renamed_paths | mentioned_paths):
        direct_doc_ids = find_pattern_matches(index, path).union(index.find_by_label(Label.FILE, path))
        doc_ids = engine.find_doc_ids_for_paths([path]) - direct_doc_ids
        if numbers := sorted(numbers_by_doc_id[doc_id] for doc_id in doc_ids if doc_id in numbers_by_doc_id):
            numbers_by_path[path] = numbers
    return numbers_by_path
