"""Extract the snippet of an entry that best matches a query."""

from whydone.formatting.briefing import format_decision
from whydone.index.tokenizer import tokenize_text
from whydone.journal.entry import Entry
from whydone.journal.sections import split_sections, strip_bullet
from whydone.text import collapse_whitespace, truncate_text

_WINDOW_WORD_COUNT = 12  # matches are counted in this many words, starting at a match
_MAX_PREFIX_WORD_COUNT = 4  # the prefix is the context before the first match
_MAX_PREFIX_CHARACTERS = 30
_MAX_WORD_CHARACTERS = 60
_SCAN_STEP_CHARACTERS = 10


def extract_snippet(entry: Entry, query_terms: list[str], max_length: int) -> str:
    """Return up to `max_length` characters of the body, from the window with the most `query_terms`.

    Return the decision if the body has none, as when only the task, tags or files match.
    """
    words, start_index = _find_best_window(entry.body, query_terms)
    if not words:
        return truncate_text(format_decision(entry), max_length)
    offset = _find_match_offset(words[start_index], query_terms)
    prefix_words = [] if offset else words[max(start_index - _MAX_PREFIX_WORD_COUNT, 0) : start_index]
    while len(" ".join(prefix_words)) > _MAX_PREFIX_CHARACTERS:
        del prefix_words[0]
    ellipsis = "…" if offset or len(prefix_words) < start_index else ""
    text = " ".join([*prefix_words, words[start_index][offset:], *words[start_index + 1 : start_index + max_length]])
    return truncate_text(ellipsis + text, max_length)


def find_matching_terms(word: str, query_terms: list[str]) -> set[str]:
    """Return the `query_terms` that equal a term of `word` or, as in ranking, are a prefix of one."""
    return {
        query_term
        for word_term in tokenize_text(word)
        for query_term in query_terms
        if word_term == query_term or (len(query_term) > 2 and word_term.startswith(query_term))
    }


def _find_best_window(body: str, query_terms: list[str]) -> tuple[list[str], int]:
    """Return (words of a section, start index) for the window with the most distinct `query_terms`, or ([], 0)."""
    best_words, best_index, best_term_count = [], 0, 0
    for section in split_sections(body) if query_terms else ():
        words = _split_words(section.text)
        terms_by_word = [find_matching_terms(word, query_terms) for word in words]
        for index, terms in enumerate(terms_by_word):
            term_count = len(terms.union(*terms_by_word[index : index + _WINDOW_WORD_COUNT])) if terms else 0
            if term_count > best_term_count:
                best_words, best_index, best_term_count = words, index, term_count
    return best_words, best_index


def _split_words(markdown: str) -> list[str]:
    """Split `markdown` into words, without bullets and bold markers."""
    lines = map(strip_bullet, markdown.replace("**", "").split("\n"))
    words = collapse_whitespace(" ".join(lines)).split()
    # An untruncated URL would fill the snippet.
    return [truncate_text(word, _MAX_WORD_CHARACTERS) if word.isascii() else word for word in words]


def _find_match_offset(word: str, query_terms: list[str]) -> int:
    """Return an offset shortly before the match in `word`. Chinese and Japanese have no spaces, so it can be large."""
    for offset in () if word.isascii() else range(0, len(word), _SCAN_STEP_CHARACTERS):
        if find_matching_terms(word[offset : offset + _MAX_PREFIX_CHARACTERS], query_terms):
            return offset
    return 0
