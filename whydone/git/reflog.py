"""Tell the commits made in this checkout from those that were fetched."""

from whydone.git.context import GitContext
from whydone.git.runner import run_git

_MAX_REFLOG_LENGTH = 1000
_COMMITTING_ACTIONS = ("commit", "cherry-pick", "revert", "am")
_JJ_ACTION = "export from jj"


def read_local_commit_times(git: GitContext) -> dict[str, int] | None:
    """Map each commit made in this checkout to its reflog time; a rebased commit keeps it. None without a reflog."""
    format_options = ("--date=unix", "--no-notes", "--format=%H%x00%gd%x00%gs%x00%ge%x00%ce%x00%at %s")
    output = run_git(git, "log", "--walk-reflogs", f"--max-count={_MAX_REFLOG_LENGTH}", *format_options, "HEAD", "--")
    times_by_sha: dict[str, int] = {}
    times_by_identity: dict[str, int] = {}
    for line in reversed(output.split("\n")[:-1]):
        sha, selector, message, reflog_email, committer_email, identity = line.split("\0")
        action, reflog_time = message.partition(":")[0], int(selector.rpartition("{")[2][:-1])
        if action == _JJ_ACTION:
            # jj logs a commit and a checkout alike, so only the committer tells them apart.
            if reflog_email == committer_email:
                times_by_sha.setdefault(sha, reflog_time)
        elif action.partition(" ")[0] in _COMMITTING_ACTIONS:
            times_by_sha[sha] = times_by_identity[identity] = reflog_time
        elif action.endswith(")") and not action.endswith("(start)") and identity in times_by_identity:
            times_by_sha[sha] = times_by_identity[identity]
    return times_by_sha if output else None
