"""Synonyms, expressions, compounds and conversation words in queries."""

import pytest

from tests.search.support import get_recall_results, get_recall_slugs
from tests.search.test_bm25 import SAMPLE_ENTRIES, find_strong_matches
from whydone.index.tokenizer import tokenize_text
from whydone.search.vocabulary import (
    CONVERSATION_WORDS,
    EXPRESSIONS,
    SYNONYM_GROUPS,
    find_expression_terms,
    find_synonyms,
    is_conversation_term,
)


def get_keyword_scores(journal, query_text):
    return {result["id"][9:]: result["components"]["keywords"] for result in get_recall_results(journal, query_text)}


def add_sample_entries(journal):
    for slug, (task, tags, files, body) in SAMPLE_ENTRIES.items():
        journal.add_entry(f"20260101-{slug}", body, task=task, tags=tags, files=files)


def test_vocabulary_finds_every_word_by_its_stem():
    for group in SYNONYM_GROUPS:
        for term in (terms := tokenize_text(group)):
            assert set(terms) <= set(find_synonyms(term)), term
    assert all(map(is_conversation_term, tokenize_text(" ".join(CONVERSATION_WORDS))))


def test_vocabulary_maps_every_expression_to_synonym_group():
    for word, *expressions in map(str.split, EXPRESSIONS.strip().splitlines()):
        [term] = tokenize_text(word)
        assert term in find_synonyms(term), word
        for expression in expressions:
            assert term in find_expression_terms(expression.replace("_", " ")), expression


@pytest.mark.parametrize(
    ("text", "expected_terms"),
    [
        ("the client gave up.", ["timeout"]),
        ("Giving up", ["timeout"]),
        ("it kicks them out", ["logout"]),
        ("it doesn\u2019t respond", ["hang"]),
        ("read-only", ["immut"]),
        ("give the parser up", []),
        ("gives updates", []),
        ("out of", []),
        ("... ?", []),
        ("", []),
    ],
)
def test_find_expression_terms_matches_adjacent_words_in_any_inflection(text, expected_terms):
    assert find_expression_terms(text) == expected_terms


def test_recall_finds_entry_by_expression_below_exact_term(journal):
    journal.add_entry("20260101-expected", "It crashes.")
    journal.add_entry("20260102-other", "It renders.")

    assert get_recall_slugs(journal, "blew up") == ["expected"]
    assert get_keyword_scores(journal, "blew up")["expected"] < get_keyword_scores(journal, "crash")["expected"]
    assert get_keyword_scores(journal, "crash, blew up") == get_keyword_scores(journal, "crash")


def test_vocabulary_ignores_prefix_of_listed_word():
    assert find_synonyms("slug") == []
    assert not is_conversation_term("summ")


@pytest.mark.parametrize(
    ("entry_word", "query_words"),
    [("freezes", "hangs"), ("configuration", "config"), ("timeout", "timed out"), ("login", "sign-in")],
)
def test_expansion_raises_entry_with_other_word(journal, entry_word, query_words):
    journal.add_entry("20260101-expected", f"Editor {entry_word}.", task="Notes")
    journal.add_entry("20260102-other", "Editor margins.", task="Notes")

    assert get_recall_slugs(journal, "editor") == ["other", "expected"]
    assert get_recall_slugs(journal, f"editor {query_words}") == ["expected", "other"]


def test_expansion_scores_one_synonym_and_below_exact_term(journal):
    for slug, words in {"exact": "hang left", "one": "freeze left", "two": "stall stuck", "none": "top left"}.items():
        journal.add_entry(f"20260101-{slug}", f"Editor {words}.", task="Notes")

    scores = get_keyword_scores(journal, "editor hangs")

    assert scores["exact"] > scores["one"] == scores["two"] > scores["none"]


def test_recall_finds_entry_by_synonym_alone_and_search_does_not(journal):
    journal.add_entry("20260101-exact", "It hangs.")
    journal.add_entry("20260102-synonym", "It freezes.")

    assert get_recall_slugs(journal, "hangs") == ["exact", "synonym"]
    assert journal.run_whydone("search", "hangs", "--json").ids == ["20260101-exact"]


def test_match_is_strong_for_paraphrase_with_synonyms(journal):
    add_sample_entries(journal)
    prompt = "apparently attaching huge photos suddenly fills the RAM"

    assert find_strong_matches(journal, prompt) == {prompt: ["uploads"]}


def test_match_is_weak_for_prompt_of_conversation_words(journal):
    add_sample_entries(journal)
    journal.add_entry("20260102-offsets", "Auto commit lost messages.", task="Commit offsets after the flush")

    assert find_strong_matches(journal, "ok, commit it", "commit the offsets") == {
        "ok, commit it": [],
        "commit the offsets": ["offsets"],
    }


def test_recall_accepts_undecodable_bytes_in_query(journal):
    journal.add_entry("20260101-timeout", "A timeout.")

    assert get_recall_slugs(journal, "caf\udce9 gave up") == ["timeout"]
