"""Identify the files that whydone installed. They are not the user's work, so entries and reminders omit them."""

import os
from functools import cache

from whydone.filesystem import read_bytes
from whydone.project.agents import AGENTS, list_skill_paths
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project

SKILL_SIGNATURE = "generator: whydone"
BLOCK_START = "whydone:start"
NODE_LOCK_PATH = ".claude/whydone.lock.json"
NODE_LAUNCHER_PATH = ".claude/whydone-hook.cjs"
_PACKAGE_LOCK_NAMES = (
    "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb", "go.sum", "packages.lock.json",
    "gradle.lockfile", "Package.resolved", "pylock.toml", ".terraform.lock.hcl",
)  # fmt: skip
_SECRET_NAMES = (
    ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", ".dev.vars", "credentials",
    "credentials.json", "secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml", "id_rsa", "id_dsa", "id_ecdsa",
    "id_ed25519",
)  # fmt: skip
_SECRET_SUFFIXES = (".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".tfvars", ".tfstate")
_TEMPLATE_SUFFIXES = (".example", ".sample", ".template", ".dist")
_MAX_FILE_COUNT = 100


def is_package_lock(path: str) -> bool:
    return path.endswith(".lock") or path.rpartition("/")[2] in _PACKAGE_LOCK_NAMES


def is_secret_file(path: str) -> bool:
    """Return whether the name of `path` is one that conventionally holds credentials."""
    name = path.rpartition("/")[2].lower()
    is_environment_file = name.startswith(".env.") and not name.endswith(_TEMPLATE_SUFFIXES)
    return is_environment_file or name in _SECRET_NAMES or name.endswith(_SECRET_SUFFIXES)


def is_instructions_file(path: str) -> bool:
    """Return whether `path` is a file such as CLAUDE.md, in which whydone manages only one block."""
    suffixes = tuple(f"/{name}" for agent in AGENTS.values() for name in agent.project_paths.instructions)
    return f"/{path}".endswith(suffixes)


def strip_managed_block(content: bytes) -> list[bytes]:
    """Return the words of `content` outside whydone's block."""
    before, _, remainder = content.partition(f"<!-- {BLOCK_START} -->".encode())
    return before.split() + remainder.partition(b"<!-- whydone:end -->")[2].split()


def exclude_managed_paths(project: Project, paths: list[str]) -> list[str]:
    """Return the project-relative `paths` without the journal and the files that `init` installed."""
    markers_by_suffix = _build_markers_by_suffix()
    suffixes = tuple(markers_by_suffix)
    return [
        path
        for path in paths
        if JOURNAL_DIRECTORY_NAME not in path.split("/")
        and not (f"/{path}".endswith(suffixes) and _is_managed_file(project, path, markers_by_suffix))
    ]


def select_entry_files(project: Project, paths: list[str]) -> tuple[str, ...]:
    """Return the `files` field for the changed `paths`, without managed files and package lock files."""
    return collapse_paths([path for path in exclude_managed_paths(project, paths) if not is_package_lock(path)])


def collapse_paths(paths: list[str]) -> tuple[str, ...]:
    """Return `paths` or, if there are too many for an entry, their parent directories."""
    depth = max((path.count("/") for path in paths), default=0)
    while len(paths) > _MAX_FILE_COUNT and depth:
        paths = list(dict.fromkeys("/".join(path.split("/")[:depth]) for path in paths))
        depth -= 1
    return tuple(paths)


@cache
def _build_markers_by_suffix() -> dict[str, str]:
    """Map the path suffix of each installable file to text that shows that whydone wrote all or part of the file."""
    markers = {NODE_LOCK_PATH: "", NODE_LAUNCHER_PATH: "", "post-commit": BLOCK_START}
    for agent in AGENTS.values():
        markers |= dict.fromkeys((*agent.project_paths.instructions, agent.private_instructions), BLOCK_START)
        settings_paths = (agent.project_paths.hooks, agent.project_paths.mcp, agent.shared_hooks_path)
        markers |= dict.fromkeys(settings_paths, "whydone")
    for skill_path in list_skill_paths():
        markers |= dict.fromkeys((skill_path, f"{skill_path}.merge"), SKILL_SIGNATURE)
    return {f"/{path}": marker for path, marker in markers.items() if path}


def _is_managed_file(project: Project, path: str, markers_by_suffix: dict[str, str]) -> bool:
    marker = next(marker for suffix, marker in markers_by_suffix.items() if f"/{path}".endswith(suffix))
    absolute_path = os.path.join(project.root, path)
    if not os.path.isfile(absolute_path):  # whydone may have just removed it
        return not os.path.lexists(absolute_path)
    return marker.encode() in (read_bytes(absolute_path) or b"")
