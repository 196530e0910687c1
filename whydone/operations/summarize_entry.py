"""Shorten an entry's prose with a model, preserving its front matter, headings, checkboxes and code."""

from collections.abc import Callable
from dataclasses import dataclass

from whydone.errors import EntryError, WhydoneError
from whydone.journal.alternatives import parse_alternatives
from whydone.journal.body import demote_headings
from whydone.journal.front_matter import parse_front_matter
from whydone.journal.parser import parse_entry
from whydone.journal.redaction import redact_secrets
from whydone.journal.sections import Section, has_checkbox, iter_unfenced_lines, parse_list_items, split_sections
from whydone.journal.serializer import redact_entry
from whydone.text import strip_control_characters

# Takes the task and (heading, text) pairs, and returns the new texts.
type SectionRewriter = Callable[[str, list[tuple[str, str]]], list[str]]


@dataclass(frozen=True, kw_only=True)
class SectionChange:
    heading: str
    old_text: str
    new_text: str


@dataclass(frozen=True, kw_only=True)
class SummaryResult:
    text: str  # the whole file
    changes: list[SectionChange]
    warnings: list[str]


def summarize_entry(entry_id: str, text: str, rewrite_sections: SectionRewriter) -> SummaryResult:
    """Rewrite the prose in `text`. `rewrite_sections` receives only the task and the prose sections, redacted."""
    try:
        text, secret_kinds = redact_entry(text)
        task = parse_entry(text, entry_id).task
    except EntryError as error:
        hint = f"Fix it with `whydone edit {entry_id}`."
        raise WhydoneError(f"{entry_id}.md can't be read: {error}.", hint=hint) from None
    body_start = parse_front_matter(text).body_start
    sections = [section for section in split_sections(text[body_start:]) if _is_prose(section)]
    if not sections:
        raise WhydoneError(f"{entry_id} has no prose to summarize.", hint=f"Add some with `whydone edit {entry_id}`.")
    old_texts = [section.text.replace("\r\n", "\n").strip() for section in sections]
    responses = rewrite_sections(
        task, [(section.heading, old_text) for section, old_text in zip(sections, old_texts, strict=True)]
    )

    body_lines = text[body_start:].split("\n")
    changes: list[SectionChange] = []
    warnings = ["The entry contains a secret. It was not sent, and a rewrite removes it."] if secret_kinds else []
    # Replace the last section first, so that the line numbers of the others stay valid.
    for section, old_text, response in reversed(list(zip(sections, old_texts, responses, strict=True))):
        new_text = redact_secrets(demote_headings(strip_control_characters(response)))[0]
        if old_text in (response.strip(), new_text):
            continue
        if not new_text or _extract_code_lines(new_text) != _extract_code_lines(old_text):
            warnings.append(f"{section.heading or 'The preamble'} is unchanged: the rewrite was empty or altered code.")
            continue
        if section.kind == "alternatives" and _extract_match_lines(new_text) != _extract_match_lines(old_text):
            warnings.append(f"{section.heading} is unchanged: the rewrite altered a `Match:` or `In:` line.")
            continue
        _replace_section_text(body_lines, section, new_text)
        changes.insert(0, SectionChange(heading=section.heading, old_text=old_text, new_text=new_text))
    return SummaryResult(text=text[:body_start] + "\n".join(body_lines), changes=changes, warnings=warnings)


def _is_prose(section: Section) -> bool:
    # Follow-ups are closed by number, so a list with checkboxes must not change.
    has_checkboxes = any(has_checkbox(item) for _, item in parse_list_items(section.text, nested=True))
    return bool(section.text.strip()) and section.kind != "follow_ups" and not has_checkboxes


def _extract_match_lines(text: str) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    alternatives = parse_alternatives(item for _, item in parse_list_items(text))
    return [(option.patterns, option.paths) for option in alternatives if option.patterns or option.paths]


def _extract_code_lines(text: str) -> list[str]:
    lines = text.split("\n")
    unfenced_lines = dict(iter_unfenced_lines(lines))
    return [line for index, line in enumerate(lines) if index not in unfenced_lines]


def _replace_section_text(body_lines: list[str], section: Section, text: str) -> None:
    """Replace `section` in `body_lines`, preserving the surrounding blank lines and the file's line endings."""
    indexes = [section.line + offset for offset, line in enumerate(section.text.split("\n")) if line.strip()]
    newline = "\r\n" if body_lines[max(section.line - 1, 0)].endswith("\r") else "\n"
    last_line_suffix = "\r" if body_lines[indexes[-1]].endswith("\r") else ""
    body_lines[indexes[0] : indexes[-1] + 1] = (text.replace("\n", newline) + last_line_suffix).split("\n")
