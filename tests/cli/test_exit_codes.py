"""Exit codes of a command that is interrupted or has a closed stream."""

import signal
import subprocess

import pytest

from tests.cli.support import WHYDONE_COMMAND, spawn_on_terminal
from tests.support import build_hook_payload, posix_only


def test_cli_exits_0_silently_on_closed_pipe(journal):
    command = [*WHYDONE_COMMAND, "recall"]
    process = subprocess.Popen(command, cwd=journal.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert process.stderr.read() == b""
    assert process.wait() == 0


def test_cli_exits_130_without_traceback_on_sigint(journal):
    process = spawn_on_terminal(
        "save",
        cwd=journal.root,
        env={"EDITOR": "echo Editing; exec sleep 60 #"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    )
    process.expect("Editing")
    process.sendintr()
    assert b"Traceback" not in process.read()
    process.close()
    assert process.exitstatus == 130


@posix_only
@pytest.mark.parametrize("redirection", [">&-", "2>&-", "<&- >&- 2>&-"])
@pytest.mark.parametrize("args", [["hook", "stop"], ["hook", "session-start"], ["recall"]], ids=" ".join)
def test_cli_exits_0_silently_with_closed_standard_stream(journal, args, redirection):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *WHYDONE_COMMAND, *args]
    payload = build_hook_payload(journal.root)
    process = subprocess.run(command, cwd=journal.root, input=payload, capture_output=True, text=True)
    assert process.stderr == ""
    assert process.returncode == 0
