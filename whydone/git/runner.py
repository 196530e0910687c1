"""Run git independently of the user's config, offline, and without taking its index lock."""

import os
import sys
import time
lazy import subprocess
lazy from collections.abc import Container, Iterable

from whydone.errors import GitError
from whydone.git.context import GLIBC_TUNABLES, INHERITED_VARIABLES, GitContext
lazy from whydone.git.version import ensure_supported_version

_VARIABLES = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",  # one blame in a blobless clone would fetch for every commit
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}
_SETTINGS = (
    "color.ui=false", "core.quotePath=false", "diff.algorithm=myers",
    "diff.indentHeuristic=true",
    "diff.relative=false", "diff.renameLimit=1000", "diff.suppressBlankEmpty=false", f"diff.orderFile={os.devnull}",
    "i18n.logOutputEncoding=UTF-8", "log.follow=false", "log.showRoot=true", "log.showSignature=false",
    "protocol.allow=never",
    "core.fsmonitor=",  # before git 2.36, "false" is the name of a program to run
)  # fmt: skip
SMALL_PACK_WINDOWS = ("core.packedGitWindowSize=16m", "core.packedGitLimit=64m")  # or git maps whole packs
_USAGE_ERROR_PHRASES = ("unknown option", "unknown value", "unrecognized argument", "usage: git")


def run_git(
    git: GitContext,
    *args: str,
    stdin: str = "",
    allowed_exit_codes: Container[int] = (0,),
    settings: tuple[str, ...] = (),
) -> str:
    """Return git's stdout. Raise GitError if git is missing, fails or passes `git.deadline`."""
    environment = {name: value for name, value in os.environ.items() if name not in INHERITED_VARIABLES}
    options = [*("-c", setting) for setting in _SETTINGS + settings]
    try:
        process = subprocess.run(
            [_find_executable(), "-C", git.root, *options, *args],
            input=stdin.encode("utf-8", "surrogateescape"),
            capture_output=True,
            env={"GLIBC_TUNABLES": GLIBC_TUNABLES} | environment | _VARIABLES,
            timeout=None if git.deadline is None else max(git.deadline - time.monotonic(), 0),
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git {args[0]} timed out.") from None
    if process.returncode not in allowed_exit_codes:
        error_text = process.stderr.decode("utf-8", "replace").strip()
        if args != ("--version",) and any(phrase in error_text for phrase in _USAGE_ERROR_PHRASES):
            ensure_supported_version(run_git(git, "--version"))
        raise _build_error(args[0], error_text or f"exit code {process.returncode}")
    return process.stdout.decode("utf-8", "surrogateescape")


def _find_executable() -> str:
    """Return git's absolute path. Given a bare name, Windows would run a git.exe in the working directory."""
    file_name = "git.exe" if sys.platform == "win32" else "git"
    for directory in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(directory, file_name)
        if os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    raise GitError("git is not installed.", hint="Install it, or put it on PATH.")


def _build_error(subcommand: str, error_text: str) -> GitError:
    first_line, *other_lines = error_text.split("\n")
    message = f"git {subcommand} failed: {first_line.removeprefix('fatal: ')}"
    for line in map(str.strip, other_lines):
        if line.startswith("git config --global --add safe.directory "):
            return GitError(f"{message}.", hint=f"If you trust its owner, run `{line}`.")
    return GitError(message)


def try_run_git(git: GitContext, *args: str, stdin: str = "") -> str | None:
    """Like `run_git`, but return None instead of raising GitError."""
    try:
        return run_git(git, *args, stdin=stdin)
    except GitError:
        return None


def join_lines(revisions: Iterable[str]) -> str:
    """Format `revisions` for `--stdin`."""
    return "".join(revision + "\n" for revision in revisions)


def split_fields(output: str | None) -> list[str]:
    """Split the output of a command that was given `-z`."""
    return (output or "").split("\0")[:-1]


def unquote_path(path: str) -> str:
    """Decode a path that git quoted, in output where `-z` has no effect."""
    if not path.startswith('"'):
        return path
    raw = path[1:-1].encode("utf-8", "surrogateescape").decode("unicode_escape").encode("latin-1")
    return raw.decode("utf-8", "surrogateescape")
