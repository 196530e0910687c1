"""Installation, three-way merge and removal of SKILL.md files."""

import os

import pytest

from tests.installer.support import (
    ALL_AGENTS,
    EDIT,
    LOCK,
    LOG,
    NEW_RULE,
    OLD_RULE,
    RECALL,
    SETTINGS,
    read_json,
    snapshot_tree,
)
from tests.support import run_successfully


@pytest.fixture
def project(repo):
    run_successfully(repo, "init", "--yes")
    return repo


@pytest.fixture
def conflicted_project(project, upgrade):
    project.write({LOG: project.read(LOG).replace(OLD_RULE, "No tickets or command output")})
    upgrade()
    assert project.run_whydone("update").exit_code == 1
    return project


def test_init_records_installed_skill_text_in_lock(repo):
    run_successfully(repo, "init", "--yes", *ALL_AGENTS)
    locked_files = read_json(repo, LOCK)["files"]
    assert {name: "\n".join(lines) + "\n" for name, lines in locked_files.items()} == {
        name: repo.read(name) for name in snapshot_tree(repo.root) if name.endswith("SKILL.md")
    }


@pytest.mark.parametrize("user_skill_path", [LOG, ".claude/commands/recall.md"])
def test_init_prefixes_skill_names_when_user_skill_has_same_name(repo, user_skill_path):
    repo.write({user_skill_path: "Mine, and it mentions whydone.\n"})
    run_successfully(repo, "init", "--yes", "--force")

    assert repo.read(user_skill_path) == "Mine, and it mentions whydone.\n"
    assert "name: whydone-log\n" in repo.read(".claude/skills/whydone-log/SKILL.md")
    assert "`whydone-recall`" in repo.read("CLAUDE.md")
    assert "Skill(whydone-log)" in read_json(repo, SETTINGS)["permissions"]["allow"]


def test_init_reuses_edited_skill_left_by_uninstall(repo):
    run_successfully(repo, "init")
    repo.write({LOG: repo.read(LOG) + EDIT})
    assert LOG in run_successfully(repo, "uninstall").stdout
    run_successfully(repo, "init")
    assert repo.read(LOG).endswith(EDIT)
    assert sorted(os.listdir(repo.root / ".claude/skills")) == ["log", "recall"]


def test_update_restores_deleted_skill(project):
    tree_before = snapshot_tree(project.root)
    project.write({RECALL: None})
    run_successfully(project, "update")
    assert snapshot_tree(project.root) == tree_before


def test_update_merges_new_template_into_edited_skill(project, upgrade):
    project.write({LOG: project.read(LOG) + EDIT})
    upgrade()

    run_successfully(project, "update")

    assert NEW_RULE in project.read(LOG)
    assert project.read(LOG).endswith(EDIT)
    assert "## The decision journal" in project.read("CLAUDE.md")
    assert read_json(project, LOCK)["version"] == "90.0"
    assert "Nothing to change" in run_successfully(project, "update").stdout


def test_update_fails_and_leaves_skill_unchanged_until_conflict_is_resolved(project, upgrade):
    edited_text = project.read(LOG).replace(OLD_RULE, "No tickets or command output") + EDIT
    project.write({LOG: edited_text})
    upgrade()

    for _ in range(2):
        result = project.run_whydone("update")
        assert result.exit_code == 1
        assert project.read(LOG) == edited_text
        assert f"{LOG}.merge" in result.stderr

    conflict_text = project.read(f"{LOG}.merge")
    project.write({LOG: conflict_text, f"{LOG}.merge": None})
    result = project.run_whydone("update")
    assert result.exit_code == 1
    assert project.read(LOG) == conflict_text
    assert "conflict markers" in result.stderr


def test_update_succeeds_after_conflict_is_resolved(conflicted_project):
    conflicted_project.write(
        {LOG: conflicted_project.read(LOG).replace("No tickets or", "No tickets, traces or"), f"{LOG}.merge": None}
    )
    assert "Nothing to change" in run_successfully(conflicted_project, "update").stdout


def test_update_force_overwrites_conflicted_skill_and_backs_it_up(conflicted_project):
    edited_text = conflicted_project.read(LOG)
    run_successfully(conflicted_project, "update", "--force")

    assert NEW_RULE in conflicted_project.read(LOG)
    assert not (conflicted_project.root / f"{LOG}.merge").exists()
    backup_directory = conflicted_project.root / ".git/whydone/replaced"
    assert [path.read_text() for path in backup_directory.iterdir()] == [edited_text]


def test_uninstall_keeps_and_reports_edited_skill_unless_forced(repo):
    tree_before = snapshot_tree(repo.root)
    run_successfully(repo, "init", "--yes")
    repo.write({LOG: repo.read(LOG) + EDIT})

    assert f"{LOG} has your edits" in run_successfully(repo, "uninstall", "--purge").stdout
    assert repo.read(LOG).endswith(EDIT)
    run_successfully(repo, "uninstall", "--force")
    assert snapshot_tree(repo.root) == tree_before


def test_update_and_uninstall_preserve_user_skills(repo):
    user_files = {".claude/skills/deploy/SKILL.md": "Mine\n", ".claude/skills/log/notes.md": "Mine\n"}
    user_files[".agents/skills/recall/SKILL.md"] = "Mine\n"
    run_successfully(repo, "init", "--yes")
    repo.write(user_files)
    run_successfully(repo, "update")
    run_successfully(repo, "uninstall", "--purge", "--force")
    assert {name: repo.read(name) for name in user_files} == user_files
