"""Projects and exports created by release 0.2.0 keep working. `record_release.py` recorded the fixtures."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

import pytest

from tests.compatibility.snapshots import commit_paths, read_snapshot, write_snapshot
from tests.support import Repo, build_hook_payload, posix_only, run_successfully

pytestmark = posix_only

FIXTURE_DIRECTORY = Path(__file__).parent / "fixtures" / "0.2.0"
SUPERSEDED_ID, COMMIT_ENTRY_ID, BLOB_ENTRY_ID = ENTRY_IDS = (
    "20270108-token-sessions",
    "20270108-cookie-sessions",
    "20270108-price-cache",
)


def load_fixture(storage_mode, root):
    package_directory = Path(find_spec("whydone").origin).parent
    placeholders = {
        "@PYTHON@": sys.executable,
        "@PACKAGE@": package_directory,
        "@TEMPLATE_SOURCE@": package_directory.parent,
        "@PROJECT_ROOT@": root,
    }
    text = (FIXTURE_DIRECTORY / f"{storage_mode}.json").read_text()
    for placeholder, path in placeholders.items():
        text = text.replace(placeholder, str(path))
    return json.loads(text)


def restore_project(root, storage_mode):
    """Recreate the recorded project and its git history, and return the repository and the fixture."""
    repo = Repo.create(root)
    fixture = load_fixture(storage_mode, repo.root)
    write_snapshot(repo.root, fixture["before"])
    commit = fixture["initial_commit"]
    assert commit_paths(repo, commit["message"], commit["paths"]) == commit["sha"]
    write_snapshot(repo.root, fixture["after"])
    if paths := fixture["paths_committed_after_init"]:
        commit_paths(repo, "Add whydone", paths)
    assert read_snapshot(repo.root) == fixture["after"]
    return repo, fixture


def assert_entries_unchanged(repo, fixture):
    assert {path.stem for path in repo.root.glob(".whydone/2*.md")} == set(ENTRY_IDS)
    for entry_id in ENTRY_IDS:
        assert repo.read_entry(entry_id).split("\n") == fixture["after"][f".whydone/{entry_id}.md"]["lines"]


def assert_entries_recalled(repo, fixture):
    assert "Tokens cannot be revoked." in run_successfully(repo, "recall", "--files", "src/auth.py").stdout
    report = run_successfully(repo, "recall", "sessions", "--files", "src/cache.py", "--json").json
    assert report["parseErrors"] == []
    successors = {result["id"]: result["supersededBy"] for result in report["results"]}
    assert successors == {SUPERSEDED_ID: [COMMIT_ENTRY_ID], COMMIT_ENTRY_ID: [], BLOB_ENTRY_ID: []}
    commit_sha = fixture["initial_commit"]["sha"]
    assert run_successfully(repo, "show", "--commit", commit_sha, "--json").ids == [COMMIT_ENTRY_ID]
    follow_ups = run_successfully(repo, "follow-ups", "--all", "--json").json["followUps"]
    assert {(item["id"], item["text"], item["done"]) for item in follow_ups} == {
        (SUPERSEDED_ID, "Rotate the signing key", True),
        (SUPERSEDED_ID, "Measure the token size", False),
        (COMMIT_ENTRY_ID, "Set SameSite", False),
    }


def assert_purge_restores_tree(repo, fixture):
    """Only the edited skill and its parent directories may remain, as docs/install.md specifies."""
    skill_path = PurePosixPath(fixture["skill_edit"]["path"])
    snapshot = read_snapshot(repo.root)
    retained = {str(path): snapshot[str(path)] for path in (skill_path, *skill_path.parents[:-1])}
    result = run_successfully(repo, "uninstall", "--purge")
    assert str(skill_path) in result.stdout + result.stderr
    assert read_snapshot(repo.root) == retained | fixture["before"]


@pytest.fixture(params=["shared", "private"])
def storage_mode(request):
    return request.param


def test_update_preserves_entries_and_skill_edit_until_purge(tmp_path, storage_mode):
    repo, fixture = restore_project(tmp_path / "shop", storage_mode)
    git_status = repo.run_git("status", "--porcelain", "--untracked-files=all")
    assert_entries_recalled(repo, fixture)
    assert_entries_unchanged(repo, fixture)

    run_successfully(repo, "update")
    assert fixture["skill_edit"]["line"] in repo.read(fixture["skill_edit"]["path"]).splitlines()
    assert_entries_recalled(repo, fixture)
    assert run_successfully(repo, "doctor", "--json").json["ok"] is True
    assert_entries_unchanged(repo, fixture)
    if storage_mode == "private":
        # The untracked settings files that release 0.2.0 left visible are now hidden.
        status_lines = repo.run_git("status", "--porcelain", "--untracked-files=all").splitlines()
        assert status_lines == [line for line in git_status.splitlines() if "whydone" not in repo.read(line[3:])]

    assert_purge_restores_tree(repo, fixture)


def test_purge_restores_tree_without_update(tmp_path, storage_mode):
    assert_purge_restores_tree(*restore_project(tmp_path / "shop", storage_mode))


def test_installed_hook_injects_entry_without_update(tmp_path, storage_mode):
    repo, _ = restore_project(tmp_path / "shop", storage_mode)
    groups = json.loads(repo.read(".claude/settings.local.json"))["hooks"]["PostToolUse"]
    (command,) = (hook["command"] for group in groups for hook in group["hooks"])
    payload = build_hook_payload(repo.root, file="src/auth.py")
    process = subprocess.run(["sh", "-c", command], cwd=repo.root, input=payload, capture_output=True, text=True)
    assert COMMIT_ENTRY_ID in process.stdout, process.stderr


def test_import_recreates_exported_entries(journal):
    run_successfully(journal, "import", FIXTURE_DIRECTORY / "export.json")
    assert_entries_unchanged(journal, load_fixture("shared", journal.root))
