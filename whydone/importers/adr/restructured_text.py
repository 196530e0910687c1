"""Convert reStructuredText to Markdown. docutils parses it, with includes and raw directives disabled."""

import re
from textwrap import indent

from docutils import nodes
from docutils.core import publish_doctree
from docutils.utils import SystemMessage

from whydone.errors import WhydoneError
from whydone.importers.adr.markup import format_code_block

_SETTINGS = {
    "_disable_config": True,  # a docutils.conf could enable the directives again
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "report_level": 5,
    "halt_level": 5,
}
_SPHINX_ROLE_PATTERN = re.compile(r":([\w:]+):`(?:([^`<]*?)\s*<)?([^`>]*)>?`")
_INLINE_MARKERS = {"strong": "**", "emphasis": "*", "literal": "`", "title_reference": "`"}


def convert_restructured_text(text: str) -> str:
    try:
        return _format_children(publish_doctree(text, settings_overrides=_SETTINGS), 0) + "\n"
    except (SystemMessage, RecursionError) as error:
        raise WhydoneError(f"the file is not valid reStructuredText: {error}") from None


def _format_children(parent: nodes.Node, level: int) -> str:
    blocks = []
    for previous, child in zip([None, *parent.children], parent.children, strict=False):
        # A sublist that is indented less than the text of its item is parsed as a quotation.
        is_sublist = isinstance(child, nodes.block_quote) and isinstance(previous, nodes.Sequential)
        blocks.append(indent(_format_block(child, level), "  " * is_sublist))
    return "\n\n".join(filter(None, blocks))


def _format_block(node: nodes.Node, level: int) -> str:
    """Return `node`, which is inside `level` sections, as Markdown."""
    match node:
        case nodes.section():
            return _format_children(node, level + 1)
        case nodes.title() if isinstance(node.parent, nodes.section):
            return f"{'#' * min(level, 6)} {_format_inline(node)}"
        case nodes.literal_block() | nodes.doctest_block():
            return format_code_block(node.astext())
        case nodes.bullet_list() | nodes.enumerated_list():
            return "\n".join(_format_item(_format_children(item, level)) for item in node.children)
        case nodes.field_list() | nodes.definition_list():
            return "\n".join(
                _format_item(f"{_format_inline(item.children[0])}: {_format_children(item.children[-1], level)}")
                for item in node.children
            )
        case nodes.table():
            rows = [
                [" ".join(_format_children(cell, level).split()) for cell in row.children]
                for row in node.findall(nodes.row)
            ]
            return "\n".join(f"| {' | '.join(row)} |" for row in [*rows[:1], ["---"] * len(rows[0]), *rows[1:]])
        case nodes.system_message():
            # It holds the source of a directive that docutils does not know or may not run.
            return "\n\n".join(format_code_block(block.astext()) for block in node.findall(nodes.literal_block))
        case nodes.Invisible():
            return ""
        case nodes.TextElement() | nodes.Text():
            return _format_inline(node)
    return _format_children(node, level)


def _format_item(text: str) -> str:
    return "- " + indent(text, "  ").lstrip()


def _format_inline(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return node.astext()
    text = "".join(map(_format_inline, node.children))
    if isinstance(node, nodes.problematic) and (role := _SPHINX_ROLE_PATTERN.fullmatch(text)):
        name, label, target = role.groups()
        return f"[{label or target}]({target.replace(' ', '-')})" if name in ("doc", "ref") else f"`{label or target}`"
    if isinstance(node, nodes.reference) and node.get("refuri", text) != text:
        return f"[{text}]({node['refuri']})"
    marker = _INLINE_MARKERS.get(type(node).__name__, "")
    return marker + text + marker
