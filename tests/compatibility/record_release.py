"""Record the projects that a release of whydone creates, as fixtures for the compatibility tests.

usage: python -m tests.compatibility.record_release RELEASE_CHECKOUT OUTPUT_DIRECTORY

Record each release once: its fixtures stand for projects that users already have, so they must not change afterwards.
The search cache is omitted, because it is binary and is rebuilt from the entries.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

from tests.compatibility.snapshots import commit_paths, read_snapshot
from tests.support import Repo, spawn_whydone

AGENTS = ("claude", "codex", "gemini", "copilot", "cursor", "opencode")
SOURCE_FILES = {
    ".gitignore": "__pycache__/\n.claude/settings.local.json\n",
    "CLAUDE.md": "# Shop\r\n\r\nRun the tests before each commit.\r\n",
    "AGENTS.md": "# Agents\n\nThis file has no final newline.",
    "src/auth.py": "SESSION_STORE = 'cookie'\n",
    "src/pay.py": "RETRY_STATUSES = {503}\n",
}
# Tracked only in the shared project: private mode rejects --mcp and hooks that would change a tracked file.
SETTINGS_FILES = {
    ".codex/config.toml": '# Team defaults\nmodel = "o3"  # pinned\n\n[mcp_servers.docs]\ncommand = "docs-server"\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "echo cursor"}]}}',
    ".gemini/settings.json": '{\n\t// Team theme\n\t"ui": {"theme": "GitHub"}\n}\n',
    ".mcp.json": '{\n  "mcpServers": {}\n}\n',
    "GEMINI.md": "",
    "opencode.json": "{}\n",
}
CLAUDE_SETTINGS = {
    "permissions": {"allow": ["Bash(make test)"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo stopped"}]}]},
}
UNTRACKED_FILES = {
    ".claude/settings.local.json": json.dumps(CLAUDE_SETTINGS, indent=4) + "\n",
    ".git/info/exclude": "# Editor files\n*.swp\n",
    "src/cache.py": "TTL_SECONDS = 60\n",
}
EMPTY_DIRECTORIES = (".agents", ".claude/skills", ".github/hooks", "build")
# A shell hook is edited in place; any other hook is renamed and chained.
POST_COMMIT_HOOKS = {"shared": "#!/bin/sh\necho committed\n", "private": "#!/usr/bin/env python3\nprint('committed')\n"}


def run_release(repo, *args):
    result = spawn_whydone(*args, cwd=repo.root)
    assert result.exit_code == 0, result
    return result


def save_entries(repo):
    def save_entry(task, text, *flags):
        return run_release(repo, "save", "--json", "--task", task, "--text", text, *flags).json["id"]

    # Saved first: `blobs` is recorded only for a file that changed after the previous entry.
    text = "Why: Prices change every minute. Цены меняются.\n\nGotchas:\n- The cache is per process"
    save_entry("Price cache", text, "--files", "src/cache.py", "--status", "wip")
    text = "Why: Tokens need no server state.\n\nFollow-ups:\n- Rotate the signing key\n- Measure the token size"
    superseded_id = save_entry("Token sessions", text, "--files", "src/auth.py", "--tags", "auth")
    text = "Why: Tokens cannot be revoked.\n\nAlternatives:\n- A deny list\n\nFollow-ups:\n- Set SameSite"
    flags = ("--supersedes", superseded_id, "--closes", f"{superseded_id}#1", "--links", "https://example.com/pull/7")
    save_entry("Cookie sessions", text, "--files", "src/auth.py", "--tags", "auth", "--commit", "HEAD", *flags)


def record_project(repo, storage_mode):
    is_shared = storage_mode == "shared"
    repo.write(
        SOURCE_FILES | SETTINGS_FILES | UNTRACKED_FILES | {".git/hooks/post-commit": POST_COMMIT_HOOKS[storage_mode]}
    )
    for name in EMPTY_DIRECTORIES:
        (repo.root / name).mkdir(parents=True)
    (repo.root / ".git/hooks/post-commit").chmod(0o755)
    (repo.root / ".claude/settings.local.json").chmod(0o600)
    paths = sorted(SOURCE_FILES | (SETTINGS_FILES if is_shared else {}))
    initial_commit = {"message": "Start", "paths": paths, "sha": commit_paths(repo, "Start", paths)}
    before = read_snapshot(repo.root)

    flags = ["--mode=auto", "--mcp", "--git-hook", *(f"--agent={name}" for name in AGENTS)]
    flags += [] if is_shared else ["--local"]
    run_release(repo, "init", *flags)
    save_entries(repo)
    # Inserted between two lines that no release changes, so that the three-way merge never conflicts.
    skill_edit = {"path": ".claude/skills/recall/SKILL.md", "line": "model: haiku"}
    repo.write({skill_edit["path"]: repo.read(skill_edit["path"]).replace("\n", f"\n{skill_edit['line']}\n", 1)})
    changed_paths = repo.run_git("ls-files", "--modified", "--others", "--exclude-standard").splitlines()
    after = {path: node for path, node in read_snapshot(repo.root).items() if ".cache" not in Path(path).parts}
    return {
        "init_flags": flags,
        "initial_commit": initial_commit,
        "paths_committed_after_init": sorted(set(changed_paths) - set(UNTRACKED_FILES)) if is_shared else [],
        "skill_edit": skill_edit,
        "before": before,
        "after": after,
    }


def record_release(checkout, output_directory, home):
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n")
    search_path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH=search_path, PYTHONPATH=str(checkout), GIT_CONFIG_NOSYSTEM="1")
    os.umask(0o022)
    output_directory.mkdir(parents=True, exist_ok=True)
    for storage_mode in ("shared", "private"):
        repo = Repo.create(home / storage_mode / "shop")
        text = json.dumps(record_project(repo, storage_mode), indent=1, ensure_ascii=False) + "\n"
        text = re.sub(r'(_src_path: \\")[^\\]*', r"\1@TEMPLATE_SOURCE@", text)
        placeholders = {"@PYTHON@": sys.executable, "@PACKAGE@": checkout / "whydone", "@PROJECT_ROOT@": repo.root}
        for placeholder, path in placeholders.items():
            text = text.replace(str(path), placeholder)
        (output_directory / f"{storage_mode}.json").write_text(text)
        if storage_mode == "shared":
            (output_directory / "export.json").write_text(run_release(repo, "export", "--format", "json").stdout)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        record_release(*(Path(path).resolve() for path in (*sys.argv[1:], temporary_directory)))
