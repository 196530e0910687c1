"""Determine the status of an ADR from the text of its status fields, which can be a history."""

import re
import unicodedata
from dataclasses import dataclass

from whydone.importers.adr.date_inference import find_date
from whydone.importers.adr.markup import LINK_PATTERN, strip_markup, unwrap_lines
from whydone.importers.adr.vocabulary import (
    NEGATION_PATTERN,
    PARTIAL_PATTERN,
    STATUS_PATTERNS,
    WHOLE_SUBJECT_PATTERN,
    AdrStatus,
    classify_status_word,
    get_metadata_key,
)
from whydone.text import collapse_whitespace, truncate_text

_STRUCK_OR_UNCHECKED_PATTERN = re.compile(r"~~[^~]*~~|^[-* ]{0,4}\[ \].*", re.MULTILINE)
_STATUS_SUFFIX_PATTERN = re.compile(
    r" *(?:[^\w ].*|\d.*|(?:by|on|in|with|as of|since|after|again|par|le|durch|am|por|на)\b.*)?"
)
_CONNECTIVE_PATTERN = re.compile(r"^(?:(?:and|but|now|later|since|then|finally|subsequently|eventually) |re-)+")
_CLAUSE_SEPARATOR_PATTERN = re.compile(r"[\n,;→·。、]|->|\. | [-–—] | but | then |(?=[(（](?!\d))")
# If the fields of one record disagree, the last of their statuses in this order applies.
_PRECEDENCE = (
    AdrStatus.UNKNOWN, AdrStatus.PROPOSED, AdrStatus.ACTIVE, AdrStatus.ON_HOLD, AdrStatus.REJECTED,
    AdrStatus.SUPERSEDED, AdrStatus.PARTLY_SUPERSEDED,
)  # fmt: skip


@dataclass(frozen=True)
class _StatusChange:
    word: str
    status: AdrStatus
    date: str
    is_remark: bool  # in parentheses


def parse_status(field_texts: list[str]) -> tuple[str, AdrStatus]:
    """Return the ADR's own word for its status, and the classification. The word is "" if no status is stated."""
    statuses = filter(None, map(_parse_field, field_texts))
    return max(statuses, key=lambda pair: _PRECEDENCE.index(pair[1]), default=("", AdrStatus.ACTIVE))


def _parse_field(text: str) -> tuple[str, AdrStatus] | None:
    clauses = _split_clauses(text)
    first_clause = _strip_leading_symbols(clauses[0]) if clauses else ""
    if first_clause in ("", "n/a", "none"):
        return None
    choices = [classify_status_word(word.strip(" []{}")) for word in re.split("[|/]", first_clause)]
    is_unfilled_template = len(set(choices) - {None}) > 1
    changes = [change for index, clause in enumerate(clauses) if (change := _parse_clause(clause, index == 0))]
    if changes and not is_unfilled_template:
        current = _select_current(changes)
        return current.word, current.status
    if get_metadata_key(first_clause.split()[0]) in ("supersedes", "amends"):
        return None
    return truncate_text(collapse_whitespace(first_clause), 40).rstrip("."), AdrStatus.UNKNOWN


def _select_current(changes: list[_StatusChange]) -> _StatusChange:
    """Return the last of `changes`: by date if all have one, and else in the order of the text."""
    is_dated = all(change.date for change in changes)
    current, *later_changes = sorted(changes, key=lambda change: change.date) if is_dated else changes
    for change in later_changes:
        if change.status == current.status or change.word == "amended":
            continue
        if change.status == AdrStatus.PARTLY_SUPERSEDED:
            is_later = current.status == AdrStatus.ACTIVE
        elif _PRECEDENCE.index(change.status) > _PRECEDENCE.index(current.status) or (
            is_dated and change.date > current.date
        ):
            is_later = True
        else:
            # `Deprecated (accepted in 2020)` and `Superseded by ADR-9. Accepted` name an earlier status last.
            was_declined = current.status in (AdrStatus.REJECTED, AdrStatus.ON_HOLD) and current.word != "deprecated"
            is_later = was_declined and change.status == AdrStatus.ACTIVE and not change.is_remark
        current = change if is_later else current
    return current


def _split_clauses(text: str) -> list[str]:
    """Return the lowercase clauses of `text`, without markup and without the lines of other metadata."""
    text = _STRUCK_OR_UNCHECKED_PATTERN.sub("", unicodedata.normalize("NFC", text[:2000]))
    text = LINK_PATTERN.sub(lambda link: link[1] if classify_status_word(link[1]) else "…", unwrap_lines(text))
    lines = []
    for line in strip_markup(text).lower().split("\n"):
        label, colon, value = line.partition(":")
        key = get_metadata_key(label) if colon else ""
        has_reference = bool(re.search(r"\d|…", value))
        if key in ("", "status") or (key == "superseded by" and has_reference):
            lines.append(value if key == "status" else line)
    # A date stays with its status: `2024-02-03 - accepted`, `accepted, 2024-02-03`.
    text = re.sub(r"^(\W*[\d-]{10})\W+|[,–— -]+(?=[\d-]{10}\W*$)", r"\1 ", "\n".join(lines), flags=re.MULTILINE)
    return list(filter(_strip_leading_symbols, _CLAUSE_SEPARATOR_PATTERN.split(text)))


def _parse_clause(raw_clause: str, is_first: bool) -> _StatusChange | None:
    partial_match = PARTIAL_PATTERN.search(raw_clause)
    clause = _CONNECTIVE_PATTERN.sub("", _strip_leading_symbols(PARTIAL_PATTERN.sub("", raw_clause)))
    matches = [(match, status) for status, pattern in STATUS_PATTERNS.items() if (match := pattern.search(clause))]
    if not matches:
        return None
    match, status = min(matches, key=lambda pair: pair[0].start())
    # After the first clause, a status word inside a sentence is commentary.
    is_standalone = match.start() == 0 and _STATUS_SUFFIX_PATTERN.fullmatch(clause, match.end())
    if not (is_first or is_standalone) or NEGATION_PATTERN.search(clause, 0, match.start()):
        return None
    word = match[0]
    if partial_match:
        word = f"{'partly' if ' the ' in partial_match[0] else partial_match[0]} {word}"
    if partial_match and status in (AdrStatus.SUPERSEDED, AdrStatus.REJECTED):
        status = AdrStatus.PARTLY_SUPERSEDED
    elif status == AdrStatus.SUPERSEDED and not WHOLE_SUBJECT_PATTERN.fullmatch(clause, 0, match.start()):
        word, status = f"partly {word}", AdrStatus.PARTLY_SUPERSEDED
    if not is_first and re.match(r"implemented (?:by|in|with)\b(?! [\d-]+\W*$)", clause):
        return None  # code can precede the approval, as in `Proposed; implemented in v2`
    return _StatusChange(word, status, find_date(raw_clause), is_remark=raw_clause.startswith(("(", "（")))


def _strip_leading_symbols(clause: str) -> str:
    """Return `clause` from its first letter on, without a leading bullet, date, checkbox or emoji."""
    match = re.search(r"[^\W\d_].*", clause.replace("[x]", ""))
    return match[0].strip() if match else ""
