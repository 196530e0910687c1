"""Expand a query with the synonyms of its words and expressions, and with closed compounds."""

from itertools import pairwise

from whydone.index.tokenizer import is_common_term, tokenize_text
from whydone.search.bm25 import COMMON_TERM_WEIGHT, QueryTerm, score_postings
from whydone.search.vocabulary import find_expression_terms, find_synonyms
lazy from whydone.index.reader import EntryIndex

_SYNONYM_WEIGHT = 0.6
_MAX_QUERY_TERM_COUNT = 30  # a longer query has enough terms of its own
_MAX_SOURCE_ENTRY_COUNT = 10  # a term in more entries is already the journal's word for its topic
_MAX_SYNONYM_ENTRY_COUNT = 50  # a synonym in more entries is weak evidence, and slow to score


def expand_query_terms(
    index: EntryIndex, text: str, query_terms: list[QueryTerm], *, adds_entries: bool
) -> list[QueryTerm]:
    """Return the additional terms for `query_terms`, which are the terms of `text`.

    An entry scores once for each of `query_terms`: for the term itself, or else for its best synonym. Without
    `adds_entries`, one that has none of `query_terms` does not score, and expressions are not expanded: they occur in
    unrelated prompts too often.
    """
    if len(query_terms) > _MAX_QUERY_TERM_COUNT:
        return []
    compounds, used_terms = _find_compounds(text), {term.term for term in query_terms}
    sources = [term for term in query_terms if len(term.term_scores) <= _MAX_SOURCE_ENTRY_COUNT]
    if adds_entries:
        # An expression has no postings, so the term that it stands for scores as one of its synonyms.
        sources += [score_postings(index, term, []) for term in find_expression_terms(text) if term not in used_terms]
    expanded_terms = []
    for source in sources:
        candidates = _score_synonyms(index, source.term, compounds.get(source.term, []), used_terms)
        scores = [
            (candidate.weight * score, candidate.term, doc_id)
            for candidate in candidates
            for doc_id, score in candidate.term_scores.items()
            if doc_id not in source.term_scores
            and (adds_entries or any(doc_id in term.term_scores for term in query_terms))
        ]
        best_terms = {doc_id: term for _, term, doc_id in sorted(scores)}
        for candidate in candidates:
            candidate.term_scores = {
                doc_id: candidate.term_scores[doc_id] for doc_id, term in best_terms.items() if term == candidate.term
            }
            if candidate.term_scores:
                expanded_terms.append(candidate)
                used_terms.add(candidate.term)
    return expanded_terms


def _score_synonyms(index: EntryIndex, source_term: str, compounds: list[str], used_terms: set[str]) -> list[QueryTerm]:
    """Score `compounds`, and their synonyms and those of `source_term`, except `used_terms`."""
    synonyms = [*find_synonyms(term) for term in dict.fromkeys([source_term, *compounds])]
    synonym_weight = _SYNONYM_WEIGHT * (COMMON_TERM_WEIGHT if is_common_term(source_term) else 1)
    candidates = []
    for term, weight in (dict.fromkeys(synonyms, synonym_weight) | dict.fromkeys(compounds, 1)).items():
        if term not in used_terms and 0 < len(postings := index.get_postings(term)) // 3 <= _MAX_SYNONYM_ENTRY_COUNT:
            candidate = score_postings(index, term, postings)
            candidate.weight, candidate.source_term = weight * candidate.weight, source_term
            candidates.append(candidate)
    return candidates


def _find_compounds(text: str) -> dict[str, list[str]]:
    """Map the terms of `text` to their closed compounds with an adjacent word: "timed out" gives "timeout"."""
    compounds: dict[str, list[str]] = {}
    for first, second in pairwise(text.lower().replace("-", " ").split()):
        second = second.rstrip(".,:;!?")
        if first.isalpha() and second.isalnum():
            first_stem = "".join(tokenize_text(first)) or first
            for term in tokenize_text(f"{first} {second}"):
                compounds.setdefault(term, []).extend(tokenize_text(f"{first}{second} {first_stem}{second}"))
    return compounds
