"""The content of the HTML export. Its behavior in a browser is tested in tests/e2e."""

import sys

import pytest

from tests.exporters.html.support import (
    build_entry,
    parse_embedded_entries,
    parse_embedded_tables,
    parse_tags,
    render_page,
)
from tests.support import build_entry_text


def test_page_lists_newest_entry_first(journal):
    journal.add_entry("20260101-a", created="2026-01-01T15:00:00Z")
    journal.add_entry("20260102-c")
    journal.add_entry("20260101-b", created="2026-01-01T09:00:00Z")
    page = journal.run_whydone("export", "--format", "html").stdout
    assert [embedded_entry["id"] for embedded_entry in parse_embedded_entries(page)] == [
        "20260102-c",
        "20260101-a",
        "20260101-b",
    ]


def test_page_contains_nothing_from_filtered_out_entries(journal):
    journal.commit("Add", {"payroll/old.py": "salaries = []\n"}, date="2026-01-01T12:00:00Z")
    journal.add_entry("20260102-a", "Cookies expire.", tags=["web"])
    journal.add_entry("20260103-b", "Layoffs are in payroll/new.py.", tags=["staffing"], files=["payroll/old.py"])
    journal.run_git("mv", "payroll/old.py", "payroll/new.py")
    journal.commit()
    assert "layoff" in journal.run_whydone("export", "--format", "html").stdout
    page = journal.run_whydone("export", "--format", "html", "--tag", "web").stdout
    assert ["cookies", "cooki"] in parse_embedded_tables(page)["termsByWord"]
    assert [word for word in ("layoff", "payrol", "staff") if word in page.lower()] == []


def test_page_omits_redacted_secret_from_search_tables(journal):
    token = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    journal.add_entry("20260102-a", f"The token is ghp_{token}.")
    page = journal.run_whydone("export", "--format", "html").stdout
    assert "REDACTED" in page
    assert token.lower()[:20] not in page.lower()


@pytest.mark.parametrize(("guard", "has_patterns"), [("deny", True), ("off", False)])
def test_page_lists_guard_patterns_only_if_enforced(journal, guard, has_patterns):
    journal.start_journal(guard=guard)
    body = "## Alternatives rejected\n- Raw queries: injection.\n  Match: `pool.query(`\n"
    journal.add_entry("20260101-a", body)
    journal.add_entry("20260102-b", body, supersedes=["20260101-a"])
    entries = parse_embedded_entries(journal.run_whydone("export", "--format", "html").stdout)
    assert ["guards" in entry for entry in entries] == [has_patterns, False]


def test_page_has_no_external_urls_and_forbids_them_by_policy():
    tags = parse_tags(render_page("shop", [build_entry()]))
    urls = [value for _, attributes in tags for name, value in attributes.items() if name in ("src", "href")]
    assert all(url.startswith(("#", "data:")) for url in urls)
    [policy] = [meta["content"] for _, meta in tags if meta.get("http-equiv") == "Content-Security-Policy"]
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy


def test_page_escapes_markup_in_title_and_fields():
    markup = "</title></script><!--<script><b>$style"
    page = render_page(markup, [build_entry(task=markup, body=markup, tags=(markup,))])
    assert parse_tags(page) == parse_tags(render_page("shop", []))
    assert parse_embedded_entries(page)[0]["task"] == markup


@pytest.mark.skipif(sys.platform != "linux", reason="other systems reject a file name that is not UTF-8")
def test_page_replaces_undecodable_bytes_in_file_name(journal):
    journal.write({".whydone/20260101-caf\udce9.md": build_entry_text("20260101-cafe")})
    assert parse_embedded_entries(journal.run_whydone("export", "--format", "html").stdout)[0]["id"] == "20260101-caf?"
