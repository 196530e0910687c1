"""Look at every local and remote-tracking branch."""

from whydone.git.context import GitContext
from whydone.git.runner import split_fields, try_run_git


def list_paths_added_on_branches(git: GitContext, directory: str, since: int) -> list[str]:
    """Return the paths in `directory` that any branch has added from committer time `since` on."""
    options = ("-z", "--format=", "--name-only", "--no-renames", "--no-notes", "--diff-filter=A", "--full-history")
    revision_options = (f"--max-age={max(since, 0)}", "--branches", "--remotes")
    return split_fields(try_run_git(git, "log", *options, *revision_options, "--", directory))
