"""The words with which a record labels an option, describes it, and marks it as chosen or rejected."""

import re

from whydone.importers.adr.markup import strip_markup
from whydone.importers.adr.outline import split_label
from whydone.importers.adr.polarity import has_polarity_label
from whydone.importers.adr.vocabulary import CONSIDERED_WORD, OPTION_NOUN, REJECTED_WORD, classify_heading

OPTION_WORD = (
    r"(?i:option|alternati(?:ve|va)|approach|strategy|sc[eé]nario|solution|opci[oó]n|opção|opzione|variante|вариант|"
    r"альтернатива|方?案|選択肢|オプション|选项|선택지|대안|옵션)"
)
OPTION_LABEL_PATTERN = re.compile(
    rf"{OPTION_WORD} ?#?([A-ZА-Д一二三四五]|\d\d?(?:\.\d)?[a-z]?)\b[ :：.)–—-]*|"
    r"\(?([A-ZА-Д]|[A-DА-Д]\d(?=[.:]| [–—])|\d\d?|[a-h](?=\)))(?:(?:[.):]:?| [–—-]) |：)"
)
CHOSEN_WORD = (
    r"(?:chosen|selected|accepted|adopted|preferred|recommended|gew(?:ä|ae)hlt|empfehlung|empfohlen|retenue?|choisie?|"
    r"(?:elegid|escolhid|seleccionad|adop?tad|scelt)[oa]|выбрано?|принято?|(?<![不未])(?:採用|采用|采纳)|选定|채택|"
    r"선택)"
)
_CHOSEN_NAME_PATTERN = re.compile(
    rf"(?:[(\[（]|[–—:,-] |^)(?:the )?(?:{CHOSEN_WORD}|this (?:adr|decision|proposal|rfc))(?: option| approach|案)?\b"
    "(?! [a-z])(?!['’])|[✅✔✓]",
    re.I,
)
_CHOSEN_TEXT_PATTERN = re.compile(
    rf"(?:^|[.|:→←–—] |[(。：])\W{{0,4}}(?:{CHOSEN_WORD}(?: option| approach)?(?:\W*$|[.,:;)。]| [–—|-]| because)"
    r"|this is (?:the (?:chosen|selected)|what we (?:chose|do)))",
    re.I | re.MULTILINE,
)
REJECTED_NAME_PATTERN = re.compile(
    rf"^\W?rejected\W+|^why not |❌| ?(?:[(\[（]|[–—:-] ){REJECTED_WORD}\W{{0,4}}$", re.I
)
_REJECTED_TEXT_PATTERN = re.compile(rf"(?:^|[.:→–—] |[。(])\W{{0,6}}(?:why )?{REJECTED_WORD}\b", re.I | re.MULTILINE)
LEAD_IN_PATTERN = re.compile(
    r"(?i)(?:(?:an|one|another|the|a)(?: \w+)? )?(?:alternative|option)(?: \w+ed| solution| approach)? (?:is|was|"
    r"(?:would|might|could) be)(?: to)? |alternative: "
)
SENTENCE_PATTERN = re.compile(
    r"(?i)^it\b|(?<![\w-])(?:we|I(?= )|they|there|is|are|was|were|has|would|will|could|might|should|can|cannot|does)\b"
)
CONTINUATION_PATTERN = re.compile(
    r"(?i)(?:th(?:is|at|ese|ere|erefore|us)|it|they|however|but|despite|although|while|finally|also|so|as|if|in|on|for|"
    r"note|overall|both|neither|all|none|unfortunately|given|since|because|das|dies\w*|es|cela|il|elle|esto|isso|это|"
    r"\w+ed (?:as|on|for|because|in|to)|"
    r"we (?:decided|chose|rejected|believe|think|feel)|the (?:propos\w+|chosen|selected)|"
    r"(?:the|one|an?|another)(?: \w+)? (?:benefit|advantage|downside|drawback|disadvantage|problem|reason|risk)s?)\b"
)
NO_OPTION_PATTERN = re.compile(
    r"\W*(?:None|No |N/A|TBD|TODO|See |Same as |(?:The|This) (?:proposed|chosen|selected|proposal|RFC)\b|"
    r"(?:There(?:['’]s| are| is| were)?(?: \w+)?|(?:I|We) (?:can|have|do|did)) ?(?:no|n['’]t))"
)
ALTERNATIVE_CUE_PATTERN = re.compile(
    r"(?i)(?:keeping|not \w+ing) |[^.]{0,100}\b(?:(?<!this )alternative(?:ly|s(?! were))?|(?<!\w )instead|status quo|"
    r"(?:an)?other (?:option|approach|way|design)|could(?! not)|might (?:also|be)|would be possible|do(?:ing)? nothing|"
    r"we (?:also )?considered)\b"
)
OPTIONS_CUE_PATTERN = re.compile(rf"\b(?:alternatives?|options|approaches|{CONSIDERED_WORD})\b")
REASONS_PATTERN = re.compile("because|reason|advantage|benefit|drawback|downside|problem|issue|criteri|example")
LIST_LEAD_IN_PATTERN = re.compile(
    rf"(?=.*\b{OPTION_NOUN})(?:(?P<rejected>.*\b{REJECTED_WORD}(?: {OPTION_NOUN})?\W*$)|(?P<implied>.*\b(?:"
    rf"{CONSIDERED_WORD}|(?:two|three|four|five|[2-5])(?: \w+)? (?:options|alternatives|approaches)|"
    r"alternative.* are(?=:$))\b))"
)
OPTION_TABLE_PATTERN = re.compile(rf"(?!Scenario)(?:\w+ )?{OPTION_WORD}s?(?: \w+)? \| ")  # scenarios are test cases
# RFC templates have these as prompts, and authors write their answers below them.
TEMPLATE_QUESTION_PATTERN = re.compile(r"\W*(?:What (?:other \w+|is the impact)|Why is this)\b[^?.]*\?\W*$")
_ATTRIBUTE_PATTERN = re.compile(
    rf"(?:(?:why |reasons? for )?(?:{REJECTED_WORD}|{CHOSEN_WORD}|rejection|not)(?: because| approach| option|"
    rf" reason)?|"
    r"descri\w+|beschreibung|verdict|assessment|analysis|evaluation|comparison.*|conclusions?|examples?|"
    r"notes?(?: \d.*)?|result|"
    r"details|additional|misc\w*|references|option (?:variants|overview)|(?:open|unresolved) questions|alternative|"
    r"implementation|prior arts?|decision .*|summary .*|why is this .*|what is the impact .*)",
    re.I,
)


def find_verdict(name: str, text: str) -> str:
    """Return "chosen" or "rejected" if the `name` or else the `text` of an option marks it so, or ""."""
    name, text = strip_markup(name), strip_markup(text)
    if REJECTED_NAME_PATTERN.search(name) or (
        _REJECTED_TEXT_PATTERN.search(text) and not _CHOSEN_NAME_PATTERN.search(name)
    ):
        return "rejected"
    return "chosen" if _CHOSEN_NAME_PATTERN.search(name) or _CHOSEN_TEXT_PATTERN.search(text) else ""


def has_option_label(text: str) -> bool:
    label = OPTION_LABEL_PATTERN.match(text.lstrip("*_"))
    return bool((label and label[1]) or text.startswith("Option: ")) and not re.match(r"(?i)\W*(?:sc[eé]n|strat)", text)


def parse_rejected_name(heading: str) -> str:
    """Return the option that `heading` names, as `Rejected: Redis` and `Why not Redis?` do, or ""."""
    parts = re.split(r"(?i):|^[\W\d]*why not(?= (?!chosen|selected|adopted|the (?:other|alt))\S)", heading, maxsplit=1)
    return "".join(parts[1:]).strip()


def is_attribute(text: str) -> bool:
    """Return whether `text` is, or starts with, a label that describes an option: `Pros`, `Verdict: too slow`."""
    label = (split_label(text[:200])[0] or text[:200]).strip("*_:：. ")
    is_section = classify_heading(label) in ("intent", "changed", "decision", "why", "gotchas", "header", "status")
    return is_section or has_polarity_label(text) or bool(_ATTRIBUTE_PATTERN.fullmatch(label))
