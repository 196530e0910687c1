import html
import re
import shlex

import pytest
from markdown_it import MarkdownIt

SOURCE_CODE = "".join(f"value_{index} = {index}\n" for index in range(1, 31))
SESSIONS_ID = "20260102-cookie-sessions"
BODY = """## Why / decisions
Sessions can be revoked at once.
## Alternatives rejected
- JWT: it lives until it expires
## Gotchas / risks
- The store must be shared
## Verify-later / follow-ups
- [ ] Rotate the key
"""
FORMATS = ("text", "markdown", "github", "json")


@pytest.fixture
def sample_project(journal):
    """A repository on branch `work`. One entry is linked to auth.py:5, and a newer entry to auth.py:25."""
    journal.commit("Start the app", {"auth.py": SOURCE_CODE, "other.py": SOURCE_CODE})
    journal.add_entry(SESSIONS_ID, BODY, files=["auth.py"])
    commit_replacement(journal, "value_5 ", "session ")
    journal.add_entry("20260103-elsewhere", files=["auth.py"])
    commit_replacement(journal, "value_25 ", "elsewhere ")
    journal.run_git("switch", "-c", "work")
    return journal


def commit_replacement(repo, old_text, new_text, path="auth.py"):
    repo.commit("Change", {path: repo.read(path).replace(old_text, new_text)})


def run_check(repo, output_format="text", *flags):
    return repo.run_whydone("check", "--format", output_format, *flags)


def run_suggested_git_commands(repo, message):
    for command in re.search("`(git .*?)`", message)[1].split(" && "):
        repo.run_git(*shlex.split(command)[1:])


def test_check_reports_linked_entry_first(sample_project):
    commit_replacement(sample_project, "value_1 ", "import os\nvalue_1 ")
    commit_replacement(sample_project, "session ", "token ")

    result = run_check(sample_project)

    assert result.exit_code == 0
    assert result.stdout.splitlines()[:7] == [
        "Decisions behind the lines that this branch changes:",
        f"{SESSIONS_ID} (2026-01-02) Cookie sessions",
        "  Lines: auth.py:6",
        "  Decision: Sessions can be revoked at once.",
        "  Rejected: JWT: it lives until it expires",
        "  Gotchas: The store must be shared",
        "  Open: #1 Rotate the key",
    ]
    assert "Other entries about the files that it changes:\n  20260103-elsewhere" in result.stdout
    markdown = run_check(sample_project, "markdown").stdout
    assert markdown.index("revoked at once") < markdown.index("JWT") < markdown.index("Elsewhere")
    (annotation,) = run_check(sample_project, "github").stdout.splitlines()
    assert annotation.startswith("::notice file=auth.py,line=6,endLine=6,title=Decided here%3A Cookie sessions::")
    assert "revoked at once.%0ARejected: JWT" in annotation
    linked_result, _ = run_check(sample_project, "json").json["results"]
    assert linked_result["lines"] == [{"file": "auth.py", "first": 6, "last": 6}]
    assert linked_result["notes"]["Rejected"].startswith("JWT")


def test_check_reports_nothing_for_unrelated_branch_after_base_advances(sample_project):
    commit_replacement(sample_project, "value_5 ", "other ", "other.py")
    sample_project.run_git("switch", "main")
    commit_replacement(sample_project, "session ", "token ")
    sample_project.run_git("switch", "work")

    results = [run_check(sample_project, output_format) for output_format in FORMATS]

    for result in results[:3]:
        assert result.exit_code == 0
        assert result.stdout == ""
    assert results[3].json["results"] == []
    assert "no entry names the 1 file changed since main" in results[0].stderr


def test_check_reports_no_change_on_base_branch(sample_project):
    sample_project.run_git("switch", "main")
    assert "no code has changed since main" in run_check(sample_project, "text").stderr


@pytest.mark.parametrize(
    ("build_changes", "expected_text"),
    [
        (lambda text: {"auth.py": text.replace("session = 5\n", "")}, "Lines: auth.py:4\n"),
        (lambda text: {"auth.py": None}, "Lines: auth.py (removed)\n"),
        (lambda text: {"auth.py": None, "a, b.py": text.replace("session", "token")}, "Lines: a, b.py:5\n"),
        (lambda text: {"auth.py": text.replace("value_6", "x = 1\nvalue_6")}, f"next to its changes:\n{SESSIONS_ID}"),
    ],
    ids=["lines removed", "file removed", "file renamed", "lines added beside them"],
)
def test_check_reports_linked_entry_for_each_change_type(sample_project, build_changes, expected_text):
    sample_project.commit("Change", build_changes(sample_project.read("auth.py")))

    stdout = run_check(sample_project).stdout

    assert expected_text in stdout
    assert "Rejected: JWT" in stdout


def test_check_lists_added_and_removed_entries_separately(sample_project):
    commit_replacement(sample_project, "session ", "token ")
    sample_project.add_entry(
        "20260201-tokens", "## Why\nThere is no shared store.\n", files=["auth.py"], supersedes=SESSIONS_ID
    )
    sample_project.write({".whydone/20260103-elsewhere.md": None})

    stdout = run_check(sample_project).stdout

    assert "SUPERSEDED by 20260201-tokens\n  Was: Sessions can be revoked" in stdout
    assert f"adds:\n  20260201-tokens Tokens, superseding {SESSIONS_ID}: There is no shared store." in stdout
    assert "removes:\n  20260103-elsewhere Elsewhere: It was the simplest thing" in stdout
    assert "Other entries" not in stdout
    assert (
        "It was the simplest thing"
        in run_check(sample_project, "markdown").stdout.partition("Entries that it removes")[2]
    )


def test_check_require_entry_fails_until_entry_is_added(sample_project):
    assert run_check(sample_project, "text", "--require-entry").exit_code == 0

    commit_replacement(sample_project, "value_5 ", "other ", "other.py")
    results = [run_check(sample_project, output_format, "--require-entry") for output_format in FORMATS]
    assert [result.exit_code for result in results] == [1] * 4
    for result in results[:3]:
        assert "changes code but no entry" in result.stdout
    assert results[3].json["needsEntry"]

    sample_project.commit("Removing one is not logging", {".whydone/20260103-elsewhere.md": None})
    assert run_check(sample_project, "text", "--require-entry").exit_code == 1

    sample_project.add_entry("20260201-other", files=["other.py"])
    sample_project.commit("Log it")
    assert run_check(sample_project, "text", "--require-entry").exit_code == 0


def test_check_fails_on_invalid_entry_in_every_format(sample_project):
    sample_project.add_entry("20260201-broken", status="nearly")

    results = [run_check(sample_project, output_format) for output_format in FORMATS]

    for result in results:
        assert result.exit_code == 1
        assert "BAD" in result.stdout
    assert "::error file=.whydone/20260201-broken.md,line=7,endLine=7,title=BAD_STATUS::" in results[2].stdout


@pytest.mark.parametrize(
    ("flags", "base"),
    [
        (["--single-branch"], "origin/main"),
        (["--depth=1"], "main"),
        (["--depth=1"], ""),
        (["--depth=1", "--no-single-branch"], "origin/main"),
        (["--depth=2", "--no-single-branch"], "main"),
        (["--filter=blob:none"], "main"),
    ],
)
def test_check_suggests_sufficient_fetch_command_in_incomplete_clone(sample_project, tmp_path, flags, base):
    commit_replacement(sample_project, "session ", "token ")
    sample_project.run_git("config", "uploadpack.allowFilter", "true")
    sample_project.run_git("switch", "main")
    clone = sample_project.clone(tmp_path / "clone", "--branch=work", *flags)

    before_fetch = run_check(clone, "text", "--base", base)
    assert "Rejected" not in before_fetch.stdout
    assert "lines that this branch changes" not in before_fetch.stdout
    run_suggested_git_commands(clone, before_fetch.stderr + before_fetch.stdout.rpartition("\n\n")[2])

    after_fetch = run_check(clone, "text", "--base", base)
    assert "Rejected: JWT" in after_fetch.stdout
    assert "fetch" not in after_fetch.stdout + after_fetch.stderr


@pytest.mark.parametrize("base", ["nowhere", "--output=x"])
def test_check_rejects_unknown_base(journal, base):
    result = journal.run_whydone("check", f"--base={base}")

    assert result.exit_code == 2
    assert result.stdout == ""
    assert result.stderr == f"whydone: Unknown revision {base!r}. Pass a branch or commit with --base.\n"


def test_check_truncates_markdown_on_large_branch(journal):
    long_text = " ".join(["A long and careful explanation."] * 100)
    body = "".join(f"## {heading}\n- {long_text}\n" for heading in ("Why", "Alternatives rejected", "Gotchas / risks"))
    for index in range(20):
        journal.add_entry(f"20260101-old-{index}", body, task=long_text, files=[f"{index}.py"])
    journal.commit("Work", {f"{index}.py": "old\n" for index in range(20)}, "2026-01-01T12:00Z")
    journal.run_git("switch", "-c", "work")
    for index in range(20):
        journal.add_entry(f"20260201-new-{index}", body, task=long_text)
    journal.commit("Undo it all", {f"{index}.py": "new\n" for index in range(20)})

    markdown = run_check(journal, "markdown").stdout

    assert len(markdown) < 6000
    assert markdown.count("\n") < 40
    assert markdown.count("*Rejected:*") == 3
    assert "10 more entries" in markdown
    assert "and 15 more" in markdown
    assert len(run_check(journal, "json", "--all").ids) == 20


def test_check_escapes_markup_and_log_commands_in_entry(journal, tmp_path, monkeypatch):
    text = "Ask @octocat, `@team` of #12: <img src=x> [a](https://example.com) ![b](c) 100%0A ##[error]x ##vso[task]y`"
    body = f"## Why / decisions\n{text}\n::error::one\n\n## Alternatives rejected\n- a\r::stop-commands::two\n"
    journal.add_entry("20260101-loud", body, task=f"::error::{text}", files=["a.py"])
    journal.commit("Work", {"a.py": "old\n"}, "2026-01-01T12:00Z")
    journal.run_git("switch", "-c", "work")
    journal.add_entry("20260201-louder", body, task=text, status=text)
    journal.commit("Undo it", {"a.py": "new\n"})
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))

    outputs = {output_format: run_check(journal, output_format).stdout for output_format in FORMATS}

    for output_format, stdout in outputs.items():
        commands = re.findall(r"^\s*::([\w-]+)", stdout, re.MULTILINE)
        assert commands == (["notice", "error"] if output_format == "github" else [])
        assert "Ask @" in stdout
        assert not re.search(r"##\w*\[", stdout)
    assert "100%250A" in outputs["github"]
    rendered_html = MarkdownIt().render(outputs["markdown"])
    assert set(re.findall(r"<(\w+)", rendered_html)) == {"h4", "ul", "li", "strong", "em", "code"}
    assert "<img src=x> [a](https://example.com)" in html.unescape(rendered_html)
    assert not re.search(r"[@#]\w", rendered_html + outputs["markdown"].replace("&#8203;", " "))
    assert (tmp_path / "summary.md").read_text(encoding="utf-8") == outputs["markdown"]


@pytest.mark.parametrize("output_format", FORMATS)
def test_check_redacts_secrets(journal, output_format):
    secret = "ghp" + "_" + "a1B2" * 9
    journal.add_entry("20260101-old", f"## Why\nUse {secret}\n", files=["README.md"])
    journal.commit("Log", {"README.md": "Decided\n"})
    journal.add_entry("20260102-new", f"## Why\nUse {secret}\n", task=secret)
    journal.write({"README.md": "Changed\n"})
    result = journal.run_whydone("check", "--base", "HEAD", "--format", output_format)
    assert result.exit_code == 1
    assert "REDACTED" in result.stdout
    assert secret[4:] not in result.stdout
