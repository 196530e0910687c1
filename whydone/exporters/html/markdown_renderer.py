"""Render an entry's Markdown as safe HTML: raw HTML is escaped, and no external resource is loaded."""

import re
from collections.abc import Callable, Iterator
from html import escape
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markdown_it.utils import EnvType

from whydone.journal.sections import Section, has_checkbox
from whydone.text import collapse_whitespace

_EXTERNAL_URL_PATTERN = re.compile(r"(?i)https?://|mailto:")
# A URL in plain text, without the punctuation that follows it, or the name of a document.
_BARE_LINK_PATTERN = re.compile(
    r"(?i)\bhttps?://(?:[^\s<>()\"\u3000-\u303f\uff00-\uffef]|\([^\s<>()]*+\))+(?<![.,;:!?'*\]])"
    r"|(?<![\w./-])[\w./-]+\.(?:md|adoc|rst)\b"
)
_DUNDER_PATTERN = re.compile(r"__[a-z][a-z0-9_]{0,60}__")
_CJK_PATTERN = re.compile(r"[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]")
_INLINE_MARKUP_PATTERN = re.compile(r"[\\`*_~\[<&]")
_PRESET = "js-default"  # CommonMark with tables enabled and raw HTML disabled
_PLAIN_TEXT_PARSER = MarkdownIt(_PRESET)
_HTML_RENDERER = MarkdownIt(_PRESET)  # `_transform_tokens` is registered at the end of this module


type LinkResolver = Callable[[str], str]  # from a relative URL to an entry id, or ""


def render_body(body: str, sections: list[Section], resolve_link: LinkResolver) -> str:
    """Return the HTML of `body`, which `sections` was split from. Empty standard sections are omitted."""
    references: EnvType = {"resolve_link": resolve_link}
    if "]:" in body:  # a link reference may be defined in a later section than the one that uses it
        _HTML_RENDERER.parse(body, references)
    return "".join(
        _render_section(section, references) for section in sections if section.text.strip() or not section.kind
    )


def strip_markup(markdown: str) -> str:
    """Return `markdown` as one line of plain text."""
    if not _INLINE_MARKUP_PATTERN.search(markdown):
        return collapse_whitespace(markdown)
    tokens = _PLAIN_TEXT_PARSER.parseInline(markdown)[0].children or []
    return collapse_whitespace("".join(" " if token.type.endswith("break") else token.content for token in tokens))


def _render_section(section: Section, references: EnvType) -> str:
    content = _HTML_RENDERER.render(section.text, references)
    if section.kind:
        class_name = section.kind.replace("_", "-")
        return f'<section class="{class_name}"><h2 class="label">{escape(section.heading)}</h2>\n{content}</section>'
    heading = f"<h2>{_HTML_RENDERER.renderInline(section.heading, references)}</h2>\n" if section.heading else ""
    return f"<section>{heading}{content}</section>"


def _tokenize_emphasis(state: StateInline, silent: bool) -> bool:
    """Tokenize like CommonMark, but keep the `*` and `_` of code that has no backticks, and allow CJK emphasis."""
    start, delimiter_count = state.pos, len(state.delimiters)
    if not silent and (dunder := _DUNDER_PATTERN.match(state.src, start, state.posMax)):
        state.pending, state.pos = state.pending + dunder[0], dunder.end()
        return True
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    for delimiter in state.delimiters[delimiter_count:] if state.src[start] == "*" else ():
        if _CJK_PATTERN.search(before + after):  # `**重要：**不要` has no space after the punctuation
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
        elif before in "/_" and (after in "./" or state.pos - start == 1):  # a glob
            delimiter.open = delimiter.close = False
        elif before.isalnum() or (before in ")]" and after == "("):  # an operator
            delimiter.open, delimiter.close = False, delimiter.close and not (after.isalnum() or after == "(")
    return True


def _transform_tokens(state: StateCore) -> None:
    for index, token in enumerate(state.tokens):
        if token.type in ("th_open", "td_open") and token.attrs:  # the Content Security Policy blocks style attributes
            token.attrs = {"class": str(token.attrs["style"]).replace("text-align:", "align-")}
        elif token.type == "paragraph_open":
            token.attrSet("dir", "auto")
        elif token.children:
            token.children = _sanitize_links(token.children, state.env["resolve_link"])
            if index >= 2 and state.tokens[index - 2].type == "list_item_open":
                _render_checkbox(token.children)


def _render_checkbox(tokens: list[Token]) -> None:
    """Replace a leading `[ ]` or `[x]` in `tokens` with a checkbox element."""
    first_token = tokens[0]
    if first_token.type == "text" and has_checkbox(first_token.content):
        class_names, label = ("checkbox", "open") if first_token.content[1] == " " else ("checkbox checked", "done")
        first_token.content = first_token.content[4:]
        tokens.insert(0, _build_html_token(f'<span class="{class_names}" role="img" aria-label="{label}"></span>'))


def _sanitize_links(tokens: list[Token], resolve_link: LinkResolver) -> list[Token]:
    """Rewrite the links in `tokens`. An image becomes a link to its source, or plain text if it is inside a link."""
    sanitized_tokens: list[Token] = []
    closing_tag = ""
    for token in tokens:
        if token.type == "text" and not closing_tag:
            sanitized_tokens += _link_bare_references(token.content, resolve_link)
            continue
        if token.type == "link_open":
            opening_tag, closing_tag = _build_link_tags(str(token.attrs["href"]), resolve_link)
            token = _build_html_token(opening_tag)
        elif token.type == "link_close":
            token, closing_tag = _build_html_token(closing_tag), ""
        elif token.type == "image":
            prefix, suffix = ("", "") if closing_tag else _build_link_tags(str(token.attrs["src"]), resolve_link)
            label = f"Image: {token.content}" if token.content else "Image"
            token = _build_html_token(prefix + escape(label) + suffix)
        sanitized_tokens.append(token)
    return sanitized_tokens


def _link_bare_references(text: str, resolve_link: LinkResolver) -> Iterator[Token]:
    """Yield the tokens of `text`, with links for its URLs and for its names of exported documents."""
    offset = 0
    for match in _BARE_LINK_PATTERN.finditer(text) if "://" in text or re.search(r"\.[amr]", text) else ():
        if _EXTERNAL_URL_PATTERN.match(match[0]) or resolve_link(match[0]):
            opening_tag, closing_tag = _build_link_tags(match[0], resolve_link)
            yield Token("text", "", 0, content=text[offset : match.start()])
            yield _build_html_token(opening_tag + escape(match[0]) + closing_tag)
            offset = match.end()
    yield Token("text", "", 0, content=text[offset:])


def _build_link_tags(url: str, resolve_link: LinkResolver) -> tuple[str, str]:
    """Return the opening and closing tags for a link to `url`."""
    if _EXTERNAL_URL_PATTERN.match(url):
        return f'<a href="{escape(url)}" target="_blank" rel="noreferrer">', "</a>"
    if entry_id := resolve_link(url):
        return f'<a href="#{quote(entry_id, errors="replace")}" data-entry="{escape(entry_id)}">', "</a>"
    # The export is distributed without the repository, so a relative path would be a broken link.
    return f'<span class="unlinked" title="{escape(url)}">', "</span>"


def _build_html_token(html: str) -> Token:
    return Token("html_inline", "", 0, content=html)


_PLAIN_TEXT_PARSER.inline.ruler.at("emphasis", _tokenize_emphasis)
_HTML_RENDERER.inline.ruler.at("emphasis", _tokenize_emphasis)
_HTML_RENDERER.core.ruler.push("transform_tokens", _transform_tokens)
