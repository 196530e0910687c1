"""Behavior common to all hooks."""

import json
import os
import signal
import subprocess
import sys
from subprocess import PIPE
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hooks.support import ENTRY_BODY, ENTRY_ID, write_newer_files
from tests.support import Repo, Result, build_hook_payload, posix_only, run_hook, run_successfully
from whydone.hooks.entry_point import HOOKS
from whydone.hooks.protocol import PROTOCOLS
from whydone.project.discovery import LAST_ERROR_FILE_NAME

# With these fields, each of RESPONDING_HOOKS produces output in the `project` fixture.
PAYLOAD_FIELDS = {
    "prompt": "Tidy pay.py",
    "tool_name": "Edit",
    "tool_input": {"file_path": "pay.py", "new_string": "import idempotency"},
}
RESPONDING_HOOKS = [hook for hook in HOOKS if hook not in ("failure", "compact", "reset")]


@pytest.fixture
def project(tmp_path):
    repo = Repo.create(tmp_path / "mon projet d'été")
    repo.start_journal()
    repo.add_entry(ENTRY_ID, ENTRY_BODY.replace("ignores.", "ignores.\n  - Match: `idempotency`"), files=["src/pay.py"])
    repo.commit("Start", {"src/pay.py": "first\n"})
    repo.run_whydone("recall")  # Warm the cache.
    write_newer_files(repo, {"src/pay.py": "second\n"})
    return repo


def list_responding_hooks(cwd):
    return [hook for hook in HOOKS if run_hook(hook, cwd, session=hook, **PAYLOAD_FIELDS)]


def spawn_hook(hook, project):
    command = [sys.executable, "-P", "-m", "whydone", "hook", hook]
    return subprocess.Popen(command, cwd=project.root, stdin=PIPE, stdout=PIPE, stderr=PIPE)


def encode_payload(project, **fields):
    return build_hook_payload(project.root / "src", "one", **PAYLOAD_FIELDS, **fields).encode()


@pytest.mark.parametrize("args", [["hook", "file"], ["hook", "prompt"], ["recall", "payments"]], ids=" ".join)
def test_command_imports_no_slow_module_with_warm_cache(project, args):
    code = "import sys; preloaded = {*sys.modules}; from whydone.cli import main; main(); "
    code += "print(*{*sys.modules} - preloaded)"
    stdout = subprocess.check_output(
        [sys.executable, "-P", "-c", code, *args], cwd=project.root, input=encode_payload(project)
    )
    assert ENTRY_ID.encode() in stdout
    slow_modules = {b"contextlib", b"dataclasses", b"pathlib", b"rich", b"subprocess", b"typing", b"yaml"}
    assert slow_modules & set(stdout.splitlines()[-1].split()) == set()


@pytest.mark.parametrize(
    ("hook", "expected_modules"),
    [
        ("stop", "on_stop"),
        ("session-start", "on_session_start"),
        ("prompt", "on_prompt"),
        ("file", "on_file_access on_post_tool_use"),
    ],
)
def test_hook_imports_only_its_own_handler(project, hook, expected_modules):
    code = "import sys; from whydone.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    process = subprocess.run(
        [sys.executable, "-P", "-c", code, "hook", hook], input=encode_payload(project), capture_output=True, check=True
    )
    handler_modules = [name for name in process.stderr.decode().split() if name.startswith("whydone.hooks.on_")]
    assert sorted(handler_modules) == [f"whydone.hooks.{name}" for name in expected_modules.split()]


def test_hooks_respond_from_subdirectory_without_changing_git_index(project):
    status, index_stat = project.run_git("status", "--porcelain"), (project.root / ".git/index").stat()
    project.write({".git/index.lock": ""})
    assert list_responding_hooks(project.root / "src") == RESPONDING_HOOKS
    assert (project.root / ".git/index").stat().st_mtime_ns == index_stat.st_mtime_ns
    assert project.run_git("status", "--porcelain") == status


@pytest.mark.parametrize("private", [False, True])
def test_hooks_respond_in_linked_worktree(project, tmp_path, private):
    if private:
        project.start_journal(storage="local")
        project.run_git("rm", "-r", "--cached", ".whydone")
        project.run_git("commit", "-m", "Go private")
    project.run_git("worktree", "add", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    write_newer_files(linked, {"src/pay.py": "third\n"})
    assert list_responding_hooks(linked.root / "src") == RESPONDING_HOOKS


def test_hooks_are_disabled_by_environment_variable(project, monkeypatch):
    monkeypatch.setenv("WHYDONE_HOOKS", "off")
    assert list_responding_hooks(project.root / "src") == []
    monkeypatch.delenv("WHYDONE_HOOKS")
    assert list_responding_hooks(project.root / "src") == RESPONDING_HOOKS


@pytest.mark.parametrize("config", [None, "{", '{"configVersion": 2, "mode": "auto"}'])
def test_hooks_with_missing_or_invalid_config_only_report_it_at_session_start(project, config):
    project.write({".whydone/config.json": config})
    assert list_responding_hooks(project.root / "src") == (["session-start"] if config else [])
    assert ("config.json is invalid" in run_hook("session-start", project.root, "other")) == bool(config)


def test_hooks_print_and_create_nothing_without_journal(repo):
    assert list_responding_hooks(repo.root) == list_responding_hooks(repo.root / "removed") == []
    assert not list(repo.root.rglob("*whydone*"))


@pytest.mark.parametrize("hook", RESPONDING_HOOKS)
def test_hook_responds_once_to_concurrent_duplicate_events(project, hook):
    processes = [spawn_hook(hook, project) for _ in range(2)]
    for process in processes:
        process.stdin.write(encode_payload(project, agent_id="subagent" if hook == "subagent-start" else ""))
    for process in processes:
        process.stdin.close()
    assert sorted(bool(process.stdout.read()) for process in processes) == [False, True]
    assert [(process.stderr.read(), process.wait()) for process in processes] == [(b"", 0)] * 2
    assert not (project.root / ".git/whydone" / LAST_ERROR_FILE_NAME).exists()


def test_hook_ignores_closed_stdout(project):
    process = spawn_hook("file", project)
    process.stdout.close()
    process.stdin.write(encode_payload(project))
    process.stdin.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_hook_records_error_and_prints_nothing_on_invalid_input(project, monkeypatch):
    invalid_inputs = [b"", b"not json", b"[]", b"null", b"\xff\xfe\0", b'{"cwd": ', b"[" * 100_000]
    calls = [([hook], stdin) for hook in HOOKS for stdin in invalid_inputs]
    calls += [(args, encode_payload(project)) for args in ([], ["unknown"], ["stop", "--agent"], ["stop", "--json"])]
    results = [project.run_whydone("hook", *args, stdin=stdin) for args, stdin in calls]
    assert {(result.exit_code, result.stdout, result.stderr) for result in results} == {(0, "", "")}
    assert "hook stop --json: ValueError" in project.read(f".git/whydone/{LAST_ERROR_FILE_NAME}")

    monkeypatch.setenv("WHYDONE_DEBUG", "1")
    assert "stdin is not a JSON object" in project.run_whydone("hook", "stop", stdin="[]").stderr


def replace_git(directory, monkeypatch, script):
    Repo(directory).write({"git": f"#!/bin/sh\n{script}\n"})
    os.chmod(directory / "git", 0o755)
    monkeypatch.setenv("PATH", str(directory), prepend=os.pathsep)


def test_hooks_except_stop_respond_when_git_fails(project, monkeypatch, tmp_path):
    replace_git(tmp_path, monkeypatch, "exit 128")
    assert list_responding_hooks(project.root / "src") == ["session-start", "prompt", "subagent-start", "file", "guard"]


@posix_only
def test_stop_hook_kills_git_after_timeout(project, monkeypatch, tmp_path):
    git_processes = []

    class RecordingPopen(subprocess.Popen):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            git_processes.append(self)

    # SIGKILL cannot be trapped, so the exit status is the only record of it. Without a timeout, the status is 0.
    replace_git(tmp_path, monkeypatch, "exec sleep 10")
    monkeypatch.setattr("whydone.hooks.on_stop.GIT_TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(subprocess, "Popen", RecordingPopen)
    assert run_hook("stop", project.root) == ""
    assert {git_process.returncode for git_process in git_processes} == {-signal.SIGKILL}


@pytest.mark.parametrize("hook", RESPONDING_HOOKS)
def test_hook_exits_zero_without_output_on_internal_error(project, hook):
    with mock.patch("_sqlite3.connect", side_effect=RuntimeError) as connect:
        result = project.run_whydone("hook", hook, stdin=encode_payload(project))
    connect.assert_called()
    assert result == Result(0, "", "")


@posix_only
def test_installed_hook_runs_from_path_with_space(project, monkeypatch):
    run_successfully(project, "init", "--yes")
    run_successfully(project, "recall")
    settings = json.loads(project.read(".claude/settings.local.json"))
    command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    stdin = build_hook_payload(project.root, file="src/pay.py")
    assert ENTRY_ID in subprocess.check_output(["/bin/sh", "-c", command], cwd=project.root, input=stdin, text=True)


KEYS = st.sampled_from(
    [
        "session_id",
        "agent_id",
        "cwd",
        "workspace_roots",
        "source",
        "prompt",
        "tool_name",
        "tool_input",
        "toolArgs",
        "tool_response",
        "file_path",
        "path",
        "command",
        "offset",
        "limit",
        "view_range",
        "structuredPatch",
        "newStart",
        "lines",
        "old_string",
        "new_string",
        "stop_hook_active",
        "loop_count",
        "cursor_version",
    ]
)
FRAGMENTS = st.sampled_from(
    [
        *("Read", "Edit", "Bash", "compact", "src/pay.py", "src", "..", "/", "*", "[", "\0", "\udcff", "\n"),
        *(" ", " ", ":0", ":9-1", ":1" * 900, "x" * 300, "cat ", "sed -n 1,5p ", "'", "retry payments", "\\", "~"),
        "*** Begin Patch\n*** Update File: ",
    ]
)
SCALARS = st.lists(FRAGMENTS, max_size=4).map("".join) | st.none() | st.booleans() | st.integers() | st.floats()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=5)


def test_hook_accepts_arbitrary_payload(project, monkeypatch):
    monkeypatch.setenv("WHYDONE_DEBUG", "1")

    @given(
        hook=st.sampled_from(list(HOOKS)),
        agent=st.sampled_from(list(PROTOCOLS)),
        tool=st.sampled_from(["Read", "Edit", "Bash"]),
        texts=st.tuples(SCALARS, SCALARS, SCALARS),
        arguments=st.dictionaries(KEYS, VALUES, max_size=3),
        extra_fields=st.dictionaries(KEYS, VALUES, max_size=3),
    )
    def check_payload(hook, agent, tool, texts, arguments, extra_fields):
        arguments = {"file_path": texts[0], "command": texts[1]} | arguments
        payload = {"prompt": texts[2], "tool_name": tool, "tool_input": arguments} | extra_fields
        result = project.run_whydone("hook", hook, "--agent", agent, stdin=json.dumps(payload))
        assert result.stderr == ""
        assert result.exit_code == 0

    check_payload()
