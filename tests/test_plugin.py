"""Tests of the plugin's manifests and launcher. Tests with real builds and the real client are in tests/e2e."""

import json
import shutil
import sys

import pytest

from tests.small_plugin import MANIFEST_DIRECTORY, Plugin, get_exit_code_and_output
from tests.support import posix_only
from whydone import __version__

pytestmark = posix_only  # the tests build PATH and environments from symlinks


@pytest.fixture
def plugin(tmp_path):
    return Plugin(tmp_path)


@pytest.mark.parametrize("directory", [".claude-plugin", ".codex-plugin", ".github/plugin"])
def test_manifest_version_matches_package_version(directory):
    # Claude Code updates an installed plugin only when the manifest version changes.
    manifest_path = MANIFEST_DIRECTORY.parent / directory / "plugin.json"
    assert json.loads(manifest_path.read_text())["version"] == __version__


def test_launcher_parses_version_of_real_package(plugin):
    shutil.copy(MANIFEST_DIRECTORY.parent / "whydone/__init__.py", plugin.root / "whydone")
    plugin.create_stub_environment(__version__, is_ready=True)
    assert get_exit_code_and_output(plugin.run_launcher("status")) == (0, f"ran {__version__}\n", "")


def test_launcher_takes_data_directory_from_flag(plugin):
    plugin.create_stub_environment("1.0", is_ready=True)
    assert (
        plugin.run_launcher("--data", plugin.data_directory, "status", CLAUDE_PLUGIN_DATA="/another/plugin").stdout
        == "ran 1.0\n"
    )


def test_launcher_defaults_to_data_directory_in_plugin(plugin):
    plugin.data_directory = plugin.root / ".data"
    plugin.create_stub_environment("1.0", is_ready=True)
    assert plugin.run_launcher("status", CLAUDE_PLUGIN_DATA="").stdout == "ran 1.0\n"


@pytest.mark.parametrize("hook", ["session-start", "prompt", "file", "stop"])
def test_launcher_does_not_build_for_hook(plugin, repo, hook):
    assert get_exit_code_and_output(plugin.run_launcher("hook", hook, cwd=repo.root)) == (0, "", "")
    assert not plugin.data_directory.exists()


def test_launcher_skips_hook_when_environment_is_incomplete(plugin):
    plugin.create_stub_environment("1.0", is_ready=False)
    assert get_exit_code_and_output(plugin.run_launcher("hook", "stop")) == (0, "", "")


def test_launcher_skips_hook_when_environment_python_is_missing(plugin):
    plugin.create_stub_environment("1.0", is_ready=True)
    (plugin.data_directory / "env-1.0/bin/python").unlink()
    assert get_exit_code_and_output(plugin.run_launcher("hook", "stop")) == (0, "", "")


def test_launcher_prints_setup_hint_at_session_start_only_with_journal(plugin, journal):
    journal.write({"src/app.py": "", "vendor/.git": "gitdir: elsewhere"})
    assert "/whydone:recall" in plugin.run_launcher("hook", "session-start", cwd=journal.root / "src").stdout
    assert plugin.run_launcher("hook", "session-start", cwd=journal.root / "vendor").stdout == ""
    assert plugin.run_launcher("hook", "session-start", cwd=plugin.root).stdout == ""
    assert plugin.run_launcher("hook", "session-start", cwd=journal.root, WHYDONE_HOOKS="off").stdout == ""
    assert plugin.run_launcher("hook", "stop", cwd=journal.root).stdout == ""


@pytest.mark.parametrize("has_old_python", [False, True])
def test_launcher_reports_required_version_when_python_is_missing_or_old(plugin, has_old_python):
    python = plugin.bin_directory / "python3"
    python.unlink()
    if has_old_python:
        version_override = "import sys; sys.version_info = (3, 14); exec(sys.argv[-1])"
        python.write_text(f"#!/bin/sh\nexec '{sys.executable}' -c '{version_override}' \"$@\"\n")
        python.chmod(0o755)

    message = "whydone: the plugin needs Python 3.15 or later on PATH. Install it, then try again.\n"
    assert get_exit_code_and_output(plugin.run_launcher("status")) == (1, "", message)


def test_launcher_reports_unwritable_data_directory(plugin):
    plugin.data_directory.write_text("A regular file")
    process = plugin.run_launcher("status")
    assert process.returncode == 1
    assert process.stderr != ""
    for line in process.stderr.splitlines():
        assert str(plugin.data_directory) in line
