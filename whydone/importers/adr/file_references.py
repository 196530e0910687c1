"""Find the project files that an ADR references."""

import os
import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from whydone.errors import GitError
from whydone.formatting.whyline_schema import get_origin_url
from whydone.git.context import GitContext
from whydone.git.worktree import list_tracked_files
from whydone.journal.file_patterns import get_literal_prefix, is_glob
from whydone.project.discovery import Project
from whydone.project.managed_files import select_entry_files

_TOKEN_PATTERN = re.compile(r"`[^`\n]{1,200}`|[^\s`'\"()<>\[\]{},;|]++")
_SUFFIX_PATTERN = re.compile(r"(?:#.*|:\d.*|\?.*)")  # an anchor, a line number or a query string
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


class FileReferenceResolver:
    """Resolves the paths, links, globs and unique file names in ADRs. References to `adr_paths` are ignored."""

    def __init__(self, project: Project, adr_paths: set[Path]) -> None:
        self._project = project
        adr_directories = {path.parent for path in adr_paths}
        self._ignored_paths = {project.get_relative_path(str(path)) for path in adr_paths | adr_directories}
        origin_url = re.escape(get_origin_url(project) or "\0")
        self._url_prefix_pattern = re.compile(origin_url + "/(?:-/)?(?:blob|tree)/[^/]+/", re.I)
        self._paths_by_file_name: defaultdict[str, list[str]] = defaultdict(list)
        try:
            tracked_paths = list_tracked_files(GitContext(project.root)) if project.repository else []
        except GitError:
            tracked_paths = []
        for path in tracked_paths:
            self._paths_by_file_name[path.rpartition("/")[2]].append(path)

    def find_files(self, text: str, adr_path: Path) -> tuple[str, ...]:
        """Return the existing paths that `text` references. A deleted path is indistinguishable from an example."""
        matches = (match.strip("`") for match in _TOKEN_PATTERN.findall(text))
        tokens = dict.fromkeys(token for match in matches for token in (match, *_TOKEN_PATTERN.findall(match)))
        paths = dict.fromkeys(self._resolve_token(token, adr_path.parent) for token in tokens if len(token) < 300)
        return select_entry_files(self._project, list(filter(self._is_relevant, paths)))

    def _is_relevant(self, path: str) -> bool:
        return bool(path) and path not in self._ignored_paths and not path.lower().endswith(_IMAGE_SUFFIXES)

    def _resolve_token(self, token: str, adr_directory: Path) -> str:
        """Return `token` as a path or glob relative to the project root, or "" if it references no file."""
        token = unquote(self._url_prefix_pattern.sub("", token))
        token = _SUFFIX_PATTERN.sub("", token).replace("\\", "/").rstrip(".:!")
        token = token.strip("*") if token.startswith("**") and token.endswith("**") else token
        # A word without a slash or a dot could equal a directory name by coincidence.
        if ("/" not in token and "." not in token) or not token.isprintable() or "//" in token:
            return ""
        # A glob is accepted if its directory exists. The literal path is tried too, as names can contain brackets.
        candidates = [token, get_literal_prefix(token)] if is_glob(token) else [token]
        candidates = [candidate.lstrip("/") for candidate in candidates if candidate.strip("./")]
        for base_directory in (self._project.root, str(adr_directory)):
            if any(os.path.exists(os.path.join(base_directory, candidate)) for candidate in candidates):
                path = self._project.get_relative_path(token.lstrip("/"), base_directory) or ""
                return "" if path.partition("/")[0] in (".", ".git") else path
        same_name_paths = self._paths_by_file_name.get(token.rpartition("/")[2], ())
        suffix_matches = [path for path in same_name_paths if path.endswith("/" + token)]
        return suffix_matches[0] if len(suffix_matches) == 1 else ""
