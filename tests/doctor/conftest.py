import shutil

import pytest

from tests.doctor.support import LAUNCHER
from tests.installer.conftest import cache_rendering  # noqa: F401 (autouse fixture)
from tests.support import run_successfully


@pytest.fixture
def install_without_hooks(repo):
    """An installation with no hooks and no launcher, so that doctor starts no probe."""
    run_successfully(repo, "init")
    repo.write({LAUNCHER: None})
    return repo


@pytest.fixture
def install_with_hooks(repo):
    run_successfully(repo, "init", "--yes")
    return repo


@pytest.fixture
def without_whydone_on_path(tmp_path, monkeypatch):
    bin_directory = tmp_path / "bin"
    bin_directory.mkdir()
    for name in ("git", "sh"):
        (bin_directory / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(bin_directory))
