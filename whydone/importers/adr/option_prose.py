"""Find the names of options in running text: at the start of an item, in a paragraph, or in a rejecting sentence."""

import re
from itertools import pairwise

from whydone.importers.adr import option_vocabulary as words
from whydone.importers.adr.markup import LINK_PATTERN
from whydone.importers.adr.vocabulary import CONSIDERED_WORD, OPTION_NOUN, REJECTED_WORD

type NamedText = tuple[str, str]  # the name is empty if the text does not start with one

_MAX_TEXT_LENGTH = 4000
# Text whose punctuation separates nothing. A remark in parentheses is masked with NUL.
_MASKED_PATTERN = re.compile(
    r"`[^`]*`|\]\([^()]*\)|(?<!\S)\((?![a-z\d]\))(?:[^()]|\([^()]*\))*+\)|（[^（）]*）|\b(?:e\.g|i\.e|etc|vs)\.|"
    r"\.\.\.|\b[.:]\b"
)
_NAME_END_PATTERN = re.compile(r"[:;.](?:\s|$)|[：。\n]| (?:[–—→-]|--) | because |, (?:which|but) ")
# What starts the reason of an option. The options in one paragraph have the same one.
_REMARK_PATTERN = re.compile(r"\0{3}\W{0,3}$")
_REASON_PATTERNS = [re.compile(" [–—→-] "), re.compile(": |："), _REMARK_PATTERN, re.compile(" because ")]
_MARKER_PATTERN = re.compile(r"\s(?=\(?[b-h2-9]\)\s)|(?<=[.;])\s+(?=[2-9B-E]\. |\*\*?[^*\s][^*]*\*\*?[\s:]*[:–—\0])")
_SENTENCE_END_PATTERN = re.compile(r"(?<=\.)\s+|(?<=。)|, (?=and rejected .{1,120} because)")
_COMMA_PATTERN = re.compile(r",\s+(?:and |or )?|、")
_SEPARATOR_PATTERNS = [re.compile(r"[;.]\s+(?:and |or )?|[；。](?=.)"), _COMMA_PATTERN]
# Options that share one reason: `a cache, a queue, and a new table: none is durable`.
_SERIES_PATTERN = re.compile(
    r"(?![A-Z](?:[^,]* ){4})(?:[^,;:.–—]+, ){2,}(?:and|or) [^,;:.–—]+?(?=[;:.] | [–—]| because|\.?$)"
)
_SUGGESTION_PATTERN = re.compile(
    r"(?i)(?:alternatively, |as an alternative, )?(?:we|one) (?:could|can|might)(?: also)? (?!not|have|instead)"
)
_CONDITIONAL = r"\b(?:would|wäre|würde|hätte|serait|aurait|ser[ií]a|habría|teria|sarebbe|бы)\b"
_CONDITIONAL_PATTERN = re.compile(rf"[^:;,–—]{{1,60}}{_CONDITIONAL}")
_JUDGMENT_PATTERN = re.compile(rf"{_CONDITIONAL}|{REJECTED_WORD}|, (?:but|aber|mais|pero|mas|ma|но) ")
_VERB = r"(?:rejected|ruled out|dismissed|discarded|decided against)"
_NAME = r"(?!(?:it|this|that|these|they|both|all|each|which|what|the (?:others?|rest))\b)(?P<name>[^:;]{2,120}?)"
_REASON_START = r"[:;]| because| since| as | due to| despite| in favou?r| [–—(]|\.?$"
_REJECTION_PATTERNS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?:(?:we|I|and)(?: also| have| therefore| explicitly)? (?:considered and )?{_VERB}|"
        rf"(?:also )?{CONSIDERED_WORD} (?:and|\+) {_VERB}(?::| [–—])) {_NAME}(?P<reason>(?:,|{_REASON_START}).*)",
        rf"(?:we|I)(?: also| briefly)? {CONSIDERED_WORD} {_NAME}(?P<reason>(?:,? but|, which|, however) .*)",
        rf"{_NAME},? (?:was|were)(?: also| explicitly)? "
        rf"(?P<reason>(?:{CONSIDERED_WORD},? (?:but|and {_VERB})\b|{_VERB}(?: for |{_REASON_START})).*)",
        rf"(?:{_VERB}|(?:.* (?:was |were |is ))?(?:chosen|preferred) over) {_NAME}(?P<reason>(?:, which| because|"
        rf" despite| since) .*)",
        rf".*\bwe decided (?:for|on|to)\b.*? and (?:neglected|"
        rf"against) {_NAME}(?P<reason>),? to achieve\b.*",  # Y-statement
        # In any language, a sentence whose subject is an alternative and that says it was rejected.
        rf"(?P<name>)(?P<reason>(?:\w+[ '’]){{0,2}}alternati[vf]\w* .*\b{REJECTED_WORD}\b.*)",
    )
]
_CONTRAST_PATTERN = re.compile(
    r"(?:[^.]*? (?:instead of|rather than|plutôt que|au lieu de|e[nm] (?:lugar|vez) de|вместо)|"
    r"(?P<over>(?:.*: |(?:Prefer|Choose) .*?)?[A-Z]\S* over)) (?!(?:at|in|on|by|to|as|for|from|with|per|when) )"
    r"(?P<name>[^,;:.–—\0]{2,80}?)(?: (?:for|because|to|in|as|so|and) |[,;:.–—\0]|$)"
)
_KEYWORD_PATTERN = re.compile(rf"(?i){REJECTED_WORD}|{CONSIDERED_WORD}|decided|chosen|preferred")


def split_name(text: str) -> NamedText:
    """Split `text` after its emphasized start, or else after its first clause, unless that is a sentence."""
    text = link[1] + text[link.end() :] if (link := LINK_PATTERN.match(text)) else text
    text = text[lead_in.end() :] if (lead_in := words.LEAD_IN_PATTERN.match(text)) else text
    if suggestion := _SUGGESTION_PATTERN.match(text):
        return "", text[suggestion.end() :]
    label = words.OPTION_LABEL_PATTERN.match(text)
    prefix, text = (text[: label.end()], text[label.end() :]) if label else ("", text)
    if bold := re.match(r"(\*{1,3}|__)(.{1,300}?)\1(?!\*)((?: ?\([^()]*\))?)(.*)", text, re.DOTALL):
        if re.fullmatch(rf"(?i){words.CHOSEN_WORD}\W?", bold[2]) and bold[4].strip():
            name, reason = split_name(bold[4].lstrip())
            return prefix + name, f"Chosen. {reason}"
        if not words.OPTION_LABEL_PATTERN.fullmatch(bold[2] + " "):
            return prefix + bold[2] + bold[3], bold[4]
        prefix, text = f"{bold[2].rstrip(':.')}: ", (bold[3] + bold[4]).lstrip(" :–—-")
    text = text.replace("**", "")
    end = match.start() if (match := _NAME_END_PATTERN.search(_mask_remarks(text), 1)) else len(text)
    # A final remark of several words is the reason: `Redis (it needs a server)`.
    if not text[end:].strip(" .") and (remark := re.fullmatch(r"([^()]+) \((\S+(?: \S+){3,})\)", text[:end])):
        return prefix + remark[1], remark[2]
    return prefix + text[:end], text[end:]


def split_paragraph(paragraph: str, *, is_name_list: bool = False) -> list[NamedText]:
    """Return the options in one `paragraph`. With `is_name_list`, they need no reasons: `Redis, Kafka or SQS`."""
    paragraph = paragraph[:_MAX_TEXT_LENGTH]
    if len(parts := _split_text(paragraph, _MARKER_PATTERN)) > 1:
        return list(map(split_name, parts))
    if (series := _SERIES_PATTERN.match(_mask_remarks(paragraph))) and not words.SENTENCE_PATTERN.search(series[0]):
        return [(name, paragraph[series.end() :]) for name in _split_text(paragraph[: series.end()], _COMMA_PATTERN)]
    # Sentences that each tell what an option would do: `Redis would need a server. A file is simple, but slow.`
    sentences = _split_text(paragraph, _SENTENCE_END_PATTERN)
    is_option = [_JUDGMENT_PATTERN.search(text) and not words.CONTINUATION_PATTERN.match(text) for text in sentences]
    if sentences[1:] and all(is_option) and _CONDITIONAL_PATTERN.match(paragraph):
        return [("", sentence) for sentence in sentences]
    masked_text = _mask_remarks(paragraph)
    first_sentence = re.split(r"\. |。", masked_text)[0]
    for separator in _SEPARATOR_PATTERNS:
        ends = [0, *(match.end() for match in separator.finditer(masked_text)), len(paragraph)]
        parts = [masked_text[start:end].rstrip(" ;,.") for start, end in pairwise(ends)]
        reason_pattern = next((pattern for pattern in _REASON_PATTERNS if pattern.search(parts[0])), None)
        has_only_names = reason_pattern in (None, _REMARK_PATTERN) and not words.SENTENCE_PATTERN.search(first_sentence)
        # Punctuation also occurs inside a reason, so it ends an option only before a name with a reason of its own.
        starts = [0]
        for start, part in zip(ends[1:], parts[1:], strict=False):
            name, *reasons = (reason_pattern or _NAME_END_PATTERN).split(part, maxsplit=1)
            is_name = name.strip() and not (
                words.SENTENCE_PATTERN.search(name) or words.CONTINUATION_PATTERN.match(name)
            )
            is_listed = has_only_names and start < len(first_sentence) and (is_name or is_name_list)
            starts += [start] if is_listed or (is_name and reason_pattern and reasons) else []
        is_series = reason_pattern or ((parts[2:] or is_name_list) and all(part.count(" ") < 5 for part in parts))
        is_series = is_series and len(starts) == len(parts) and ends[-2] < len(first_sentence)
        if starts[1:] and (separator is not _COMMA_PATTERN or is_series):
            texts = (paragraph[start:end] for start, end in pairwise([*starts, len(paragraph)]))
            return [split_name(re.sub(r"[;,；、] ?(?:and |or )?$", "", text)) for text in texts]
    return [split_name(paragraph)]


def split_question(text: str) -> list[NamedText]:
    """Return the options in the `text` after a question's name: `(a) S3; (b) a disk`, or `S3 vs. a disk`."""
    text = text.lstrip(" :.").partition("\n")[0][:_MAX_TEXT_LENGTH]
    if re.match(r"\(?[a1][.)] ", text):
        return split_paragraph(text)
    if not re.match(r"[^.]*?(?: vs\.? | versus |[,;] or )", text):
        return []
    separator = next(filter(lambda pattern: re.search(pattern, text), (r" (?:vs\.?|versus) ", "; ", ", ")))
    return list(map(split_name, re.split(rf"{separator}(?![^(]{{0,200}}\))(?:or )?", text)))


def find_rejections(paragraph: str) -> list[NamedText]:
    """Return the options in sentences of `paragraph` such as `We rejected Redis because…`."""
    if not _KEYWORD_PATTERN.search(paragraph):
        return []
    sentences = _split_text(paragraph[:_MAX_TEXT_LENGTH].replace("**", ""), _SENTENCE_END_PATTERN)
    options = []
    for sentence, next_sentence in pairwise([*sentences, ""]):
        if match := next(filter(None, (pattern.fullmatch(sentence[:1000]) for pattern in _REJECTION_PATTERNS)), None):
            # `The alternative was rejected` does not name the option, so the text does.
            is_named = match["name"] and not re.search(rf"(?i)\b(?:{OPTION_NOUN}|ways?)\b", match["name"])
            options.append((match["name"], match["reason"]) if is_named else ("", f"{sentence} {next_sentence}"))
    return options


def find_contrast(statement: str, decision: str) -> list[NamedText]:
    """Return the option that `statement`, a title or the first sentence of `decision`, names after `instead of`."""
    match = _CONTRAST_PATTERN.match(_mask_remarks(statement[:300]))
    name = statement[slice(*match.span("name"))] if match else ""
    # `over` also names a transport, which the decision then mentions too.
    is_product = re.search(r"[A-Z`/]", re.sub(r"^the [A-Z][a-z]+$", "", name))
    is_product = is_product or re.fullmatch(r"Use \S+ instead of \S+", statement)
    return [(name, "")] if match and is_product and not (match["over"] and name.lower() in decision.lower()) else []


def _mask_remarks(text: str) -> str:
    return _MASKED_PATTERN.sub(lambda match: ("\0" if match[0][0] in "(（" else "x") * len(match[0]), text)


def _split_text(text: str, separator: re.Pattern[str]) -> list[str]:
    """Split `text` at each `separator` that is outside code spans and parentheses."""
    offsets = [0, *(offset for match in separator.finditer(_mask_remarks(text)) for offset in match.span()), len(text)]
    return [text[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True)]
