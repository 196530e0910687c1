"""Rewrite as Markdown the AsciiDoc that gives an ADR its structure: headings, attributes, lists, tables and links.

No Python library parses current AsciiDoc reliably. All other markup stays as text, so no include or macro is run.
"""

import re
from itertools import batched, takewhile

from whydone.importers.adr.markup import format_code_block

_ATTRIBUTE_PATTERN = re.compile(r":([\w-]+):\s*(.*)")
_REVISION_PATTERN = re.compile(r"v?\d[\w.]*, *(.+)")
_CELL_SEPARATOR_PATTERN = re.compile(r"(?:(?<!\S)[\d.+*<>^]*[a-z]?)?(?<!\\)\|")
_LINE_REPLACEMENTS = (
    (r"^(={1,6}) +", lambda match: "#" * len(match[1]) + " "),
    (r"^ *(\*{1,5}|\.{1,5}) +", lambda match: "  " * (len(match[1]) - 1) + "- "),
    (r"^\.(\w.*)", r"**\1**"),
    (r"^(\S.{0,100}?)::(?: +|$)", r"- \1: "),
    (r"(?<![\w*])\*(?=[^\s*])([^*]{1,200})(?<=\S)\*(?![\w*])", r"**\1**"),
    (r"(?:\b(?:xref|link):|\b(?=https?://))([^\s\[]{1,500})\[([^\]]{0,300})\]", lambda m: f"[{m[2] or m[1]}]({m[1]})"),
    (r"<<([^,<>]{1,300}), *([^<>]{1,300})>>", r"[\2](\1)"),
    (r"<<([\w-]{1,100})>>", r"\1"),
    (r"^(?:\[.*\]|\+|--|={4,}|\*{4,}|_{4,}|//.*)$", ""),
)


def convert_asciidoc(text: str) -> str:
    output_lines: list[str] = []
    attributes: dict[str, str] = {}
    lines = map(str.rstrip, text.split("\n"))
    for line in lines:
        if re.fullmatch(r"-{4,}|\.{4,}|/{4,}|\+{4,}|\|={3,}|```\w*", line):
            block_lines = list(takewhile(("```" if line[0] == "`" else line).__ne__, lines))
            if line[0] != "/":
                block = _format_table(block_lines) if line[0] == "|" else format_code_block("\n".join(block_lines))
                output_lines += ["", block, ""]
        elif attribute := _ATTRIBUTE_PATTERN.fullmatch(line):
            attributes[attribute[1]] = attribute[2]
            output_lines.append(f"- {attribute[1].replace('revdate', 'date')}: {_convert_line(attribute[2])}")
        elif len(output_lines) < 4 and (revision := _REVISION_PATTERN.fullmatch(line)):
            output_lines += [line, f"- Created: {revision[1]}"]
        else:
            line = re.sub(r"\{([\w-]+)\}", lambda match: attributes.get(match[1], match[0])[:200], line)
            output_lines.append(_convert_line(line))
    return "\n".join(output_lines)


def _convert_line(line: str) -> str:
    for pattern, replacement in _LINE_REPLACEMENTS:
        line = re.sub(pattern, replacement, line)
    return line


def _format_table(lines: list[str]) -> str:
    """The first line gives the number of columns; with one cell on it, the first paragraph does."""
    text = "\n".join(lines).strip()
    first_rows = (text.partition(separator)[0].count("|") for separator in ("\n", "\n\n"))
    column_count = next((count for count in first_rows if count > 1), 1)
    cells = [_convert_line(" ".join(cell.split())) for cell in _CELL_SEPARATOR_PATTERN.split(text)[1:]]
    rows = list(batched(cells, column_count, strict=False))
    return "\n".join(f"| {' | '.join(row)} |" for row in [*rows[:1], ("---",) * column_count, *rows[1:]])
