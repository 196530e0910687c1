"""The completion scripts, in the real shells."""

import os

import pexpect
import pytest

SHELLS = {
    "bash": ("bash --norc", 'eval "$(whydone completions bash)"'),
    "zsh": ("zsh -f", 'autoload -U compinit; compinit -u; eval "$(whydone completions zsh)"'),
    "fish": ("fish --no-config", "whydone completions fish | source"),
}
EXPECTED_COMPLETIONS = {
    "foll": "follow-ups",
    "recall --cha": "recall --changed",
    "show 202603": "show 20260301-use-sessions",
    "confirm use-s": "confirm use-sessions",
    "list --tag au": "list --tag auth",
    "follow-ups done use": "follow-ups done use-sessions#2",
    "why READ": "why README.md",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_completion_expands_commands_flags_and_journal_values(journal, tmp_path, shell):
    journal.add_entry("20260301-use-sessions", "## Follow-ups\n- [x] Ship\n- [ ] Rotate\n", tags=["auth"])
    journal.add_entry("20260302-$(touch ran)")
    shell_command, setup_command = SHELLS[shell]
    terminal = pexpect.spawn(shell_command, cwd=journal.root, env=os.environ | {"TERM": "dumb"}, dimensions=(40, 200))
    terminal.sendline(setup_command)
    for typed_text in EXPECTED_COMPLETIONS:
        # Ctrl-A moves to the start of the line, where `echo` records the completed command instead of running it.
        terminal.sendline(f"whydone {typed_text}\t\x01echo >>'{tmp_path}/lines' ")
    terminal.sendline("exit")
    terminal.expect(pexpect.EOF)

    assert (tmp_path / "lines").read_text().splitlines() == [
        f"whydone {line}" for line in EXPECTED_COMPLETIONS.values()
    ]
    assert not (journal.root / "ran").exists()
