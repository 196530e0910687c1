"""Split an entry's text into passages: the sentences and bullets that are matched and shown whole."""

from whydone.index.tokenizer import tokenize_text
from whydone.journal.sections import parse_heading, parse_list_items
from whydone.text import collapse_whitespace

_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "cf.", "etc.", "approx.", "т.е.", "т.к.")
_CJK_TERMINATORS = "。\uff01\uff1f"


def split_passages(markdown: str) -> list[str]:
    """Return the sentences of `markdown`, each on one line. A heading or a list item always starts a new one."""
    lines = (f"\n{heading}:\n" if (heading := parse_heading(line)[1]) else line for line in markdown.split("\n"))
    return [*split_sentences(item) for _, item in parse_list_items("\n".join(lines))]


def split_sentences(text: str) -> list[str]:
    """Split `text` after final punctuation, except inside a code span or parentheses."""
    text = collapse_whitespace(text)
    for terminator in () if text.isascii() else _CJK_TERMINATORS:
        text = text.replace(terminator, terminator + " ")
    sentences: list[list[str]] = [[]]
    is_code, depth = False, 0
    for word in text.split():
        sentences[-1].append(word)
        is_code ^= word.count("`") % 2 == 1
        depth = max(depth + word.count("(") - word.count(")"), 0)
        is_final = word.rstrip(')"”»*').endswith((".", "!", "?", *_CJK_TERMINATORS))
        if is_final and not (is_code or depth or word.lower() in _ABBREVIATIONS):
            sentences.append([])
    return [" ".join(words) for words in sentences if words]


def score_passage(text: str, term_weights: dict[str, float]) -> float:
    """Return the sum of the `term_weights` of the distinct terms in `text`."""
    return sum(term_weights.get(term, 0) for term in dict.fromkeys(tokenize_text(text))) if term_weights else 0
