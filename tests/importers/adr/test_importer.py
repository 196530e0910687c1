"""`whydone import` of ADR directories."""

from tests.importers.adr.support import NYGARD_TEMPLATE, build_adr_file, import_adrs
from tests.importers.support import read_entries, read_entry_files
from tests.support import Repo, run_successfully


def test_import_creates_valid_entry_with_referenced_files(journal):
    journal.commit("Code", {"src/jobs/queue.py": "", "src/jobs/retry.py": "", "web/app.ts": "", "db/a b.sql": ""})
    decision = (
        "Keep jobs in `src/jobs/queue.py:10`, as retry.py and/or [the app](../../web/app.ts#L3) do; see `db/a b.sql`, "
        "src/jobs/*.py and [ADR 2](0002-other.md). Not src/gone.py, Node.js, /etc/passwd or ../../.. at all."
    )
    report = import_adrs(journal, build_adr_file(1, "One queue", decision=decision) | build_adr_file(2, "Other"))

    entry = read_entries(journal)["20240301-one-queue"]
    assert (entry.task, entry.status, entry.links) == ("One queue", "done", ("docs/adr/0001-one-queue.md",))
    assert entry.files == ("src/jobs/queue.py", "src/jobs/retry.py", "web/app.ts", "db/a b.sql", "src/jobs/*.py")
    assert report["withoutFiles"] == ["0002-other.md"]
    run_successfully(journal, "validate")
    assert "Decision: Keep jobs in" in journal.run_whydone("recall", "--files", "web/app.ts").stdout


def test_import_skips_invalid_files_and_imports_valid_adrs(journal, tmp_path):
    adr_text = NYGARD_TEMPLATE.format(number=9, title="Form", status="Accepted", decision="")
    journal.write(
        build_adr_file(1, "Email template")
        | {"docs/adr/0042-template.md": adr_text}
        | {"docs/adr/0003-in-a-directory/README.md": "# In a directory\n## Decision\nYes"}
    )
    (tmp_path / "outside.md").write_text(adr_text)
    (journal.root / "docs/adr/0007-link.md").symlink_to(tmp_path / "outside.md")
    invalid_files = {
        "README.md": (adr_text, "index"),
        "adr-template.md": (adr_text, "template"),
        "0000-light-adr-form-template.md": (adr_text, "template"),
        "0000-blank.md": ("# {short title}\n\n## Decision\n{what}", "template"),
        "guide.md": ("# How we work\n\nKindly.", "not an ADR"),
        "2024-03-05.md": ("# Call\n\n## Attendees\n\nKim\n\n## Decisions\n\nNone.", "minutes"),
        "0004-binary.md": (b"\x00\x01\x81", "not text"),
        "0005-huge.md": ("x" * (2**20 + 1), "1 MiB"),
        "0006-other.adoc": ("= Title", "no body text"),
    }
    report = import_adrs(journal, {f"docs/adr/{name}": text for name, (text, _) in invalid_files.items()})

    assert {entry.task for entry in read_entries(journal).values()} == {"Email template", "In a directory", "Form"}
    reasons = {skipped["source"]: skipped["reason"] for skipped in report["skipped"]}
    assert "not a regular file" in reasons.pop("0007-link.md")
    assert reasons.keys() == invalid_files.keys()
    for name, (_, expected_reason) in invalid_files.items():
        assert expected_reason in reasons[name], name


def test_import_adds_no_duplicates_after_directory_move(journal):
    import_adrs(journal, build_adr_file(1, "Old"))
    (journal.root / "docs/adr").rename(journal.root / "decisions")
    import_adrs(journal, {}, "decisions")
    assert [(entry.origin, *entry.links) for entry in read_entries(journal).values()] == [
        ("decisions/0001-old.md",) * 2
    ]


def test_import_omits_external_path_and_updates_origin_after_move(journal, tmp_path):
    text = "# Queues\n\nDate: 2024-04-01\n\n## Decision\n\nQueue the mail.\n"
    Repo(tmp_path).write({"acme/0001-queues.md": text})
    journal.run_whydone("import", tmp_path / "acme")
    assert b"acme" not in read_entry_files(journal)["20240401-queues"]
    journal.write({"adr/0001-queues.md": text})
    journal.run_whydone("import", "adr")
    assert [entry.origin for entry in read_entries(journal).values()] == ["adr/0001-queues.md"]


def test_import_accepts_rfc_without_number_or_status(journal):
    body = "## Motivation\n\nJobs get lost.\n\n## Alternatives\n\n- Redis: it costs.\n"
    files = {
        "rfcs/7-job-table.md": f"# Feature Name: `job-table`\n\n{body}",
        "rfcs/2024-retries/README.md": f"# Retries\n\n{body}",
        "rfcs/README.md": f"# The process\n\n{body}",
    }
    report = import_adrs(journal, files, "rfcs")
    assert sorted(record["source"] for record in report["added"]) == ["2024-retries/README.md", "7-job-table.md"]
