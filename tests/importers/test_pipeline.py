"""Behavior that all imports share: dry runs, interruption and usage errors."""

import errno

import pytest

from tests.importers.support import build_memory, import_json, read_entry_files
from whydone.filesystem import create_exclusively


def test_import_dry_run_reports_same_entries_and_writes_nothing(journal):
    export = [build_memory(1), build_memory(2)]
    dry_run_report = import_json(journal, export, "--dry-run", "--json").json
    assert journal.run_git("status", "--porcelain") == ""
    assert dry_run_report["added"] == import_json(journal, export, "--json").json["added"] != []


@pytest.mark.parametrize(("error", "exit_code"), [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, "No space"), 1)])
def test_import_resumes_after_interruption(journal, tmp_path, monkeypatch, error, exit_code):
    export = [build_memory(index) for index in range(4)]
    reference_clone = journal.clone(tmp_path / "reference")
    import_json(reference_clone, export)

    def create_or_fail_after_two(path, content):
        if len(read_entry_files(journal)) == 2:
            raise error
        create_exclusively(path, content)

    with monkeypatch.context() as patch:
        patch.setattr("whydone.journal.store.create_exclusively", create_or_fail_after_two)
        assert import_json(journal, export).exit_code == exit_code
    assert "Added 2 entries; 2 already there." in import_json(journal, export).stdout
    assert read_entry_files(journal) == read_entry_files(reference_clone)


@pytest.mark.parametrize(
    "args", [[], ["a.json", "--from-git"], ["a.json", "--limit", "3"], ["--from-git", "--limit=0"]]
)
def test_import_rejects_invalid_arguments(journal, args):
    assert journal.run_whydone("import", *args).exit_code == 2
