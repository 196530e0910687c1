"""Rank entries by the sum of four scores: files, tags, keywords and recency.

The weights were tuned by measurement. Run `benchmarks.quality` before changing one (docs/recall-quality.md).
"""

lazy from collections.abc import Mapping

from whydone.index.schema import Label
from whydone.records import Record
lazy from whydone.index.reader import EntryIndex
lazy from whydone.search.bm25 import QueryTerm, compute_idf, score_query_terms
lazy from whydone.search.expansion import expand_query_terms
lazy from whydone.search.path_matching import PathMatches
lazy from whydone.search.query import Query

# The score of the rarest match of each kind. Recency adds at most 1.
_KEYWORD_WEIGHT = 20
_TAG_WEIGHT = 13
_EXACT_PATH_WEIGHT = 13
_PATTERN_WEIGHT = 7
_FILE_NAME_TERM_WEIGHT = 6
_MENTION_WEIGHT = 3
_SAME_DIRECTORY_WEIGHT = 1.0

SUPERSEDED_FACTOR = 0.25
_PROXIMITY_FACTOR = 0.3  # the fraction of the best score that a link at distance 0 adds
_PROXIMITY_HALVING_LINE_COUNT = 5
_MAX_SMALL_CHANGE_LINK_COUNT = 4
_SHARED_ADJACENCY_FACTOR = 0.25  # the fraction of the best score that a large change's adjacent links share
# Recency falls from 1 to 0 in at least this many steps. In a small journal, one large step would outweigh relevance.
_MIN_RECENCY_STEP_COUNT = 20
_MIN_EXPANDED_RECENCY_STEP_COUNT = 100  # a match by synonyms has a low score
_MIN_LIMIT_FOR_RESERVED_RESULT = 4
# Keyword multipliers, by file count: an entry with many files is relevant to more tasks than its terms indicate.
_FILE_COUNT_FACTORS = [min(max(file_count, 1), 40) ** 0.07 for file_count in range(256)]

type Scores = dict[int, float]  # by doc id


class LinkLevel:
    """How an entry is linked to the queried lines. Plain integers, because `enum` is too slow for hooks to import."""

    DIRECT = 3
    HISTORICAL = 2
    ADJACENT = 1


class Match(Record):
    doc_id: int
    score: float
    files: float
    tags: float
    keywords: float
    recency: float
    terms: list[str]  # the query terms that the entry contains
    term_weights: dict[str, float]  # of `terms`; selects the passages to show


class Ranking(Record):
    matches: list[Match]  # best first
    eligible_count: int


def rank_entries(
    index: EntryIndex,
    query: Query,
    path_matches: list[PathMatches],
    link_levels: dict[int, int],
    allowed_doc_ids: set[int] | None,
    limit: int,
    distances: dict[int, int] | None = None,
) -> Ranking:
    """Return the `limit` best matches for `query` among `allowed_doc_ids` (None: all).

    `link_levels` maps doc ids to a LinkLevel, which takes precedence over the other scores. `distances` maps doc ids to
    the number of lines between their linked lines and the queried lines.
    """
    query_terms = score_query_terms(index, query.text, match_prefixes=True)
    is_expanded = bool(query_terms) and not query.is_literal
    if is_expanded:
        query_terms += expand_query_terms(index, query.text, query_terms, adds_entries=True)
    keyword_scores = compute_keyword_scores(index, query_terms)
    file_scores = _compute_file_scores(index, path_matches, None if distances else allowed_doc_ids)
    tag_scores = _compute_tag_scores(index, query.tags)
    totals = dict.fromkeys(index.doc_ids, 0.0) if query.is_empty else keyword_scores.copy()
    _add_scores(totals, file_scores)
    _add_scores(totals, tag_scores)
    reserved_doc_ids = _select_best(index, totals, 1) if distances else []  # the best match without line scores
    if link_levels or distances:
        line_scores = _compute_line_scores(max(totals.values(), default=0), link_levels, distances or {})
        _add_scores(file_scores, line_scores)
        _add_scores(totals, line_scores)
    totals = _select_scores(totals, allowed_doc_ids)

    ranks, max_rank = index.ranks, len(index) - 1
    step_count = max(max_rank, _MIN_EXPANDED_RECENCY_STEP_COUNT if is_expanded else _MIN_RECENCY_STEP_COUNT)
    min_recency, recency_step = 1 - max_rank / step_count, 1 / step_count
    # Recency adds at most 1, so an entry below this threshold cannot be in the result.
    threshold = _find_nth_highest(totals, limit + len(index.superseded_doc_ids)) - 1
    scores = {
        doc_id: total + min_recency + recency_step * ranks[doc_id]
        for doc_id, total in totals.items()
        if total >= threshold or doc_id in reserved_doc_ids
    }
    for doc_id in index.superseded_doc_ids.intersection(scores):
        scores[doc_id] *= SUPERSEDED_FACTOR

    best_doc_ids = _select_best(index, scores, limit)
    # Adjacent links are less relevant than the best match by keywords and files, so they must not displace it.
    for doc_id in (scores.keys() & reserved_doc_ids) - index.superseded_doc_ids - set(best_doc_ids):
        if limit >= _MIN_LIMIT_FOR_RESERVED_RESULT and link_levels.get(best_doc_ids[-1]) != LinkLevel.DIRECT:
            best_doc_ids[-1] = doc_id
    matches = [
        Match(
            doc_id=doc_id,
            score=scores[doc_id],
            files=file_scores.get(doc_id, 0),
            tags=tag_scores.get(doc_id, 0),
            keywords=keyword_scores.get(doc_id, 0),
            recency=min_recency + recency_step * ranks[doc_id],
            terms=[term.term for term in query_terms if doc_id in term.term_scores],
            term_weights=get_term_weights(query_terms, doc_id),
        )
        for doc_id in best_doc_ids
    ]
    return Ranking(matches=matches, eligible_count=len(totals))


def get_term_weights(query_terms: list[QueryTerm], doc_id: int) -> dict[str, float]:
    return {term.term: term.weight for term in query_terms if doc_id in term.term_scores}


def _select_best(index: EntryIndex, scores: Scores, limit: int) -> list[int]:
    """Return the `limit` doc ids with the highest `scores`. Equal scores are ordered newest first."""
    threshold = _find_nth_highest(scores, limit)
    doc_ids = index.sort_newest_first(doc_id for doc_id, score in scores.items() if score >= threshold)
    return sorted(doc_ids, key=scores.__getitem__, reverse=True)[:limit]


def _find_nth_highest(scores: Scores, count: int) -> float:
    # Comparing floats is much faster than comparing (score, doc id) tuples.
    return sorted(scores.values())[-count] if len(scores) > count else 0


def compute_keyword_scores(index: EntryIndex, query_terms: list[QueryTerm]) -> Scores:
    scores: Scores = {}
    for term in query_terms:
        _add_scores(scores, term.term_scores, _KEYWORD_WEIGHT * term.weight)
    file_counts = index.file_counts
    return {doc_id: score * _FILE_COUNT_FACTORS[file_counts[doc_id]] for doc_id, score in scores.items()}


def _compute_file_scores(index: EntryIndex, path_matches: list[PathMatches], needed_doc_ids: set[int] | None) -> Scores:
    """Score `needed_doc_ids` (None: all). A directory or a file name can match thousands of other entries."""
    scores: Scores = {}
    for matches in path_matches:
        _add_idf_scores(index, scores, matches.exact, _EXACT_PATH_WEIGHT)
        # The IDF includes the exact matches, so that a weaker match never scores higher than they do.
        idf = compute_idf(index, len(matches.exact) + len(matches.pattern))
        _add_scores(scores, dict.fromkeys(matches.pattern, _PATTERN_WEIGHT), idf)
        _add_scores(scores, dict.fromkeys(matches.mentioned, _MENTION_WEIGHT), compute_idf(index, len(matches.doc_ids)))
    split_paths = [matches.path.rpartition("/") for matches in path_matches]
    for directory in dict.fromkeys(directory for directory, _, _ in split_paths if directory):
        directory_scores = dict.fromkeys(index.find_by_label(Label.DIRECTORY, directory), _SAME_DIRECTORY_WEIGHT)
        _add_scores(scores, _select_scores(directory_scores, needed_doc_ids), compute_idf(index, len(directory_scores)))
    # Omit the extension, or `.py` would match every entry.
    for term in score_query_terms(index, " ".join(name.rpartition(".")[0] or name for _, _, name in split_paths)):
        _add_scores(scores, _select_scores(term.term_scores, needed_doc_ids), _FILE_NAME_TERM_WEIGHT * term.weight)
    # Among the many entries that list the same files, a longer one is more often the relevant one.
    path_factor, lengths, typical_length = max(len(path_matches), 1) ** -0.75, index.lengths, index.mean_length + 10
    return {
        doc_id: path_factor * score * ((lengths[doc_id] + 10) / typical_length) ** 0.06
        for doc_id, score in scores.items()
    }


def _compute_line_scores(max_score: float, link_levels: dict[int, int], distances: dict[int, int]) -> Scores:
    scores = {
        doc_id: max_score
        * _PROXIMITY_FACTOR
        * _PROXIMITY_HALVING_LINE_COUNT
        / (_PROXIMITY_HALVING_LINE_COUNT + distance)
        for doc_id, distance in distances.items()
    }
    if distances and len(link_levels) > _MAX_SMALL_CHANGE_LINK_COUNT:
        # A large change is adjacent to many entries' lines by chance, so these links take no precedence.
        adjacent_levels = {doc_id: level for doc_id, level in link_levels.items() if level == LinkLevel.ADJACENT}
        _add_scores(scores, adjacent_levels, max_score * _SHARED_ADJACENCY_FACTOR / max(len(adjacent_levels), 1))
        link_levels = {doc_id: level for doc_id, level in link_levels.items() if level > LinkLevel.ADJACENT}
    # One level must outweigh all other scores, even for a superseded entry.
    _add_scores(scores, link_levels, (max_score * (1 + _PROXIMITY_FACTOR) + 2) / SUPERSEDED_FACTOR)
    return scores


def _compute_tag_scores(index: EntryIndex, tags: tuple[str, ...]) -> Scores:
    scores: Scores = {}
    for tag in dict.fromkeys(map(str.casefold, tags)):
        _add_idf_scores(index, scores, set(index.find_by_label(Label.TAG, tag)), _TAG_WEIGHT)
    return scores


def _select_scores(scores: Scores, doc_ids: set[int] | None) -> Scores:
    return scores if doc_ids is None else {doc_id: scores[doc_id] for doc_id in scores.keys() & doc_ids}


def _add_idf_scores(index: EntryIndex, totals: Scores, doc_ids: set[int], weight: float) -> None:
    _add_scores(totals, dict.fromkeys(doc_ids, weight), compute_idf(index, len(doc_ids)))


def _add_scores(totals: Scores, scores: Mapping[int, float], weight: float = 1) -> None:
    """Add `weight` times `scores` to `totals`, in place."""
    get_total = totals.get
    for doc_id, score in scores.items():
        totals[doc_id] = get_total(doc_id, 0) + weight * score
