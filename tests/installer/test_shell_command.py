import pytest

from whydone.installer.shell_command import quote_for_windows


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        (r".claude\skills\log\SKILL.md", ".claude/skills/log/SKILL.md"),
        (r"..\my project\CLAUDE.md", '"../my project/CLAUDE.md"'),
        ("a,b", '"a,b"'),
        ("$name", "'$name'"),
    ],
)
def test_quote_for_windows_uses_slashes_and_double_quotes(argument, expected):
    assert quote_for_windows(argument) == expected
