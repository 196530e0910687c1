"""Resolution of the install target: subdirectories, worktrees, symlinks and projects without git."""

import os

from tests.installer.support import LOG, get_git_status, get_hook_handlers, read_json, snapshot_tree
from tests.support import Repo, run_successfully, spawn_whydone


def test_target_is_project_root_from_subdirectory_with_git_dir_set(repo, tmp_path):
    repo.write({"src/app.py": ""})
    result = spawn_whydone("init", cwd=repo.root / "src", env=os.environ | {"GIT_DIR": str(tmp_path / "elsewhere")})
    assert result.exit_code == 0, result.stderr
    assert "git add ../.whydone" in result.stderr


def test_target_is_working_directory_without_git(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    project = Repo(tmp_path.resolve())
    run_successfully(project, "init", "--yes", "--mcp")
    assert ".whydone/.local/whydone.sh" in get_hook_handlers(project)[0]["command"]
    assert read_json(project, ".mcp.json")["mcpServers"]["whydone"]["args"] == ["mcp"]
    run_successfully(project, "uninstall", "--purge")
    assert snapshot_tree(tmp_path) == {}


def test_target_is_linked_worktree_with_settings_in_main_worktree(repo, tmp_path):
    repo.run_git("worktree", "add", tmp_path / "feature")
    worktree = Repo((tmp_path / "feature").resolve())
    run_successfully(worktree, "init", "--yes", "--git-hook")

    assert (worktree.root / LOG).exists()
    assert "whydone" in repo.read(".git/hooks/post-commit")
    assert get_hook_handlers(repo), "Claude Code reads per-machine settings from the main checkout"
    assert get_git_status(repo) == ""


def test_target_preserves_symlink_and_mode_of_user_settings(repo, home):
    link_target = home / "dotfiles/claude.json"
    repo.write({link_target: '{"model": "opus"}\n', home / ".claude/CLAUDE.md": ""})
    link_target.chmod(0o600)
    (home / ".claude/settings.json").symlink_to(link_target)
    tree_before = snapshot_tree(home)

    run_successfully(repo, "init", "--global", "--yes")

    assert (home / ".claude/settings.json").is_symlink()
    assert "whydone" in link_target.read_text()
    assert link_target.stat().st_mode & 0o777 == 0o600
    run_successfully(repo, "uninstall", "--global")
    assert snapshot_tree(home) == tree_before
