"""Unlogged work is decided by content: an entry covers the files that it names, as they were when it was saved."""

import os
import random
import re
import time

import pytest

from tests.support import posix_only, run_successfully
from whydone.operations.coverage import MAX_BLOB_COUNT
from whydone.project.discovery import find_project

LINES = "".join(f"line {index}\n" for index in range(30))
BLOCK = "<!-- whydone:start -->\n{}\n<!-- whydone:end -->\n"


def save_entry(repo, *flags, task="Log it"):
    return run_successfully(
        repo, "save", "--task", task, "--text", "Why: There was a good reason.", "--json", *flags
    ).json


def list_unlogged_files(repo):
    return run_successfully(repo, "status", "--json").json["unlogged"]["files"]


@pytest.fixture
def clone(journal, tmp_path):
    """A clone of `journal` in which a.py and b.py came from upstream."""
    journal.commit("Add files", {"a.py": LINES, "b.py": LINES})
    return journal.clone(tmp_path / "clone")


@pytest.mark.parametrize("is_committed", [False, True])
def test_entry_covers_only_files_that_it_names(clone, is_committed):
    clone.write({"a.py": "a\n", "b.py": "b\n"})
    if is_committed:
        clone.commit()
    save_entry(clone, "--files", "a.py")
    assert list_unlogged_files(clone) == ["b.py"]
    clone.commit("Add the entry")
    assert list_unlogged_files(clone) == ["b.py"]
    assert "files: [b.py]" in clone.read(save_entry(clone)["file"])
    assert list_unlogged_files(clone) == []


def test_deleting_entry_uncovers_its_files(clone):
    clone.write({"a.py": "a\n"})
    clone.write({save_entry(clone)["file"]: None})
    assert list_unlogged_files(clone) == ["a.py"]


def test_entry_from_future_does_not_cover_later_work(clone):
    clone.write({"a.py": "a\n"})
    path = save_entry(clone)["file"]
    clone.write({path: re.sub("created: .*", 'created: "2999-01-01T00:00:00.000Z"', clone.read(path))})
    os.utime(clone.root / path, (time.time() + 7200,) * 2)
    clone.commit()
    clone.write({"a.py": "later\n", "b.py": "b\n"})
    assert list_unlogged_files(clone) == ["a.py", "b.py"]


@pytest.mark.parametrize("is_saved_after_commit", [False, True])
@pytest.mark.parametrize("operation", ["squash", "rebase"])
def test_logged_work_stays_logged_over_upstream_change(journal, clone, operation, is_saved_after_commit):
    clone.run_git("switch", "--create", "feature")
    for line in ("line 1\n", "line 3\n"):
        clone.write({"a.py": clone.read("a.py").replace(line, f"new {line}")})
        if is_saved_after_commit:
            clone.commit(f"Change {line}")
        save_entry(clone)
        clone.commit(f"Log {line}")
    clone.commit("Not logged", {"b.py": "b\n"})
    journal.commit("Upstream", {"a.py": LINES + "upstream\n"})
    if operation == "rebase":
        clone.run_git("pull", "--rebase", "origin", "main")
    else:
        clone.run_git("switch", "main")
        clone.run_git("pull")
        clone.run_git("merge", "--squash", "feature")
        assert list_unlogged_files(clone) == ["b.py"]
        clone.commit("Squashed")
    assert list_unlogged_files(clone) == ["b.py"]
    clone.write({"a.py": clone.read("a.py") + "more\n"})
    assert list_unlogged_files(clone) == ["a.py", "b.py"]


def test_logged_work_stays_logged_when_stash_is_popped_over_upstream_change(journal, clone):
    clone.write({"a.py": "first\n" + LINES})
    save_entry(clone)
    clone.run_git("stash")
    journal.commit("Upstream", {"a.py": LINES + "upstream\n"})
    clone.run_git("pull")
    clone.run_git("stash", "pop")
    assert list_unlogged_files(clone) == []


@posix_only
def test_entry_covers_deletion_empty_file_symlink_and_converted_line_endings(clone):
    clone.write({"a.py": None, "empty.py": "", ".gitattributes": "*.txt text\n", "crlf.txt": "a\r\n"})
    (clone.root / "link").symlink_to("b.py")
    save_entry(clone)
    assert list_unlogged_files(clone) == []
    clone.commit()
    assert list_unlogged_files(clone) == []


def test_entry_covers_more_files_than_it_has_blobs(clone):
    clone.write({f"generated/{index}.py": str(index) for index in range(MAX_BLOB_COUNT + 5)})
    save_entry(clone)
    assert list_unlogged_files(clone) == []
    clone.commit()
    clone.write({"generated/99.py": "edited"})
    assert list_unlogged_files(clone) == ["generated/99.py"]


def test_handwritten_entry_covers_its_files_in_commit_that_adds_it(clone):
    clone.write({"a.py": "a\n", "b.py": "b\n"})
    clone.add_entry("20260101-handwritten", files=["a.py"])
    assert list_unlogged_files(clone) == ["b.py"]
    clone.commit()
    assert list_unlogged_files(clone) == ["b.py"]


def test_instructions_file_is_work_only_outside_managed_block(journal, clone):
    journal.commit("Rules", {"CLAUDE.md": "# Rules\n"})
    clone.run_git("pull")
    clone.write({"CLAUDE.md": "# Rules\n\n" + BLOCK.format("Installed")})
    assert list_unlogged_files(clone) == []
    clone.commit("Install")
    clone.write({"CLAUDE.md": "# Rules\nUse tabs.\n\n" + BLOCK.format("Installed")})
    assert list_unlogged_files(clone) == ["CLAUDE.md"]
    clone.commit("Add a rule")
    assert "files: [CLAUDE.md]" in clone.read(save_entry(clone, "--commit", "HEAD")["file"])
    clone.write({"CLAUDE.md": "# Rules\nUse tabs.\n\n" + BLOCK.format("Updated")})
    assert list_unlogged_files(clone) == []


def test_new_secret_files_and_lock_files_are_not_work(clone):
    clone.write(dict.fromkeys((".env", "api/.env.local", "tls.pem", "uv.lock", ".env.example"), "A=1\n"))
    assert list_unlogged_files(clone) == [".env.example"]
    assert 'files: [".env.example"]' in clone.read(save_entry(clone)["file"])


@pytest.mark.parametrize(("email", "expected_files"), [("dev@example.com", ["a.py"]), ("other@example.com", [])])
def test_jj_commit_is_work_only_for_its_committer(clone, email, expected_files):
    clone.write({"a.py": "a\n"})
    clone.run_git("add", "--all")
    tree = clone.run_git("write-tree")
    sha = clone.run_git("commit-tree", tree, "-p", "HEAD", "-m", "Change", env={"GIT_COMMITTER_EMAIL": email})
    clone.run_git("update-ref", "-m", "export from jj", "HEAD", sha)  # as jj 0.40 does
    assert list_unlogged_files(clone) == expected_files


def test_pending_message_marks_operation_only_in_reftable_repository(clone):
    repository = find_project(str(clone.root)).repository
    clone.write({".git/MERGE_MSG": "A cherry-pick in conflict\n"})
    assert not repository.is_mid_operation
    (clone.root / ".git/reftable").mkdir()
    assert repository.is_mid_operation


@pytest.mark.parametrize("seed", range(6))
def test_status_equals_model_of_covered_contents(journal, clone, seed):
    """A file is unlogged if it has a local edit and no entry in the working tree recorded its current content."""
    generator, paths = random.Random(seed), ["a.py", "b.py", "c.py"]
    covered_by_entry = {}
    clone.run_git("branch", "other")

    def read_content(path):
        return clone.read(path) if (clone.root / path).exists() else None

    original_contents = {path: read_content(path) for path in paths}

    def list_expected_files():
        covered = {*contents for name, contents in covered_by_entry.items() if (clone.root / name).exists()}
        return [path for path in paths if (path, read_content(path)) not in covered | original_contents.items()]

    for step in range(30):
        action = generator.choice(["edit"] * 4 + ["save", "save files", "commit", "commit", "stash", "pull", "switch"])
        is_clean = not clone.run_git("status", "--porcelain")
        path = generator.choice(paths)
        if action == "edit":
            is_deletion = path != "c.py" and read_content(path) and generator.random() < 0.2
            clone.write({path: None if is_deletion else f"edit {step}\n"})
        elif action.startswith("save"):
            named_paths = [path] if action == "save files" else paths
            contents = {(path, read_content(path)) for path in list_expected_files() if path in named_paths}
            flags = ["--files", path] if action == "save files" else []
            covered_by_entry[save_entry(clone, *flags, task=f"Step {step}")["file"]] = contents
        elif action == "commit":
            clone.commit(f"Step {step}")
        elif action == "stash" and not is_clean:
            clone.run_git("stash", "--include-untracked")
            assert list_unlogged_files(clone) == list_expected_files(), (step, "stashed")
            clone.run_git("stash", "pop")
        elif action == "pull":
            journal.commit(f"Upstream {step}", {f"upstream{step}.py": "x\n"})
            merge_flag = generator.choice(["--rebase", "--no-rebase"]) if is_clean else "--no-rebase"
            clone.run_git("reset", "--quiet")
            clone.run_git("pull", "--no-edit", merge_flag, "origin", "main")
        elif action == "switch":
            clone.commit(f"Step {step}")
            clone.run_git("switch", "main" if clone.run_git("branch", "--show-current") == "other" else "other")
        assert list_unlogged_files(clone) == list_expected_files(), (step, action)


def test_path_without_net_change_is_not_unlogged(clone):
    clone.commit("Try it", {"a.py": "a\n", "b.py": None, "new.py": "x\n"})
    clone.run_git("revert", "--no-edit", "HEAD")
    assert list_unlogged_files(clone) == []
    clone.write({"a.py": "again\n"})
    assert list_unlogged_files(clone) == ["a.py"]
