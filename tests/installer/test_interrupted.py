"""An installer command that fails at any write completes when it is run again."""

import errno
import itertools
import shutil

import pytest

from tests.installer.support import EDIT, LOG, OLD_RULE, SETTINGS, create_fake_program, snapshot_tree
from tests.support import run_successfully
from whydone.installer import plan

INIT = ["init", "--yes", "--mcp", "--git-hook"]
CASES = {
    "init": ([], INIT),
    "private init": ([], [*INIT, "--local"]),
    "another choice": ([["init"]], ["init", "--mode", "auto", "--agent", "codex"]),
    "update": ([["init", "--yes"]], ["update"]),
    "conflict": ([["init"]], ["update"]),
    "hide": ([["init", "--yes"]], ["hide"]),
    "publish": ([["init", "--yes", "--local"]], ["publish"]),
    "uninstall": ([INIT], ["uninstall"]),
    "purge": ([[*INIT, "--local"]], ["uninstall", "--purge"]),
}


@pytest.mark.parametrize("case", CASES)
def test_retry_completes_command_after_failed_write(repo, tmp_path, monkeypatch, upgrade, case):
    setup_commands, command = CASES[case]
    repo.commit("Rules", {"CLAUDE.md": "# Rules"})
    repo.write({SETTINGS: '{"permissions": {"allow": []}}\n'})
    create_fake_program(repo.root / ".git/hooks/post-commit", "").write_text("#!/usr/bin/env python3\n")
    for setup_command in setup_commands:
        run_successfully(repo, *setup_command)
    if command == ["update"]:
        repo.write({LOG: repo.read(LOG).replace(OLD_RULE, "Mine") if case == "conflict" else repo.read(LOG) + EDIT})
        upgrade()
    initial_copy = shutil.copytree(repo.root, tmp_path / "start", symlinks=True)
    expected_exit_code = repo.run_whydone(*command).exit_code
    expected_tree = snapshot_tree(repo.root)
    apply_change = plan._apply_change

    for failure_index in itertools.count():
        shutil.rmtree(repo.root)
        shutil.copytree(initial_copy, repo.root, symlinks=True)
        write_counter = itertools.count()

        def apply_change_or_fail(change, write_counter=write_counter, failure_index=failure_index):
            if next(write_counter) != failure_index:
                return apply_change(change)
            if change.content:  # Simulate a killed process: leave the directory and a partial temporary file.
                change.path.parent.mkdir(parents=True, exist_ok=True)
                (change.path.parent / ".whydone-0123456789ab.tmp").write_bytes(change.content[:10])
            raise OSError(errno.ENOSPC, "No space left on device", str(change.path))

        with monkeypatch.context() as patch:
            patch.setattr(plan, "_apply_change", apply_change_or_fail)
            interrupted_result = repo.run_whydone(*command)
        if "No space left" not in interrupted_result.stderr:
            break
        retry_result = repo.run_whydone(*command)
        assert retry_result.exit_code == expected_exit_code, f"retry after write {failure_index}: {retry_result.stderr}"
        assert snapshot_tree(repo.root) == expected_tree, f"retry after write {failure_index}"
    assert failure_index > 2
