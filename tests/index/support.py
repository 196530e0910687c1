"""Utilities that compare results with and without the cache."""

import os
from unittest import mock

from whydone.index import database

READ_COMMANDS = (
    ["recall", "--all", "--json"],
    ["recall", "retry token", "sha", "--files", "src/a.py,src/d.py", "--tags", "queue", "--all", "--json"],
    ["validate", "--json"],
    ["index", "--check", "--json"],
)
ENTRY_ID = "20240301-retry-once"


def run_read_commands(repo):
    return [repo.run_whydone(*command) for command in READ_COMMANDS]


def run_read_commands_without_cache(repo):
    with mock.patch.object(database, "ensure_cache_directory", side_effect=PermissionError):
        return run_read_commands(repo)


def list_databases(repo):
    return sorted((repo.root / ".whydone/.cache").glob("*.sqlite"))


def overwrite_preserving_mtime(path, content):
    """Write `content` to `path` and restore its mtime, as some editors, `rsync` and disk errors do."""
    stat_result = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(stat_result.st_atime_ns, stat_result.st_mtime_ns))
