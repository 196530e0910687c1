"""Remove comments and docstrings from code."""

import re
from functools import lru_cache

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, String

_BLOCK_LINE_COUNT = 1000  # pygments reads about 300 kB a second, so a long file is lexed only where it matches
_CONTEXT_LINE_COUNT = 50
_MAX_BLOCK_LENGTH = 200_000  # anything longer is minified, and has no comments
# Jinja, ERB, XML, Razor and Blade comments. The search stops at a repeated opening delimiter, so it is linear.
_MARKUP_COMMENT = r"(?s)\{#[^#]*+#\}|<%#[^%]*+%>|(<!--|(?<!\S)@\*|\{\{--)(?:(?!\1).)*?(?:-->|\*@|--\}\})"
_TEMPLATE_EXTENSIONS = (".html", ".blade.php")  # pygments lexes these as the host language
_PREPROCESSOR_TOKENS = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)


def strip_comments(path: str, lines: list[str], index: int) -> str:
    """Return `lines[index]` without its comments. The other lines show whether it is inside a block comment."""
    block_start = index - index % _BLOCK_LINE_COUNT
    start = max(block_start - _CONTEXT_LINE_COUNT, 0)
    block = "\n".join(lines[start : block_start + _BLOCK_LINE_COUNT + _CONTEXT_LINE_COUNT])
    return lines[index] if len(block) > _MAX_BLOCK_LENGTH else _strip_block(path, block)[index - start]


@lru_cache(maxsize=4)
def _strip_block(path: str, block: str) -> list[str]:
    lexer_class = find_lexer_class_for_filename(path)
    if lexer_class is None or path.endswith(_TEMPLATE_EXTENSIONS):
        block = re.sub(_MARKUP_COMMENT, lambda match: "\n" * match[0].count("\n"), block)
    if lexer_class is None or lexer_class.name == "Text only":  # configuration files, such as .npmrc
        lines = block.split("\n")
        return ["" if line.lstrip().startswith(("#", "//", ";")) else line.partition(" #")[0] for line in lines]
    code_texts, last_character = [], ""
    lexer = lexer_class(stripnl=False, startinline="<?" not in block)  # or PHP's lexer takes a fragment for HTML
    for kind, text in lexer.get_tokens(block.replace("\r", " ") + "\n"):
        # Pygments takes any triple-quoted string that starts a line for a docstring, even an argument.
        is_docstring = kind in String.Doc and last_character not in ("(", ",", "=", "[")
        if is_docstring or (kind in Comment and kind not in _PREPROCESSOR_TOKENS):
            text = "\n" * text.count("\n")
        code_texts.append(text)
        last_character = text.rstrip()[-1:] or last_character
    return "".join(code_texts).split("\n")
