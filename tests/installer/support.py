import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.support import Repo, get_error_line
from whydone.project.agents import AGENTS

CHECKOUT = Path(__file__).parents[2]
LOG = ".claude/skills/log/SKILL.md"
RECALL = ".claude/skills/recall/SKILL.md"
SETTINGS = ".claude/settings.local.json"
LOCK = ".whydone/install.lock"
ANSWERS = ".whydone/answers.yml"
ALL_AGENTS = [argument for name in AGENTS for argument in ("--agent", name)]

LOG_TEMPLATE = "templates/skills/log.md.jinja"
OLD_RULE = "No other command output"
NEW_RULE = "No stack traces, other command output"
EDIT = "Mention the ticket number.\n"


def run_expecting_error(repo, *args):
    """Assert that the command fails with one line on stderr and writes nothing. Return that line."""
    tree_before = snapshot_tree(repo.root)
    error_line = get_error_line(repo.run_whydone(*args))
    assert snapshot_tree(repo.root) == tree_before
    return error_line


def snapshot_tree(root, skip=()):
    """Map each path below `root` to (content, mode). In `.git`, include only directories that the installer writes."""
    snapshot = {}
    for directory, subdirectories, files in os.walk(root):
        if Path(directory).name == ".git":
            subdirectories[:], files = [name for name in subdirectories if name in ("info", "hooks", "whydone")], []
        subdirectories[:] = [name for name in subdirectories if name not in (".cache", *skip)]
        for path in (Path(directory, name) for name in (*subdirectories, *files)):
            content = os.readlink(path) if path.is_symlink() else None if path.is_dir() else path.read_bytes()
            snapshot[path.relative_to(root).as_posix()] = (content, path.lstat().st_mode)
    return snapshot


def get_git_status(repo):
    return repo.run_git("status", "--porcelain", "--untracked-files=all")


def read_json(repo, name):
    return json.loads(repo.read(name))


def edit_json(repo, name, change):
    document = read_json(repo, name)
    change(document)
    repo.write({name: json.dumps(document, indent=2) + "\n"})


def get_hook_handlers(repo, event="Stop", name=SETTINGS):
    return [handler for group in read_json(repo, name)["hooks"][event] for handler in group["hooks"]]


def run_shell(command, cwd, **environment):
    options = {"capture_output": True, "text": True, "input": "{}", "env": os.environ | environment}
    return subprocess.run(["/bin/sh", "-c", command], cwd=cwd, **options)


def create_fake_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def create_release_repo(root):
    """Create a repository at `root` with the checkout's current copy of the files that a release is built from."""
    release_repo = Repo.create(root)
    for name in ("whydone", "templates"):
        shutil.copytree(CHECKOUT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("copier.yml", "hatch_build.py", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, root / name)
    release_repo.commit("Release")
    return release_repo
