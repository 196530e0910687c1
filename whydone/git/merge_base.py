"""Find where a branch diverged from its base, or the fetch command that a clone needs first."""

lazy import shlex

from whydone.errors import GitError, UsageError, WhydoneError
from whydone.git.commits import try_resolve_commit
from whydone.git.context import GitContext
from whydone.git.repository import Repository
from whydone.git.runner import run_git, try_run_git

_ACTIONS_HINT = "In GitHub Actions, check out with `fetch-depth: 0`."
UNSHALLOW_HINT = f"Run `git fetch --unshallow`. {_ACTIONS_HINT}"
_DEFAULT_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


def find_merge_base(repository: Repository, base: str) -> tuple[str, str]:
    """Return the ref that `base` resolved to (the main branch if it is empty), and its merge base with HEAD."""
    git = GitContext(repository.root)
    if not try_resolve_commit(git, "HEAD"):
        raise GitError("This branch has no commits yet, so there is nothing to check.")
    # CI checkouts have remote-tracking branches, but no local ones.
    for ref in (base, f"origin/{base}") if base else _DEFAULT_BASES:
        try:
            if sha := try_resolve_commit(git, ref):
                break
        except GitError:  # git exits 128 for some invalid refs, such as @{upstream} without one
            continue
    else:
        raise _build_missing_base_error(git, base, is_shallow=bool(repository.shallow_boundary))
    if merge_base := run_git(git, "merge-base", sha, "HEAD", allowed_exit_codes=(0, 1)).strip():
        return ref, merge_base
    if repository.shallow_boundary:
        raise GitError(f"This shallow clone does not contain the merge base with {ref}.", hint=UNSHALLOW_HINT)
    raise GitError(f"{ref} shares no history with this branch.", hint="Pass another ref with --base.")


def _build_missing_base_error(git: GitContext, base: str, *, is_shallow: bool) -> WhydoneError:
    remotes = run_git(git, "remote").split()
    if not remotes:
        message = f"Unknown revision {base!r}." if base else "There is no main or master to compare with."
        return UsageError(message, hint="Pass a branch or commit with --base.")
    remote = next((name for name in remotes if base.startswith(name + "/")), "")
    branch = base.removeprefix(remote + "/") or "main"
    remote = remote or ("origin" if "origin" in remotes else remotes[0])
    fetch_command = ["git", "fetch", *(["--unshallow"] if is_shallow else []), remote]
    if len(base) >= 40 and not base.strip("0123456789abcdef"):
        fetch_command.append(base)
    elif try_run_git(git, "check-ref-format", f"refs/heads/{branch}") is not None:
        fetch_command.append(f"+{branch}:refs/remotes/{remote}/{branch}")  # or a single-branch clone keeps no ref
    message = f"{base} is not in this clone." if base else "This clone has no main or master to compare with."
    hint = f"Run `{shlex.join(fetch_command)}`, or pass another ref with --base."
    return GitError(message, hint=f"{hint} {_ACTIONS_HINT}" if is_shallow else hint)
