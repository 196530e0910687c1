"""Parse the title, date, status and tags of an ADR, in any of the supported templates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, takewhile

from whydone.errors import EntryError
from whydone.importers.adr.date_inference import find_date, find_month, is_date_line
from whydone.importers.adr.markup import LINK_PATTERN, split_cells, unwrap_lines
from whydone.importers.adr.outline import Outline, parse_outline, strip_numbering
from whydone.importers.adr.status import parse_status
from whydone.importers.adr.vocabulary import (
    UNDECIDED_PATTERN,
    AdrStatus,
    classify_heading,
    classify_status_word,
    get_metadata_key,
    has_qualifier,
    is_day_first,
)
from whydone.journal.front_matter import parse_front_matter
from whydone.journal.sections import strip_bullet
from whydone.text import collapse_whitespace, truncate_text

type AdrMetadata = defaultdict[str, list[str]]  # raw values, by the keys of `get_metadata_key`

_BADGE_PATTERN = re.compile(r"shields\.io/badge/status-(\w+)", re.I)
# A notice such as `> **Deprecated.** See the wiki.` or `This ADR is obsolete`. `Rejected` can label an option.
_BANNER_PATTERN = re.compile(
    r"^>[^\w\n]*(\w+)(?:[*_]* ?[.:!–—]|[*_]*$)|"
    r"^[^\w\n]*This (?:ADR|decision|record) is (?:now )?[*_]*([\w-]+)(?! (?:by|in)\b)\b",
    re.MULTILINE,
)
_FIELD_SEPARATOR_PATTERN = re.compile(
    r"(?: [·•|–—] |<br ?/?>|[.,;]? (?=\*\*))(?=[*_ ]{0,3}[^\W\d_][\w ]{1,20}[*_]{0,2}[:：])"
)
_SENTENCE_FIELD_PATTERN = re.compile(r"(?:[.,;] | {2,}|[。　])(?=(\w+) ?[:：])")  # `Date: 2024-03-01. Status: draft.`
_DATED_VERB_PATTERN = re.compile(
    r"\A\W*(?:\w+ed|Made|Taken)(?: [a-z]+){0,4} ([\d-]{10})"
)  # `Agreed on 2024-03-01 by the team.`
# What can be a month: `Approved (March 2024)`, `Draft, May 2024`.
_STATUS_REMARK_PATTERN = re.compile(r"(?:\((?:circa )?|^\W*\w+(?: \w+)??\W+(?=\w+ \d{4}\b))([^()\n]+)")
_TITLE_REMARK_PATTERN = re.compile(r"(?: [(\[]|（| [·|–—-] )((?:(?! - )[\w ,;./-]){8,50})[)\]）]?$")
# A label that has no colon: `**Status.** Draft`, `**Date** 2024-03-01`, `- Status accepted`.
_BARE_LABEL_PATTERN = re.compile(
    r"(?m)^((?:- )?\*\*[\w ]{1,20}?)\.?(?=\*\* +[^\s:])|^((?:[-*] )?(?:Status|Date))(?= +\w)(?![\w ]{1,20}:)"
)
_TITLE_STATUS_PATTERN = re.compile(r"^\[([\w ]+)\]:? | [(\[]([\w ]+)[)\]]$")


@dataclass(frozen=True)
class Adr:
    outline: Outline
    metadata: AdrMetadata
    title: str
    date: str  # "" if neither the text nor the file name has one
    unparsed_date: str  # a stated date that is incomplete or ambiguous
    status_text: str  # the ADR's own word for `status`
    status: AdrStatus
    tags: list[str]


def parse_adr(text: str, adr_name: str, directory_name: str = "") -> Adr:
    """Parse the Markdown `text`. `adr_name`, the file name without its suffix, is the fallback for title and date.

    `directory_name` is the fallback for the status, as in `rejected/0007-xml.md`.
    """
    outline = parse_outline(text, adr_name)
    metadata = _collect_metadata(outline)
    date, unparsed_date = _derive_date(outline, metadata, adr_name, text)
    title = _derive_title(outline, metadata, adr_name)
    title_markers = [match[1] or match[2] for match in _TITLE_STATUS_PATTERN.finditer(title)]
    implied_statuses = [word for word in (*title_markers, directory_name) if _is_inactive_word(word)]
    decisions = (section.prose_text for section in outline.sections if section.kind == "decision")
    implied_statuses += ["undecided"] if UNDECIDED_PATTERN.match(next(decisions, "")) else []
    status_text, status = parse_status(metadata["status"] or metadata["implied status"] or implied_statuses)
    raw_tags = (tag for value in metadata["tags"] for tag in value.split("," if "," in value else None))
    return Adr(
        outline=outline,
        metadata=metadata,
        title=title,
        date=date,
        unparsed_date=unparsed_date,
        status_text=status_text,
        status=status,
        tags=list(filter(None, (collapse_whitespace(tag).strip("`#[]") for tag in raw_tags))),
    )


def _derive_date(outline: Outline, metadata: AdrMetadata, adr_name: str, text: str) -> tuple[str, str]:
    """Return the date or "", and the stated date if that is incomplete or ambiguous."""
    status_lines = [LINK_PATTERN.sub("", value) for value in metadata["status"]]
    status_remarks = _STATUS_REMARK_PATTERN.findall("\n".join(status_lines))
    title_remark = _TITLE_REMARK_PATTERN.search(outline.title)
    title_dates = [*re.findall(r"^\[?(\d{4}-[\d-]{2,5})", outline.title), title_remark[1] if title_remark else ""]
    stated_dates = metadata["date"] + metadata["other date"] or list(filter(find_month, status_remarks + title_dates))
    has_slashes = re.search(r"\d[-/]\d\d?[-/]\d{4}", " ".join(stated_dates + status_lines))
    parse_date = partial(find_date, is_day_first=bool(has_slashes) and is_day_first(text))
    header = outline.sections[0].prose_text
    date_lines = filter(is_date_line, [*header.split("\n"), *_DATED_VERB_PATTERN.findall(header)])
    name_date = find_date(adr_name.replace("_", "-"))
    dates = chain(
        map(parse_date, [*stated_dates, *date_lines, *title_dates]),
        map(find_month, () if name_date else stated_dates),
        map(parse_date, [*status_lines, name_date, *metadata["update date"]]),
    )
    is_unparsed = stated_dates and not any(map(parse_date, stated_dates))
    return next(filter(None, dates), ""), truncate_text(collapse_whitespace(stated_dates[0]), 40) if is_unparsed else ""


def _is_inactive_word(word: str) -> bool:
    return classify_status_word(word) not in (None, AdrStatus.ACTIVE) and word.lower() not in ("rfc", "open", "review")


def _strip_date_suffix(title: str) -> str:
    match = _TITLE_REMARK_PATTERN.search(title)
    return title[: match.start()] if match and is_date_line(match[1]) else title


def _format_slug(slug: str) -> str:
    """Return a title for `slug`, such as `0007-use-queues`."""
    title = re.sub("[-_]", " ", re.sub(r"(?i)^(?:adr)?[\d._ -]*", "", slug))
    return title[:1].upper() + title[1:]


def _derive_title(outline: Outline, metadata: AdrMetadata, adr_name: str) -> str:
    first_line = outline.sections[0].prose_text.partition("\n")[0]
    numbered_lines = [first_line] if strip_numbering(first_line) != first_line else []
    is_section_heading = classify_heading(outline.title) in ("intent", "decision") and not has_qualifier(outline.title)
    feature = re.fullmatch(r"(?i)Feature Name: \W*([\w -]+)\W*", outline.title)
    for candidate in (
        _format_slug(feature[1]) if feature else "" if is_section_heading else outline.title,
        *(_format_slug(title) if re.fullmatch(r"[a-z\d._-]+", title) else title for title in metadata["title"]),
        *numbered_lines,
        _format_slug(adr_name),
    ):
        title = collapse_whitespace(LINK_PATTERN.sub(r"\1", candidate[:1000].partition("\n")[0]).replace("**", ""))
        if title := strip_numbering(re.sub(r"^Title: ?| ?\{#[\w-]+\}$", "", title)):
            return truncate_text(_strip_date_suffix(title), 200)
    return collapse_whitespace(adr_name) or "Decision record"


def _collect_metadata(outline: Outline) -> AdrMetadata:
    labeled_values = [*_iter_front_matter_values(outline.front_matter)]
    metadata: AdrMetadata = defaultdict(list)
    for section in outline.sections:
        if section.kind in ("header", "status"):
            labeled_values += _iter_labeled_values(section.prose_text)
        if get_metadata_key(section.kind):
            labeled_values.append((section.kind, f"{section.heading.partition(':')[2]}\n{section.prose_text}"))
    badges = _BADGE_PATTERN.findall(outline.sections[0].prose_text)
    banners = map("".join, _BANNER_PATTERN.findall(outline.sections[0].prose_text))
    labeled_values += [("status", word) for word in banners if _is_inactive_word(word) and word.lower() != "rejected"]
    labeled_values += [("status", badge.replace("_", " ")) for badge in badges]
    # An inactive status counts under any key: `phase: withdrawn`, `draft: true`.
    words = (label if value.lower() == "true" else value.strip() for label, value in labeled_values)
    metadata["implied status"] = list(filter(_is_inactive_word, words))
    # A timeline has the status as a label: `Accepted: 2024-03-01`.
    history = [
        f"{label} {date}"
        for label, value in labeled_values
        if classify_status_word(label) and (date := find_date(value[:20]))
    ]
    for label, value in labeled_values:
        if (key := get_metadata_key(label)) and value.strip():
            metadata[key].append(value.strip())
    if history and not metadata["status"]:
        metadata["status"] = ["\n".join(history)]
    return metadata


def _iter_front_matter_values(front_matter: str) -> Iterator[tuple[str, str]]:
    try:
        fields = parse_front_matter(f"---\n{front_matter}---\n").fields
    except EntryError:  # invalid YAML is common, such as `status: [ADR-5](0005.md)`
        lines = (line for line in front_matter.split("\n") if not line.startswith("#"))
        yield from _iter_labeled_values("\n".join(lines))
    else:
        for key, value in fields.items():
            yield key, ", ".join(map(str, value)) + "," * bool(value) if isinstance(value, list) else str(value)


def _separate_field(match: re.Match[str]) -> str:
    return " · " if get_metadata_key(match[1]) in ("status", "date") else match[0]


def _iter_labeled_values(text: str) -> Iterator[tuple[str, str]]:
    """Yield (label, value) from `Label: value` lines and list items, and from tables with labels on either axis."""
    lines = unwrap_lines(_BARE_LABEL_PATTERN.sub(r"\1\2:", text)).split("\n")
    for index, line in enumerate(lines):
        if "|" not in line.partition(":")[0]:
            fields = _FIELD_SEPARATOR_PATTERN.split(
                _SENTENCE_FIELD_PATTERN.sub(_separate_field, strip_bullet(line.lstrip("> "))[:2000])
            )
            for label, colon, value in (field.replace("：", ":").partition(":") for field in fields):
                if colon:
                    # A value can wrap, or be a nested list.
                    continuation = takewhile(lambda next_line: next_line.startswith("  "), lines[index + 1 : index + 9])
                    value_lines = [value.lstrip("*_ "), *(continuation if line[0] != " " else ())]
                    yield label[:100], "\n".join(value_lines)
            continue
        cells = split_cells(line)
        is_header_row = index + 2 < len(lines) and lines[index + 1].lstrip("|: ").startswith("-")
        first_row = split_cells(lines[index + 2]) if is_header_row else []
        if first_row and (len(cells) > 2 or (get_metadata_key(cells[-1]) and not get_metadata_key(first_row[0]))):
            yield from zip(cells, first_row, strict=False)
        elif len(cells) == 2:
            yield cells[0], cells[1]
