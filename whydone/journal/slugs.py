"""Build an entry's slug and id."""

import re

lazy from anyascii import anyascii

from whydone.journal.redaction import REDACTED, redact_secrets

MAX_SLUG_LENGTH = 50
_MIN_PHRASE_LENGTH = 20
# Words that open a phrase, so that a slug may end before one but not with one.
_PHRASE_OPENERS = {
    "after", "and", "as", "at", "because", "before", "but", "by", "for", "from", "if", "in", "instead", "into", "not",
    "of", "on", "or", "over", "rather", "since", "so", "than", "that", "to", "unless", "until", "via", "when", "where",
    "which", "while", "with", "without",
}  # fmt: skip
_DANGLING_WORDS = _PHRASE_OPENERS | {"a", "an", "the", "its", "their", "is", "are", "only"}


def build_slug(task: str) -> str:
    if not task.isascii():
        task = anyascii(task)
    slug = "-".join(re.findall("[a-z0-9]+", task.lower().replace("'", "")))
    # Ordinary words can match a secret's pattern once they are joined by hyphens.
    slug = redact_secrets(slug)[0].replace(REDACTED, "redacted")
    return (_truncate_slug(slug) if len(slug) > MAX_SLUG_LENGTH else slug) or "entry"


def _truncate_slug(slug: str) -> str:
    """Cut `slug` at the last phrase boundary that fits or, if there is none, at the last word."""
    words = slug.split("-")
    word_count = slug[: MAX_SLUG_LENGTH + 1].count("-")
    end_indexes = [index for index in range(word_count, 0, -1) if words[index - 1] not in _DANGLING_WORDS]
    for index in end_indexes:
        if words[index] in _PHRASE_OPENERS and len(phrase := "-".join(words[:index])) >= _MIN_PHRASE_LENGTH:
            return phrase
    return "-".join(words[: end_indexes[0]]) if end_indexes else slug[:MAX_SLUG_LENGTH].rstrip("-")


def build_entry_id(date: str, slug: str) -> str:
    return f"{date.replace('-', '')}-{slug}"
