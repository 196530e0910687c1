"""`init --local`, `hide` and `publish`, and restoring a private journal from its backup."""

import errno
import re
import shutil
from unittest.mock import Mock

import pytest

from tests.doctor.support import expect_diagnostic, list_diagnostics
from tests.installer.support import (
    ALL_AGENTS,
    ANSWERS,
    EDIT,
    LOG,
    SETTINGS,
    get_git_status,
    get_hook_handlers,
    read_json,
    run_expecting_error,
    run_shell,
    snapshot_tree,
)
from tests.support import Repo, build_hook_payload, run_hook, run_successfully
from whydone.journal import backup
from whydone.project.discovery import find_project

ENTRY_BODY = "## Why / decisions\nSessions can be revoked at once, which a token can't.\n"


@pytest.fixture
def project(repo):
    repo.commit("Add rules", {"CLAUDE.md": "# Rules\n", "AGENTS.md": "# Rules\n"})
    repo.write({"notes.txt": "untracked\n", "README.md": "changed\n"})
    return repo


def save_entry(repo):
    return run_successfully(repo, "save", "--task", "Use cookie sessions", "--text", ENTRY_BODY, "--json").json["id"]


def add_worktree(repo, path):
    repo.run_git("worktree", "add", path)
    return Repo(path.resolve())


def test_private_mode_leaves_git_status_unchanged_by_init_save_and_hooks(project):
    status_before, diff_before = get_git_status(project), project.run_git("diff")

    run_successfully(project, "init", "--local", "--yes", "--mcp", "--git-hook", *ALL_AGENTS)
    save_entry(project)
    payload = build_hook_payload(project.root, "one", prompt="cookie sessions")
    for event in ("SessionStart", "Stop"):
        command = get_hook_handlers(project, event)[0]["command"]
        assert run_shell(f"echo '{payload}' | {{ {command}; }}", project.root).returncode == 0

    assert get_git_status(project) == status_before
    assert project.run_git("diff") == diff_before
    assert "whydone:start" in project.read(".claude/rules/whydone.md")
    assert project.read(".cursor/rules/whydone.mdc").startswith("---\nalwaysApply: true\n---\n")
    assert "_commit" not in project.read(ANSWERS)


def test_private_mode_keeps_committed_instruction_block(project):
    project.commit("Add", {"CLAUDE.md": "<!-- whydone:start -->\nOld\n<!-- whydone:end -->\n"})
    run_successfully(project, "init", "--local", "--yes")
    assert get_git_status(project) == ""
    run_successfully(project, "uninstall", "--purge")
    assert get_git_status(project) == ""


@pytest.mark.parametrize(("name", "flag"), [(".mcp.json", "--mcp"), (SETTINGS, "--yes")])
def test_private_mode_rejects_option_that_modifies_tracked_file(project, name, flag):
    project.commit("Share", {name: "{}\n"})
    assert f"git tracks {name}" in run_expecting_error(project, "init", "--local", flag)


@pytest.mark.parametrize("pattern", ["!.claude/**", "!*/"])
def test_private_mode_rejects_gitignore_negation_that_exposes_files(project, pattern):
    project.write({".gitignore": f"*.log\n{pattern}\n"})
    assert "`!` pattern" in run_expecting_error(project, "init", "--local")


@pytest.mark.parametrize("name", [SETTINGS, ".gemini/settings.json"])
def test_private_mode_excludes_untracked_settings_until_purge(project, name):
    project.write({name: '{"model": "opus"}'})
    status_before = get_git_status(project)
    assert (
        f"git now ignores the untracked {name}"
        in run_successfully(project, "init", "--local", "--yes", *ALL_AGENTS).stdout
    )
    assert name not in get_git_status(project)
    run_successfully(project, "uninstall", "--purge")
    assert get_git_status(project) == status_before


def test_private_hooks_in_committed_settings_are_fixed_by_doctor_and_removed_by_uninstall(repo, tmp_path):
    repo.write({SETTINGS: '{"model": "opus"}'})
    run_successfully(repo, "init", "--local", "--yes")
    repo.run_git("add", "--force", SETTINGS)
    repo.commit()
    repo_copy = Repo(shutil.copytree(repo.root, tmp_path / "copy").resolve())

    assert f"git rm --cached {SETTINGS}" in expect_diagnostic(repo, "hooks", f"git tracks {SETTINGS}")
    repo.run_git("rm", "--cached", SETTINGS)
    run_successfully(repo, "update")
    assert list_diagnostics(repo) == []
    run_successfully(repo_copy, "uninstall", "--purge")
    assert repo_copy.read(SETTINGS) == '{"model": "opus"}'


def test_private_journal_stays_ignored_without_exclude_file(repo):
    run_successfully(repo, "init", "--local")
    repo.write({".git/info/exclude": None})
    save_entry(repo)
    assert ".whydone" not in get_git_status(repo)


def test_init_restores_manual_edits_other_files_and_skill_edits_after_git_clean(repo):
    run_successfully(repo, "init", "--local", "--yes")
    entry_id = save_entry(repo)
    files = {
        ".whydone/notes/ideas.txt": "Mine\n",
        f".whydone/{entry_id}.md": repo.read_entry(entry_id) + EDIT,
        LOG: repo.read(LOG) + EDIT,
    }
    repo.write(files)
    run_hook("stop", repo.root)
    repo.run_git("clean", "-xdf")

    assert re.search(r"backup of \d{4}-\d\d-\d\d \d\d:\d\d", run_successfully(repo, "init").stdout)
    assert {name: repo.read(name) for name in files} == files


def test_update_keeps_copy_of_deleted_private_skill_edit(repo):
    run_successfully(repo, "init", "--local")
    repo.write({LOG: repo.read(LOG) + EDIT})
    save_entry(repo)
    repo.write({LOG: None})
    run_successfully(repo, "update")
    assert EDIT not in repo.read(LOG)
    (copy_path,) = repo.root.glob(".git/whydone/replaced/*")
    assert copy_path.read_text().endswith(EDIT)


def test_backup_archives_manually_deleted_entry_until_delete_command(repo):
    run_successfully(repo, "init", "--local")
    entry_id = save_entry(repo)
    entry_text = repo.read_entry(entry_id)
    repo.write({f".whydone/{entry_id}.md": None})
    run_successfully(repo, "list")
    repo.run_git("clean", "-xdf")
    run_successfully(repo, "init")

    assert not list(repo.root.glob(".whydone/2*"))
    assert [path.read_text() for path in repo.root.glob(f".git/whydone/**/*{entry_id}.md")] == [entry_text]
    repo.write({f".whydone/{entry_id}.md": entry_text})
    run_successfully(repo, "delete", entry_id, "--yes")
    assert not list(repo.root.glob(f".git/whydone/**/*{entry_id}.md"))


def test_backup_archives_entry_before_copying_its_truncated_file(repo):
    run_successfully(repo, "init", "--local")
    entry_id = save_entry(repo)
    entry_text = repo.read_entry(entry_id)
    repo.write({f".whydone/{entry_id}.md": ""})
    run_successfully(repo, "list")
    assert [path.read_text() for path in repo.root.glob(".git/whydone/backup/.deleted/*")] == [entry_text]


def test_save_does_not_request_retry_when_backup_is_read_only(repo, monkeypatch):
    run_successfully(repo, "init", "--local")
    with monkeypatch.context() as patch:
        patch.setattr(backup, "write_atomically", Mock(side_effect=OSError(errno.EROFS, "Read-only file system")))
        report = run_successfully(repo, "save", "--task", "Use cookies", "--text", ENTRY_BODY, "--json").json
    assert "do not repeat" in report["warnings"][-1]
    backup.try_update_existing_backup(find_project(str(repo.root)))
    assert repo.read(f".git/whydone/backup/{report['id']}.md") == repo.read_entry(report["id"])


def test_private_mode_rejects_journal_in_other_worktree(repo, tmp_path):
    team = add_worktree(repo, tmp_path / "team")
    run_successfully(team, "init")
    team.commit()
    assert str(team.root) in run_expecting_error(repo, "init", "--local")


def test_private_journal_stays_ignored_after_later_git_init(tmp_path):
    project = Repo(tmp_path)
    run_successfully(project, "init", "--local")
    project.add_entry("20260101-private")
    project.run_git("init", "--quiet")
    assert ".whydone" not in get_git_status(project)
    run_successfully(project, "publish")
    assert ".whydone" in get_git_status(project)


def test_private_journal_stays_ignored_after_uninstall(project):
    status_before = get_git_status(project)
    run_successfully(project, "init", "--local", "--yes")
    entry_id = save_entry(project)
    run_successfully(project, "uninstall")
    assert project.read_entry(entry_id)
    assert get_git_status(project) == status_before


def test_init_restores_private_install_after_git_clean(project):
    run_successfully(project, "init", "--local", "--mode", "auto", "--agent", "claude", "--agent", "codex")
    entry_id = save_entry(project)
    tree_before = snapshot_tree(project.root)
    project.run_git("clean", "-xdf", "--exclude=notes.txt")

    assert "whydone init" in run_expecting_error(project, "update")
    run_successfully(project, "init")

    assert snapshot_tree(project.root) == tree_before
    assert project.read_entry(entry_id)


def test_init_completes_interrupted_restore(project):
    run_successfully(project, "init", "--local", "--mode", "auto")
    entry_id = save_entry(project)
    tree_before = snapshot_tree(project.root)
    project.write({f".whydone/{entry_id}.md": None, ".whydone/config.json": None})

    assert "restore" in run_expecting_error(project, "publish")
    run_successfully(project, "init")
    assert snapshot_tree(project.root) == tree_before


@pytest.mark.parametrize(
    ("entry_count", "deleted_count", "expected_count"), [(1, 1, 0), (3, 2, 3), (4, 2, 2), (5, 2, 3), (5, 3, 5)]
)
def test_init_restores_entries_only_after_bulk_deletion(repo, entry_count, deleted_count, expected_count):
    entry_ids = [repo.add_entry(f"2026010{day + 1}-note") for day in range(entry_count)]
    run_successfully(repo, "init", "--local")
    repo.write({f".whydone/{entry_id}.md": None for entry_id in entry_ids[:deleted_count]})
    run_successfully(repo, "init")
    assert len(list(repo.root.glob(".whydone/2*"))) == expected_count


def test_backup_keeps_bulk_deleted_entries_until_restored(repo):
    def save_task(task):
        return repo.run_whydone("save", "--json", "--task", task, stdin="Why: it was the simplest thing").json

    run_successfully(repo, "init", "--local")
    deleted_ids = [save_task(f"Lost {index}")["id"] for index in range(3)]
    repo.write({f".whydone/{entry_id}.md": None for entry_id in deleted_ids})
    save_reports = [save_task(f"Later {index}") for index in range(5)]
    assert "3 private entries are missing" in save_reports[-1]["warnings"][-1]
    assert "whydone init" in repo.run_whydone("doctor").stdout
    run_successfully(repo, "init")
    assert len(repo.run_whydone("list", "--json").ids) == 8
    assert repo.run_whydone("doctor").exit_code == 0


def test_backup_is_separate_for_private_journal_in_subdirectory(repo):
    run_successfully(repo, "init", "--local")
    entry_id = save_entry(repo)
    package = Repo(repo.root / "package")
    package.start_journal(storage="local")
    run_successfully(package, "save", "--text", "# The package's own\nText")

    repo.run_git("clean", "-xdf")
    run_successfully(repo, "init")

    assert [path.stem for path in repo.root.glob(".whydone/2*")] == [entry_id]


def test_private_journal_is_shared_by_worktrees(project, tmp_path):
    feature = add_worktree(project, tmp_path / "feature")
    run_successfully(feature, "init", "--local", "--yes")
    entry_id = save_entry(feature)
    assert project.read_entry(entry_id)
    assert (project.root / LOG).exists()
    assert get_git_status(feature) == ""


def test_private_journal_is_shared_by_worktrees_of_bare_repository(repo, tmp_path):
    bare_repo = repo.clone(tmp_path / "bare.git", "--bare")
    first_worktree, second_worktree = (Repo(tmp_path.resolve() / name) for name in ("one", "two"))
    for worktree in (first_worktree, second_worktree):
        bare_repo.run_git("worktree", "add", worktree.root)
        run_successfully(worktree, "init", "--local", "--yes")
    entry_ids = [save_entry(first_worktree), save_entry(second_worktree)]

    first_worktree.run_git("clean", "-xdf")
    run_successfully(second_worktree, "init")

    for entry_id in entry_ids:
        assert first_worktree.read_entry(entry_id)
    assert not (second_worktree.root / ".whydone").exists()
    assert get_git_status(first_worktree) == ""
    assert get_git_status(second_worktree) == ""


def test_private_journal_blocks_writes_in_worktree_with_committed_journal(repo, tmp_path):
    team = add_worktree(repo, tmp_path / "team")
    run_successfully(team, "init")
    team.commit()
    team.run_git("switch", "--detach", "HEAD~")
    shutil.rmtree(team.root / ".whydone", ignore_errors=True)  # the ignored files
    run_successfully(repo, "init", "--local", "--yes")
    save_entry(repo)
    team.run_git("switch", "team")
    assert expect_diagnostic(team, "journal", "exclude rule").startswith("Keep that rule")

    for command in (["publish"], ["update"], ["init"], ["uninstall", "--purge"], ["save", "--text", "# Hidden\nText"]):
        assert str(repo.root / ".whydone") in run_expecting_error(team, *command)

    assert get_git_status(repo) == ""
    assert run_successfully(team, "list", "--json").json
    run_successfully(repo, "publish")
    assert save_entry(team) in get_git_status(team)


def test_hide_reverts_init_changes_to_tracked_files(project):
    project.run_git("add", "README.md")
    project.write({".mcp.json": '{"mcpServers": {}}\n'})
    project.run_git("add", ".mcp.json")
    status_before = get_git_status(project)
    run_successfully(project, "init", "--yes", "--mcp")

    assert ".mcp.json" in run_successfully(project, "hide").stdout

    assert get_git_status(project) == status_before
    assert read_json(project, ".whydone/config.json")["storage"] == "local"
    assert "Nothing to change" in run_successfully(project, "hide").stdout


def test_hide_rejects_committed_journal(project):
    run_successfully(project, "init")
    project.commit()
    assert ".whydone/ is tracked by git" in run_expecting_error(project, "hide")
    assert ".whydone/ is tracked by git" in run_expecting_error(project, "init", "--local")


def test_hide_rejects_journal_in_linked_worktree_until_moved(project, tmp_path):
    feature = add_worktree(project, tmp_path / "feature")
    run_successfully(feature, "init")
    assert str(project.root) in run_expecting_error(feature, "hide")

    run_successfully(feature, "uninstall")
    (feature.root / ".whydone").rename(project.root / ".whydone")
    run_successfully(feature, "init", "--local")
    assert get_git_status(feature) == ""


def test_publish_produces_same_files_as_committed_install(project, tmp_path):
    reference_clone = project.clone(tmp_path / "reference")
    run_successfully(reference_clone, "init", "--yes", "--mcp")
    project.write({".git/info/exclude": "/mine\n", "mine": ""})
    run_successfully(project, "init", "--yes", "--mcp", "--local")

    result = run_successfully(project, "publish")

    assert set(get_git_status(project).splitlines()) - set(get_git_status(reference_clone).splitlines()) == {
        " M README.md",
        "?? notes.txt",
    }
    for line in get_git_status(reference_clone).splitlines():
        assert project.read(line[3:]) == reference_clone.read(line[3:])
    assert not (project.root / ".claude/rules").exists()
    assert not (project.root / ".git/whydone/backup").exists()
    assert "git add .whydone" in result.stderr


def test_publish_rejects_secret_without_printing_it(project):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    project.add_entry("20260105-leaky", f"The token is {secret}\n")
    run_successfully(project, "init", "--local")
    error_line = run_expecting_error(project, "publish")
    assert "20260105-leaky.md" in error_line
    assert secret not in error_line


def test_publish_scans_non_entry_files_for_secrets(repo):
    run_successfully(repo, "init", "--local")
    repo.write({".whydone/drafts/notes.txt": "\nDB_PASSWORD=hunter2\n"})
    assert "drafts/notes.txt:2" in repo.run_whydone("publish").stderr
    assert get_git_status(repo) == ""


def test_publish_is_required_after_pulling_committed_journal(repo, tmp_path, home):
    clone = repo.clone(tmp_path / "clone")
    run_successfully(clone, "init", "--local", "--yes")
    clone.add_entry("20260105-same-name", "Mine.\n")
    run_successfully(clone, "update")
    run_successfully(repo, "init")
    repo.add_entry("20260105-same-name", "Theirs.\n")
    repo.commit()
    clone.run_git("pull", "--quiet")

    assert "whydone publish" in run_expecting_error(clone, "init", "--yes")
    assert "whydone publish" in expect_diagnostic(clone, "privacy", "git now tracks")
    assert "Archive of the private files that were deleted" in run_successfully(clone, "publish").stdout
    assert len(list(home.glob("**/archives/*.zip"))) == 1
