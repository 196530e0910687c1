"""The patterns of an entry's rejected alternatives: stated in `Match:` lines, or derived from the option's name."""

import re
from functools import cached_property
lazy from collections.abc import Sequence

from whydone.guard.option_names import extract_product_names, is_chosen, is_mentioned
from whydone.guard.words import list_name_variants, normalize_code, sort_by_selectivity, split_words
from whydone.journal.alternatives import (
    Alternative,
    find_code_spans,
    parse_alternatives,
    parse_pattern_line,
    split_values,
)
from whydone.journal.body import EntryBody, parse_body
from whydone.journal.entry import Entry
from whydone.journal.sections import split_sections
from whydone.records import Record
from whydone.text import truncate_text
lazy from whydone.guard.packages import parse_install_command

MAX_PATTERN_LENGTH = 200
WILDCARD = "*"
# A star that the language itself uses: `SELECT *`, `import * as`, `["*"]`, or one escaped by a backslash.
_LITERAL_STAR = r"""(?i)\\\*|(?<=['"])\*(?=['"])|(?<=select |export )\*(?!\S)|(?<=import )\*(?= as |$)"""
_WHOLE_PACKAGE_IMPORT = (
    r"""(?:import|from|require)[ (]*+['"]([\w.-]++|@[\w.-]++/[\w.-]++)['"]\)?|import (\w++)"""
    r"|from (\w++) import|(?:use )?([a-z]\w*+)::"
)
_COMMENT_DIRECTIVE = (
    r"(?i)#[ \w]*+:|# |//|/\*|<!--|-- |.*(?:@ts-|eslint-|noqa|nolint|pragma|pylint:|rubocop:|type: ?ignore)"
)


class Pattern(Record):
    text: str
    is_package: bool = False  # `text` names a product, and matches its imports, manifest lines and installs
    is_derived: bool = False
    paths: tuple[str, ...] = ()  # empty for all code and for shell commands

    @cached_property
    def segments(self) -> list[str]:
        """The normalized text between wildcards. Beside a wildcard, a word may continue: `FLAG_*`."""
        masked_text = re.sub(_LITERAL_STAR, "\0", self.text) if WILDCARD in self.text else self.text
        pieces = [self.text] if self.is_derived else [piece.replace("\0", "*") for piece in masked_text.split(WILDCARD)]
        segments = []
        for index, piece in enumerate(pieces):
            segment = normalize_code(piece)
            if index > 0 and _is_word_character(piece[:1]):
                segment = segment.lstrip()
            if index < len(pieces) - 1 and _is_word_character(piece[-1:]):
                segment = segment.rstrip()
            segments.append(segment)
        return segments

    @cached_property
    def is_comment_directive(self) -> bool:
        """Whether the pattern is itself a comment, such as `# type: ignore`, and so must be matched in comments."""
        return bool(re.match(_COMMENT_DIRECTIVE, self.text))

    @cached_property
    def final_option(self) -> str:
        """The command-line option that ends the pattern, or "". Its hyphens do not separate words."""
        return word if (word := self.text.rpartition(" ")[2]).startswith("-") and word[-1].isalnum() else ""

    @cached_property
    def search_text(self) -> str:
        """Lowercase text that every matching line contains."""
        return list_name_variants(self.text)[0][0] if self.is_package else max(split_words(self.text), key=len)

    @property
    def required_words(self) -> list[list[str]]:
        """Each list has words that a matching text may have, all together. A part of a word starts with a wildcard.

        The first word of a list is the most selective, and is a lone wildcard if the pattern has no whole word.
        """
        if self.is_package:
            return list_name_variants(self.text)
        whole_words, fragments = [], []
        for segment in self.segments:
            for word in split_words(segment):
                if f" {word} " in segment:
                    whole_words.append(word)
                else:
                    fragments.append(WILDCARD + word)
        return [(sort_by_selectivity(whole_words) or [WILDCARD]) + fragments]


def _is_word_character(character: str) -> bool:
    return character.isalnum() or character == "_"


def get_pattern_error(text: str) -> str:
    """Return why the stated pattern `text` is ignored, or "" if it is valid."""
    if len(text) > MAX_PATTERN_LENGTH:
        return f"is longer than {MAX_PATTERN_LENGTH} characters; shorten it"
    if re.search(r"\\[bdsw.(]|\(\?|\.\+|^\^|\(\w+\|\w", text):
        return "looks like a regular expression, but patterns are literal and * is the only wildcard"
    return "" if len("".join(split_words(text))) > 1 else "has no word of two or more characters; add one"


def check_alternatives(body_text: str) -> list[tuple[int, str]]:
    """Return (line index, message) for each malformed `Match:` or `In:` line among the rejected alternatives."""
    issues = []
    for section in split_sections(body_text):
        for index, line in enumerate(section.text.split("\n") if section.kind == "alternatives" else (), section.line):
            label, value_text = parse_pattern_line(line)
            if label and (value_text.count("`") % 2 or not split_values(value_text)):
                example = "Match: `pool.query(`" if label == "match" else "In: `src/**`"
                issues.append(
                    (index, f"a `{label.title()}:` line has no value or an unclosed backtick; write {example}")
                )
            for value in split_values(value_text):
                if reason := get_pattern_error(value) if label == "match" else _check_path(value):
                    issues.append((index, f"`{truncate_text(value, 60)}` {reason}"))
    return issues


def _check_path(path: str) -> str:
    return "is not relative to the project root" if path.startswith(("/", "~/", "../")) else ""


def extract_patterns(entry: Entry, amendments: Sequence[Entry] = ()) -> list[tuple[Alternative, list[Pattern]]]:
    """Return the rejected alternatives that `entry` enforces, with their patterns.

    A proposed (wip) or rejected (blocked) entry enforces none, and one that `amendments` adopt is omitted.
    """
    body = parse_body(entry.body)
    enforced_alternatives = []
    for alternative in parse_alternatives(body.alternatives) if entry.status == "done" else ():
        patterns = (
            _build_stated_patterns(alternative) if alternative.patterns else _derive_patterns(alternative, entry, body)
        )
        if not any(_is_alternative_adopted(alternative, patterns, amendment) for amendment in amendments):
            enforced_alternatives.append((alternative, patterns))
    return enforced_alternatives


def _build_stated_patterns(alternative: Alternative) -> list[Pattern]:
    texts = [text for text in alternative.patterns if not get_pattern_error(text)]
    # `from 'moment'` and `pnpm add moment` reject the whole package, however it is imported or installed.
    import_matches = filter(None, (re.fullmatch(_WHOLE_PACKAGE_IMPORT, text) for text in texts))
    packages = [*filter(None, match.groups()) for match in import_matches]
    packages += [*parse_install_command(text)[1] for text in texts if " " in text]
    return [Pattern(text=text, paths=alternative.paths) for text in texts] + [
        Pattern(text=package, is_package=True, paths=alternative.paths)
        for package in dict.fromkeys(packages)
        if not get_pattern_error(package) and WILDCARD not in package
    ]


def _derive_patterns(alternative: Alternative, entry: Entry, body: EntryBody) -> list[Pattern]:
    name = alternative.name[:MAX_PATTERN_LENGTH]
    product_names, decision = extract_product_names(name), body.decision or body.reason
    # In a longer name a code span may be part of the chosen approach too: "Setting `status` directly".
    code_spans = [span for span in find_code_spans(name) if span in product_names or not is_mentioned(span, decision)]
    patterns = []
    for text in dict.fromkeys(code_spans + product_names):
        if get_pattern_error(text) or len(text) < 3 or is_mentioned(text, entry.task):
            continue
        # A pinned entry is a project-wide rule, so its code spans apply to all code.
        if (paths := alternative.paths or entry.files) or (entry.pinned and text in code_spans):
            patterns.append(Pattern(text=text.replace("()", "("), is_derived=True, paths=paths))
        if re.fullmatch(r"[\w@][\w@./: -]*", text):
            patterns.append(Pattern(text=text, is_package=True, is_derived=True, paths=alternative.paths))
    return patterns


def _is_alternative_adopted(alternative: Alternative, patterns: list[Pattern], amendment: Entry) -> bool:
    """Whether `amendment` chooses `alternative`, which the entry that it amends had rejected."""
    body = parse_body(amendment.body)
    options = [alternative.name, *extract_product_names(alternative.name), *(pattern.text for pattern in patterns)]
    rejected_names = "\n".join(rejected.name for rejected in parse_alternatives(body.alternatives))
    text = "\n".join([body.summary, body.decision or body.reason])
    return any(
        is_chosen(option, amendment.task, text) and not is_mentioned(option, rejected_names) for option in options
    )
