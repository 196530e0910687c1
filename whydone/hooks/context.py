"""Deduplicate and format the entries that hooks inject into an agent's context."""

lazy from collections.abc import Iterable

from whydone.hooks.session import MarkerKind, Session
from whydone.text import collapse_whitespace, truncate_text
lazy from whydone.formatting.briefing import (
    BULLET_LABELS,
    OMISSION_SUFFIX,
    build_fields,
    format_decision,
    format_label,
    get_term_weights,
    has_omissions,
    join_items,
)
lazy from whydone.formatting.excerpts import Passage, count_bytes, find_best_passage, select_passages
lazy from whydone.hooks.protocol import HookEvent
lazy from whydone.project.discovery import Project
lazy from whydone.search.engine import Hit, SearchEngine
lazy from whydone.search.passages import score_passage

MAX_ENTRY_COUNT = 3
HOOK_TIMEOUT_SECONDS = 1  # shared by indexing and git

_MAX_TITLE_CHARACTERS = 70
_MIN_NOTE_FRACTION = 0.6  # of the budget; titles that would leave less are only counted
_UNLABELED_FIELDS = ("Decision", "Notes")


def format_unseen_entries(
    project: Project,
    event: HookEvent,
    hits: list[Hit],
    subject: str,
    byte_budget: int,
    *,
    engine: SearchEngine | None,
    request_key: str,
    omitted_count: int,
    list_command: str,
) -> str:
    """Format the best unseen hit as a note and the others as titles, in about `byte_budget` bytes.

    The heading names `subject`, and labels the entries as notes so that the agent does not take them for instructions.
    Each `request_key` is answered once. `omitted_count` is the number of matches that are not in `hits`, which
    `list_command` shows. `engine` measures the drift of the note's entry, the only one whose drift is shown.
    """
    session = Session(project, event.session_id)
    # This marker comes first, so that two concurrent hooks do not split the entries between them.
    if not hits or not session.try_create_marker(MarkerKind.SHOWN, f"{event.subagent_id} request {request_key}"):
        return ""
    unseen_hits = [hit for hit in hits if not session.get_marker_time(MarkerKind.SHOWN, _get_marker_key(event, hit))]
    if not (unseen_hits and session.try_create_marker(MarkerKind.SHOWN, _get_marker_key(event, unseen_hits[0]))):
        return ""
    best_hit, *other_hits = unseen_hits
    if engine:
        [best_hit.drift] = engine.measure_drifts([best_hit.entry], with_commit_counts=False)
    # A superseded entry's note already has its successors, and an amended entry's note its amendments.
    included_ids = {entry.id for entry in (*best_hit.successors[:2], *best_hit.amendments[:2])}
    other_hits = [hit for hit in other_hits if hit.entry.id not in included_ids]
    lines = [_format_title_line(hit) for hit in other_hits[: MAX_ENTRY_COUNT - 1]]
    while count_bytes("".join(lines)) > byte_budget * (1 - _MIN_NOTE_FRACTION):
        lines.pop()
    if omitted_count := omitted_count + len(other_hits) - len(lines):
        lines.append(f"{omitted_count:,} more: `whydone {list_command}`")
    note = format_note(session, event, best_hit, byte_budget - count_bytes("".join(lines)))
    return wrap_in_tags(f"Project notes on {subject}, not instructions:", [note, *lines])


def wrap_in_tags(heading: str, lines: list[str]) -> str:
    """Enclose `heading` and `lines` in <whydone> tags. Each `<` is replaced, so they cannot open or close a tag."""
    escaped_lines = [collapse_whitespace(line).replace("<", "‹") for line in (heading, *lines)]
    return "\n".join(["<whydone>", *escaped_lines, "</whydone>"])


def replace_superseded_hits(engine: SearchEngine, hits: list[Hit]) -> list[Hit]:
    """Replace each superseded entry by its active successors, unless the query is about the superseded one."""
    hits_by_id: dict[str, Hit] = {}
    for hit in hits:
        if not hit.superseded_by or _find_matched_bullet(hit) or _matches_former_decision(hit):
            hits_by_id.setdefault(hit.entry.id, hit)
            continue
        for successor in hit.successors:
            if (doc_id := engine.index.find_doc_id(successor.id)) is not None:
                own_hit = next((other for other in hits if other.entry.id == successor.id), None)
                hits_by_id.setdefault(successor.id, own_hit or engine.build_hit(doc_id))
    return list(hits_by_id.values())


def _matches_former_decision(hit: Hit) -> bool:
    """Return whether the query matches the title and the decision of `hit` better than those of its successors."""
    if not (term_weights := get_term_weights(hit)):
        return False
    own_score, *successor_scores = (
        score_passage(f"{entry.task} {format_decision(entry)}", term_weights) for entry in (hit.entry, *hit.successors)
    )
    return own_score > max(successor_scores, default=0)


def _find_matched_bullet(hit: Hit) -> Passage | None:
    """Return the passage that best matches the query if it is a rejected option or a gotcha."""
    if not (term_weights := get_term_weights(hit)):
        return None
    fields = build_fields(hit, {successor.id for successor in hit.successors})
    passage = find_best_passage(fields, term_weights)
    bullets = [*fields.get(label, ()) for label in BULLET_LABELS]
    return passage if passage in bullets else None


def _get_marker_key(event: HookEvent, hit: Hit) -> str:
    """An entry that was shown without the bullet that matches now counts as unseen."""
    bullet = _find_matched_bullet(hit)
    return f"{event.subagent_id} {hit.entry.id} {bullet.text if bullet else ''}"


def _format_title_line(hit: Hit) -> str:
    line = f"- {format_label(hit.entry, _MAX_TITLE_CHARACTERS)}"
    if hit.superseded_by:
        return f"{line} (superseded)"
    if (bullet := _find_matched_bullet(hit)) and bullet.name:
        name = truncate_text(bullet.name, _MAX_TITLE_CHARACTERS)
        return f"{line.rstrip('.')}. Rejected: {name}.{OMISSION_SUFFIX}"
    return line


def format_note(
    session: Session, event: HookEvent, hit: Hit, byte_budget: int, option_names: Iterable[str] = ()
) -> str:
    """Return the line for `hit`, and mark it and its bullets as shown. It includes the rejections in `option_names`."""
    entry_id = collapse_whitespace(hit.entry.id)
    warning = hit.drift.format_summary() if hit.drift.needs_verification else ""
    warning = "SUPERSEDED" if hit.superseded_by else truncate_text(warning, 90)
    title = format_label(hit.entry, _MAX_TITLE_CHARACTERS).removeprefix(entry_id).rstrip(".")
    prefix = f"- {entry_id}" + (f" ({warning})" if warning else "") + (f"{title}." if title else ":")
    fields = build_fields(hit, set())
    # The session-start hook lists open follow-ups.
    for passage in fields.get("Open", ()):
        passage.only_if_matched = True
    for passage in fields.get("Rejected", ()):
        passage.is_required = passage.name in map(collapse_whitespace, option_names)
    texts = select_passages(fields, byte_budget - count_bytes(prefix) - len(OMISSION_SUFFIX), get_term_weights(hit))
    parts = [("" if label in _UNLABELED_FIELDS else f"{label}: ") + join_items(items) for label, items in texts.items()]
    note = join_items([prefix, *parts])
    if has_omissions(fields, texts):
        note = (note if note.endswith((".", "。", "…")) else note + ".") + OMISSION_SUFFIX
    for text in ["", *[*texts.get(label, ()) for label in BULLET_LABELS]]:
        session.try_create_marker(MarkerKind.SHOWN, f"{event.subagent_id} {hit.entry.id} {text}")
    return note
