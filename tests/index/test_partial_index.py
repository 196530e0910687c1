"""An index that a deadline interrupted."""

import time
from contextlib import contextmanager
from unittest import mock

from tests.support import run_hook
from whydone.index import rows
from whydone.index.reader import open_index
from whydone.project.discovery import find_project


@contextmanager
def patch_deadline(entry_count):
    """Make the deadline pass once `entry_count` entries are read."""
    with (
        mock.patch.object(rows, "read_entry", wraps=rows.read_entry) as read_entry,
        mock.patch.object(rows, "_is_expired", lambda deadline: read_entry.call_count >= entry_count),
    ):
        yield


def test_partial_index_has_newest_entries_and_next_call_completes_it(journal):
    entry_ids = [journal.add_entry(f"2024030{day}-entry") for day in range(1, 5)]
    journal.add_entry("20240305-entry", supersedes=entry_ids[-1])
    project = find_project(str(journal.root))
    with patch_deadline(2), open_index(project, deadline=time.monotonic() + 60) as index:
        assert [entry.id for entry in index.iter_entries()] == ["20240305-entry", entry_ids[-1]]
        assert index.superseded_doc_ids == {index.find_doc_id(entry_ids[-1])}
        assert index.pending_count == 3
    with open_index(project) as index:
        assert (len(index), index.pending_count) == (5, 0)


def test_partial_index_has_modified_entries_before_new_ones(journal):
    superseded_id = journal.add_entry("20240301-old")
    journal.add_entry("20240302-successor", supersedes=superseded_id)
    journal.run_whydone("recall")
    journal.add_entry("20240302-successor", "A longer reason.", supersedes=superseded_id)
    journal.add_entry("20240303-new")
    with patch_deadline(1), open_index(find_project(str(journal.root)), deadline=time.monotonic() + 60) as index:
        assert (index.pending_count, index.superseded_doc_ids) == (1, {index.find_doc_id(superseded_id)})


def test_file_hook_finds_entry_that_partial_index_lacks(journal):
    journal.write({"a.py": ""})
    old_id = journal.add_entry("20240301-old", files=["a.py"])
    journal.add_entry("20240302-new")
    with patch_deadline(1):
        assert old_id in run_hook("file", journal.root, tool_name="Read", tool_input={"file_path": "a.py"})


def test_prompt_hook_is_silent_until_index_is_complete(journal):
    journal.write({"a.py": ""})
    journal.add_entry("20240301-old")
    new_id = journal.add_entry("20240302-new", files=["a.py"])
    with patch_deadline(1):
        assert run_hook("prompt", journal.root, prompt="Tidy a.py") == ""
    assert new_id in run_hook("prompt", journal.root, prompt="Tidy a.py")
