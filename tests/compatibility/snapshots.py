"""Snapshots of a project: `{relative path: {"mode": "644", "lines": [...]}}`, where a directory has no `lines`."""

import os
import stat

# Git's own data is not part of a snapshot. These are the paths in .git that whydone writes.
GIT_PATHS = (".git/hooks", ".git/info", ".git/whydone")
COMMIT_DATE = "2026-06-01T12:00:00Z"


def read_snapshot(root):
    snapshot = {}
    for path in sorted(root.rglob("*")):
        relative_path = path.relative_to(root)
        if relative_path.parts[0] == ".git" and not any(map(relative_path.is_relative_to, GIT_PATHS)):
            continue
        content = {} if path.is_dir() else {"lines": path.read_bytes().decode(errors="surrogateescape").split("\n")}
        snapshot[relative_path.as_posix()] = {"mode": f"{stat.S_IMODE(path.lstat().st_mode):o}", **content}
    return snapshot


def write_snapshot(root, snapshot):
    for relative_path, node in snapshot.items():
        path = root / relative_path
        if "lines" in node:
            path.write_bytes("\n".join(node["lines"]).encode())
        else:
            path.mkdir(exist_ok=True)
        path.chmod(int(node["mode"], 8))


def commit_paths(repo, message, paths):
    """Commit `paths` with a fixed date, so that the SHA is reproducible, and return the SHA."""
    repo.run_git("add", "--", *paths)
    dates = {"GIT_AUTHOR_DATE": COMMIT_DATE, "GIT_COMMITTER_DATE": COMMIT_DATE}
    repo.run_git("-c", f"core.hooksPath={os.devnull}", "commit", "--quiet", "-m", message, env=dates)
    return repo.run_git("rev-parse", "HEAD")
