"""Set up Claude Code with the hooks and the MCP server, without prompting. The same as `whydone init --yes --mcp`."""

import argparse
import os
from contextlib import chdir

from whydone.cli.commands import init
from whydone.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    init.add_arguments(parser)
    parser.add_argument("--repo-path", default=".", metavar="PATH", help="the project (default: the current directory)")
    parser.set_defaults(yes=True, mcp=True)


def run_command(args: argparse.Namespace) -> int:
    if not os.path.isdir(args.repo_path):
        raise UsageError(f"--repo-path {args.repo_path} is not a directory.", hint="Pass the project's directory.")
    with chdir(args.repo_path):
        return init.run_command(args)
