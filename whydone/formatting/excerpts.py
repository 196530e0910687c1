"""Select the passages of an entry that fit a byte budget. Briefings, hooks, reviews and MCP results all use this."""

from whydone.records import Record
from whydone.search.passages import score_passage, split_sentences
from whydone.text import encode_utf8, truncate_text

GAP_MARKER = "[...]"  # replaces the omitted sentences between two selected ones

_MIN_PASSAGE_BYTES = 80
_SEPARATOR_BYTES = 2
_MAX_CLOSE_MATCH_COUNT = 2
_CLOSE_MATCH_FRACTION = 0.6  # of the best score; a passage that matches less is not preferred
_NAME_MATCH_FACTOR = 2  # a query that names a rejected option is about that bullet, whatever else it shares


class Passage(Record):
    """A sentence or a bullet."""

    text: str
    name: str = ""  # of a rejected option; stands in for `text` if that does not fit
    is_required: bool = False  # shortened if necessary, but never omitted
    only_if_matched: bool = False
    is_prose: bool = False  # a sentence that continues the previous passage


type Fields = dict[str, list[Passage]]  # by label


def find_best_passage(fields: Fields, term_weights: dict[str, float]) -> Passage | None:
    """Return the passage that best matches `term_weights`, or None if none has any of its terms."""
    passages = [*passages for passages in fields.values()]
    scores = [
        score_passage(passage.text, term_weights) + _NAME_MATCH_FACTOR * score_passage(passage.name, term_weights)
        for passage in passages
    ]
    return passages[scores.index(max(scores))] if any(scores) else None


def select_passages(fields: Fields, byte_budget: int, term_weights: dict[str, float]) -> dict[str, list[str]]:
    """Map the label of each field that has any to its selected texts, in their original order.

    The required passages and the best match come first, then the names of rejected options, then other matches, then
    one passage of each field in turn. Only the first two kinds are ever cut inside a sentence. The last sentence of
    prose, which often is its conclusion, is preferred to the middle ones, and `GAP_MARKER` stands for those omitted.
    """
    best_passage = find_best_passage(fields, term_weights)
    passages = {(index, label): passage for label in fields for index, passage in enumerate(fields[label])}
    texts: dict[tuple[int, str], str] = {}
    labels: set[str] = set()

    def is_after_gap(index: int, label: str) -> bool:
        return index > 0 and passages[index, label].is_prose and (index - 1, label) not in texts

    def get_priority(index: int, label: str) -> int:
        return min(index, 1) if passages[index, label].is_prose and index == len(fields[label]) - 1 else 2 * index

    def try_select(key: tuple[int, str], text: str, *, is_forced: bool = False) -> bool:
        nonlocal byte_budget
        byte_count = count_bytes(text) + (-count_bytes(texts[key]) if key in texts else _SEPARATOR_BYTES)
        byte_count += 0 if key[1] in labels else count_bytes(key[1]) + _SEPARATOR_BYTES
        if key not in texts:
            closes_gap = (key[0] + 1, key[1]) in texts and is_after_gap(key[0] + 1, key[1])
            byte_count += (is_after_gap(*key) - closes_gap) * (len(GAP_MARKER) + _SEPARATOR_BYTES)
        if byte_count > byte_budget and not is_forced:
            return False
        byte_budget -= byte_count
        texts[key] = text
        labels.add(key[1])
        return True

    essential_keys = [key for key, passage in passages.items() if passage.is_required or passage is best_passage]
    essential_keys.sort(key=lambda key: len(passages[key].text))  # what a short one leaves goes to the longer ones
    for index, key in enumerate(essential_keys):
        max_bytes = (byte_budget - count_bytes(key[1])) // (len(essential_keys) - index) - 2 * _SEPARATOR_BYTES
        try_select(key, truncate_to_sentences(passages[key].text, max(max_bytes, _MIN_PASSAGE_BYTES)), is_forced=True)
    scores = {key: score_passage(passage.text, term_weights) for key, passage in passages.items()}
    min_score = _CLOSE_MATCH_FRACTION * max(scores.values(), default=0)
    optional_keys = [
        key for key in passages if key not in texts and (not passages[key].only_if_matched or scores[key] > min_score)
    ]
    for key in optional_keys:
        if passages[key].name:
            try_select(key, passages[key].name)
    optional_keys.sort(key=lambda key: (-scores[key] if scores[key] > min_score else 0, get_priority(*key)))
    close_keys = [key for key in optional_keys if scores[key] > min_score][:_MAX_CLOSE_MATCH_COUNT]
    for key in close_keys:
        try_select(key, passages[key].text)
    # No field is left out because its first bullet is long, or because another field has many matches.
    first_keys = [key for key in optional_keys if key[0] == 0 and key[1] not in labels]
    for index, key in enumerate(first_keys):
        max_bytes = byte_budget // (len(first_keys) - index) - count_bytes(key[1]) - 2 * _SEPARATOR_BYTES
        if text := _join_leading_sentences(passages[key].text, max_bytes):
            try_select(key, text)
    for key in optional_keys:
        try_select(key, passages[key].text)
    selected_texts: dict[str, list[str]] = {label: [] for label in fields if label in labels}
    for key in passages:
        if key in texts:
            selected_texts[key[1]] += [GAP_MARKER, texts[key]] if is_after_gap(*key) else [texts[key]]
    return selected_texts


def truncate_to_sentences(text: str, max_bytes: int) -> str:
    """Return the leading sentences of `text` that fit `max_bytes`. Cut inside one only if the first does not fit."""
    if count_bytes(text) <= max_bytes:
        return text
    prefix = encode_utf8(text)[: max(max_bytes - 2, 0)].decode(errors="ignore")
    return _join_leading_sentences(text, max_bytes) or truncate_text(text, len(prefix))


def _join_leading_sentences(text: str, max_bytes: int) -> str:
    sentences, byte_count = [], -1
    for sentence in split_sentences(text):
        if (byte_count := byte_count + count_bytes(sentence) + 1) > max_bytes:
            break
        sentences.append(sentence)
    return " ".join(sentences)


def count_bytes(text: str) -> int:
    """Return the UTF-8 size of `text`. In Russian or Chinese, it estimates tokens far better than the length does."""
    return len(encode_utf8(text))
