import pytest

from tests.e2e.clients import Claude
from tests.e2e.scenario import PROJECT_FILES, SCRIPTS_DIRECTORY
from tests.support import Repo


@pytest.fixture
def sample_project(tmp_path):
    """A project with source files and no journal, in a directory whose name needs shell quoting."""
    repo = Repo.create(tmp_path / "the café shop")
    repo.commit("Start", PROJECT_FILES, date="2026-06-01T12:00:00Z")
    return repo


@pytest.fixture
def claude(home, sample_project):
    return Claude(home, sample_project.root, path=[SCRIPTS_DIRECTORY])
