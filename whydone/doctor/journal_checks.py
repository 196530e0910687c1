"""Check git and the journal. These checks apply however whydone was installed."""

import os
import shlex
from collections.abc import Iterator

from whydone.doctor.diagnostics import Diagnostic, build_failure, build_success, build_warning
from whydone.doctor.probes import read_hook_error
from whydone.errors import GitError
from whydone.git.context import GitContext
from whydone.git.settings import get_git_version, verify_repository
from whydone.git.version import ensure_supported_version
from whydone.git.worktree import find_ignore_rules
from whydone.journal.validation import ValidationIssue
from whydone.operations.validate_journal import validate_journal
from whydone.project.config import CONFIG_FILE_NAME, read_config
from whydone.project.discovery import LAST_ERROR_FILE_NAME, Project, find_project
from whydone.text import format_count


def check_git(project: Project) -> Iterator[Diagnostic]:
    if not project.repository:
        yield build_warning("This is not a git repository, so reminders and `why` are unavailable.", "Run `git init`.")
        return
    git = GitContext(project.root)
    version = get_git_version(git)
    ensure_supported_version(version)
    try:
        verify_repository(git)
    except GitError as error:
        fix = error.hint or "Run `git status`, and fix the error that it reports."
        yield build_failure(f"{error.message.removesuffix('.')}.", fix)
    else:
        yield build_success(version)


def check_journal(project: Project) -> Iterator[Diagnostic]:
    find_project()  # raises if there is no journal
    directory = os.path.relpath(project.journal_directory)
    if hasattr(os, "statvfs") and os.statvfs(project.journal_directory).f_flag & os.ST_RDONLY:
        yield build_warning(f"{directory}/ is on a read-only file system.", "To save entries, mount it writable.")
    elif not os.access(project.journal_directory, os.W_OK):
        yield build_failure(f"{directory}/ is not writable.", f"Run `chmod u+w {shlex.quote(directory)}`.")
    elif project.other_private_journal and not project.is_private and _find_entry_ignore_rule(project):
        yield build_failure(
            f"The exclude rule of the private journal {project.other_private_journal} also makes git ignore new "
            "entries here.",
            "Keep that rule, and use a separate clone for this branch. Or run `whydone uninstall --purge` beside the "
            "private journal, which archives it outside the repository.",
        )
    elif project.is_private or not project.repository:
        yield build_success(f"{directory}/, on this machine only")
    elif rule_location := _find_entry_ignore_rule(project):
        yield build_warning(
            f"The journal is configured as shared, but {rule_location} makes git ignore new entries.",
            "Remove that line, or run `whydone hide` to keep the journal private.",
        )
    else:
        yield build_success(f"{directory}/, shared through git")


def check_config(project: Project) -> Iterator[Diagnostic]:
    config, path = read_config(project.journal_directory), os.path.join(project.journal_directory, CONFIG_FILE_NAME)
    if config.error:
        fix = "Correct it, or delete it and run `whydone init`." if os.path.exists(path) else "Run `whydone init`."
        yield build_failure(f"{os.path.relpath(path)}: {config.error}, so every hook is disabled.", fix)
    else:
        yield build_success(f"{config.mode} mode, automatic recall {'on' if config.auto_recall else 'off'}")


def check_entries(project: Project) -> Iterator[Diagnostic]:
    results = [result for result in validate_journal(project) if result.file.endswith(".md")]
    errors = [(result.file, issue) for result in results for issue in result.errors]
    warnings = [(result.file, issue) for result in results for issue in result.warnings]
    if errors:
        yield build_failure(*_summarize_issues(errors))
    if warnings:
        yield build_warning(*_summarize_issues(warnings))
    if not errors and not warnings:
        yield build_success(f"{len(results):,} valid" if results else "none yet")


def check_last_hook_error(project: Project) -> Iterator[Diagnostic]:
    path = os.path.join(project.state_directory, LAST_ERROR_FILE_NAME)
    if error := read_hook_error(path):
        yield build_warning(
            f"A hook last failed at {error}",
            f"Clear it with `rm {shlex.quote(os.path.relpath(path))}`. "
            "If it recurs, start the agent with WHYDONE_DEBUG=1 and WHYDONE_STDERR=/dev/stderr to get a traceback.",
        )


def _summarize_issues(issues: list[tuple[str, ValidationIssue]]) -> tuple[str, str]:
    """Return (message, fix) for (path, issue) pairs. The message has the first issue and the count of the others."""
    path, issue = issues[0]
    message = f"{os.path.relpath(path)}:{issue.line}: {issue.code} {issue.message}."
    if len(issues) == 1:
        return message, "Correct that line."
    message += f" And {format_count(len(issues) - 1, 'more issue')}."
    return message, "Correct each line that `whydone validate` lists."


def _find_entry_ignore_rule(project: Project) -> str:
    """Return the FILE:LINE of the rule that makes git ignore a new entry, or ""."""
    sample_path = str(project.get_relative_path(project.get_entry_path("20000101-sample")))
    rules_by_path = find_ignore_rules(GitContext(project.root), [sample_path], with_tracked=True)
    return "".join(f"{rule.source_path}:{rule.line_number}" for rule in rules_by_path.values())
