"""`whydone import` of Whyline records, from a JSON export or from memory.db."""

import hashlib
import json
from contextlib import closing

import pytest

from tests.importers.support import build_memory, create_whyline_database, import_json, read_entries
from tests.support import run_successfully
from whydone.journal.body import EntryBody, parse_body

COMPLETE_MEMORY = {
    "id": "mem_1",
    "createdAt": "2026-03-11T09:20:15.870Z",
    "updatedAt": "2026-03-12T10:00:00.000Z",
    "repoId": "r1",
    "repoPath": "/home/dev/shop",
    "repoName": "shop",
    "branch": "feature/stock",
    "commitSha": "86f7e43",
    "task": 'Reserve stock: "склад" first',
    "intent": "Never sell what is gone.",
    "summary": "Checkout locks the row.\n\n## Risks\n---\nNone seen.",
    "decision": "Lock, then charge.",
    "why": "A refund costs a fee.",
    "source": "claude-code",
    "rawTranscriptPath": "logs/1.jsonl",
    "files": ["shop/stock.py", "/home/dev/shop/shop/pay now.py"],
    "tags": ["Stock levels", "no"],
    "alternativesRejected": ["Zero locking", "A queue"],
    "risks": ["Locks pile up"],
    "followUps": ["Time the lock"],
}
COMPLETE_ENTRY_ID = "20260311-reserve-stock-sklad-first"


def assert_all_fields_imported(journal):
    entry = read_entries(journal)[COMPLETE_ENTRY_ID]
    assert (entry.task, entry.created, entry.origin) == (COMPLETE_MEMORY["task"], COMPLETE_MEMORY["createdAt"], "mem_1")
    assert (entry.branch, entry.source, entry.commits[0].sha) == ("feature/stock", "claude-code", "86f7e43")
    assert (entry.files, entry.tags) == (("shop/stock.py", "shop/pay now.py"), ("Stock levels", "no"))
    assert parse_body(entry.body) == EntryBody(
        intent="Never sell what is gone.",
        summary="Checkout locks the row.\n\n**Risks**\n---\nNone seen.",
        decision="Lock, then charge.",
        reason="A refund costs a fee.",
        alternatives=("Zero locking", "A queue"),
        gotchas=("Locks pile up",),
        follow_ups=("Time the lock",),
        other_text="",
    )
    assert f'updated: "{COMPLETE_MEMORY["updatedAt"]}"\ntranscript: logs/1.jsonl' in journal.read_entry(
        COMPLETE_ENTRY_ID
    )
    run_successfully(journal, "validate")


@pytest.mark.parametrize(
    "export", [{"schemaVersion": 1, "memories": [COMPLETE_MEMORY]}, [COMPLETE_MEMORY], COMPLETE_MEMORY]
)
def test_json_import_preserves_all_fields(journal, export):
    journal.write(
        {"out.json": json.dumps(export, ensure_ascii=False).encode("utf-16")}
    )  # as PowerShell's `>` encodes it
    result = journal.run_whydone("import", "out.json")
    assert_all_fields_imported(journal)
    assert "Imported 1 private record into a journal that is shared through git" in result.stderr


def test_database_import_reads_write_ahead_log_without_modifying_source(journal, tmp_path):
    database_directory = tmp_path / "whyline"
    database_directory.mkdir()
    with closing(create_whyline_database(database_directory / "memory.db", COMPLETE_MEMORY)):
        original_files = {path.name: path.read_bytes() for path in database_directory.iterdir()}
        assert b"mem_1" not in original_files["memory.db"]

        run_successfully(journal, "import", database_directory / "memory.db")
        assert {path.name: path.read_bytes() for path in database_directory.iterdir()} == original_files
    assert_all_fields_imported(journal)
    assert import_json(journal, [COMPLETE_MEMORY], "--json").json["alreadyThere"] == [
        {"source": "mem_1", "id": COMPLETE_ENTRY_ID}
    ]


def test_import_selects_current_repository_and_reports_others(journal):
    export = [build_memory(1, repoId=hashlib.sha256(b"https://example.com/acme/shop").hexdigest()[:32])]
    export += [build_memory(2, repoId="r2", repoPath="C:\\code\\field notes")]
    result = import_json(journal, export)
    assert result.exit_code == 2
    assert "Pass --repo NAME" in result.stderr
    assert read_entries(journal) == {}

    journal.run_git("remote", "add", "origin", "git@example.com:Acme/shop.git")
    assert "Skipped other repositories: field notes (1 record" in import_json(journal, export).stderr
    assert [entry.origin for entry in read_entries(journal).values()] == ["mem_1"]
    assert import_json(journal, export, "--repo", "field notes", "--json").json["added"][0]["source"] == "mem_2"


def test_import_skips_invalid_records_and_adds_valid_ones(journal):
    invalid_records = [
        7,
        build_memory(2, createdAt="soon"),
        build_memory(3, files="a.py"),
        build_memory(4, why="x" * 2**20),
        build_memory(1),
    ]
    invalid_records += [
        build_memory(5, intent="Unspecified intent"),
        {"id": "out", "whydone": {"id": "../out", "file": "---\ndate: 2026-01-01\n---\n"}},
    ]
    report = import_json(journal, [build_memory(1), *invalid_records], "--json").json
    assert [added_entry["id"] for added_entry in report["added"]] == ["20260102-same-task"]
    expected_sources = {"record 2", "mem_1", "mem_2", "mem_3", "mem_4", "mem_5", "out"}
    assert {skipped["source"] for skipped in report["skipped"]} == expected_sources
    assert not (journal.root / "out.md").exists()
    assert import_json(journal, invalid_records[:2]).exit_code == 1


@pytest.mark.parametrize("path", ["/home/dev/.claude/projects/-home-dev-shop/1.jsonl", "C:\\Users\\dev\\1.jsonl"])
def test_import_keeps_only_file_name_of_external_transcript(journal, path):
    import_json(journal, [build_memory(1, rawTranscriptPath=path)])
    assert 'transcript: "1.jsonl"\n' in journal.read_entry("20260102-same-task")
