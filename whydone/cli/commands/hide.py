"""Make an uncommitted journal private: it works as before, and git ignores it."""

import argparse

from whydone.cli import install_runner, output
from whydone.cli.arguments import add_dry_run_option
from whydone.installer.workflow import change_storage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dry_run_option(parser)


def run_command(args: argparse.Namespace) -> int:
    result = change_storage("local", dry_run=args.dry_run)
    install_runner.print_install_result(result, args)
    if not args.dry_run:
        output.print_info("The journal is private to this machine. `whydone publish` shares it.")
    return 1 if result.plan.conflicts else 0
