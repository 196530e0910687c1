"""Format hits as a briefing: text within a byte budget that an agent can act on without opening the entry files."""

from whydone.formatting.excerpts import GAP_MARKER, Fields, Passage, count_bytes, select_passages
from whydone.journal.alternatives import Alternative, parse_alternatives
from whydone.journal.body import parse_body
from whydone.journal.entry import MAX_ENTRY_BYTES, Entry
from whydone.journal.sections import normalize_heading, parse_open_follow_ups
from whydone.search.passages import split_passages
from whydone.text import collapse_whitespace, truncate_text
lazy from whydone.guard.patterns import extract_patterns
lazy from whydone.search.engine import Hit

type StyledLine = list[tuple[str, str]]  # (text, style) segments

FORMER_LABELS = ("Had rejected", "Former gotcha")  # of a superseded entry's bullet, if it matches the query
BULLET_LABELS = ("Rejected", "Gotchas", *FORMER_LABELS)
OMISSION_SUFFIX = " More: `whydone show ID`."

_MAX_BRIEFING_BYTES = 4500  # about 1,200 tokens
_BUDGETED_HIT_COUNT = 5  # a briefing with more hits grows instead of shortening each one
_MAX_HIT_BYTES = 1600
_ITEM_TERMINATORS = (".", "!", "?", ":", ";", "。", GAP_MARKER)


def format_briefing(hits: list[Hit]) -> list[StyledLine]:
    """Format `hits`, separated by empty lines."""
    shown_ids = {hit.entry.id for hit in hits}
    byte_budget = min(_MAX_BRIEFING_BYTES // min(len(hits) or 1, _BUDGETED_HIT_COUNT), _MAX_HIT_BYTES)
    lines: list[StyledLine] = []
    for hit in hits:
        if lines:
            lines.append([])
        lines += format_hit(hit, byte_budget, shown_ids)
    return lines


def format_hit(hit: Hit, byte_budget: int, shown_ids: set[str]) -> list[StyledLine]:
    """Format `hit` in about `byte_budget` bytes. `shown_ids` is passed to `build_fields`."""
    entry_id, fields = collapse_whitespace(hit.entry.id), build_fields(hit, shown_ids)
    lines: list[StyledLine] = [
        [(entry_id, "cyan"), (f" ({hit.entry.date}) ", "dim"), (format_title(hit.entry), "bold")]
    ]
    if hit.superseded_by:
        lines.append([("  SUPERSEDED by " + collapse_whitespace(", ".join(hit.superseded_by[:3])), "yellow")])
    drift_text = "" if hit.superseded_by else truncate_text(collapse_whitespace(hit.drift.format_summary()), 200)
    truncation_notice = f"  The rest: whydone show {entry_id}"
    byte_budget -= count_bytes(drift_text) + sum(count_bytes(text) for line in lines for text, _ in line)
    byte_budget -= len("  \n") * len(fields)
    texts = select_passages(fields, byte_budget, get_term_weights(hit))
    if is_truncated := has_omissions(fields, texts):
        texts = select_passages(fields, byte_budget - len(truncation_notice), get_term_weights(hit))
    lines += [[(f"  {label}: ", "dim"), (join_items(items), "")] for label, items in texts.items()]
    if drift_text:
        lines.append([("  Drift: ", "dim"), (drift_text, "yellow" if hit.drift.needs_verification else "")])
    if is_truncated:
        lines.append([(truncation_notice, "dim")])
    return lines


def format_fields(hit: Hit, shown_ids: set[str], byte_budget: int = MAX_ENTRY_BYTES) -> dict[str, str]:
    """Map each non-empty field's label to one line of text, in a total of about `byte_budget`."""
    texts = select_passages(build_fields(hit, shown_ids), byte_budget, get_term_weights(hit))
    return {label: join_items(items) for label, items in texts.items()}


def build_fields(hit: Hit, shown_ids: set[str]) -> Fields:
    """Map labels to the passages of `hit`. Successors in `shown_ids` are omitted."""
    entry, body = hit.entry, parse_body(hit.entry.body)
    decision_passages = build_decision_passages(entry)
    rejections = [build_rejection_passage(alternative) for alternative in list_rejections(hit)]
    gotchas = [Passage(text=collapse_whitespace(gotcha)) for gotcha in body.gotchas]
    if hit.superseded_by:
        for passage in (*rejections, *gotchas):
            passage.only_if_matched = True
        successors = [successor for successor in reversed(hit.successors[:2]) if successor.id not in shown_ids]
        return {
            **{
                f"Now ({collapse_whitespace(later_entry.id)})": _build_summary_passages(later_entry)
                for later_entry in successors
            },
            "Was": decision_passages,
            **dict(zip(FORMER_LABELS, (rejections, gotchas), strict=True)),
        }
    decision_texts = {passage.text for passage in decision_passages}
    other_texts = split_passages("\n\n".join([body.intent, body.summary, body.other_text])) if hit.match else []
    return {
        "Decision" if body.decision or body.reason else "Notes": decision_passages,
        **{
            f"Amended by {collapse_whitespace(later_entry.id)}": _build_summary_passages(later_entry)
            for later_entry in hit.amendments[:2]
        },
        "Amends": [Passage(text=collapse_whitespace(", ".join(entry.amends)))] if entry.amends else [],
        "Also": [Passage(text=text, only_if_matched=True) for text in other_texts if text not in decision_texts],
        "Rejected": rejections,
        "Gotchas": gotchas,
        "Open": [
            Passage(text=collapse_whitespace(f"#{follow_up.number} {follow_up.text}"))
            for follow_up in parse_open_follow_ups(entry.body)
        ],
    }


def build_decision_passages(entry: Entry) -> list[Passage]:
    """Return the sentences of the decision and its reason. If both are missing, use the first non-empty body field."""
    body = parse_body(entry.body)
    text = body.decision or body.reason or body.summary or body.intent or body.other_text
    if body.decision and body.reason:
        text += f"\n\nWhy: {body.reason}"
    passages = build_passages(split_passages(text), is_first_required=True)
    for passage in passages:
        passage.is_prose = True
    return passages


def build_passages(texts: list[str], *, is_first_required: bool = False) -> list[Passage]:
    return [
        Passage(text=collapse_whitespace(text), is_required=is_first_required and index == 0)
        for index, text in enumerate(texts)
    ]


def build_rejection_passage(alternative: Alternative) -> Passage:
    return Passage(text=collapse_whitespace(alternative.text), name=collapse_whitespace(alternative.name))


def get_term_weights(hit: Hit) -> dict[str, float]:
    return hit.match.term_weights if hit.match else {}


def has_omissions(fields: Fields, texts: dict[str, list[str]]) -> bool:
    """Return whether `texts`, a result of `select_passages`, lacks a passage that a larger budget would add."""
    return any(GAP_MARKER in items for items in texts.values()) or any(
        not passage.only_if_matched and passage.text not in texts.get(label, ())
        for label, passages in fields.items()
        for passage in passages
    )


def list_rejections(hit: Hit) -> list[Alternative]:
    """Return the rejected alternatives of `hit`, except those that an amendment has adopted since."""
    if hit.amendments and hit.entry.status == "done":
        return [alternative for alternative, _ in extract_patterns(hit.entry, hit.amendments)]
    return parse_alternatives(parse_body(hit.entry.body).alternatives)


def format_title(entry: Entry, max_length: int = 120) -> str:
    """Return the task, truncated to `max_length` characters, followed by the status unless that is "done"."""
    status_suffix = "" if entry.status == "done" else f" [{entry.status}]"
    return truncate_text(collapse_whitespace(entry.task), max_length) + status_suffix


def format_label(entry: Entry, max_length: int = 100) -> str:
    """Return the id, followed by the title unless the id has the same words."""
    if normalize_heading(entry.task) == normalize_heading(entry.slug) and entry.status == "done":
        return collapse_whitespace(entry.id)
    return f"{collapse_whitespace(entry.id)}: {format_title(entry, max_length)}"


def format_decision(entry: Entry) -> str:
    """Return the decision and its reason on one line."""
    return join_items([passage.text for passage in build_decision_passages(entry)])


def join_items(items: list[str]) -> str:
    """Join `items` on one line, with a semicolon after each one that is not the last and has no final punctuation."""
    texts = [collapse_whitespace(item) for item in items]
    return " ".join(
        [text if text.rstrip(')"”»*').endswith(_ITEM_TERMINATORS) else text + ";" for text in texts[:-1]] + texts[-1:]
    )


def _build_summary_passages(entry: Entry) -> list[Passage]:
    """Return the title and the decision of an entry that changes another."""
    title = Passage(text=format_title(entry).rstrip(".") + ".", is_required=True)
    return [title, *build_decision_passages(entry)]
