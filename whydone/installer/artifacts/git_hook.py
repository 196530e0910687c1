"""The post-commit hook, which reminds the user to log."""

import os
import re
from pathlib import Path

from whydone.errors import WhydoneError
from whydone.git.context import GitContext
from whydone.git.settings import get_hooks_directory
from whydone.installer.editors.block_editor import SHELL, has_start_marker, remove_block, set_block
from whydone.installer.git_exclude import check_modifiable
from whydone.installer.options import InstallOptions
from whydone.installer.plan import Plan, Stage
from whydone.installer.rendering import render_text
from whydone.installer.target import InstallTarget

_SHEBANG = "#!/bin/sh\n"
_SHELL_SHEBANG_PATTERN = re.compile(r"#!.*\b(sh|bash|dash|ksh|zsh)\b")
_EXECUTABLE_MODE = 0o755
_USER_HOOK_FILE_NAME = "post-commit.before-whydone"


def get_post_commit_path(target: InstallTarget) -> Path:
    if not target.repository:
        raise WhydoneError("--git-hook needs a git repository.", hint="Run `git init` first, or omit --git-hook.")
    hooks_directory = get_hooks_directory(GitContext(target.repository.root))
    return Path(target.repository.root, hooks_directory).resolve() / "post-commit"


def plan_git_hook(plan: Plan, options: InstallOptions) -> None:
    if not (options.add_git_hook or plan.machine_lock.has_git_hook):
        return
    target = plan.target
    path = get_post_commit_path(target)
    current_text = plan.read_text(path)
    if options.add_git_hook and path.parent.exists() and not path.parent.is_dir():
        raise WhydoneError(
            f"core.hooksPath is {path.parent}, which is not a directory, so git runs no hooks.",
            hint="Unset it, or omit --git-hook.",
        )
    if not options.add_git_hook and not has_start_marker(current_text):
        return  # the user removed the block
    if not check_modifiable(plan, options.answers, path, error_hint="Omit --git-hook." if options.add_git_hook else ""):
        remove_git_hook(plan)
        return
    assert target.repository
    plan.machine_lock.has_git_hook = True
    plan.managed_paths.append(path)
    # The block goes first in a shell script, which may end in `exit` or `exec`. Any other hook is renamed and chained.
    is_editable = (
        not path.is_symlink() and os.access(path, os.X_OK) and _SHELL_SHEBANG_PATTERN.match(current_text or "")
    )
    must_rename = os.path.lexists(path) and not is_editable and not has_start_marker(current_text)
    user_hook_path = path.with_name(_USER_HOOK_FILE_NAME)
    if must_rename:
        if os.path.lexists(user_hook_path):
            raise WhydoneError(
                f"Cannot rename the post-commit hook: {target.format_path(user_hook_path)} already exists.",
                hint="Remove one of the two files.",
            )
        plan.move(path, user_hook_path)
    body = render_text(
        "shared/post-commit",
        launcher_path=target.launcher_path.as_posix() if path.is_relative_to(target.repository.common_dir) else "",
        has_user_hook=must_rename or os.path.lexists(user_hook_path),
    )
    if must_rename or current_text is None:
        plan.write(path, set_block(_SHEBANG, SHELL, body, after_first_line=True), mode=_EXECUTABLE_MODE)
    else:
        with plan.edit(path, header=_SHEBANG) as buffer:
            buffer.text = set_block(buffer.text, SHELL, body, after_first_line=True)


def remove_git_hook(plan: Plan) -> None:
    if not (plan.machine_lock.has_git_hook and plan.target.repository):
        return
    path = get_post_commit_path(plan.target)
    plan.prune_empty_parents(path)
    if not path.is_symlink() and has_start_marker(plan.read_text(path)):
        with plan.edit(path, header=_SHEBANG) as buffer:
            buffer.text = remove_block(buffer.text, SHELL)
    if os.path.lexists(user_hook_path := path.with_name(_USER_HOOK_FILE_NAME)):
        if plan.read_text(path) is None:
            plan.move(user_hook_path, path, Stage.METADATA)
        else:
            display_path = plan.target.format_path(user_hook_path)
            plan.notices.append(f"Your previous hook is {display_path}. Git does not run it under that name.")
