"""Format a command for the user to paste into their shell."""

import os
import shlex


def format_shell_command(*arguments: str) -> str:
    return " ".join(map(quote_for_windows if os.name == "nt" else shlex.quote, arguments))


def quote_for_windows(argument: str) -> str:
    """Quote a word or a path for cmd, PowerShell and Git Bash, which all accept slashes and double quotes."""
    argument = argument.replace("\\", "/")
    if "$" in argument or "`" in argument:  # only cmd leaves these unexpanded in double quotes
        return shlex.quote(argument)
    return argument if shlex.quote(argument) == argument and "," not in argument else f'"{argument}"'
