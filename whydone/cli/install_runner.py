"""The options and output that `init`, `update`, `hide`, `publish` and `uninstall` share."""

import argparse
import os
from functools import partial

from whydone.cli import output
from whydone.git.worktree import list_untracked_files
from whydone.installer.plan import Plan
from whydone.installer.shell_command import format_shell_command
from whydone.installer.workflow import InstallResult
from whydone.project.agents import AGENTS

_STYLES_BY_VERB = {"create": "green", "update": "yellow", "remove": "red"}


def add_global_option(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("--global", dest="user_level", action="store_true", help=help)


def print_install_result(result: InstallResult, args: argparse.Namespace) -> None:
    print_plan(result.plan, args)
    output.print_warnings(result.warnings)


def print_plan(plan: Plan, args: argparse.Namespace) -> None:
    """Print the changes, notices and conflicts. `--quiet` omits the changes, unless they are a dry run's result."""
    if args.dry_run or not args.quiet:
        for change in plan.changes:
            verb = f"would {change.verb}" if args.dry_run else f"{change.verb}d"
            output.print_result("  ", (verb, _STYLES_BY_VERB[change.verb]), f"  {plan.target.format_path(change.path)}")
        if not plan.changes:
            output.print_result("Nothing to change.")
    for notice in dict.fromkeys(plan.notices):
        output.print_result(notice)
    for conflict in plan.conflicts:
        output.print_error(conflict)


def print_commit_hint(plan: Plan) -> None:
    """Print the `git add` command for the files of `plan` that are untracked or modified."""
    target = plan.target
    if not target.project or target.project.is_private:
        return
    paths = dict.fromkeys([target.journal_directory, *plan.managed_paths, *(change.path for change in plan.changes)])
    unstaged_paths = [
        os.path.relpath(path)
        for path in paths
        if target.journal_directory not in path.parents
        and target.apply_git_operation(path, partial(list_untracked_files, with_modified=True)) not in (None, [])
    ]
    if unstaged_paths:
        print_hint("Commit", format_shell_command("git", "add", *unstaged_paths))
    shared_hooks_paths = [
        target.try_resolve_path(agent.shared_hooks_path) for agent in AGENTS.values() if agent.shared_hooks_path
    ]
    for path in plan.managed_paths:
        if path in shared_hooks_paths and target.is_ignored(path):
            print_hint("Commit", format_shell_command("git", "add", "--force", os.path.relpath(path)))


def print_hint(label: str, text: str) -> None:
    output.print_info((f"{label}:".ljust(8), "bold"), text)
