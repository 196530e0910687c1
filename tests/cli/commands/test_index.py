import json

import pytest

EXPECTED_INDEX = """\
| date | slug | task | tags | files |
|------|------|------|------|-------|
| 2026-07-14 | store-rates | One row per currency \\| day | rates, schema | a.py, b.py, c.py, +2 |
| 2026-07-14 | scheta | Перевести счета |  |  |
| 2026-06-02 | cache-rates | Cache rates |  |  |
"""


@pytest.fixture
def populated_journal(journal):
    files = ["a.py", "b.py", "c.py", "d.py", "e.py"]
    superseded_id = journal.add_entry("20260602-cache-rates")
    journal.add_entry("20260714-scheta", task="Перевести счета", status="wip")
    journal.add_entry(
        "20260714-store-rates",
        task="One row per currency | day",
        tags=["rates", "schema"],
        files=files,
        supersedes=superseded_id,
    )
    return journal


def read_derived_files(repo):
    return repo.read(".whydone/INDEX.md"), repo.read(".whydone/manifest.json")


def test_index_writes_node_compatible_index_and_manifest(populated_journal):
    report = populated_journal.run_whydone("index", "--json").json

    assert report["written"] == [
        str(populated_journal.root / ".whydone" / name) for name in ("INDEX.md", "manifest.json")
    ]
    assert report["count"] == 3
    index, manifest = read_derived_files(populated_journal)
    assert index == EXPECTED_INDEX
    assert manifest == json.dumps(json.loads(manifest), indent=2, ensure_ascii=False)
    assert json.loads(manifest)[2] == {
        "id": "20260602-cache-rates",
        "date": "2026-06-02",
        "slug": "cache-rates",
        "task": "Cache rates",
        "status": "done",
        "tags": [],
        "files": [],
        "links": [],
        "supersedes": [],
        "_sections": ["## Why / decisions"],
        "_parseError": False,
        "_supersededBy": ["20260714-store-rates"],
    }


def test_index_output_is_independent_of_entry_creation_order(populated_journal, tmp_path, whydone):
    populated_journal.run_whydone("index")
    populated_journal.add_entry("20260101-earlier")
    populated_journal.write({".whydone/20260301-broken.md": "No header"})
    populated_journal.run_whydone("index")
    populated_journal.commit()
    clone = populated_journal.clone(tmp_path / "clone")

    assert whydone("index", clone.root).stdout == "Indexed 5 entries.\n"
    assert read_derived_files(clone) == read_derived_files(populated_journal)
    assert clone.run_git("status", "--porcelain") == ""


def test_index_writes_nothing_with_check_or_dry_run(populated_journal):
    populated_journal.run_whydone("index")
    assert populated_journal.run_whydone("index", "--check").exit_code == 0
    original_contents = read_derived_files(populated_journal)
    populated_journal.add_entry("20260801-newer")

    check_result = populated_journal.run_whydone("index", "--check")
    dry_run_result = populated_journal.run_whydone("index", "--dry-run")

    assert check_result.exit_code == 1
    assert dry_run_result.exit_code == 0
    assert "Out of date: .whydone/INDEX.md, .whydone/manifest.json" in check_result.stdout
    assert read_derived_files(populated_journal) == original_contents


def test_index_check_accepts_crlf_line_endings(populated_journal):
    populated_journal.run_whydone("index")
    populated_journal.write({".whydone/INDEX.md": EXPECTED_INDEX.replace("\n", "\r\n")})
    assert populated_journal.run_whydone("index", "--check").exit_code == 0


def test_index_stays_tracked_and_current_after_save(populated_journal):
    populated_journal.write({".whydone/.gitignore": None})
    populated_journal.run_whydone("index")
    populated_journal.commit()

    populated_journal.run_whydone("save", "--task", "Newer", "--text", "Why: a reason that is long enough")

    assert populated_journal.run_git("diff", "--name-only").split() == [".whydone/INDEX.md", ".whydone/manifest.json"]
    assert populated_journal.run_whydone("index", "--check").exit_code == 0


def test_index_does_not_write_through_symlink(populated_journal):
    (populated_journal.root / ".whydone/INDEX.md").symlink_to("../README.md")
    populated_journal.run_whydone("index")
    assert populated_journal.read("README.md") == "# A project\n"
    assert read_derived_files(populated_journal)[0] == EXPECTED_INDEX


def test_index_causes_no_merge_conflict_between_branches(journal):
    for branch in ("one", "two"):
        journal.run_git("switch", "--quiet", "--create", branch, "main")
        journal.run_whydone("save", "--task", f"Work on {branch}", "--text", "Why: a reason that is long enough")
        journal.commit()
    journal.run_git("merge", "--quiet", "--no-edit", "one")
    assert len(journal.run_whydone("recall", "--json").ids) == 2
