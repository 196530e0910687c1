"""Split the Markdown of an ADR into a title and sections. Each line belongs to exactly one of them."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import dedent

from markdown_it import MarkdownIt

from whydone.importers.adr.vocabulary import CONTENT_KINDS, DECISION_WORD, classify_heading, get_metadata_key
from whydone.journal.sections import strip_bullet
from whydone.text import collapse_whitespace

_BLOCK_PARSER = MarkdownIt("commonmark").disable("inline")
_FRONT_MATTER_PATTERN = re.compile(r"(?:\A\s*+|^(?=---[ \t]*\n[\w-]+:))---[ \t]*\n((?:.*\n)*?)---[ \t]*$", re.MULTILINE)
_MAX_LINES_BEFORE_FRONT_MATTER = 5
# MkDocs indents the text of an admonition, which CommonMark would read as code.
_ADMONITION_PATTERN = re.compile(r"^(!!! .*\n)((?:(?:    .*)?\n)+)", re.MULTILINE)
COMMENT_PATTERN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_NUMBERING_PATTERN = re.compile(
    r"""\[?(?:
        (?:(?:(?-i:[A-Z]+)-)?ADR|Nr\.|RFC|(?-i:DEC|DR|AD|D)(?=-?\d)|(?:Architectur(?:e|al)\ )?Decision(?:\ Record)?
          |<decision>(?=\ ?\d))
        (?: (?:-[a-z]+)?[-\ _#:]{0,3}\d+(?:[-.]\d+)*\b\]?(?:\ \([^()]*\)(?=:))?\ ?[-–—:：.|·]?
          | \ ?: | \ [-–—] | $ )
      | (?:19|20)\d\d-[01]\d(?:\]|:|\ [-–—])
      | \d{4}-\d\d-\d\d(?:[\ T]\d\d:\d\d(?::\d\d)?)?\b\]?\ ?[-–—:.·]?
      | \d+(?:\]|\ ?[-–—:.)])(?=\ )
      | 0\d+\b\ ?[-–—:.]?
    )\ ?""".replace("<decision>", DECISION_WORD),
    re.IGNORECASE | re.VERBOSE,
)
_GENERIC_KINDS = ("intent", "changed", "header", "title")
_OPTION_KINDS = ("options", "one option", "alternatives", "comparison", "mixed", "rejected")
_LABEL_PATTERN = re.compile(
    r"[*_]{0,2}([^\W\d_][^:：*\n]{0,40}?)(?:[*_]{0,2} ?[:：][*_]{0,2}|\.?(?:\*\*|__)(?:\s*$|(?<=\.\*\*)))(.*)",
    re.DOTALL,
)


@dataclass(frozen=True)
class AdrSection:
    kind: str  # see `classify_heading`
    heading: str
    level: int
    is_inline: bool = False  # the text starts on the line of a label, as in `**Decision:** Use queues.`
    lines: list[str] = field(default_factory=list)
    prose_lines: list[str] = field(default_factory=list)  # without code, which must not be parsed as metadata

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")

    @property
    def prose_text(self) -> str:
        return COMMENT_PATTERN.sub("", "\n".join(self.prose_lines)).strip()


@dataclass(frozen=True)
class Outline:
    front_matter: str
    title: str  # verbatim, with any numbering
    sections: list[AdrSection]  # the first holds the text before the first section heading


@dataclass(frozen=True)
class Heading:
    start: int  # line index
    end: int  # exclusive
    level: int
    text: str
    inline_text: str = ""  # the text after a label, as in `**Decision:** Use queues.`

    @cached_property
    def kind(self) -> str:
        return classify_heading(self.text)


def parse_outline(text: str, adr_name: str) -> Outline:
    # Text pasted from a web page has no-break spaces after `#`.
    front_matter, text = _split_front_matter(text.replace("\xa0", " "))
    text = _ADMONITION_PATTERN.sub(lambda match: f"{match[1]}\n{dedent(match[2])}", text)
    lines = [line if line.strip() else "" for line in text.split("\n")]
    headings, code_line_indexes = parse_blocks(lines)
    if not any(heading.kind in CONTENT_KINDS for heading in headings if heading.level > 1 or len(headings) > 1):
        excluded_indexes = code_line_indexes.union(*(range(heading.start, heading.end) for heading in headings))
        headings = sorted(headings + _find_labels(lines, excluded_indexes), key=lambda heading: heading.start)
    title = _select_title(headings, lines, adr_name)
    sections = [AdrSection("header", "", 7)]
    headings_by_start, line_index = {heading.start: heading for heading in headings}, 0
    while line_index < len(lines):
        heading = headings_by_start.get(line_index)
        if heading is None:
            sections[-1].lines.append(lines[line_index])
            sections[-1].prose_lines.append("" if line_index in code_line_indexes else lines[line_index])
        elif heading is not title:
            if (not title or line_index > title.start) and _starts_section(heading, sections[-1]):
                sections.append(AdrSection(heading.kind, heading.text, heading.level, bool(heading.inline_text)))
            else:
                sections[-1].lines.append(f"{'#' * heading.level} {heading.text}")
            if heading.inline_text:
                sections[-1].lines.append(heading.inline_text)
                sections[-1].prose_lines.append(heading.inline_text)
        line_index = heading.end if heading else line_index + 1
    return Outline(front_matter, title.text if title else "", sections)


def strip_numbering(title: str) -> str:
    """Return `title` without a prefix such as `7. ` or `ADR-007: `."""
    match = _NUMBERING_PATTERN.match(title)
    return title[match.end() :].strip() if match else title


def split_label(text: str) -> tuple[str, str]:
    """Return the label and the value of `Label: value` or `**Label.** value`, or two empty strings."""
    match = _LABEL_PATTERN.match(text)
    return (match[1].strip("_ "), match[2].strip()) if match else ("", "")


def _split_front_matter(text: str) -> tuple[str, str]:
    """Return the YAML front matter of `text`, or "", and the remaining text."""
    match = _FRONT_MATTER_PATTERN.search(text, 0, 20_000)
    if match and text.count("\n", 0, match.start()) <= _MAX_LINES_BEFORE_FRONT_MATTER:
        return match[1], text[: match.start()] + text[match.end() :]
    return "", text


def parse_blocks(lines: list[str]) -> tuple[list[Heading], set[int]]:
    """Return the headings in `lines`, and the indexes of the lines in code blocks."""
    headings: list[Heading] = []
    code_line_indexes: set[int] = set()
    tokens = _BLOCK_PARSER.parse("\n".join(lines))
    for token_index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            code_line_indexes.update(range(start, end))
        # A setext heading of 3 or more lines is really a paragraph followed by a horizontal rule.
        elif token.type == "heading_open" and token.level == 0 and end - start < 3:
            text = collapse_whitespace(COMMENT_PATTERN.sub("", tokens[token_index + 1].content))
            if text and not (token.markup == "-" and get_metadata_key(text.rpartition(":")[0])):
                headings.append(Heading(start, end, int(token.tag[1]), text))
    return headings, code_line_indexes


def _find_labels(lines: list[str], excluded_indexes: set[int]) -> list[Heading]:
    """Return as headings the labels that name a section: `**Context**`, `Decision: text`, `- **Why:** text`."""
    headings: list[Heading] = []
    for index, line in enumerate(lines):
        is_wrapped_line = index and line[:1].islower() and re.search(r"^[^:]*[a-z,]$", lines[index - 1])
        if index in excluded_indexes or line.startswith("  ") or is_wrapped_line:
            continue
        label, inline_text = split_label(strip_bullet(line))
        kind = classify_heading(label) if label else ""
        # Before the first section, `Status: accepted` is a part of the header.
        if kind in CONTENT_KINDS or (kind and not inline_text) or (headings and get_metadata_key(kind)):
            headings.append(Heading(index, index + 1, 2, label, inline_text))
    return headings


def _select_title(headings: list[Heading], lines: list[str], adr_name: str) -> Heading | None:
    """Return the most likely title before the first section. A website can add its own heading above the title."""
    candidates = []
    for heading in headings[:3]:
        if heading.inline_text:
            break
        is_root_heading = heading is headings[0] and all(heading.level < other.level for other in headings[1:])
        if heading.kind not in ("", "one option", "title") and not is_root_heading:
            break
        if strip_numbering(heading.text) and (heading.kind != "title" or ":" in heading.text):
            candidates.append(heading)
    name_words = set(re.findall(r"[^\W\d_]+", adr_name.lower()))

    def score_heading(heading: Heading) -> tuple[int, bool, int, bool]:
        shared_words = name_words.intersection(re.findall(r"\w+", heading.text.lower()))
        next_line = next(filter(None, lines[heading.end :]), "")
        is_banner = next_line.startswith("# ") and not classify_heading(next_line)
        return -heading.level, not is_banner, len(shared_words), strip_numbering(heading.text) != heading.text

    return max(candidates, key=score_heading, default=None)


def _starts_section(heading: Heading, current_section: AdrSection) -> bool:
    if heading.level <= current_section.level:
        return True
    # MADR nests the consequences in the decision, so a known subheading starts a section. There are two exceptions:
    # a subheading of an option applies only to that option, and a generic one (overview, background) to its parent.
    nested_kinds = (
        "",
        "one option",
        "comparison",
        current_section.kind,
        *(_GENERIC_KINDS if current_section.kind else ()),
    )
    is_direct_child = heading.level == current_section.level + 1
    if current_section.kind in _OPTION_KINDS:
        return is_direct_child and (current_section.kind, heading.kind) == ("options", "decision")
    return is_direct_child and heading.kind not in nested_kinds
