"""A repository whose history predates its journal."""

import subprocess

from tests.support import Repo

OLDEST_ID = "20260101-oldest"


def create_old_repository(root):
    """Create 61 commits dated 2020, then a journal. Return the repository and the SHA that wrote `app.py:1`."""
    repo = Repo.create(root)
    first_sha = repo.commit("Start", {"app.py": "ancient = True\n"}, date="2020-01-01T12:00:00Z")
    commit = "commit refs/heads/main\ncommitter Dev <dev@example.com> 1590000000 +0000\ndata 0\n"
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=repo.root, input=f"{commit}from {first_sha}\n{commit * 59}".encode()
    )
    repo.start_journal()
    repo.commit("Start the journal")
    repo.add_entry(OLDEST_ID, files=["app.py"])
    repo.commit("Decide", {"app.py": "ancient = True\n" + "\n" * 9 + "decided = True\n"})
    return repo, first_sha
