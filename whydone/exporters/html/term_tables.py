"""The tables with which the HTML export searches: it maps a query's words to terms, and adds the terms' scores."""

import re
from collections.abc import Iterable
from itertools import product

from whydone.index.reader import EntryIndex
from whydone.index.tokenizer import (
    BASE_LETTER_TABLE,
    COMMON_TERMS,
    STOP_WORDS,
    normalize_text,
    split_camel_case,
    tokenize_text,
)
from whydone.journal.entry import Entry
from whydone.search.bm25 import MIN_PREFIX_LENGTH, score_term
from whydone.search.ranking import compute_keyword_scores

_SCORE_SCALE = 1000  # scores are embedded as integers
_WORD_PATTERN = re.compile(r"[^\W_]+")
# The script has no stemmer. It reduces a word that no entry uses to a known term by removing one of these suffixes.
_ENGLISH_SUFFIXES = (
    "- e y al ally ability ibility ance ancy ence ency ant ent ate at ation ator ative er ic ical ion ional ism ity "
    "iti ive ivity iz ize ization izer abl able ible ful ment ness ous l enci anci",
    "- s es d ed ing ings ly y",
)
_RUSSIAN_SUFFIXES = (
    "- и а я е ы у ю ост ованн енн анн ующ ющ ящ",
    "- а я е и ы о у ю ь й ам ям ами ями ах ях ов ев ей ой ом ем ью ый ий ая яя ое ее ые ие ого его ому ему ым им ых "
    "их ую ыми ими ть ться т тся л ла ли ло лся м шь те н на но ны",
)


def build_term_tables(index: EntryIndex, numbers_by_doc_id: dict[int, int]) -> dict[str, object]:
    """Return the tables for the entries in `numbers_by_doc_id`. They contain no word of any other entry."""
    # A common term is listed even without postings, because a term that is not listed is used as a prefix.
    postings_by_term = dict.fromkeys(sorted(COMMON_TERMS), "")
    for term in index.list_terms(""):
        if postings := _encode_postings(index, term, numbers_by_doc_id):
            postings_by_term[term] = postings
    terms_by_word = {
        word: terms[0]
        for word in sorted(_collect_words(map(index.get_entry, numbers_by_doc_id)))
        if len(terms := tokenize_text(word)) == 1 and terms[0] != word
    }
    suffixes = {
        "".join(suffix_parts).replace("-", "")
        for groups in (_ENGLISH_SUFFIXES, _RUSSIAN_SUFFIXES)
        for suffix_parts in product(*map(str.split, groups))
    }
    # Lists of pairs, because an object with this many keys is slow to parse.
    return {
        "postingsByTerm": list(postings_by_term.items()),
        "termsByWord": list(terms_by_word.items()),
        "stopWords": sorted(STOP_WORDS),
        "suffixes": sorted(suffixes - {""}),
        "baseLetters": {chr(letter): chr(base_letter) for letter, base_letter in BASE_LETTER_TABLE.items()},
        "minPrefixLength": MIN_PREFIX_LENGTH,
        "scoreScale": _SCORE_SCALE,
    }


def _encode_postings(index: EntryIndex, term: str, numbers_by_doc_id: dict[int, int]) -> str:
    """Return the weight of `term` and then (entry number delta, score) pairs, comma-separated, or "" if it has none."""
    query_term = score_term(index, term, match_prefixes=False)
    scores = compute_keyword_scores(index, [query_term])
    postings = sorted((numbers_by_doc_id[doc_id], scores[doc_id]) for doc_id in scores if doc_id in numbers_by_doc_id)
    fields, previous_number = [f"{query_term.weight:.3g}"], 0
    for number, score in postings:
        fields.append(f"{number - previous_number},{max(round(score * _SCORE_SCALE), 1)}")
        previous_number = number
    return ",".join(fields) if postings else ""


def _collect_words(entries: Iterable[Entry]) -> set[str]:
    """Return the normalized words of `entries`, with the subwords of their identifiers."""
    chunks: set[str] = set()
    for entry in entries:
        chunks.update(" ".join([entry.task, *entry.tags, *entry.keywords, *entry.files, entry.body]).split())
    words = {*_WORD_PATTERN.findall(chunk if chunk.isascii() else normalize_text(chunk)) for chunk in chunks}
    return {subword.lower() for word in words for subword in (word, *split_camel_case(word))}
