import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Repo, run_whydone

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# For the few tests that install packages, and so need this machine's index and certificates.
REAL_ENVIRONMENT = dict(os.environ)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has its own home, a scrubbed environment, and a working directory outside the checkout."""
    home = tmp_path_factory.mktemp("home")
    for name in set(os.environ) - {"PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    (home / "tmp").mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n"
    )
    environment = {
        "HOME": home,
        "USERPROFILE": home,
        "TMPDIR": home / "tmp",
        "CLAUDE_CONFIG_DIR": home / ".claude",
        "XDG_CONFIG_HOME": home / ".config",
        "XDG_STATE_HOME": home / ".local/state",
        "XDG_DATA_HOME": home / ".local/share",
        "XDG_CACHE_HOME": home / ".cache",
        "GIT_CONFIG_NOSYSTEM": "1",
        "LANG": "C.UTF-8",
        "TERM": "xterm",
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(home / "tmp")
    return home


@pytest.fixture
def whydone():
    """The real command, run in this process: `whydone("recall", "auth", cwd=repo.root, stdin="")`."""
    return run_whydone


@pytest.fixture
def repo(tmp_path):
    """A git repository with one commit and no journal."""
    repo = Repo.create(tmp_path / "project")
    repo.commit("Start", {"README.md": "# A project\n"})
    return repo


@pytest.fixture
def journal(repo):
    """The same with an empty, committed journal in auto mode, made without the slower installer."""
    repo.start_journal()
    repo.commit("Start the journal")
    return repo
