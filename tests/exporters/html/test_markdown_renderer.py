"""Rendering an entry's Markdown body as safe HTML."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exporters.html.support import build_entry, parse_embedded_entries, parse_tags, render_page


def render_entry(body):
    entries = [build_entry(body=body, origin="adr/0001-a.md"), build_entry("20250101-b", origin="adr/0007-newer.md")]
    return parse_embedded_entries(render_page("shop", entries))[0]


@pytest.mark.parametrize(
    ("markdown", "expected_html"),
    [
        ("## Gotchas\nMind `x`", '<section class="gotchas"><h2 class="label">Gotchas</h2>'),
        ("## The `x` flag\nText", "<h2>The <code>x</code> flag</h2>"),
        ("<b>bold</b>", "&lt;b&gt;bold&lt;/b&gt;"),
        ("[docs](https://example.com)", '<a href="https://example.com" target="_blank" rel="noreferrer">docs</a>'),
        ("[docs]\n## Why\n[docs]: https://example.com", '<a href="https://example.com"'),
        ("[before](20250101-b.md)", '<a href="#20250101-b" data-entry="20250101-b">before</a>'),
        ("[before](./20250101-b.md#why)", 'data-entry="20250101-b">before</a>'),
        ("[ADR 7](../adr/0007-newer.md)", 'data-entry="20250101-b">ADR 7</a>'),
        ("Invalidated by 0007-newer.md.", 'data-entry="20250101-b">0007-newer.md</a>.'),
        ("See other/0007-newer.md", ">See other/0007-newer.md</p>"),
        ("(at https://example.com/a_(b)?c&d).", 'rel="noreferrer">https://example.com/a_(b)?c&amp;d</a>).'),
        ("`https://example.com`", "<code>https://example.com</code>"),
        ("**重要：**不要删除", "<strong>重要：</strong>不要删除"),
        (
            "**Note**: *a*, _b_ and (**.env**)",
            "<strong>Note</strong>: <em>a</em>, <em>b</em> and (<strong>.env</strong>)",
        ),
        ("[code](../src/a.py)", '<span class="unlinked" title="../src/a.py">code</span>'),
        ("![chart](https://example.com/c.png)", 'rel="noreferrer">Image: chart</a>'),
        ("[![ci](https://example.com/c.png)](https://example.com)", 'rel="noreferrer">Image: ci</a></p>'),
        ("* [X] Done", '<span class="checkbox checked" role="img" aria-label="done"></span>Done'),
        ("| n |\n|--:|\n| 1 |", '<td class="align-right">1</td>'),
    ],
)
def test_renderer_converts_markdown_to_html(markdown, expected_html):
    assert expected_html in render_entry(markdown)["html"]


@pytest.mark.parametrize(
    "text",
    [
        "from __future__ import with_statement",
        "Drop flaskr/__init__.py and __main__.py",
        "2*3*4 and (a+b)*(c+d)*(e+f)",
        "src/*.py, test_*.py and docs/**/*.rst",
        "*.py and lib/*",
        "f(*args, **kwargs) and g(*args, **kwargs)",
    ],
)
def test_renderer_keeps_code_without_backticks(text):
    entry = render_entry(f"## Follow-ups\n- [ ] {text}")
    assert text in entry["html"]
    assert entry["followUps"] == [text]


@pytest.mark.parametrize(
    ("body", "expected_summary"),
    [
        ("## What changed\nMuch.\n## Why / decisions\n**Decision:** Use `uv`.\n\n**Why:** Speed.", "Use uv."),
        ("## Context\n### Before\n\nIt was\n[slow](https://example.com).", "It was slow."),
        ("", ""),
    ],
)
def test_summary_is_first_paragraph_of_rationale(body, expected_summary):
    assert render_entry(body)["summary"] == expected_summary


FRAGMENTS = [
    *["<script>", "<img src=x>", "<!--", "javascript:a", "https://example.com", "data:image/png;a", '" onclick="a'],
    *[
        "[a](",
        "![a](",
        ")",
        "[",
        "]",
        "[a]: ",
        "<",
        ">",
        "`",
        "```",
        "## ",
        "## Why",
        "- [ ] ",
        "|",
        "-|-",
        "*",
        "&lt;",
    ],
    *[" ", "\n", "\n\n", "\0"],
]
ALLOWED_TAGS = (
    "section h1 h2 h3 h4 h5 h6 p a span em strong s code pre ul ol li blockquote br hr table thead tbody tr th td"
)


@given(st.lists(st.sampled_from(FRAGMENTS), min_size=5, max_size=40).map("".join))
def test_renderer_emits_only_allowed_markup_for_arbitrary_text(body):
    for tag, attributes in parse_tags(render_entry(body)["html"]):
        assert tag in ALLOWED_TAGS.split()
        assert set(attributes) <= {"class", "dir", "href", "target", "rel", "title", "role", "aria-label", "start"}
        assert attributes.get("href", "#").startswith(("https://", "mailto:", "#"))
