"""Links, emphasis and tables in the Markdown of an ADR."""

import re

LINK_PATTERN = re.compile(r"\[([^\[\]]{0,300})\]\(<?([^()\s>]{0,500})[^()]{0,200}\)")


def strip_markup(markdown: str) -> str:
    """Return the start of `markdown` without link targets, emphasis or HTML tags."""
    text = LINK_PATTERN.sub(r"\1", markdown[:2000])
    return re.sub(r"`([^`\n]+)`|<[^<>]*>|[*`]|(?<![^\W_])_++|_++(?![^\W_])", r"\1", text)


def unwrap_lines(markdown: str) -> str:
    """Return `markdown` with each wrapped line joined to the previous one, which has no final punctuation."""
    return re.sub(r"(?<=[\w,’'`)])\n[ >]{0,8}(?=[a-z(\[]|ADR\b)(?![\w ]{1,20}:)", " ", markdown)


def split_cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]


def parse_table(lines: list[str]) -> list[dict[str, str]]:
    """Return the rows of the tables in `lines`, each as its cells by column label."""
    rows = []
    labels: list[str] = []
    for previous_line, line in zip(["", *lines], lines, strict=False):
        if "|" not in line:
            labels = []
        elif not line.strip("|:- "):
            labels = split_cells(previous_line)
        elif labels:
            rows.append(dict(zip(labels, split_cells(line), strict=False)))
    return rows


def format_code_block(code: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language}\n{code.removesuffix('\n')}\n{fence}"
