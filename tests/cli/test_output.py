"""Color and sanitization of the output of all commands."""

import subprocess
import sys

from tests.cli.support import spawn_on_terminal


def test_output_is_colored_on_terminal_unless_disabled(journal):
    def read_status_output(*flags, **variables):
        output = spawn_on_terminal("status", *flags, cwd=journal.root, env=variables).read()
        assert b"Journal: " in output
        return output

    assert b"\x1b[" in read_status_output()
    assert b"\x1b[" not in read_status_output("--no-color")
    assert b"\x1b[" not in read_status_output(NO_COLOR="1")
    assert b"\x1b[" not in spawn_on_terminal("status", "--no-color", "--help").read()


def test_output_keeps_order_when_both_streams_share_pipe(journal, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    journal.add_entry("20260701-sessions", status="unknown")
    command = [sys.executable, "-P", "-m", "whydone", "validate"]
    process = subprocess.run(command, cwd=journal.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    first_line, last_line = process.stdout.splitlines()
    assert "BAD_STATUS" in first_line
    assert last_line.startswith("1 entry checked")


def test_output_strips_control_characters(journal):
    control_characters = "\x1b]0;x\x07\x9b\u202e"
    body = f"## Why\nA{control_characters}\n## Follow-ups\n- [ ] B{control_characters}\n"
    journal.add_entry("20260701-sessions", body, task="C\x1b[2J", tags=["D\x1b[2J"], status="\x1b[2J")
    for command in ("recall", "follow-ups", "status", "validate"):
        for flags in ([], ["--json"]):
            result = journal.run_whydone(command, *flags)
            assert result.stdout
            assert not set("\x1b\x07\x9b\u202e") & set(result.stdout + result.stderr)
