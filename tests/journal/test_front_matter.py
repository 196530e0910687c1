from hypothesis import given
from hypothesis import strategies as st

from tests.journal.support import CANONICAL_ENTRY, MARKUP_TEXT
from whydone.journal.front_matter import parse_front_matter, set_field


@given(comment=st.text("é語😀 a#:", max_size=5), value=MARKUP_TEXT, line_end=st.sampled_from(["\n", "\r\n"]))
def test_field_update_changes_only_its_line(comment, value, line_end):
    text = CANONICAL_ENTRY.replace("slug:", f"# {comment}\nslug:").replace("\n", line_end)
    updated_text = set_field(text, "status", value)
    assert parse_front_matter(updated_text).fields["status"] == value
    assert set_field(updated_text, "status", "wip") == text
