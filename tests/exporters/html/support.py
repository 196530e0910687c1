"""Render the HTML export and parse its content."""

import json
import re
from html.parser import HTMLParser

from whydone.exporters.html.page import iter_page_chunks
from whydone.exporters.html.page_index import PageIndex
from whydone.journal.entry import Entry


def build_entry(id="20260101-a", date="2026-01-01", task="A task", **fields):
    return Entry(id=id, date=date, task=task, **fields)


def render_page(title, entries):
    """Render `entries` without a journal, and so without the search tables."""
    page_index = PageIndex(
        fields_by_id={entry.id: {} for entry in entries},
        ids_by_origin={entry.origin: entry.id for entry in entries if entry.origin},
    )
    return "".join(iter_page_chunks(title, entries, page_index))


def parse_embedded_entries(page):
    return json.loads(re.search(r'<script id="entries"[^>]*>(.*?)</script>', page)[1])


def parse_embedded_tables(page):
    return json.loads(re.search(r'<script id="tables"[^>]*>(.*?)</script>', page)[1])


def parse_tags(html):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    return tags
