import pytest

from tests.index.support import ENTRY_ID, list_databases


@pytest.fixture
def cached_journal(journal):
    journal.add_entry(ENTRY_ID, files=["src/a.py"])
    journal.commit("Retry once", {"src/a.py": "once\n"})
    journal.commit("Retry twice", {"src/a.py": "twice\n"})
    assert journal.run_whydone("recall", "--json").json["results"][0]["drift"]["commits"] == 1
    assert len(list_databases(journal)) == 3
    return journal
