"""Load a journal with its labelled prompts and tool calls, and install whydone in a project made from it."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.speed.installation import Installation, reset_environment
from benchmarks.speed.timing import measure_command

type Row = dict[str, Any]

DATASET_DIRECTORIES = sorted(Path(__file__).with_name("data").glob("*/"))
_FRONT_MATTER_KEYS = ("id", "date", "slug", "task", "tags", "files", "supersedes", "keywords", "pinned")


@dataclass(frozen=True)
class Dataset:
    name: str
    entries: list[Row]
    prompts: list[Row]
    actions: list[Row]


def load_dataset(directory: Path) -> Dataset:
    def read_rows(name: str) -> list[Row]:
        return [json.loads(line) for line in (directory / f"{name}.jsonl").read_text("utf-8").splitlines()]

    return Dataset(directory.name, read_rows("entries"), read_rows("prompts"), read_rows("actions"))


def create_project(dataset: Dataset, root: Path, *, with_patterns: bool = True) -> Installation:
    """Commit each entry on its date, with the files that it names. `with_patterns` keeps `Match:` and `In:` lines.

    The parent of `root` becomes HOME.
    """
    executable = Path(sys.executable).with_name("whydone")
    reset_environment(root.parent, executable)
    root.mkdir()
    measure_command(["git", "init", "--quiet"], root)
    installation = Installation(executable, root)
    for entry in dataset.entries:
        front_matter = [f"{key}: {json.dumps(entry[key])}" for key in _FRONT_MATTER_KEYS if entry.get(key)]
        body = entry["body"] if with_patterns else re.sub(r"(?m)^ +- (Match|In): .*\n?", "", entry["body"])
        write_file(root / f".whydone/{entry['id']}.md", "\n".join(["---", "schema: 1", *front_matter, "---", "", body]))
        for path in entry["files"]:
            write_file(root / path, "\n")
        measure_command(["git", "add", "--all"], root)
        measure_command(["git", "commit", "-qm", entry["task"], f"--date={entry['date']}T12:00:00Z"], root)
    return installation


def write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def prepare_tool_call(root: Path, action: Row) -> Row:
    """Write the file that `action` edits, and return the payload fields that Claude Code would send for it."""
    if action["tool"] == "Bash":
        return {"tool_name": "Bash", "tool_input": {"command": action["command"]}}
    path = root / action["file"]
    write_file(path, (action.get("old") or "") + "\n")
    texts = (
        {"content": action["new"]}
        if action["tool"] == "Write"
        else {"old_string": action["old"], "new_string": action["new"]}
    )
    return {"tool_name": action["tool"], "tool_input": {"file_path": str(path), **texts}}
