"""Determine which ADRs supersede which, and which amend a part of another. Either ADR can state it."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from whydone.importers.adr.markup import LINK_PATTERN, unwrap_lines
from whydone.importers.adr.metadata import Adr
from whydone.importers.adr.source_records import SourceRecord, get_adr_name
from whydone.importers.adr.vocabulary import NEGATION_PATTERN, PARTIAL_PATTERN, WHOLE_SUBJECT_PATTERN, AdrStatus

_ACTIVE_VERBS = (
    "super[sc]ee?d(?:es|ing)|replaces|obsoletes|deprecates|overrides|overturns|reverses|revokes|retires|"
    "remplace|ersetzt|reemplaza|sustituye|substitui|sostituisce|заменяет"
)
_PASSIVE_VERBS = (
    r"(?:super[sc]ee?ded|replaced|obsoleted|invalidated|deprecated|overridden|overturned|reversed|revoked|retired|"
    r"(?P<amended>amended|refined|revised|modified|narrowed|clarified))"
    r"(?: in part| partly| partially)?[*_]{0,2}(?: \(?(?:on |in )?[0-9-]{4,10}\)?)?"
    r"(?: by| with|,? in favou?r of|\W{1,4}see)|"
    "remplacée? par|(?:ersetzt|abgelöst) durch|заменено? на|"
    "(?:reemplazad|sustituid|substituíd|sostituit|superat)[oa] (?:[ei][nm] parte )?(?:por|pel[oa]|da)"
)
_AMENDING_VERBS = (
    "amends|refines|revises|modifies|narrows|clarifies|qualifies|amende|enmienda|emenda|matiza|modifica|уточняет"
)
_SUBJECT = (
    r"this(?: (?:adr|rfc|decision|record|decision record|document|proposal))?"
    r"(?: is| was| has been)?(?: now| fully| also| partly| partially| in part)?\s"
)
_STATEMENT_PATTERN = re.compile(
    rf"(?<![^\W_])(?P<subject>{_SUBJECT})?(?:partly |partially )?"
    rf"(?:(?P<passive>{_PASSIVE_VERBS})|(?P<amends>{_AMENDING_VERBS})|{_ACTIVE_VERBS})(?![^\W_])",
    re.IGNORECASE,
)
_SENTENCE_START_PATTERN = re.compile(r"(?:^|[.\n·])[-\s*_>+]*\Z")
_PREFIX = r"(?:[a-z]+-)?(?:adr|rfc|decision|dec|dr|d)s?(?:-[a-z]+)?[-\s#_]{0,3}"
_REFERENCE_PATTERN = re.compile(
    rf"""(?:[-\s*_`<:,&"'|]|(?:and|the|e[tl]|und|al?|l[ae]|o|de[nr]|die|y|e)\b|l['’]
        |(?:earlier|previous|original|decision|made|recorded|in)\b(?![-\s]\d))*+
    (?: {LINK_PATTERN.pattern}
      | (?P<file>[\w./-]+\.(?:md|rst|adoc)\b|\d{{3,}}-[a-z][\w-]+)
      | \[?(?:{_PREFIX}|(?=0)|(?=\d+(?:[,.]?$|,|\ and\ )))(?P<number>\d{{1,8}})\b(?!-\d\d-)\]?
    )""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
# What precedes the reference in `supersedes the queue choice of ADR-5`.
_LEADING_PART_PATTERN = re.compile(rf"[^.;\n\[]{{1,100}}? (?:of|in|from)(?= [*_]{{0,2}}(?:\[|{_PREFIX}\d))", re.I)
# What follows the reference in `ADR-5's queue`, `ADR-5 §2`, `ADR-5 for the queue`, `ADR-5 (the queue only)`.
_TRAILING_PART_PATTERN = re.compile(
    r"[*_]*['’]s\b|[\s*_,(–—-]*(?:§|(?:sections?|clauses?|points?|items?|decision \d|regarding|as to|where|insofar|"
    r"with (?:respect|regard)|for (?!details|more|the (?:new|current)|histor)|on (?=the ))\b)"
    r"|(?![^\n]*(?:histor|for reference|for the record))(?:[^.\n]*\b(?:only|except|salvo|portion|parts? of)\b"
    r"|[^\n]*\b(?:rest|remainder|otherwise|everything else|still|unchanged|stands?)\b(?<!no longer stands))",
    re.IGNORECASE,
)
# What separates the references in `ADR-5 (the queue) and ADR-6`.
_NEXT_REFERENCE_PATTERN = re.compile(
    r"[^.;\n()\[]{0,30}(?:\([^()]{0,200}\))?,? (?:and|&)\s+(?=\[|ADR)|\s\([^()]{0,200}\),\s+(?=\[|ADR)"
)
_NUMBER_PATTERN = re.compile(rf"(?:^|adr\D{{0,12}}|^{_PREFIX}|^nr\W*)(\d{{1,8}})(?!\d|[-.]\d\d[-.]\d\d)", re.I)
# Only an ADR that is or was active can supersede another; a proposal cannot.
SUPERSEDING_STATUSES = (AdrStatus.ACTIVE, AdrStatus.PARTLY_SUPERSEDED, AdrStatus.SUPERSEDED)
_FIELD_VERBS = ("supersedes", "superseded by", "amends", "amended by")


@dataclass(frozen=True)
class Relations:
    """The ADRs with updated statuses, and by ADR, the earlier ones that it supersedes or amends."""

    adrs: dict[SourceRecord, Adr]
    supersedes: dict[SourceRecord, list[SourceRecord]]
    amends: dict[SourceRecord, list[SourceRecord]]


@dataclass(frozen=True)
class _Statement:
    keys: list[str]  # the possible lookup keys of the other ADR
    is_passive: bool  # the other ADR is the later one
    is_amendment: bool  # by its verb
    is_partial: bool  # by its verb or by a qualifier


def resolve_relations(adrs: dict[SourceRecord, Adr]) -> Relations:
    """Link `adrs`. One that states that it is superseded gets that status, even if its successor is not in `adrs`."""
    records_by_key: defaultdict[str, list[SourceRecord]] = defaultdict(list)
    for record in adrs:
        for key in filter(None, {record.name.lower(), _parse_adr_number(record.name)}):
            records_by_key[key].append(record)

    def resolve_reference(keys: list[str], referrer: SourceRecord) -> SourceRecord | None:
        for key in keys:
            matches = records_by_key.get(key, [])
            matches = [record for record in matches if record.path == referrer.path and record.anchor] or matches
            matches = [record for record in matches if record.path.parent == referrer.path.parent] or matches
            if len(matches) == 1 and matches[0] != referrer:
                return matches[0]
        return None

    relations = Relations({}, defaultdict(list), defaultdict(list))
    statements_by_pair: defaultdict[tuple[SourceRecord, SourceRecord], list[_Statement]] = defaultdict(list)
    for record, adr in adrs.items():
        statements = list(_iter_statements(adr))
        if adr.status in (AdrStatus.SUPERSEDED, AdrStatus.PARTLY_SUPERSEDED):
            statements += (
                ()
                if any(statement.is_passive and statement.keys for statement in statements)
                else _parse_successors(adr)
            )
        relations.adrs[record] = _update_status(adr, statements)
        for statement in statements:
            target = resolve_reference(statement.keys, record)
            if target and (statement.is_passive or adr.status in SUPERSEDING_STATUSES):
                statements_by_pair[(target, record) if statement.is_passive else (record, target)].append(statement)
    for (later, earlier), statements in sorted(statements_by_pair.items(), key=lambda pair: pair[0]):
        status = relations.adrs[earlier].status
        # The earlier ADR's own statements decide, if it has any.
        statements = [statement for statement in statements if statement.is_passive] or statements
        combine = all if status == AdrStatus.SUPERSEDED else any
        is_partial = status == AdrStatus.PARTLY_SUPERSEDED or combine(statement.is_partial for statement in statements)
        (relations.amends if is_partial else relations.supersedes)[later].append(earlier)
    return relations


def _update_status(adr: Adr, statements: list[_Statement]) -> Adr:
    replacements = [statement for statement in statements if statement.is_passive and not statement.is_amendment]
    if not replacements or adr.status not in (AdrStatus.ACTIVE, AdrStatus.SUPERSEDED):
        return adr
    if all(statement.is_partial for statement in replacements):
        return copy.replace(adr, status_text="partly superseded", status=AdrStatus.PARTLY_SUPERSEDED)
    status_text = adr.status_text if adr.status == AdrStatus.SUPERSEDED else "superseded"
    return copy.replace(adr, status_text=status_text, status=AdrStatus.SUPERSEDED)


def _parse_adr_number(name: str) -> str:
    match = _NUMBER_PATTERN.search(name)
    return str(int(match[1])) if match else ""


def _iter_statements(adr: Adr) -> Iterator[_Statement]:
    for verb in _FIELD_VERBS:
        for value in adr.metadata[verb]:
            yield from _parse_statements(unwrap_lines(value), verb.endswith(" by"), verb.startswith("amend"), False)
    status_texts = [(text, "status") for text in adr.metadata["status"]]
    status_texts += [(text, "status") for text in re.findall(r"(?i)[(\[](super[sc]eded by .*)[)\]]$", adr.title)]
    for raw_text, kind in status_texts + [(section.prose_text, section.kind) for section in adr.outline.sections]:
        text = unwrap_lines(raw_text)
        for match in _STATEMENT_PATTERN.finditer(text):
            preceding_text = text[max(match.start() - 60, 0) : match.start()]
            starts_sentence = match[0][0].isupper() and _SENTENCE_START_PATTERN.search(preceding_text)
            # Below the header, `Superseded by` applies to the enclosing passage, not to the whole ADR.
            is_header = kind == "header" or (kind == "decision" and not text[: match.start()].strip("*_> "))
            applies_to_adr = match["subject"] or (starts_sentence and (is_header or not match["passive"]))
            clause = re.split(r"[\n,;:·(–—]|\.\s| - ", preceding_text)[-1]
            if not (applies_to_adr or kind == "status") or NEGATION_PATTERN.search(clause):
                continue
            is_passive, is_amendment = bool(match["passive"]), bool(match["amends"] or match["amended"])
            names_part = is_passive and not match["subject"] and not WHOLE_SUBJECT_PATTERN.fullmatch(clause)
            is_partial = names_part or bool(PARTIAL_PATTERN.search(clause + match[0]))
            statements = list(
                _parse_statements(text[match.end() : match.end() + 1000], is_passive, is_amendment, is_partial)
            )
            # `This record is superseded by the handbook` has no reference, and still states the status.
            is_notice = match["subject"] and is_passive and kind == "header"
            yield from statements or ([_Statement([], is_passive, is_amendment, is_partial)] if is_notice else [])


def _parse_successors(adr: Adr) -> list[_Statement]:
    """Return the references in the status of a superseded `adr` that has no verb: `Superseded (ADR-9)`."""
    status_line = unwrap_lines("\n".join(adr.metadata["status"])).partition("\n")[0]
    reference = re.search(rf"(?i)\[|\b{_PREFIX}\d", status_line)
    statements = _parse_statements(status_line[reference.start() :], True, False, False) if reference else ()
    # In `Superseded (ADR-9, section 2)`, the section is a part of the successor.
    return [copy.replace(statement, is_partial=bool(PARTIAL_PATTERN.search(status_line))) for statement in statements]


def _parse_statements(text: str, is_passive: bool, is_amendment: bool, is_partial: bool) -> Iterator[_Statement]:
    """Yield a statement for each reference at the start of `text`, which follows the verb."""
    references: list[tuple[list[str], str]] = []  # lookup keys and link label
    offset = 0
    if not _REFERENCE_PATTERN.match(text) and (part := _LEADING_PART_PATTERN.match(text)):
        offset, is_partial = part.end(), is_partial or not is_passive
    while match := _REFERENCE_PATTERN.match(text, offset):
        if references and re.match(r"(?i)\W*decisions? \d", match[0]):
            break  # in `ADR-5 decision 2`, a part of the previous reference
        label, target, number = match[1] or "", match[2] or match["file"] or "", match["number"] or ""
        name = get_adr_name(Path(unquote(target.partition("#")[0]))) if target else ""
        # A number at the end of a URL more likely identifies a ticket.
        number_sources = (label, number) if "://" in target else (name, label, number)
        references.append((["" if name.isdecimal() else name.lower(), *map(_parse_adr_number, number_sources)], label))
        offset = match.end()
    remainder = text[offset : offset + 200]
    is_qualified = PARTIAL_PATTERN.search(re.split(r"[.\n]", remainder)[0]) or _TRAILING_PART_PATTERN.match(remainder)
    for keys, label in references:
        yield _Statement(
            keys, is_passive, is_amendment, bool(is_amendment or is_partial or is_qualified or "§" in label)
        )
    if references and (next_reference := _NEXT_REFERENCE_PATTERN.match(text, offset)):
        yield from _parse_statements(text[next_reference.end() :], is_passive, is_amendment, is_partial)
