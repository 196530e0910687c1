import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from tests.journal.support import ENTRY_ID, MARKUP_TEXT
from tests.support import build_entry_text
from whydone.journal.entry import Entry
from whydone.journal.front_matter import parse_front_matter
from whydone.journal.parser import parse_entry
from whydone.journal.redaction import redact_secrets
from whydone.journal.sections import parse_follow_ups
from whydone.journal.serializer import close_follow_up_in_text, has_secrets, redact_entry, serialize_entry
from whydone.journal.slugs import build_entry_id, build_slug
from whydone.journal.validation import is_valid_serialization, validate_entry
from whydone.text import collapse_whitespace


@pytest.mark.parametrize(
    ("task", "slug"),
    [
        ("Don't retry on 503!", "dont-retry-on-503"),
        ("Перевести счета", "perevesti-scheta"),
        ("Café à la crème", "cafe-a-la-creme"),
        ("../../etc/passwd", "etc-passwd"),
        ("?!", "entry"),
        ("Revoke xoxb 12345678901", "revoke-redacted"),
        ("word " * 30, "-".join(["word"] * 10)),
        ("x" * 80, "x" * 50),
    ],
)
def test_slug_is_short_ascii_and_redacted(task, slug):
    assert build_slug(task) == slug


@given(
    task=MARKUP_TEXT.map(collapse_whitespace).map(collapse_whitespace).filter(bool),
    tags=st.lists(MARKUP_TEXT, max_size=3),
    custom_value=MARKUP_TEXT,
)
def test_front_matter_round_trips_through_parser_and_pyyaml(task, tags, custom_value):
    entry = Entry(id=ENTRY_ID, date="2026-07-16", task=task, tags=tuple(tags))
    text = serialize_entry(entry, {"custom": {custom_value[:20]: [custom_value]}})
    header = text[4 : parse_front_matter(text).end_offset]
    for fields in (parse_front_matter(text).fields, yaml.safe_load(header)):
        assert (fields["task"], fields.get("tags", []), fields["custom"]) == (
            task,
            tags,
            {custom_value[:20]: [custom_value]},
        )
        assert (fields["id"], fields["date"]) == (ENTRY_ID, "2026-07-16")


@given(body=MARKUP_TEXT, line_end=st.sampled_from(["\n", "\r\n"]))
def test_follow_up_closing_changes_one_character_and_preserves_numbering(body, line_end):
    text = build_entry_text(ENTRY_ID, f"## Follow-ups\n- [ ] First\n{body}\n- [ ] Last\n").replace("\n", line_end)
    states_before = (
        [follow_up.is_done for follow_up in parse_follow_ups(parse_entry(text, ENTRY_ID).body)]
        if not validate_entry(text, ENTRY_ID)
        else []
    )
    for follow_up_number, is_checked in enumerate(states_before, 1):
        checked_text = close_follow_up_in_text(text, follow_up_number)
        assert [
            (old_char, new_char) for old_char, new_char in zip(text, checked_text, strict=True) if old_char != new_char
        ] == [(" ", "x")] * (not is_checked)
        states_after = [follow_up.is_done for follow_up in parse_follow_ups(parse_entry(checked_text, ENTRY_ID).body)]
        assert states_after == [*states_before[: follow_up_number - 1], True, *states_before[follow_up_number:]]


TOKEN = "ghp_" + "a1B2" * 9
SECRET_LIKE_TEXT = st.lists(
    st.sampled_from(
        [
            TOKEN,
            "hunter2hunter2",
            "API_KEY",
            "password",
            "Bearer ",
            "xoxb ",
            "12345678901",
            "https://me:",
            "@host",
            *"  =:\"'\\,[{\n",
            ": ",
        ]
    ),
    max_size=8,
).map("".join)


@given(task=SECRET_LIKE_TEXT, tags=st.lists(SECRET_LIKE_TEXT, max_size=2), body=SECRET_LIKE_TEXT)
def test_entry_stays_valid_after_redaction(task, tags, body):
    task = collapse_whitespace(f"Fix {task}")
    entry_id = build_entry_id("2026-07-16", build_slug(redact_secrets(task)[0]))
    text, _ = redact_entry(
        serialize_entry(Entry(id=entry_id, date="2026-07-16", task=task, tags=tuple(tags), body=body))
    )
    assert validate_entry(text, entry_id) == []
    assert len(parse_entry(text, entry_id).task) >= len("Fix")


@given(task=SECRET_LIKE_TEXT, tags=st.lists(SECRET_LIKE_TEXT, max_size=3))
def test_secret_scan_finds_secret_of_any_single_value(task, tags):
    text = serialize_entry(Entry(id=ENTRY_ID, date="2026-07-16", task=task, tags=tuple(tags)))
    if any(redact_secrets(value)[1] for value in (task, *tags)):
        assert has_secrets(text, parse_front_matter(text).fields)


def test_redaction_finds_escaped_secret_in_field():
    text = build_entry_text(ENTRY_ID, "").replace("---\n", '---\ntags: ["\\x78oxb-12345678901-abcdefghij"]\n', 1)
    assert parse_front_matter(redact_entry(text)[0]).fields["tags"] == ["[REDACTED]"]


@given(task=MARKUP_TEXT | SECRET_LIKE_TEXT, body=MARKUP_TEXT | SECRET_LIKE_TEXT)
@example(task="Merge", body="<<<<<<< ours\n=======\n>>>>>>> theirs")
@example(task=" ", body="")
def test_serialization_check_accepts_only_text_that_validates_unredacted(task, body):
    entry = Entry(id=ENTRY_ID, date="2026-07-16", task=task, body=body)
    if is_valid_serialization(entry, text := serialize_entry(entry)):
        assert (validate_entry(text, ENTRY_ID), redact_entry(text)) == ([], (text, []))
