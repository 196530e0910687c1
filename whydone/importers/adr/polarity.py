"""Separate the benefits from the drawbacks in a list of consequences, or of pros and cons."""

import re
from textwrap import dedent

from whydone.journal.sections import iter_unfenced_lines, parse_heading, strip_bullet

_WORDS_BY_POLARITY = {
    "benefit": "positi[vf]\\w*|good|pr[oó]s?|benefits?|advantages?|upsides?|gains?|(?:what (?:becomes|gets) )?easier|"
    "vorteile?|avantages?|ventajas|vantagens|плюсы|положительные|良い(?:点|影響|結果)?|利点|メリット|ポジティブ|优点|"
    "正面|장점|긍정적?",
    "drawback": "n[eé]gati[vf]\\w*|bad|cons?|contras?|drawbacks?|disadvantages?|downsides?|costs?|risks?|trade-?offs?|"
    "(?:what (?:becomes|gets) )?harder|nachteile?|inconvénients?|desventajas|desvantagens|минусы|отрицательные|"
    "悪い(?:点|影響|結果)?|欠点|デメリット|ネガティブ|缺点|负面|단점|부정적?",
    "neutral": "neutral\\w*|neutres?",
}
_POLARITY = "|".join(f"(?P<{polarity}>{words})" for polarity, words in _WORDS_BY_POLARITY.items())
_QUALIFIER = r"(?: (?:consequences|impacts?|outcomes|effects)| ?(?:[/&]|and) ?[\w -]{1,25}| ?[(（][^()]{1,30}[)）])?"
_LABEL_LINE_PATTERN = re.compile(rf"\W{{0,12}}(?:{_POLARITY}){_QUALIFIER}[*_:：. ]*", re.I)
_LABELED_TEXT_PATTERN = re.compile(rf"[*_]{{0,2}}(?:{_POLARITY}){_QUALIFIER}[*_]{{0,2}}(?:[,:：.]| [–—-] )", re.I)
SYMBOL_PATTERN = re.compile(r"(?P<benefit>[✅👍➕]|[(\[`]\+[)\]`]|\+ )|(?P<drawback>[❌👎➖⚠]|[(\[`][-−][)\]`])")


def split_benefits(text: str) -> tuple[str, str, str]:
    """Return the benefits, the drawbacks and the remainder of `text`, without lines that are only a label."""
    lines = text.split("\n")
    unfenced_lines = dict(iter_unfenced_lines(lines))
    lines_by_polarity: dict[str, list[str]] = {"benefit": [], "drawback": [], "neutral": []}
    group_polarity = polarity = "neutral"
    item_indent = 0
    for index, line in enumerate(lines):
        if index in unfenced_lines and line.strip():
            content, indent = strip_bullet(line.strip()), len(line) - len(line.lstrip())
            is_item = content != line.strip()
            if label := _LABEL_LINE_PATTERN.fullmatch(content):
                group_polarity = polarity = label.lastgroup or "neutral"
                item_indent = indent + 4
                continue
            if label := _LABELED_TEXT_PATTERN.match(content) or SYMBOL_PATTERN.match(content):
                polarity, item_indent = label.lastgroup or "neutral", indent
                group_polarity = group_polarity if is_item else polarity
            elif parse_heading(line)[0] or re.fullmatch(r"\*\*[^*]+\*\*:?|[\w -]{1,30}:", line.rstrip()):
                group_polarity = polarity = "neutral"
            elif is_item and indent <= item_indent:
                polarity, item_indent = group_polarity, indent
            elif not indent and not lines[index - 1].strip():
                polarity = group_polarity
        lines_by_polarity[polarity].append(line)
    benefits, drawbacks, remainder = (dedent("\n".join(lines)).strip() for lines in lines_by_polarity.values())
    return benefits, drawbacks, remainder


def has_polarity_label(text: str) -> bool:
    """Return whether the line `text` is, or starts with, a label such as `Pros:` or `Bad,`."""
    return bool(_LABEL_LINE_PATTERN.fullmatch(text[:200]) or _LABELED_TEXT_PATTERN.match(text))
