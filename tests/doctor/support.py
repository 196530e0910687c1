"""Utilities for the doctor tests, which cause an error, apply the fix that doctor prints, and run doctor again."""

import re

from tests.installer.support import run_shell
from tests.support import run_successfully

CONFIG = ".whydone/config.json"
LAUNCHER = ".git/whydone/whydone.sh"
EXCLUDE = ".git/info/exclude"


def list_diagnostics(repo):
    """Return doctor's failures and warnings, without the warning that every installation without hooks gets."""
    result = repo.run_whydone("doctor", "--json")
    rows = result.json["checks"]
    has_failure = any(row["status"] == "failure" for row in rows)
    assert result.exit_code == int(has_failure)
    assert result.json["ok"] == (not has_failure)
    for row in rows:
        assert bool(row["fix"]) == (row["status"] != "ok"), row
    return [row for row in rows if row["fix"] and "has no hooks" not in row["message"]]


def expect_diagnostic(repo, check_name, expected_message, status="failure"):
    """Assert that doctor reports exactly one diagnostic, which contains `expected_message`. Return its fix."""
    (diagnostic,) = list_diagnostics(repo)
    assert diagnostic["check"] == check_name, diagnostic
    assert diagnostic["status"] == status, diagnostic
    assert expected_message in diagnostic["message"]
    return diagnostic["fix"]


def apply_fix(repo, fix):
    """Run the command that is quoted in `fix`."""
    (command,) = re.findall(r"`((?:whydone|git|rm|chmod) [^`]+)`", fix)
    if command.startswith("whydone"):
        run_successfully(repo, *command.split()[1:])
    else:
        process = run_shell(command, repo.root)
        assert process.returncode == 0, process.stderr


def verify_fix(repo, check_name, expected_message, status="failure"):
    """Assert that doctor reports only this diagnostic, and none after its fix is applied."""
    apply_fix(repo, expect_diagnostic(repo, check_name, expected_message, status))
    remaining_diagnostics = list_diagnostics(repo)
    assert remaining_diagnostics == [], remaining_diagnostics


def replace_text(repo, path, old_text, new_text):
    assert old_text in repo.read(path)
    repo.write({path: repo.read(path).replace(old_text, new_text)})
