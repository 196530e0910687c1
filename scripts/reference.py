"""Print docs/commands.md from the commands' own `--help`. `make docs` runs it."""

from whydone.cli.dispatch import COMMAND_GROUPS, build_parser

INTRODUCTION = """\
# Commands

This page is generated from `--help` by `make docs`.

Every command exits 0 on success, 1 on failure and 2 on bad usage. Results go to stdout, and all other output to
stderr. No command prompts for input without a terminal.

| Variable | Effect |
|---|---|
| `WHYDONE_HOOKS=off` | Disables all hooks |
| `WHYDONE_DEBUG=1` | Shows the traceback of an unexpected error, in hooks too |
| `NO_COLOR` | Disables colored output |
| `VISUAL`, `EDITOR` | The editor for `save` and `edit` |
| `ANTHROPIC_API_KEY` | The key for `summarize` |
"""


def build_reference() -> str:
    """Return the Markdown of docs/commands.md."""
    sections = [INTRODUCTION]
    for group_name, command_names in COMMAND_GROUPS.items():
        sections.append(f"## {group_name}\n")
        sections += [f"### {name}\n\n```text\n{build_parser(name).format_help()}```\n" for name in command_names]
    return "\n".join(sections)


if __name__ == "__main__":
    print(build_reference(), end="")
