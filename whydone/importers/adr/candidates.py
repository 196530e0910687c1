"""Find where a record lists options: below a heading, label or sentence that says so, or implied by their form."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from whydone.importers.adr.blocks import Block
from whydone.importers.adr.option_lists import CandidateGroup, classify_lead_in, iter_listed_groups, name_blocks
from whydone.importers.adr.option_prose import split_paragraph
from whydone.importers.adr.option_vocabulary import find_verdict, has_option_label, is_attribute, parse_rejected_name
from whydone.importers.adr.outline import split_label
from whydone.importers.adr.vocabulary import OPTION_LIST_KINDS, REJECTED_WORD, classify_heading


def iter_candidate_groups(blocks: list[Block], section_kind: str | None = None) -> Iterator[CandidateGroup]:
    """Yield the groups of options in `blocks`, which are the sections of a record if `section_kind` is None."""
    implied_blocks = [*_find_implied_options(list(run)) for _, run in groupby(blocks, lambda block: block.form)]
    if implied_blocks and section_kind != "gotchas":
        yield "implied", name_blocks(implied_blocks)
    excluded_blocks = set(implied_blocks)
    for block in (block for block in blocks if block not in excluded_blocks):
        label, value = (block.text, "") if block.form == "heading" else split_label(block.text)
        # `Alternative:` introduces a rejected option, and not a section about one option.
        kind = classify_heading(re.sub(r"(?i)^alternativ([ea])(?=\W*$| \()", r"alternativ\1s", label))
        if kind == "rejected" and (name := parse_rejected_name(label)) and not name.count("`") % 2:
            yield kind, [(name, value or block.description)]
        elif block.form == "heading" and kind in (*OPTION_LIST_KINDS, "mixed", "comparison"):
            yield from iter_listed_groups(block.children, kind)
        elif kind in OPTION_LIST_KINDS and value and not re.search(r"[:：]\W*$|^(?::|because |as |for )", value):
            if kind != "options" or section_kind in (None, "header", "intent"):  # elsewhere, options are settings
                yield kind, split_paragraph(value, is_name_list=kind == "options")
        elif kind in OPTION_LIST_KINDS and not value:
            yield from iter_listed_groups(block.children, kind.replace("options", "implied"))
        elif (list_kind := classify_lead_in(block)) and (list_kind == "rejected" or section_kind != "decision"):
            items = takewhile(lambda child: child.form != "paragraph", block.children)
            yield from iter_listed_groups(list(items), list_kind)
        elif block.form != "table":
            yield from iter_candidate_groups(block.children, kind if section_kind is None else section_kind)


def _find_implied_options(siblings: list[Block]) -> list[Block]:
    """Return those of `siblings` that are options by their labels, their pros and cons, or their verdicts."""
    if len(siblings) < 2 or siblings[0].form in ("paragraph", "table"):
        return []
    if len(options := [block for block in siblings if has_option_label(block.text)]) > 1:
        return options
    if siblings[0].form == "heading":
        siblings = [block for block in siblings if not classify_heading(block.text)]
        options = [block for block in siblings if block.polarity_label_count > 1]
        return options if options[1:] else [block for block in siblings if find_verdict(block.text, "") == "rejected"]
    if not any(re.search(REJECTED_WORD, f"{block.text} {block.description}".lower()) for block in siblings):
        return []
    # Software rejects input too, so a rejection implies an option only beside a choice.
    options = [block for block in siblings if not is_attribute(block.text)]
    verdicts = [find_verdict(name.strip("✅✔✓"), text) for name, text in name_blocks(options)]
    return options if verdicts.count("chosen") == 1 and all(verdicts) else []
