"""The command table, parser construction and top-level help.

A command is a row in `COMMAND_GROUPS` and a module with `add_arguments(parser)` and `run_command(args)`. The
module is imported only when its command runs, and its docstring is the description in `whydone COMMAND --help`.
"""

import argparse
import os
import sys
from importlib import import_module
lazy from difflib import get_close_matches
lazy from types import ModuleType
lazy from typing import NoReturn

from whydone import __version__
from whydone.cli import output
from whydone.errors import UsageError

# group title -> command name -> (summary, example arguments)
COMMAND_GROUPS = {
    "Set up": {
        "init": ("Set up the journal, skills and hooks", "--yes"),
        "install-claude": ("Set up Claude Code, including the MCP server", ""),
        "update": ("Update the installed files, keeping your edits", "--dry-run"),
        "uninstall": ("Remove the files that init installed", "--dry-run"),
        "hide": ("Make the journal private to this machine", ""),
        "publish": ("Share a private journal with the team", "--dry-run"),
        "doctor": ("Check the installation and suggest fixes", "--json"),
        "completions": ("Print a shell completion script", "bash"),
    },
    "Recall": {
        "recall": ("Print a briefing on past decisions", "auth --files src/auth.py"),
        "why": ("Show the decisions behind a range of lines", "src/auth.py:1"),
        "search": ("Find entries by keywords and filters", "sessions --since 30d"),
        "show": ("Print one entry", "cookie-sessions"),
        "list": ("List entries, newest first", "--tag auth"),
        "browse": ("Open the journal in a browser", ""),
        "check": ("Show the decisions that a branch affects", "--base main"),
    },
    "Log": {
        "status": ("Show unlogged commits and files", "--json"),
        "save": ("Write an entry", "--summary-file note.md"),
    },
    "Maintenance": {
        "follow-ups": ("List or close follow-ups", "done cookie-sessions#1"),
        "confirm": ("Mark an entry as still valid", "cookie-sessions"),
        "edit": ("Edit an entry", "cookie-sessions"),
        "summarize": ("Shorten an entry's text with Claude", "cookie-sessions"),
        "delete": ("Delete an entry", "cookie-sessions --dry-run"),
        "stats": ("Show journal statistics and coverage", ""),
        "validate": ("Validate every entry", ""),
        "index": ("Rebuild INDEX.md and manifest.json", "--check"),
    },
    "Import and export": {
        "import": ("Import ADRs, commits or an export", "--from-git --since 30d"),
        "export": ("Export as JSON, Markdown or HTML", "--format md"),
    },
    "For agents": {
        "mcp": ("Serve the MCP tools on stdio", ""),
        "hook": ("Handle an agent's hook event", "stop < payload.json"),
    },
}
COMMANDS = {name: row for commands in COMMAND_GROUPS.values() for name, row in commands.items()}
_SAVE_SYNONYMS = ("log", "add", "new", "record")
_HELP_ARGUMENTS = ("help", "--help", "-h")
_MIN_COLUMNS_FOR_INLINE_EXAMPLES = 110


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}.", hint=f"See `{self.prog} --help`.")


def dispatch_command(argv: list[str], global_flags: list[str]) -> int:
    """Run the command `argv[0]` with `global_flags` and the arguments `argv[1:]`, and return its exit code."""
    name, *arguments = argv or ["help"]
    if name in _HELP_ARGUMENTS and arguments:
        name, arguments = arguments[0], ["--help"]
    if name in _HELP_ARGUMENTS:
        output.print_result(_format_overview())
        return 0
    if name in ("--version", "-V"):
        output.print_result(f"whydone {__version__}")
        return 0
    if name not in COMMANDS:
        matches = ["save"] if name in _SAVE_SYNONYMS else get_close_matches(name, COMMANDS, 1)
        suggestion = "".join(f"Did you mean `{match}`? " for match in matches)
        raise UsageError(f"Unknown command {name!r}.", hint=f"{suggestion}Run `whydone --help` to list the commands.")
    parser = build_parser(name)
    # Intermixed parsing allows positional arguments on both sides of a flag, but mishandles `--`.
    parse_arguments = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    args = parse_arguments(global_flags + arguments)
    output.configure_output(quiet=args.quiet, no_color=args.no_color)
    exit_code: int = _import_command_module(name).run_command(args)
    return exit_code


def build_parser(command_name: str) -> argparse.ArgumentParser:
    module = _import_command_module(command_name)
    parser = _ArgumentParser(
        prog=f"whydone {command_name}",
        description=module.__doc__,
        epilog=f"example:\n  {format_example(command_name)}",
        # A fixed width keeps the generated reference stable, and argparse from importing shutil.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=30, width=100),
        allow_abbrev=False,
        color=False,  # help is printed before `--no-color` is parsed
    )
    module.add_arguments(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="print only results and errors")
    parser.add_argument("--no-color", action="store_true", help="disable colors (same as NO_COLOR)")
    return parser


def format_example(command_name: str) -> str:
    _, example_arguments = COMMANDS[command_name]
    return f"whydone {command_name} {example_arguments}".rstrip()


def _format_overview() -> str:
    lines = ["whydone: a decision journal for coding agents.", "", "usage: whydone COMMAND [options]"]
    is_narrow = sys.stdout.isatty() and os.get_terminal_size().columns < _MIN_COLUMNS_FOR_INLINE_EXAMPLES
    for group_title, commands in COMMAND_GROUPS.items():
        lines += ["", group_title]
        for name, (summary, _) in commands.items():
            row = f"  {name:<16}{summary}"
            lines += [row, " " * 20 + format_example(name)] if is_narrow else [f"{row:<67}{format_example(name)}"]
    return "\n".join(
        [*lines, "", "`whydone COMMAND --help` lists a command's options; `--version` prints the version."]
    )


def _import_command_module(command_name: str) -> ModuleType:
    # `import` is a keyword, and a submodule named `list` would shadow the built-in in its package.
    suffix = "_" if command_name in ("import", "list") else ""
    return import_module(f"whydone.cli.commands.{command_name.replace('-', '_')}{suffix}")
