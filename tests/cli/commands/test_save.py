import json
import os
import re
import shutil
import sys
from datetime import date
from pathlib import Path

import pexpect
import pytest

from tests.support import get_error_line, posix_only, run_successfully
from whydone.journal.parser import read_entry
from whydone.operations.write_lock import acquire_write_lock
from whydone.project.discovery import find_project

BODY = "## Why / decisions\nA session can be revoked at once; a JWT can't.\n"
TODAY = date.today().strftime("%Y%m%d")
TOKEN = "ghp_" + "a1B2" * 9


def save_entry(repo, *flags, text=BODY, task="Use sessions"):
    """Run `save`, and return the entry parsed from disk and the warnings."""
    result = run_successfully(repo, "save", "--task", task, "--json", *flags, stdin=text)
    return read_entry(str(repo.root / result.json["file"])), result.json["warnings"]


def list_entry_ids(repo):
    return sorted(path.stem for path in (repo.root / ".whydone").glob("2*.md"))


@pytest.fixture(autouse=True)
def read_drafts(home, monkeypatch):
    """Isolate the temporary directory, and return a function that reads the drafts that `save` left in it."""
    monkeypatch.setattr("tempfile.tempdir", str(home / "tmp"))
    return lambda: [path.read_text() for path in (home / "tmp").glob("whydone-*")]


def test_save_writes_expected_entry_file(journal, read_drafts):
    journal.write({"src/auth.py": "new\n"})

    result = journal.run_whydone("save", "--task", "Use sessions", "--tags", "auth", stdin=BODY)

    assert (result.exit_code, result.stdout, result.stderr) == (0, f"Saved .whydone/{TODAY}-use-sessions.md\n", "")
    assert re.sub(r'created: "\S+Z"\n', "", journal.read_entry(f"{TODAY}-use-sessions")) == (
        f'---\nschema: 1\nid: {TODAY}-use-sessions\ndate: "{date.today()}"\nslug: use-sessions\ntask: "Use sessions"\n'
        f'status: done\ntags: [auth]\nfiles: [src/auth.py]\nblobs: ["3e757656cf36"]\nbranch: main\nsource: cli\n'
        f"---\n\n{BODY}"
    )
    run_successfully(journal, "validate")
    run_successfully(journal, "index", "--check")
    assert read_drafts() == []


def test_save_applies_all_flags(journal):
    older_id = journal.add_entry("20260101-jwt-auth", "## Follow-ups\n- [ ] Keep\n- [ ] Revoke tokens\n")
    sha = journal.commit("Sessions", {"src/auth.py": "new\n"})

    entry, _ = save_entry(
        journal,
        *("--tags", "auth, api", "--tag", "web", "--files", "src/auth.py:40-75,docs/**/*.md", "--status", "wip"),
        *("--links", "https://example.com/a,b,#12", "--supersedes", "jwt", "--commit", "HEAD", "--closes", "jwt#2"),
    )

    assert (entry.tags, entry.files) == (("auth", "api", "web"), ("src/auth.py", "docs/**/*.md"))
    assert (entry.links, entry.status, entry.supersedes) == (("https://example.com/a,b", "#12"), "wip", (older_id,))
    [commit] = entry.commits
    assert (commit.sha, str(commit.author_time)) == (sha, journal.run_git("log", "-1", "--format=%at"))
    assert journal.read_entry(older_id).endswith("- [ ] Keep\n- [x] Revoke tokens\n")


def test_save_merges_front_matter_and_preserves_unknown_keys(journal):
    header = "---\ntask: Theirs\ndate: 16 Jul 2026\ntags: [auth]\nfiles: [a.py]\nticket: OPS-1\n---\n"
    entry, _ = save_entry(journal, "--tags", "api", text=header + BODY)
    assert (entry.id, entry.tags, entry.files) == ("20260716-use-sessions", ("auth", "api"), ("a.py",))
    assert "\nticket: OPS-1\n" in journal.read_entry(entry.id)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_save_decodes_summary_file_in_windows_encodings(journal, encoding):
    reason = "The café’s till can’t handle “naïve” rounding – it loses €0.01."
    journal.write({"note.md": f"Task: Round once\r\n\r\nWhy:\r\n{reason}\r\n".encode(encoding)})
    run_successfully(journal, "save", "--summary-file", "note.md")
    assert journal.read_entry(f"{TODAY}-round-once").endswith(f"## Why / decisions\n{reason}\n")


def test_save_dry_run_prints_exact_preview_without_writing(journal):
    older_id = journal.add_entry("20260101-jwt", "## Follow-ups\n- [ ] Revoke tokens\n")
    flags = ("save", "--task", "Use sessions", "--closes", "jwt#1", "--text", f"{BODY}It used {TOKEN}.")

    preview = journal.run_whydone(*flags, "--dry-run").stdout
    report = journal.run_whydone(*flags, "--dry-run", "--json").json

    assert list_entry_ids(journal) == [older_id]
    assert report["saved"] is False
    assert "[ ]" in journal.read_entry(older_id)
    journal.run_whydone(*flags)
    assert re.sub("created: .*", "", preview) == re.sub("created: .*", "", journal.read_entry(report["id"]))


def test_save_appends_number_to_duplicate_slug(journal):
    ids = [save_entry(journal, text=f"Why: reason number {index}")[0].id for index in range(3)]
    assert ids == [f"{TODAY}-use-sessions{suffix}" for suffix in ("", "-2", "-3")]
    assert "reason number 0" in journal.read_entry(ids[0])


def test_save_files_default_to_unlogged_work_without_managed_or_lock_files(journal):
    sha = journal.commit("Work", {"a.py": "1\n", "uv.lock": "1\n", "web/package-lock.json": "{}"})
    journal.write({".claude/skills/log/SKILL.md": "generator: whydone\n"})
    entry, _ = save_entry(journal)
    assert (entry.files, [commit.sha for commit in entry.commits]) == (("a.py",), [sha])


def test_save_files_default_to_files_of_given_commit(journal):
    sha = journal.commit("Work", {"a.py": "1\n"})
    journal.commit("Later", {"b.py": "1\n"})
    assert save_entry(journal, "--commit", sha[:8])[0].files == ("a.py",)


def test_save_files_include_renamed_file_with_old_mtime(journal):
    os.utime(journal.root / "README.md", (1e9, 1e9))
    save_entry(journal, "--files", "other.py", task="Earlier")
    journal.run_git("mv", "README.md", "MANUAL.md")
    assert save_entry(journal)[0].files == ("MANUAL.md", "README.md")


def test_save_files_collapse_to_directories_above_limit(journal):
    journal.write({f"gen/{index % 2}/{index}.py": "" for index in range(101)})
    assert save_entry(journal)[0].files == ("gen/0", "gen/1")


def test_save_files_are_relative_to_repository_root_from_subdirectory(journal, whydone):
    journal.write({"web/src/a.ts": "", "src/b.py": "", "c.py": ""})
    files_argument = f"src/a.ts,src/b.py,../c.py,{journal.root / 'README.md'}"
    report = whydone(
        "save", "--task", "T", "--files", files_argument, "--json", cwd=journal.root / "web", stdin=BODY
    ).json
    assert report["file"] == f"../.whydone/{TODAY}-t.md"
    assert "files: [web/src/a.ts, src/b.py, c.py, README.md]" in journal.read_entry(report["id"])


def test_save_works_without_git(tmp_path, whydone):
    (tmp_path / ".whydone").mkdir()
    assert whydone("save", "--task", "Use sessions", cwd=tmp_path, stdin=BODY).exit_code == 0
    assert "revoked" in whydone("recall", "session", cwd=tmp_path).stdout
    assert "no git repository" in whydone("save", "--task", "T", "--commit", "HEAD", cwd=tmp_path, stdin=BODY).stderr


def test_save_accepts_undecodable_bytes(journal):
    assert save_entry(journal, "--text", "---\nby: Ren\udce9\n---\nWhy: \udcff", task="Caf\udce9")[0].task == "Caf?"


@pytest.mark.parametrize("storage", ["committed", "local"])
def test_save_redacts_and_counts_secrets_in_all_fields(repo, storage):
    repo.start_journal(storage=storage)
    text = f"---\nnotes: {{deep: ['{TOKEN}']}}\n---\nWhy: It needs\nDB_PASSWORD=" + "hunter2hunter2"
    link = "https://me:" + "s3cr3tpw" + "@example.com/x"

    entry, warnings = save_entry(repo, "--tags", TOKEN, "--links", link, task=f"Rotate {TOKEN}", text=text)

    assert (entry.id, entry.task) == (f"{TODAY}-rotate-redacted", "Rotate [REDACTED]")
    assert re.fullmatch(r"Redacted 5 secrets in .+: line \d+ \(GitHub token\), .+", warnings[0])
    stored_bytes = b"".join(path.read_bytes() for path in repo.root.rglob("*") if path.is_file()).lower()
    assert not re.search(b"a1b2a1b2|hunter2|s3cr3tpw", stored_bytes)
    run_successfully(repo, "validate")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Summary: The middleware now reads a cookie.", "No reason is given"),
        ("Decision: Read the session from a cookie.", "No reason is given"),
        ("Why: Faster.", "The reason is under 20 characters"),
        (f"Summary: Various changes to the middleware.\n{BODY}", "The summary reads as filler"),
    ],
)
def test_save_warns_about_low_quality_entry(journal, text, warning):
    result = journal.run_whydone("save", "--task", "Use sessions", "--no-files", stdin=text)
    [line] = result.stderr.splitlines()
    assert result.exit_code == 0
    assert len(list_entry_ids(journal)) == 1
    assert line.startswith(f"warning: {warning}")


def test_save_warns_about_duplicate_unless_superseded(journal):
    sha = journal.commit("Work", {"a.py": "1\n"})
    first_entry, first_warnings = save_entry(journal, "--commit", sha)
    second_entry, second_warnings = save_entry(journal, "--commit", sha)
    assert first_warnings == []
    assert save_entry(journal, "--no-files", "--supersedes", f"{first_entry.id},{second_entry.id}")[1] == []
    assert second_warnings == [
        f"Commit {sha[:7]} already has an entry: {first_entry.id}.",
        f"This entry is similar to {first_entry.id}. If it replaces that entry, supersede it.",
    ]


@pytest.mark.parametrize(
    ("flags", "exit_code", "expected_error"),
    [
        (["--task", " "], 2, "has no task"),
        (["--supersedes", "jtw-auth"], 1, "Nearest: 20260101-jwt-auth"),
        (["--closes", "jwt#9"], 1, "no follow-up #9"),
        (["--closes", "jwt"], 2, "ID#N"),
        (["--commit=--all"], 1, "is not a commit"),
        (["--files", "../outside.py"], 2, "outside the project"),
    ],
)
def test_save_reports_error_and_keeps_draft_for_invalid_flag(journal, flags, exit_code, expected_error):
    older_id = journal.add_entry("20260101-jwt-auth")

    result = journal.run_whydone("save", "--task", "Use sessions", *flags, stdin=BODY)

    line = get_error_line(result).removesuffix("\n")
    assert result.exit_code == exit_code
    assert result.stdout == ""
    assert expected_error in line
    assert list_entry_ids(journal) == [older_id]
    assert Path(line.partition("--summary-file ")[2]).read_text() == BODY


def test_save_keeps_draft_without_journal(repo, read_drafts):
    assert "whydone init" in repo.run_whydone("save", "--task", "Use sessions", stdin=BODY).stderr
    assert read_drafts() == [BODY]


def test_save_rejects_missing_text(journal):
    assert "no text to save" in journal.run_whydone("save", "--task", "Use sessions").stderr
    assert "File note.md does not exist" in journal.run_whydone("save", "--summary-file", "note.md").stderr


def test_save_opens_editor_with_template_on_terminal(journal):
    editor = "sed -i.bak -e 's/^## Why.*/& \\nA session can be revoked at once./' -e 's/^Tags:/& auth/'"
    command = [sys.executable, "-m", "whydone", "save", "--task", "Use sessions", "--json"]
    output = pexpect.spawn(command[0], command[1:], cwd=journal.root, env=os.environ | {"EDITOR": editor}).read()
    entry = read_entry(str(journal.root / json.loads(output)["file"]))
    assert (entry.tags, entry.body) == (("auth",), "## Why / decisions\nA session can be revoked at once.")


def test_save_discards_unedited_template(journal, read_drafts):
    process = pexpect.spawn(
        sys.executable, ["-m", "whydone", "save"], cwd=journal.root, env=os.environ | {"EDITOR": "true"}
    )
    assert b"nothing was saved" in process.read()
    assert list_entry_ids(journal) == read_drafts() == []


@pytest.mark.parametrize("risks_heading", ["#### Risks", "### Risks"])
def test_save_keeps_later_option_in_decision_after_nested_risks_heading(journal, risks_heading):
    text = f"## Why\nTwo options.\n### A: Redis\nFast.\n{risks_heading}\nData loss.\n"
    text += "### B: Postgres\nChosen, as it is safe.\n"
    journal.run_whydone("save", "--task", "Pick a store", stdin=text + "## Alternatives considered\n- Files\n")
    decision, rejected, *_ = journal.run_whydone("recall").stdout.splitlines()[1:]
    assert "B: Postgres: Chosen" in decision
    assert rejected == "  Rejected: Files"


@posix_only
def test_save_waits_for_same_write_lock_when_cache_directory_is_unusable(journal, monkeypatch):
    monkeypatch.setattr("whydone.operations.write_lock._LOCK_TIMEOUT_SECONDS", 0)
    cache_path = journal.root / ".whydone/.cache"

    with acquire_write_lock(find_project(journal.root)):
        shutil.rmtree(cache_path, ignore_errors=True)
        cache_path.write_text("")
        result = journal.run_whydone("save", "--task", "Use sessions", "--text", BODY)

    assert "waiting for the write lock" in get_error_line(result)
    assert list_entry_ids(journal) == []
    assert save_entry(journal)[0].task == "Use sessions"


def test_save_deletes_kept_draft_after_successful_retry(journal):
    result = journal.run_whydone("save", "--supersedes", "unknown", stdin="Task: Retry\nWhy: It failed before.\n")
    draft_path = result.stderr.split("--summary-file ")[1].strip()
    run_successfully(journal, "save", "--summary-file", draft_path, "--dry-run")
    assert os.path.exists(draft_path)
    run_successfully(journal, "save", "--summary-file", draft_path)
    assert not os.path.exists(draft_path)
