"""Convert between an entry's Markdown body and the separate fields that MCP, exports and briefings use."""

from functools import lru_cache

from whydone.journal.sections import (
    HEADINGS,
    get_open_fence,
    get_section_kind,
    has_checkbox,
    iter_unfenced_lines,
    parse_heading,
    parse_list_items,
    parse_open_follow_ups,
    split_sections,
)
from whydone.records import Record

_DECISION_LABEL, _WHY_LABEL = "**Decision:**", "**Why:**"


class EntryBody(Record):
    intent: str = ""
    summary: str = ""
    decision: str = ""
    reason: str = ""  # includes the decision unless the body labels the two separately
    alternatives: tuple[str, ...] = ()
    gotchas: tuple[str, ...] = ()
    follow_ups: tuple[str, ...] = ()  # open follow-ups only
    other_text: str = ""  # text outside the known sections


@lru_cache(maxsize=8)  # a hit is formatted in several steps; callers must not modify the result
def parse_body(body: str) -> EntryBody:
    texts_by_kind: dict[str, list[str]] = {kind: [] for kind in ("", *HEADINGS)}
    for section in split_sections(body):
        if text := section.text.strip():
            texts_by_kind[section.kind].append(
                f"{section.heading}: {text}" if section.heading and not section.kind else text
            )
    section_texts = {kind: "\n\n".join(texts) for kind, texts in texts_by_kind.items()}
    decision, reason = "", section_texts["why"]
    if reason.startswith(_DECISION_LABEL):
        decision, _, reason = reason.removeprefix(_DECISION_LABEL).partition("\n" + _WHY_LABEL)
    return EntryBody(
        intent=section_texts["intent"],
        summary=section_texts["changed"],
        decision=decision.strip(),
        reason=reason.removeprefix(_WHY_LABEL).strip(),
        alternatives=tuple(item for _, item in parse_list_items(section_texts["alternatives"])),
        gotchas=tuple(item for _, item in parse_list_items(section_texts["gotchas"])),
        follow_ups=tuple(follow_up.text for follow_up in parse_open_follow_ups(body)),
        other_text=section_texts[""],
    )


def serialize_body(entry_body: EntryBody) -> str:
    """Return `entry_body` as Markdown. Markup in a field cannot affect another section."""
    return serialize_sections(
        {
            "intent": demote_headings(entry_body.intent),
            "changed": "\n\n".join(
                filter(None, (demote_headings(entry_body.summary), demote_headings(entry_body.other_text)))
            ),
            "why": format_decision_section(demote_headings(entry_body.decision), demote_headings(entry_body.reason)),
            "alternatives": format_bullets(entry_body.alternatives),
            "gotchas": format_bullets(entry_body.gotchas),
            "follow_ups": format_bullets(
                tuple(item if is_empty_placeholder(item) else add_checkbox(item) for item in entry_body.follow_ups)
            ),
        }
    )


def serialize_sections(section_texts: dict[str, str]) -> str:
    return "\n\n".join(
        f"## {heading}\n{section_texts[kind]}" for kind, heading in HEADINGS.items() if section_texts.get(kind)
    )


def format_decision_section(decision: str, reason: str) -> str:
    if not decision:
        return reason
    # A list, heading or code fence must start on a new line.
    labeled_texts = ((_DECISION_LABEL, decision), (_WHY_LABEL, reason))
    return "\n\n".join(
        label + ("\n" if _starts_with_block(text) else " ") + text for label, text in labeled_texts if text
    )


def _starts_with_block(text: str) -> bool:
    return text.startswith(("- ", "* ", "+ ", "1. ", "#", "```", "~~~", "|", ">"))


def format_bullets(items: tuple[str, ...]) -> str:
    return "\n".join("- " + demote_headings(item).replace("\n", "\n  ") for item in items if item.strip())


def is_empty_placeholder(item: str) -> bool:
    return not has_checkbox(item) and "".join(filter(str.isalnum, item.lower())) in ("", "none", "na")


def add_checkbox(item: str) -> str:
    return item if has_checkbox(item) else f"[ ] {item.strip()}"


def demote_headings(text: str) -> str:
    """Make `text` safe to embed in a section: demote its headings and close an open code fence."""
    lines = text.replace("\r\n", "\n").strip().split("\n")
    for line_index, line in list(iter_unfenced_lines(lines)):
        level, heading = parse_heading(line)
        if level and get_section_kind(heading):
            lines[line_index] = f"**{heading}**"
        elif level:
            lines[line_index] = f"{'#' * max(level, 3)} {heading}"
    return close_fences("\n".join(lines))


def close_fences(text: str) -> str:
    fence = ""
    for line in text.split("\n"):
        fence = get_open_fence(line, fence)
    return f"{text}\n{fence}" if fence else text
