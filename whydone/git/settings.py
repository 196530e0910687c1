"""Read git's version and the repository's configuration."""

from whydone.git.context import GitContext
from whydone.git.runner import run_git, try_run_git


def get_git_version(git: GitContext) -> str:
    return run_git(git, "--version").strip()


def verify_repository(git: GitContext) -> None:
    """Raise GitError with git's own reason if it rejects the repository."""
    run_git(git, "rev-parse", "--git-dir")


def get_current_branch(git: GitContext) -> str:
    """Return "" for a detached HEAD."""
    return (try_run_git(git, "symbolic-ref", "--quiet", "--short", "HEAD") or "").strip()


def get_hooks_directory(git: GitContext) -> str:
    """Return the path, absolute or relative to `git.root`, that `core.hooksPath` resolves to."""
    return run_git(git, "rev-parse", "--git-path", "hooks").rstrip("\n")


def get_remote_url(git: GitContext, remote: str = "origin") -> str:
    return (try_run_git(git, "config", "--get", f"remote.{remote}.url") or "").strip()
