import shutil
import subprocess
import sys

import pytest

from tests.installer.support import create_fake_program, get_git_status, run_expecting_error, snapshot_tree
from tests.support import Repo, run_successfully


def run_post_commit_hooks(repo):
    """Commit with a stub launcher that logs its arguments. Return the sorted lines that the hooks logged."""
    repo.write({".git/whydone/whydone.sh": 'echo "$@" >> ran\n'})
    repo.run_git("commit", "--allow-empty", "-m", "Work")
    log_lines = sorted(repo.read("ran").splitlines())
    repo.write({"ran": None})
    return log_lines


@pytest.mark.parametrize("existing_hook", ["none", "shell", "other language", "symlink", "not executable"])
def test_git_hook_preserves_existing_hook(repo, existing_hook):
    hook_path = repo.root / ".git/hooks/post-commit"
    if existing_hook != "none":
        create_fake_program(hook_path, "echo user-hook >> ran; exit 0")
    if existing_hook == "other language":
        hook_path.write_text("#!/usr/bin/env python3\nopen('ran', 'a').write('user-hook\\n')\n")
    if existing_hook == "symlink":
        hook_path.rename(repo.root / "script")
        hook_path.symlink_to("../../script")
    if existing_hook == "not executable":
        hook_path.chmod(0o644)
    tree_before = snapshot_tree(repo.root)

    run_successfully(repo, "init", "--git-hook")
    assert "Nothing to change" in run_successfully(repo, "init", "--git-hook").stdout

    assert run_post_commit_hooks(repo) == [
        "hook commit",
        *(["user-hook"] if existing_hook not in ("none", "not executable") else []),
    ]
    run_successfully(repo, "uninstall", "--purge")
    assert snapshot_tree(repo.root) == tree_before


def test_git_hook_omits_launcher_path_when_hooks_directory_is_in_worktree(repo):
    repo.run_git("config", "core.hooksPath", ".githooks")
    run_successfully(repo, "init", "--git-hook")
    assert "\nwhydone hook commit 2>/dev/null || true\n" in repo.read(".githooks/post-commit")
    assert ".githooks/post-commit" in get_git_status(repo)


def test_update_does_not_restore_deleted_git_hook(repo):
    run_successfully(repo, "init", "--git-hook")
    repo.write({".git/hooks/post-commit": None})
    run_successfully(repo, "update")
    assert not (repo.root / ".git/hooks/post-commit").exists()


def test_git_hook_requires_repository(tmp_path):
    assert "git init" in run_expecting_error(Repo(tmp_path), "init", "--git-hook")


def install_husky(repo):
    """Generate the directory that husky rewrites on each `npm install`."""
    repo.write({".husky/_/.gitignore": "*"})
    create_fake_program(repo.root / ".husky/_/post-commit", "[ ! -f .husky/post-commit ] || sh -e .husky/post-commit")
    repo.run_git("config", "core.hooksPath", ".husky/_")


@pytest.mark.parametrize("is_symlink", [True, False])
def test_renamed_hook_keeps_its_name_and_relative_paths(repo, is_symlink):
    script = 'cat "$(dirname "$0")/helper" "$(dirname "$0")/../../data" >> ran; basename "$0" >> ran'
    repo.write({".git/hooks/helper": "sibling\n", "data": "project\n"})
    hook_path = create_fake_program(repo.root / ".git/hooks/post-commit", script)
    if is_symlink:
        hook_path.rename(repo.root / "dispatcher")
        hook_path.symlink_to("../../dispatcher")
    else:
        hook_path.write_text(script)  # git runs a file without a shebang with sh
    tree_before = snapshot_tree(repo.root)
    run_successfully(repo, "init", "--git-hook")
    for _ in range(2):
        assert run_post_commit_hooks(repo) == ["hook commit", "post-commit", "project", "sibling"]
    run_successfully(repo, "uninstall", "--purge")
    assert snapshot_tree(repo.root) == tree_before
    assert not (repo.root / ".git/hooks.before-whydone").exists()


@pytest.mark.parametrize("user_script", [None, "echo one \\\n  two >> ran\n"])
def test_git_hook_survives_husky_regeneration(repo, tmp_path, monkeypatch, user_script):
    install_husky(repo)
    if user_script:
        repo.write({".husky/post-commit": user_script})
    tree_before = snapshot_tree(repo.root)
    run_successfully(repo, "init", "--git-hook")
    install_husky(repo)
    create_fake_program(tmp_path / "bin/whydone", 'echo "$@" >> ran')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert run_post_commit_hooks(repo) == ["hook commit", *["one two"] * bool(user_script)]
    run_successfully(repo, "uninstall", "--purge")
    assert snapshot_tree(repo.root) == tree_before


def test_git_hook_survives_pre_commit_install(repo):
    command = [sys.executable, "-m", "pre_commit", "install", "-t", "post-commit", "--allow-missing-config"]
    subprocess.run(command, cwd=repo.root, check=True)
    tree_before = snapshot_tree(repo.root)
    run_successfully(repo, "init", "--git-hook")
    subprocess.run(command, cwd=repo.root, check=True)
    assert run_post_commit_hooks(repo) == ["hook commit"]
    run_successfully(repo, "uninstall", "--purge")
    assert snapshot_tree(repo.root) == tree_before


@pytest.mark.parametrize("is_symlink", [True, False])
def test_git_hook_rejects_directory_that_other_repositories_share(repo, home, is_symlink):
    (home / "hooks").mkdir()
    if is_symlink:
        shutil.rmtree(repo.root / ".git/hooks", ignore_errors=True)
        (repo.root / ".git/hooks").symlink_to(home / "hooks")
    else:
        repo.run_git("config", "--global", "core.hooksPath", "~/hooks")
    assert "other repositories" in run_expecting_error(repo, "init", "--git-hook")
    assert list((home / "hooks").iterdir()) == []


def test_update_chains_hook_again_after_manager_regenerates_it(repo):
    hook_path = create_fake_program(repo.root / ".git/hooks/post-commit", "")
    generated_text = "#!/usr/bin/env python3\n# Overcommit\nopen('ran', 'a').write('manager\\n')\n"
    for command in (["init", "--git-hook"], ["update"]):
        hook_path.write_text(generated_text)
        run_successfully(repo, *command)
        assert run_post_commit_hooks(repo) == ["hook commit", "manager"]
