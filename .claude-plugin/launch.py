"""Run whydone in the plugin's private environment: launch.py [--data DIRECTORY] [--build] ARGUMENT...

This is the launcher for PowerShell. The one for sh runs it when the environment has to be built, which a hook does only
with --build. It uses only the standard library, and syntax that an older Python can parse.
"""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).resolve().parent.parent
LOCK_TIMEOUT_SECONDS = 600


def main(arguments: list[str]) -> int:
    data_directory = Path(os.environ.get("CLAUDE_PLUGIN_DATA") or SOURCE_DIRECTORY / ".data")
    if arguments[:1] == ["--data"] and arguments[1:]:
        data_directory, arguments = Path(arguments[1]), arguments[2:]
    can_build = arguments[:1] != ["hook"]
    if arguments[:1] == ["--build"]:
        arguments = arguments[1:]
    version = re.findall(r'__version__ = "(.+)"', (SOURCE_DIRECTORY / "whydone/__init__.py").read_text("utf-8"))[0]
    if not is_ready(data_directory, version):
        if not can_build:
            version = read_last_built_version(data_directory)
            if not is_ready(data_directory, version):
                return 0
        elif sys.version_info < (3, 15):  # noqa: UP036 (PowerShell runs any `python`)
            sys.exit("whydone: the plugin needs Python 3.15 or later on PATH. Install it, then try again.")
        else:
            try:
                build_environment(data_directory, version)
            except (OSError, sqlite3.Error) as error:
                sys.exit(f"whydone: the plugin's setup failed: {error}. Check {data_directory}, then try again.")
    python_path = get_python_path(data_directory, version)
    if os.name != "nt":  # On Windows, exec would return to the caller before whydone has exited.
        os.execv(python_path, [python_path, "-I", "-m", "whydone", *arguments])
    return subprocess.call([python_path, "-I", "-m", "whydone", *arguments])


def get_python_path(data_directory: Path, version: str) -> Path:
    return data_directory / f"env-{version}" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def is_ready(data_directory: Path, version: str) -> bool:
    return os.path.exists(data_directory / f"env-{version}/ready") and get_python_path(data_directory, version).exists()


def read_last_built_version(data_directory: Path) -> str:
    path = data_directory / "last-built"
    return path.read_text().strip() if path.exists() else ""


def build_environment(data_directory: Path, version: str) -> None:
    data_directory.mkdir(parents=True, exist_ok=True)
    (data_directory / ".gitignore").write_text("*\n")  # the plugin may run from a clone
    # The MCP server and a skill may start a build concurrently. A SQLite lock is portable, and is released on exit.
    lock = sqlite3.connect(data_directory / "build.lock", timeout=LOCK_TIMEOUT_SECONDS)
    lock.execute("BEGIN EXCLUSIVE")

    environment = data_directory / f"env-{version}"
    python_path = get_python_path(data_directory, version)
    ready_marker = environment / "ready"
    if is_ready(data_directory, version):
        return

    notice = f"whydone: setting up version {version} for the plugin. This happens once, and needs the network."
    print(notice, file=sys.stderr, flush=True)
    ready_marker.unlink(missing_ok=True)
    log_path = data_directory / "build.log"
    run_build_step(
        [sys.executable, "-I", "-m", "venv", "--clear", environment], log_path, "Check that Python has its venv module"
    )
    run_build_step(
        [python_path, "-I", "-m", "pip", "install", "--no-input", SOURCE_DIRECTORY],
        log_path,
        "Check the network and pip's settings",
    )
    ready_marker.touch()
    delete_old_environments(environment, version)


def run_build_step(command: list[str | Path], log_path: Path, hint: str) -> None:
    with log_path.open("wb") as log_file:
        # Stdin and stdout are reserved for whydone: they carry an entry's text, a hook's payload or MCP messages.
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log_file, stderr=log_file).returncode:
            sys.exit(f"whydone: the plugin's setup failed (see {log_path}). {hint}, then try again.")


def delete_old_environments(environment: Path, version: str) -> None:
    """Delete every environment except those of `version` and of the previous build, which open sessions may use."""
    previous_version = read_last_built_version(environment.parent)
    environment.with_name("last-built").write_text(f"{version}\n", newline="\n")
    for directory in environment.parent.glob("env-*"):
        if directory.name not in (environment.name, f"env-{previous_version}"):
            (directory / "ready").unlink(missing_ok=True)
            shutil.rmtree(directory, ignore_errors=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
