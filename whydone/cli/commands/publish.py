"""Share a private journal: check it for secrets, let git see it, and print what to commit. It commits nothing."""

import argparse

from whydone.cli import install_runner, output
from whydone.cli.arguments import add_dry_run_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dry_run_option(parser)


def run_command(args: argparse.Namespace) -> int:
    plan = install_runner.change_storage("committed", dry_run=args.dry_run)
    if not args.dry_run:
        output.print_info("The journal is the team's once you commit it.")
        install_runner.say_what_to_commit(plan)
    return 1 if plan.conflicts else 0
