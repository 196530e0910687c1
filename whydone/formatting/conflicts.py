"""Format the guard's conflicts, for hooks and for commands."""

from whydone.formatting.briefing import format_decision, format_title
from whydone.guard.matcher import Conflict
from whydone.journal.redaction import redact_secrets
from whydone.text import collapse_whitespace, truncate_text

_MAX_FIELD_CHARACTERS = 700
_MAX_LINE_CHARACTERS = 120


def format_location(conflict: Conflict) -> str:
    return collapse_whitespace(f"{conflict.match.change.path}:{conflict.match.line_number}")


def format_conflict_fields(conflict: Conflict) -> dict[str, str]:
    """Map labels to the rejected alternative and the decision, each on one line."""
    fields = {"Rejected": conflict.alternative.text, "Decision": format_decision(conflict.entry)}
    return {label: _format_field(text, _MAX_FIELD_CHARACTERS) for label, text in fields.items() if text}


def serialize_conflict(conflict: Conflict) -> dict[str, object]:
    return {
        "id": conflict.entry.id,
        "alternative": collapse_whitespace(redact_secrets(conflict.alternative.text)[0]),
        "file": conflict.match.change.path,
        "line": conflict.match.line_number,
    }


def format_denial(conflicts: list[Conflict]) -> list[str]:
    """Return the lines that describe `conflicts` to an agent. The decision of each entry is given once."""
    conflicts_by_id: dict[str, list[Conflict]] = {}
    for conflict in conflicts:
        conflicts_by_id.setdefault(conflict.entry.id, []).append(conflict)
    lines = []
    for entry_id, entry_conflicts in conflicts_by_id.items():
        lines.append(
            f"Entry {entry_id}: {_format_field(format_title(entry_conflicts[0].entry), _MAX_FIELD_CHARACTERS)}"
        )
        for conflict in entry_conflicts:
            change, fields = conflict.match.change, format_conflict_fields(conflict)
            line = _format_field(change.text.split("\n")[conflict.match.line_number - 1], _MAX_LINE_CHARACTERS)
            lines += [f"Rejected: {fields['Rejected']}", f"Matched in {change.path or 'the command'}: {line}"]
        lines += [f"Decision: {fields['Decision']}"] if "Decision" in fields else []
    return lines


def _format_field(text: str, max_length: int) -> str:
    """Redact before truncating: a secret that is cut in half is not recognised."""
    return truncate_text(collapse_whitespace(redact_secrets(text[: 10 * max_length])[0]), max_length)
