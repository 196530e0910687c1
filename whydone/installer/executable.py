"""Locate the `whydone` executable."""

import shutil
import sys
import sysconfig


def find_console_script() -> str:
    """Return the path of the `whydone` script that was installed with this interpreter, or ""."""
    return shutil.which("whydone", path=sysconfig.get_path("scripts")) or ""


def find_executable_path() -> str:
    """Return the path by which an agent must run whydone, or "" if every agent finds it on PATH."""
    path_match, console_script = shutil.which("whydone"), find_console_script()
    requires_activated_venv = sys.prefix != sys.base_prefix and path_match == console_script
    return console_script if requires_activated_venv or not path_match else ""
