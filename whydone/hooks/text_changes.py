"""Work out the text that a tool call is about to add and remove."""

import os
import re
from itertools import pairwise

from whydone.guard.matcher import TextChange
from whydone.guard.packages import parse_install_command
from whydone.hooks.apply_patch import FilePatch, is_patch, parse_patch
from whydone.hooks.payload import (
    EDIT_TOOLS,
    NEW_TEXT_KEYS,
    OLD_TEXT_KEYS,
    SHELL_TOOLS,
    Payload,
    ToolCall,
    get_list,
    get_string,
    try_read_text,
)
from whydone.hooks.shell_parser import ShellCommand, is_in_place_edit, parse_commands
from whydone.project.discovery import Project

# These programs only read, describe, move or delete. `for` lists the words of a loop, whose body is parsed separately.
_IGNORED_PROGRAMS = frozenset(
    """
    ack ag awk bat cat cd cp cut diff du echo fd file find get-childitem get-content gh git glab grep egrep fgrep for
    head jj jq less ls man mkdir mv nl printf pwd rg rm rmdir sed select-string sort stat tail tee test touch tr tree
    type uniq wc whereis which whydone yq [ [[
    """.split()  # noqa: SIM905
)
_IGNORED_SUBCOMMANDS = frozenset(
    """
    remove rm rmi un uninstall unlink purge delete del why ls list view info show outdated search explain audit tree
    describe inspect logs status help dependencies dependencyinsight stop kill ps update -droprequire --version
    """.split()  # noqa: SIM905
)
# These run another program, which is among their first arguments.
_RUNNER_PROGRAMS = ("timeout", "uv", "poetry", "pipenv", "pdm", "bundle", "npx", "docker", "kubectl", "nice", "watch")
_MAX_RUNNER_WORD_COUNT = 6
_FILTER_OPTIONS = ("-k", "-run", "--grep", "--filter", "--tests", "--testNamePattern")  # they select existing code
_WRITING_GIT_COMMANDS = frozenset(["commit", "push", "merge", "rebase"])
_SHELL_PROGRAMS = ("sh", "bash", "zsh", "pwsh", "powershell")
_INTERPRETER = r"python[\d.]*|node|ruby|perl|php|deno|bun"
_SUBSTITUTION = r"s([/|#,@!])((?:\\.|(?!\1)[^\\])*+)\1((?:\\.|(?!\1)[^\\])*+)\1"
_ADDRESS = r"(?:[\d,$]++|/[^/]*+/)?\s*+"
_INSERTION = r"(?s)(?:\d++|\$|/[^/]*+/)\s*+[aic](?:\\|\s)\s*+(.*)"


def parse_text_changes(project: Project, call: ToolCall) -> list[TextChange]:
    """Return the changes of `call`, with paths relative to the root of `project`. Files outside it are omitted."""
    if call.path and call.name in EDIT_TOOLS:
        changes = _parse_edit_call(os.path.join(call.cwd, call.path), call.arguments)
    elif is_patch(call.command):
        changes = [*_parse_file_patch(file_patch, call.cwd) for file_patch in parse_patch(call.command)]
    else:
        changes = _parse_command_line(call.command, call.cwd) if call.name in SHELL_TOOLS else []
    relative_changes = []
    for change in changes:
        path = change.path or change.directory
        if relative_path := None if "\0" in path else project.get_relative_path(path):
            directory = f"{relative_path}/".removeprefix("./")
            relative_changes.append(change.__replace__(path=change.path and relative_path, directory=directory))
    return relative_changes


def _parse_edit_call(path: str, arguments: Payload) -> list[TextChange]:
    old_content = try_read_text(path)
    if content := get_string(arguments, "content", "contents", "file_text"):
        return [TextChange(path=path, text=content, removed_text=old_content)]
    edits = [edit for edit in get_list(arguments, "edits") if isinstance(edit, dict)] or [arguments]
    return [
        _build_replacement(
            path,
            old_content,
            get_string(edit, *OLD_TEXT_KEYS),
            get_string(edit, *NEW_TEXT_KEYS),
            replace_all=any(edit.get(key) is True for key in ("replace_all", "replaceAll", "allow_multiple")),
        )
        for edit in edits
    ]


def _build_replacement(
    path: str, content: str, old_text: str, new_text: str, *, replace_all: bool = False
) -> TextChange:
    """Apply the replacement to `content`: the rest of a line can complete a pattern, or make it a comment."""
    old_text, new_text = old_text.replace("\r\n", "\n"), new_text.replace("\r\n", "\n")
    if old_text and old_text in content:
        return TextChange(
            path=path, text=content.replace(old_text, new_text, -1 if replace_all else 1), removed_text=content
        )
    return TextChange(path=path, text=new_text, removed_text=old_text)


def _parse_file_patch(file_patch: FilePatch, cwd: str) -> list[TextChange]:
    path = os.path.join(cwd, file_patch.path)
    old_content = try_read_text(os.path.join(cwd, file_patch.old_path or path))
    if file_patch.is_deletion:
        return [TextChange(path=path, text="", removed_text=old_content)]
    changes = []
    for hunk in file_patch.hunks:
        old_text, new_text = ("\n".join(line[1:] for line in hunk if line[0] != prefix) for prefix in "+-")
        changes.append(_build_replacement(path, old_content, old_text, new_text))
    return changes


def _parse_command_line(command_line: str, cwd: str) -> list[TextChange]:
    return [*_parse_command(command) for command in parse_commands(command_line, cwd)]


def _parse_command(command: ShellCommand) -> list[TextChange]:
    program, *arguments = command.argv
    for option, script in pairwise(arguments) if program in _SHELL_PROGRAMS else ():
        if not option.startswith("-"):  # a script file, whose own arguments follow
            break
        if re.fullmatch(r"(?i)-[elux]*c|-command", option):
            return _parse_command_line(script, command.cwd)
    if is_patch(command.stdin_text):
        return [*_parse_file_patch(file_patch, command.cwd) for file_patch in parse_patch(command.stdin_text)]
    if is_in_place_edit(command):
        return _parse_in_place_edit(arguments, command.cwd)
    if program in ("echo", "printf", "cat", "tee"):
        return _parse_file_write(command)
    if "--help" in arguments:
        return []
    if _is_read_only(command):
        words = [word for word in command.argv if len(word.split()) == 1]  # any other is a message or a script
        changes = [TextChange(path="", text=" ".join(words), directory=command.cwd, is_read_only=True)]
        if program == "git" and not _WRITING_GIT_COMMANDS.isdisjoint(arguments[:1]):  # `git commit --no-verify`
            options = [word.partition("=")[0] for word in words if word.startswith("--")]
            changes.append(TextChange(path="", text=" ".join(options), directory=command.cwd))
        return changes
    # `pytest tests/redis/` and `pytest -k redis` name existing code; they add nothing.
    words = [
        word
        for previous_word, word in pairwise(["", *command.words])
        if not (previous_word in _FILTER_OPTIONS and not word.startswith("-"))
        and not ("=" in word and word.partition("=")[0] in _FILTER_OPTIONS)
        and not ("/" in word and os.path.exists(os.path.join(command.cwd, word)))
    ]
    return [TextChange(path="", text=f"{' '.join(words)}\n{command.stdin_text}", directory=command.cwd)]


def _is_read_only(command: ShellCommand) -> bool:
    """Whether `command` only reads, describes or removes. So may an inline script that names a rejected option."""
    program, *arguments = command.argv
    if "--dry-run" in arguments:
        return True
    if program not in _IGNORED_PROGRAMS and parse_install_command(" ".join(command.argv[:8]))[1]:
        return False
    programs = command.argv[:_MAX_RUNNER_WORD_COUNT] if program in _RUNNER_PROGRAMS else [program]
    has_script = command.stdin_text or {"-c", "-e", "-p"} & {*arguments}
    subcommands = {argument.lower().rpartition(":")[2] for argument in (*arguments[:3], *programs[1:])}
    return not _IGNORED_SUBCOMMANDS.isdisjoint(subcommands) or any(
        word in _IGNORED_PROGRAMS or (has_script and re.fullmatch(_INTERPRETER, word)) for word in programs
    )


def _parse_file_write(command: ShellCommand) -> list[TextChange]:
    """Handle `echo TEXT >> FILE`, `cat > FILE <<END` and `... | tee FILE`."""
    program, *arguments = command.argv
    is_printing = program in ("echo", "printf")
    text = " ".join(arguments).replace("\\n", "\n") if is_printing else command.stdin_text
    writer = command.piped_to if command.piped_to and not command.output_path else command
    paths, is_append = [writer.output_path] if writer.output_path else [], writer.is_append
    if writer.argv[0] == "tee":
        paths += [os.path.join(writer.cwd, argument) for argument in writer.argv[1:] if not argument.startswith("-")]
        is_append = "-a" in writer.argv
    return [TextChange(path=path, text=text, removed_text="" if is_append else try_read_text(path)) for path in paths]


def _parse_in_place_edit(arguments: list[str], cwd: str) -> list[TextChange]:
    """Handle the substitutions and insertions of `sed -i` and `perl -pi`."""
    replacements, paths = [], []
    for argument in arguments:
        if insertion := re.match(_INSERTION, argument):
            replacements.append(("", insertion[1]))
        elif re.match(_ADDRESS + _SUBSTITUTION, argument) and not os.path.exists(os.path.join(cwd, argument)):
            replacements += [(match[2], match[3]) for match in re.finditer(_SUBSTITUTION, argument)]
        elif argument and not argument.startswith("-"):
            paths.append(os.path.join(cwd, argument))
    return [
        _build_replacement(
            path,
            try_read_text(path),
            *(text.replace("\\n", "\n").replace("\\", "") for text in texts),
            replace_all=True,
        )
        for path in paths
        for texts in replacements
    ]
