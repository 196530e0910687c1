"""Format the catalog: the journal's pinned rules, and one line for each other active entry."""

from whydone.formatting.briefing import (
    OMISSION_SUFFIX,
    build_decision_passages,
    build_passages,
    format_label,
    format_title,
    has_omissions,
    join_items,
    list_rejections,
)
from whydone.formatting.excerpts import count_bytes, select_passages
from whydone.index.schema import Label
from whydone.journal.body import parse_body
from whydone.search.passages import split_passages
from whydone.text import collapse_whitespace, format_count, format_entry_count, truncate_text
lazy from whydone.search.engine import Hit, SearchEngine

_MIN_RULE_BYTES = 360
_RULES_FRACTION = 0.3  # of the budget; the rules also get what the other entries' ids leave
_MAX_RULES_FRACTION = 0.6  # beyond this, the older rules have only a title
_MAX_NAMES_CHARACTERS = 240
_MAX_NOTICE_BYTES = 400
_MAX_TAG_CHARACTERS = 30
_MIN_LINE_BYTES = 12
_RULES_HEADING, _ENTRIES_HEADING = "Project-wide rules:", "Other entries:"


def format_catalog(engine: SearchEngine, current_doc_ids: set[int], byte_budget: int) -> list[str]:
    """Return lines that total at most `byte_budget`, with their newlines.

    The order, which also decides what is omitted: pinned, `current_doc_ids`, written, imported; each newest first.
    """
    index = engine.index
    pinned_doc_ids, commit_doc_ids = set(index.find_by_label(Label.PINNED)), set(index.find_by_label(Label.FROM_COMMIT))
    doc_ids = [doc_id for doc_id in reversed(index.doc_ids) if doc_id not in index.superseded_doc_ids]
    doc_ids.sort(key=lambda key: (key not in pinned_doc_ids, key not in current_doc_ids, key in commit_doc_ids))
    rule_count = len(pinned_doc_ids - index.superseded_doc_ids)
    byte_budget -= measure_lines([_RULES_HEADING, _ENTRIES_HEADING]) if rule_count else 0
    entries = [index.get_entry(doc_id) for doc_id in doc_ids[: max(byte_budget // _MIN_LINE_BYTES, 0)]]
    rule_hits = [engine.build_hit(doc_id) for doc_id in doc_ids[: min(rule_count, len(entries))]]
    rule_bytes = max(_MIN_RULE_BYTES, int(byte_budget * _RULES_FRACTION / (rule_count or 1)))
    rule_lines = _expand_lines(
        [f"- {format_label(hit.entry).rstrip('.')}.{OMISSION_SUFFIX}" for hit in rule_hits],
        [_format_rule(hit, rule_bytes) for hit in rule_hits],
        int(byte_budget * _MAX_RULES_FRACTION),
    )
    title_lines = [f"- {format_label(entry)}" for entry in entries[rule_count:]]
    # An id contains the main words of the title, so a list of ids is more useful than an incomplete list of titles.
    lines = rule_lines + [f"- {collapse_whitespace(entry.id)}" for entry in entries[rule_count:]]
    if len(entries) == len(doc_ids) and measure_lines(lines) <= byte_budget:
        full_rule_lines = [
            _format_rule(hit, byte_budget) if line.endswith(OMISSION_SUFFIX) else line
            for hit, line in zip(rule_hits, rule_lines, strict=True)
        ]
        lines, notice_lines = _expand_lines(lines, full_rule_lines + title_lines, byte_budget), []
    else:
        notice_bytes = min(_MAX_NOTICE_BYTES, byte_budget // 2)
        lines = _select_leading_lines(rule_lines + title_lines, byte_budget - notice_bytes)
        notice_lines = _select_leading_lines(
            [_format_notice(engine, set(doc_ids[len(lines) :]), notice_bytes)], notice_bytes
        )
    if rule_count and lines:
        lines[rule_count:rule_count] = [_ENTRIES_HEADING] if lines[rule_count:] else []
        lines.insert(0, _RULES_HEADING)
    return lines + notice_lines


def measure_lines(lines: list[str]) -> int:
    """Return the size of `lines` in a hook's output, where each `<` becomes a three-byte character."""
    return sum(count_bytes(line) + 2 * line.count("<") + 1 for line in lines)


def _expand_lines(lines: list[str], longer_lines: list[str], byte_budget: int) -> list[str]:
    """Replace each of `lines`, in order, with its item of `longer_lines` if the total stays within `byte_budget`."""
    spare_bytes, result = byte_budget - measure_lines(lines), []
    for line, longer_line in zip(lines, longer_lines, strict=True):
        fits = (extra_bytes := measure_lines([longer_line]) - measure_lines([line])) <= spare_bytes
        spare_bytes -= extra_bytes if fits else 0
        result.append(longer_line if fits else line)
    return result


def _select_leading_lines(lines: list[str], byte_budget: int) -> list[str]:
    for index, line in enumerate(lines):
        if (byte_budget := byte_budget - measure_lines([line])) < 0:
            return lines[:index]
    return lines


def _format_rule(hit: Hit, byte_budget: int) -> str:
    """Return the line for a pinned entry, with about `byte_budget` bytes of its summary and its decision."""
    body = parse_body(hit.entry.body)
    summary_texts = split_passages(body.summary) if body.decision or body.reason else []
    fields = {"Summary": build_passages(summary_texts), "Decision": build_decision_passages(hit.entry)}
    texts = select_passages(fields, byte_budget, {})
    text = f"- {collapse_whitespace(hit.entry.id)}: {format_title(hit.entry).rstrip('.')}."
    text = join_items([text, *[*items for items in texts.values()]])
    text += "" if text.endswith((".", "!", "?", "。", "…")) else "."
    for amendment in hit.amendments[:2]:
        text += f" Amended by {format_label(amendment)}."
    names = collapse_whitespace("; ".join(alternative.name for alternative in list_rejections(hit)))
    text += f" Rejected: {truncate_text(names, _MAX_NAMES_CHARACTERS)}." if names else ""
    return text + OMISSION_SUFFIX if has_omissions(fields, texts) else text


def _format_notice(engine: SearchEngine, omitted_doc_ids: set[int], byte_budget: int) -> str:
    """Count `omitted_doc_ids`, and name their most frequent tags or, if they have none, directories."""
    index, topics = engine.index, list[tuple[int, str]]()
    for label in (Label.TAG, Label.DIRECTORY):
        topics = topics or [
            (count, truncate_text(collapse_whitespace(value), _MAX_TAG_CHARACTERS))
            for value in index.list_label_values(label)
            if value and (count := len(omitted_doc_ids.intersection(index.find_by_label(label, value))))
        ]
    rule_count = len(omitted_doc_ids.intersection(index.find_by_label(Label.PINNED)))
    rules = f", including {format_count(rule_count, 'rule')}" if rule_count else ""
    notice = f"Not listed: {format_entry_count(len(omitted_doc_ids))}{rules} (`whydone recall WORDS`)"
    separator = ", on "
    for count, topic in sorted(topics, key=lambda topic: -topic[0]):
        if measure_lines([extended_notice := f"{notice}{separator}{topic} ({count:,})"]) > byte_budget:
            break
        notice, separator = extended_notice, ", "
    return notice
