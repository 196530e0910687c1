"""List the options that an ADR rejected: its candidates, except those that it chose or may have chosen."""

import re
from collections import Counter
from collections.abc import Iterator

from whydone.guard.option_names import extract_product_names
from whydone.importers.adr.blocks import Block, parse_block_tree
from whydone.importers.adr.candidates import iter_candidate_groups
from whydone.importers.adr.metadata import Adr
from whydone.importers.adr.option_choice import LABEL_REFERENCE_PATTERN, Option, find_chosen_options, parse_decision
from whydone.importers.adr.option_lists import CandidateGroup, name_blocks
from whydone.importers.adr.option_merging import is_bare_label, merge_groups
from whydone.importers.adr.option_prose import find_contrast, find_rejections
from whydone.importers.adr.option_vocabulary import NO_OPTION_PATTERN, SENTENCE_PATTERN
from whydone.importers.adr.outline import AdrSection
from whydone.importers.adr.polarity import split_benefits
from whydone.importers.adr.vocabulary import CONSIDERED_WORD, OPTION_LIST_KINDS, REJECTED_WORD
from whydone.journal.alternatives import Alternative, parse_pattern_line
from whydone.journal.sections import parse_list_items
from whydone.text import collapse_whitespace, truncate_text

_MAX_REASON_LENGTH = 400
_UNCLEAR_CHOICE_WARNING = "Cannot tell which option was chosen, so some rejected options may not be listed."
_UNPARSED_OPTIONS_WARNING = "Cannot tell which alternatives the record rejects, so none are listed as rejected."
_REJECTION_PATTERN = re.compile(r"^\W{0,8}(?:rejected|why (?:not|rejected)|reason|verdict)\b.* .*", re.I | re.M | re.S)
_MENTION_PATTERN = re.compile(
    rf"(?:\A|\n\n|\n *- |\. )\W{{0,4}}(?i:(?:[^.\n]{{1,60}} (?:was|were) )?{REJECTED_WORD}(?::| \W{{0,2}}\w)|"
    rf"why not \w|(?:\w+ )?(?:other options|alternatives?) |we {CONSIDERED_WORD} )"
)
# The context and the consequences tell what the software rejects, such as requests.
_KINDS_WITHOUT_REJECTIONS = ("intent", "gotchas", "one option", "comparison", "mixed", *OPTION_LIST_KINDS)


def find_rejected_options(adr: Adr) -> tuple[tuple[str, ...], str]:
    """Return a `Name: reason` item for each rejected option, and a warning if some could not be identified."""
    sections, decision = adr.outline.sections, parse_decision(adr)
    kinds, blocks = [section.kind for section in sections], list(map(_parse_section, sections))
    groups = [group for group in iter_candidate_groups(blocks) if group[1]]
    needs_list = not groups and bool(LABEL_REFERENCE_PATTERN.search(decision.text[:100]))
    for kind, block in zip(kinds, blocks, strict=True):
        if kind == "intent" and needs_list:  # `Option 2` in the decision refers to a numbered list in the context
            groups += _find_numbered_lists(block)[-1:]
    has_lists = bool(groups)
    for section, block in zip(sections, blocks, strict=True):
        texts = _iter_sentences(block) if section.kind not in _KINDS_WITHOUT_REJECTIONS else ()
        rejections = [*find_rejections(text.removeprefix(f"{section.heading}: ")) for text in texts]
        groups.append(("rejected", [(name, text) for name, text in rejections if name or not has_lists]))
    contrasts = [*find_contrast(statement, decision.text) for statement in (adr.title, *decision.statements[:1])]
    questions = merge_groups(groups) or merge_groups([("rejected", contrasts[:1])])
    # Alternatives that lead up to the decision usually include it.
    precedes_decision = "decision" in kinds and "alternatives" in kinds[: kinds.index("decision")]
    label_counts = Counter(option.label for kind, options in questions if kind == "options" for option in options)
    rejected_options, warning = [], ""
    for kind, options in questions:
        for option in options:  # if each question has its own `Option A`, a label identifies nothing
            option.label = option.label if label_counts[option.label] < 2 else ""
        is_bare_list = precedes_decision and not any(option.text.strip() for option in options)
        has_choice = kind in ("options", "implied", "comparison")
        has_choice |= kind == "alternatives" and ("comparison" in kinds or (is_bare_list and len(options) > 1))
        min_coverage = 0.3 if has_choice and decision.text else 0.6 if has_choice or precedes_decision else None
        chosen_options = set(find_chosen_options(options, decision, min_coverage))
        is_undecided = has_choice and not chosen_options
        unmarked_count = sum(not option.verdict for option in (options if is_undecided else chosen_options))
        if unmarked_count > (1 if is_undecided else len(decision.statements) or 1):
            warning = _UNCLEAR_CHOICE_WARNING
        rejected_options += [
            option for option in options if option not in chosen_options and (option.verdict or not is_undecided)
        ]
    items = tuple(_format_option(option) for option in rejected_options if not is_bare_label(option.name))
    if not (items or warning) and any(map(_mentions_options, sections)):
        warning = _UNPARSED_OPTIONS_WARNING
    return items, warning


def _parse_section(section: AdrSection) -> Block:
    blocks = parse_block_tree(section.text)
    if section.is_inline and blocks and blocks[0].form.endswith("paragraph") and blocks[0].text[-1] not in ":：":
        return Block("named paragraph", f"{section.heading}: {blocks[0].text}", blocks[1:])
    return Block("heading", section.heading, blocks)


def _find_numbered_lists(block: Block) -> list[CandidateGroup]:
    items = [child for child in block.children if child.form == "numbered item"]
    return [("options", name_blocks(items))] if items else [*_find_numbered_lists(child) for child in block.children]


def _iter_sentences(block: Block) -> Iterator[str]:
    """Yield the text of `block` and its descendants, except for headings, tables and introductions of lists."""
    if block.form not in ("heading", "table") and not block.text.endswith(":"):
        yield block.text
    for child in block.children if block.form != "table" else ():
        yield from _iter_sentences(child)


def _mentions_options(section: AdrSection) -> bool:
    if section.kind in (*OPTION_LIST_KINDS, "mixed"):
        text = re.sub(r"(?m)^\[.*\]: .*", "", section.prose_text).strip()
        return len(text) > 20 and (text.startswith("See ") or not NO_OPTION_PATTERN.match(text))
    return bool(_MENTION_PATTERN.search(f"{section.heading}\n\n{section.prose_text}"))


def _format_option(option: Option) -> str:
    """Return `Name: reason`, and the `Match:` and `In:` lines of `option`. The guard derives patterns from the name."""
    lines = option.text.split("\n")
    pattern_lines = [line.strip() for line in lines if parse_pattern_line(line)[0]]
    text = "\n".join(line for line in lines if not (parse_pattern_line(line)[0] or line.startswith("#")))
    _, drawbacks, other_text = split_benefits(text)
    text = rejection[0] if (rejection := _REJECTION_PATTERN.search(text)) else drawbacks or other_text
    items = (collapse_whitespace(item).replace("**", "") for _, item in parse_list_items(text, nested=True))
    reason = "; ".join(re.sub(r"^Bad, because |^Cons: |^`-` ", "", item) for item in items)
    reason = truncate_text(re.sub(r"(?<=[.:!?]);(?= )", "", reason), _MAX_REASON_LENGTH)
    is_prose = not option.name or SENTENCE_PATTERN.search(re.sub(r"\(.*\)", "", option.name))
    bullet = (". " if is_prose else ": ").join(filter(None, (option.name, reason)))
    if is_prose:  # it also mentions what was not rejected, so the guard must find no code span or product in its name
        bullet = bullet.replace("`", "")
        bullet = f"Another option: {bullet}" if extract_product_names(Alternative(text=bullet).name) else bullet
    return "\n".join([bullet, *pattern_lines])
