"""Migrate an installation of the Node whydone.

Its instruction block, exclude patterns and hook have the same markers as this version's, so the editors replace them.
"""

from whydone.installer.file_reader import FileReader
from whydone.installer.plan import Plan, Stage
from whydone.installer.target import InstallTarget
from whydone.project.managed_files import NODE_LAUNCHER_PATH, NODE_LOCK_PATH

_SETTINGS_PATHS = (".claude/settings.local.json", ".claude/settings.json")
_SKILL_PATHS = (".claude/skills/log/SKILL.md", ".claude/skills/recall/SKILL.md")


def has_node_install(target: InstallTarget) -> bool:
    lock_path = target.try_resolve_path(NODE_LOCK_PATH)
    return bool(lock_path and lock_path.is_file())


def list_node_skills(reader: FileReader) -> list[str]:
    """Return the relative paths of the skills in the Node whydone's lock file."""
    lock_path = reader.target.try_resolve_path(NODE_LOCK_PATH)
    lock_text = ((lock_path and reader.read_text(lock_path)) or "").replace("\\\\", "/")
    return [path for path in _SKILL_PATHS if path.removeprefix(".claude/") in lock_text]


def remove_node_files(plan: Plan, *, include_lock: bool) -> None:
    """Remove the Node launcher if no hook can refer to it, and the Node lock file if `include_lock`."""
    settings_paths = filter(None, map(plan.target.try_resolve_path, _SETTINGS_PATHS))
    is_launcher_used = any(plan.contains_text(path, "whydone-hook.cjs") for path in settings_paths)
    launcher_path = plan.target.try_resolve_path(NODE_LAUNCHER_PATH)
    if not is_launcher_used and launcher_path and launcher_path.is_file() and plan.target.is_tracked(launcher_path):
        is_launcher_used = True  # by the per-machine hooks of teammates, which a pull does not change
        if has_node_install(plan.target):
            plan.notices.append(f"{NODE_LAUNCHER_PATH} was kept. Delete it once every teammate has run `whydone init`.")
    for relative_path, should_remove in ((NODE_LAUNCHER_PATH, not is_launcher_used), (NODE_LOCK_PATH, include_lock)):
        path = plan.target.try_resolve_path(relative_path)
        if should_remove and path and path.is_file() and relative_path.endswith(f"/{path.name}"):
            plan.remove(path, Stage.METADATA)
