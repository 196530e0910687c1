"""Three-way merge of a changed source document into its entry, preserving the user's edits.

The unit of the merge is a fragment: a front matter value or a paragraph. The entry's `imported` field holds the source
version and a short hash of each fragment that the import wrote. A fragment without a hash was added by the user, and a
hash without a fragment was removed by the user.
"""

import hashlib
from collections import defaultdict

from whydone.importers.models import ImportItem
from whydone.importers.pattern_lines import PatternLines, attach_pattern_lines, detach_pattern_lines
from whydone.journal.body import format_bullets
from whydone.journal.front_matter import FieldValue, parse_front_matter, set_field
from whydone.journal.sections import HEADINGS, iter_unfenced_lines, parse_list_items, split_sections
from whydone.journal.serializer import redact_entry, serialize_entry

_MERGE_BASE_KEY = "imported"
_HASH_DIGITS = 6
_MERGED_KEYS = ("task", "status", "tags", "files", "links", "supersedes", "amends")
_ALTERNATIVES_HEADING = f"## {HEADINGS['alternatives']}"
_ORPHANS_HEADING = "## Patterns of alternatives that the source no longer rejects"
_VERSION_PREFIX = "v"  # absent from the entries of releases before 0.3

type _Fragments = dict[str, list[str]]  # by scope: a front matter key or a heading


def build_extra_fields(item: ImportItem) -> dict[str, FieldValue]:
    """Return `item.extra_fields` plus the merge base for the next import."""
    fields, sections, pattern_lines = _split_fragments(_serialize_item(item))
    hashes = (
        _compute_hash(scope, text) for scope, texts in (fields | sections | pattern_lines).items() for text in texts
    )
    return item.extra_fields | {_MERGE_BASE_KEY: f"{_compute_version(item)} {''.join(hashes)}"}


def has_legacy_merge_base(text: str) -> bool:
    """Return whether the entry file `text` was last imported by a release that could not read many date formats."""
    return not str(parse_front_matter(text).fields.get(_MERGE_BASE_KEY, "")).startswith(_VERSION_PREFIX)


def merge_item(text: str, item: ImportItem) -> tuple[str | None, list[str]]:
    """Merge `item` into the entry file `text`. Return the new text (None if the source is unchanged) and warnings."""
    document = parse_front_matter(text)
    base_version, _, hashes = str(document.fields.get(_MERGE_BASE_KEY, "")).partition(" ")
    if base_version == _compute_version(item):
        return None, []
    base_hashes = {hashes[offset : offset + _HASH_DIGITS] for offset in range(0, len(hashes), _HASH_DIGITS)}
    current_fields, current_sections, current_lines = _split_fragments(text)
    new_fields, new_sections, new_lines = _split_fragments(_serialize_item(item))

    sections = {
        heading: _merge_fragments(
            heading, current_sections.get(heading, []), new_sections.get(heading, []), base_hashes
        )
        for heading in new_sections | current_sections
    }
    warnings = []
    if sections != {heading: new_sections.get(heading, []) for heading in sections}:
        warnings.append(f"Your edits to {item.entry.id} were preserved. Check them against the changed source.")
    pattern_lines = {
        item_text: lines
        for item_text in new_lines | current_lines
        if (
            lines := _merge_fragments(
                item_text, current_lines.get(item_text, []), new_lines.get(item_text, []), base_hashes
            )
        )
    }
    alternatives = _remove_repeated_items(sections.get(_ALTERNATIVES_HEADING, []))
    sections[_ALTERNATIVES_HEADING], orphans = attach_pattern_lines(alternatives, pattern_lines)
    if orphans:
        sections.setdefault(_ORPHANS_HEADING, []).append(orphans)
        warnings.append(f"Some `Match:` lines of {item.entry.id} are no longer enforced; see its last section.")
    body = "\n\n".join(
        f"{heading}\n".lstrip() + "\n\n".join(paragraphs) for heading, paragraphs in sections.items() if paragraphs
    )
    text = text[: document.body_start] + f"\n{body}\n".replace("\n", "\r\n" if "\r\n" in text else "\n")

    for key, current_values in current_fields.items():
        values = _merge_fragments(key, current_values, new_fields[key], base_hashes)
        if values and key in ("task", "status"):
            text = set_field(text, key, values[-1])  # on a conflict, the last value is the user's
        elif values != current_values:
            text = set_field(text, key, [*values])
    # `date` does not change: it is part of the id, which other entries may reference.
    if item.entry.date > max(str(document.fields.get(key, "")) for key in ("date", "confirmed")):
        text = set_field(text, "confirmed", item.entry.date)
    for key, value in ({"origin": item.entry.origin} | build_extra_fields(item)).items():
        if value != document.fields.get(key, ""):
            text = set_field(text, key, value)
    return text, warnings


def _compute_version(item: ImportItem) -> str:
    """Hash the source text and what was read from it, which another document or a newer importer can change."""
    entry = item.entry
    fields = f"{entry.origin} {entry.status} {entry.supersedes} {entry.amends} {entry.task} {entry.body}"
    return _VERSION_PREFIX + _compute_hash(fields, item.source_text, 2 * _HASH_DIGITS)


def _remove_repeated_items(paragraphs: list[str]) -> list[str]:
    """A list that both the user and the source changed is in `paragraphs` twice. Keep the last copy of each item."""
    later_texts: set[str] = set()
    kept_paragraphs = []
    for paragraph in reversed(paragraphs):
        items = [item for _, item in parse_list_items(paragraph)]
        new_items = tuple(item for item in items if item not in later_texts)
        kept_paragraphs.append(paragraph if len(new_items) == len(items) else format_bullets(new_items))
        later_texts.update(items)
    return list(filter(None, reversed(kept_paragraphs)))


def _merge_fragments(scope: str, current_texts: list[str], new_texts: list[str], base_hashes: set[str]) -> list[str]:
    """Return `new_texts` without the user's removals, and with each user addition before the text that followed it."""
    # Fragments are compared by hash, which ignores whitespace: indenting or wrapping a paragraph is not a change.
    current_hashes, new_hashes = (
        [_compute_hash(scope, text) for text in texts] for texts in (current_texts, new_texts)
    )
    current_set, new_set = set(current_hashes), set(new_hashes)
    additions_before: defaultdict[str, list[str]] = defaultdict(list)
    pending_additions: list[str] = []
    for text, text_hash in zip(current_texts, current_hashes, strict=True):
        if text_hash in new_set:
            additions_before[text_hash] += pending_additions
            pending_additions = []
        elif text_hash not in base_hashes:
            pending_additions.append(text)
    merged = []
    for text, text_hash in zip(new_texts, new_hashes, strict=True):
        if text_hash in current_set or text_hash not in base_hashes:
            merged += [*additions_before.pop(text_hash, ()), text]
    return merged + pending_additions


def _serialize_item(item: ImportItem) -> str:
    """Return the entry file as a transaction would write it, with secrets redacted."""
    return redact_entry(serialize_entry(item.entry))[0]


def _split_fragments(text: str) -> tuple[_Fragments, _Fragments, PatternLines]:
    """Return the values of the entry file `text` by key, its paragraphs by heading, and its pattern lines."""
    document = parse_front_matter(text)
    values = {key: document.fields.get(key) or [] for key in _MERGED_KEYS}
    fields = {key: [*map(str, value if isinstance(value, list) else [value])] for key, value in values.items()}
    sections: _Fragments = {"": []}
    for section in split_sections(text[document.body_start :].replace("\r\n", "\n")):
        sections.setdefault(section.heading and f"## {section.heading}", []).extend(_split_paragraphs(section.text))
    pattern_lines: PatternLines = {}
    if _ALTERNATIVES_HEADING in sections:
        sections[_ALTERNATIVES_HEADING], pattern_lines = detach_pattern_lines(sections[_ALTERNATIVES_HEADING])
    return fields, sections, pattern_lines


def _split_paragraphs(text: str) -> list[str]:
    lines = text.split("\n")
    blank_indexes = [index for index, line in iter_unfenced_lines(lines) if not line.strip()]
    boundaries = zip([-1, *blank_indexes], [*blank_indexes, len(lines)], strict=True)
    return ["\n".join(lines[start + 1 : end]) for start, end in boundaries if end > start + 1]


def _compute_hash(scope: str, text: str, digit_count: int = _HASH_DIGITS) -> str:
    return hashlib.sha256(f"{scope} {' '.join(text.split())}".encode()).hexdigest()[:digit_count]
