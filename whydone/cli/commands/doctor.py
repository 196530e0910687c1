"""Check git, the journal and the installed files, and print the fix for each error. Exits with 1 on any failure.

It runs the installed hook and MCP server, but never a command that whydone did not generate.
"""

import argparse
from collections import Counter

from whydone.cli import output
from whydone.cli.arguments import add_json_option
from whydone.doctor.diagnostics import Diagnostic, Severity
from whydone.doctor.run_checks import run_checks
from whydone.text import collapse_whitespace, format_count

_STYLED_LABELS = {
    Severity.OK: ("ok  ", "green"),
    Severity.WARNING: ("warn", "yellow"),
    Severity.FAILURE: ("FAIL", "red"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    results = list(run_checks())
    severity_counts = Counter(diagnostic.severity for _, diagnostic in results)
    failure_count, warning_count = severity_counts[Severity.FAILURE], severity_counts[Severity.WARNING]
    if args.json:
        checks = [
            {"check": name, "status": diagnostic.severity, "message": diagnostic.message, "fix": diagnostic.fix}
            for name, diagnostic in results
        ]
        output.print_json({"ok": not failure_count, "checks": checks})
    else:
        name_width = max(len(name) for name, _ in results)
        for name, diagnostic in results:
            if diagnostic.fix or not args.quiet:
                _print_diagnostic(name.ljust(name_width), diagnostic)
        output.print_info(f"\n{format_count(failure_count, 'failure')}, {format_count(warning_count, 'warning')}.")
    return 1 if failure_count else 0


def _print_diagnostic(check_name: str, diagnostic: Diagnostic) -> None:
    label, style = _STYLED_LABELS[diagnostic.severity]
    output.print_result((label, style), f"  {check_name}  ", collapse_whitespace(diagnostic.message))
    if diagnostic.fix:
        indent = " " * len(f"{label}  {check_name}  ")
        output.print_result(indent, ("Fix: ", "bold"), collapse_whitespace(diagnostic.fix))
