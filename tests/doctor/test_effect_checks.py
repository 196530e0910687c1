import pytest

from tests.doctor.support import LAUNCHER, expect_diagnostic, list_diagnostics, verify_fix
from tests.installer.artifacts.test_git_hook import install_husky
from tests.installer.support import LOG, create_fake_program, snapshot_tree
from tests.support import run_successfully

HOOK = ".git/hooks/post-commit"


def test_git_hook_check_fails_until_git_runs_reminder(repo):
    run_successfully(repo, "init", "--git-hook")
    (repo.root / HOOK).chmod(0o644)
    verify_fix(repo, "git hook", "not executable")
    repo.write({HOOK: None})
    verify_fix(repo, "git hook", "was deleted", "warning")
    create_fake_program(repo.root / HOOK, 'call_lefthook() { :; }; lefthook run "post-commit"')
    verify_fix(repo, "git hook", "is missing")
    install_husky(repo)
    verify_fix(repo, "git hook", ".husky/post-commit is missing")
    assert "whydone" not in repo.read(HOOK)


def test_git_hook_check_warns_when_hooks_directory_becomes_shared(repo, home):
    run_successfully(repo, "init", "--git-hook")
    repo.run_git("config", "--global", "core.hooksPath", "~/hooks")
    assert "Add `whydone hook commit`" in expect_diagnostic(repo, "git hook", "does not run", "warning")
    create_fake_program(home / "hooks/post-commit", "whydone hook commit")
    assert list_diagnostics(repo) == []


def test_init_prefixes_skill_that_git_would_ignore(repo):
    repo.commit(files={".gitignore": "[Ll]og/\n"})
    run_successfully(repo, "init")
    repo.commit()
    assert ".claude/skills/whydone-log/SKILL.md" in repo.run_git("ls-files")
    assert list_diagnostics(repo) == []


@pytest.mark.parametrize("pattern", ["log/", "*log/"])
def test_skill_check_warns_about_ignored_skill(install_without_hooks, pattern):
    install_without_hooks.write({".gitignore": pattern})
    verify_fix(install_without_hooks, "skills shared", LOG, "warning")


def test_publish_keeps_skill_names(repo):
    run_successfully(repo, "init", "--local")
    run_successfully(repo, "publish")
    assert (repo.root / LOG).exists()


def test_instruction_check_fails_when_local_file_hides_block(repo):
    run_successfully(repo, "init", "--agent", "claude", "--agent", "codex")
    repo.write({"CLAUDE.local.md": "My notes.\n", LAUNCHER: None})
    verify_fix(repo, "instructions", "CLAUDE.md is missing")
    assert "\n@AGENTS.md\n" in repo.read("CLAUDE.md")


def test_instruction_check_fails_when_codex_truncates_block(repo):
    repo.write({"AGENTS.md": "A rule.\n" * 5000})
    run_successfully(repo, "init", "--agent", "codex")
    fix = expect_diagnostic(repo, "instructions loaded", "first 32,768 bytes")
    repo.write({".codex/config.toml": fix.split("`")[1]})
    assert list_diagnostics(repo) == []


def test_instruction_check_fails_when_configured_name_is_outside_project(repo):
    repo.write({".gemini/settings.json": '{"context": {"fileName": ["../rules.md", "run.sh"]}}'})
    run_successfully(repo, "init", "--agent", "gemini")
    assert expect_diagnostic(repo, "instructions loaded", "context.fileName") == "Add GEMINI.md to it."


def test_global_install_follows_gemini_home(install_without_hooks, home, tmp_path, monkeypatch):
    repo, gemini_home = install_without_hooks, tmp_path / "gemini"
    gemini_home.mkdir()
    monkeypatch.setenv("GEMINI_CLI_HOME", str(gemini_home))
    run_successfully(repo, "init", "--global", "--yes", "--agent", "gemini")
    assert {".gemini/GEMINI.md", ".gemini/settings.json", ".agents/skills/log/SKILL.md"} <= set(
        snapshot_tree(gemini_home)
    )
    assert not (home / ".gemini").exists()
    (gemini_home / ".agents/skills/log/SKILL.md").unlink()
    verify_fix(repo, "global skills", "is missing")
    run_successfully(repo, "uninstall", "--global", "--purge")
    assert list(gemini_home.iterdir()) == []
