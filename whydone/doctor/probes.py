"""Run a hook or the MCP server. Callers must pass only commands that were rendered on this machine."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
lazy import asyncio

lazy from mcp import Client, StdioServerParameters, stdio_client

from whydone.filesystem import read_bytes
from whydone.installer.executable import find_console_script
from whydone.installer.rendering import render_text
from whydone.project.config import CONFIG_FILE_NAME
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, LAST_ERROR_FILE_NAME, discover_project
from whydone.text import collapse_whitespace, truncate_text

_PROBE_TIMEOUT_SECONDS = 30


def find_program(*names: str) -> str:
    """Return the path of the first of `names` on PATH, or else a path that does not exist.

    Given a bare name, Windows would run a file in the working directory, which may be a cloned project.
    """
    directories = [directory for directory in os.get_exec_path() if os.path.isabs(directory)]
    paths = (shutil.which(os.path.join(directory, name)) for name in names for directory in directories)
    return next(filter(None, paths), os.path.join(os.path.dirname(__file__), names[-1]))


def run_process(command: list[str], *, cwd: Path, stdin: str = "", **variables: str) -> tuple[str, str]:
    """Run `command` with the environment `variables` added. Return its stdout and its last error line."""
    try:
        process = subprocess.run(
            command,
            cwd=cwd,
            input=stdin,
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PROBE_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return "", f"timed out after {_PROBE_TIMEOUT_SECONDS} s"
    except OSError as error:
        return "", f"{os.path.basename(command[0])}: {error.strerror}"
    return process.stdout, _get_last_line(process.stderr)


def probe_hook(command: list[str]) -> str:
    """Return why the session-start hook fails, or "". It runs in a temporary journal, to leave real sessions intact."""
    with tempfile.TemporaryDirectory() as directory:
        config_path = f"{JOURNAL_DIRECTORY_NAME}/{CONFIG_FILE_NAME}"
        config_text = render_text(f"project/{config_path}", mode="ask", storage="committed", language="")
        Path(directory, JOURNAL_DIRECTORY_NAME).mkdir()
        Path(directory, config_path).write_text(config_text)
        state_directory = discover_project(directory).state_directory
        error_path = os.path.join(state_directory, LAST_ERROR_FILE_NAME)
        previous_error = read_hook_error(error_path)  # possible if the temporary directory is in a repository
        payload = json.dumps({"session_id": uuid.uuid4().hex, "cwd": directory})
        variables = {"WHYDONE_HOOKS": "", "CLAUDE_ENV_FILE": "", "WHYDONE_STDERR": "/dev/stderr"}
        stdout, stderr = run_process(command, cwd=Path(directory), stdin=payload, **variables)
        if (hook_error := read_hook_error(error_path)) != previous_error:
            return hook_error
        if not stdout.strip():
            return stderr or "it printed nothing"
        # Another program named whydone may also print, but it does not record the session in the state directory.
        return "" if os.path.isdir(state_directory) else stderr or "it did not start a whydone session"


def probe_server(command: list[str], cwd: Path) -> str:
    """Connect as an agent does and list the tools. Return why that fails, or "" if the tools are whydone's."""
    server = StdioServerParameters(command=command[0], args=command[1:], cwd=cwd, env=dict(os.environ))
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr_file:

        async def list_tool_names() -> list[str]:
            transport = stdio_client(server, errlog=stderr_file)
            async with asyncio.timeout(_PROBE_TIMEOUT_SECONDS), Client(transport) as client:
                return [tool.name for tool in (await client.list_tools()).tools]

        try:
            return "" if "search_coding_memory" in asyncio.run(list_tool_names()) else "it lacks whydone's tools"
        except TimeoutError:
            return f"timed out after {_PROBE_TIMEOUT_SECONDS} s"
        except OSError as error:
            return f"{command[0]}: {error.strerror}"
        except Exception:  # the SDK raises nested exception groups, which state only that the connection closed
            stderr_file.seek(0)
            return _get_last_line(stderr_file.read()) or "it exited without an error message"


def format_path_fix() -> str:
    """Return the fix for a failed probe of a command that looks up whydone on PATH."""
    return (
        f"Put {os.path.dirname(find_console_script() or sys.executable)} first on the PATH that the agent starts with."
    )


def read_hook_error(path: str) -> str:
    return truncate_text(collapse_whitespace((read_bytes(path, 1000) or b"").decode(errors="replace")), 300)


def _get_last_line(text: str) -> str:
    return truncate_text(collapse_whitespace(text.strip().rpartition("\n")[2]), 200)
