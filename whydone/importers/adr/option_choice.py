"""Identify which of an ADR's options it chose. In doubt an option counts as chosen, so it is never enforced."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from whydone.guard.option_names import is_mentioned
from whydone.importers.adr.markup import strip_markup, unwrap_lines
from whydone.importers.adr.metadata import Adr
from whydone.importers.adr.option_vocabulary import CHOSEN_WORD, OPTION_WORD
from whydone.importers.adr.vocabulary import NEGATION_PATTERN, UNDECIDED_PATTERN
from whydone.journal.sections import parse_list_items, strip_bullet

_CHOICE_PATTERN = re.compile(
    r"(?:chosen (?:option|alternative|solution)s?|selected option|we (?:have )?(?:chose|choose|chosen|selected)|"
    r"\Awe (?:have )?decided (?:to|on)|\A(?:choose|chosen)|options were chosen|gewählte option|option (?:choisie|"
    r"retenue)|"
    r"opción elegida|opção escolhida|выбран(?:ный вариант)?|\A(?:採用|采用|채택)(?=[:：]))\b"
    r"(?:(?P<list>\W{0,3}(?:\n+ *(?:-|\d\.) .*(?:\n+ +.*)*)+)|\W{0,6}(?P<text>(?:.|\n(?=[\x22“])){1,400}))",
    re.IGNORECASE,
)
_REASON_PATTERN = re.compile(
    r"\b(?:because|since|weil|car|parce que|porque|pois|perché|потому что|так как|as(?= (?:option|it|this)\b))\b|"
    r"(?<!e\.g)(?<!i\.e)\.(?:\s|$)|。|\n"
)
# A clause that names what was not chosen.
_CONTRAST_PATTERN = re.compile(
    r"(?i)\b(?:not?|never|over(?! an? )|instead of|rather than|than|without|(?:away|mov\w+|migrat\w+|switch\w*) from|"
    r"replac\w+|"
    r"reject\w+|remov\w+|drop|stop|deprecat\w+|vs|statt|nicht|kein\w*|ohne|pas de|jamais|nunca|sans|plutôt que|"
    r"au lieu d\w|en (?:lugar|vez) de|em vez de|não|sem|sin|"
    r"вместо|не|без)\b(?:(?! (?:to|with|by|and use) )[^,;:.()\n])*"
)
_TRIAL_PATTERN = re.compile(
    r"(?i)\b(?:we|i)(?: have| first)? (?:tried|considered|evaluated|compared|looked at|rejected)\b[^.]*\.\s*"
)
_NO_CHOICE_PATTERN = re.compile(
    rf"{UNDECIDED_PATTERN.pattern}|\W*(?:none\b|rejected in |(?:title of )?option 1[\]}}]\W*$)"
)
_LABEL = r"(?:\d\.\d|\d[a-h]|[A-ZА-Д一二三四五\d])(?![A-Za-z\dа-я])"
LABEL_REFERENCE_PATTERN = re.compile(rf"{OPTION_WORD}s? ?#?((?:{_LABEL}(?:, | and | \+ | & )?)+)")
# A statement that names options by nothing but their labels: `(b)`, `Adopt C, with…`, `1 and 3`.
_BARE_LABELS_PATTERN = re.compile(
    r"(?:[A-Z][a-z]+ (?=\D))?(\([a-z\d]\)|[A-H\d](?:(?:, | and | [&+] )[A-H\d]\b)*(?=[,:)]|$| [–—(]))"
)
_RECOMMENDATION_PATTERN = re.compile(
    rf"(?i:\b(?:{CHOSEN_WORD}|recommend\w*|cho+se|(?:go|going|went|"
    rf"proceed) with)(?: is)?\W{{1,6}}){OPTION_WORD} {_LABEL}|"
    rf"{OPTION_WORD} {_LABEL}\W* (?:is|was) (?:the )?{CHOSEN_WORD}"
)
_STOP_WORDS = frozenset(
    """
    a adopt an and as be by continue for from in is it its keep migrate move of on or our switch that the to use using
    via we will with con de del der des die das do du el em en et la le les los para por pour un una und une um uma
    для
    """.split()  # noqa: SIM905
)


@dataclass(eq=False)
class Option:
    label: str  # "b" for `Option B`, else its position
    name: str  # empty for prose
    text: str
    verdict: str  # "chosen" or "rejected" if the option is marked so, else ""


@dataclass(frozen=True)
class Decision:
    statements: list[str]  # each names a chosen option
    is_explicit: bool  # a phrase such as `Chosen option:` introduces the `statements`
    title: str
    text: str
    recommendation: str  # from any section: `we recommend Option B`


def parse_decision(adr: Adr) -> Decision:
    """Parse the decision of `adr`, or else its summary. The result is empty if it says that nothing was chosen."""
    sections = adr.outline.sections
    kind = "decision" if any(section.kind == "decision" for section in sections) else "changed"
    texts = (
        f"{section.heading.partition(':')[2]}\n{section.prose_text}" for section in sections if section.kind == kind
    )
    text = unwrap_lines("\n".join(strip_markup(re.sub(r"(?m)^\[.*\]: .*", "", text).strip()) for text in texts))
    phrases = list(_CHOICE_PATTERN.finditer(text))[:20]
    choices = [
        *([item for _, item in parse_list_items(match["list"])] if match["list"] else [match["text"]])
        # After MADR's `Chosen option`, `we chose` explains the choice.
        for match in [match for match in phrases if match[0].lower().startswith("chosen option")] or phrases
    ]
    if any(map(_NO_CHOICE_PATTERN.match, choices or [strip_bullet(text)])):
        return Decision([], False, "", "", "")
    text = text if choices else _TRIAL_PATTERN.sub("", text)
    # Without a phrase that announces the choice, the first sentence states it, or that of each item.
    is_list = strip_bullet(text) != text
    text = text[:300].replace("\n", " ") + text[300:] if re.match(r"[^.\n]*:\n|\|", text) else text  # a list or table
    statements = []
    for choice in choices or ([item for _, item in parse_list_items(text)] if is_list else [text]):
        quotations = re.findall(r'(?:^|["“])([^"“”]+)["”](?:[^"“]*(?=["“]))?', choice) if choices else []
        statements += quotations or [_REASON_PATTERN.split(choice)[0]]
    recommendations = [*_RECOMMENDATION_PATTERN.findall(section.prose_text) for section in sections]
    return Decision(statements[:20], bool(choices), adr.title, text[:2000], "".join(recommendations[-1:]))


def find_chosen_options(options: list[Option], decision: Decision, min_coverage: float | None) -> list[Option]:
    """Return those of the rival `options` that are marked as chosen, or else that `decision` refers to.

    A reference is a label, a name, or at least `min_coverage` of the terms of a name, unless that is None.
    """
    open_options = [option for option in options if option.name and option.verdict != "rejected"]
    statements = decision.statements[: None if decision.is_explicit or min_coverage else 1]
    chosen_options = [option for option in options if option.verdict == "chosen"]
    chosen_options += (option for statement in statements for option in _match_labels(open_options, statement))
    if chosen_options or not open_options:
        return chosen_options + [option for option in open_options if option.name in statements]
    if min_coverage is None:
        text = _CONTRAST_PATTERN.sub("", "\n".join([*statements, decision.title]))
        return [option for option in open_options if is_mentioned(re.sub(r" \([^()]*\)$", "", option.name), text)]
    if not decision.is_explicit and (matches := _match_labels(open_options, decision.recommendation)):
        return matches
    for statement in statements if decision.is_explicit else [" ; ".join(statements)]:
        chosen_options += _match_terms(open_options, statement, decision, min_coverage)
    return chosen_options or _match_labels(open_options, decision.text)


def _match_labels(options: list[Option], statement: str) -> list[Option]:
    affirmation = _CONTRAST_PATTERN.sub("", statement)
    labels = [
        *re.findall(_LABEL, match[1])
        for match in list(LABEL_REFERENCE_PATTERN.finditer(affirmation))[: 1 if len(statement) > 400 else None]
        if not NEGATION_PATTERN.search(affirmation, max(0, match.start() - 30), match.start())
    ]
    if bare_labels := _BARE_LABELS_PATTERN.match(affirmation.strip()):
        labels += re.findall(r"\b\w\b", bare_labels[1])
    labels += [label[0] for label in labels if re.fullmatch(r"\d[a-h]", label)]  # `3a` is a variant of `3`
    return [option for option in options if option.label in map(str.lower, labels)]


def _match_terms(options: list[Option], statement: str, decision: Decision, min_coverage: float) -> list[Option]:
    """Return the one of `options` whose name is the closest to `statement`, and those that are about as close."""
    heads = [re.split(r"(?<=\S)(?:, | ?[(（])", option.name)[0] for option in options]
    key = re.sub(r"\W", "", statement.lower())  # any spelling: `OneFlow` for `One Flow`
    for names in ([option.name for option in options], heads):
        if indexes := [index for index, name in enumerate(names) if key == re.sub(r"\W", "", name.lower())]:
            return [options[index] for index in indexes]
    term_sets, statement_terms = [extract_terms(option.name) for option in options], extract_terms(statement)
    matches = [option for option, terms in zip(options, term_sets, strict=True) if statement_terms <= terms]
    if statement_terms and len(matches) == 1:
        return matches
    sources = (decision.text, 0.2), (decision.text[:200], 0.35), (decision.title, 0.5 if decision.is_explicit else 0.8)
    evidence = {term: weight for text, weight in (*sources, (statement, 1)) for term in extract_terms(text)}
    term_counts = Counter(term for terms in term_sets for term in terms)

    def compute_match(terms: set[str], index: int) -> tuple[float, float]:
        """Return a score for `terms` of the name at `index`, and the fraction of them that has evidence."""
        results = []
        for variant in (terms, terms & extract_terms(heads[index])):  # a remark counts only if it is evidence
            weight = sum(evidence.get(term, 0) / term_counts[term] for term in variant)  # a shared term says less
            coverage = weight / (sum(1 / term_counts[term] for term in variant) or 1)
            results.append((weight * coverage, coverage))
        return max(results)

    best_index = max(range(len(options)), key=lambda index: compute_match(term_sets[index], index))
    best_terms = term_sets[best_index]
    if sum(evidence.get(term, 0) >= 0.5 for term in best_terms) < 2:  # one word of a long name can be a coincidence
        min_coverage = max(min_coverage, 0.5)
    elif decision.is_explicit:  # such a statement often abbreviates the name
        min_coverage /= 2
    if compute_match(best_terms, best_index)[1] < min_coverage:
        return []
    matches = [options[best_index]]
    for index, terms in enumerate(term_sets):
        # Only the terms in which two names differ tell them apart.
        score, coverage = compute_match(terms - best_terms, index)
        best_score, best_coverage = compute_match(best_terms - terms, best_index)
        is_close = coverage > 0.9 or score > 0.6 * (best_score or 0.5) if terms - best_terms else best_coverage < 0.5
        first_words = [text.lower().split()[:1] for text in (statement, heads[index], heads[best_index])]
        is_close |= first_words[0] == first_words[1] != first_words[2] and decision.is_explicit
        matches += [options[index]] if is_close and index != best_index else []
    return matches if len(matches) < len(options) or len(options) == 1 else []


@lru_cache(maxsize=512)  # the names of options are compared in pairs; callers must not modify the result
def extract_terms(text: str) -> set[str]:
    """Return the prefixes of the words in `text`, and the character pairs of a script that has no spaces.

    A term in a negated clause starts with `!`.
    """
    terms = set(re.findall(r"(?=([ァ-ー一-鿿가-힣][ぁ-ー一-鿿가-힣]))", text))
    for prefix, part in (("", _CONTRAST_PATTERN.sub(" ", text)), ("!", " ".join(_CONTRAST_PATTERN.findall(text)))):
        words = re.findall(r"\d+(?:\.\d+)*|[^\W\d_ぁ-ー一-鿿가-힣]{2,}", part.lower())
        terms |= {prefix + word.removesuffix("s")[:5] for word in words if word not in _STOP_WORDS}
    return terms
