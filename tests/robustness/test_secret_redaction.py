"""Secrets are redacted on every write path."""

import sys

from tests.robustness.support import ENTRY_ID, read_journal_files


def test_save_import_and_edit_redact_secret(project, monkeypatch):
    secret = "ghp" + "_" + "a1B2" * 9
    adr = f"# 1. Use a token\n\nDate: 2024-04-01\n\n## Status\n\nAccepted\n\n## Decision\n\nUse {secret}\n"
    project.write({"0001-token.md": adr, "editor.py": f"import sys; open(sys.argv[1], 'a').write('{secret}')"})
    monkeypatch.setenv("EDITOR", f'"{sys.executable}" editor.py')
    for command in (
        ["save", "--task", f"Use {secret}", "--text", secret],
        ["import", "0001-token.md"],
        ["edit", ENTRY_ID],
    ):
        assert "Redacted" in project.run_whydone(*command).stderr
    assert secret[4:].lower() not in str(read_journal_files(project.root)).lower()


def test_save_warning_names_line_and_kind_but_not_value(project):
    text = "Why: The database password is Made-Up-99.\nReproduce with curl -u admin:madeUpPw42"
    stderr = project.run_whydone("save", "--task", "Set API_KEY=madeUp123", "--text", text).stderr
    (path,) = (project.root / ".whydone").glob("*-set-api-key-*.md")
    lines = enumerate(path.read_text().splitlines(), 1)
    line_numbers = [number for number, line in lines if "[REDACTED]" in line]
    locations = "line {} (secret key), line {} (password), line {} (password)".format(*line_numbers)
    assert f"Redacted 3 secrets in {path.name}: {locations}." in stderr
    assert "(not-a-secret)" in stderr
    assert "made" not in (stderr + path.read_text()).lower()


def test_marked_value_survives_save_validate_and_confirm(project):
    marked_text = "DB_PASSWORD=example123 (not-a-secret)"
    result = project.run_whydone("save", "--task", f"Document {marked_text}", "--text", f"Why: We show {marked_text}.")
    assert "Redacted" not in result.stderr
    (path,) = (project.root / ".whydone").glob("*-document-*.md")
    assert "SECRET_FOUND" not in project.run_whydone("validate").stdout
    project.run_whydone("confirm", path.stem)
    assert path.read_text().count(marked_text) == 2
