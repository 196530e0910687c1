"""Find the files and line ranges that an agent's tool call read or edited."""

import os
lazy import glob
lazy from itertools import islice

from whydone.hooks.payload import (
    EDIT_TOOLS,
    NEW_TEXT_KEYS,
    OLD_TEXT_KEYS,
    READ_TOOLS,
    SHELL_TOOLS,
    Payload,
    ToolCall,
    get_integer,
    get_list,
    get_string,
    normalize_drive,
    try_read_text,
)
from whydone.records import Record
lazy from whydone.hooks.apply_patch import PatchHunk, is_patch, parse_patch
lazy from whydone.hooks.shell_parser import LineBounds, ShellCommand, find_files_read, is_in_place_edit, parse_commands
lazy from whydone.text import get_line_number

# An edit with more ranges is treated as an edit of the whole file.
_MAX_RANGE_COUNT = 20
_SEARCH_PROGRAMS = {"grep", "egrep", "rg", "awk", "select-string"}
_WRITER_PROGRAMS = {"tee", "set-content", "add-content", "out-file"}
_GLOB_VIEWER_PROGRAMS = {"cat", "nl", "bat", "head", "tail"}
_GIT_VIEWER_COMMANDS = ("diff", "show", "blame")
_MAX_EXPANDED_PATH_COUNT = 10
_FILE_COMMAND_MARKERS = (
    *(f"git {name} " for name in _GIT_VIEWER_COMMANDS),
    "git -c ",
    ">",
    "sed",
    "perl",
    *_WRITER_PROGRAMS,
    *_SEARCH_PROGRAMS,
)


class FileAccess(Record):
    path: str  # absolute
    is_edit: bool
    line_bounds: LineBounds | None  # in the file's current content; None for the whole file, or if unknown


def parse_file_accesses(call: ToolCall) -> list[FileAccess]:
    tool_name, arguments, response, cwd = call.name, call.arguments, call.response, call.cwd
    path, command = call.path, call.command
    if path and tool_name in READ_TOOLS:
        return _build_accesses(os.path.join(cwd, path), [_parse_read_bounds(arguments)], is_edit=False)
    if path and tool_name in EDIT_TOOLS:
        path = os.path.join(cwd, path)
        return _build_accesses(path, _locate_edit(path, arguments, response), is_edit=True)
    if is_patch(command):
        return _parse_patch_accesses(command, cwd)
    if tool_name in SHELL_TOOLS:
        files_read = find_files_read(command, cwd)
        accesses = [FileAccess(path=path, is_edit=False, line_bounds=bounds) for path, bounds in files_read]
        return accesses + _parse_shell_accesses(command, cwd)
    return []


def _parse_shell_accesses(command_line: str, cwd: str) -> list[FileAccess]:
    """Return the existing files that `command_line` edits, searches by name, or prints by a pattern or with git."""
    accesses = []
    has_marker = any(marker in command_line.lower() for marker in _FILE_COMMAND_MARKERS) or (
        ("*" in command_line or "{" in command_line) and any(name in command_line for name in _GLOB_VIEWER_PROGRAMS)
    )
    for command in parse_commands(command_line, cwd) if has_marker else ():
        program, *arguments = command.argv
        is_edit = program in _WRITER_PROGRAMS or is_in_place_edit(command)
        paths = arguments if is_edit or program in _SEARCH_PROGRAMS else _list_viewed_paths(command)
        for path, is_written in (*((path, is_edit) for path in paths), (command.output_path, True)):
            if os.path.isfile(absolute_path := os.path.join(command.cwd, normalize_drive(path))):
                accesses += _build_accesses(absolute_path, [], is_edit=is_written)
    return accesses


def _list_viewed_paths(command: ShellCommand) -> list[str]:
    """Return the paths that `command` may print, except the literal ones that `find_files_read` returns."""
    program, *arguments = command.argv
    if program == "git" and arguments and arguments[0] in _GIT_VIEWER_COMMANDS:
        return [argument.rpartition(":")[2] for argument in arguments[1:]]  # REVISION:PATH
    paths: list[str] = []
    for argument in arguments if program in _GLOB_VIEWER_PROGRAMS and not command.output_path else ():
        prefix, _, remainder = argument.partition("{")
        options, brace, suffix = remainder.partition("}")
        patterns = [prefix + option + suffix for option in options.split(",")] if brace else [argument]
        for pattern in patterns if brace or "*" in argument else ():
            paths += islice(glob.iglob(pattern, root_dir=command.cwd), _MAX_EXPANDED_PATH_COUNT)
    return paths


def _build_accesses(path: str, all_bounds: list[LineBounds | None], *, is_edit: bool) -> list[FileAccess]:
    """Return one access per known item of `all_bounds`, or one for the whole file if there are none or too many."""
    if "\0" in path:
        return []
    path = os.path.normpath(path)
    known_bounds = [bounds for bounds in all_bounds if bounds]
    if not 0 < len(known_bounds) <= _MAX_RANGE_COUNT:
        return [FileAccess(path=path, is_edit=is_edit, line_bounds=None)]
    return [FileAccess(path=path, is_edit=is_edit, line_bounds=bounds) for bounds in known_bounds]


def _parse_read_bounds(arguments: Payload) -> LineBounds | None:
    match get_list(arguments, "view_range"):
        case [int(first_line), int(last_line)]:
            pass
        case _:
            first_line = get_integer(arguments, "offset") or get_integer(arguments, "start_line") or 1
            last_line = get_integer(arguments, "end_line") or first_line + get_integer(arguments, "limit") - 1
    return (first_line, last_line) if 0 < first_line <= last_line else None


def _locate_edit(path: str, arguments: Payload, response: Payload) -> list[LineBounds | None]:
    """Return the lines of `path` that an edit tool changed."""
    # Claude Code reports the line numbers. The other agents give only the new text, which must be found in the file.
    if hunks := [hunk for hunk in get_list(response, "structuredPatch") if isinstance(hunk, dict)]:
        return [
            _compute_changed_bounds(get_integer(hunk, "newStart"), [str(line) for line in get_list(hunk, "lines")])
            for hunk in hunks
        ]
    old_text = get_string(arguments, *OLD_TEXT_KEYS).replace("\r\n", "\n")
    new_text = get_string(arguments, *NEW_TEXT_KEYS).replace("\r\n", "\n")
    start_line = _find_unique_match_line(new_text, try_read_text(path)) if new_text else 0
    if not start_line:
        return []
    # Agents include unchanged context lines to make the match unique. Exclude them.
    old_lines, new_lines = old_text.removesuffix("\n").split("\n"), new_text.removesuffix("\n").split("\n")
    prefix_length = _count_common_leading_lines(old_lines, new_lines)
    suffix_length = _count_common_leading_lines(old_lines[prefix_length:][::-1], new_lines[prefix_length:][::-1])
    first_index = min(prefix_length, len(new_lines) - 1)
    last_index = max(first_index, len(new_lines) - suffix_length - 1)
    return [(start_line + first_index, start_line + last_index)]


def _count_common_leading_lines(old_lines: list[str], new_lines: list[str]) -> int:
    line_pairs = list(zip(old_lines, new_lines, strict=False))
    return next(
        (index for index, (old_line, new_line) in enumerate(line_pairs) if old_line != new_line), len(line_pairs)
    )


def _parse_patch_accesses(patch: str, cwd: str) -> list[FileAccess]:
    accesses = []
    for file_patch in parse_patch(patch):
        for patch_path in dict.fromkeys((file_patch.old_path or file_patch.path, file_patch.path)):
            path = os.path.join(cwd, patch_path)
            accesses += _build_accesses(
                path, _locate_hunks(path, file_patch.hunks) if file_patch.old_path else [], is_edit=True
            )
    return accesses


def _locate_hunks(path: str, hunks: list[PatchHunk]) -> list[LineBounds | None]:
    """Return the changed lines of each of `hunks`, by searching `path` for the text that the hunk produced."""
    if not 0 < len(hunks) <= _MAX_RANGE_COUNT:
        return []
    # The enclosing newlines restrict a match to whole lines.
    content = "\n" + try_read_text(path).removesuffix("\n") + "\n"
    new_texts = ["\n" + "".join(line[1:] + "\n" for line in hunk if line[0] != "-") for hunk in hunks]
    return [
        _compute_changed_bounds(_find_unique_match_line(new_text, content), hunk)
        for new_text, hunk in zip(new_texts, hunks, strict=True)
    ]


def _compute_changed_bounds(start_line: int, hunk: PatchHunk) -> LineBounds | None:
    """Return the bounds of the lines that `hunk` changed, or None if `start_line` is 0.

    A deleted line is represented by the line that now has its position.
    """
    line_number, added_numbers, deleted_numbers = start_line, [], []
    for line in hunk:
        if line.startswith("-"):
            deleted_numbers.append(line_number)
        elif not line.startswith("\\"):  # "\ No newline at end of file"
            if line.startswith("+"):
                added_numbers.append(line_number)
            line_number += 1
    last_line = max(line_number - 1, start_line)
    changed_numbers = added_numbers + [min(number, last_line) for number in deleted_numbers]
    return (min(changed_numbers), max(changed_numbers)) if start_line and changed_numbers else None


def _find_unique_match_line(substring: str, content: str) -> int:
    """Return the number of the line where `substring` starts, or 0 unless it occurs exactly once in `content`."""
    offset = content.find(substring)
    if offset < 0 or content.find(substring, offset + 1) >= 0:
        return 0
    return get_line_number(content, offset)
