"""Parse the input of `save`: Markdown with entry headings, Whyline's `Label:` lines, or plain text."""

import re
from copy import replace
from textwrap import dedent

from whydone.errors import EntryError, WhydoneError
from whydone.journal.body import (
    add_checkbox,
    close_fences,
    format_decision_section,
    is_empty_placeholder,
    serialize_sections,
)
from whydone.journal.dates import parse_date_argument
from whydone.journal.entry import STATUSES, Entry
from whydone.journal.front_matter import FieldValue, has_front_matter, parse_front_matter
from whydone.journal.parser import STATUSES_BY_NAME, build_entry
from whydone.journal.redaction import redact_secrets
from whydone.journal.sections import (
    NO_HEADING_LEVEL,
    get_open_fence,
    get_section_kind,
    iter_unfenced_lines,
    normalize_heading,
    parse_heading,
    parse_list_items,
    strip_bullet,
)
from whydone.text import collapse_whitespace, join_paragraphs, truncate_text

_DRAFT_ONLY_KINDS = ("task", "tags", "decision")  # a draft has these sections in addition to those of an entry
_UNKNOWN_KIND = "unknown"
_ANSI_COLOR_PATTERN = re.compile(r"\x1b\[[0-9;]*m")  # occurs in text pasted from a terminal
_GENERIC_TITLE_WORDS = {"coding", "session", "memory", "summary", "journal", "entry", "note", "notes"}
_MAX_TAG_WORD_COUNT = 3  # anything longer is a sentence
_MAX_LABEL_LENGTH = 40
_MAX_DERIVED_TASK_LENGTH = 120


def parse_draft(text: str, task: str = "") -> tuple[Entry, dict[str, FieldValue]]:
    """Return the entry in `text`, whose task and date may be empty, and all of its front matter fields.

    `task` overrides the task in `text`. A task or title that is not used becomes the start of "What changed".
    """
    fields, body = _split_front_matter(dedent(_ANSI_COLOR_PATTERN.sub("", text)))
    title, sections = _split_draft_sections(body)
    labeled_task, text_after_task = _split_task(sections.pop("task", ""))
    tags, text_after_tags = _split_tags(sections.pop("tags", ""))
    draft_tasks = [build_entry(fields, "").task, labeled_task, title]
    title_field = fields.get("title")
    task = task or next(filter(None, draft_tasks), "") or (title_field if isinstance(title_field, str) else "")
    unused_tasks = (text for text in dict.fromkeys(draft_tasks) if not _is_redundant_title(text, task))

    if status := _parse_status_label(join_paragraphs(sections.get(""), text_after_task, text_after_tags)):
        fields.setdefault("status", status)

    sections["changed"] = join_paragraphs(
        *unused_tasks, sections.get(""), text_after_task, sections.get("changed"), text_after_tags
    )
    sections["why"] = format_decision_section(sections.get("decision", ""), sections.get("why", ""))
    sections["follow_ups"] = _add_checkboxes(sections.get("follow_ups", ""))

    entry = build_entry(fields, join_paragraphs(serialize_sections(sections), sections.get(_UNKNOWN_KIND)))
    task = collapse_whitespace(task) or derive_task(sections.get("intent", ""))
    return replace(entry, task=task, tags=tuple(dict.fromkeys((*entry.tags, *tags)))), fields


def derive_task(intent: str) -> str:
    """Return a task made from the first paragraph of `intent`."""
    # Redact before truncating, because a truncated secret would not be detected.
    first_paragraph = redact_secrets(intent)[0].strip().partition("\n\n")[0]
    return truncate_text(collapse_whitespace(first_paragraph), _MAX_DERIVED_TASK_LENGTH)


def _parse_status_label(text: str) -> str:
    """Return the status that a line of `text` such as `Status: rejected` names, or ""."""
    for _, line in iter_unfenced_lines(text.split("\n")):
        label, _, value = collapse_whitespace(strip_bullet(line).replace("*", "")).lower().partition(":")
        if label.strip() == "status" and (status := STATUSES_BY_NAME.get(value.strip(" ."))):
            return status
    return ""


def _is_redundant_title(title: str, task: str) -> bool:
    """Return whether `title` is a part of `task`, or only names the kind of document, like "Session summary"."""
    title = title.casefold().rstrip(".")
    return title in collapse_whitespace(task).casefold() or _GENERIC_TITLE_WORDS.issuperset(title.split())


def _split_front_matter(text: str) -> tuple[dict[str, FieldValue], str]:
    if not has_front_matter(text):
        return {}, text
    try:
        front_matter = parse_front_matter(text)
    except EntryError as error:
        raise WhydoneError(f"Cannot save the text: at line {error.line}, {error}.") from None
    fields = {key.lower() if key.istitle() else key: value for key, value in front_matter.fields.items()}
    if fields.get("date"):
        fields["date"] = parse_date_argument(str(fields["date"]))
    if str(fields.get("status") or "done").lower() not in STATUSES:
        raise WhydoneError(f"Invalid `status` {fields['status']!r}.", hint="Use done, wip or blocked.")
    return fields, text[front_matter.body_start :]


def _split_draft_sections(body: str) -> tuple[str, dict[str, str]]:
    """Return the title of `body`, and its text by section kind. The key "" has the text before the first section.

    Unlike `split_sections`, this recognizes labels, and resumes a section after a nested one ends.
    """
    lines = body.split("\n")
    unfenced_lines = dict(iter_unfenced_lines(lines))
    lines_by_kind: dict[str, list[str]] = {"": []}
    title = ""
    kind, section_level = "", NO_HEADING_LEVEL  # a section that a label starts has NO_HEADING_LEVEL too
    outer_kind, outer_level = "", NO_HEADING_LEVEL  # the section that a deeper heading interrupted
    subheading_level = NO_HEADING_LEVEL
    for line_index, line in enumerate(lines):
        level, heading = parse_heading(line) if line_index in unfenced_lines else (0, "")
        label_kind, label_text = _parse_label(line) if line_index in unfenced_lines else ("", "")
        heading_kind = _get_draft_section_kind(heading)
        is_under_heading = section_level < NO_HEADING_LEVEL
        is_under_subheading = level > subheading_level
        if level and not is_under_subheading:
            subheading_level = NO_HEADING_LEVEL

        if heading_kind and is_under_subheading:  # one option's "Risks" are not the decision's
            lines_by_kind[kind].append(f"**{heading}**")
        elif heading_kind:
            if level <= outer_level or not outer_kind:
                outer_kind, outer_level = heading_kind, level
            kind, section_level = heading_kind, level
            lines_by_kind.setdefault(kind, [])
        elif level == 1 and not kind and not title:
            title = collapse_whitespace(heading)
        elif level > outer_level and is_under_heading:
            if level <= section_level:
                kind, section_level = outer_kind, outer_level
            lines_by_kind[kind].append(f"{'#' * max(level, 3)} {heading}")
            subheading_level = min(level, subheading_level)
        elif 0 < level <= section_level and not (level > 2 and kind and not is_under_heading):
            kind, section_level, outer_kind, outer_level = _UNKNOWN_KIND, level, "", NO_HEADING_LEVEL
            lines_by_kind.setdefault(kind, []).append(f"## {heading}")
        elif label_kind == "tags" and _parse_tags(label_text):  # the current section continues after this line
            lines_by_kind.setdefault(label_kind, []).append(f"- {label_text}")
        elif _starts_section(label_kind, label_text, is_under_known_heading=is_under_heading and kind != _UNKNOWN_KIND):
            kind, section_level = label_kind, NO_HEADING_LEVEL
            lines_by_kind.setdefault(kind, []).append(label_text)
        else:
            lines_by_kind.setdefault(kind, []).append(f"### {heading}" if 0 < level < 3 else line)
    return title, {kind: close_fences("\n".join(lines).strip()) for kind, lines in lines_by_kind.items()}


def _parse_label(line: str) -> tuple[str, str]:
    """Return the section kind and the remaining text of a `line` such as `Why:` or `**Why:** text`, or ("", "")."""
    label, colon, remainder = line.partition(":")
    if (
        not colon
        or len(label) > _MAX_LABEL_LENGTH
        or strip_bullet(label) != label
        or not label.lstrip("* ")[:1].isalpha()
    ):
        return "", ""
    if label.count("**") == 1:
        remainder = remainder.removeprefix("**")
    return (_get_draft_section_kind(label), remainder.strip()) if not remainder[:1].strip() else ("", "")


def _starts_section(label_kind: str, label_text: str, *, is_under_known_heading: bool) -> bool:
    """Return False for a label that is prose: `Why: ...` under a known heading, or `Tags:` followed by a sentence."""
    if label_kind == "tags":
        return not label_text
    return bool(label_kind) and not is_under_known_heading


def _get_draft_section_kind(heading: str) -> str:
    if any(map(str.isdecimal, strip_bullet(heading))):  # treating `Task 1234` as a label would drop the number
        return ""
    normalized_heading = normalize_heading(heading)
    return normalized_heading if normalized_heading in _DRAFT_ONLY_KINDS else get_section_kind(heading)


def _split_task(text: str) -> tuple[str, str]:
    """Split `text` into the task and the remainder. A line that starts in lowercase continues a wrapped task."""
    lines = text.split("\n")
    end_index = next((index for index in range(1, len(lines)) if not lines[index].lstrip()[:1].islower()), len(lines))
    if get_open_fence(lines[0], ""):
        end_index = 0
    return collapse_whitespace(strip_bullet(" ".join(lines[:end_index]))), "\n".join(lines[end_index:]).strip()


def _split_tags(text: str) -> tuple[list[str], str]:
    """Split `text` into the tags and the remainder. After a blank line, only list items are tags."""
    lines = text.split("\n")
    tags: list[str] = []
    for line_index, line in enumerate(lines):
        line_tags = _parse_tags(line)
        is_paragraph = line_index > 0 and not lines[line_index - 1].strip() and strip_bullet(line) == line
        if line.strip() and (is_paragraph or not line_tags):
            return tags, "\n".join(lines[line_index:]).strip()
        tags += line_tags
    return tags, ""


def _parse_tags(line: str) -> list[str]:
    """Return the tags in a `line` such as `auth, api`, `[auth, api]` or `#auth #api`, or [] for a sentence."""
    items = (item.strip(" \t[]`\"'").lstrip("#") for item in re.split(r"[,;]|\s#", strip_bullet(line)))
    tags = list(filter(None, map(collapse_whitespace, items)))
    return [] if get_open_fence(line, "") or any(len(tag.split()) > _MAX_TAG_WORD_COUNT for tag in tags) else tags


def _add_checkboxes(text: str) -> str:
    """Convert the list items of `text`, or its paragraphs if it has no list, to checkbox items."""
    lines = text.split("\n")
    unfenced_lines = dict(iter_unfenced_lines(lines))
    item_indexes = [
        index for index, _ in parse_list_items(text) if index in unfenced_lines and not parse_heading(lines[index])[0]
    ]
    bullet_indexes = [index for index in item_indexes if strip_bullet(lines[index]) != lines[index]]
    for index in bullet_indexes or item_indexes:
        item = strip_bullet(lines[index]).strip()
        if not is_empty_placeholder(item):
            lines[index] = f"- {add_checkbox(item)}"
    return "\n".join(lines)
