"""Rendering when stdout is a terminal."""

import re
import subprocess
import sys

import pytest

from tests.cli.support import spawn_on_terminal


def read_terminal_lines(repo, *args, columns=60):
    """Run the command on a terminal that is `columns` wide, and return its output lines without color codes."""
    output = spawn_on_terminal(*args, cwd=repo.root, dimensions=(40, columns)).read()
    return re.sub(r"\x1b\[[\d;]*m", "", output.decode()).splitlines()


def test_terminal_output_keeps_text_and_strips_control_characters(searchable_journal):
    searchable_journal.add_entry(
        "20260601-odd", "Use `List<T>` in __init__.py <b>now</b> &#27;[2J \x1b[2J\n", task="長い題名 " * 20
    )
    output = "\n".join(read_terminal_lines(searchable_journal, "show", "odd", columns=100))
    assert "List<T> in __init__.py <b>now</b>" in output
    assert "\x1b" not in output + "".join(read_terminal_lines(searchable_journal, "search", "list"))
    assert len(read_terminal_lines(searchable_journal, "list")) == 5


def test_terminal_briefing_wraps_at_word_boundaries(searchable_journal):
    searchable_journal.add_entry("20260601-long", "## Why / decisions\n" + "Seventeen [bold]words " * 9)
    lines = read_terminal_lines(searchable_journal, "recall", "seventeen")
    assert max(map(len, lines)) <= 60
    assert " ".join(lines).split() == searchable_journal.run_whydone("recall", "seventeen").stdout.split()


@pytest.mark.parametrize(("columns", "expected_headers"), [(60, ["Entry", "Task"]), (120, ["Entry", "Task", "Tags"])])
def test_terminal_list_truncates_id_before_task(searchable_journal, columns, expected_headers):
    task = "Keep [bold] sessions on the server"
    searchable_journal.add_entry("20260601-" + "long-" * 20 + "slug", task=task, tags=["auth"])
    header_line, *entry_lines = read_terminal_lines(searchable_journal, "list", columns=columns)
    assert header_line.split() == expected_headers
    assert len(entry_lines) == 4
    assert max(map(len, entry_lines)) <= columns
    assert f"…  {task}" in entry_lines[0]


def test_print_diff_imports_no_rendering_library():
    code = "import sys; from whydone.cli.terminal import print_diff; print_diff('a', 'b'); print(*sys.modules)"
    module_names = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert {"rich", "markdown_it"} & set(module_names) == set()
