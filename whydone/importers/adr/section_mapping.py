"""Map the sections of an ADR to the sections of an entry. An unmapped section keeps its heading."""

import re
from collections import defaultdict

from whydone.importers.adr.markup import format_code_block
from whydone.importers.adr.metadata import Adr
from whydone.importers.adr.polarity import split_benefits
from whydone.importers.adr.vocabulary import AdrStatus, has_qualifier
from whydone.journal.body import demote_headings, format_bullets, format_decision_section, serialize_sections
from whydone.journal.sections import HEADINGS
from whydone.text import join_paragraphs

_NOTICE_PREFIXES = {AdrStatus.PARTLY_SUPERSEDED: "Only partly active", AdrStatus.UNKNOWN: "Possibly not active"}


def build_entry_body(adr: Adr, rejected_options: tuple[str, ...]) -> str:
    header, *sections = adr.outline.sections
    texts_by_kind: defaultdict[str, list[str]] = defaultdict(list)
    benefits, unmapped_sections = [], []
    alternatives = format_bullets(rejected_options)
    alternative_words = _extract_words(alternatives)
    for section in sections:
        text = demote_headings(section.text)
        if section.kind in ("alternatives", "rejected"):
            # The full text can include the chosen option, so its heading must not be that of the entry's section.
            if not _extract_words(text) <= alternative_words or has_qualifier(section.heading):
                unmapped_sections.append(f"## {section.heading}, in full\n{text}")
            continue
        if section.kind not in (*HEADINGS, "decision"):
            unmapped_sections.append(f"## {section.heading}\n{text}".strip())
            continue
        if section.kind == "gotchas":
            benefit_text, *gotcha_texts = split_benefits(text)
            benefits.append(benefit_text)
            text = join_paragraphs(*gotcha_texts)
        # The entry's heading replaces the first heading of each kind, and each one of the consequences.
        is_repeated = texts_by_kind[section.kind] and section.kind != "gotchas"
        keeps_heading = is_repeated or has_qualifier(section.heading)
        texts_by_kind[section.kind].append(f"**{section.heading}**\n\n{text}".strip() if keeps_heading else text)
    texts_by_kind["why"] += benefits
    # The notice starts the decision, because that is the only section that every briefing, hook and tool shows.
    texts_by_kind["decision"].insert(0, _format_status_notice(adr))
    texts_by_kind["alternatives"].append(alternatives)
    entry_sections = {kind: join_paragraphs(*texts) for kind, texts in texts_by_kind.items()}
    entry_sections["why"] = format_decision_section(entry_sections["decision"], entry_sections["why"])
    front_matter = adr.outline.front_matter
    header_text = join_paragraphs(
        demote_headings(header.text), front_matter and format_code_block(front_matter, "yaml")
    )
    header_section = header_text and f"## About this record\n{header_text}"
    return join_paragraphs(serialize_sections(entry_sections), *unmapped_sections, header_section)


def _format_status_notice(adr: Adr) -> str:
    if adr.status == AdrStatus.ACTIVE:
        return ""
    return f'{_NOTICE_PREFIXES.get(adr.status, "Not active")}: the status of this record is "{adr.status_text}".'


def _extract_words(text: str) -> set[str]:
    return set(re.findall(r"\w{2,}", text))
