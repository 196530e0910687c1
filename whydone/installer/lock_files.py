"""The two lock files of an installation: the shared install.lock and the per-machine machine.lock."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from packaging.version import Version

from whydone.errors import WhydoneError
from whydone.filesystem import read_bytes
from whydone.project.agents import AGENTS, list_skill_paths

MACHINE_LOCK_FILE_NAME = "machine.lock"
# Values of `MachineLock.preexisting_empty`. Existing lock files contain these strings, so they must not change.
EMPTY_DIRECTORY, EMPTY_FILE = "folder", "file"


@dataclass(frozen=True)
class InstallLock:
    """The output of the last render. It is used only for comparison and as a merge base, and is never installed."""

    version: Version
    skill_texts: dict[str, str]  # by relative path
    instruction_block: str
    has_shared_hooks: bool


@dataclass
class MachineLock:
    """Per-machine installation state that cannot be derived from the installed files.

    It is written in the first stage, so that an interrupted run can resume.
    """

    has_hook_consent: bool = False  # survives a `git clean` that deletes the settings files
    has_git_hook: bool = False
    agents: set[str] = field(default_factory=set)  # every agent that was ever installed for this target
    added_items: dict[str, set[tuple[str, ...]]] = field(default_factory=dict)  # by settings file
    # By path: the directory, file or JSON containers that were empty before the installation. Uninstall keeps them.
    preexisting_empty: dict[str, set[str]] = field(default_factory=dict)

    def serialize(self) -> str:
        document = {
            "hooks": self.has_hook_consent,
            "git_hook": self.has_git_hook,
            "agents": sorted(self.agents),
            "added": _sort_nonempty_sets(self.added_items),
            "kept": _sort_nonempty_sets(self.preexisting_empty),
        }
        return json.dumps(document, indent=2) + "\n"


def parse_install_lock(text: str, display_path: str) -> InstallLock:
    try:
        document = json.loads(text)
        lines_by_path = document["files"]
        # A clone's lock is untrusted input, so paths other than whydone's skills are ignored.
        skill_texts = {
            path: "\n".join([*lines_by_path[path], ""]) for path in list_skill_paths() if path in lines_by_path
        }
        instruction_block, has_shared_hooks = "\n".join(document.get("block", [])), document.get("shared_hooks") is True
        return InstallLock(Version(document["version"]), skill_texts, instruction_block, has_shared_hooks)
    except ValueError, TypeError, KeyError, RecursionError:
        raise WhydoneError(
            f"{display_path} is corrupt.",
            hint=f"Restore it from git (after a conflict, `git checkout --theirs {display_path}`), "
            "or run `whydone init --force`.",
        ) from None


def read_machine_lock(*directories: Path | None) -> MachineLock | None:
    """Return the lock in the first of `directories` that has one."""
    for directory in filter(None, directories):
        path = directory / MACHINE_LOCK_FILE_NAME
        if (content := read_bytes(str(path))) is not None:
            return _parse_machine_lock(content, path)
    return None


def _parse_machine_lock(content: bytes, path: Path) -> MachineLock:
    try:
        document = json.loads(content)
        return MachineLock(
            has_hook_consent=document["hooks"] is True,
            has_git_hook=document["git_hook"] is True,
            agents=set(document["agents"]) & set(AGENTS),
            added_items={
                key: {tuple(map(str, item_keys)) for item_keys in values if item_keys}
                for key, values in document["added"].items()
            },
            preexisting_empty={key: set(map(str, values)) for key, values in document["kept"].items()},
        )
    except ValueError, TypeError, KeyError, AttributeError, RecursionError:
        raise WhydoneError(f"{path} is corrupt.", hint="Delete it, then run `whydone init`.") from None


def _sort_nonempty_sets(sets_by_key: dict[str, set[Any]]) -> dict[str, list[Any]]:
    return {key: sorted(values) for key, values in sorted(sets_by_key.items()) if values}
