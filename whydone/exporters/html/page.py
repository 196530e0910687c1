"""Assemble the HTML export as one self-contained file.

Entries are embedded as JSON and rendered by the scripts in this directory. The Content Security Policy allows only the
bundled script and stylesheet, by hash, so markup that bypassed escaping could neither execute nor send a request.
"""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Iterator
from functools import partial
from importlib.resources import files
from string import Template

from whydone.exporters.html.markdown_renderer import render_body, strip_markup
from whydone.exporters.html.page_index import PageIndex
from whydone.journal.entry import Entry
from whydone.journal.sections import Section, parse_list_items, parse_open_follow_ups, split_sections
from whydone.text import collapse_whitespace, strip_control_characters, truncate_text

# Concatenated into one module, in dependency order.
_SCRIPT_NAMES = ("terms.js", "paths.js", "journal.js", "views.js", "app.js")
_MAX_SUMMARY_LENGTH = 160


def iter_page_chunks(title: str, entries: Iterable[Entry], page_index: PageIndex) -> Iterator[str]:
    """Yield the HTML document for those of `entries` that are in `page_index`. They must be sorted newest first."""
    style, script = _read_asset("page.css"), "\n".join(map(_read_asset, _SCRIPT_NAMES))
    prefix_template, _, suffix_template = _read_asset("page.html").partition("$entries")
    yield Template(prefix_template).substitute(
        policy=f"default-src 'none'; script-src {_compute_csp_hash(script)}; style-src {_compute_csp_hash(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
        title=html.escape(collapse_whitespace(title)),
        style=style,
    )
    for index, entry in enumerate(entry for entry in entries if entry.id in page_index.fields_by_id):
        yield ("," if index else "") + _dump_json(_serialize_entry(entry, page_index))
    yield Template(suffix_template).substitute(tables=_dump_json(page_index.tables), script=script)


def _dump_json(value: object) -> str:
    # An unescaped "<" could close the enclosing <script> element.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _serialize_entry(entry: Entry, page_index: PageIndex) -> dict[str, object]:
    body = strip_control_characters(entry.body)
    sections = split_sections(body)
    is_superseded = entry.id in page_index.superseded_ids
    fields = page_index.fields_by_id[entry.id] | {
        "id": entry.id,
        "date": entry.date,
        "task": collapse_whitespace(entry.task),
        "status": "superseded" if is_superseded else entry.status,
        "pinned": entry.pinned and not is_superseded,
        "keywords": [collapse_whitespace(keyword) for keyword in entry.keywords],
        "links": [collapse_whitespace(link) for link in entry.links],
        "supersedes": entry.supersedes,
        "amends": entry.amends,
        "commits": [commit.sha for commit in entry.commits],
        "branch": entry.branch,
        "confirmed": entry.confirmed,
        "summary": _extract_summary(sections),
        "followUps": [] if is_superseded else [strip_markup(item.text) for item in parse_open_follow_ups(body)],
        "html": render_body(body, sections, partial(page_index.resolve_link, entry)),
    }
    return {name: value for name, value in fields.items() if value not in ([], ())}  # the script has the defaults


def _extract_summary(sections: list[Section]) -> str:
    """Return the truncated first paragraph of the "why" section, or else of another section in `sections`."""
    for section in sorted(sections, key=lambda section: section.kind != "why"):
        for _, paragraph in parse_list_items(section.text):
            if not paragraph.startswith(("#", "```", "~~~", "|", "<!--")):
                markdown = paragraph[: _MAX_SUMMARY_LENGTH * 3].removeprefix("**Decision:**")
                return truncate_text(strip_markup(markdown), _MAX_SUMMARY_LENGTH)
    return ""


def _read_asset(file_name: str) -> str:
    return files(__name__).joinpath(file_name).read_text(encoding="utf-8")


def _compute_csp_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
