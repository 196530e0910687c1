"""Parse the sections, lists and follow-ups of an entry's body. Hooks import this module, so it avoids `re`."""

from functools import lru_cache
lazy from collections.abc import Iterator

from whydone.records import Record

HEADINGS = {
    "intent": "Intent",
    "changed": "What changed",
    "why": "Why / decisions",
    "alternatives": "Alternatives rejected",
    "gotchas": "Gotchas / risks",
    "follow_ups": "Verify-later / follow-ups",
}
NO_HEADING_LEVEL = 7  # deeper than any Markdown heading
# Text that is pasted from a web page or typed with an input method has no-break or ideographic spaces.
OPEN_CHECKBOXES = ("[ ]", "[\xa0]", "[\u202f]", "[\u3000]")
_CHECKBOXES = (*OPEN_CHECKBOXES, "[x]", "[X]")
# The keys are results of `normalize_heading`.
_KINDS_BY_HEADING = {
    alias: kind
    for kind, aliases in {
        "intent": "intent",
        "changed": "whatchanged summary",
        "why": "whydecisions whydecision decisionswhy why decision decisions rationale",
        "alternatives": "rejected alternativesrejected rejectedalternatives alternativesconsidered alternatives",
        "gotchas": "gotchasrisks risksgotchas gotchasandrisks risksandgotchas gotchas risks caveats",
        "follow_ups": "verifylaterfollowups verifylater followups followup followuptasks nextsteps",
    }.items()
    for alias in aliases.split()
}


class Section(Record):
    kind: str  # a key of HEADINGS, or "" for an unknown heading and for text before the first heading
    heading: str
    text: str
    line: int  # 0-based index of the first line after the heading


class FollowUp(Record):
    number: int  # 1-based; closed follow-ups count too, so that numbers are stable
    text: str
    is_done: bool
    line: int  # 0-based index in the body


def normalize_heading(heading: str) -> str:
    return "".join(filter(str.isalpha, heading.lower()))


@lru_cache
def get_section_kind(heading: str) -> str:
    return _KINDS_BY_HEADING.get(normalize_heading(heading), "")


def iter_unfenced_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield (index, line) for the `lines` that are outside fenced code blocks."""
    fence = ""
    for line_index, line in enumerate(lines):
        previous_fence, fence = fence, get_open_fence(line, fence)
        if not (previous_fence or fence):
            yield line_index, line


def get_open_fence(line: str, fence: str) -> str:
    """Return the code fence that is open after `line`, or "". `fence` is the one that is open before it."""
    if "```" not in line and "~~~" not in line:
        return fence
    text = line.strip()
    if fence:
        return "" if text.startswith(fence) and not text.strip(fence[0]) else fence
    text = strip_bullet(text)
    info_string = text.lstrip(text[0])
    is_opening_fence = text.startswith("~~~") or (text.startswith("```") and "`" not in info_string)
    return text[: len(text) - len(info_string)] if is_opening_fence else ""


def parse_heading(line: str) -> tuple[int, str]:
    """Return the level and text of the Markdown heading in `line`, or (0, "")."""
    if "#" not in line[:4]:
        return 0, ""
    unindented_line = line.lstrip(" ")
    text = unindented_line.lstrip("#")
    level = len(unindented_line) - len(text)
    if not (0 < level < NO_HEADING_LEVEL and text[:1].isspace() and text.strip()):
        return 0, ""
    leading_words, _, last_word = text.strip().rpartition(" ")
    return level, (text if last_word.strip("#") or not leading_words else leading_words).strip()


def strip_bullet(line: str) -> str:
    """Return `line` without its list marker, if it has one."""
    tokens = line.split(None, 1)
    marker = tokens[0] if len(tokens) == 2 else ""
    is_item = marker in ("-", "*", "+", "•") or (marker[:-1].isdecimal() and marker[-1] in ".)")
    return tokens[1] if is_item else line


def split_sections(body: str) -> list[Section]:
    """Split `body` at its headings.

    A known heading of any level starts a section, unless it is nested under a subheading, like one option's "Risks".
    """
    lines = body.split("\n")
    headings = [(-1, "", "")]  # (line index, kind, heading)
    section_level = subheading_level = NO_HEADING_LEVEL
    for line_index, line in iter_unfenced_lines(lines):
        level, heading = parse_heading(line)
        if 0 < level <= subheading_level and (get_section_kind(heading) or level <= section_level):
            headings.append((line_index, get_section_kind(heading), heading))
            section_level, subheading_level = level, NO_HEADING_LEVEL
        elif level and headings[-1][1]:
            subheading_level = min(level, subheading_level)
    end_indexes = [line_index for line_index, _, _ in headings[1:]] + [len(lines)]
    sections = (
        Section(kind=kind, heading=heading, text="\n".join(lines[start_index + 1 : end_index]), line=start_index + 1)
        for (start_index, kind, heading), end_index in zip(headings, end_indexes, strict=True)
    )
    return [section for section in sections if section.heading or section.text.strip()]


@lru_cache(maxsize=8)  # indexing and formatting each ask twice; callers must not modify the result
def parse_follow_ups(body: str) -> list[FollowUp]:
    if "]" not in body or not any(checkbox in body for checkbox in _CHECKBOXES):
        return []
    checkbox_items = (
        (section.line + line_index, item)
        for section in split_sections(body)
        if section.kind == "follow_ups"
        for line_index, item in parse_list_items(section.text, nested=True)
        if has_checkbox(item)
    )
    return [
        FollowUp(number=number, text=" ".join(item[3:].split()), is_done=item[1] in "xX", line=line_index)
        for number, (line_index, item) in enumerate(checkbox_items, 1)
    ]


def parse_open_follow_ups(body: str) -> list[FollowUp]:
    return [follow_up for follow_up in parse_follow_ups(body) if not follow_up.is_done]


def has_checkbox(item: str) -> bool:
    return item[:3] in _CHECKBOXES and item[3:4].isspace()


def parse_list_items(text: str, *, nested: bool = False) -> list[tuple[int, str]]:
    """Return (line index, text) for each list item or paragraph. With `nested`, sub-items are separate items."""
    if not text:
        return []
    lines = text.split("\n")
    unfenced_lines = dict(iter_unfenced_lines(lines))
    items: list[tuple[int, list[str]]] = []
    for line_index, line in enumerate(lines):
        content = strip_bullet(line) if line_index in unfenced_lines else line
        is_indented = line.startswith(("  ", "\t", "\xa0\xa0", "\xa0 ", " \xa0"))
        is_item = content != line and (nested or not is_indented)
        is_paragraph = line_index in unfenced_lines and not is_indented and not lines[line_index - 1].strip()
        if line.strip() and (is_item or is_paragraph or not items):
            items.append((line_index, [content]))
        elif items:
            items[-1][1].append(line.removeprefix("  "))
    return [(line_index, "\n".join(item_lines).strip()) for line_index, item_lines in items]
