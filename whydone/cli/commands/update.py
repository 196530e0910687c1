"""Update the skills, instructions and hooks to this version of whydone.

Your edits to a skill are merged. On a conflict the skill is unchanged, the merge result is written to SKILL.md.merge,
and the exit code is 1. Hooks are updated only where they are installed.
"""

import argparse

from whydone.cli import install_runner
from whydone.cli.arguments import add_dry_run_option
from whydone.errors import WhydoneError
from whydone.installer.artifacts.agent_hooks import find_hooks_path
from whydone.installer.options import InstallOptions
from whydone.installer.state import read_state
from whydone.installer.target import InstallTarget
from whydone.installer.workflow import run_install
from whydone.project.agents import AGENTS
from whydone.project.discovery import find_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace edited skills, keeping a backup")
    install_runner.add_global_option(parser, "update the installation for all your projects")
    add_dry_run_option(parser)


def run_command(args: argparse.Namespace) -> int:
    if not args.user_level:
        find_project()  # raises if there is no journal
    target = InstallTarget.discover(user_level=args.user_level)
    state = read_state(target)
    if not state.is_installed:
        hint = f"Run `whydone init{' --global' if args.user_level else ''}`."
        raise WhydoneError(f"There is nothing to update: whydone is not installed in {target.root}.", hint=hint)
    result = run_install(target, state, InstallOptions(state.answers, force=args.force), dry_run=args.dry_run)
    install_runner.print_install_result(result, args)
    if result.plan.changes and not (args.dry_run or result.plan.conflicts):
        install_runner.print_commit_hint(result.plan)
    changed_paths = [] if args.dry_run else [change.path for change in result.plan.changes]
    for agent in (AGENTS[name] for name in state.answers.agents):
        if agent.hook_trust_setting and find_hooks_path(target, agent) in changed_paths:
            install_runner.print_hint("Trust", f"The hooks have changed. {agent.trust_notice}")
    return 1 if result.plan.conflicts else 0
