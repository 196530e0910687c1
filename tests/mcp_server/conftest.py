import pytest

from tests.mcp_server.support import connect_client
from whydone.mcp_server.tools import create_server


@pytest.fixture
def client(journal, monkeypatch):
    monkeypatch.chdir(journal.root)
    with connect_client(create_server()) as client:
        yield client
