import pytest

from tests.journal.support import CANONICAL_ENTRY, ENTRY_ID
from whydone.journal.parser import parse_entry
from whydone.journal.sections import parse_follow_ups, split_sections


@pytest.mark.parametrize("fence", ["```", "~~~", "````"])
def test_sections_ignore_headings_checkboxes_and_conflict_markers_in_fenced_code(fence):
    code = f"{fence}text\n## Gotchas / risks\n- [ ] An example\n<<<<<<< ours\n>>>>>>> theirs\n{fence}\n"
    entry = parse_entry(CANONICAL_ENTRY + code + "- [ ] After the code\n", ENTRY_ID)
    assert [section.kind for section in split_sections(entry.body)] == ["why", "follow_ups"]
    assert [follow_up.text for follow_up in parse_follow_ups(entry.body)][2:] == ["After the code"]
