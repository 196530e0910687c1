"""Validate every entry strictly, and print each issue as file:line: CODE with its fix. Exits 1 on any error."""

import argparse
import os

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, add_json_option
from whydone.errors import WhydoneError
from whydone.journal.validation import ValidationIssue
from whydone.operations.validate_journal import ValidationResult, validate_journal
from whydone.project.discovery import find_project_for_path
from whydone.text import collapse_whitespace, format_count, format_entry_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="a journal, a project or an entry (default: the current directory)"
    )
    add_dry_run_option(parser, "no effect, because validate changes no entry")
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    results = _validate_paths(args.paths or ["."])
    error_count = sum(len(result.errors) for result in results)
    warning_count = sum(len(result.warnings) for result in results)
    if args.json:
        serialized_results = list(map(_serialize_result, results))
        output.print_json({"results": serialized_results, "totalErrors": error_count, "totalWarnings": warning_count})
    else:
        for result in results:
            _print_issues(result)
        entry_count = sum(result.file.lower().endswith(".md") for result in results)
        issue_counts = f"{format_count(error_count, 'error')}, {format_count(warning_count, 'warning')}"
        output.print_info(f"{format_entry_count(entry_count)} checked: {issue_counts}.")
    return 1 if error_count else 0


def _validate_paths(paths: list[str]) -> list[ValidationResult]:
    """Return the results for the files that `paths` select, validating each journal once."""
    results_by_journal: dict[str, dict[str, ValidationResult]] = {}
    selected_results: dict[str, ValidationResult] = {}
    for path in paths:
        project = find_project_for_path(path)
        if project.journal_directory not in results_by_journal:
            results_by_journal[project.journal_directory] = {
                result.file: result for result in validate_journal(project)
            }
        results_by_file = results_by_journal[project.journal_directory]
        if os.path.isdir(path):
            selected_results |= results_by_file
            continue
        directory, name = os.path.split(os.path.abspath(path))
        if os.path.realpath(directory) != project.journal_directory:
            raise WhydoneError(
                f"{path} is not in the journal.", hint="To validate a draft, run `whydone save --dry-run`."
            )
        if result := results_by_file.get(os.path.join(project.journal_directory, name)):
            selected_results[result.file] = result
    return list(selected_results.values())


def _print_issues(result: ValidationResult) -> None:
    for issues, style in ((result.errors, "red"), (result.warnings, "yellow")):
        for issue in issues:
            location = f"{collapse_whitespace(os.path.relpath(result.file))}:{issue.line}: "
            output.print_result(location, (issue.code, style), " ", collapse_whitespace(issue.message))


def _serialize_result(result: ValidationResult) -> dict[str, object]:
    return {
        "file": result.file,
        "stem": result.stem,
        "errors": list(map(_serialize_issue, result.errors)),
        "warnings": list(map(_serialize_issue, result.warnings)),
    }


def _serialize_issue(issue: ValidationIssue) -> dict[str, object]:
    optional_fields = {"field": issue.field} if issue.field else {}
    return {"code": issue.code, **optional_fields, "message": issue.message, "line": issue.line}
