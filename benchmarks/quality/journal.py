"""Write a dataset as a whydone journal, and run the prompt hook on it."""

import json
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

from benchmarks.quality.datasets import DatasetEntry
from whydone.hooks import on_prompt
from whydone.hooks.protocol import parse_event
from whydone.project.config import read_config
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project, find_project


def write_journal(root: Path, entries: list[DatasetEntry]) -> Project:
    """Write `entries` as a journal under `root`. Exit if `whydone validate` rejects an entry."""
    journal_directory = root / JOURNAL_DIRECTORY_NAME
    journal_directory.mkdir(parents=True)
    (journal_directory / "config.json").write_text('{"configVersion": 1, "mode": "auto"}', encoding="utf-8")
    for entry in entries:
        (journal_directory / f"{entry.id}.md").write_text(_serialize_entry(entry), encoding="utf-8")
    command = [sys.executable, "-P", "-m", "whydone", "validate"]
    process = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8")
    if process.returncode:
        sys.exit(f"`whydone validate` failed for dataset {root.name}:\n{process.stdout}{process.stderr}")
    return find_project(str(root))


def run_prompt_hook(project: Project, prompt: str) -> str:
    """Return the context that the hook injects for `prompt` in a new session."""
    event = parse_event({"session_id": uuid4().hex, "cwd": project.root, "prompt": prompt}, "claude")
    return on_prompt.handle_event(project, read_config(project.journal_directory), event)


def _serialize_entry(entry: DatasetEntry) -> str:
    fields = {"schema": 1} | {key: getattr(entry, key) for key in ("id", "date", "slug", "task", "tags", "files")}
    if entry.commit:
        fields["commits"] = [entry.commit]
    front_matter = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return f"---\n{front_matter}---\n\n## Why / decisions\n\n{entry.body}\n"
