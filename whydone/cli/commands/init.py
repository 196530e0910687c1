"""Set up the journal, the two skills, a short instruction block, and the hooks.

On a terminal it asks four questions. Without one it does not prompt, and installs hooks only with --yes, --mode or
--shared-hooks.
Run it again to change an option, after a clone, or to restore a private journal.
"""

import argparse
import os
import sys
import time
from dataclasses import replace

from whydone.cli import install_runner, output
from whydone.cli.arguments import add_dry_run_option
from whydone.cli.install_runner import print_hint
from whydone.errors import UsageError, WhydoneError
from whydone.installer.artifacts.agent_hooks import find_hooks_path, has_hooks, select_active_agent
from whydone.installer.decision_records import find_decision_records
from whydone.installer.executable import find_executable_path
from whydone.installer.options import Answers, HookPolicy, InstallOptions, validate_answer
from whydone.installer.plan import Plan
from whydone.installer.shell_command import format_shell_command
from whydone.installer.state import InstallState, read_state
from whydone.installer.target import InstallTarget
from whydone.installer.workflow import run_install
from whydone.journal import backup
from whydone.project.agents import AGENTS, SKILLS, Agent
from whydone.project.config import CONFIG_FILE_NAME, MODES, read_config
from whydone.project.discovery import ANSWERS_FILE_NAME, JOURNAL_DIRECTORY_NAME, Project, ensure_journal_checked_out
lazy from whydone.installer import wizard

_MAX_IMPORT_HINT_COUNT = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_option = parser.add_argument
    add_option("-y", "--yes", action="store_true", help="do not prompt: use ask mode (or the team's), with hooks")
    add_option("--mode", choices=MODES, help="do not prompt: set this mode, with hooks unless it is manual")
    add_option("--local", action="store_true", help="keep the journal private: git ignores it")
    add_option(
        "--agent", action="append", choices=list(AGENTS), metavar="NAME", help=f"repeatable: {', '.join(AGENTS)}"
    )
    add_option("--language", metavar="LANG", help="the language that entries are written in")
    add_option("--mcp", action="store_true", help="also register the MCP server and allow its tools")
    add_option("--git-hook", action="store_true", help="also add a post-commit reminder to log")
    add_option("--shared-hooks", action="store_true", help="commit Claude Code's hooks, so that every clone has them")
    add_option("--no-hook", action="store_true", help="do not modify any settings file")
    add_option("--journal-only", action="store_true", help="only .whydone/ and the instructions, for the plugin")
    install_runner.add_global_option(parser, "install for all your projects, with no journal")
    add_option("--force", action="store_true", help="overwrite whydone's installed files")
    add_dry_run_option(parser)


def run_command(args: argparse.Namespace) -> int:
    _validate_flags(args)
    target = InstallTarget.discover(user_level=args.user_level, private=args.local)
    if target.project:
        ensure_journal_checked_out(target.project)
    state = read_state(target, lenient=args.force)
    if args.shared_hooks and state.answers.is_private:
        raise UsageError("--shared-hooks needs a shared journal, and this one is private.", hint="Omit it.")
    answers, hook_policy = _build_answers(args, target, state), _choose_hook_policy(args, target, state)
    if output.is_interactive() and sys.stdout.isatty() and not (args.yes or args.mode or args.dry_run):
        answers, hook_policy = _run_wizard(args, target, state, answers, hook_policy)
        target = InstallTarget.discover(user_level=args.user_level, private=answers.is_private)
    if target.project and answers.is_private and _needs_restore(target.project, state, dry_run=args.dry_run):
        verb = "would restore" if args.dry_run else "restored"
        backup_time = time.strftime("%Y-%m-%d %H:%M", time.localtime(backup.get_backup_time(target.project)))
        output.print_result(f"  {verb}  {JOURNAL_DIRECTORY_NAME}/ from this machine's backup of {backup_time}")
        if not args.dry_run:
            backup.restore_backup(target.project)
            state = read_state(target, lenient=args.force)
    only_missing = state.is_complete and answers == state.answers and not args.force
    options = InstallOptions(
        answers=answers,
        hook_policy=hook_policy,
        trust_mcp=args.mcp,
        add_git_hook=args.git_hook,
        force=args.force,
        allow_downgrade=args.force,
        restore_skills=not args.force,
        only_missing=only_missing,
        is_teammate=only_missing and _is_teammate(args, target),
    )
    result = run_install(target, state, options, dry_run=args.dry_run)
    install_runner.print_install_result(result, args)
    if not args.dry_run:
        if target.project and (config_error := read_config(target.project.journal_directory).error):
            raise WhydoneError(
                f"{JOURNAL_DIRECTORY_NAME}/{CONFIG_FILE_NAME}: {config_error}.",
                hint="Every hook is disabled until you correct it.",
            )
        _print_next_steps(result.plan, read_state(target).answers, hook_policy)
        if target.project and not state.is_installed:
            for path in find_decision_records(target.root)[:_MAX_IMPORT_HINT_COUNT]:
                command = format_shell_command("whydone", "import", os.path.relpath(path))
                print_hint("Import", f"`{command}` adds your existing decisions to the journal.")
    return 1 if result.plan.conflicts else 0


def _validate_flags(args: argparse.Namespace) -> None:
    for name in ("mode", "local", "language", "journal_only", "git_hook", "shared_hooks") if args.user_level else ():
        if getattr(args, name):
            flag = f"--{name.replace('_', '-')}"
            raise UsageError(f"{flag} applies to one project.", hint="Run it in that project, without --global.")
    for flag, is_set in {"--local": args.local, "--no-hook": args.no_hook, "--journal-only": args.journal_only}.items():
        if args.shared_hooks and is_set:
            raise UsageError(f"--shared-hooks cannot be combined with {flag}.", hint="Omit one of them.")
    if expected := validate_answer("language", args.language or ""):
        raise UsageError(
            f"Invalid value {args.language!r} for --language; expected {expected}.",
            hint="Pass a language name, such as Russian or pt-BR.",
        )


def _needs_restore(project: Project, state: InstallState, *, dry_run: bool) -> bool:
    if not (dry_run or state.needs_restore):
        backup.try_update_existing_backup(project)  # distinguishes an accidental bulk deletion from an intended one
    return state.needs_restore or bool(backup.list_missing_entries(project))


def _is_teammate(args: argparse.Namespace, target: InstallTarget) -> bool:
    """Return True if the answers are committed, and the user requests nothing beyond them."""
    return target.is_tracked(target.get_metadata_path(ANSWERS_FILE_NAME)) and not (
        args.agent or args.force or args.shared_hooks
    )


def _build_answers(args: argparse.Namespace, target: InstallTarget, state: InstallState) -> Answers:
    current_answers = state.answers
    agents = {*args.agent, *state.installed_agents} if args.agent else current_answers.agents
    if state.is_installed and current_answers.journal_only:
        # `init` adds the skills, unless it runs for a teammate or restores a journal.
        journal_only = args.journal_only or state.needs_restore or _is_teammate(args, target)
    else:
        journal_only = args.journal_only and not state.lock
    return replace(
        current_answers,
        mode=args.mode or current_answers.mode,
        storage="local" if args.local else current_answers.storage,
        agents=tuple(sorted(agents)),
        language=current_answers.language if args.language is None else args.language,
        mcp=args.mcp or current_answers.mcp,
        journal_only=journal_only,
        shared_hooks=args.shared_hooks or current_answers.shared_hooks,
    )


def _choose_hook_policy(args: argparse.Namespace, target: InstallTarget, state: InstallState) -> HookPolicy:
    if args.no_hook or args.journal_only:
        return HookPolicy.SKIP
    # `git clean` deletes a private installation's settings files, but not the consent in machine.lock.
    hooks_paths = (find_hooks_path(target, AGENTS[name]) for name in state.answers.agents)
    was_cleaned = state.answers.is_private and not all(path and path.exists() for path in hooks_paths)
    would_prompt = args.dry_run and not args.mode and output.is_interactive()
    has_consent = (
        args.yes
        or args.shared_hooks
        or args.mode in ("ask", "auto")
        or (was_cleaned and state.has_hook_consent)
        or would_prompt
    )
    return HookPolicy.ADD if has_consent else HookPolicy.REFRESH


def _run_wizard(
    args: argparse.Namespace, target: InstallTarget, state: InstallState, answers: Answers, hook_policy: HookPolicy
) -> tuple[Answers, HookPolicy]:
    question_names = ["mode", *([] if args.local or args.shared_hooks else ["storage"])] if target.project else []
    candidate_agents = {*wizard.detect_agents(target), *answers.agents}
    if not args.agent and not (state.is_installed and candidate_agents == {"claude"}):
        question_names.append("agents")
        answers = answers if state.is_installed else replace(answers, agents=tuple(sorted(candidate_agents)))
    answers = wizard.ask_questions(answers, question_names)
    if hook_policy is not HookPolicy.SKIP and not args.shared_hooks:
        can_share = bool(target.project) and not answers.is_private
        scope = wizard.ask_hook_scope(
            default="everyone" if can_share and answers.shared_hooks else "me", can_share=can_share
        )
        hook_policy = HookPolicy.DECLINE if scope == "no" else HookPolicy.ADD
        if scope != "no":  # one person's refusal does not remove the team's hooks
            answers = replace(answers, shared_hooks=scope == "everyone")
    output.print_result()
    return answers, hook_policy


def _print_next_steps(plan: Plan, answers: Answers, hook_policy: HookPolicy) -> None:
    target, agents = plan.target, [AGENTS[name] for name in answers.agents]
    storage = (
        "private to this machine" if answers.is_private else "shared through git" if target.repository else "no git"
    )
    summary = f"{answers.mode} mode, {storage}" if target.project else "in every project that has a journal"
    output.print_info()
    output.print_info(("whydone is set up: ", "green"), f"{summary}.")
    install_runner.print_commit_hint(plan)
    if hook_policy is not HookPolicy.SKIP:
        active_agents = (select_active_agent(plan, answers, agent) for agent in agents)
        _print_hook_hints(plan, list(active_agents))
    if answers.journal_only:
        print_hint("Skills", f"the plugin provides them. Without it, run `whydone init --agent {agents[0].name}`.")
    else:
        prefixes = dict.fromkeys(agent.invocation_prefix + answers.skill_prefix for agent in agents)
        log_command, recall_command = (" or ".join(prefix + skill for prefix in prefixes) for skill in SKILLS)
        print_hint(
            "Try", f"finish a task with your agent and type {log_command}. Later, {recall_command} brings it back."
        )


def _print_hook_hints(plan: Plan, agents: list[Agent]) -> None:
    agents_with_hooks = [agent for agent in agents if has_hooks(plan, agent)]
    command = "whydone init --yes" if plan.target.project else "whydone init --global --yes"
    if not agents_with_hooks:
        print_hint("Hooks", f"none, so the agent gets no reminders. `{command}` adds them.")
    else:
        for agent in agents if plan.changes else ():
            if agent not in agents_with_hooks:
                print_hint("Hooks", f"none for {agent.title}. `{command} --agent {agent.name}` adds them.")
    for agent in agents_with_hooks if plan.changes else ():
        print_hint("Trust", agent.trust_notice)
    agent_titles = ", ".join(agent.title for agent in agents_with_hooks if not agent.hooks_are_per_machine)
    if agent_titles and plan.target.project and (executable_path := find_executable_path()):
        print_hint("PATH", f"the hooks of {agent_titles} need {os.path.dirname(executable_path)} on it.")
