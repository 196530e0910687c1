"""Print a script that completes commands, flags, entry ids, follow-ups and tags.

bash   in ~/.bashrc:                  eval "$(whydone completions bash)"
zsh    in ~/.zshrc, after compinit:   eval "$(whydone completions zsh)"
fish   in config.fish:                whydone completions fish | source"""

import argparse
import re
import time

lazy import shtab

from whydone.cli import dispatch, output
from whydone.errors import UsageError, WhydoneError
from whydone.index.reader import EntryIndex, open_index
from whydone.index.schema import Label
from whydone.journal.sections import parse_open_follow_ups
from whydone.project.discovery import find_project

_KINDS_BY_METAVAR = {"ID": "ids", "ID#N": "follow-ups", "done ID#N": "done", "TAG": "tags"}
_INDEX_TIMEOUT_SECONDS = 2  # per key press
_MAX_COMPLETION_COUNT = 1000
# Ids and tags from a cloned repository are untrusted, so omit any that a shell could evaluate.
_SHELL_SAFE_PATTERN = re.compile(r"\w[\w./#-]*")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", nargs="?", choices=("bash", "zsh", "fish"))
    # The generated scripts pass these two options at each key press.
    parser.add_argument("--offer", choices=_KINDS_BY_METAVAR.values(), help=argparse.SUPPRESS)
    parser.add_argument("--typed", default="", help=argparse.SUPPRESS)


def run_command(args: argparse.Namespace) -> int:
    if args.offer:
        for completion in _get_completions(args.offer, args.typed):
            output.print_result(completion)
    elif args.shell:
        # For zsh, shtab would complete only the first value of a variadic argument.
        output.print_result(shtab.complete(_build_root_parser(), args.shell).replace('"(*)::', '"*:'))
    else:
        raise UsageError(
            "The shell argument is missing.",
            hint="Pass bash, zsh or fish. See `whydone completions --help` for how to load the script.",
        )
    return 0


def _get_completions(kind: str, prefix: str) -> list[str]:
    try:
        with open_index(find_project(), deadline=time.monotonic() + _INDEX_TIMEOUT_SECONDS) as index:
            candidates = _list_candidates(index, kind)
    except WhydoneError, OSError:  # an error message would corrupt the shell's prompt
        return []
    if kind != "tags" and prefix[:1].isalpha():  # a slug identifies an entry too, and is easier to remember than a date
        candidates = [candidate.partition("-")[2] for candidate in candidates]
    if kind == "done":
        candidates.append("done")
    matches = (candidate for candidate in dict.fromkeys(candidates) if candidate.startswith(prefix))
    return list(filter(_SHELL_SAFE_PATTERN.fullmatch, matches))[:_MAX_COMPLETION_COUNT]


def _list_candidates(index: EntryIndex, kind: str) -> list[str]:
    if kind == "ids":
        return index.list_entry_ids()
    if kind == "tags":
        return index.list_label_values(Label.TAG)
    entries = index.iter_entries(set(index.find_by_label(Label.OPEN_FOLLOW_UPS)) - index.superseded_doc_ids)
    return [f"{entry.id}#{follow_up.number}" for entry in entries for follow_up in parse_open_follow_ups(entry.body)]


def _build_root_parser() -> argparse.ArgumentParser:
    """Return a parser with a subparser for every command. Only shtab needs one."""
    root_parser = argparse.ArgumentParser(prog="whydone")
    root_parser.add_argument("--version", action="version", help="print the version")
    subparsers = root_parser.add_subparsers()
    for name, (summary, _) in dispatch.COMMANDS.items():
        parser = subparsers.add_parser(name, help=summary, parents=[dispatch.build_parser(name)], add_help=False)
        for action in parser._actions:
            metavar = str(action.metavar)
            if metavar in _KINDS_BY_METAVAR:
                vars(action)["complete"] = _build_completer(_KINDS_BY_METAVAR[metavar])
            elif metavar.startswith(("FILE", "PATH", "SOURCE")) or (name, action.dest) == ("recall", "words"):
                vars(action)["complete"] = shtab.FILE
            action.metavar = None  # zsh would parse the colon in `PATH[:40-75]` as a field separator
    return root_parser


def _build_completer(kind: str) -> dict[str, object]:
    """Return shtab's `complete` value for `kind`: a function per shell that calls `whydone completions --offer`."""
    function_name = f"_whydone_{kind.replace('-', '_')}"
    command = f"whydone completions --offer {kind} --typed"
    preambles = {
        "bash": f'{function_name}() {{ {command}="$1" 2>/dev/null; }}',
        "zsh": f'{function_name}() {{ compadd -- ${{(f)"$({command}="$PREFIX" 2>/dev/null)"}} }}',
        "fish": f'function {function_name}; set -l typed (commandline -ct); {command}="$typed" 2>/dev/null; end',
    }
    return {"bash": function_name, "zsh": function_name, "fish": f"({function_name})", "preamble": preambles}
