"""Parse Markdown into a tree in which headings, named paragraphs, list items and table rows own what describes them."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import indent

from whydone.importers.adr.markup import parse_table
from whydone.importers.adr.option_vocabulary import OPTION_LABEL_PATTERN, TEMPLATE_QUESTION_PATTERN, is_attribute
from whydone.importers.adr.outline import COMMENT_PATTERN
from whydone.importers.adr.polarity import SYMBOL_PATTERN, has_polarity_label
from whydone.journal.alternatives import parse_pattern_line
from whydone.journal.sections import iter_unfenced_lines, parse_heading, strip_bullet

# A block is a child of the nearest preceding block with a lower rank. The rank of a heading is its level.
_RANKS = {"named paragraph": 7, "paragraph": 8, "numbered item": 9, "item": 10, "table": 10}
_MAX_INDENT = 12
_IGNORED_LINE_PATTERN = re.compile(r" *(?:\[[^]]+\]: |!\[|[-*_]{3,} *$|</?\w[^>]*> *$)")
_LABELED_LINE_PATTERN = re.compile(r"(?:\w\. )?\*\*[^*]+(?:[:：]\*\*|\*\*[:：]|\*\*$)|[A-Z][\w ]{2,20}:(?: |$)")
_CRITERION_PATTERN = re.compile(
    r"(?i)\W*(?:$|criteri|crit[èé]r|kriteri|критери|feature|aspe[ck]t|factor|dimensi|维度|観点|기준)"
)


@dataclass(eq=False)
class Block:
    form: str  # "heading", "row" or a key of `_RANKS`
    text: str  # unwrapped, without its list marker
    children: list[Block] = field(default_factory=list)

    @cached_property
    def description(self) -> str:
        """The Markdown of `children`."""
        return "\n".join(
            f"- {child.text}\n{indent(child.description, '  ')}".rstrip()
            if child.form.endswith(("item", "row"))
            else f"\n{'### ' * (child.form == 'heading')}{child.text}\n{child.description}"
            for child in self.children
        )

    @cached_property
    def polarity_label_count(self) -> int:
        """The number of pros and cons, or of their labels, that are directly below the block."""
        return sum(
            bool(has_polarity_label(child.text) or SYMBOL_PATTERN.match(child.text))
            + (child.polarity_label_count if child.form == "paragraph" else 0)
            for child in self.children
        )

    @property
    def last_sentence(self) -> str:
        return re.split(r"[.;]\s", self.text[-300:].lower())[-1]


def parse_block_tree(text: str) -> list[Block]:
    """Return the top-level blocks of `text`, without code, comments, images and link definitions."""
    stack = [(0, root := Block("heading", ""))]
    for rank, form, lines in _split_blocks(COMMENT_PATTERN.sub("", text)):
        block = _parse_table_block(lines) if form == "table" else Block(form, _unwrap_lines(lines))
        is_named = block.text.startswith("**") or OPTION_LABEL_PATTERN.match(block.text)
        if rank <= _RANKS["item"] and TEMPLATE_QUESTION_PATTERN.match(block.text):
            block.form, rank = "heading", min(rank, 6)
        elif rank == _RANKS["paragraph"] and is_named and not is_attribute(block.text):
            block.form, rank = "named paragraph", _RANKS["named paragraph"]
        while stack[-1][0] >= rank:
            stack.pop()
        stack[-1][1].children.append(block)
        stack.append((rank, block))
    return root.children


def _unwrap_lines(lines: list[str]) -> str:
    """Join `lines`. A line without final punctuation, before one that starts a sentence, is a title."""
    return re.sub(r"(?<=\w)\0(?=(?:We|This|It|The) )", ". ", "\0".join(lines)).replace("\0\n", "\n").replace("\0", " ")


def _split_blocks(text: str) -> list[tuple[int, str, list[str]]]:
    """Return the rank, the form and the lines of each block in `text`."""
    blocks: list[tuple[int, str, list[str]]] = []
    next_index = -1  # of the line that can continue the last block
    for index, line in iter_unfenced_lines(text.expandtabs(4).split("\n")):
        if not line.strip() or _IGNORED_LINE_PATTERN.match(line):
            continue
        content, (level, heading) = strip_bullet(line.strip()), parse_heading(line)
        form = "table" if content[0] == "|" else "paragraph"
        if content != line.strip():
            form = "numbered item" if line.lstrip()[0].isdigit() else "item"
        depth = min(len(line) - len(line.lstrip()), _MAX_INDENT) // 2
        is_adjacent, next_index = index == next_index, -1 if level else index + 1
        is_wrapped = form == "paragraph" and not _LABELED_LINE_PATTERN.match(content)
        if level:
            blocks.append((level, "heading", [heading]))
        elif blocks and parse_pattern_line(content)[0] and "`" in content:
            blocks[-1][2].append(f"\n{content}")
        elif is_adjacent and (is_wrapped or form == blocks[-1][1] == "table"):
            blocks[-1][2].append(content)
        else:
            blocks.append((_RANKS[form] + 4 * depth, form, [content]))
    return blocks


def _parse_table_block(lines: list[str]) -> Block:
    """Return a block that has the column labels, and a child for each row, or column if rows are criteria."""
    rows = parse_table(lines)
    first_label, *labels = rows[0] if rows else [""]
    row_labels = [re.fullmatch(r"\W*([A-Z]|[A-Z]?\d)\W*", row.get(first_label, "")) for row in rows]
    if len(labels) > 1 and _CRITERION_PATTERN.match(first_label) and not any(row_labels):
        return Block("table", " | ".join(["", *labels]), [Block("row", label) for label in labels])
    table = Block("table", " | ".join([first_label, *labels]))
    for row, row_label in zip(rows, row_labels, strict=True):
        cells = [(label, cell) for label, cell in row.items() if re.search(r"\w|[✅❌]", cell)][bool(row_label) :]
        details = [Block("item", cell if len(cells) == 2 else f"{label}: {cell}") for label, cell in cells[1:]]
        prefix = f"{row_label[1]}. " if row_label else ""
        table.children += [Block("row", prefix + cell, details) for _, cell in cells[:1]]
    return table
