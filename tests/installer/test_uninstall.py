import zipfile

import pytest

from tests.installer.support import SETTINGS, get_git_status, read_json, snapshot_tree
from tests.support import Repo, run_successfully


def list_archived_files(home):
    return [name for path in home.glob("**/archives/*.zip") for name in zipfile.ZipFile(path).namelist()]


def test_uninstall_keeps_journal(repo):
    run_successfully(repo, "init", "--yes", "--mcp")
    entry_id = repo.add_entry("20260105-keep-me")
    run_successfully(repo, "uninstall")
    assert get_git_status(repo).splitlines() == [
        f"?? .whydone/{name}" for name in (".gitignore", f"{entry_id}.md", "config.json")
    ]
    assert "Nothing to change" in run_successfully(repo, "uninstall").stdout


@pytest.mark.parametrize("intermediate_command", ["--version", "update"])
def test_uninstall_removes_install_that_predates_git_init(tmp_path, intermediate_command):
    run_successfully(Repo(tmp_path), "init", "--yes", "--mcp")
    repo = Repo.create(tmp_path)
    run_successfully(repo, intermediate_command)
    if intermediate_command == "update":
        assert read_json(repo, ".mcp.json")["mcpServers"]["whydone"]["command"] == "git"
    run_successfully(repo, "uninstall")
    for name in (SETTINGS, ".mcp.json", ".whydone/.local"):
        assert not (repo.root / name).exists()


def test_uninstall_succeeds_in_clone_without_machine_lock(repo, tmp_path):
    run_successfully(repo, "init", "--yes", "--mcp", "--agent", "claude", "--agent", "cursor", "--agent", "codex")
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    run_successfully(clone, "uninstall", "--purge")
    assert sorted(path.name for path in clone.root.iterdir()) == [".git", "README.md"]


def test_uninstall_keeps_tracked_files_in_private_mode(repo):
    run_successfully(repo, "init", "--local")
    repo.run_git("add", "--force", ".whydone/answers.yml", ".whydone/install.lock")
    repo.commit()
    run_successfully(repo, "uninstall")
    assert get_git_status(repo) == ""


def test_purge_archives_only_uncommitted_entries(repo, home):
    run_successfully(repo, "init")
    repo.add_entry("20260105-committed")
    repo.add_entry("20260106-changed")
    repo.commit()
    repo.add_entry("20260106-changed", "Rewritten.\n")
    repo.add_entry("20260107-new")

    result = run_successfully(repo, "uninstall", "--purge")

    assert not (repo.root / ".whydone").exists()
    assert list_archived_files(home) == ["20260106-changed.md", "20260107-new.md"]
    assert str(next(home.glob("**/archives/*.zip"))) in result.stdout


def test_purge_archives_private_entries_that_exist_only_in_backup(repo, home):
    run_successfully(repo, "init", "--local")
    repo.add_entry("20260105-private")
    run_successfully(repo, "update")
    repo.run_git("clean", "-xdf")
    run_successfully(repo, "uninstall", "--purge")
    assert list_archived_files(home) == ["backup/20260105-private.md"]


def test_purge_removes_nothing_with_dry_run_and_skips_archive_with_force(repo, home):
    run_successfully(repo, "init")
    repo.add_entry("20260107-new")
    tree_before = snapshot_tree(repo.root)
    assert "would remove  .whydone\n" in run_successfully(repo, "uninstall", "--purge", "--dry-run").stdout
    assert snapshot_tree(repo.root) == tree_before
    run_successfully(repo, "uninstall", "--purge", "--force")
    assert list_archived_files(home) == []


def test_purge_unregisters_journal_and_archives_edit_drafts(repo, home):
    run_successfully(repo, "init")
    repo.write({".git/whydone/drafts/0a1b2c3d/20260105-note.md": "A rejected edit\n"})
    assert list(home.glob("**/journals/*"))

    run_successfully(repo, "uninstall", "--purge")

    assert not list(home.glob("**/journals/*"))
    (archive_path,) = home.glob("**/archives/*.zip")
    with zipfile.ZipFile(archive_path) as archive:
        assert archive.read("drafts/0a1b2c3d/20260105-note.md") == b"A rejected edit\n"
