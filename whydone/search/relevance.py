"""Decide which entries a prompt, a plan or a command's output is about, with enough confidence to inject them.

A confidence of 1 is the threshold. Run `benchmarks.journals.context` and `benchmarks.quality` before changing a
constant (docs/recall-quality.md).
"""

from heapq import nlargest
from itertools import pairwise
lazy import re

from whydone.index.schema import Label
from whydone.index.tokenizer import is_common_term, tokenize_text
from whydone.journal.alternatives import Alternative, find_code_spans, parse_alternatives
from whydone.journal.body import parse_body
from whydone.records import Record
from whydone.search.bm25 import QueryTerm, compute_confidences, compute_idf, is_informative, score_query_terms
from whydone.search.expansion import expand_query_terms
from whydone.search.passages import split_passages, split_sentences
from whydone.search.ranking import compute_keyword_scores
from whydone.search.vocabulary import is_conversation_term
lazy from whydone.guard.option_names import is_mentioned
lazy from whydone.index.reader import EntryIndex
lazy from whydone.journal.entry import Entry

_MAX_ENTRY_CHARACTERS = 10_000
_CANDIDATE_COUNT = 6
_TOPIC_CANDIDATE_COUNT = 3  # each candidate is another chance of an accidental match, so later ones need more evidence
_MAX_CANDIDATE_COUNT = 12
_SENTENCE_FACTOR = 0.6  # each sentence of a long text is another chance of an accidental match
_JOINT_CONFIDENCE = 0.8
_SECONDARY_CONFIDENCE = 0.5
_SECONDARY_FRACTION = 0.2  # of the best confidence
# An entry with keywords has more terms to match by accident, in the whole text and in one of its sentences.
_TEXT_KEYWORD_FACTOR = 0.6
_SENTENCE_KEYWORD_FACTOR = 0.75
# So has a text with synonyms.
_PARAPHRASE_FACTOR = 0.75
_PARAPHRASE_SMOOTHING = 2
_MIN_PARAPHRASE_TERM_COUNT = 3
_PARTIAL_KEYWORD_DISCOUNT = 0.4
_MAX_WEAK_TOPIC_CONFIDENCE = 0.9
# The sums of IDFs, each at most 1, that give a confidence of 1.
_NAME_IDF = 0.5
_PHRASE_IDF = 1.7
_OVERLAP_IDF = 2.0
_MESSAGE_IDF = 1.0
_MAX_PARTIAL_NAME_CONFIDENCE = 0.9
_MIN_GOTCHA_TERM_COUNT = 3
_MIN_MESSAGE_COVERAGE = 0.75
_MIN_NAME_COVERAGE = 0.6
_MIN_OVERLAP_COVERAGE = 0.5
# A negation does not extend into the next instruction: "Remove the outbox and use Celery".
_INSTRUCTION_BOUNDARY = r"(?:,|\band|\bthen) (?=(?:use|add|adopt|install|introduce) )"


class Relevance(Record):
    doc_id: int
    confidence: float
    rejection_terms: dict[str, set[str]]  # for each rejected option that the text names, the terms that name it


def find_relevant_entries(index: EntryIndex, text: str, *, is_output: bool = False) -> list[Relevance]:
    """Return the entries that `text` is about, best first.

    With `is_output`, `text` is a command's output. It shares topics with many entries, so a gotcha must match too.
    """
    query_terms = score_query_terms(index, text)
    expanded_terms = query_terms + (
        [] if is_output else expand_query_terms(index, text, query_terms, adds_entries=False)
    )
    terms_by_text = {term.term: term for term in query_terms}
    sentences = [tokenize_text(sentence) for line in text.split("\n") for sentence in split_sentences(line)]
    sentence_terms = [
        [terms_by_text[term] for term in dict.fromkeys(terms) if term in terms_by_text] for terms in sentences
    ]
    doc_ids = _select_candidates(index, expanded_terms, _CANDIDATE_COUNT)
    topic_doc_ids = set(doc_ids[:_TOPIC_CANDIDATE_COUNT])
    for terms in sentence_terms[::-1] if len(sentences) > 1 else ():  # a request usually follows what was pasted
        if len(doc_ids) < _MAX_CANDIDATE_COUNT:
            topic_doc_ids.update(best_doc_ids := _select_candidates(index, terms, 1))
            doc_ids += [doc_id for doc_id in best_doc_ids if doc_id not in doc_ids]
    topic_confidences = [
        _compute_paraphrase_confidences(index, expanded_terms, doc_ids),
        compute_confidences(index, query_terms, doc_ids),
    ] + [
        [_SENTENCE_FACTOR * confidence for confidence in compute_confidences(index, terms, doc_ids)]
        for terms in sentence_terms
    ]
    if all(is_common_term(term.term) or is_conversation_term(term.term) for term in query_terms):
        topic_doc_ids.clear()  # "commit and push" has no topic
    has_strong_match = False
    matcher, results = _PassageMatcher(index, query_terms, text, sentences), []
    for doc_id, paraphrase_confidence, *confidences in zip(doc_ids, *topic_confidences, strict=True):
        entry = index.get_entry(doc_id)
        matched_terms = {term.term for term in expanded_terms if doc_id in term.term_scores}
        literal_confidence = max(confidences)
        if entry.keywords:
            literal_confidence = max(
                _TEXT_KEYWORD_FACTOR * confidences[0], _SENTENCE_KEYWORD_FACTOR * max(confidences[1:])
            )
        topic_confidence = max(literal_confidence, paraphrase_confidence)
        topic_confidence *= matcher.compute_partial_keyword_factor(entry, matched_terms)
        if doc_id not in topic_doc_ids or _is_single_keyword(entry, matched_terms):
            topic_confidence = min(topic_confidence, _MAX_WEAK_TOPIC_CONFIDENCE)
        name_confidence, quote_confidence, gotcha_confidence, rejection_terms = matcher.match_entry(entry)
        if is_output:
            name_confidence, topic_confidence, rejection_terms = 0, min(max(confidences), gotcha_confidence), {}
        evidence = topic_confidence, name_confidence, quote_confidence
        # Part of an option's name counts if the topic agrees. Otherwise one kind of evidence must be sufficient alone.
        has_strong_match |= max(evidence) >= 1 or min(topic_confidence, name_confidence) >= _JOINT_CONFIDENCE
        # One strong match shows that the text is about this project, so another topic needs only half the confidence.
        if max(evidence) >= 1 or (topic_confidence >= _SECONDARY_CONFIDENCE and not is_output):
            confidence = sum(evidence) * (0.5 if doc_id in index.superseded_doc_ids else 1)
            results.append(Relevance(doc_id=doc_id, confidence=confidence, rejection_terms=rejection_terms))
    if not has_strong_match:
        return []
    min_confidence = _SECONDARY_FRACTION * max((result.confidence for result in results), default=0)
    commit_doc_ids = set(index.find_by_label(Label.FROM_COMMIT)) if results[1:] else set()
    return sorted(
        (result for result in results if result.confidence >= min_confidence or result.rejection_terms),
        key=lambda result: (result.doc_id in commit_doc_ids, -result.confidence),
    )


def list_proposed_options(relevance: Relevance, plan: str) -> list[str]:
    """Return the names of the rejected options that `plan` mentions at least once with no negation before them."""
    if not relevance.rejection_terms:
        return []
    lines = re.sub(_INSTRUCTION_BOUNDARY, "\n", plan).split("\n")
    sentences = {sentence: set(tokenize_text(sentence)) for line in lines for sentence in split_sentences(line)}
    return [
        name
        for name, terms in relevance.rejection_terms.items()
        if any(terms <= sentences[sentence] and _is_affirmed(terms, sentence) for sentence in sentences)
    ]


def _is_affirmed(terms: set[str], sentence: str) -> bool:
    """Check only the first word that has one of `terms`: a name can contain a negation, as in "Dropping the table"."""
    word = next((word for word in sentence.split() if not terms.isdisjoint(tokenize_text(word))), "")
    return is_mentioned(word.strip(".,:;"), sentence)


def _compute_paraphrase_confidences(index: EntryIndex, terms: list[QueryTerm], doc_ids: list[int]) -> list[float]:
    """Return the confidence for each of `doc_ids`, with the synonyms among `terms` and no penalty for filler."""
    terms = [
        term
        for term in terms
        if is_informative(term) and (term.header_match_count or not is_conversation_term(term.term))
    ]
    confidences = compute_confidences(index, terms, doc_ids, _PARAPHRASE_SMOOTHING)
    term_counts = [sum(doc_id in term.term_scores for term in terms) for doc_id in doc_ids]
    return [
        _PARAPHRASE_FACTOR * (confidence if term_count >= _MIN_PARAPHRASE_TERM_COUNT else min(confidence, 1))
        for confidence, term_count in zip(confidences, term_counts, strict=True)
    ]


def _is_single_keyword(entry: Entry, matched_terms: set[str]) -> bool:
    """Return whether the only evidence is one word, such as "slow", that is a keyword and is not in the title."""
    terms = [term for term in matched_terms if not _is_weak_term(term)]
    return len(terms) == 1 and terms in map(tokenize_text, entry.keywords) and terms[0] not in tokenize_text(entry.task)


def _select_candidates(index: EntryIndex, query_terms: list[QueryTerm], count: int) -> list[int]:
    scores = compute_keyword_scores(index, query_terms)
    return nlargest(count, scores, key=lambda doc_id: (scores[doc_id], index.ranks[doc_id]))


class _PassageMatcher:
    """Compares the sentences of a text with single passages, whose evidence BM25 dilutes over the whole entry."""

    def __init__(self, index: EntryIndex, query_terms: list[QueryTerm], text: str, sentences: list[list[str]]) -> None:
        self._text = _normalize_literal(text)
        self._idfs = {
            term.term: compute_idf(index, len(term.term_scores)) * (0.3 if _is_weak_term(term.term) else 1)
            for term in query_terms
        }
        self._sentences = [set(terms) & self._idfs.keys() for terms in sentences]
        self._bigrams = {*pairwise(terms) for terms in sentences}

    def compute_partial_keyword_factor(self, entry: Entry, matched_terms: set[str]) -> float:
        """Discount the `matched_terms` that are only part of a keyword: "hard" is no evidence for "hard delete"."""
        keywords = [set(tokenize_text(keyword)) for keyword in entry.keywords]
        whole_terms = {*terms for terms in keywords if any(terms <= sentence for sentence in self._sentences)}
        partial_terms = {*terms for terms in keywords} - whole_terms - set(tokenize_text(entry.task))
        partial_fraction = self._sum_idfs(partial_terms) / (self._sum_idfs(matched_terms) or 1)
        return 1 - _PARTIAL_KEYWORD_DISCOUNT * partial_fraction

    def match_entry(self, entry: Entry) -> tuple[float, float, float, dict[str, set[str]]]:
        """Return the confidences that the text names a rejected option, quotes a passage, and resembles a gotcha.

        The last item is `Relevance.rejection_terms`.
        """
        body = parse_body(entry.body[:_MAX_ENTRY_CHARACTERS])
        alternatives = parse_alternatives(body.alternatives)
        bullets = [*body.gotchas, *(alternative.text for alternative in alternatives), *body.follow_ups, entry.task]
        sentences = split_passages("\n\n".join([body.decision, body.reason, body.summary, body.other_text]))
        passages = [tokenize_text(text) for text in (*bullets, *sentences, *entry.keywords)]
        quote_confidences = [
            *map(self._match_phrase, passages),
            *map(self._match_overlap, passages[: len(bullets)]),
            *(self._match_message(message) for text in (*body.gotchas, *sentences) for message in _find_messages(text)),
        ]
        gotcha_idfs = [
            self._sum_idfs(shared_terms)
            for terms in passages[: len(body.gotchas)]
            for sentence in self._sentences
            if len(shared_terms := sentence.intersection(terms)) >= _MIN_GOTCHA_TERM_COUNT
        ]
        name_matches = [(alternative.name, *self._match_name(alternative)) for alternative in alternatives]
        return (
            max((confidence for _, confidence, _ in name_matches), default=0),
            max(quote_confidences, default=0),
            max(gotcha_idfs, default=0) / _MESSAGE_IDF,
            {name: terms for name, confidence, terms in name_matches if confidence >= 1},
        )

    def _match_name(self, alternative: Alternative) -> tuple[float, set[str]]:
        """Return the confidence that the text names `alternative`, and the terms that matched."""
        name, matches = alternative.name, [(0.0, set[str]())]
        # A capitalized word is a product's name. The first is always capitalized, so a pattern must repeat it.
        words = name.split()
        is_product_first = words and any(words[0].casefold() in text.casefold() for text in alternative.patterns)
        words = words if is_product_first else words[1:]
        proper_names = [word.strip(",()") for word in words if word[0].isupper() and not word.isupper()]
        for literal in (name, *find_code_spans(name), *proper_names, *alternative.patterns):
            terms = set(tokenize_text(literal))
            if terms and self._idfs.keys() >= terms and _normalize_literal(literal) in self._text:
                # Punctuation makes a name of common words distinctive, as in Next.js.
                is_compound = len(terms) > 1 and " " not in literal
                matches.append((max(self._sum_idfs(terms) / _NAME_IDF, is_compound), terms))
        # A name that describes an approach is rarely repeated word for word.
        name_terms = {term for term in tokenize_text(name) if not _is_weak_term(term)}
        for sentence in self._sentences:
            shared_terms = name_terms & sentence
            is_covered = len(shared_terms) >= max(2, _MIN_NAME_COVERAGE * len(name_terms))
            idf = self._sum_idfs(shared_terms)
            confidence = idf / (2 * _NAME_IDF) if is_covered else min(idf, _MAX_PARTIAL_NAME_CONFIDENCE)
            matches.append((confidence, shared_terms))
        return max(matches, key=lambda match: match[0])

    def _match_message(self, message: str) -> float:
        """Score a quoted message. Its names and numbers may differ in the text."""
        terms = set(tokenize_text(message))
        shared_terms = max((terms & sentence for sentence in self._sentences), key=len, default=set())
        is_covered = len(shared_terms) >= max(2, _MIN_MESSAGE_COVERAGE * len(terms))
        return self._sum_idfs(shared_terms) / _MESSAGE_IDF if is_covered else 0

    def _match_phrase(self, terms: list[str]) -> float:
        """Score the best run of consecutive `terms` that the text has too."""
        best_idf, run = 0.0, set[str]()
        for bigram in pairwise(terms):
            run = run | set(bigram) if bigram in self._bigrams else set()
            best_idf = max(best_idf, self._sum_idfs(run))
        return best_idf / _PHRASE_IDF

    def _match_overlap(self, terms: list[str]) -> float:
        """Score the terms that one sentence shares with `terms`, in any order, if they are most of either."""
        passage, best_idf = set(terms), 0.0
        for sentence in self._sentences:
            if len(shared_terms := passage & sentence) >= _MIN_OVERLAP_COVERAGE * min(len(passage), len(sentence)):
                best_idf = max(best_idf, self._sum_idfs(shared_terms))
        return best_idf / _OVERLAP_IDF

    def _sum_idfs(self, terms: set[str]) -> float:
        return sum(self._idfs.get(term, 0) for term in sorted(terms))


def _find_messages(text: str) -> list[str]:
    """Return the quotations and code spans of `text` that may be error messages or error codes, and not paths."""
    return [span for span in (*find_code_spans(text), *text.split('"')[1::2]) if " " in span or span.isupper()]


def _normalize_literal(text: str) -> str:
    return "".join(text.casefold().split()).replace("`", "").replace('"', "'")


def _is_weak_term(term: str) -> bool:
    return is_common_term(term) or (term.isdecimal() and len(term) < 3)
