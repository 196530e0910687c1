import pytest

from tests.installer.support import (
    ANSWERS,
    LOCK,
    LOG,
    NEW_RULE,
    edit_json,
    get_git_status,
    run_expecting_error,
    snapshot_tree,
)
from tests.support import run_successfully


@pytest.fixture
def project(repo):
    run_successfully(repo, "init", "--yes")
    return repo


def test_update_suggests_init_when_nothing_is_installed(repo):
    assert "whydone init" in run_expecting_error(repo, "update")
    repo.start_journal()
    assert "whydone init" in run_expecting_error(repo, "update")


def test_update_asks_for_trust_only_when_codex_hooks_change(project):
    run_successfully(project, "init", "--yes", "--agent", "codex")
    edit_json(project, ".claude/settings.local.json", lambda settings: settings["hooks"].pop("Stop"))
    assert "Trust" not in run_successfully(project, "update").stderr
    edit_json(project, ".codex/hooks.json", lambda settings: settings["hooks"].pop("Stop"))
    assert "Trust" not in run_successfully(project, "update", "--dry-run").stderr
    assert "start `codex`" in run_successfully(project, "update").stderr


def test_update_rejects_downgrade(project):
    edit_json(project, LOCK, lambda lock: lock.update(version="0.10.0.post1"))
    assert "older" in run_expecting_error(project, "update")
    assert "older" in run_expecting_error(project, "update", "--force")


@pytest.mark.parametrize("name", [LOCK, ANSWERS])
def test_update_rejects_corrupt_metadata_until_init_force_fixes_it(project, name):
    tree_before = snapshot_tree(project.root)
    project.write({name: "<<<<<<< ours\n["})
    assert "whydone init --force" in run_expecting_error(project, "update")
    run_successfully(project, "init", "--force")
    assert snapshot_tree(project.root) == tree_before


def test_update_treats_crlf_checkout_as_unedited(repo, tmp_path, upgrade):
    run_successfully(repo, "init", "--yes")
    repo.commit()
    clone = repo.clone(tmp_path / "clone", "--config", "core.autocrlf=true")
    run_successfully(clone, "update")
    assert get_git_status(clone) == ""

    upgrade()
    run_successfully(clone, "update")
    assert NEW_RULE in clone.read(LOG)
    for name in (LOG, "CLAUDE.md", ANSWERS):
        assert "\n" not in clone.read(name).replace("\r\n", ""), name
    run_successfully(clone, "uninstall")
    assert not (clone.root / ".claude").exists()
