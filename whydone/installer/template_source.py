"""Locate the Copier template and its commit. The build hook imports this module, so it has no third-party imports."""

import json
import os
import re
from importlib.metadata import distributions
from pathlib import Path

from whydone.errors import GitError
from whydone.git.commits import try_resolve_commit
from whydone.git.context import GitContext
from whydone.git.settings import get_remote_url
from whydone.git.worktree import list_uncommitted_files

# install.lock.jinja reads the version from whydone/__init__.py.
TEMPLATE_PATHS = ("copier.yml", "templates", "whydone/__init__.py")
PACKAGED_TEMPLATE_PATH = "whydone/_template"
ORIGIN_FILE_NAME = "stamp.json"

_PACKAGE_PARENT = Path(__file__).resolve().parents[2]


def get_template_root() -> Path:
    """Return the template directory in the wheel or, in an editable install, the checkout."""
    packaged_root = _PACKAGE_PARENT / PACKAGED_TEMPLATE_PATH
    return packaged_root if packaged_root.is_dir() else _PACKAGE_PARENT


def read_template_origin(template_root: Path) -> dict[str, str]:
    """Return the template's `commit` and `source`, which let stock Copier update a project. Either may be empty."""
    if (template_root / ORIGIN_FILE_NAME).exists():
        origin: dict[str, str] = json.loads((template_root / ORIGIN_FILE_NAME).read_bytes())
        return origin | {"source": _read_installed_git_url(template_root) or origin["source"]}
    if not (template_root / ".git").exists():
        return {"commit": "", "source": ""}
    git = GitContext(template_root)
    try:
        commit = "" if list_uncommitted_files(git, *TEMPLATE_PATHS) else try_resolve_commit(git, "HEAD")
    except GitError:
        commit = ""
    source = get_remote_url(git) or str(template_root)
    if ":" not in source:
        source = os.path.normpath(template_root / source)
    return {"commit": commit, "source": re.sub(r"^(https?://)[^/]*@", r"\1", source)}


def _read_installed_git_url(template_root: Path) -> str:
    """Return the git URL from which the wheel that contains `template_root` was installed, or "".

    uv builds in a clone of its own cache, so the remote at build time is not that URL.
    """
    if not template_root.match(PACKAGED_TEMPLATE_PATH):
        return ""
    for distribution in distributions(name="whydone", path=[str(template_root.parents[1])]):
        direct_url = json.loads(distribution.read_text("direct_url.json") or "{}")
        if direct_url.get("vcs_info", {}).get("vcs") == "git":
            return str(direct_url["url"])
    return ""
