"""Write an entry from stdin, a file or your editor.

The text may use an entry's headings (## Why / decisions), labels (Why:), or neither.
Secrets are redacted, and --files defaults to the files of the unlogged work."""

import argparse
import copy
import os
import sys

from whydone.cli import output
from whydone.cli.arguments import add_dry_run_option, add_json_option, add_list_option, split_list_option
from whydone.cli.editor import create_draft_file, decode_user_text, is_draft_file, read_user_file, run_editor
from whydone.errors import UsageError, WhydoneError, format_error
from whydone.journal.draft_parser import parse_draft
from whydone.journal.entry import MAX_ENTRY_BYTES, STATUSES
from whydone.journal.sections import HEADINGS
from whydone.operations.create_entry import save_entry
from whydone.operations.transaction import WriteResult
from whydone.project.discovery import Project, find_project
from whydone.search.query import parse_locations


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text_options = parser.add_mutually_exclusive_group()
    text_options.add_argument("--summary-file", metavar="FILE", help="read the text from this file")
    text_options.add_argument("--text", help="the entry's text")
    parser.add_argument("--task", default="", help="a one-line description of the work (default: from the text)")
    parser.add_argument("--slug", default="", help="the id's part after the date (default: from the task)")
    add_list_option(parser, "--tags", "--tag", metavar="TAG", help="the entry's tags")
    add_list_option(parser, "--files", "--file", metavar="PATH", help="the files, directories or globs that it covers")
    parser.add_argument("--no-files", action="store_true", help="it covers no files, not even the unlogged ones")
    add_list_option(parser, "--links", metavar="URL", help="related tickets, pull requests or other URLs")
    parser.add_argument("--status", choices=STATUSES, help="default: done")
    add_list_option(parser, "--supersedes", metavar="ID", help="the entries that it replaces")
    add_list_option(parser, "--amends", metavar="ID", help="the entries that it changes in part; they stay active")
    add_list_option(parser, "--keywords", metavar="WORD", help="synonyms, feature names and symptoms to find it by")
    parser.add_argument("--pinned", action="store_true", help="make it a project-wide rule, shown at session start")
    add_list_option(parser, "--commit", metavar="REF", help="the commits that it explains")
    add_list_option(parser, "--closes", metavar="ID#N", help="the follow-ups that it closes")
    add_dry_run_option(parser, "print the entry exactly as it would be saved")
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    text, draft_path = _read_input(args)
    try:
        write_result = _save_text(find_project(), args, text)
    except (WhydoneError, OSError) as error:
        if not draft_path:
            raise
        error_class = UsageError if isinstance(error, UsageError) else WhydoneError
        hint = f"Your text is kept: retry with --summary-file {draft_path}"
        raise error_class(format_error(error), hint=hint) from None
    if draft_path:
        os.unlink(draft_path)
    path = os.path.relpath(write_result.path)
    if args.json:
        document = {"id": write_result.id, "file": path, "saved": not args.dry_run, "warnings": write_result.warnings}
        output.print_json(document | ({"preview": write_result.text} if args.dry_run else {}))
        return 0
    if args.dry_run:
        output.print_result(write_result.text.removesuffix("\n"))
    else:
        output.print_result(("Saved ", "green"), path)
    output.print_warnings(write_result.warnings)
    return 0


def _read_input(args: argparse.Namespace) -> tuple[str, str]:
    """Return the text and, unless it has its own source, the path of a copy that only a failed save keeps."""
    if args.text is not None:
        return args.text.replace("\r\n", "\n"), ""
    if args.summary_file and args.summary_file != "-":
        is_retry = is_draft_file(args.summary_file) and not args.dry_run
        return read_user_file(args.summary_file), args.summary_file if is_retry else ""
    if sys.stdin.isatty():
        return _read_from_editor(args.task)
    text = decode_user_text(sys.stdin.buffer.read(2 * MAX_ENTRY_BYTES + 1), "The text on stdin")
    try:
        return text, create_draft_file(text) if text.strip() and not args.dry_run else ""
    except OSError:  # an unwritable temporary directory must not prevent the save
        return text, ""


def _read_from_editor(task: str) -> tuple[str, str]:
    """Return the edited text and the path of its file."""
    find_project()  # report a missing journal before the user writes anything
    headings = (f"## {heading}\n\n" for kind, heading in HEADINGS.items() if kind != "intent")
    template = "\n".join([f"Task: {task}\nTags: \n", *headings])
    draft_path = create_draft_file(template)
    run_editor(draft_path)
    text = read_user_file(draft_path)
    if text.split() == template.split():
        os.unlink(draft_path)
        raise WhydoneError("The template was not edited, so nothing was saved.")
    return text, draft_path


def _save_text(project: Project, args: argparse.Namespace, text: str) -> WriteResult:
    draft, extra_fields = parse_draft(text, args.task)
    if not draft.body:
        raise UsageError("There is no text to save.", hint="Pass it on stdin, or with --summary-file or --text.")
    option_paths, _ = parse_locations(project, split_list_option(args.files))
    draft = copy.replace(
        draft,
        status=args.status or draft.status,
        source=draft.source or "cli",
        files=option_paths or parse_locations(project, list(draft.files), project.root)[0],
        tags=tuple(dict.fromkeys([*draft.tags, *split_list_option(args.tags)])),
        links=tuple(dict.fromkeys([*draft.links, *_split_links(args.links)])),
        supersedes=(*draft.supersedes, *split_list_option(args.supersedes)),
        amends=(*draft.amends, *split_list_option(args.amends)),
        keywords=tuple(dict.fromkeys([*draft.keywords, *split_list_option(args.keywords)])),
        pinned=args.pinned or draft.pinned,
    )
    commits, closes = split_list_option(args.commit), split_list_option(args.closes)
    return save_entry(
        project,
        draft,
        extra=extra_fields,
        commits=commits,
        closes=closes,
        slug=args.slug,
        no_files=args.no_files,
        dry_run=args.dry_run,
    )


def _split_links(values: list[str]) -> list[str]:
    """Split `values` at commas, except for commas inside a URL."""
    links: list[str] = []
    for value in values:
        for index, segment in enumerate(value.split(",")):
            if index and "://" in links[-1] and "://" not in segment and segment[:1] not in (" ", "#", ""):
                links[-1] += "," + segment
            else:
                links.append(segment.strip())
    return list(filter(None, links))
