"""Two real releases, built as wheels from a temporary clone without tags, compared with the Copier CLI."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.installer.support import (
    ANSWERS,
    EDIT,
    LOG,
    LOG_TEMPLATE,
    NEW_RULE,
    OLD_RULE,
    create_release_repo,
    get_git_status,
    snapshot_tree,
)
from tests.support import Repo, spawn_whydone

SOURCE_URL = "https://git.invalid/whydone.git"  # git's `insteadOf` maps it to a local repository


@pytest.fixture(scope="module")
def build_cache():
    return {}


@pytest.fixture
def releases(build_cache, tmp_path_factory):
    """The template repository, and a function that runs its `old` or `new` release."""
    if not build_cache:
        output_directory = tmp_path_factory.mktemp("releases")
        build_cache["source"] = source = create_release_repo(output_directory / "source")
        source.run_git("remote", "add", "origin", SOURCE_URL)
        build_cache["old"] = build_release(source, output_directory / "old")
        changes = {"whydone/__init__.py": '__version__ = "90.0"\n'}
        source.commit("Next", changes | {LOG_TEMPLATE: source.read(LOG_TEMPLATE).replace(OLD_RULE, NEW_RULE)})
        build_cache["new"] = build_release(source, output_directory / "new")
    source = build_cache["source"]
    source.run_git("config", "--global", f"url.{source.root}.insteadOf", SOURCE_URL)

    def run_release(release, repo, *args):
        result = spawn_whydone(*args, cwd=repo.root, env=os.environ | {"PYTHONPATH": str(build_cache[release])})
        assert result.exit_code == 0, result.stderr
        return result

    return build_cache["source"], run_release


def build_release(source, output_directory):
    command = [sys.executable, "-P", "-m", "hatchling", "build", "--target", "wheel", "--directory", output_directory]
    subprocess.run(command, cwd=source.root, check=True, capture_output=True)
    zipfile.ZipFile(next(output_directory.glob("*.whl"))).extractall(output_directory)
    return output_directory


def run_copier(repo, *args):
    command = [sys.executable, "-m", "copier", *map(str, args), "--defaults"]
    return subprocess.run(command, cwd=repo.root, capture_output=True, text=True)


def read_shared_files(repo):
    return {name: repo.read(name) for name in repo.run_git("ls-files", "-co", "--exclude-standard").splitlines()}


def test_update_merges_edited_skill_like_copier_and_uninstall_keeps_it(repo, tmp_path, releases):
    _, run_release = releases
    original_paths = set(snapshot_tree(repo.root, skip=[".git"]))
    run_release("old", repo, "init", "--yes", "--agent", "claude", "--agent", "codex", "--language", "русский")
    repo.commit("Edit the skill", {LOG: repo.read(LOG) + EDIT})
    copier_repo = Repo(shutil.copytree(repo.root, tmp_path / "copier project"))

    run_release("new", repo, "update")
    process = run_copier(copier_repo, "update", "-a", ANSWERS)

    assert process.returncode == 0, process.stderr
    assert NEW_RULE in repo.read(LOG)
    assert repo.read(LOG).endswith(EDIT)
    assert read_shared_files(copier_repo) == read_shared_files(repo)
    copier_repo.commit()
    run_release("new", copier_repo, "update")
    assert get_git_status(copier_repo) == ""
    for project in (repo, copier_repo):
        run_release("new", project, "uninstall", "--purge")
        assert set(snapshot_tree(project.root, skip=[".git"])) - original_paths == {
            ".claude",
            ".claude/skills",
            ".claude/skills/log",
            LOG,
        }


def test_copier_copy_writes_same_files_as_init(repo, tmp_path, releases):
    _, run_release = releases
    copier_repo = repo.clone(tmp_path / "copier project")
    original_tree = snapshot_tree(copier_repo.root)
    run_release("new", repo, "init")

    process = run_copier(copier_repo, "copy", SOURCE_URL, ".")

    assert process.returncode == 0, process.stderr
    assert read_shared_files(copier_repo) | {"CLAUDE.md": repo.read("CLAUDE.md")} == read_shared_files(repo)
    run_release("new", copier_repo, "update")
    assert read_shared_files(copier_repo) == read_shared_files(repo)
    run_release("new", copier_repo, "uninstall", "--purge")
    assert snapshot_tree(copier_repo.root) == original_tree


def test_copier_update_rejects_private_install(repo, releases):
    _, run_release = releases
    run_release("old", repo, "init", "--local")
    original_tree = snapshot_tree(repo.root)
    assert run_copier(repo, "update", "-a", ANSWERS).returncode != 0
    assert snapshot_tree(repo.root) == original_tree


@pytest.mark.parametrize(
    "origin",
    [
        "https://git.invalid/team/whydone",
        "https://dev:password@git.invalid/team/whydone",
        "ssh://git@git.invalid:2222/team/whydone",
        "git://git.invalid/team/whydone",
        "git@git.invalid:team/whydone",
        "dev@git.invalid:team/whydone",
        "file://{source}",
        "file://{home}/whydone",
        "{home}/whydone",
    ],
)
def test_copier_update_accepts_each_form_of_source(repo, home, tmp_path, releases, origin):
    source, _ = releases
    source.clone(home / "whydone")
    if "{" not in origin:
        source.run_git(
            "config", "--global", "--add", f"url.{source.root}.insteadOf", origin.replace("dev:password@", "")
        )
    old_checkout = source.clone(tmp_path / "old checkout")
    old_checkout.run_git("switch", "--detach", "HEAD~")
    old_checkout.run_git("remote", "set-url", "origin", origin.format(source=source.root, home=home))
    environment = os.environ | {"PYTHONPATH": str(build_release(old_checkout, tmp_path / "wheel"))}
    assert spawn_whydone("init", cwd=repo.root, env=environment).exit_code == 0
    repo.commit()
    source_line = repo.read(ANSWERS).partition("_src_path")[2].partition("\n")[0]

    process = run_copier(repo, "update", "-a", ANSWERS)

    assert process.returncode == 0, process.stderr
    assert NEW_RULE in repo.read(LOG)
    assert f"_src_path{source_line}\n" in repo.read(ANSWERS)
    assert "password" not in source_line
    assert str(home) not in source_line


def test_wheel_paths_fit_in_windows_max_path(releases, build_cache):
    site_packages = r"C:\Users\a-long-user-name\.claude\plugins\data\whydone-whydone\env-0.2.0\Lib\site-packages"
    with zipfile.ZipFile(next(build_cache["old"].glob("*.whl"))) as wheel:
        assert len(site_packages) + 1 + max(map(len, wheel.namelist())) < 260
