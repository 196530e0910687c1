"""Recognize code that names an option without using it: a message, or a setting that bans or removes the option."""

import re

from whydone.guard.words import split_words

_STRING_LITERAL = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
_MIN_SENTENCE_WORD_COUNT = 4
_MAX_LINE_LENGTH = 2000
# Words of English sentences that are not keywords of SQL or a shell.
_SENTENCE_WORDS = frozenset(
    "cannot deprecated does instead longer must never please should supported the unlike was we were".split()  # noqa: SIM905
)
# The ban lists of Ruff, ESLint, Clippy, golangci-lint, cargo-deny and Maven, Terraform's `removed` block, and
# a line of go.mod that only another dependency needs.
_EXCLUSION_KEY = (
    r"(?i)\bbanned-?(?:api|imports|module|dependencies)|\bno-?restricted-?[a-z]|"
    r"^\s*+(?:disallowed-(?:methods|types|macros)\b|(?:depguard|forbidigo):|\[++bans\b|removed \{)|// indirect\s*+$"
)
_CONTEXT_LINE_COUNT = 50


def strip_sentences(line: str) -> str:
    """Return `line` without the string literals that are English sentences. One with interpolation may have code."""

    def replace_literal(match: re.Match[str]) -> str:
        is_sentence = len(match[0].split()) >= _MIN_SENTENCE_WORD_COUNT and not re.search(r"\{|\$\(", match[0])
        return '""' if is_sentence and not _SENTENCE_WORDS.isdisjoint(split_words(match[0])) else match[0]

    return line if len(line) > _MAX_LINE_LENGTH else re.sub(_STRING_LITERAL, replace_literal, line)


def is_in_exclusion(lines: list[str], index: int) -> bool:
    """Whether `lines[index]`, a less indented line that encloses it, or its TOML table bans or removes something."""
    min_indent = _MAX_LINE_LENGTH
    for line in reversed(lines[max(index - _CONTEXT_LINE_COUNT, 0) : index + 1]):
        if not (code := line[:_MAX_LINE_LENGTH].lstrip()) or code.startswith(("#", "//", "/*", "*")):
            continue
        code = code.partition("eslint-disable")[0] or code  # it names the rule in order to break it
        indent, is_table_header = line.index(code[0]), line.startswith("[")
        if (indent < min_indent or is_table_header) and re.search(_EXCLUSION_KEY, code):
            return True
        if is_table_header:
            break
        min_indent = min(min_indent, indent)
    return False
