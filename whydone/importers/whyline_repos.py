"""Select the repositories to import from a Whyline source, which can hold the memories of several."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import PureWindowsPath

from whydone.errors import UsageError
from whydone.formatting.whyline_schema import Memory, compute_repo_id, hash_repo_name
from whydone.project.discovery import Project
from whydone.text import format_count


def get_repo_id(memory: Memory) -> str:
    return str(memory.get("repoId") or "unknown")


def select_repos(project: Project, memories: list[Memory], repo_names: Sequence[str]) -> tuple[set[str], list[str]]:
    """Return the ids that `repo_names` select (by default, those of `project`), and warnings about the others."""
    record_counts = Counter(map(get_repo_id, memories))
    all_ids = set(record_counts)
    paths = {get_repo_id(memory): str(memory["repoPath"]) for memory in memories if memory.get("repoPath")}
    # PureWindowsPath splits at both path separators.
    names = {repo_id: PureWindowsPath(paths.get(repo_id, repo_id)).name for repo_id in all_ids}
    names |= {get_repo_id(memory): str(memory["repoName"]) for memory in memories if memory.get("repoName")}
    name_counts = Counter(names.values())
    labels = {repo_id: name if name_counts[name] == 1 else repo_id for repo_id, name in names.items()}

    def format_repo(repo_id: str) -> str:
        location = f" from {paths[repo_id]}" if repo_id in paths else ""
        return f"{labels[repo_id]} ({format_count(record_counts[repo_id], 'record')}{location})"

    def format_repos(repo_ids: set[str]) -> str:
        return ", ".join(format_repo(repo_id) for repo_id in record_counts if repo_id in repo_ids)

    selected_ids: set[str] = set()
    for name in repo_names:
        matching_ids = {repo_id for repo_id in all_ids if name in (repo_id, labels[repo_id], paths.get(repo_id))}
        if not matching_ids:
            raise UsageError(
                f"--repo {name!r} does not identify a repository in the source.",
                hint=f"Pass one of: {format_repos(all_ids)}.",
            )
        selected_ids |= matching_ids
    if not repo_names:
        # Memories saved before the project had a remote are identified by its root path.
        project_ids = (compute_repo_id(project), hash_repo_name(project.root))
        selected_ids = {repo_id for repo_id in all_ids if repo_id in project_ids or paths.get(repo_id) == project.root}
    if not selected_ids and len(all_ids) < 2:
        return all_ids, []
    selected_ids = selected_ids or {repo_id for repo_id in all_ids if labels[repo_id] == os.path.basename(project.root)}
    if not selected_ids:
        raise UsageError(
            f"No repository in the source matches this project: {format_repos(all_ids)}.", hint="Pass --repo NAME."
        )
    if other_ids := all_ids - selected_ids:
        return selected_ids, [f"Skipped other repositories: {format_repos(other_ids)}. Pass --repo NAME to import one."]
    return selected_ids, []
