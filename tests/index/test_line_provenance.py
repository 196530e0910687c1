"""The line index agrees with git, with and without its cache, on random histories."""

import random
import shutil
import subprocess
from itertools import count
from unittest import mock

import pytest

from whydone.git.line_range import LineRange
from whydone.index import line_tracing
from whydone.index.line_provenance import LineIndex
from whydone.project.discovery import find_project
from whydone.search.engine import SearchEngine


def blame_with_index(repo, paths):
    """Map (path, line number) to the commit that wrote the line."""
    project = find_project(str(repo.root))
    requests = [[LineRange(path=path, first=1, last=repo.read(path).count("\n"))] for path in paths]
    with SearchEngine(project) as engine:
        line_index = LineIndex(project.repository, engine.history, engine.git)
        blames = line_index.blame(requests, since=0, detect_moves=False)
        assert not line_index.errors
    return {
        (path, number): hunk.origin.commit
        for path, hunks in zip(paths, blames, strict=True)
        for hunk in hunks
        for number in range(hunk.first, hunk.last + 1)
    }


def blame_with_git(repo, paths):
    return {
        (path, number): line[:40]
        for path in paths
        for number, line in enumerate(repo.run_git("blame", "-w", "-l", "-s", "--root", "--", path).splitlines(), 1)
    }


def edit_file(repo, path, rng, serial_numbers):
    lines = repo.read(path).splitlines(keepends=True)
    start = rng.randrange(len(lines))
    new_lines = [f"value_{next(serial_numbers)} = 1\n" for _ in range(rng.randrange(3))]
    lines[start : start + rng.randrange(3)] = new_lines if rng.random() < 0.8 else ["  " + lines[start]]
    repo.write({path: "".join(lines)})


def merge_branch(repo, branch, rng, serial_numbers):
    """Merge `branch`, keeping conflict markers as text, and sometimes edit a file in the merge itself."""
    subprocess.run(["git", "merge", "--no-commit", "--no-ff", branch], cwd=repo.root, capture_output=True)
    if rng.random() < 0.3:
        edit_file(repo, rng.choice(list_paths(repo)), rng, serial_numbers)


def list_paths(repo):
    return sorted(path.name for path in repo.root.glob("*.py"))


@pytest.mark.parametrize("seed", range(4))
def test_line_index_matches_git_blame_warm_and_cold(repo, seed):
    rng, serial_numbers = random.Random(seed), count()
    repo.write({".git/info/exclude": ".whydone/\n"})
    repo.start_journal()
    repo.add_entry("20260301-decision")
    files = {name: "".join(f"{name[0]}_{number} = 0\n" for number in range(30)) for name in ("a.py", "b c.py")}
    repo.commit("Older than the cached history", files, "2020-01-01T12:00:00Z")
    branches = ["main", "left", "right"]
    for branch in branches[1:]:
        repo.run_git("branch", branch)
    for step in range(30):
        repo.run_git("switch", branch := rng.choice(branches))
        action, path = rng.random(), rng.choice(list_paths(repo))
        if action < 0.3:
            merge_branch(repo, rng.choice([other for other in branches if other != branch]), rng, serial_numbers)
        elif action < 0.36:
            repo.run_git("mv", path, f"renamed_{step}.py")
        elif action < 0.5:  # a change and its revert, so that two commits create the same content
            content = repo.read(path)
            edit_file(repo, path, rng, serial_numbers)
            repo.commit("Try", date=f"2026-03-01T12:{step:02}:00Z")
            repo.write({path: content})
        elif action < 0.56 and step > 10:
            repo.run_git("reset", "--hard", "HEAD~" if repo.run_git("log", "-1", "--format=%P") else "HEAD")
        else:
            edit_file(repo, path, rng, serial_numbers)
        repo.commit(f"Step {step}", date=f"2026-03-01T12:{step:02}:30Z")
        if step % 3 == 2:
            assert blame_with_index(repo, list_paths(repo)) == blame_with_git(repo, list_paths(repo)), step
            edit_file(repo, list_paths(repo)[0], rng, serial_numbers)
            repo.commit("A commit on the cached HEAD", date=f"2026-03-01T12:{step:02}:40Z")
            assert blame_with_index(repo, list_paths(repo)) == blame_with_git(repo, list_paths(repo)), step

    edit_file(repo, list_paths(repo)[0], rng, serial_numbers)
    warm_blame = blame_with_index(repo, list_paths(repo))
    shutil.rmtree(repo.root / ".whydone/.cache")
    assert warm_blame == blame_with_index(repo, list_paths(repo)) == blame_with_git(repo, list_paths(repo))


def test_line_index_follows_staged_rename_with_edit(journal):
    journal.add_entry("20260301-decision")
    sha = journal.commit("Start", {"a.py": "".join(f"value_{number} = 1\n" for number in range(9))})
    journal.run_git("mv", "a.py", "b.py")
    journal.write({"b.py": "new = 1\n" + journal.read("b.py")})
    assert blame_with_index(journal, ["b.py"]) == {("b.py", 1): "0" * 40} | {("b.py", n): sha for n in range(2, 11)}


def test_line_index_result_does_not_depend_on_earlier_queries(journal):
    """Earlier queries leave snapshots of other ranges and older revisions, with moved and replaced lines."""
    rng, serial_numbers = random.Random(0), count()
    journal.add_entry("20260301-decision")
    journal.commit("Start", {"a.py": "".join(f"a_setting_of_the_shop_{number} = 0\n" for number in range(40))})
    project = find_project(str(journal.root))

    def blame_range(first, last):
        with SearchEngine(project) as engine:
            line_index = LineIndex(project.repository, engine.history, engine.git)
            return line_index.blame([[LineRange(path="a.py", first=first, last=last)]])

    for _ in range(8):
        edit_file(journal, "a.py", rng, serial_numbers)
        lines, start = journal.read("a.py").splitlines(keepends=True), rng.randrange(20)
        journal.commit("Move", {"a.py": "".join(lines[:start] + lines[start + 3 :] + lines[start : start + 3])})
        for first in rng.sample(range(1, 35), 2):
            blame_range(first, first + rng.randrange(5))

    warm_blame = blame_range(1, len(lines))
    shutil.rmtree(journal.root / ".whydone/.cache")
    assert warm_blame == blame_range(1, len(lines))
    assert sum(hunk.last - hunk.first + 1 for hunk in warm_blame[0]) > len(lines)  # a moved line has two hunks


def test_line_index_does_not_blame_old_lines_again_after_commit(journal):
    sha = journal.commit("Old", {"a.py": "old = 1\n"}, "2020-01-01T12:00:00Z")
    journal.add_entry("20260301-decision")
    journal.commit("Log")
    assert blame_with_index(journal, ["a.py"]) == {("a.py", 1): sha}
    journal.commit("Other", {"b.py": "b = 1\n"})
    new_sha = journal.commit("Prepend", {"a.py": "new = 1\nold = 1\n"})

    with mock.patch.object(line_tracing, "blame_old_lines", side_effect=AssertionError):
        assert blame_with_index(journal, ["a.py"]) == {("a.py", 1): new_sha, ("a.py", 2): sha}
