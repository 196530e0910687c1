"""Help, global flags and usage errors of all commands."""

import pytest

from tests.support import build_hook_payload, run_successfully
from whydone.cli.dispatch import COMMANDS
from whydone.project.discovery import LAST_ERROR_FILE_NAME


def test_help_lists_example_and_common_flags_for_each_command(whydone):
    overview = whydone("--help").stdout
    for name in COMMANDS:
        help_text = whydone(name, "--help").stdout
        assert f"whydone {name}" in overview
        for expected_text in (f"example:\n  whydone {name}", "--quiet", "--no-color"):
            assert expected_text in help_text, name


@pytest.mark.parametrize(
    ("args", "expected_hint"),
    [
        (["log"], "Did you mean `save`?"),
        (["recal"], "Did you mean `recall`?"),
        (["-q", "recal"], "Did you mean `recall`?"),
        (["recall", "--limit", "x"], "recall --help"),
        (["confirm"], "ID"),
    ],
)
def test_usage_error_prints_one_line_and_exits_2(whydone, args, expected_hint):
    result = whydone(*args)
    assert result.exit_code == 2
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert expected_hint in result.stderr


@pytest.mark.parametrize("command_line", ["", "-q", "help", "help help", "help --help", "-h -h", "--no-color help"])
def test_help_prints_overview_without_command_name(whydone, command_line):
    result = whydone(*command_line.split())
    assert result.exit_code == 0
    assert "usage: whydone COMMAND" in result.stdout


@pytest.mark.parametrize("command_line", ["help hook", "hook --help", "hook stop --help", "-q hook stop -h"])
def test_hook_help_prints_usage_and_records_no_error(journal, command_line):
    assert run_successfully(journal, *command_line.split()).stdout.startswith("usage: whydone hook")
    assert not list(journal.root.rglob(LAST_ERROR_FILE_NAME))


@pytest.mark.parametrize("command_line", ["-q hook stop", "--no-color -q hook session-start", "hook session-start -q"])
def test_hook_accepts_global_flags(journal, command_line):
    result = run_successfully(journal, *command_line.split(), stdin=build_hook_payload(journal.root))
    assert ("decision journal" in result.stdout) == ("session-start" in command_line)
    assert result.stderr == ""
    assert not list(journal.root.rglob(LAST_ERROR_FILE_NAME))


def test_dispatch_applies_several_global_flags_before_command_name(searchable_journal):
    result = run_successfully(searchable_journal, "-q", "--no-color", "list", "--limit", 1)
    assert len(result.stdout.splitlines()) == 1
    assert result.stderr == ""  # -q suppresses "2 older not shown"
