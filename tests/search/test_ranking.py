import shutil

import pytest

from tests.search.support import get_recall_results, get_recall_slugs
from whydone.index.reader import open_index
from whydone.project.discovery import find_project
from whydone.search.query import Query
from whydone.search.ranking import rank_entries


def test_rank_prefers_relevance_to_recency_with_two_entries(journal):
    journal.add_entry("20200101-both", "session cookie")
    journal.add_entry("20260101-one", "session length")

    assert get_recall_slugs(journal, "session cookie") == ["both", "one"]


def test_rank_orders_exact_file_then_glob_or_directory_then_sibling(journal):
    journal.add_entry("20260101-itself", files=["src/billing/tax.py"])
    journal.add_entry("20260102-directory", files=["src/billing/"])
    journal.add_entry("20260103-glob", files=["src/**/*.py"])
    journal.add_entry("20260104-neighbour", files=["src/billing/invoice.py"])
    journal.add_entry("20260105-elsewhere", files=["tools/release.py"])

    assert get_recall_slugs(journal, "--files", "src/billing/tax.py") == ["itself", "glob", "directory", "neighbour"]


# `src/*` also scores as a file in the same directory; `src/**/*.py` can match only as a glob.
@pytest.mark.parametrize("pattern", ["src/*", "src/**/*.py"])
def test_rank_prefers_frequently_listed_file_to_rare_glob(journal, pattern):
    journal.add_entry("20260109-glob", files=[pattern])
    for day in range(1, 6):
        journal.add_entry(f"2026010{day}-itself", files=["src/a.py"])

    assert get_recall_slugs(journal, "--files", "src/a.py") == ["itself"] * 5
    assert get_recall_slugs(journal, "--files", "src/a.py", "--all") == ["itself"] * 5 + ["glob"]


def test_rank_matches_entry_for_project_root_with_every_file(journal):
    journal.add_entry("20260101-everything", files=["."])

    assert get_recall_slugs(journal, "--files", "src/a.py") == ["everything"]


def test_rank_ignores_shared_root_directory_or_extension(journal):
    journal.add_entry("20260101-entry", files=["setup.py"])

    assert get_recall_slugs(journal, "--files", "manage.py") == []


def test_rank_matches_file_name_mentioned_only_in_body(journal):
    journal.add_entry("20260101-entry", "The scheduler must not block.")

    assert get_recall_slugs(journal, "--files", "src/scheduler.py") == ["entry"]


def test_rank_score_equals_sum_of_components(journal):
    journal.add_entry("20260101-older", "pool", tags=["db"], files=["db/pool.py", "db/a.py"])
    journal.add_entry("20260102-newer", "pool", tags=["DB"], files=["db/pool.py"])

    results_by_id = {
        result["id"]: result for result in get_recall_results(journal, "pool", "--tags", "db", "--files", "db/pool.py")
    }

    assert all(results_by_id["20260102-newer"]["components"].values())
    assert [results_by_id[id]["components"]["recency"] for id in sorted(results_by_id)] == [0.99, 1]
    for result in results_by_id.values():
        assert result["score"] == pytest.approx(sum(result["components"].values()), abs=0.001)


def test_rank_recency_spans_one_to_zero_in_large_journal(journal):
    for day in range(1, 27):
        journal.add_entry(f"202601{day:02}-entry")

    recencies = [result["components"]["recency"] for result in get_recall_results(journal, "--all")]

    assert recencies == pytest.approx([1 - step / 25 for step in range(26)])


def test_rank_divides_score_by_four_when_superseded(journal):
    old_id = journal.add_entry("20260101-old", "polling", task="Polling")
    journal.add_entry("20260102-new", "No more polling.", supersedes=old_id)

    new_result, old_result = get_recall_results(journal, "polling")

    assert new_result["id"] == "20260102-new"
    assert old_result["score"] == pytest.approx(sum(old_result["components"].values()) / 4, abs=0.001)


@pytest.mark.parametrize("query", [[], ["cache"], ["--files", "src/a.py"]])
def test_rank_orders_equal_matches_by_date_then_created_then_id(journal, query):
    shared_fields = {"task": "Cache", "files": ["src/a.py"]}
    journal.add_entry("20260102-a", created="2026-01-02T10:00:00Z", **shared_fields)
    journal.add_entry("20260102-b", created="2026-01-02T09:00:00Z", **shared_fields)
    journal.add_entry("20260101-c", **shared_fields)
    journal.add_entry("20260101-d", **shared_fields)

    assert get_recall_slugs(journal, *query) == ["a", "b", "d", "c"]
    assert get_recall_slugs(journal, *query, "--limit", "2") == ["a", "b"]


def test_rank_puts_line_links_first_even_when_superseded(journal):
    direct_id = journal.add_entry("20260101-on-the-lines")
    adjacent_id = journal.add_entry("20260102-near-them")
    keyword_id = journal.add_entry("20260103-best-words", "cache cache", task="Cache", supersedes=adjacent_id)

    with open_index(find_project(str(journal.root))) as index:
        ranking = rank_entries(
            index,
            Query(text="cache"),
            [],
            {index.find_doc_id(direct_id): 2, index.find_doc_id(adjacent_id): 1},
            None,
            5,
        )

        assert [index.get_entry_id(match.doc_id) for match in ranking.matches] == [direct_id, adjacent_id, keyword_id]


def test_rank_scores_are_independent_of_indexing_order(journal):
    def compute_scores():
        with open_index(find_project(str(journal.root))) as index:
            matches = rank_entries(index, Query(text="cache auth"), [], {}, None, 20).matches
            return [(index.get_entry_id(match.doc_id), match.score) for match in matches]

    for day in range(10, 20):
        journal.add_entry(f"202601{day}-entry", "cache " * (day % 4) + "authentication authors " * (day % 3) + "word")
        incremental_scores = compute_scores()
    shutil.rmtree(journal.root / ".whydone/.cache")

    assert compute_scores() == incremental_scores != []
