"""Fill the git caches at session start, so that the hooks that follow need not run git."""

import time
from math import inf

from whydone.index.schema import Label
from whydone.search.engine import SearchEngine
from whydone.search.query import Query
from whydone.search.ranking import rank_entries

_ENTRY_COUNT = 400
_BATCH_SIZE = 40
_MAX_PATHS_PER_ENTRY = 3
_TIMEOUT_SECONDS = 0.7  # for starting a batch
_BATCH_TIMEOUT_SECONDS = 1
_CACHE_KEY = "warmed entries"


def warm_cache(engine: SearchEngine) -> None:
    """Measure the drift of the newest entries, and of those that the file hook would show for their files.

    The next call continues after a timeout. This shortens the deadline of `engine`, so call it last.
    """
    if not engine.history.load():
        return
    index, cache, deadline = engine.index, engine.history.git_cache, time.monotonic() + _TIMEOUT_SECONDS
    doc_ids_by_id = {index.get_entry_id(doc_id): doc_id for doc_id in index.doc_ids[-_ENTRY_COUNT:]}
    warmed_ids = doc_ids_by_id.keys() & (cache.get(_CACHE_KEY) or ())
    pending_ids = [entry_id for entry_id in doc_ids_by_id if entry_id not in warmed_ids]
    visited_paths: set[str] = set()
    git_deadline = engine.git.deadline = min(engine.git.deadline or inf, deadline + _BATCH_TIMEOUT_SECONDS)
    while pending_ids and time.monotonic() < deadline:
        batch, pending_ids = pending_ids[-_BATCH_SIZE:], pending_ids[:-_BATCH_SIZE]
        entries = [index.get_entry(doc_ids_by_id[entry_id]) for entry_id in batch]
        if len(index) > _ENTRY_COUNT:
            paths = {*entry.files[:_MAX_PATHS_PER_ENTRY] for entry in entries} - visited_paths
            visited_paths |= paths
            best_doc_ids = {_find_best_doc_id(engine, path) for path in paths}
            entries += index.iter_entries(doc_id for doc_id in best_doc_ids if doc_id is not None)
        engine.measure_drifts(entries, with_commit_counts=False)
        if time.monotonic() < git_deadline:
            warmed_ids.update(batch)
            cache.put(_CACHE_KEY, warmed_ids)


def _find_best_doc_id(engine: SearchEngine, path: str) -> int | None:
    """Return the doc id of the best written entry that names `path`."""
    matches = engine.find_path_matches(path)
    if not (doc_ids := matches.doc_ids.difference(engine.index.find_by_label(Label.FROM_COMMIT))):
        return None
    return rank_entries(engine.index, Query(files=(path,)), [matches], {}, doc_ids, limit=1).matches[0].doc_id
