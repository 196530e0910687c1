"""Typed accessors for a hook's JSON payload. A field that is missing or has another type reads as empty."""

import os
lazy import re

from whydone.records import Record

type Payload = dict[str, object]

IS_WINDOWS = os.name == "nt"

# Lowercase tool names. They do not collide between agents, so all agents share these sets.
READ_TOOLS = {"read", "read_file", "view"}
EDIT_TOOLS = {"edit", "multiedit", "notebookedit", "replace", "strreplace", "write", "write_file", "create"}
PLAN_TOOLS = {"exitplanmode"}
SUBAGENT_TOOLS = {"invoke_agent"}  # of an agent whose events do not identify a subagent
SHELL_TOOLS = {"bash", "shell", "run_shell_command", "powershell"}
OLD_TEXT_KEYS = ("old_string", "old_str", "oldString")
NEW_TEXT_KEYS = ("new_string", "new_str", "newString", "new_source")

_MAX_FILE_CHARACTERS = 2_000_000


class ToolCall(Record):
    name: str  # lowercase; empty for an event that is not a tool call
    arguments: Payload
    response: Payload
    cwd: str

    @property
    def path(self) -> str:
        """The file argument, absolute or relative to `cwd`."""
        return normalize_drive(get_string(self.arguments, "file_path", "filePath", "path", "notebook_path"))

    @property
    def command(self) -> str:
        """The shell command line, or the text of a patch."""
        return get_string(self.arguments, "command", "patchText", "input")


def normalize_drive(path: str) -> str:
    """On Windows, rewrite the drive of a URL's path (`/c:/src`) or of Git Bash (`/c/src`) as `C:/src`."""
    if IS_WINDOWS and path.startswith("/"):
        return re.sub(r"^/([A-Za-z])(?::|%3[Aa])?(?:[/\\]|$)", lambda match: f"{match[1].upper()}:/", path)
    return path


def get_string(payload: Payload, *keys: str) -> str:
    """Return the first non-empty string among the values of `keys`."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def get_integer(payload: Payload, key: str) -> int:
    """Return the value of `key`, or 0 if it is negative."""
    value = payload.get(key)
    return max(value, 0) if isinstance(value, int) else 0


def get_list(payload: Payload, key: str) -> list[object]:
    value = payload.get(key)
    return value if isinstance(value, list) else []


def get_object(payload: Payload, *keys: str) -> Payload:
    """Return the first JSON object among the values of `keys`."""
    return next((value for key in keys if isinstance(value := payload.get(key), dict)), {})


def try_read_text(path: str) -> str:
    """Return the content of `path`, or "" if it is not a regular file, is unreadable or is too large."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            content = file.read(_MAX_FILE_CHARACTERS + 1)
    except OSError:
        return ""
    return content if len(content) <= _MAX_FILE_CHARACTERS else ""
