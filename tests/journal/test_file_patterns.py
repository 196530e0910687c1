import pytest

from whydone.journal.file_patterns import matches_pattern


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        (".", "src/a.py"),
        ("src/", "src/billing/tax.py"),
        ("*.py", "src/billing/tax.py"),
        ("src/**/*.py", "src/a.py"),
        ("src/**/*.py", "src/billing/tax.py"),
        ("packages/*", "packages/web"),
        ("packages/*", "packages/web/src/app.ts"),
        ("app/[id]/*.tsx", "app/[id]/page.tsx"),
        ("caf\u00e9/*", "cafe\u0301/menu.md"),
    ],
)
def test_pattern_matches_path_or_parent_directory(pattern, path):
    assert matches_pattern(pattern, path)


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("src", "src2/a.py"),
        ("src/*.py", "src/billing/tax.py"),
        ("src/*.py", "lib/src/a.py"),
        ("packages/*", "packages"),
        ("*.py", "src/a.PY"),
    ],
)
def test_pattern_does_not_match_unrelated_path(pattern, path):
    assert not matches_pattern(pattern, path)


@pytest.mark.parametrize(
    ("pattern", "path"), [("*a" * 30 + "b", "a" * 200), ("**/a/" * 30 + "b", "a/" * 100 + "c")], ids=["*", "**"]
)
def test_pattern_matching_terminates_with_many_wildcards(pattern, path):
    """A backtracking matcher, such as `PurePath.full_match`, would hang on these inputs."""
    assert not matches_pattern(pattern, path)
