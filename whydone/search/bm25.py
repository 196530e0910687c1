"""BM25F term scores, and the confidence that decides whether a match is injected automatically."""

from math import fsum, log
lazy from collections.abc import Sequence

from whydone.index.schema import HEADER_WEIGHT_SCALE
from whydone.index.tokenizer import is_common_term, tokenize_text
from whydone.records import Record
lazy from whydone.index.reader import EntryIndex

_K1 = 2.0  # BM25's term frequency saturation
_B = 0.7  # BM25's length normalization
COMMON_TERM_WEIGHT = 0.4
MIN_PREFIX_LENGTH = 3
_CONFIDENCE_THRESHOLD_FACTOR = 0.03


class QueryTerm(Record):
    term: str
    weight: float
    term_scores: dict[int, float]  # 0 to 1, by doc id, for the entries that contain the term
    header_match_count: int  # the number of entries with the term in their task, tags or paths
    source_term: str = ""  # for a synonym or a compound, the query's own term


def compute_idf(index: EntryIndex, document_frequency: int) -> float:
    """Return the inverse document frequency divided by its maximum, so that journal size does not change its scale."""
    return log((len(index) + 1) / (document_frequency + 0.5)) / _compute_max_idf(index)


def score_query_terms(index: EntryIndex, text: str, *, match_prefixes: bool = False) -> list[QueryTerm]:
    """Score each distinct term of `text`. With `match_prefixes`, a term that no entry contains is used as a prefix."""
    return [score_term(index, term, match_prefixes) for term in dict.fromkeys(tokenize_text(text))]


def is_informative(term: QueryTerm) -> bool:
    """Return whether `term` is neither a common word nor a synonym of one."""
    return not (is_common_term(term.term) or (term.source_term and is_common_term(term.source_term)))


def compute_confidences(
    index: EntryIndex, query_terms: list[QueryTerm], doc_ids: list[int], smoothing: float = 1
) -> list[float]:
    """Return the confidence that the query is about each of `doc_ids`. At 1 or more, a match can be injected.

    Any prompt shares a few terms with some entry, but an unrelated one also has terms that are in no entry's task,
    tags or paths. A larger journal has more chance matches, so the threshold grows with it. `smoothing` is
    added to the number of those terms: a higher value lowers the confidence of short queries most.
    """
    informative_terms = list(filter(is_informative, query_terms))
    unmatched_term_count = sum(not (term.header_match_count or term.source_term) for term in informative_terms)
    threshold = _CONFIDENCE_THRESHOLD_FACTOR * _compute_max_idf(index) ** 1.5

    def compute_confidence(doc_id: int) -> float:
        terms = [term for term in informative_terms if doc_id in term.term_scores]
        evidence = sum(term.weight * term.term_scores[doc_id] * (0.5 + _compute_header_ratio(term)) for term in terms)
        return float(evidence * (len(terms) / (smoothing + unmatched_term_count)) ** 0.75 / threshold)

    return list(map(compute_confidence, doc_ids))


def score_term(index: EntryIndex, term: str, match_prefixes: bool) -> QueryTerm:
    postings: Sequence[int] = index.get_postings(term)
    if match_prefixes and not postings and len(term) >= MIN_PREFIX_LENGTH and not is_common_term(term):
        postings = _sum_prefix_postings(index, term)
    return score_postings(index, term, postings)


def score_postings(index: EntryIndex, term: str, postings: Sequence[int]) -> QueryTerm:
    doc_ids, header_weights, body_counts = postings[::3], postings[1::3], postings[2::3]
    lengths, intercept, slope = index.lengths, 1 - _B, _B / (index.mean_length or 1)
    term_scores = {
        doc_id: (frequency := header_weight / HEADER_WEIGHT_SCALE + body_count / (intercept + slope * lengths[doc_id]))
        / (_K1 + frequency)
        for doc_id, header_weight, body_count in zip(doc_ids, header_weights, body_counts, strict=True)
    }
    # Scale the IDF by the mean term score, so that a rare term with a low in-document frequency gets a low weight.
    # Unlike `sum`, `fsum` does not depend on the order in which entries were indexed.
    topicality = (2 * fsum(term_scores.values()) + 1) / (len(term_scores) + 1)
    weight = compute_idf(index, len(term_scores)) * topicality * (COMMON_TERM_WEIGHT if is_common_term(term) else 1)
    header_match_count = len(header_weights) - header_weights.count(0)
    return QueryTerm(term=term, weight=weight, term_scores=term_scores, header_match_count=header_match_count)


def _sum_prefix_postings(index: EntryIndex, prefix: str) -> list[int]:
    """Merge the postings of the terms that start with `prefix`, summing each entry's weights and counts."""
    totals: dict[int, tuple[int, int]] = {}
    for term in index.list_terms(prefix):
        postings = index.get_postings(term)
        for doc_id, header_weight, body_count in zip(postings[::3], postings[1::3], postings[2::3], strict=True):
            total_weight, total_count = totals.get(doc_id, (0, 0))
            totals[doc_id] = total_weight + header_weight, total_count + body_count
    return [*(doc_id, *total) for doc_id, total in totals.items()]


def _compute_max_idf(index: EntryIndex) -> float:
    return log(2 * len(index) + 2)


def _compute_header_ratio(term: QueryTerm) -> float:
    """Return the smoothed fraction of the entries with `term` that have it in their task, tags or paths."""
    return (term.header_match_count + 0.5) / (len(term.term_scores) + 1)
