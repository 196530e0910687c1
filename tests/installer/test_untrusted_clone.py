"""install.lock, answers.yml and symlinks are part of a clone, so the installer treats them as untrusted input."""

import json

import pytest

from tests.installer.support import (
    ANSWERS,
    LOCK,
    LOG,
    SETTINGS,
    edit_json,
    run_expecting_error,
    snapshot_tree,
)
from tests.support import run_successfully

COMMANDS = [["init", "--yes"], ["update", "--force"], ["hide"], ["publish"], ["uninstall", "--purge", "--force"]]


def test_installer_ignores_unmanaged_paths_in_lock(repo, tmp_path):
    outside_path = tmp_path / "outside.md"
    unmanaged_paths = [
        "README.md",
        "../outside.md",
        str(outside_path),
        ".git/info/mine",
        ".claude/skills/deploy/SKILL.md",
    ]
    text = "generator: whydone\n"
    repo.write(dict.fromkeys(unmanaged_paths, text))
    run_successfully(repo, "init")

    for command in COMMANDS:
        edit_json(repo, LOCK, lambda lock: lock["files"].update({name: text.splitlines() for name in unmanaged_paths}))
        run_successfully(repo, *command)
        assert [repo.read(name) for name in unmanaged_paths] == [text] * len(unmanaged_paths)


def test_installer_ignores_forged_skill_text_in_lock(repo):
    run_successfully(repo, "init")
    repo.write({LOG: "Mine\n", ".claude/skills/recall/SKILL.md": None})
    forged_files = {LOG: ["Mine"], ".claude/skills/recall/SKILL.md": ["Planted"]}
    for command in COMMANDS:
        edit_json(repo, LOCK, lambda lock: lock["files"].update(forged_files))
        run_successfully(repo, *command)
        assert repo.read(LOG) == "Mine\n"
        assert b"Planted" not in b"".join(path.read_bytes() for path in repo.root.glob(".claude/skills/*/*"))


@pytest.mark.parametrize(
    "answer_line",
    [
        'skill_prefix: "../../../"',
        'agents: ["../../etc"]',
        "agents: [[]]",
        "mcp: maybe",
        'language: "{{ 7 * 7 }}"',
        '_src_path: "a\\nb"',
        "mode: !!python/name:os.getcwd",
    ],
)
def test_invalid_answers_fail_update_but_not_uninstall(repo, answer_line):
    tree_before = snapshot_tree(repo.root)
    run_successfully(repo, "init")
    repo.write({ANSWERS: f"{repo.read(ANSWERS)}{answer_line}\n"})
    assert ANSWERS in run_expecting_error(repo, "update")
    run_successfully(repo, "uninstall", "--purge")
    assert snapshot_tree(repo.root) == tree_before


def test_update_ignores_recorded_template_source(repo, tmp_path):
    untrusted_template = tmp_path / "template"
    repo.write({untrusted_template / "copier.yml": "_tasks: [touch ran]\n", untrusted_template / "planted.txt": ""})
    run_successfully(repo, "init")
    repo.write(
        {ANSWERS: f"{repo.read(ANSWERS)}_src_path: {json.dumps(str(untrusted_template))}\n_tasks: [touch ran]\n"}
    )
    run_successfully(repo, "update")
    assert not {"ran", "planted.txt"} & set(snapshot_tree(repo.root))
    assert str(untrusted_template) in repo.read(ANSWERS)


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("CLAUDE.md", "../outside/notes.md"),
        ("CLAUDE.md", ".git/config"),
        (".claude", "../outside"),
        (SETTINGS, "../../outside/settings.json"),
        (".whydone", "../outside"),
        (".whydone", "src"),
        (".whydone/config.json", "../package.json"),
        (LOCK, "../README.md"),
    ],
)
def test_installer_modifies_nothing_through_symlink_to_unmanaged_path(repo, tmp_path, link, target):
    repo.write(
        {"../outside/notes.md": "Mine\n", "../outside/settings.json": "{}", "src/a.py": "", "package.json": "{}"}
    )
    (repo.root / link).parent.mkdir(exist_ok=True)
    (repo.root / link).symlink_to(target)

    def snapshot_link_targets():
        return (
            snapshot_tree(tmp_path / "outside"),
            snapshot_tree(repo.root / "src"),
            repo.read("package.json"),
            repo.read(".git/config"),
        )

    snapshot_before = snapshot_link_targets()
    assert "link" in run_expecting_error(repo, "init", "--yes", "--force")
    repo.run_whydone("uninstall", "--purge", "--force")
    assert snapshot_link_targets() == snapshot_before
