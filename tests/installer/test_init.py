import json
import sys
import threading

import pytest

from tests.installer.support import (
    ALL_AGENTS,
    ANSWERS,
    LOCK,
    LOG,
    RECALL,
    SETTINGS,
    edit_json,
    get_git_status,
    read_json,
    run_expecting_error,
    snapshot_tree,
)
from tests.support import Repo, run_successfully
from whydone import __version__
from whydone.installer import rendering
from whydone.installer.options import read_questions
from whydone.operations.write_lock import acquire_write_lock
from whydone.project.agents import AGENTS
from whydone.project.discovery import discover_project, find_project
from whydone.project.managed_files import exclude_managed_paths


def test_init_installs_claude_code_and_lists_files_to_commit(repo):
    result = run_successfully(repo, "init", "--yes")

    committed_paths = [LOG, RECALL, ".whydone/.gitignore", ANSWERS, ".whydone/config.json", LOCK, "CLAUDE.md"]
    assert get_git_status(repo).splitlines() == [f"?? {name}" for name in committed_paths]
    assert read_json(repo, ".whydone/config.json") == {"configVersion": 1, "mode": "ask", "storage": "committed"}
    assert list(read_json(repo, SETTINGS)["hooks"]) == [
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
    ]
    assert (repo.root / ".whydone/INDEX.md").exists()
    assert f"git add .whydone {LOG} {RECALL} CLAUDE.md\n" in result.stderr


def test_init_writes_no_machine_paths_to_committed_files(repo, home):
    run_successfully(repo, "init", "--yes", "--mcp", *ALL_AGENTS)
    repo.commit()
    for name in repo.run_git("ls-files").splitlines():
        for machine_path in (str(home), str(repo.root), sys.prefix):
            assert machine_path not in repo.read(name), name


@pytest.mark.parametrize(
    ("flags", "mode", "has_hooks"),
    [
        ([], "ask", False),
        (["--mode", "auto"], "auto", True),
        (["--mode", "manual"], "manual", False),
        (["--mode", "manual", "--yes"], "manual", True),
        (["--yes", "--no-hook"], "ask", False),
        (["--mode", "auto", "--journal-only"], "auto", False),
    ],
)
def test_init_selects_mode_and_hooks_from_flags(repo, flags, mode, has_hooks):
    run_successfully(repo, "init", *flags)
    assert read_json(repo, ".whydone/config.json")["mode"] == mode
    assert (repo.root / SETTINGS).exists() == has_hooks
    assert (repo.root / LOG).exists() == ("--journal-only" not in flags)


def test_init_dry_run_lists_same_changes_as_real_run(repo):
    tree_before = snapshot_tree(repo.root)
    dry_run_output = run_successfully(repo, "init", "--yes", "--mcp", "--dry-run").stdout
    assert snapshot_tree(repo.root) == tree_before
    assert (
        dry_run_output.replace("would create", "created").replace("would update", "updated")
        == run_successfully(repo, "install-claude").stdout
    )


def test_init_is_idempotent_and_removes_duplicate_hooks(repo):
    command = ["init", "--yes", "--mcp", "--git-hook", *ALL_AGENTS]
    run_successfully(repo, *command)
    tree_before = snapshot_tree(repo.root)
    run_successfully(repo, *command)
    assert snapshot_tree(repo.root) == tree_before

    edit_json(repo, SETTINGS, lambda settings: settings["hooks"]["Stop"].extend(settings["hooks"]["Stop"] * 2))
    run_successfully(repo, *command)
    assert snapshot_tree(repo.root) == tree_before


def test_init_extends_journal_only_install_and_never_removes_skills(repo):
    run_successfully(repo, "init", "--journal-only")
    run_successfully(repo, "update")
    assert not (repo.root / ".claude").exists()
    run_successfully(repo, "init", "--yes")
    run_successfully(repo, "init", "--journal-only", "--mode", "auto")
    assert (repo.root / LOG).exists()


@pytest.mark.parametrize("agent_name", AGENTS)
def test_init_writes_files_to_configured_agent_paths(repo, agent_name):
    agent_paths = AGENTS[agent_name].project_paths
    run_successfully(repo, "init", "--yes", "--mcp", "--agent", agent_name)

    assert "name: log" in repo.read(f"{agent_paths.skills}/log/SKILL.md")
    assert "whydone:start" in repo.read(agent_paths.instructions[0])
    assert agent_name in repo.read(agent_paths.hooks)
    assert "whydone" in repo.read(agent_paths.mcp)
    assert read_questions()["agents"]["choices"][AGENTS[agent_name].title] == agent_name


def test_init_adds_agent_and_update_removes_it_when_deleted_from_answers(repo):
    run_successfully(repo, "init", "--yes", "--mcp")
    single_agent_tree = snapshot_tree(repo.root, skip=[".git"])
    run_successfully(repo, "init", "--yes", "--agent", "gemini")
    assert (repo.root / LOG).exists()

    repo.write({ANSWERS: repo.read(ANSWERS).replace(', "gemini"', "")})
    run_successfully(repo, "update")
    assert snapshot_tree(repo.root, skip=[".git"]) == single_agent_tree


def test_init_prints_skill_names_with_agent_invocation_prefix(repo):
    assert "type $log. Later, $recall brings" in run_successfully(repo, "init", "--yes", "--agent", "codex").stderr


def test_init_writes_only_managed_paths_and_leaves_user_paths_unmanaged(repo):
    repo.write({"src/app.py": "", LOG: "Mine\n", "docs/AGENTS.md": "Mine\n"})
    run_successfully(repo, "init", "--yes", "--mcp", *ALL_AGENTS)
    changed_paths = [line[3:] for line in get_git_status(repo).splitlines()]
    assert exclude_managed_paths(discover_project(str(repo.root)), changed_paths) == [
        LOG,
        "docs/AGENTS.md",
        "src/app.py",
    ]


@pytest.mark.parametrize("name", [".claude", "CLAUDE.md/notes"])
def test_init_fails_before_writing_when_path_has_wrong_file_type(repo, name):
    repo.write({name: ""})
    assert "Move it away" in run_expecting_error(repo, "init", "--yes")


@pytest.mark.parametrize(
    ("origin", "expected_source"),
    [("../upstream", "~/upstream"), ("https://dev:pw@git.example.com/w.git", "https://git.example.com/w.git")],
)
def test_init_records_template_source_as_url_or_home_relative_path(
    repo, home, next_template, monkeypatch, origin, expected_source
):
    checkout = Repo.create(home / "whydone")
    checkout.write(
        {name: content for name, (content, _) in snapshot_tree(next_template).items() if content is not None}
    )
    commit = checkout.commit()
    checkout.run_git("remote", "add", "origin", origin)
    monkeypatch.setattr(rendering, "get_template_root", lambda: checkout.root)

    run_successfully(repo, "init")

    assert f'_commit: "{commit}"\n_src_path: "{expected_source}"\n' in repo.read(ANSWERS)
    assert "dev:pw" not in repo.read("CLAUDE.md") + repo.read(".whydone/install.lock")
    assert read_json(repo, ".whydone/install.lock")["version"] == "90.0"


@pytest.mark.parametrize(
    ("source", "expected_command"),
    [
        ("https://git.example.com/w.git", "`pipx install git+https://git.example.com/w.git`"),
        ("git@git.example.com:team/w.git", "`pipx install git+ssh://git@git.example.com/team/w.git`"),
        ("https://git.example.com/w.git; echo x", "`pipx install .` in a clone"),
        ("file:///home/dev/whydone", "`pipx install .` in a clone"),
        ("/home/dev/whydone", "`pipx install .` in a clone"),
    ],
)
def test_init_writes_install_command_and_no_absolute_source_path(repo, monkeypatch, source, expected_command):
    monkeypatch.setattr(rendering, "read_template_origin", lambda _root: {"source": source, "commit": ""})
    run_successfully(repo, "init")
    assert expected_command in repo.read("CLAUDE.md")
    assert "\n".join(read_json(repo, ".whydone/install.lock")["block"]) in repo.read("CLAUDE.md")
    assert "/home/dev" not in repo.read(ANSWERS) + repo.read("CLAUDE.md")


@pytest.mark.parametrize(
    ("install_record", "expected_source"),
    [({"vcs_info": {"vcs": "git"}}, "git+https://git.example.com/w"), ({"archive_info": {}}, "~/build")],
)
def test_init_prefers_installed_git_url_to_build_time_remote(
    repo, home, next_template, tmp_path, monkeypatch, install_record, expected_source
):
    template_root, metadata_directory = tmp_path / "site/whydone/_template", tmp_path / "site/whydone-1.dist-info"
    direct_url = {"url": "https://git.example.com/w"} | install_record
    repo.write({metadata_directory / "direct_url.json": json.dumps(direct_url)})
    template_root.parent.mkdir()
    next_template.copy(template_root)
    repo.write({template_root / "whydone/__init__.py": f'__version__ = "{__version__}"\n'})
    repo.write({template_root / "stamp.json": json.dumps({"commit": "", "source": str(home / "build")})})
    monkeypatch.setattr(rendering, "get_template_root", lambda: template_root)

    run_successfully(repo, "init")
    answers_text = repo.read(ANSWERS)
    assert f'_src_path: "{expected_source}"\n' in answers_text

    repo.write({ANSWERS: answers_text.replace(expected_source, "~/.cache/uv/git-v2/db/764620691bb0eba5")})
    run_successfully(repo, "update")
    assert repo.read(ANSWERS) == answers_text


def test_init_names_command_that_adds_missing_hooks(repo):
    assert "`whydone init --global --yes` adds" in run_successfully(repo, "init", "--global").stderr
    assert "Hooks:" not in run_successfully(repo, "init", "--yes").stderr
    hints = run_successfully(repo, "init", "--agent", "codex").stderr
    assert "none for Codex. `whydone init --yes --agent codex` adds" in hints
    assert "Hooks:" not in run_successfully(repo, "init", "--yes", "--agent", "codex").stderr


def test_init_for_plugin_names_own_agent_in_skills_hint(repo):
    hints = run_successfully(repo, "init", "--journal-only", "--agent", "codex").stderr
    assert "run `whydone init --agent codex`" in hints


def test_init_suggests_import_for_decision_records(repo):
    names = ("docs/adr/0001-use-postgres.md", "DECISIONS.md", "node_modules/x/adr/0001-x.md", "src/decisions/rule.py")
    repo.write(dict.fromkeys(names, "# Text\n"))
    hints = [line for line in run_successfully(repo, "init").stderr.splitlines() if "whydone import" in line]
    assert [hint.split("`")[1] for hint in hints] == ["whydone import DECISIONS.md", "whydone import docs/adr"]


def test_init_prints_nothing_with_quiet_flag(repo):
    result = run_successfully(repo, "init", "--yes", "--quiet")
    assert result.stdout + result.stderr == ""


def test_install_claude_installs_into_repo_path(repo, tmp_path):
    other_repo = Repo.create(tmp_path / "other")
    run_successfully(repo, "install-claude", "--repo-path", other_repo.root)
    assert "whydone" in other_repo.read(".mcp.json")
    assert not (repo.root / ".whydone").exists()
    assert "--repo-path absent" in run_expecting_error(repo, "install-claude", "--repo-path", "absent")


def test_update_waits_for_write_lock(repo):
    run_successfully(repo, "init")
    repo.write({".whydone/.gitignore": None})
    thread = threading.Thread(target=repo.run_whydone, args=["update"])
    with acquire_write_lock(find_project(str(repo.root))):
        repo.write({".whydone/.whydone-save.tmp": ""})
        thread.start()
        thread.join(2)
        assert thread.is_alive()
        assert (repo.root / ".whydone/.whydone-save.tmp").exists()
    thread.join()
    assert repo.read(".whydone/.gitignore")
