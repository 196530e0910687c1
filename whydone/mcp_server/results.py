"""Serialize hits as MCP tool results: Whyline's fields plus whydone's, truncated to fit an agent's context."""

from whydone.formatting.briefing import (
    FORMER_LABELS,
    build_passages,
    build_rejection_passage,
    format_decision,
    format_fields,
    format_title,
    get_term_weights,
    join_items,
    list_rejections,
)
from whydone.formatting.excerpts import select_passages, truncate_to_sentences
from whydone.formatting.whyline_schema import parse_body_fields
from whydone.journal.entry import Entry
from whydone.journal.sections import parse_open_follow_ups
from whydone.search.engine import Hit
from whydone.search.passages import split_passages
from whydone.text import collapse_whitespace, truncate_text

# Budgets for the body fields: of all entries together, and of one entry.
_TOTAL_BODY_CHARACTERS = 8000
_MIN_BODY_CHARACTERS, _MAX_BODY_CHARACTERS = 800, 4000
_MAX_LIST_LENGTH = 10  # of `files`, `tags` and `supersededBy`

type _BodyFields = dict[str, str | list[str]]


def serialize_hits(hits: list[Hit]) -> list[dict[str, object]]:
    body_budget = min(max(_TOTAL_BODY_CHARACTERS // (len(hits) or 1), _MIN_BODY_CHARACTERS), _MAX_BODY_CHARACTERS)
    result_ids = {hit.entry.id for hit in hits}
    return [_serialize_hit(hit, body_budget, result_ids) for hit in hits]


def _serialize_hit(hit: Hit, body_budget: int, result_ids: set[str]) -> dict[str, object]:
    entry = hit.entry
    full_body_fields = _build_body_fields(hit)
    body_fields = _truncate_body_fields(hit, full_body_fields, body_budget)
    memory = {
        "id": entry.id,
        "createdAt": entry.created or f"{entry.date}T00:00:00.000Z",
        "task": truncate_text(entry.task, 200),
        **body_fields,
        "files": entry.files[:_MAX_LIST_LENGTH],
        "tags": entry.tags[:_MAX_LIST_LENGTH],
        "relevanceReason": hit.reason,
        "isStale": hit.drift.is_stale or bool(hit.superseded_by),
    }
    is_truncated = body_fields != full_body_fields or max(len(entry.files), len(entry.tags)) > _MAX_LIST_LENGTH
    follow_up_prefixes = tuple(collapse_whitespace(text).removesuffix("…") for text in body_fields["followUps"])
    follow_ups = [
        follow_up
        for follow_up in parse_open_follow_ups(entry.body)
        if collapse_whitespace(follow_up.text).startswith(follow_up_prefixes)
    ][: len(follow_up_prefixes)]
    optional_fields = {
        "commitSha": entry.commits[-1].sha if entry.commits else "",
        "status": "" if entry.status == "done" else entry.status,
        "followUpNumbers": [follow_up.number for follow_up in follow_ups],
        "drift": truncate_text(hit.drift.format_summary(), 200),
        "supersededBy": hit.superseded_by[:_MAX_LIST_LENGTH],
        "inForce": [_serialize_successor(successor, result_ids) for successor in hit.successors[:2]],
        "amends": entry.amends[:_MAX_LIST_LENGTH],
        "amendedBy": [_serialize_successor(amendment, result_ids) for amendment in hit.amendments[:2]],
        "pinned": entry.pinned,
        "rest": f"whydone show {entry.id}" if is_truncated else "",
    }
    return memory | {key: value for key, value in optional_fields.items() if value}


def _build_body_fields(hit: Hit) -> _BodyFields:
    texts, lists = parse_body_fields(hit.entry)
    lists["alternativesRejected"] = [alternative.text for alternative in list_rejections(hit)]
    decision, reason = texts.pop("decision"), texts.pop("why")
    if hit.superseded_by:  # stated in `decision` too, for clients that read only Whyline's fields
        decision = f"SUPERSEDED by {hit.superseded_by[0]}. Former decision: {format_decision(hit.entry)}"
        reason = texts["summary"] = ""
        matched_texts = format_fields(hit, set())
        decision += "".join(f" {label}: {matched_texts[label]}" for label in FORMER_LABELS if label in matched_texts)
        lists = {key: [] for key in lists}
    return {"decision": decision or reason, "why": reason if decision else "", **texts, **lists}


def _truncate_body_fields(hit: Hit, fields: _BodyFields, budget: int) -> _BodyFields:
    if sum(len("".join(value)) for value in fields.values()) <= budget:
        return fields
    passages = {
        key: build_passages(
            split_passages(value) if isinstance(value, str) else value, is_first_required=key == "decision"
        )
        for key, value in fields.items()
    }
    if fields["alternativesRejected"]:
        passages["alternativesRejected"] = list(map(build_rejection_passage, list_rejections(hit)))
    texts = select_passages(passages, budget, get_term_weights(hit))
    return {
        key: join_items(texts.get(key, [])) if isinstance(value, str) else texts.get(key, [])
        for key, value in fields.items()
    }


def _serialize_successor(entry: Entry, result_ids: set[str]) -> dict[str, str]:
    if entry.id in result_ids:
        return {"id": entry.id}
    decision = truncate_to_sentences(format_decision(entry), _MIN_BODY_CHARACTERS // 2)
    return {"id": entry.id, "task": format_title(entry), "decision": decision}
