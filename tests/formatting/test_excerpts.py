from whydone.formatting.excerpts import Passage, select_passages, truncate_to_sentences
from whydone.search.passages import split_sentences


def test_split_sentences_keeps_code_spans_and_abbreviations_whole():
    sentences = ["Use `a. b`, e.g. here.", "It works (mostly. Really).", "終わり。", "次"]
    assert split_sentences(" ".join(sentences[:3]) + sentences[3]) == sentences


def test_truncate_to_sentences_cuts_sentence_only_if_none_fits():
    assert truncate_to_sentences("One two. Three four five.", 20) == "One two."
    assert truncate_to_sentences("One two three four five six.", 22) == "One two three four…"


def test_select_passages_keeps_matching_bullet_and_names_of_others():
    bullets = [Passage(text=f"{name}: {'too slow, ' * 9}sadly.", name=name) for name in ("Redis", "Kafka", "Celery")]
    fields = {"Decision": [Passage(text="Use Postgres.", is_required=True)], "Rejected": bullets}
    assert select_passages(fields, 180, {"kafka": 1}) == {
        "Decision": ["Use Postgres."],
        "Rejected": ["Redis", bullets[1].text, "Celery"],
    }


def test_select_passages_prefers_last_sentence_of_prose_and_marks_gap():
    sentences = [f"Sentence {index} is background." for index in range(5)] + ["So never delete keys."]
    fields = {"Decision": [Passage(text=text, is_prose=True) for text in sentences]}
    assert select_passages(fields, 100, {}) == {"Decision": [*sentences[:2], "[...]", sentences[-1]]}
    exact_bytes = sum(len(text) + 2 for text in ("Decision", *sentences))
    assert select_passages(fields, exact_bytes, {}) == {"Decision": sentences}
