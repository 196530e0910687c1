from tests.doctor.support import CONFIG, verify_fix
from tests.installer.support import ALL_AGENTS, EDIT, LOG, SETTINGS, edit_json, snapshot_tree
from tests.support import run_successfully


def test_doctor_passes_and_writes_nothing_on_full_installation(repo, home):
    run_successfully(repo, "init", "--yes", "--mcp", "--git-hook", *ALL_AGENTS)
    repo.write({LOG: repo.read(LOG) + EDIT})
    edit_json(repo, CONFIG, lambda config: config.update(mode="manual"))
    edit_json(repo, SETTINGS, lambda settings: settings["hooks"]["Stop"][0]["hooks"][0].update(timeout=60))
    project_before, home_before = snapshot_tree(repo.root), snapshot_tree(home)

    result = run_successfully(repo, "doctor")

    assert result.stderr.strip() == "0 failures, 0 warnings."
    assert result.stdout.count(" runs.") == 6
    assert result.stdout.count(" responds") == 5
    assert "Codex skips the hooks in silence" in result.stdout
    assert snapshot_tree(repo.root) == project_before
    assert snapshot_tree(home) == home_before


def test_doctor_prints_fix_below_diagnostic(install_without_hooks):
    repo = install_without_hooks
    run_successfully(repo, "init", "--yes")
    repo.write({LOG: None})
    result = repo.run_whydone("doctor", "--quiet")
    assert [" ".join(line.split()) for line in result.stdout.splitlines()] == [
        f"FAIL skills {LOG} is missing.",
        "Fix: Run `whydone update`.",
    ]
    assert result.exit_code == 1
    assert result.stderr == ""


def test_doctor_checks_global_installation(install_without_hooks, home):
    repo = install_without_hooks
    run_successfully(repo, "init", "--global")
    repo.write({home / LOG: None})
    verify_fix(repo, "global skills", f"~/{LOG} is missing")
