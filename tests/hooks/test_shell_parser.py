import pytest

from tests.hooks.support import list_file_accesses


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat src/auth.py 'my notes.md'", [("src/auth.py", None), ("my notes.md", None)]),
        ("sed -n '3,7p' src/auth.py", [("src/auth.py", (3, 7))]),
        ("nl -ba src/auth.py | sed -n '3,7p'", [("src/auth.py", (3, 7))]),
        ("head -n 4 src/auth.py; tail -n 2 my\\ notes.md", [("src/auth.py", (1, 4)), ("my notes.md", None)]),
        ("pwd\ncd src && head -4 auth.py 2>/dev/null", [("src/auth.py", (1, 4))]),
        ("cat missing.py src", []),
        ("echo 'cat src/auth.py'", []),
        ("git log src/auth.py | head -5", []),
        ("cat 'src/auth.py", []),
    ],
)
def test_shell_parser_finds_files_read_by_command(workspace, command, expected):
    assert list_file_accesses(workspace, "Bash", {"command": command}) == [
        (path, False, line_bounds) for path, line_bounds in expected
    ]


@pytest.mark.parametrize("command", ["cat > src/auth.py <<'END'\ncat 'my notes.md'\nEND", "sed -i s/a/b/ src/auth.py"])
def test_shell_parser_reports_written_file_as_edit_only(workspace, command):
    assert list_file_accesses(workspace, "Bash", {"command": command}) == [("src/auth.py", True, None)]
