"""Select the files that get the instruction block, from the rules by which each agent loads instruction files."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from whydone.installer.artifacts.effective_settings import find_effective_setting
from whydone.installer.editors.block_editor import MARKDOWN, has_start_marker, read_block, remove_block
from whydone.installer.file_reader import FileParseError, FileReader
from whydone.installer.target import InstallTarget
from whydone.project.agents import Agent

# A clone's settings are untrusted input, so they can name only a document.
_CONFIGURED_NAME_PATTERN = re.compile(r"([\w.-]+/)*[\w .-]+\.(md|mdc|markdown|txt)", re.IGNORECASE)
_CODE_PATTERN = re.compile(r"^ *(`{3,}|~{3,}).*?(^ *\1|\Z)|`[^`\n]*`|<!--.*?(-->|\Z)", re.MULTILINE | re.DOTALL)
_IMPORT_PATTERN = re.compile(r"(?<!\S)@([\w./~-]+)")
_MAX_IMPORT_DEPTH = 4


@dataclass(frozen=True)
class Placement:
    """The content of the block in one file."""

    imported_name: str = ""  # if set, the block only imports this file, which has the instructions
    shadowed_name: str = ""  # a file of the user's that an agent would load if this one did not exist


def select_placements(reader: FileReader, agents: list[Agent]) -> dict[Path, Placement]:
    """Return the fewest files from which each of `agents` loads the block, without hiding a file that it loads now."""
    return _Selection(reader).select(agents)


def list_configured_names(target: InstallTarget, agent: Agent, keys: tuple[str, ...]) -> tuple[str, ...]:
    """Return the file names in `agent`'s setting `keys`, as paths relative to `target`."""
    try:
        value = find_effective_setting(target, agent, keys)[1] if keys else None
    except FileParseError:  # reported by the commands that edit the file
        return ()
    directory = "" if target.project else f"{os.path.dirname(agent.user_paths.instructions[0])}/" if value else ""
    names = (name for name in (value if isinstance(value, list) else [value]) if isinstance(name, str))
    return tuple(directory + name for name in names if _CONFIGURED_NAME_PATTERN.fullmatch(name) and ".." not in name)


class _Selection:
    def __init__(self, reader: FileReader) -> None:
        self._reader, self._target = reader, reader.target
        self._placements: dict[Path, Placement] = {}

    def select(self, agents: list[Agent]) -> dict[Path, Placement]:
        agents = [agent for agent in agents if self._target.get_agent_paths(agent).instructions]
        for agent in agents:
            self._restore_import(agent)
        # An agent that can load only one file goes first, so that the others can share that file.
        for agent in sorted(agents, key=self._count_alternatives):
            if not self._is_block_loaded(agent):
                self._add_block(agent)
        for path in reversed(list(self._placements)):  # a later file may reach an earlier agent through an import
            previous_placements = dict(self._placements)
            if not self._placements.pop(path).imported_name and all(map(self._is_block_loaded, agents)):
                continue
            self._placements = previous_placements
        for agent in agents:
            self._add_team_file(agent)
        for agent in agents:
            self._add_fallback_reference(agent)
        return self._placements

    def _count_alternatives(self, agent: Agent) -> int:
        return len(self._list_primary_names(agent)) + len(self._list_fallback_names(agent))

    def _restore_import(self, agent: Agent) -> None:
        """Keep an existing import of the user's fallback file, which `agent` would otherwise stop loading."""
        path = self._target.try_resolve_path(self._list_primary_names(agent)[0])
        if path and agent.follows_imports and has_start_marker(self._reader.read_text(path)):
            with self._reader.open_for_parsing(path) as text:
                body = read_block(text or "", MARKDOWN)
            for name in filter(self._has_user_text, self._list_fallback_names(agent)):
                if body == f"@{name}":
                    self._placements[path] = Placement(imported_name=name)

    def _add_block(self, agent: Agent) -> None:
        names = self._list_loaded_names(agent) or self._list_primary_names(agent)
        name = next((name for name in names if self._target.try_resolve_path(name)), names[0])
        name = self._placements.get(self._target.resolve_path(name), Placement()).imported_name or name
        self._placements[self._target.resolve_path(name)] = Placement()

    def _add_team_file(self, agent: Agent) -> None:
        """Also cover the teammates, who do not have an untracked override file."""
        name = self._target.get_agent_paths(agent).override_instructions
        if name and self._target.project and self._has_user_text(name) and not self._is_tracked(name):
            names = (*self._list_primary_names(agent), *self._list_fallback_names(agent))
            team_name = next(filter(self._is_in_use, names), names[0])
            self._placements.setdefault(self._target.resolve_path(team_name), Placement())

    def _add_fallback_reference(self, agent: Agent) -> None:
        """Refer to `agent`'s fallback file from the primary file, if whydone creates that or the fallback is hidden."""
        primary_names, fallback_names = self._list_primary_names(agent), self._list_fallback_names(agent)
        path = self._target.try_resolve_path(primary_names[0])
        if path is None or any(map(self._has_user_text, primary_names)):
            return
        if agent.follows_imports:
            name = next(filter(self._is_selected, fallback_names), "")
            if name and self._is_fallback_disabled(agent):
                self._placements.setdefault(path, Placement(imported_name=name))
        elif path in self._placements:
            names = (*fallback_names, *self._target.get_agent_paths(agent).legacy_instructions)
            if name := next(filter(self._has_own_rules, names), ""):
                self._placements[path] = Placement(shadowed_name=name if self._target.project else f"~/{name}")

    def _is_block_loaded(self, agent: Agent) -> bool:
        paths = set(filter(None, map(self._target.try_resolve_path, self._list_loaded_names(agent))))
        for _ in range(_MAX_IMPORT_DEPTH if agent.follows_imports else 0):
            paths |= {imported_path for path in paths for imported_path in self._list_imports(path)}
        return any(path in paths and not placement.imported_name for path, placement in self._placements.items())

    def _list_loaded_names(self, agent: Agent) -> list[str]:
        override_name = self._target.get_agent_paths(agent).override_instructions
        if override_name and self._has_user_text(override_name):
            return [override_name]
        primary_names = list(filter(self._is_in_use, self._list_primary_names(agent)))
        return primary_names or list(filter(self._is_in_use, self._list_fallback_names(agent)))[:1]

    def _list_primary_names(self, agent: Agent) -> tuple[str, ...]:
        configured_names = list_configured_names(self._target, agent, agent.instructions_setting)
        return configured_names or self._target.get_agent_paths(agent).primary_instructions

    def _list_fallback_names(self, agent: Agent) -> tuple[str, ...]:
        if not self._target.project:
            return ()
        configured_names = list_configured_names(self._target, agent, agent.fallback_instructions_setting)
        return configured_names or agent.project_paths.fallback_instructions

    def _is_fallback_disabled(self, agent: Agent) -> bool:
        """Return True if a primary or local file, here or in a parent directory, makes `agent` skip its fallback."""
        names = (*agent.project_paths.primary_instructions, agent.project_paths.local_instructions)
        paths = {
            parent / name for parent in (self._target.root, *self._target.root.parents) for name in filter(None, names)
        }
        paths -= {Path.home().resolve() / name for name in agent.user_paths.primary_instructions}
        return any(map(os.path.isfile, paths))

    def _list_imports(self, path: Path) -> list[Path]:
        names = _IMPORT_PATTERN.findall(_CODE_PATTERN.sub(" ", self._read_user_text(path) or ""))
        if imported_name := self._placements.get(path, Placement()).imported_name:
            names.append(imported_name)
        paths = (Path(os.path.realpath(path.parent / os.path.expanduser(name))) for name in names)
        return [
            imported_path
            for imported_path in paths
            if imported_path in self._placements or imported_path.suffix == ".md"
        ]

    def _has_own_rules(self, name: str) -> bool:
        """Return False for a missing file, and for one that only imports other files."""
        path = self._target.try_resolve_path(name)
        return bool(path and _IMPORT_PATTERN.sub("", self._read_user_text(path) or "").strip())

    def _is_in_use(self, name: str) -> bool:
        return self._is_selected(name) or self._has_user_text(name)

    def _is_selected(self, name: str) -> bool:
        return self._target.try_resolve_path(name) in self._placements

    def _is_tracked(self, name: str) -> bool:
        return self._target.is_tracked(self._target.root / name)

    def _has_user_text(self, name: str) -> bool:
        path = self._target.try_resolve_path(name)
        return self._read_user_text(path) is not None if path else (self._target.root / name).exists()

    def _read_user_text(self, path: Path) -> str | None:
        """Return the text outside the block, or None if the file is missing or has none."""
        text = self._reader.read_text(path)
        if text and has_start_marker(text):
            with self._reader.open_for_parsing(path):
                text = remove_block(text, MARKDOWN)
        return text if text and text.strip() else None
