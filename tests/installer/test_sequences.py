"""Random sequences of installer commands and user edits, run on randomly generated projects."""

import os
import random

import pytest

from tests.installer.support import SETTINGS, create_fake_program, get_git_status, snapshot_tree
from tests.support import Repo, run_successfully
from whydone.project.agents import AGENTS

SEED_COUNT = int(os.environ.get("INSTALL_SEEDS", 48))
USER_HOOK_SETTINGS = '{\n  "hooks": {\n    "Stop": [{"hooks": [{"type": "command", "command": "MINE"}]}]\n  }\n}\n'
USER_MCP_SETTINGS = '{\n  "mcpServers": {\n    "MINE": {"command": "x"}\n  }\n}\n'
INSTRUCTION_TEXTS = ["# Rules\n\nMINE\n", "MINE\n\n\n", ""]
USER_FILES = {
    "CLAUDE.md": INSTRUCTION_TEXTS,
    "AGENTS.md": INSTRUCTION_TEXTS,
    "GEMINI.md": INSTRUCTION_TEXTS,
    ".claude/settings.local.json": [
        USER_HOOK_SETTINGS,
        '{"permissions": {"allow": ["MINE"]}, "hooks": {}}\n',
        "{}\n",
        "",
    ],
    ".claude/skills/log/SKILL.md": ["MINE\n"],
    ".agents/skills/deploy/SKILL.md": ["MINE\n"],
    ".mcp.json": [USER_MCP_SETTINGS, '{\n  "mcpServers": {\n  }\n}\n'],
    ".codex/hooks.json": [USER_HOOK_SETTINGS],
    ".codex/config.toml": ['# MINE\nmodel = "x"\n\n[mcp_servers.MINE]\n  command = "x" # why\n'],
    ".gemini/settings.json": ['{\n  // MINE\n  "theme": "MINE" /* MINE */\n}\n', USER_MCP_SETTINGS],
    ".cursor/hooks.json": ['{"version": 1, "hooks": {"stop": [{"command": "MINE"}]}}\n', '{"version": 1}\n'],
    "opencode.json": ['{\n  "model": "MINE", // MINE\n}\n'],
}


def create_random_project(rng, directory):
    root = directory / rng.choice(["plain", "Zoë's project"])
    project_type = rng.choice(["git", "git", "git", "worktree", "no git"])
    if project_type == "no git":
        root.mkdir()
        project = Repo(root.resolve())
    else:
        project = Repo.create(root)
    for name, texts in USER_FILES.items():
        if rng.random() < 0.35:
            text = rng.choice(texts)
            for old_text, new_text in (("  ", "\t"), ("\n", "\r\n")):
                text = text.replace(old_text, new_text) if rng.random() < 0.3 else text
            project.write({name: text.rstrip() if rng.random() < 0.3 else text})
            (root / name).chmod(rng.choice([0o644, 0o600]))
    if (root / "AGENTS.md").exists() and not (root / "CLAUDE.md").exists() and rng.random() < 0.5:
        (root / "CLAUDE.md").symlink_to("AGENTS.md")
    if project_type == "worktree" or (project_type == "git" and rng.random() < 0.6):
        project.commit()
    if project_type != "no git" and rng.random() < 0.3:
        create_fake_program(root / ".git/hooks/post-commit", "echo MINE")
    if rng.random() < 0.3:
        (root / rng.choice([".claude/skills", ".cursor", ".github"])).mkdir(parents=True, exist_ok=True)
    if project_type == "worktree":
        project.run_git("worktree", "add", "--quiet", directory / "linked")
        project = Repo((directory / "linked").resolve())
    return project, project_type != "no git"


def generate_command(rng, agent_flags):
    name = rng.choice(["init", "init", "update", "hide", "publish", "uninstall"])
    return generate_init_command(rng, agent_flags) if name == "init" else [name]


def generate_init_command(rng, agent_flags):
    flag_probabilities = {
        "--yes": 0.8,
        "--mcp": 0.4,
        "--local": 0.25,
        "--git-hook": 0.2,
        "--journal-only": 0.1,
        "--force": 0.1,
    }
    return [
        "init",
        *(flag for flag, probability in flag_probabilities.items() if rng.random() < probability),
        *agent_flags,
    ]


def list_git_changes(project):
    """Return the lines of `git status` without the per-machine settings file, which a shared install also excludes."""
    return [line for line in get_git_status(project).splitlines() if line != f"?? {SETTINGS}"]


def count_user_markers(directory):
    """Return the number of occurrences of "MINE", which marks user content, in each file below `directory`."""
    files = snapshot_tree(directory, skip=["replaced"]).items()
    return {
        name: content.count(b"MINE")
        for name, (content, _) in files
        if isinstance(content, bytes) and b"MINE" in content
    }


def list_allowed_errors(command, has_git, is_installed):
    """Return substrings of the errors that `command` may report in this state. Any other error fails the test."""
    allowed_errors = []
    if "--git-hook" in command and not has_git:
        allowed_errors += ["--git-hook needs a git repository"]
    if has_git and (command == ["hide"] or "--local" in command or (command[0] == "init" and is_installed)):
        allowed_errors += ["private mode changes no tracked file", "A private journal is shared by all worktrees"]
    if command[0] != "init" and not is_installed:
        allowed_errors += ["There is no journal here", "There is nothing to update"]
    return allowed_errors


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_installer_preserves_user_files_in_random_command_sequence(tmp_path, upgrade, seed):
    rng = random.Random(seed)
    project, has_git = create_random_project(rng, tmp_path)
    agent_flags = [f"--agent={name}" for name in rng.sample(list(AGENTS), rng.choice([1, 2, 6]))]
    original_tree, marker_counts = snapshot_tree(tmp_path), count_user_markers(tmp_path)
    original_git_changes = has_git and list_git_changes(project)
    edited_skills, is_installed = set(), False

    for command in [generate_init_command(rng, agent_flags), *(generate_command(rng, agent_flags) for _ in range(4))]:
        tree_before = snapshot_tree(tmp_path)
        result = project.run_whydone(*command)
        tree_after = snapshot_tree(tmp_path)
        if result.exit_code != 0:
            allowed_errors = list_allowed_errors(command, has_git, is_installed)
            assert any(message in result.stderr for message in allowed_errors), (command, result.stderr)
            assert tree_after == tree_before, (command, result.stderr)
        elif command[0] in ("init", "uninstall"):
            is_installed = command[0] == "init"
        if command == ["publish"] and result.exit_code == 0 and not (project.root / ".whydone").exists():
            project = Repo(next(tmp_path.glob("*/.whydone")).parent)  # The journal is in the main worktree.
        assert project.run_whydone(*command).exit_code == result.exit_code
        assert snapshot_tree(tmp_path) == tree_after, f"{command} is not idempotent"
        assert count_user_markers(tmp_path) == marker_counts, command
        if has_git and result.exit_code == 0 and (command == ["hide"] or "--local" in command) and not edited_skills:
            git_changes = list_git_changes(project)
            assert set(git_changes) <= set(original_git_changes), command
            # Private mode hides an untracked settings file to which it has added.
            assert all(line.startswith("?? ") for line in set(original_git_changes) - set(git_changes)), command
        if "--force" not in command:
            assert all("Edited." in path.read_text() for path in edited_skills), command
        elif result.exit_code == 0:
            edited_skills = {path for path in edited_skills if "Edited." in path.read_text()}

        skills = [path for path in sorted(tmp_path.glob("*/.*/skills/*log/SKILL.md")) if "whydone" in path.read_text()]
        if skills and rng.random() < 0.25:
            edited_skills.add(skill := rng.choice(skills))
            skill.write_text(skill.read_text() + "Edited.\n")
        if rng.random() < 0.25:
            upgrade()

    run_successfully(project, "uninstall", "--purge", *(["--force"] if edited_skills else []))
    assert snapshot_tree(tmp_path) == original_tree


@pytest.mark.parametrize("seed", range(SEED_COUNT // 4))
def test_uninstall_leaves_only_user_content_added_after_init(tmp_path, seed):
    rng = random.Random(seed)
    project, _ = create_random_project(rng, tmp_path)
    original_tree = snapshot_tree(tmp_path)
    run_successfully(project, "init", "--yes", "--mcp", *(f"--agent={name}" for name in AGENTS))
    for name in rng.sample([name for name in USER_FILES if (project.root / name).is_file() and "SKILL" not in name], 4):
        text = project.read(name)
        project.write({name: text.replace('"', '"MINE": 1, "', 1) if name.endswith(".json") else f"{text}\n[MINE]\n"})
    marker_counts = count_user_markers(tmp_path)

    for command in (["update"], ["uninstall", "--purge"]):
        run_successfully(project, *command)
        assert count_user_markers(tmp_path) == marker_counts, command
    remaining_paths = snapshot_tree(tmp_path).items()
    assert not [
        name for name, (content, _) in remaining_paths if "whydone" in f"{name} {content}" and name not in original_tree
    ]
