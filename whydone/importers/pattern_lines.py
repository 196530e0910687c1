"""Keep the `Match:` and `In:` lines of an entry's rejected alternatives while a merge rewrites the alternatives."""

from whydone.guard.words import split_words
from whydone.journal.alternatives import Alternative, parse_pattern_line
from whydone.journal.body import format_bullets
from whydone.journal.sections import parse_list_items

type PatternLines = dict[str, list[str]]  # by the text of the alternative


def detach_pattern_lines(paragraphs: list[str]) -> tuple[list[str], PatternLines]:
    """Return `paragraphs` without their `Match:` and `In:` lines, and those lines."""
    remaining_paragraphs = []
    pattern_lines: PatternLines = {}
    item_text = ""
    for paragraph in paragraphs:
        lines, is_pattern_line = [], False
        items_by_index = dict(parse_list_items(paragraph))
        for index, line in enumerate(paragraph.split("\n")):
            is_wrapped_value = is_pattern_line and line.lstrip().startswith("`")
            if is_pattern_line := bool(item_text) and (is_wrapped_value or bool(parse_pattern_line(line)[0])):
                pattern_lines.setdefault(item_text, []).append(line.strip())
            else:
                item_text = items_by_index.get(index, item_text).partition("\n")[0]
                lines.append(line)
        remaining_paragraphs += ["\n".join(lines)] if lines else []
    return remaining_paragraphs, pattern_lines


def attach_pattern_lines(paragraphs: list[str], pattern_lines: PatternLines) -> tuple[list[str], str]:
    """Put `pattern_lines` below the alternatives with the same names. Also return as a list those that have none."""
    if not pattern_lines:
        return paragraphs, ""
    remaining_lines = dict(pattern_lines)
    paragraph_lines = [paragraph.split("\n") for paragraph in paragraphs]
    items = [(lines, index, item) for lines in paragraph_lines for index, item in parse_list_items("\n".join(lines))]
    for is_same_alternative in (_has_same_text, _has_same_name):
        for lines, index, item in items:
            for text in [text for text in remaining_lines if is_same_alternative(text, item)]:
                lines[index + item.count("\n")] += "".join(f"\n  {line}" for line in remaining_lines.pop(text))
    orphans = format_bullets(tuple("\n".join([text, *lines]) for text, lines in remaining_lines.items()))
    return ["\n".join(lines) for lines in paragraph_lines], orphans


def _has_same_text(first_line: str, item: str) -> bool:
    return first_line == item.partition("\n")[0]


def _has_same_name(first_line: str, item: str) -> bool:
    """`first_line` can have a label before the name, as in `### Option 2: Redis`."""
    names = (first_line, first_line.partition(": ")[2])
    return split_words(Alternative(text=item).name) in (split_words(Alternative(text=name).name) for name in names)
