"""Handle an agent's hook event, reading its payload from stdin. Always exits 0, and prints no errors.

WHYDONE_HOOKS=off disables every hook; WHYDONE_DEBUG=1 prints errors."""

import argparse

from whydone.hooks.entry_point import HOOKS
from whydone.hooks.protocol import PROTOCOLS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments for --help and completions only: `cli.main` passes any other call to `run_hook`."""
    parser.add_argument("event", choices=[*HOOKS, "commit"], help="the event; commit is git's post-commit reminder")
    parser.add_argument(
        "--agent", choices=list(PROTOCOLS), default="claude", help="the agent that sent the payload (default: claude)"
    )
