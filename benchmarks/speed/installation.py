"""Install whydone in a project, and time its commands and hooks there."""

import json
import os
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path

from benchmarks.speed.timing import Measurement, measure_command

_EVENTS_BY_HOOK = {
    "file": "PostToolUse",
    "failure": "PostToolUseFailure",
    "prompt": "UserPromptSubmit",
    "session-start": "SessionStart",
    "subagent-start": "SubagentStart",
    "stop": "Stop",
    "guard": "PreToolUse",
}


class Installation:
    """The project at `root`, after `whydone init`."""

    def __init__(self, executable: Path, root: Path) -> None:
        self.executable, self.root = executable, root
        self.run_command("init", "--mode", "auto")

    def run_command(self, *args: object, stdin: str = "", measure_memory: bool = False) -> Measurement:
        return measure_command([self.executable, *args], self.root, stdin, measure_memory=measure_memory)

    def run_hook(self, hook_name: str, fields: Mapping[str, object], *, measure_memory: bool = False) -> Measurement:
        """Run the hook's command line from the agent's settings in a shell, with `fields` in the payload."""
        settings = json.loads((self.root / ".claude/settings.local.json").read_text())
        command_line = settings["hooks"][_EVENTS_BY_HOOK[hook_name]][0]["hooks"][0]["command"]
        payload = build_hook_payload(self.root, fields)
        return measure_command(["sh", "-c", command_line], self.root, payload, measure_memory=measure_memory)

    def delete_cache(self) -> None:
        shutil.rmtree(self.root / ".whydone/.cache", ignore_errors=True)


def reset_environment(home_directory: Path, executable: Path) -> None:
    """Replace `os.environ` with a minimal one that has `home_directory` as HOME and `executable` first on PATH."""
    search_path = os.pathsep.join(dict.fromkeys([str(executable.parent), *os.environ["PATH"].split(os.pathsep)]))
    os.environ.clear()
    os.environ.update(
        HOME=str(home_directory), PATH=search_path, LANG="C.UTF-8", EDITOR="echo A line from the editor. >>"
    )
    (home_directory / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n")


def build_hook_payload(root: Path, fields: Mapping[str, object]) -> str:
    """Return a JSON payload with `fields` and a new session id."""
    return json.dumps({"session_id": str(uuid.uuid4()), "cwd": str(root), **fields})


def build_read_call(path: Path) -> dict[str, object]:
    """Return the payload fields of a Read tool call for `path`."""
    return {"tool_name": "Read", "tool_input": {"file_path": str(path)}}


def build_shell_call(command: str) -> dict[str, object]:
    """Return the payload fields of a Bash tool call for `command`."""
    return {"tool_name": "Bash", "tool_input": {"command": command}}
