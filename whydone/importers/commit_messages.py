"""Find the rationale in a commit message."""

import re

from whydone.journal.sections import iter_unfenced_lines

_MIN_BODY_BYTES = 30  # in bytes, so that denser writing systems need fewer characters
_BOT_PATTERN = re.compile(r"\[bot\]|[-_ ](?:ro)?bot(?: <|@)|^(?:bot|dependabot|renovate|github[- ]actions)\b", re.I)
_TRAILER_PATTERN = re.compile(
    r"(?!BREAKING)(?:[A-Za-z]+(?:-\w+)+|Cc|Fixes|Closes|Resolves|Refs?|Bug|Link|Issue|PR|See|Ticket) ?: \S", re.I
)
_BOILERPLATE_PATTERN = re.compile(
    r"[\w-]+-(?:by|id): .*|\(?cherry[- ]picked from commit .*|This reverts commit \w+\.?|\W*Generated with \[.*|-{3,}"
    r"|Fixes: [0-9a-f]{7,40}\b.*|Cc: .*@.*"
    r"|(?:Closes|Fix(?:es)?|Resolves|Refs?|See(?: also)?|Part of):?(?:[ ,]++(?:[\w/.-]*#\d+|https?://\S++|and))++\.?",
    re.I,
)
_URL_PATTERN = re.compile(r"https?://[^\s<>()\[\]]*[^\s<>()\[\].,;]")
_RATIONALE_PATTERN = re.compile(r"\b(?:because|since|so that|otherwise|to (?:avoid|prevent))\b", re.I)
# The words that Markdown would alter: `__init__.py`, `src/*.py`, `<stdio.h>`. A code span matches so that it is kept.
_MARKUP_PATTERN = re.compile(
    r"`[^`]*`|(?<![^\s(\"'])[\w./*-]{0,100}(?:__\w+__|[/.]\*|\*[/.]|</?[\w./-]+>)[\w./*<>-]*(?<!\.)"
)


def get_skip_reason(author: str, subject: str, rationale: str) -> str:
    """Return why the author or the message excludes a commit, or "". `rationale` is the body without trailers."""
    if _BOT_PATTERN.search(author):
        return "the author is a bot"
    lines = rationale.split("\n")
    # A squash merge lists the subjects of its commits, which are not a rationale.
    prose_lines = [line for line in lines if not line.startswith("* ") or _RATIONALE_PATTERN.search(line)]
    prose = " ".join(_URL_PATTERN.sub("", " ".join(prose_lines)).replace(subject, "").split())
    has_rationale = len(prose.encode()) >= _MIN_BODY_BYTES or _RATIONALE_PATTERN.search(subject)
    is_fixup = subject.startswith(("fixup!", "squash!", "amend!"))
    return "" if has_rationale and not is_fixup else "the commit message has no rationale"


def strip_trailers(body: str) -> str:
    lines = [line.rstrip() for line in body.split("\n") if not _BOILERPLATE_PATTERN.fullmatch(line.strip())]
    paragraphs = re.split("\n{2,}", "\n".join(lines).strip("\n"))
    while paragraphs and all(map(_is_trailer, paragraphs[-1].split("\n"))):
        paragraphs.pop()
    return "\n\n".join(paragraphs)


def _is_trailer(line: str) -> bool:
    # `Follow-up: prune the old table` also matches the pattern, but the value of a trailer is not a sentence.
    return bool(_TRAILER_PATTERN.match(line)) and line.count(" ") < 4


def find_trailer_urls(body: str) -> tuple[str, ...]:
    lines = (line for line in body.split("\n") if "://" in line and "Generated with" not in line)
    trailers = (line for line in lines if _TRAILER_PATTERN.match(line) or _BOILERPLATE_PATTERN.fullmatch(line))
    urls = (url for trailer in trailers for url in _URL_PATTERN.findall(trailer))
    return tuple(dict.fromkeys(urls))


def convert_to_markdown(text: str) -> str:
    """Return the plain `text` with a code span around each word that Markdown would read as markup."""
    lines = text.split("\n")
    for index, line in iter_unfenced_lines(lines):
        has_markup = "__" in line or "*" in line or "<" in line
        if has_markup and not line.startswith(("    ", "\t")):
            lines[index] = _MARKUP_PATTERN.sub(lambda match: match[0] if match[0][0] == "`" else f"`{match[0]}`", line)
    return "\n".join(lines)
