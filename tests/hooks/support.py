"""Test data and utilities shared by the hook tests."""

import os
import time

from whydone.hooks.protocol import parse_event
from whydone.hooks.tool_calls import parse_file_accesses

ENTRY_ID = "20260701-retry-payments"
ENTRY_BODY = """\
## Why / decisions
Retry only on 503: the gateway charges twice when a timeout is retried.
## Alternatives rejected
- Idempotency keys, which the gateway ignores.
## Gotchas / risks
- A 503 can take a minute.
"""
RELATED_PROMPT = "Make the gateway retry payments after a timeout"
SOURCE = "import os\n\nTTL = 3600\nRETRIES = 3\n\ndef load():\n    pass\n\ndef store():\n    pass\n"


def advance_mtime(path):
    """Make `path` newer than every file written so far. The kernel's default timestamps are too coarse for that."""
    now_ns = time.time_ns()
    os.utime(path, ns=(now_ns, now_ns))


def write_newer_files(repo, files):
    """Call `repo.write(files)` and advance each mtime. For a deleted file, advance that of its directory."""
    repo.write(files)
    for name, content in files.items():
        path = repo.root / name
        advance_mtime(path.parent if content is None else path)


def list_file_accesses(workspace, tool, arguments, **fields):
    """Parse a tool call, and return (relative path, is_edit, line_bounds) for each file access."""
    event = parse_event({"cwd": str(workspace), "tool_name": tool, "tool_input": arguments, **fields}, "claude")
    assert all(os.path.isabs(access.path) for access in parse_file_accesses(event.tool_call))
    return [
        (os.path.relpath(access.path, workspace).replace(os.sep, "/"), access.is_edit, access.line_bounds)
        for access in parse_file_accesses(event.tool_call)
    ]
