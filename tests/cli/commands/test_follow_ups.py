import pytest

from tests.cli.support import HANDWRITTEN_ID, HANDWRITTEN_TEXT


def test_follow_ups_lists_items_and_changes_only_closed_checkbox(handwritten_journal):
    assert (
        handwritten_journal.run_whydone("follow-ups").stdout
        == f"{HANDWRITTEN_ID}#2\tRotate [ ] keys and wrap\n{HANDWRITTEN_ID}#3\tA part of it\n"
    )
    assert (
        handwritten_journal.run_whydone("follow-ups", "done", "sessions#2", "--dry-run").stdout
        == f"Would close {HANDWRITTEN_ID}#2\n"
    )
    assert handwritten_journal.read_entry(HANDWRITTEN_ID) == HANDWRITTEN_TEXT

    assert handwritten_journal.run_whydone("follow-ups", "done", "sessions#2").stdout == f"Closed {HANDWRITTEN_ID}#2\n"

    assert handwritten_journal.read_entry(HANDWRITTEN_ID) == HANDWRITTEN_TEXT.replace("* [ ] Rotate", "* [x] Rotate")
    open_follow_up = {"id": HANDWRITTEN_ID, "number": 3, "text": "A part of it", "done": False}
    assert handwritten_journal.run_whydone("follow-ups", "--json").json == {"followUps": [open_follow_up]}


def test_follow_ups_honors_all_and_files_flags(journal):
    superseded_id = journal.add_entry("20260101-old", "## Follow-ups\n- [ ] Superseded\n", files=["src/a.py"])
    journal.add_entry(
        "20260102-a", "## Follow-ups\n- [x] Done\n- [ ] In a\n", files=["src/a.py"], supersedes=superseded_id
    )
    journal.add_entry("20260103-b", "## Follow-ups\n- [ ] In b\n", files=["lib/b.py"])

    def list_follow_ups(*flags):
        return [line.split("\t")[1] for line in journal.run_whydone("follow-ups", *flags).stdout.splitlines()]

    assert list_follow_ups() == ["In b", "In a"]
    assert list_follow_ups("--files", "src") == ["In a"]
    assert list_follow_ups("--all") == ["[ ] In b", "[x] Done", "[ ] In a", "[ ] Superseded"]


@pytest.mark.parametrize(
    ("args", "exit_code"), [(["done", "sessions#2", "sessions#4"], 1), (["done", "sessions#0"], 1), (["sessions#2"], 2)]
)
def test_follow_ups_closes_nothing_with_invalid_argument(handwritten_journal, args, exit_code):
    result = handwritten_journal.run_whydone("follow-ups", *args)
    assert result.exit_code == exit_code
    assert result.stderr.count("\n") == 1
    assert handwritten_journal.read_entry(HANDWRITTEN_ID) == HANDWRITTEN_TEXT
