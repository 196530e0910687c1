import pytest

from tests.hooks.support import ENTRY_BODY, ENTRY_ID, SOURCE


@pytest.fixture
def populated_journal(journal):
    """A journal with one entry about src/pay.py and six unrelated entries."""
    journal.add_entry(ENTRY_ID, ENTRY_BODY, files=["src/pay.py"])
    for day, topic in enumerate(("fonts", "locales", "backups", "routing", "avatars", "sitemaps"), 10):
        journal.add_entry(f"202606{day}-{topic}", files=[f"{topic}.py"])
    journal.write({"src/pay.py": "RETRY_ON = [503]\n"})
    journal.start_journal(staleAfterDays=99999)
    return journal


@pytest.fixture
def workspace(tmp_path):
    """A directory with two files for tool calls to access."""
    (tmp_path / "src").mkdir()
    (tmp_path / "src/auth.py").write_text(SOURCE)
    (tmp_path / "my notes.md").write_text("Notes\n")
    return tmp_path
