"""Escape the parts of an entry's Markdown that a renderer or a CI runner would execute."""

import re
lazy from collections.abc import Iterator

lazy from markdown_it import MarkdownIt
lazy from markdown_it.common.normalize_url import validateLink

# GitHub Actions reads `::name::` at the start of a line. It and Azure Pipelines read `##[name]` anywhere.
_WORKFLOW_COMMAND_PATTERN = r"(?m)^[^\S\n]*+(?=::[\w-]++(?: .*)?::)|##(?:vso)?(?=\[)"
_ENTITIES = {"<": "&lt;", "[": "&#91;"}


def escape_workflow_commands(text: str) -> str:
    """Insert a backslash, which is a Markdown escape, into each CI workflow command in `text`."""
    return re.sub(_WORKFLOW_COMMAND_PATTERN, r"\g<0>\\", text)


def escape_active_content(markdown: str) -> str:
    """Escape each block of `markdown` that has raw HTML or a script link. Other blocks, such as code, are unchanged."""
    if not ("<" in markdown or "](" in markdown or "]:" in markdown):
        return markdown
    lines = markdown.split("\n")
    for (start, end), character in set(_iter_active_blocks(markdown)):
        lines[start:end] = [line.replace(character, _ENTITIES[character]) for line in lines[start:end]]
    escaped_markdown = "\n".join(lines)
    # The content of an escaped HTML block is parsed as Markdown, and can form new links or end a code fence.
    if escaped_markdown != markdown and any(_iter_active_blocks(escaped_markdown)):
        return markdown.translate(str.maketrans(_ENTITIES))
    return escaped_markdown


def _iter_active_blocks(markdown: str) -> Iterator[tuple[tuple[int, ...], str]]:
    """Yield the line range of each block with active content, and the character that must be escaped in it."""
    parser = MarkdownIt("commonmark").enable("table")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # by default, script links are not parsed
    environment: dict[str, dict[str, dict[str, str]]] = {}
    for token in parser.parse(markdown, environment):
        for child in (token, *(token.children or ())):
            if child.type in ("html_block", "html_inline"):
                yield tuple(token.map or ()), "<"
            elif not validateLink(str(child.attrs.get("href") or child.attrs.get("src") or "")):
                yield tuple(token.map or ()), "<" if child.markup == "autolink" else "["
    for reference in environment.get("references", {}).values():  # another entry in the document could use it
        if not validateLink(reference["href"]):
            yield tuple(map(int, reference["map"])), "["
