"""Serve the journal to an agent as five MCP tools, on stdin and stdout.

The agent starts this command: `whydone init --mcp` registers it."""

import argparse
import gc
import signal
import sys

from whydone.cli import output
lazy from whydone.mcp_server.tools import create_server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing: this command has no arguments."""


def run_command(args: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        output.print_info(
            "Waiting for an MCP client on stdin; press Ctrl-D to exit. `whydone init --mcp` registers this server."
        )
    server = create_server()
    gc.freeze()  # otherwise each full collection during a search traverses the SDK's objects
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # otherwise the SDK keeps blocking on stdin after SIGINT
    server.run()
    return 0
