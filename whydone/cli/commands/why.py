"""Explain lines of code with the entries linked to the commits that wrote them.

If no entry is linked, shows the entries that name the file, and the commit messages.
"""

import argparse

from whydone.cli import output
from whydone.cli.arguments import add_json_option, add_limit_option, warn_unparsed_files
from whydone.formatting.briefing import StyledLine, format_briefing
from whydone.operations.explain_lines import CommitMessage, Explanation, explain_lines
from whydone.project.discovery import find_project
from whydone.search.engine import LINK_DESCRIPTIONS
from whydone.text import collapse_whitespace, truncate_text
lazy from whydone.formatting.json_report import serialize_report

_DEFAULT_ENTRY_COUNT = 5
_MAX_MESSAGE_CHARACTERS = 600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("location", metavar="FILE[:LINE[-LINE]]", help="line numbers refer to the working tree")
    add_limit_option(parser, _DEFAULT_ENTRY_COUNT)
    add_json_option(parser)


def run_command(args: argparse.Namespace) -> int:
    explanation = explain_lines(find_project(), args.location, args.limit)
    warn_unparsed_files(explanation.report.unparsed_files)
    if args.json:
        output.print_json(_serialize_explanation(explanation))
        return 0
    for index, paragraph in enumerate(_format_paragraphs(explanation)):
        for line in [[], *paragraph] if index else paragraph:
            output.print_wrapped(*line)
    return 0


def _serialize_explanation(explanation: Explanation) -> dict[str, object]:
    commits = [
        {
            "sha": message.sha,
            "date": message.date,
            "author": message.author,
            "subject": message.subject,
            "body": message.body,
        }
        for message in explanation.messages
    ]
    return serialize_report(explanation.report) | {
        "tied": explanation.is_linked,
        "caveat": explanation.caveat,
        "commits": commits,
    }


def _format_paragraphs(explanation: Explanation) -> list[list[StyledLine]]:
    hits, path, line_range = explanation.report.hits, collapse_whitespace(explanation.path), explanation.line_range
    notice = ""
    if line_range and not explanation.is_linked:
        notice = f"No entry is linked to {path}:{line_range.label}."
    elif not hits:
        notice = f"No entry names {path}."
    notice = collapse_whitespace(f"{notice} {explanation.caveat}")
    paragraphs = [[[(notice, "yellow")]]] if notice else []
    for link_level in dict.fromkeys(hit.link_level for hit in hits):
        if not link_level:
            heading = f"About {path}" + (", but not linked to these lines" if line_range else "")
        else:
            heading = LINK_DESCRIPTIONS[link_level].capitalize() if line_range else f"Linked to lines of {path}"
        briefing = format_briefing([hit for hit in hits if hit.link_level == link_level])
        paragraphs.append([[(heading + ":", "green")], *briefing])
    if omitted_count := explanation.report.eligible_count - len(hits):
        paragraphs.append([[(f"{omitted_count:,} more not shown: increase --limit, or pass --all.", "dim")]])
    return paragraphs + list(map(_format_commit_message, explanation.messages))


def _format_commit_message(message: CommitMessage) -> list[StyledLine]:
    return [
        [("Commit message, not an entry:", "green")],
        [(message.sha[:10], "cyan"), (f" ({message.date}, {message.author}) ", "dim"), (message.subject, "bold")],
        *([(f"  {line}".rstrip(), "")] for line in truncate_text(message.body, _MAX_MESSAGE_CHARACTERS).splitlines()),
    ]
