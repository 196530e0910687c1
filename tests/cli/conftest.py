import pytest

from tests.cli.support import HANDWRITTEN_ID, HANDWRITTEN_TEXT, JWT_ID, RETRY_ID, SESSIONS_ID


@pytest.fixture
def searchable_journal(journal):
    """Three committed entries: JWT_ID (superseded), SESSIONS_ID (its successor) and RETRY_ID (status wip)."""
    journal.add_entry(JWT_ID, "## Why / decisions\nA token needs no lookup.\n", tags=["auth"], files=["src/auth.py"])
    body = "## Why / decisions\nA stolen token can't be revoked.\n\n## Follow-ups\n- [x] Ship\n- [ ] Rotate keys\n"
    journal.add_entry(SESSIONS_ID, body, tags=["auth", "web"], files=["src/auth.py"], supersedes=JWT_ID, reviewer="kim")
    journal.add_entry(RETRY_ID, "## Why / decisions\nOnly a 503 is safe.\n", status="wip", files=["pay/charge.py"])
    journal.commit("Log", {"src/auth.py": "auth\n", "pay/charge.py": "pay\n"})
    return journal


@pytest.fixture
def handwritten_journal(journal):
    journal.write({f".whydone/{HANDWRITTEN_ID}.md": HANDWRITTEN_TEXT})
    return journal
