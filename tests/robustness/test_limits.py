"""Input over a limit is rejected, with an error that names the limit, before it exhausts memory or CPU time."""

import json
import re
import sys

import pytest

from tests.robustness.support import ENTRY_BODY, read_journal_files
from tests.support import Repo, build_entry_text, get_error_line, posix_only, spawn_whydone

pytestmark = posix_only

MIB = 1 << 20
ENTRY_ID = "20240301-over-limit"
ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{depth + 1}: &a{depth + 1} [*a{depth}, *a{depth}, *a{depth}, *a{depth}]\n" for depth in range(40)
)


def build_entry_with_header(lines):
    return build_entry_text(ENTRY_ID).replace("---\n", f"---\n{lines}\n", 1)


OVER_LIMIT_CASES = {
    "ascii size": (build_entry_text(ENTRY_ID, "word " * (MIB // 5 + 1)), "1 MiB"),
    "multibyte size": (build_entry_text(ENTRY_ID, "слово " * (MIB // 11 + 1)), "1 MiB"),
    "minimal excess depth": (build_entry_with_header("deep: " + "[" * 19 + "]" * 19), "20 deep"),
    "brackets": (build_entry_with_header("deep: " + "[" * 400_000 + "]" * 400_000), "20 deep"),
    "dashes": (build_entry_with_header("deep:\n" + "- " * 400_000), "20 deep"),
    "aliases": (build_entry_with_header(ALIASES), "alias"),
}


@pytest.fixture
def project(tmp_path):
    project = Repo(tmp_path)
    project.start_journal()
    return project


def run_with_limits(project, *args, memory_limit=200 * MIB, stdin=""):
    def set_resource_limits():
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
        if sys.platform == "linux":  # macOS does not enforce RLIMIT_DATA.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_limit, memory_limit))

    return spawn_whydone(*args, cwd=project.root, stdin=stdin, preexec_fn=set_resource_limits)


def create_sparse_file(path, byte_count):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.truncate(byte_count)


@pytest.mark.parametrize("case", OVER_LIMIT_CASES)
def test_save_rejects_entry_over_limit(project, case):
    text, limit = OVER_LIMIT_CASES[case]
    original_content = read_journal_files(project.root)
    assert limit in get_error_line(run_with_limits(project, "save", stdin=text))
    assert read_journal_files(project.root) == original_content


def test_recall_and_validate_report_entries_over_limit(project):
    valid_id = project.add_entry("20240301-valid", ENTRY_BODY)
    project.write({f".whydone/{case}.md": text for case, (text, _) in OVER_LIMIT_CASES.items()})
    create_sparse_file(project.root / ".whydone/huge.md", 1024 * MIB)
    recall_result = run_with_limits(project, "recall", "--json")
    assert recall_result.ids == [valid_id]
    assert set(recall_result.json["parseErrors"]) == {*OVER_LIMIT_CASES, "huge"}
    error_lines = run_with_limits(project, "validate").stdout.splitlines()
    for case, (_, limit) in OVER_LIMIT_CASES.items():
        assert any(f"{case}.md" in line and limit in line for line in error_lines), case


def test_import_skips_only_records_over_limit(project):
    project.add_entry("20240301-valid", ENTRY_BODY)
    (valid_record,) = project.run_whydone("export").json["memories"]
    project.write({".whydone/20240301-valid.md": None})
    records = [
        valid_record | {"whydone": {"id": f"{ENTRY_ID}-{index}", "file": text}}
        for index, (text, _) in enumerate(OVER_LIMIT_CASES.values())
    ]
    report = run_with_limits(project, "import", "-", "--json", stdin=json.dumps([*records, valid_record])).json
    assert [record["id"] for record in report["added"]] == ["20240301-valid"]
    reported_limits = [re.search("1 MiB|20 deep|alias", skipped["reason"])[0] for skipped in report["skipped"]]
    assert sorted(reported_limits) == sorted(limit for _, limit in OVER_LIMIT_CASES.values())


@pytest.mark.parametrize(
    ("file", "source"), [("big.json", "big.json"), ("old/memory.db", "old"), ("adr/0001-big.md", "adr")]
)
def test_import_rejects_oversized_source_without_reading_it(project, file, source):
    create_sparse_file(project.root / file, 256 * MIB + 1)
    assert "256 MiB" in get_error_line(run_with_limits(project, "import", source))


def test_save_and_import_reject_infinite_input(project):
    assert "1 MiB" in get_error_line(run_with_limits(project, "save", "--summary-file", "/dev/zero"))
    assert "256 MiB" in get_error_line(run_with_limits(project, "import", "/dev/zero", memory_limit=400 * MIB))


def test_edit_rejects_oversized_entry(project, monkeypatch):
    project.add_entry(ENTRY_ID)
    original_content = project.read_entry(ENTRY_ID)
    project.write({"long.md": OVER_LIMIT_CASES["ascii size"][0]})
    monkeypatch.setenv("EDITOR", "cp long.md")
    assert "1 MiB" in get_error_line(run_with_limits(project, "edit", ENTRY_ID))
    assert project.read_entry(ENTRY_ID) == original_content


def test_save_accepts_entry_just_within_limits(project):
    text = build_entry_with_header("deep: " + "[" * 18 + "]" * 18) + "word " * (MIB // 5 - 100)
    save_result = run_with_limits(project, "save", "--json", stdin=text)
    assert run_with_limits(project, "recall", "word", "--json").ids == [save_result.json["id"]]
