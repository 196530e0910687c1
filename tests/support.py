"""Shared test utilities: real git repositories, and runners for the real command."""

import contextlib
import io
import json
import os
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from whydone.cli import main

posix_only = pytest.mark.skipif(os.name != "posix", reason="requires POSIX")


@dataclass
class Result:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def ids(self):
        """The entries in a `--json` report of recall, search or why."""
        return [result["id"] for result in self.json["results"]]


def run_whydone(*args, cwd=".", stdin=""):
    """Run the command in this process, which is many times quicker than starting one."""
    data = stdin if isinstance(stdin, bytes) else stdin.encode()
    streams = {"stdin": io.BytesIO(data), "stdout": io.BytesIO(), "stderr": io.BytesIO()}
    wrappers = {name: io.TextIOWrapper(raw, encoding="utf-8", write_through=True) for name, raw in streams.items()}
    with contextlib.chdir(cwd), mock.patch.multiple(sys, **wrappers):
        try:
            code = main([str(arg) for arg in args])
        except SystemExit as stop:
            code = stop.code
    result = Result(code, streams["stdout"].getvalue().decode(), streams["stderr"].getvalue().decode())
    assert "This is a bug" not in result.stderr, result.stderr
    return result


def spawn_whydone(*args, cwd=".", stdin="", **options):
    """Run the command as a process of its own."""
    command = [sys.executable, "-P", "-m", "whydone", *map(str, args)]
    process = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", **options)
    return Result(process.returncode, process.stdout, process.stderr)


def run_successfully(repo, *args, stdin=""):
    """Run the command in `repo`, assert exit code 0, and return the result."""
    result = repo.run_whydone(*args, stdin=stdin)
    assert result.exit_code == 0, result.stdout + result.stderr
    return result


def get_error_line(result):
    """Assert that the command failed with exactly one line on stderr, and return that line."""
    assert result.exit_code in (1, 2), result
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert "This is a bug" not in result.stderr
    return result.stderr


def build_hook_payload(cwd, session=None, file="", **fields):
    """Return the JSON that Claude Code sends to a hook. `session` defaults to a new one; `file` adds a Read call."""
    read_call = {"tool_name": "Read", "tool_input": {"file_path": str(cwd / file)}} if file else {}
    return json.dumps({"session_id": session or uuid.uuid4().hex, "cwd": str(cwd), **read_call, **fields})


def run_hook(event, cwd, session="one", **fields):
    """Run a hook as Claude Code does, and return the text that is injected into the model's context."""
    # Without WHYDONE_DEBUG, a hook that crashed is indistinguishable from one that has no output.
    with mock.patch.dict(os.environ, WHYDONE_DEBUG="1"):
        result = run_whydone("hook", event, stdin=build_hook_payload(cwd, session, **fields))
    assert result.stderr == ""
    assert result.exit_code == 0
    response = result.json["hookSpecificOutput"] if result.stdout else {"additionalContext": ""}
    return response["permissionDecisionReason" if "permissionDecision" in response else "additionalContext"]


def build_entry_text(id, body="## Why / decisions\nIt was the simplest thing that worked.\n", **front):
    """An entry as someone would write it by hand. Front matter values are given as JSON, which is YAML too."""
    day, slug = id.split("-", 1)
    date = f"{day[:4]}-{day[4:6]}-{day[6:]}"
    fields = {"schema": 1, "id": id, "date": date, "slug": slug, "task": slug.replace("-", " ").capitalize()} | front
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]
    return "\n".join(["---", *lines, "---", "", body])


@dataclass
class Repo:
    root: Path

    @classmethod
    def create(cls, root, *init_flags):
        root.mkdir(parents=True, exist_ok=True)
        repo = cls(root.resolve())
        repo.run_git("init", "--quiet", "--template=", *init_flags)
        return repo

    def run_git(self, *args, env=None):
        command = ["git", *map(str, args)]
        process = subprocess.run(
            command, cwd=self.root, capture_output=True, encoding="utf-8", env=os.environ | (env or {})
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout.rstrip()

    def write(self, files):
        """Write a tree from a dict; None removes a file."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, message="Change", files=None, date=None):
        """Write `files`, commit everything, and return the SHA."""
        self.write(files or {})
        self.run_git("add", "--all")
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else {}
        self.run_git("commit", "--quiet", "--allow-empty", "-m", message, env=dates)
        return self.run_git("rev-parse", "HEAD")

    def clone(self, root, *flags):
        self.run_git("clone", "--quiet", *flags, self.root.as_uri(), root)
        return Repo(root.resolve())

    def start_journal(self, **config):
        config = {"configVersion": 1, "mode": "auto", "storage": "committed"} | config
        ignored = "INDEX.md\nmanifest.json\n.cache/\n"
        self.write({".whydone/config.json": json.dumps(config), ".whydone/.gitignore": ignored})

    def add_entry(self, id, *body, **front):
        """Write an entry by hand, and return its id."""
        self.write({f".whydone/{id}.md": build_entry_text(id, *body, **front)})
        return id

    def read_entry(self, id):
        return self.read(f".whydone/{id}.md")

    def run_whydone(self, *args, stdin=""):
        return run_whydone(*args, cwd=self.root, stdin=stdin)
