"""Remove the skills, instructions, hooks and settings that whydone added. Only --purge removes the journal."""

import argparse

from whydone.cli import install_runner, output
from whydone.cli.arguments import add_dry_run_option
from whydone.errors import UsageError
from whydone.installer.state import read_state
from whydone.installer.target import InstallTarget
from whydone.installer.uninstall import plan_machine_uninstall, plan_uninstall
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME
from whydone.project.registry import unregister_journal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--purge", action="store_true", help="also remove the journal, archiving uncommitted files")
    parser.add_argument("--machine", action="store_true", help="remove only this machine's hooks and launcher")
    parser.add_argument("-y", "--yes", action="store_true", help="do not prompt before a purge")
    parser.add_argument("--force", action="store_true", help="also remove edited skills, and create no archive")
    install_runner.add_global_option(parser, "remove the installation for all your projects")
    add_dry_run_option(parser)


def run_command(args: argparse.Namespace) -> int:
    if args.machine and (args.purge or args.force or args.user_level):
        raise UsageError("--machine cannot be combined with --purge, --force or --global.", hint="Pass only one.")
    target = InstallTarget.discover(user_level=args.user_level)
    state = read_state(target, lenient=True)
    if args.machine:
        plan = plan_machine_uninstall(target, state)
    else:
        plan = plan_uninstall(target, state, purge=args.purge, force=args.force)
    has_journal = target.project and target.journal_directory.is_dir()
    must_confirm = args.purge and has_journal and output.is_interactive() and not (args.yes or args.dry_run)
    question = f"Remove {target.journal_directory} with all its entries?"
    if must_confirm and not output.ask_confirmation(question, flag="--yes"):
        output.print_info("Nothing was removed.")
        return 1
    if not args.dry_run:
        plan.apply()
        if args.purge and target.project:
            unregister_journal(target.project)
    install_runner.print_plan(plan, args)
    if args.machine:
        output.print_info("The committed files are unchanged. WHYDONE_HOOKS=off silences the hooks in them.")
    elif has_journal and not args.purge:
        output.print_info(f"The journal in {JOURNAL_DIRECTORY_NAME}/ is kept. `whydone uninstall --purge` removes it.")
    return 0
