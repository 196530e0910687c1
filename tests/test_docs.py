"""Tests of the documentation: the command reference is up to date, links resolve, and examples run."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.reference import build_reference
from tests.importers.support import create_whyline_database, read_entry_files
from tests.support import run_successfully
from whydone.cli.dispatch import COMMANDS, format_example

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
}
DRAFT = "Task: Expire idle sessions\nWhy: A laptop that is left open should not stay signed in.\n"
COMMANDS_REQUIRING_CLIENT_OR_API_KEY = ("mcp", "hook", "summarize")


def extract_examples(text):
    blocks = re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return [line for block in blocks for line in block.splitlines() if line.startswith("whydone ")]


EXAMPLES = {page: extract_examples(text) for page, text in PAGES.items() if extract_examples(text)}
EXAMPLES["--help"] = [format_example(name) for name in COMMANDS]


@pytest.fixture
def project(repo, home, monkeypatch):
    """A project with the files and entries that the examples use. The journal is uncommitted, as `hide` requires."""
    code = "".join(f"step_{index}()\n" for index in range(80))
    adr = "# 1. Use queues\n\nDate: 2024-04-01\n\n## Status\n\nAccepted\n\n## Decision\n\nQueue the mail.\n"
    repo.commit("Sign in", dict.fromkeys(["src/auth.py", "src/auth.ts", "src/session.ts"], code))
    repo.run_git("update-ref", "refs/remotes/origin/main", "HEAD")
    memory = {"id": "mem_1", "createdAt": "2026-01-02T03:04:05Z", "intent": "Round half to even"}
    repo.write({"note.md": DRAFT, "docs/adr/0001-queues.md": adr, "export.json": json.dumps([memory])})
    (home / ".whyline").mkdir()
    repos = [{"repoId": name, "repoName": name} for name in ("project", "ledger", "unknown")]
    create_whyline_database(home / ".whyline/memory.db", *(memory | names for names in repos)).close()
    repo.start_journal()
    for slug in ("jwt-auth", "cookie-sessions", "auth-session-middleware"):
        repo.add_entry(
            f"20260302-{slug}", f"{DRAFT}\n## Follow-ups\n- [ ] Check\n", files=["src/auth.py"], tags=["auth"]
        )
    run_successfully(repo, "save", "--commit", "HEAD", stdin=DRAFT)
    for variable in ("EDITOR", "BROWSER"):
        monkeypatch.setenv(variable, "true")
    return repo


def test_command_reference_matches_generated_text():
    assert PAGES["docs/commands.md"] == build_reference(), "Run `make docs`."


@pytest.mark.parametrize("page", PAGES)
def test_docs_links_resolve_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.is_file(), path
        headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE) if anchor else [""]
        assert anchor.replace("-", " ") in headings


@pytest.mark.parametrize("page", EXAMPLES)
def test_docs_examples_run_successfully(project, page):
    for line in EXAMPLES[page]:
        arguments = shlex.split(line.partition(" # ")[0])[1:]
        if arguments[0] not in COMMANDS_REQUIRING_CLIENT_OR_API_KEY:
            entries_before = read_entry_files(project)
            result = project.run_whydone(*arguments, stdin=DRAFT)
            assert result.exit_code == 0, f"{line}\n{result.stdout}{result.stderr}"
            assert result.stdout or result.stderr, line
            if "--json" in arguments:
                assert result.json, line
            if "--dry-run" in arguments:
                assert read_entry_files(project) == entries_before, line
            if "--output" in arguments:
                assert "cookie-sessions" in project.read(arguments[arguments.index("--output") + 1]), line


def test_demo_output_matches_readme():
    demo_output = subprocess.run(
        [sys.executable, ROOT / "scripts/demo.py"], capture_output=True, text=True, check=True
    ).stdout
    expected_output = re.search(r"^```console\n(.*?)^```", PAGES["README.md"], re.MULTILINE | re.DOTALL)[1]
    assert [line for line in expected_output.splitlines() if "2026" not in line and line not in demo_output] == []
