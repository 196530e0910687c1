"""Tell which blocks in a list of options, of any form, are options, which describe one, and which are questions."""

import re
from collections import Counter
from collections.abc import Iterator

from whydone.importers.adr import option_vocabulary as words
from whydone.importers.adr.blocks import Block
from whydone.importers.adr.option_prose import NamedText, split_name, split_paragraph, split_question
from whydone.importers.adr.outline import split_label
from whydone.importers.adr.polarity import has_polarity_label
from whydone.importers.adr.vocabulary import OPTION_LIST_KINDS, REJECTED_WORD, classify_heading
from whydone.journal.body import is_empty_placeholder

# The kind is one of `OPTION_LIST_KINDS`, "mixed", "comparison" for descriptions of options that may be listed already,
# or "implied" for options that no heading introduces.
type CandidateGroup = tuple[str, list[NamedText]]


def iter_listed_groups(blocks: list[Block], kind: str) -> Iterator[CandidateGroup]:
    """Yield the options of each question in `blocks`, which are below a heading or a label of `kind`."""
    runs = _list_runs(blocks, kind)
    paragraphs = [*run for run in runs if run[0].form == "paragraph"]
    topics = dict.fromkeys([*_find_topics(run, kind) for run in runs if run[0].form != "paragraph"])
    runs = [[block for block in run if block not in topics] for run in runs if run[0].form != "paragraph"]
    runs = [run for run in runs if run and (kind != "comparison" or "item" not in run[0].form or run[0].children)]
    # The options are the subsections if there are any, and else the blocks of the first form. Others can describe them.
    forms = [run[0].form.split()[-1] for run in runs]
    has_headings = "heading" in forms or (kind == "options" and any(topic.form == "heading" for topic in topics))
    for run, form in zip(runs, forms, strict=True):
        options = [block for block in run if kind != "mixed" or _is_alternative(block)]
        candidates = name_blocks(options)
        questions = [split_question(text) for _, text in candidates if form in ("item", "paragraph")]
        if form != ("heading" if has_headings else forms[0]):
            yield "comparison", candidates
        elif kind != "rejected" and 2 * sum(map(bool, questions)) > len(options) > (kind != "options"):
            yield from (("options", rivals) for rivals in questions)
        elif len(options) == 1 and run[0].form in ("named paragraph", "numbered item") and not options[0].children:
            yield kind, split_paragraph(options[0].text)
        else:
            yield kind, candidates
    if runs or topics:
        paragraphs = [block for block in paragraphs if kind != "options" and words.LEAD_IN_PATTERN.match(block.text)]
    yield kind, _name_paragraphs(paragraphs, kind) if kind != "comparison" else []
    for topic in topics:
        topic_kind = "options" if " vs" in topic.text else classify_heading(topic.text)
        topic_kind = "alternatives" if words.TEMPLATE_QUESTION_PATTERN.match(topic.text) else topic_kind
        has_own_kind = topic_kind in OPTION_LIST_KINDS and kind != "rejected"
        yield from iter_listed_groups(topic.children, topic_kind if has_own_kind else kind)


def classify_lead_in(block: Block) -> str:
    """Return "rejected" or "implied" if the last sentence or the column labels of `block` introduce options, or ""."""
    if block.form == "table" and words.OPTION_TABLE_PATTERN.match(block.text):
        verdicts = (words.find_verdict(*row) for row in name_blocks(block.children))
        is_comparison = any(verdicts) or any(map(has_polarity_label, block.text.split(" | ")))
        return "rejected" if re.search(rf"(?i){REJECTED_WORD}|why not", block.text) else "implied" * is_comparison
    has_list = block.children and block.form not in ("heading", "table")
    match = words.LIST_LEAD_IN_PATTERN.match(block.last_sentence) if has_list else None
    return (match and match.lastgroup) or ""


def name_blocks(blocks: list[Block]) -> list[NamedText]:
    bold_rows = [block for block in blocks if block.form == "row" and re.match(r"(?:\w\. )?\*\*", block.text)]
    pairs = [(block.text, "") if block.form in ("heading", "row") else split_name(block.text) for block in blocks]
    name_counts = Counter(name for name, _ in pairs)
    options = []
    for block, (name, text) in zip(blocks, pairs, strict=True):
        if name and name_counts[name] > 1:  # `Cache: Redis` and `Cache: a table`
            name, text = name + text, ""
        has_bold_cell = block.form == "row" and re.fullmatch(r"- \*\*(?:(?!\*\*).){40,}\*\*", block.description)
        if has_bold_cell or (bold_rows == [block] != blocks):  # emphasis marks the chosen row
            text = "Chosen."
        options.append((name, f"{text}\n{block.description}"))
    return options


def _list_runs(blocks: list[Block], kind: str) -> list[list[Block]]:
    """Return `blocks` by form, and the lists that their paragraphs only introduce, without attributes of options."""
    runs: dict[tuple[Block | None, str], list[Block]] = {}
    stack: list[tuple[Block | None, Block]] = [(None, block) for block in reversed(blocks)]
    while stack:
        parent, block = stack.pop()
        has_list = block.form == "paragraph" and block.children
        label, value = split_label(block.text) if has_list else ("", "")
        list_kind = has_list and (classify_heading(label * (not value)) or classify_lead_in(block))
        if list_kind in ("rejected", "alternatives") or (list_kind, kind) == ("implied", "mixed"):
            heading = "Rejected" if list_kind == "rejected" else "Alternatives"
            runs[block, "heading"] = [Block("heading", heading, block.children)]
        elif block.form == "table" or (has_list and _is_introduction(block, kind)):
            stack += ((block, child) for child in reversed(block.children))
        elif "item" in block.form and re.match(rf"(?i)\*\*{words.CHOSEN_WORD}\.\*\* \w|alternative: ", block.text):
            runs.setdefault((parent, block.form), []).append(block)  # a mark before the name is not an attribute
        elif not (is_empty_placeholder(block.text) or words.is_attribute(block.text)):
            runs.setdefault((parent, block.form), []).append(block)
    return list(runs.values())


def _is_introduction(paragraph: Block, kind: str) -> bool:
    """Return whether the list below `paragraph` is of options, rather than about the option in `paragraph`."""
    first_child, sentence = paragraph.children[0], paragraph.last_sentence
    if words.is_attribute(paragraph.text) or has_polarity_label(first_child.text):
        return False
    is_list = kind == "options" or first_child.form == "table" or first_child.text.startswith("**")
    is_list |= sentence.endswith(":") and not words.ALTERNATIVE_CUE_PATTERN.match(paragraph.text)
    return bool(words.OPTIONS_CUE_PATTERN.search(sentence)) or (is_list and not words.REASONS_PATTERN.search(sentence))


def _find_topics(siblings: list[Block], kind: str) -> list[Block]:
    """Return those of `siblings` that are questions with options of their own."""
    member_lists = [[*run for run in _list_runs(block.children, "options")] for block in siblings]
    # The attributes of options repeat, in any language, and their names do not.
    name_counts = Counter(split_name(member.text)[0] for members in member_lists for member in members)
    topics, named_lists = [], []
    for block, members in zip(siblings, member_lists, strict=True):
        if words.has_option_label(block.text) or block.polarity_label_count or "*Alternative:" in block.description:
            continue
        options = [member for member in members if member.form != "paragraph"]
        options = [
            option for option in options if name_counts[split_name(option.text)[0]] == 1 or _is_option(option, 1)
        ]
        is_title = block.form == "heading" or not split_name(block.text)[1].strip(" :")
        is_question = re.search(r" vs\.? |^\W*(?:How|Where|Which|What) ", block.text) and block.form == "heading"
        is_enumeration = kind == "options" and block.form != "heading" and options and "numbered" in options[0].form
        if (
            words.TEMPLATE_QUESTION_PATTERN.match(block.text)
            or (block.form == "heading" and block.text.startswith("Alternatives "))
            or (
                is_title
                and classify_heading(block.text) in OPTION_LIST_KINDS
                and not words.parse_rejected_name(block.text)
            )
            or any(child.form == "table" and words.OPTION_TABLE_PATTERN.match(child.text) for child in block.children)
            or (is_title and options and (is_question or is_enumeration))
            or any(_is_option(option, len(options)) for option in options)
        ):
            topics.append(block)
        elif is_title and options and all(option.text.startswith("**") or option.form == "row" for option in options):
            named_lists.append(block)
    return topics and topics + named_lists  # the siblings of a question are questions too


def _is_option(block: Block, sibling_count: int) -> bool:
    """Return whether `block` has a label, or else rivals and a verdict or pros and cons."""
    if words.has_option_label(block.text) or (sibling_count < 2 and block.form != "heading"):
        return words.has_option_label(block.text)
    is_reason = re.match(rf"(?i)\W*(?:{REJECTED_WORD}|why)", block.text)
    return block.polarity_label_count > 1 or bool(words.find_verdict(*name_blocks([block])[0]) and not is_reason)


def _is_alternative(block: Block) -> bool:
    """Return whether `block`, in a section that also has other reasoning, is an option."""
    name, text = split_name(block.text)
    is_named = block.form in ("heading", "row") or block.text.startswith("**")
    is_named |= "item" in block.form and text.startswith((":", "：")) and not words.SENTENCE_PATTERN.search(name)
    return bool(is_named or words.ALTERNATIVE_CUE_PATTERN.match(block.text)) and not re.match(r"\W*Why (?!not)", name)


def _name_paragraphs(paragraphs: list[Block], kind: str) -> list[NamedText]:
    """Return an option for each of `paragraphs` that does not continue the previous one."""
    options: list[NamedText] = []
    for block in paragraphs:
        is_option = _is_alternative(block)
        is_comment = kind == "mixed" or (len(paragraphs) > 1 and words.CONTINUATION_PATTERN.match(block.text))
        if is_comment and not is_option:
            options[-1:] = [(name, f"{text[:1000]}\n\n{block.text}") for name, text in options[-1:]]
        elif not words.NO_OPTION_PATTERN.match(block.text):
            pairs = split_paragraph(block.text, is_name_list=kind == "options")
            if len(paragraphs) > 1 and not all(text for _, text in pairs):  # a series in a sentence is one option
                pairs = [split_name(block.text)]
            if kind != "options" and len(pairs) == 1 and pairs[0][0].count(" ") > 2 and pairs[0][1][:1] in ".;,":
                pairs = [("", "".join(pairs[0]))]  # a sentence, and not a name before a reason
            options += [(name, f"{text}\n{block.description}") for name, text in pairs]
    return options
