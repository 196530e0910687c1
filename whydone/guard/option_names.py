"""Read the products that a rejected option names, and whether other prose chooses that option."""

import re

from whydone.guard.words import normalize_code, split_words
from whydone.journal.alternatives import find_code_spans

_MAX_NAME_WORD_COUNT = 3
_NAME_PREFIX = (
    r"(?i)^(?:(?:a|an|the|plain|just|full|raw|use|using|keep|keeping|"
    r"adopt|adopting|we|also|considered|tried|evaluated|looked at|"
    r"(?:migrat|switch|mov|go|stay|stick|continu)\w*\s+(?:to|with|on|using))\s+)+"
)
_NAME_QUALIFIER = r"(?i)\s+(?:with|without|for|on|in|via|as|at|to|from|plus|everywhere|instead|only|alone|\+)(?:\s|$)"
_PRODUCT_SENTENCE = r"([A-Z][\w.]*+) (?:[a-z]++(?<=[^s]s|ed)(?: [a-z]|$))"  # "Koin reads more pleasantly"
# Words that name a kind of approach rather than a product.
_GENERIC_WORDS = frozenset(
    """
    all another api app application approach both build client cloud code config core custom data database default do
    everything file files framework http hybrid library local manual native new no none not nothing option other our own
    self server service services shared simple something static status test tests tool utils web
    """.split()  # noqa: SIM905
)
# A name that starts with one of these is an instruction, not a product: "Leave sessions in memory".
_IMPERATIVE_VERBS = frozenset(
    """
    add allow block cache call check copy create delete disable drop embed enable expose fetch generate handle hardcode
    ignore inline leave let list load log make merge move pass pin poll publish push put read reject remove rename
    replace require retry return rewrite run save send set share ship skip split store sync track validate wrap write
    """.split()  # noqa: SIM905
)
_EXAMPLE_NAMES = r"(?:\(|\b(?:such as|like|via|e\.g\.,?) )([A-Z][\w.]*+(?:(?:, |, or | or |/)[A-Z][\w.]*+)*+)(?:\)|$)"
_NEGATION = (
    r"\b(?:not|no|never|without|instead of|rather than|over|from|than|unlike|versus|vs|except|"
    r"(?:replac|drop|remov|reject|avoid|ban|forbid|deprecat|retir|stop)\w*)\b"
)
_REVERSAL = r"\b(?:replac\w+ .{1,80}? (?:with|by)|(?:switch|mov|migrat)\w* (?:from .{1,80}? )?to|no longer \w+)\b"
_ADOPTION_VERB = (
    r"\b(?:us(?:e|es|ed|ing)|(?:adopt|allow|accept|permit|introduc|enabl|rais)\w*|add\w?|cho+se|sets?|now)\b"
)


def extract_product_names(name: str) -> list[str]:
    """Return the products in an option's `name`: "Elasticsearch or OpenSearch", "A queue such as Celery"."""
    # Indexing calls this for every bullet, so skip the expressions that cannot match.
    name = re.sub(r"\[([^\[\]]*+)\]\([^()]*+\)", r"\1", name) if "](" in name else name
    examples = [] if name[1:].islower() else re.findall(_EXAMPLE_NAMES, name)
    name = re.sub(r"(?<!\S)\([^()`]*+\)", "", name) if "(" in name else name
    subject = re.split(_NAME_QUALIFIER, re.sub(_NAME_PREFIX, "", name), maxsplit=1)[0]
    if sentence := re.match(_PRODUCT_SENTENCE, subject):
        subject = sentence[1]
    product_names = []
    for candidate in re.split(r"(?:,|\bor\b|\band\b|/)(?![^`]*`(?:\s|$|,))|,? or ", ", ".join([subject, *examples])):
        words = re.sub(r" v?\d[\d.]*$", "", candidate.strip()).split()
        if candidate.strip().startswith("`"):
            product_names += find_code_spans(candidate)[:1]
        elif (
            0 < len(words) <= _MAX_NAME_WORD_COUNT
            and "`" not in candidate
            and _GENERIC_WORDS.isdisjoint(split_words(words[0])[:1])
            and words[0].lower() not in _IMPERATIVE_VERBS
            and not re.fullmatch(r"\w{4,}ing|\w{3,}ed", words[0])
            and all(not word.isalpha() or not word.islower() for word in words[1:])
        ):
            product_names.append(" ".join(words))
    return product_names


def is_mentioned(option: str, text: str) -> bool:
    """Whether a sentence of `text` names `option` with no negation before it: "Use X", but not "Use Y instead of X"."""
    return any(not re.search(_NEGATION, before) for before, _ in _find_mentions(option, text))


def is_chosen(option: str, title: str, text: str) -> bool:
    """Whether `title` or a sentence of `text` chooses `option`. A mere mention, or a renewed rejection, does not."""
    return any(
        (
            re.search(_ADOPTION_VERB, before)
            or re.match(r" ?(?:is|are) (?:now )?(?:allowed|accepted|adopted|used)", after)
        )
        and not re.search(_NEGATION, before)
        and not re.search(r"\b(?:rejected|banned|forbidden)\b", after)
        for before, after in _find_mentions(option, f"{_imply_adoption(option, title)}\n{text}")
    )


def _imply_adoption(option: str, title: str) -> str:
    """A title that starts with the option chooses it: "Celery for exports"."""
    return f"Use {title}" if normalize_code(title).startswith(normalize_code(option)) else title


def _find_mentions(option: str, text: str) -> list[tuple[str, str]]:
    """Return the normalized text before and after each mention of `option`, within its sentence."""
    mentions = []
    for sentence in re.split(r"[.;:]\s|\n|,?\s(?:but|so)\s", text.replace("n't", " not")):
        before, mention, after = normalize_code(sentence).partition(normalize_code(option))
        if mention:
            mentions.append((re.sub(_REVERSAL, "use", before[-400:]), after))
    return mentions
