from hypothesis import given

from tests.journal.support import MARKUP_TEXT
from whydone.journal.body import EntryBody, parse_body, serialize_body
from whydone.journal.sections import split_sections


@given(changed=MARKUP_TEXT, why=MARKUP_TEXT, gotcha=MARKUP_TEXT)
def test_body_keeps_section_structure_when_fields_contain_markup(changed, why, gotcha):
    entry_body = EntryBody(summary=f"A{changed}", reason=f"B{why}", gotchas=(gotcha, "C"), follow_ups=("The only one",))
    body = serialize_body(entry_body)
    assert [section.kind for section in split_sections(body)] == ["changed", "why", "gotchas", "follow_ups"]
    assert parse_body(body).follow_ups == ("The only one",)
