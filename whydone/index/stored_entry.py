"""Convert an entry to the form that the index stores, and that every query therefore returns.

It differs from the file, so code that rewrites an entry must start from the file.
"""

import os
import re
from copy import replace

from whydone.journal.entry import Entry
from whydone.journal.redaction import redact_secrets

_TEXT_FIELDS = ("task", "branch", "source", "origin", "body")
_TEXT_LIST_FIELDS = ("tags", "files", "links", "supersedes", "amends", "keywords")
_LINE_SUFFIX_PATTERN = re.compile(r"(?::\d{1,9}(?:[:-]\d{1,9})?|#L\d{1,9}(?:-L?\d{1,9})?)$")


def build_stored_entry(entry: Entry, root: str) -> Entry:
    """Return `entry` with its secrets redacted, and without line numbers in `files`."""
    if any(map(_LINE_SUFFIX_PATTERN.search, entry.files)):
        entry = replace(entry, files=tuple(dict.fromkeys(_strip_line_numbers(file, root) for file in entry.files)))
    return _redact_fields(entry)


def _strip_line_numbers(file: str, root: str) -> str:
    return file if os.path.lexists(os.path.join(root, file)) else _LINE_SUFFIX_PATTERN.sub("", file) or file


def _redact_fields(entry: Entry) -> Entry:
    texts = {name: getattr(entry, name) for name in _TEXT_FIELDS}
    lists = {name: getattr(entry, name) for name in _TEXT_LIST_FIELDS}
    # Only a handwritten entry can contain a secret, so one scan is enough for nearly all.
    if not redact_secrets("\n".join([*(item for items in lists.values() for item in items), *texts.values()]))[1]:
        return entry
    texts = {name: redact_secrets(text)[0] for name, text in texts.items()}
    lists = {name: tuple(redact_secrets(item)[0] for item in items) for name, items in lists.items()}
    return replace(entry, **texts, **lists)
