"""Build the options of each question from the candidates. MADR has each option twice: listed, and then described."""

import re
from collections.abc import Iterable

from whydone.importers.adr.markup import LINK_PATTERN
from whydone.importers.adr.option_choice import Option, extract_terms
from whydone.importers.adr.option_lists import CandidateGroup
from whydone.importers.adr.option_prose import split_name
from whydone.importers.adr.option_vocabulary import (
    CONTINUATION_PATTERN,
    OPTION_LABEL_PATTERN,
    REJECTED_NAME_PATTERN,
    find_verdict,
)
from whydone.importers.adr.polarity import has_polarity_label
from whydone.journal.sections import strip_bullet
from whydone.text import collapse_whitespace

type Question = tuple[str, list[Option]]  # the kind of a `CandidateGroup`, and its options

_MAX_OPTION_COUNT = 200  # options are compared in pairs
_PLACEHOLDER_PATTERN = re.compile(r"(?i)\W*(?:[{<][^}>]*[}>]+|\[[^]]*(?:option|alternative|name|title)[^]]*\])?")
_NAME_MARKUP_PATTERN = re.compile(r"\*\*|^__(?=.* )|(?<= \w)__$|~~|<a [^>]*>|</a>|\[\^\w+\]|^\d+[-.]\d+\. |^Option: ")


def merge_groups(groups: Iterable[CandidateGroup]) -> list[Question]:
    questions: list[Question] = []
    remaining_count = _MAX_OPTION_COUNT
    for kind, candidates in sorted(groups, key=lambda group: group[0] in ("comparison", "implied")):
        candidates = [
            pair
            for pair in candidates[:remaining_count]
            if not _PLACEHOLDER_PATTERN.fullmatch(pair[0][:200] or pair[1][:200])
        ]
        remaining_count -= len(candidates)
        new_options, matched_options = [], set()
        rivals: list[Option] = []
        for position, (name, text) in enumerate(candidates, 1):
            option = _build_option(kind, position, name, text)
            if not (match := _find_same_option(questions, kind, option, len(candidates))):
                new_options.append(option)
                continue
            first, rivals = match
            first.name = option.name if is_bare_label(first.name) else first.name
            first.text, first.verdict = f"{first.text}\n\n{option.text}", first.verdict or option.verdict
            matched_options.add(first)
        if (kind == "comparison" and questions) or (kind == "implied" and (rivals or "options" in dict(questions))):
            if new_options and len(matched_options) == len(rivals) > 0:
                rivals += new_options
                questions = [("options" if options is rivals else kind, options) for kind, options in questions]
                continue
            # A description that matches no name can be of a listed option in other words, even of the chosen one.
            kind, new_options = "rejected", [option for option in new_options if option.verdict == "rejected"]
        questions += [(kind, new_options)] if new_options else []
    return questions


def is_bare_label(name: str) -> bool:
    return bool(OPTION_LABEL_PATTERN.fullmatch(re.sub(r" (?:Assessment|Analysis|Evaluation)$", "", name)))


def _build_option(kind: str, position: int, raw_name: str, text: str) -> Option:
    name = collapse_whitespace(_NAME_MARKUP_PATTERN.sub("", LINK_PATTERN.sub(r"\1", raw_name[:1000])))
    text = text.lstrip(" .,;:：–—。→").removeprefix("- ")
    # `A vs. B` names the question, and not the option.
    if " vs" in name and (alternative := re.search(r"(?m)^\W{0,4}Alternative\W+(.+)", text)):
        name, text = split_name(alternative[1])[0], re.sub(r"(?m)^\W{0,4}Chosen.*", "", text[alternative.end() :])
    verdict = find_verdict(name, "") or ("rejected" if kind == "rejected" else find_verdict("", text))
    name = re.sub(r"^\[([^][]+)\](?:\[[^]]*\])?", r"\1", REJECTED_NAME_PATTERN.sub("", name).strip())
    label = OPTION_LABEL_PATTERN.match(name)
    first_text = strip_bullet(text.lstrip())
    is_description = has_polarity_label(first_text.partition("\n")[0])
    is_description |= first_text != text.lstrip() and bool(CONTINUATION_PATTERN.match(first_text))
    if not is_bare_label(name):
        name = name[label.end() if label else 0 :].strip(" :：–—").rstrip(" .,;。?")
    elif first_text[:1].isalpha() and not is_description:
        name, text = split_name(LINK_PATTERN.sub(r"\1", first_text))  # the first paragraph or item names the option
    return Option((label[1] or label[2]).lower() if label else str(position), name, text.lstrip(" .,;:"), verdict)


def _find_same_option(
    questions: list[Question], kind: str, option: Option, rival_count: int
) -> tuple[Option, list[Option]] | None:
    """Return the option in `questions` that `option`, from a group of `kind`, repeats, and its rivals."""
    terms, best_score, best_match = extract_terms(option.name), 0.6, None
    for other_kind, rivals in questions:
        for other in rivals:
            score = 3.0 if option.name and option.name.lower() == other.name.lower() else 0.0
            # Lists of one kind are for different questions, so their options are the same only if their names are.
            if kind != other_kind:
                other_terms = extract_terms(other.name)
                for term_count in (min(len(terms), len(other_terms)), len(terms | other_terms)):
                    score += len(terms & other_terms) / (term_count or 1) / 2
                if other.label == option.label:
                    is_reference = is_bare_label(option.name) or is_bare_label(other.name) or other.label.isalpha()
                    score += 0.7 if is_reference else 0.4 * (kind == "comparison" and len(rivals) == rival_count)
            if score > best_score:
                best_score, best_match = score, (other, rivals)
    return best_match
