"""Run the user's editor, and read the text that the user supplies."""

import os
import shlex
import subprocess
import tempfile

from whydone.errors import WhydoneError
from whydone.filesystem import decode_file_content, read_bytes
from whydone.journal.entry import ENTRY_TOO_LARGE_MESSAGE, MAX_ENTRY_BYTES
from whydone.text import encode_utf8

_DRAFT_PREFIX = "whydone-unsaved-draft-"
_MAX_INPUT_BYTES = 2 * MAX_ENTRY_BYTES  # UTF-16 input is up to twice as large as the UTF-8 entry


def create_draft_file(text: str) -> str:
    """Write `text` to a temporary file that only this user can read, and return its path."""
    with tempfile.NamedTemporaryFile(prefix=_DRAFT_PREFIX, suffix=".md", delete=False) as file:
        file.write(encode_utf8(text))
    return file.name


def is_draft_file(path: str) -> bool:
    return os.path.abspath(path).startswith(os.path.join(tempfile.gettempdir(), _DRAFT_PREFIX))


def run_editor(path: str) -> None:
    editor_command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    quoted_path = subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)
    # Use a shell, as git does, because the editor command may include arguments.
    if exit_code := subprocess.run(f"{editor_command} {quoted_path}", shell=True).returncode:
        raise WhydoneError(
            f"The editor `{editor_command}` exited with code {exit_code}, so nothing was written.",
            hint=f"The text is in {path}.",
        )


def read_user_file(path: str) -> str:
    content = read_bytes(path, _MAX_INPUT_BYTES + 1)
    if content is None:
        raise WhydoneError(f"File {path} does not exist.", hint="Check the path.")
    return decode_user_text(content, path)


def decode_user_text(content: bytes, source_name: str) -> str:
    """Decode `content`, detecting its encoding. `source_name` identifies it in error messages."""
    if len(content) > _MAX_INPUT_BYTES:
        raise WhydoneError(f"{source_name} cannot be saved: {ENTRY_TOO_LARGE_MESSAGE}.", hint="Shorten the text.")
    return decode_file_content(content, source_name)
