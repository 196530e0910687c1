import os
import stat
from pathlib import Path

from tests.support import posix_only, spawn_whydone


def get_page_path(result):
    assert result.exit_code == 0, result.stderr
    return Path(result.stdout.strip())


@posix_only
def test_browse_opens_page_in_configured_browser(journal, tmp_path, monkeypatch):
    journal.add_entry("20260101-cookie-sessions")
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\nprintf %s "$1" > "$0.url"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))

    result = spawn_whydone("browse", cwd=journal.root)  # Python reads BROWSER once per process

    assert (tmp_path / "browser.url").read_text() == get_page_path(result).as_uri()
    assert "Cookie sessions" in get_page_path(result).read_text(encoding="utf-8")
    assert result.stderr == ""


def test_browse_leaves_git_status_clean_without_gitignore(repo):
    repo.add_entry("20260101-cookie-sessions")
    repo.commit()
    assert get_page_path(repo.run_whydone("browse", "--no-open")).is_file()
    assert repo.run_git("status", "--porcelain") == ""


@posix_only
def test_browse_restricts_page_permissions_to_owner(journal):
    page_path = get_page_path(journal.run_whydone("browse", "--no-open"))
    assert stat.S_IMODE(page_path.stat().st_mode) == 0o600
    page_path.chmod(0o644)
    journal.run_whydone("browse", "--no-open")
    assert stat.S_IMODE(page_path.stat().st_mode) == 0o600


@posix_only
def test_browse_rejects_symlinked_cache_directory(journal, tmp_path):
    (tmp_path / "symlink-target").mkdir()
    (journal.root / ".whydone/.cache").symlink_to(tmp_path / "symlink-target")
    result = journal.run_whydone("browse", "--no-open")
    assert result.exit_code == 1
    assert "is a symbolic link" in result.stderr
    assert os.listdir(tmp_path / "symlink-target") == []


def test_browse_reports_unparsable_entry_and_renders_others(journal):
    journal.add_entry("20260101-cookie-sessions")
    journal.write({".whydone/20260102-broken.md": b"\xff\xfe"})
    result = journal.run_whydone("browse", "--no-open")
    assert "20260102-broken.md" in result.stderr
    assert "Cookie sessions" in get_page_path(result).read_text(encoding="utf-8")


def test_browse_writes_nothing_on_dry_run(journal):
    assert "Would write 0 entries" in journal.run_whydone("browse", "--dry-run").stdout
    assert list(journal.root.rglob("*.html")) == []
