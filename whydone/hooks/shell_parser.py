"""Parse a shell command line without running it. Paths that depend on its execution are omitted."""

import os
import re
lazy import shlex

from whydone.hooks.payload import IS_WINDOWS, normalize_drive
from whydone.records import Record

type LineBounds = tuple[int, int]  # the first and last line numbers, starting at 1

_VIEWER_PROGRAMS = {"cat", "nl", "bat", "head", "tail", "sed", "get-content", "gc", "type"}
_WRAPPER_WORDS = {"sudo", "env", "time", "xargs", "command", "exec", "nohup", "if", "then", "else", "do", "!", "{"}
_TIMEOUT_VALUE_OPTIONS = {"-s", "--signal", "-k", "--kill-after"}
_CHDIR_PROGRAMS = {"cd", "pushd", "set-location", "sl", "push-location"}
_SEPARATORS = ";&|()\n"
_MAX_COMMAND_CHARACTERS = 50_000  # not counting here-documents; shlex reads one character at a time
_TRAILING_COMMENT = r"""^((?:[^'"#]|'[^']*+'|"[^"]*+"|(?<=\S)#)*+)#(?:[^'"]|\B['"](?=\w)|\b['"](?!$))*+$"""
_HERE_DOCUMENT = r"(?<!<)<<-?[ \t]*+\\?(['\"]?)([A-Za-z_][\w.-]*+)\1"


class ShellCommand(Record):
    """One simple command."""

    words: list[str]  # without redirections
    cwd: str
    stdin_text: str = ""  # its here-document
    output_path: str = ""  # absolute; where stdout is redirected
    is_append: bool = False
    piped_to: ShellCommand | None = None

    @property
    def argv(self) -> list[str]:
        """`words` from the program on, with the program as a lowercase base name. Never empty."""
        words = iter(self.words)
        for word in words:
            if word == "timeout":  # skip its options, and the duration that ends them
                while (option := next(words, "")).startswith("-"):
                    if option in _TIMEOUT_VALUE_OPTIONS:
                        next(words, "")
            elif not (word in _WRAPPER_WORDS or word.startswith("-") or re.match(r"\w+=", word)):
                program = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
                return [program, *words]
        return [""]


def parse_commands(command_line: str, cwd: str) -> list[ShellCommand]:
    """Return the simple commands of `command_line` in order, or [] if it is too long or has an unterminated quote."""
    command_line, documents = _extract_here_documents(command_line.replace("\r\n", "\n").replace("\0", ""))
    if len(command_line) > _MAX_COMMAND_CHARACTERS:
        return []
    lexer = shlex.shlex(command_line.replace("\\\n", " "), posix=True, punctuation_chars=_SEPARATORS + "<>")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    if IS_WINDOWS:
        lexer.escape = ""  # a backslash separates directories
    try:
        tokens = iter(list(lexer))
    except ValueError:
        return []
    commands = [command := ShellCommand(words=[], cwd=cwd)]
    for token in tokens:
        if token and not token.strip(_SEPARATORS):
            if command.argv[0] in _CHDIR_PROGRAMS and command.argv[1:]:
                cwd = os.path.join(cwd, normalize_drive(command.argv[-1]))
            commands.append(ShellCommand(words=[], cwd=cwd))
            command.piped_to, command = (commands[-1] if token.strip() == "|" else None), commands[-1]
        elif token == "<<":
            command.stdin_text = documents.get(next(tokens, ""), "")
        elif token in (">", ">>", ">&", "&>", ">|", "<"):
            target, descriptor = next(tokens, ""), command.words.pop() if command.words[-1:] in (["1"], ["2"]) else "1"
            if descriptor == "1" and token not in ("<", ">&") and target not in ("/dev/null", "$null"):
                command.output_path = os.path.normpath(os.path.join(cwd, normalize_drive(target)))
                command.is_append = token == ">>"
        else:
            command.words.append(re.sub(r"^\$(PWD|\{PWD\})/", "./", token))
    for command in commands:
        if command.words[:2] == ["git", "-C"] and command.words[2:]:
            command.cwd = os.path.join(command.cwd, normalize_drive(command.words[2]))
            del command.words[1:3]
    return [command for command in commands if command.words]


def _extract_here_documents(command_line: str) -> tuple[str, dict[str, str]]:
    """Return `command_line` without comments and with each here-document replaced by a key, and the documents."""
    command_lines: list[str] = []
    documents: dict[str, str] = {}
    lines = iter(command_line.split("\n"))
    for line in lines:
        if "#" in line:
            line = re.sub(_TRAILING_COMMENT, r"\1", line)
        if "<<" in line and (match := re.search(_HERE_DOCUMENT, line)):
            key = f"document{len(documents)}"
            document_lines = []
            for document_line in lines:
                if document_line.strip() == match[2]:
                    break
                document_lines.append(document_line)
            documents[key] = "\n".join(document_lines)
            line = f"{line[: match.start()]}<< {key}{line[match.end() :]}"
        command_lines.append(line)
    return "\n".join(command_lines), documents


def find_files_read(command_line: str, cwd: str) -> list[tuple[str, LineBounds | None]]:
    """Return (absolute path, line bounds) for each existing file that `command_line` prints."""
    files_read: list[tuple[str, LineBounds | None]] = []
    has_viewer = any(program in command_line.lower() for program in _VIEWER_PROGRAMS)
    for command in parse_commands(command_line, cwd) if has_viewer else ():
        program, *arguments = command.argv
        if program in _VIEWER_PROGRAMS and not (command.output_path or is_in_place_edit(command)):
            # nl -ba FILE | sed -n 40,75p
            line_bounds = _parse_line_bounds(command.piped_to if program in ("cat", "nl") else command)
            paths = [os.path.join(command.cwd, normalize_drive(argument)) for argument in arguments]
            files_read += [(os.path.normpath(path), line_bounds) for path in paths if os.path.isfile(path)]
    return files_read


def is_in_place_edit(command: ShellCommand) -> bool:
    program, *arguments = command.argv
    return program in ("sed", "perl") and any(re.match(r"-[Ernpe0]*i|--in-place", argument) for argument in arguments)


def _parse_line_bounds(command: ShellCommand | None) -> LineBounds | None:
    """Return the lines that a `sed -n` or `head` command prints, or None for any other command."""
    command_line = " ".join(command.argv) + " " if command else ""
    if sed_match := re.match(r"sed -n (?:-e )?(\d{1,9})(?:,(\d{1,9}))?p ", command_line):
        first_line, last_line = int(sed_match[1]), int(sed_match[2] or sed_match[1])
    elif head_match := re.match(r"head (?:-n ?|-|--lines=)(\d{1,9}) ", command_line):
        first_line, last_line = 1, int(head_match[1])
    else:
        return None
    return (first_line, last_line) if 0 < first_line <= last_line else None
