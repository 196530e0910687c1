import pytest

from tests.installer.support import SETTINGS, edit_json, get_git_status, read_json, run_expecting_error, snapshot_tree
from tests.support import run_successfully


@pytest.mark.parametrize(("settings_text", "line_number"), [('{\n  "hooks": oops\n}', 2), ('{"model": ', 1)])
def test_init_rejects_malformed_settings_without_writing(repo, settings_text, line_number):
    repo.write({SETTINGS: settings_text})
    assert f"{SETTINGS}:{line_number}" in run_expecting_error(repo, "init", "--yes")


def test_uninstall_keeps_user_permissions_and_their_git_exclusion(repo):
    repo.write({SETTINGS: '{"permissions": {"allow": ["Bash(whydone recall *)"]}}'})
    run_successfully(repo, "init", "--yes")
    edit_json(repo, SETTINGS, lambda settings: settings["permissions"]["allow"].append("Bash(make)"))
    run_successfully(repo, "uninstall")
    assert read_json(repo, SETTINGS) == {"permissions": {"allow": ["Bash(whydone recall *)", "Bash(make)"]}}
    assert SETTINGS not in get_git_status(repo)


def test_installer_ignores_malformed_settings_without_managed_items(repo):
    repo.write({".cursor/hooks.json": "{oops"})
    tree_before = snapshot_tree(repo.root)
    run_successfully(repo, "init", "--yes")
    run_successfully(repo, "uninstall", "--purge")
    assert snapshot_tree(repo.root) == tree_before
