"""Shorten an entry's prose with Claude, show the diff, and ask before writing.

This is the only command that uses the network. It sends the entry's task and prose, with secrets redacted, to the
Anthropic API, and requires ANTHROPIC_API_KEY and the `summarize` extra. Front matter, checkboxes and code are
preserved."""

import argparse
import os
from functools import partial

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, add_id_argument
from whydone.cli.terminal import print_diff
from whydone.errors import UsageError, WhydoneError
from whydone.operations.modify_entry import read_entry_snapshot, rewrite_entry
from whydone.operations.summarize_entry import SectionRewriter, summarize_entry
from whydone.project.discovery import find_project

_DEFAULT_MODEL = "claude-haiku-5-5"
_DEFAULT_TIMEOUT_SECONDS = 60
_MAX_TIMEOUT_SECONDS = 3600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_id_argument(parser)
    parser.add_argument("--model", default=_DEFAULT_MODEL, metavar="NAME", help=f"default {_DEFAULT_MODEL}")
    parser.add_argument(
        "--timeout",
        type=float,
        default=_DEFAULT_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help=f"for each of 2 attempts; default {_DEFAULT_TIMEOUT_SECONDS}",
    )
    parser.add_argument("-f", "--force", "-y", "--yes", action="store_true", help="write without asking")
    add_dry_run_option(parser, "send the request and show the diff, but write nothing")


def run_command(args: argparse.Namespace) -> int:
    if not 0 < args.timeout <= _MAX_TIMEOUT_SECONDS:
        raise UsageError(
            f"Invalid --timeout {args.timeout:g}.", hint=f"Pass more than 0 and at most {_MAX_TIMEOUT_SECONDS} seconds."
        )
    project = find_project()
    snapshot = read_entry_snapshot(project, args.id)
    rewrite_sections = _create_rewriter(args.model, args.timeout)
    needs_confirmation = not (args.force or args.dry_run)
    if needs_confirmation and not output.is_interactive():  # fail before the request is billed
        raise WhydoneError(
            "Cannot ask for confirmation without a terminal.",
            hint="Pass --force to write, or --dry-run to see the diff.",
        )
    output.print_info((f"Waiting for {args.model}…", "dim"))
    summary = summarize_entry(snapshot.id, snapshot.text, rewrite_sections)
    for change in summary.changes:
        output.print_result((change.heading or "(preamble)", "bold"))
        print_diff(change.old_text, change.new_text)
        output.print_result()
    output.print_warnings(summary.warnings)
    if not summary.changes:
        output.print_info("Nothing to change.")
        return 0
    if needs_confirmation and not output.ask_confirmation("Write these changes?", flag="--force"):
        output.print_info("Nothing was written.")
        return 1
    write_result = rewrite_entry(project, snapshot, summary.text, dry_run=args.dry_run)
    output.print_result(("Would update " if args.dry_run else "Updated ", "green"), write_result.id)
    output.print_warnings(write_result.warnings)
    return 0


def _create_rewriter(model: str, timeout: float) -> SectionRewriter:
    api_key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
    if not api_key:
        raise WhydoneError("summarize requires an Anthropic API key.", hint="Set ANTHROPIC_API_KEY.")
    if not (api_key.isascii() and api_key.isprintable()):
        raise WhydoneError(
            "ANTHROPIC_API_KEY contains a character that is not printable ASCII.", hint="Copy the key again."
        )
    try:
        from whydone.operations.anthropic_client import rewrite_sections
    except ImportError:
        raise WhydoneError(
            "summarize requires the anthropic package.",
            hint="Reinstall whydone with its extra: in a clone, run `pipx install --force '.[summarize]'`, "
            "or the equivalent with uv or pip.",
        ) from None
    return partial(rewrite_sections, api_key=api_key, model=model, timeout=timeout)
