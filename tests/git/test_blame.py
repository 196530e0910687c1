from tests.git.support import create_old_repository
from whydone.git.blame import blame_lines
from whydone.git.context import GitContext
from whydone.git.line_range import LineRange


def test_blame_omits_lines_older_than_since(tmp_path):
    repo, _ = create_old_repository(tmp_path / "old")
    hunks = blame_lines(GitContext(repo.root), [LineRange(path="app.py", first=1, last=11)], [], since=1700000000)
    assert [(hunk.first, hunk.last) for hunk in hunks] == [(2, 11)]
