"""A rejected alternative, and the `Match:` and `In:` lines that say how to recognise it in code."""

lazy from collections.abc import Iterable

from whydone.journal.sections import strip_bullet
from whydone.records import Record

_NAME_SEPARATORS = (": ", ":\n", " — ", " – ", " - ", " -- ", "; ", ". ", " because ", ", which ", ", but ", "\n", "：")
# In a bullet that is a sentence, the option is the subject.
_VERBS = ("would", "could", "is", "was", "are", "were", "has", "had", "means", "meant", "needs", "needed", "requires")


class Alternative(Record):
    text: str  # the bullet, without its `Match:` and `In:` lines
    patterns: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The start of the bullet, which names the option; the remainder is the reason."""
        text = self.text.replace("**", "").replace("~~", "").lstrip("# ").removeprefix("Rejected: ")
        if text[:1] in ("_", "*"):  # emphasis
            text = text.replace(text[0], "", 2)
        match text.split(None, 2):
            case ["Option" | "Alternative" | "Approach", number, remainder] if (
                len(label := number.strip(":.)")) < 3 and label != "is"
            ):
                text = remainder.lstrip("-–—: ")
        # Mask the code spans and abbreviations, whose punctuation separates nothing.
        pieces = text.split("`")
        masked_text = "`".join("x" * len(piece) if index % 2 else piece for index, piece in enumerate(pieces))
        masked_text = masked_text.replace("e.g. ", "e.g.x").replace("i.e. ", "i.e.x").replace(" vs. ", " vs.x")
        offsets = [offset for separator in _NAME_SEPARATORS if (offset := masked_text.find(separator, 1)) > 0]
        end = min(offsets, default=len(text))
        if masked_text[end : end + 1] not in (":", "："):
            end = min([end, *(offset for verb in _VERBS if (offset := masked_text.find(f" {verb} ")) > 0)])
        return text[:end].strip(" :,").rstrip(" .:,")


def parse_alternatives(items: Iterable[str]) -> list[Alternative]:
    """Parse `EntryBody.alternatives`. A `Match:` or `In:` line that is not indented belongs to the item above."""
    groups: list[tuple[list[str], dict[str, list[str]]]] = []
    for item in items:
        if not (groups and parse_pattern_line(item.partition("\n")[0])[0]):
            groups.append(([], {"match": [], "in": []}))
        text_lines, values_by_label = groups[-1]
        label = ""
        for line in item.replace(". Match: `", ".\nMatch: `").replace("` In: `", "`\nIn: `").split("\n"):
            if label and line.lstrip().startswith("`"):  # a wrapped list of values
                value_text = line
            else:
                label, value_text = parse_pattern_line(line)
            if label:
                values_by_label[label] += split_values(value_text)
            else:
                text_lines.append(line)
    return [
        Alternative(
            text=text,
            patterns=tuple(values_by_label["match"]),
            paths=tuple([*_expand_braces(path.removeprefix("./")) for path in values_by_label["in"]]),
        )
        for text_lines, values_by_label in groups
        if (text := "\n".join(text_lines).strip())
    ]


def _expand_braces(glob: str) -> list[str]:
    """Expand the last pair of braces: `*.{ts,tsx}`."""
    prefix, _, remainder = glob.rpartition("{")
    options, brace, suffix = remainder.partition("}")
    return [prefix + option.strip() + suffix for option in options.split(",")] if brace and "{" in glob else [glob]


def parse_pattern_line(line: str) -> tuple[str, str]:
    """Return "match" or "in" and the text after the colon, or two empty strings for any other line."""
    label, colon, value_text = strip_bullet(line.strip()).partition(":")
    label = label.strip("*_ ").lower()
    if not colon or label not in ("match", "matches", "in"):
        return "", ""
    return label.removesuffix("es"), value_text.removeprefix("** ").strip()


def split_values(value_text: str) -> list[str]:
    """Return the code spans of `value_text`, or its comma-separated values if it has no backtick."""
    values = find_code_spans(value_text) if "`" in value_text else value_text.split(",")
    return [value.strip() for value in values if value.strip()]


def find_code_spans(text: str) -> list[str]:
    """Return the contents of the closed code spans. A span in double backticks may contain single ones."""
    spans, offset = [], 0
    while (start := text.find("`", offset)) >= 0:
        delimiter = "``" if text.startswith("``", start) else "`"
        end = text.find(delimiter, start + len(delimiter))
        if end < 0:
            break
        spans.append(text[start + len(delimiter) : end].strip())
        offset = end + len(delimiter)
    return spans
