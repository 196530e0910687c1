"""Commands and hooks leave no unexpected change in the working tree."""

import errno
import time
from unittest import mock

import pytest

from tests.hooks.support import write_newer_files
from tests.robustness.support import CODE, ENTRY_ID, FILE, PROMPT, read_journal_files, run_warm_hook, search_entry_ids
from tests.support import build_entry_text, run_successfully


def test_uninstall_leaves_only_journal(project):
    run_successfully(project, "init", "--yes")
    run_successfully(project, "uninstall")
    assert {path.name for path in project.root.iterdir()} == {".git", ".whydone", "src"}
    assert not list(project.root.rglob("*.sh"))
    assert search_entry_ids(project, "gateway") == [ENTRY_ID]


def test_read_commands_and_hooks_leave_git_status_clean(project):
    write_newer_files(project, {"new.py": CODE})  # Unlogged work, so that the stop hook responds too.
    project.add_entry("20240401-no-tenacity", "## Alternatives rejected\n- `tenacity`: it retries timeouts.\n")
    project.commit("A journal that ignores nothing", {".whydone/.gitignore": None})
    for command in (
        ["recall"],
        ["list"],
        ["status"],
        ["stats"],
        ["validate"],
        ["check"],
        ["why", FILE],
        ["show", ENTRY_ID],
    ):
        run_successfully(project, *command)
    for event in ("session-start", "prompt", "file", "stop"):
        assert run_warm_hook(event, project.root, prompt=PROMPT, file=FILE), event
    assert run_warm_hook("guard", project.root, tool_name="Bash", tool_input={"command": "pip install tenacity"})
    assert project.run_git("status", "--porcelain") == ""


def test_index_and_read_commands_never_rewrite_entries(project):
    project.write(
        {".whydone/20240401-untidy.md": "\ufeff" + build_entry_text("20240401-untidy").replace("\n", " \r\n")}
    )
    files_before = read_journal_files(project.root)
    for command in ("index", "recall", "validate", "export"):
        run_successfully(project, command)
    assert files_before.items() <= read_journal_files(project.root).items()


def test_cache_of_other_version_is_deleted_only_when_unused(project):
    def list_caches():
        return set((project.root / ".whydone/.cache").glob("*-entries.sqlite"))

    with mock.patch("whydone.index.database.__version__", "0.0.1"):
        project.run_whydone("list")
    (other_cache,) = list_caches()
    project.run_whydone("list")
    (own_cache,) = list_caches() - {other_cache}
    assert other_cache.exists()
    project.add_entry("20240401-new")
    with mock.patch("time.time", return_value=time.time() + 8 * 86400):
        project.run_whydone("list")
    assert list_caches() == {own_cache}


@pytest.mark.parametrize(("file_name", "expected_exit_code"), [(None, 0), ("a?b", 1)])
def test_einval_on_windows_is_a_closed_pipe_unless_it_names_a_file(project, file_name, expected_exit_code):
    error = OSError(errno.EINVAL, "Invalid argument", file_name)
    with mock.patch("whydone.cli.dispatch.dispatch_command", side_effect=error), mock.patch("sys.platform", "win32"):
        assert project.run_whydone("list").exit_code == expected_exit_code
