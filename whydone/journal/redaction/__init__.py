"""Detect and redact credentials in text.

A false negative publishes a secret and a false positive destroys text, so a value is a secret only if it has the format
of a known credential (`patterns`), or if its context (`patterns`, `named_values`) and its shape (`values`) agree.

Matching takes linear time: a pattern starts at a fixed word, and either its length is bounded or the text that it scans
is not scanned again. A pattern is compiled only if the text contains one of its prefilter keywords.
"""

lazy import re

from whydone.journal.redaction.named_values import find_named_values
from whydone.journal.redaction.patterns import find_pattern_matches
from whydone.records import Record

REDACTED = "[REDACTED]"
KEEP_MARKER = "not-a-secret"
KEEP_MARKER_HINT = f"To keep a value that is not a secret, write ({KEEP_MARKER}) directly after it."

# The marker follows the word that contains the value, so it cannot exempt the other secrets on its line.
_KEEP_MARKER_SUFFIX = rf"\S{{0,200}}+[^\w\n]{{1,20}}+{KEEP_MARKER}\b"


class Secret(Record):
    kind: str
    start: int
    end: int


class Redaction(Record):
    kind: str
    line: int  # 1-based, in the redacted text


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in `text` in order. Overlapping matches are merged, and a pattern's kind takes priority."""
    lowercase_text = text.replace("İ", "I").lower()  # U+0130 is the only character whose lowercase form is longer
    candidates = [*find_pattern_matches(text, lowercase_text), *find_named_values(text, lowercase_text)]
    secrets: list[Secret] = []
    for kind, start, end in sorted(candidates, key=lambda candidate: candidate[1]):
        if not secrets or start >= secrets[-1].end:
            secrets.append(Secret(kind=kind, start=start, end=end))
        elif end > secrets[-1].end:
            secrets[-1] = Secret(kind=secrets[-1].kind, start=secrets[-1].start, end=end)
    if secrets and KEEP_MARKER in text:
        return [secret for secret in secrets if not re.compile(_KEEP_MARKER_SUFFIX).match(text, secret.end)]
    return secrets


def redact_secrets(text: str) -> tuple[str, list[str]]:
    """Return `text` with each secret replaced by `[REDACTED]`, and the kind of each secret."""
    redacted_text, redactions = redact_and_locate_secrets(text)
    return redacted_text, [redaction.kind for redaction in redactions]


def redact_and_locate_secrets(text: str) -> tuple[str, list[Redaction]]:
    """Return `text` with each secret replaced by `[REDACTED]`, and the kind and line of each replacement."""
    redactions: list[Redaction] = []
    # A replacement can make adjacent text match, and the result must pass `validate`, so repeat until none is left.
    while secrets := find_secrets(text):
        segments, offset, line = [], 0, 1
        for secret in secrets:
            segments.append(text[offset : secret.start])
            offset, line = secret.end, line + segments[-1].count("\n")
            redactions.append(Redaction(kind=secret.kind, line=line))
        text = REDACTED.join([*segments, text[offset:]])
    return text, redactions
