"""The marker block in CLAUDE.md or AGENTS.md."""

import zipfile

import pytest

from tests.installer.support import EDIT, SETTINGS, get_git_status, run_expecting_error, snapshot_tree
from tests.support import Repo, run_successfully

END_MARKER = "<!-- whydone:end -->"


def test_init_creates_no_claude_md_when_only_agents_md_exists(repo):
    repo.write({"AGENTS.md": "# Rules\n"})
    run_successfully(repo, "init", "--agent", "claude", "--agent", "codex")
    assert repo.read("AGENTS.md").count("whydone:start") == 1
    assert not (repo.root / "CLAUDE.md").exists()


def test_installer_preserves_cp1252_and_bom_but_rejects_utf16(repo):
    repo.write({"CLAUDE.md": "Café\n".encode("cp1252"), SETTINGS: "\ufeff{}"})
    run_successfully(repo, "init", "--yes")
    assert (repo.root / "CLAUDE.md").read_bytes().startswith(b"Caf\xe9\n")
    assert repo.read(SETTINGS).startswith("\ufeff{")
    repo.write({"CLAUDE.md": "Rules\n".encode("utf-16")})
    assert "CLAUDE.md:1" in run_expecting_error(repo, "update")


@pytest.mark.parametrize(
    ("markers", "line_number"), [("start", 2), ("end start", 2), ("start start end", 2), ("start end end", 6)]
)
def test_installer_rejects_unbalanced_markers(repo, markers, line_number):
    repo.write({"CLAUDE.md": "".join(f"Mine\n<!-- whydone:{marker} -->\n" for marker in markers.split())})
    for command in (["init", "--yes"], ["uninstall"]):
        assert f"CLAUDE.md:{line_number}" in run_expecting_error(repo, *command)


def test_installer_ignores_markers_in_code_fence(repo):
    example = f"```md\n<!-- whydone:start -->\nLike this.\n{END_MARKER}\n```\n"
    repo.commit(files={"CLAUDE.md": example})
    run_successfully(repo, "init")
    assert repo.read("CLAUDE.md").startswith(example + "\n<!-- whydone:start -->")
    run_successfully(repo, "uninstall", "--purge")
    assert get_git_status(repo) == ""


def test_update_backs_up_text_replaced_inside_block(repo):
    run_successfully(repo, "init", "--yes")
    repo.write({"CLAUDE.md": repo.read("CLAUDE.md").replace("## Decision journal\n", EDIT)})
    assert "replaced" in run_successfully(repo, "update").stdout
    assert EDIT in next((repo.root / ".git/whydone/replaced").iterdir()).read_text()


@pytest.mark.parametrize("command", ["update", "hide", "uninstall"])
def test_purge_archives_backup_of_edited_block(repo, home, command):
    run_successfully(repo, "init")
    repo.write({"CLAUDE.md": repo.read("CLAUDE.md").replace(END_MARKER, f"My rule.\n{END_MARKER}")})
    assert "had edits" in run_successfully(repo, command).stdout
    run_successfully(repo, "uninstall", "--purge")
    with zipfile.ZipFile(next(home.rglob("*.zip"))) as archive:
        assert any(b"My rule." in archive.read(name) for name in archive.namelist())


RULES = "# Rules\n"
IMPORT = "@AGENTS.md\n"
CODEX_FALLBACK = {".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n', "TEAM.md": RULES}


def describe_blocks(repo):
    """Map each file that has a block to "block", "import" or the name of the file that the block refers to."""
    descriptions = {}
    for path in repo.root.glob("*.md"):
        if first_line := path.read_text().partition("<!-- whydone:start -->\n")[2].partition("\n")[0]:
            descriptions[path.name] = {"#": "block", "@": "import"}.get(first_line[0]) or first_line.split("`")[1]
    return descriptions


@pytest.mark.parametrize(
    ("agents", "files", "expected_blocks"),
    [
        ("claude codex", {"CLAUDE.local.md": RULES}, {"AGENTS.md": "block", "CLAUDE.md": "import"}),
        ("claude", {"../CLAUDE.md": RULES, "AGENTS.md": RULES}, {"AGENTS.md": "block", "CLAUDE.md": "import"}),
        ("claude", {"CLAUDE.md": "", "AGENTS.md": RULES}, {"AGENTS.md": "block", "CLAUDE.md": "import"}),
        ("claude codex", {"CLAUDE.md": IMPORT, "AGENTS.md": RULES}, {"AGENTS.md": "block"}),
        (
            "claude codex",
            {"CLAUDE.md": "`@AGENTS.md`", "AGENTS.md": RULES},
            {"AGENTS.md": "block", "CLAUDE.md": "block"},
        ),
        ("claude gemini", {"CLAUDE.md": RULES, "GEMINI.md": "See @./CLAUDE.md\n"}, {"CLAUDE.md": "block"}),
        ("claude opencode", {"CLAUDE.md": RULES}, {"AGENTS.md": "CLAUDE.md", "CLAUDE.md": "block"}),
        ("claude copilot", {"CLAUDE.md": RULES}, {"CLAUDE.md": "block"}),
        ("codex", {"AGENTS.md": RULES, "AGENTS.override.md": RULES}, {"AGENTS.override.md": "block"}),
        ("codex", CODEX_FALLBACK, {"TEAM.md": "block"}),
        ("codex cursor", CODEX_FALLBACK, {"AGENTS.md": "TEAM.md"}),
        ("gemini", {".gemini/settings.json": '{"context": {"fileName": "CONTEXT.md"}}'}, {"CONTEXT.md": "block"}),
    ],
)
def test_init_puts_block_where_each_agent_loads_it(repo, agents, files, expected_blocks):
    repo.commit(files=files)
    tree_before = snapshot_tree(repo.root)
    run_successfully(repo, "init", *(f"--agent={name}" for name in agents.split()))
    assert describe_blocks(repo) == expected_blocks
    assert run_successfully(repo, "update").stdout == "Nothing to change.\n"
    assert "had edits" not in run_successfully(repo, "uninstall", "--purge").stdout
    assert snapshot_tree(repo.root) == tree_before


def test_init_also_writes_agents_md_when_override_file_is_untracked(repo):
    repo.write({"AGENTS.override.md": RULES})
    run_successfully(repo, "init", "--agent", "codex")
    assert describe_blocks(repo) == {"AGENTS.md": "block", "AGENTS.override.md": "block"}


@pytest.mark.parametrize(
    ("files", "created_name"),
    [({"CLAUDE.md": RULES}, "AGENTS.md"), ({"AGENTS.md": RULES, "CLAUDE.local.md": RULES}, "CLAUDE.md")],
)
def test_update_keeps_reference_after_user_adds_rules_to_created_file(repo, files, created_name):
    repo.write(files)
    run_successfully(repo, "init", "--agent", "claude", "--agent", "codex")
    repo.write({created_name: repo.read(created_name) + RULES})
    assert run_successfully(repo, "update").stdout == "Nothing to change.\n"


def test_global_init_refers_opencode_to_user_claude_md(repo, home):
    Repo(home).write({".claude/CLAUDE.md": RULES})
    run_successfully(repo, "init", "--global", "--agent", "opencode")
    assert "read `~/.claude/CLAUDE.md`" in (home / ".config/opencode/AGENTS.md").read_text()
