"""The CLI and the hooks in unusual repository states and git configurations."""

import subprocess
import sys

import pytest

from tests.robustness.support import ENTRY_ID, FILE, PROMPT, run_warm_hook, save_entry, search_entry_ids
from tests.support import Repo, get_error_line, posix_only, run_successfully, run_whydone

CODE = "".join(f"line_{index} = 'the text of line {index}'\n" for index in range(1, 13))


def create_scenario(repo, file=FILE):
    """Create an entry linked to line 1 of `file`, then a commit that appends a line. Return the entry id."""
    repo.write({file: CODE, "docs/guide.md": "A guide\n"})
    repo.start_journal()
    repo.commit("Start")
    repo.commit("Retry less", {file: CODE.replace("line_1 ", "RETRY_ON ")})
    entry_id = save_entry(repo, "Retry a payment gateway charge only on 503", "--commit", "HEAD")
    repo.commit("Log it")
    repo.commit("Later", {file: repo.read(file) + "later = 1\n"})
    return entry_id


def run_json_command(repo, *args):
    result = run_successfully(repo, *args, "--json")
    assert result.stderr == ""
    return result


def check_entry_points(repo, entry_id, file=FILE, *, commits_since=1, expect_link=True, expect_reminder=True):
    """Query through each entry point, then change line 1 of `file` and save an entry for that change."""
    stored_path = file.encode(errors="replace").decode()  # An undecodable byte is stored as the wildcard `?`.
    (hit,) = run_json_command(repo, "recall", "--files", file).json["results"]
    assert hit["id"] == entry_id
    assert hit["drift"]["commits"] == commits_since
    assert hit["drift"]["removed"] == []
    why_result = run_json_command(repo, "why", f"{file}:1")
    assert why_result.ids == [entry_id]
    assert why_result.json["tied"] == expect_link
    assert bool(why_result.json["caveat"]) != expect_link, why_result.json["caveat"]
    assert "1 entry" in run_warm_hook("session-start", repo.root)
    assert entry_id in run_warm_hook("prompt", repo.root, prompt=PROMPT)
    assert entry_id in run_warm_hook("file", repo.root, file=file)

    repo.write({file: repo.read(file).replace("RETRY_ON", "RETRY_ALL")})
    assert run_json_command(repo, "status").json["unlogged"]["files"] == [stored_path]
    reminder = run_warm_hook("stop", repo.root)
    assert ("1 file" in reminder) == expect_reminder, reminder
    (check_hit,) = run_json_command(repo, "check", "--base", "HEAD").json["results"]
    assert check_hit["id"] == entry_id
    assert ("linked to these lines" in check_hit["relevanceReason"]) == expect_link, check_hit["relevanceReason"]
    new_id = save_entry(repo, "Retry everything")
    assert run_json_command(repo, "show", new_id).json["results"][0]["files"] == [stored_path]
    assert run_warm_hook("stop", repo.root) == ""


def test_entry_points_work_without_commits(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.start_journal()
    repo.write({FILE: CODE})
    assert run_json_command(repo, "status").json["unlogged"]["files"] == [FILE]
    entry_id = save_entry(repo, "Retry a payment gateway charge only on 503")
    assert run_json_command(repo, "recall", "--changed").ids == [entry_id]
    why_result = run_json_command(repo, "why", f"{FILE}:1")
    assert (why_result.ids, why_result.json["caveat"]) == ([entry_id], "The file is not committed yet.")
    assert "no commits yet" in get_error_line(repo.run_whydone("check"))
    assert "not a commit" in get_error_line(
        repo.run_whydone("save", "--task", "More", "--text", "Why: so", "--commit", "HEAD")
    )
    assert "1 entry" in run_warm_hook("session-start", repo.root)
    assert entry_id in run_warm_hook("file", repo.root, file=FILE)
    repo.write({"more.py": CODE})
    assert "0 commits, 1 file" in run_warm_hook("stop", repo.root)


def test_entry_points_work_on_detached_head(repo):
    entry_id = create_scenario(repo)
    repo.run_git("switch", "--quiet", "--detach")
    check_entry_points(repo, entry_id)


def test_entry_points_work_during_rebase(repo):
    entry_id = create_scenario(repo)
    repo.run_git("switch", "--quiet", "--create", "side", "HEAD^")
    repo.commit("Clash", {FILE: repo.read(FILE) + "clash = 1\n"})
    assert subprocess.run(["git", "rebase", "main"], cwd=repo.root, capture_output=True).returncode == 1
    check_entry_points(repo, entry_id, expect_reminder=False)
    assert repo.run_git("status", "--porcelain", FILE) == f"UU {FILE}"


def test_entry_points_work_in_shallow_clone_and_after_unshallow(repo, tmp_path):
    entry_id = create_scenario(repo)
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    check_entry_points(clone, entry_id, commits_since=None, expect_link=False)
    clone.run_git("fetch", "--quiet", "--unshallow")
    assert run_json_command(clone, "recall", "gateway", "503", "payment").json["results"][0]["drift"]["commits"] == 1


def test_entry_points_fetch_nothing_in_blobless_clone(repo, tmp_path):
    entry_id = create_scenario(repo)
    repo.run_git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none")
    objects = set((clone.root / ".git/objects").rglob("*"))
    check_entry_points(clone, entry_id, expect_link=False)
    assert set((clone.root / ".git/objects").rglob("*")) == objects


def test_recall_detects_rename_after_blobless_clone_fetches_blobs(repo, tmp_path):
    entry_id = create_scenario(repo)
    repo.commit("Move and change", {FILE: None, "src/charge.py": repo.read(FILE) + "moved = 1\n"})
    repo.run_git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none")
    assert run_json_command(clone, "recall").json["results"][0]["drift"]["removed"] == [FILE]
    for command in (
        run_json_command(clone, "why", "src/charge.py:1", "--all").json["caveat"].split("`")[1].split(" && ")
    ):
        clone.run_git(*command.split()[1:])
    (hit,) = run_json_command(clone, "recall").json["results"]
    assert (hit["id"], hit["drift"]["renamed"]) == (entry_id, {FILE: "src/charge.py"})


def test_entry_points_work_in_sparse_checkout(repo):
    entry_id = create_scenario(repo)
    repo.run_git("sparse-checkout", "set", "--sparse-index", ".whydone", "docs")
    (hit,) = run_json_command(repo, "recall", "--files", FILE).json["results"]
    assert (hit["isStale"], hit["drift"]["removed"]) == (False, [])
    assert run_json_command(repo, "why", FILE).ids == [entry_id]
    assert run_json_command(repo, "check", "--base", "HEAD").ids == []
    repo.run_git("sparse-checkout", "set", "--sparse-index", ".whydone", "src")
    check_entry_points(repo, entry_id)


def test_error_names_fix_when_sparse_checkout_excludes_journal(repo):
    entry_id = create_scenario(repo)
    repo.run_git("clean", "--quiet", "-xdf")
    repo.run_git("sparse-checkout", "set", "src")
    assert run_warm_hook("session-start", repo.root) == ""
    for command in ("recall", "init"):
        assert "`git sparse-checkout add .whydone`" in get_error_line(repo.run_whydone(command))
    repo.run_git("sparse-checkout", "add", ".whydone")
    assert run_json_command(repo, "recall").ids == [entry_id]


def test_entry_points_work_with_submodules(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    submodule_entry_id = create_scenario(library)
    repo.run_git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.root.as_uri(), "vendor")
    parent_entry_id = create_scenario(repo)
    submodule = Repo(repo.root / "vendor")
    check_entry_points(submodule, submodule_entry_id)
    check_entry_points(repo, parent_entry_id)  # Uncommitted changes in the submodule do not count here.

    submodule.commit()
    assert run_json_command(repo, "status").json["unlogged"]["files"] == ["vendor"]
    assert run_json_command(repo, "check", "--base", "HEAD^")
    assert "submodule" in run_json_command(repo, "why", f"vendor/{FILE}:1").json["caveat"]


def test_entry_points_work_in_sha256_repository(tmp_path):
    repo = Repo.create(tmp_path / "new", "--object-format=sha256")
    check_entry_points(repo, create_scenario(repo))


UNUSUAL_FILE_NAMES = [
    "HEAD",
    "app/[id]/p é 日本, b.tsx",
    pytest.param(':(top)-a "b"\tc*\n.py:7', marks=posix_only),
    pytest.param("caf\udce9.py", marks=pytest.mark.skipif(sys.platform != "linux", reason="needs Linux"), id="latin-1"),
]


@pytest.mark.parametrize("name", UNUSUAL_FILE_NAMES)
def test_entry_points_work_with_unusual_file_name(repo, name):
    check_entry_points(repo, create_scenario(repo, name), name)


UNUSUAL_GIT_CONFIG = """
[color]
ui = always
diff = always
[core]
abbrev = 4
autocrlf = input
logAllRefUpdates = false
pager = false
quotePath = true
[diff]
context = 9
external = false
ignoreSubmodules = all
interHunkContext = 20
mnemonicPrefix = true
noprefix = true
orderFile = missing
relative = true
renames = copies
[blame]
blankBoundary = true
ignoreRevsFile = .git-blame-ignore-revs
markIgnoredLines = true
showEmail = true
[format]
pretty = oneline
[i18n]
logOutputEncoding = UTF-16
[log]
abbrevCommit = true
date = relative
decorate = full
follow = true
showRoot = false
showSignature = true
[status]
branch = true
relativePaths = true
short = true
showUntrackedFiles = no
"""


def test_entry_points_work_with_unusual_config_and_git_hook_environment(repo, home, monkeypatch):
    (home / "unusual").write_text(UNUSUAL_GIT_CONFIG)
    entry_id = create_scenario(repo)
    repo.run_git("clean", "--quiet", "-xdf")
    repo.run_git("config", "--global", "include.path", home / "unusual")
    for name, value in {"GIT_DIR": "elsewhere", "GIT_INDEX_FILE": "other", "GIT_GLOB_PATHSPECS": "1"}.items():
        monkeypatch.setenv(name, value)
    check_entry_points(repo, entry_id)


@pytest.mark.parametrize(
    ("variable", "value", "expected_error"),
    [("PATH", "", "git is not installed"), ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "dubious ownership")],
)
def test_entry_points_degrade_when_git_is_missing_or_rejects_repository(
    repo, monkeypatch, variable, value, expected_error
):
    entry_id = create_scenario(repo)
    repo.write({FILE: CODE})
    monkeypatch.setenv(variable, value)
    (hit,) = run_json_command(repo, "recall", "--files", f"{FILE}:1").json["results"]
    assert (hit["id"], hit["drift"]["commits"]) == (entry_id, None)
    why_result = run_json_command(repo, "why", f"{FILE}:1")
    assert why_result.ids == [entry_id]
    assert expected_error in why_result.json["caveat"]
    assert expected_error in get_error_line(repo.run_whydone("check"))
    assert "no git" in repo.run_whydone("status").stdout
    assert "1 entry" in run_warm_hook("session-start", repo.root)
    assert entry_id in run_warm_hook("prompt", repo.root, prompt=PROMPT)
    assert entry_id in run_warm_hook("file", repo.root, file=FILE)
    assert run_warm_hook("stop", repo.root) == ""
    assert save_entry(repo, "Retry everything", "--files", FILE) in run_json_command(repo, "recall").ids


@pytest.mark.parametrize("task", ["Go {branch}", "Go left or right"])
def test_entries_from_two_branches_merge_without_conflict(project, task):
    for branch in ("left", "right"):
        project.run_git("switch", "--quiet", "--create", branch, "main")
        save_entry(project, task.format(branch=branch))
        project.commit()
    project.run_git("merge", "--no-edit", "left")
    assert len(search_entry_ids(project, "left", "right")) == 2


def test_discovery_finds_journal_from_worktree_and_subdirectory_but_not_nested_repo(project, tmp_path):
    project.run_git("worktree", "add", "--quiet", tmp_path / "elsewhere")
    for directory in (project.root / "src", tmp_path / "elsewhere/src"):
        assert run_whydone("recall", "--json", cwd=directory).ids == [ENTRY_ID]
    nested_repo = Repo.create(project.root / "vendor" / project.root.name)
    assert "no journal" in get_error_line(nested_repo.run_whydone("recall"))
