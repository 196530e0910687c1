"""Split a file into records. Most files hold one; a decision log, such as DECISIONS.md, holds many."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from whydone.importers.adr.date_inference import find_date
from whydone.importers.adr.markup import parse_table, strip_markup
from whydone.importers.adr.outline import Heading, parse_blocks, parse_outline, strip_numbering
from whydone.importers.adr.vocabulary import CONTENT_KINDS, DECISION_WORD, classify_heading, get_metadata_key
from whydone.journal.sections import parse_list_items, strip_bullet
from whydone.journal.slugs import build_slug
from whydone.text import collapse_whitespace

NUMBERED_NAME_PATTERN = re.compile(r"^(?!(?:19|20)\d\d[-_.]?\d\d[-_.]?\d\d)\d{3}|(?:adr|^nr|^rfc)\D{0,12}\d", re.I)
_LOG_NAME_PATTERN = re.compile(r"(?:\w+[-_ .])?(?:decisions|decisions?[-_ ]?(?:log|records)|adrs|adr[-_ ]?log)", re.I)
_RECORD_ID_PATTERN = re.compile(rf"\W*((?:ADR|DEC|DR|AD|D|{DECISION_WORD})[- #]{{0,2}}\d+)\b(?![-.]\d)", re.I)
_APPENDIX_PATTERN = re.compile(r"\W*(?:open|pending|future|to ?do|how to|template|format|references|sources)\b", re.I)
_NUMBERED_ITEM_PATTERN = re.compile(r"(?s)\*\*([A-Z]{1,4}-?\d+[a-z]?(?:[.:]| [–—-]) [^*]{1,200})\*\*[ :–—-]*(.+)")
_DATED_LINE_PATTERN = re.compile(r"[*\[]{0,3}(\d{4}-\d\d-\d\d)(?:[ T][\d:]+)?[*\]:]{0,4}[ :–—-]+(\S.*)")


@dataclass(frozen=True, order=True)
class SourceRecord:
    path: Path
    anchor: str = ""  # identifies a record within a decision log
    text: str = field(default="", compare=False)  # Markdown

    @property
    def name(self) -> str:
        return self.anchor or get_adr_name(self.path)


def get_adr_name(path: Path) -> str:
    """Return the stem of `path`, or its directory's name if each ADR has its own directory."""
    return path.parent.name if path.stem.lower() in ("readme", "index") else path.stem


def split_records(path: Path, text: str) -> list[SourceRecord]:
    """Return the records in the Markdown `text` of the file at `path`."""
    record_texts = [] if NUMBERED_NAME_PATTERN.search(get_adr_name(path)) else _split_log(path, text)
    records = []
    anchor_counts: Counter[str] = Counter()
    for record_text in record_texts:
        title = record_text.partition("\n")[0].removeprefix("# ")
        record_id = _RECORD_ID_PATTERN.match(title)
        anchor = build_slug(record_id[1] if record_id else title)
        anchor_counts[anchor] += 1
        suffix = f"-{anchor_counts[anchor]}" if anchor_counts[anchor] > 1 else ""
        records.append(SourceRecord(path, anchor + suffix, record_text))
    return records or [SourceRecord(path, "", text)]


def _split_log(path: Path, text: str) -> list[str]:
    """Return each decision in `text` as a document that starts with its title, or [] if `text` is not a log."""
    lines = text.split("\n")
    headings, code_line_indexes = parse_blocks(lines)
    has_log_name = any(_LOG_NAME_PATTERN.fullmatch(name) for name in (path.stem, *(h.text for h in headings[:1])))
    splits = [_split_at_titles(lines, headings, level, has_log_name) for level in (1, 2, 3, 4)]
    record_texts = max(splits, key=len)
    if not has_log_name:
        return record_texts if len(record_texts) > 1 else []
    prose_lines = [line for index, line in enumerate(lines) if index not in code_line_indexes]
    return (
        record_texts
        or _split_at_decision_headings(lines, headings)
        or _split_table_rows(prose_lines)
        or _split_dated_lines(prose_lines)
        or _split_numbered_items(prose_lines)
        or (_split_at_topics(lines, headings) if path.stem.lower() == "decisions" else [])
    )


def _split_at_titles(lines: list[str], headings: list[Heading], level: int, has_log_name: bool) -> list[str]:
    """Return the records whose titles are the headings of `level`."""
    boundaries = [heading for heading in headings if heading.level <= level]
    end_indexes = [*(heading.start for heading in boundaries[1:]), len(lines)]
    record_texts, group_date = [], ""
    for heading, end_index in zip(boundaries, end_indexes, strict=False):
        if heading.level < level:
            group_date = find_date(heading.text)
            continue
        has_id = bool(_RECORD_ID_PATTERN.match(heading.text))
        # Elsewhere, a numbered decision is a part of one record.
        if not (has_log_name or (has_id and "adr" in heading.text[:8].lower())):
            continue
        if _LOG_NAME_PATTERN.fullmatch(heading.text) or (heading.kind and ":" not in heading.text and not has_id):
            continue
        if _APPENDIX_PATTERN.fullmatch(heading.text):
            continue
        date = find_date(heading.text) or group_date
        body = "\n".join(lines[heading.end : end_index]).strip().removesuffix("---")
        record_text = f"# {heading.text}\n\n{body}\n"
        outline = parse_outline(record_text, "")
        has_sections = any(section.kind in (*CONTENT_KINDS, "status") for section in outline.sections)
        is_group = not outline.sections[0].text and len(outline.sections) > 1 and not outline.sections[1].kind
        if not is_group and (has_sections or has_id or date):
            has_own_date = not group_date or re.search(r"(?im)^\W*date\W*:", body)
            record_texts.append(record_text if has_own_date else f"# {heading.text}\n\nDate: {date}\n\n{body}\n")
    # Among numbered records, a section without a number is an appendix.
    numbered_texts = [text for text in record_texts if _RECORD_ID_PATTERN.match(text)]
    return numbered_texts if len(numbered_texts) > 0.8 * len(record_texts) else record_texts


def _split_at_topics(lines: list[str], headings: list[Heading]) -> list[str]:
    """Split a log of prose that has nothing but a heading for each decision."""
    level = min((heading.level for heading in headings[1:]), default=0)
    starts = [heading for heading in headings if heading.level == level]
    if len(starts) < 3 or any(heading.kind in CONTENT_KINDS for heading in starts):
        return []
    return [
        "\n".join([f"# {heading.text}", *lines[heading.end : end_index]])
        for heading, end_index in zip(starts, [*(heading.start for heading in starts[1:]), len(lines)], strict=True)
        if not (heading.kind or _APPENDIX_PATTERN.match(heading.text))
    ]


def _split_at_decision_headings(lines: list[str], headings: list[Heading]) -> list[str]:
    """Split a memory bank's log, which repeats `## Decision` and has no titles."""
    starts = [heading for heading in headings[1:] if heading.kind == "decision" and heading.text[-1] != "s"]
    record_texts = []
    for heading, end_index in zip(starts, [*(heading.start for heading in starts[1:]), len(lines)], strict=False):
        body_lines = "\n".join(lines[heading.end : end_index]).strip().removesuffix("---").split("\n")
        dated_line = _DATED_LINE_PATTERN.match(decision := strip_bullet(body_lines[0]))
        date, decision = dated_line.groups() if dated_line else ("", decision)
        if any(map(str.isalpha, decision)):
            record_texts.append(_format_record(decision, {"Date": date}, body_lines[1:]))
    return record_texts


def _split_table_rows(lines: list[str]) -> list[str]:
    record_texts = []
    for row in parse_table(lines):
        # With two such columns, `Decision` is the question and `Choice` is the answer.
        decision = ": ".join(row.pop(label) for label in list(row) if classify_heading(label) == "decision")
        # A table of links is an index of records that are in other files.
        if decision and not re.search(r"\]\([^)]*\.md", " ".join([decision, *row.values()])):
            record_texts.append(_format_record(decision, row, []))
    return record_texts


def _split_dated_lines(lines: list[str]) -> list[str]:
    matches = [
        (index, match) for index, line in enumerate(lines) if (match := _DATED_LINE_PATTERN.match(strip_bullet(line)))
    ]
    end_indexes = [*(index for index, _ in matches[1:]), len(lines)]
    return [
        _format_record(match[2], {"Date": match[1]}, lines[index + 1 : end_index])
        for (index, match), end_index in zip(matches, end_indexes, strict=False)
    ]


def _split_numbered_items(lines: list[str]) -> list[str]:
    """Split a log whose list items each start with a bold id and title: `- **D7: Use queues.** They…`."""
    matches = [match for _, item in parse_list_items("\n".join(lines)) if (match := _NUMBERED_ITEM_PATTERN.match(item))]
    record_texts = [f"# {collapse_whitespace(match[1]).rstrip('.:')}\n\n## Decision\n{match[2]}" for match in matches]
    return record_texts if len(record_texts) > 2 else []


def _format_record(decision: str, fields: dict[str, str], following_lines: list[str]) -> str:
    """Return a document for a `decision` that has no title. Each of `fields` is metadata or a section."""
    statement = re.sub(r"^Superseded by [^.]*\. ", "", strip_markup(decision))
    title = strip_numbering(re.split(r"\.(?:\s|$)", statement)[0])
    sections = {label: value for label, value in fields.items() if classify_heading(label) in CONTENT_KINDS}
    header = [f"- {label}: {value}" for label, value in fields.items() if value and label not in sections]
    title = next((value for label, value in fields.items() if get_metadata_key(label) == "title"), title)
    record_id = next((value for value in fields.values() if _RECORD_ID_PATTERN.fullmatch(value)), "")
    title = f"{record_id}: {title}" if record_id else title
    section_texts = (f"\n## {label}\n{value}" for label, value in sections.items() if value)
    return "\n".join([f"# {title}\n", *header, "\n## Decision", decision, *following_lines, *section_texts])
