"""Each command that writes to the journal, under SIGKILL, a full disk or a read-only checkout."""

import ctypes
import errno
import itertools
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

from tests.robustness.support import ENTRY_BODY, PROMPT, read_journal_files
from tests.support import Repo, Result, build_hook_payload, get_error_line, posix_only, run_successfully, spawn_whydone

pytestmark = [posix_only, pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")]

ENTRY_ID = "20240301-retry"
DRAFT = f'---\ndate: "2024-05-01"\n---\n# Queue the retries\n\n{ENTRY_BODY}'
COMMANDS = {
    "save": ["save", "--summary-file", "note.md", "--closes", f"{ENTRY_ID}#1"],
    "edit": ["edit", ENTRY_ID],
    "delete": ["delete", ENTRY_ID, "--force"],
    "confirm": ["confirm", ENTRY_ID],
    "follow-ups": ["follow-ups", "done", f"{ENTRY_ID}#1"],
    "import": ["import", "adr"],
    "index": ["index"],
    "export": ["export", "--force", "--output", "out.md"],
}
WRITE_EVENTS = ("open", "os.link", "os.rename", "os.remove")


def populate_project(repo, monkeypatch):
    repo.start_journal()
    repo.add_entry(ENTRY_ID, f"{ENTRY_BODY}\n## Verify-later / follow-ups\n- [ ] Watch the rate\n", files=["pay.py"])
    adr = "# {0}. Choice {0}\n\nDate: 2024-04-0{0}\n\n## Status\n\nAccepted\n\n## Decision\n\nKeep pay.py small.\n"
    repo.write({f"adr/000{index}-choice.md": adr.format(index) for index in (1, 2)})
    repo.write({"note.md": DRAFT, "out.md": "An earlier export", "pay.py": "pay\n"})
    repo.write({"edited.md": repo.read_entry(ENTRY_ID).replace("the rate", "the failure rate")})
    monkeypatch.setenv("EDITOR", "cp edited.md")
    return repo


def read_output_files(repo):
    return read_journal_files(repo.root) | {"out.md": (repo.root / "out.md").read_bytes()}


def run_with_fault(inject_fault, repo, command):
    """Fork, call `inject_fault()` and run `command`. The exit code is negative if a signal killed the child."""
    read_fd, write_fd = os.pipe()
    if not (child_pid := os.fork()):
        exit_code = 70
        try:
            inject_fault()
            result = repo.run_whydone(*command)
            os.write(write_fd, result.stderr.encode())
            exit_code = result.exit_code
        finally:
            os._exit(exit_code)
    os.close(write_fd)
    with open(read_fd) as pipe:
        stderr = pipe.read()
    return Result(os.waitstatus_to_exitcode(os.waitpid(child_pid, 0)[1]), "", stderr)


def build_step_injector(step_index, kill):
    """Return a fault injector: from file operation `step_index` on, send SIGKILL if `kill`, else raise ENOSPC."""
    steps = itertools.count()

    def audit_file_operation(event, args):
        if event not in WRITE_EVENTS or not re.search(r"/project/(?!.*\.cache)", str(args[:2])):
            return
        is_creation = event == "open" and args[2] & os.O_CREAT
        if (is_creation or event == "os.link" or (kill and event != "open")) and next(steps) >= step_index:
            if kill:
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return lambda: sys.addaudithook(audit_file_operation)


def build_size_injector(max_bytes, kill):
    """Return a fault injector: a write past `max_bytes` of any file is fatal if `kill`, else it fails with EFBIG."""

    def limit_file_size():
        import resource

        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if kill else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))

    return limit_file_size


@pytest.mark.parametrize("kill", [True, False], ids=["killed", "disk full"])
@pytest.mark.parametrize("name", COMMANDS)
def test_write_command_updates_each_file_atomically_when_interrupted(tmp_path, monkeypatch, name, kill):
    command, template = COMMANDS[name], populate_project(Repo(tmp_path / "start"), monkeypatch)
    repo = Repo(shutil.copytree(template.root, tmp_path / "project"))
    files_before = read_output_files(repo)
    run_successfully(repo, *command)
    files_after = read_output_files(repo)

    def check_recovery(inject_fault):
        """Check atomicity and recovery under one fault. Return whether the fault affected the command."""
        shutil.rmtree(repo.root)
        shutil.copytree(template.root, repo.root)
        result, actual_files = run_with_fault(inject_fault, repo, command), read_output_files(repo)
        intact_files = {
            file for file in actual_files if actual_files[file] in (files_before.get(file), files_after.get(file))
        }
        assert intact_files >= files_before.keys() & files_after.keys()
        assert all(kill and file.endswith(".tmp") for file in actual_files.keys() - intact_files)
        if result.exit_code > 0:
            assert re.search("No space left|File too large", get_error_line(result))
        elif result.exit_code == 0 and actual_files != files_after:
            assert re.search("No space left|File too large", result.stderr)

        is_saved = name == "save" and actual_files.keys() & (files_after.keys() - files_before.keys())
        if is_saved:  # A retry would duplicate the entry, so `save` must not report an error.
            assert result.exit_code <= 0
            run_successfully(repo, *COMMANDS["follow-ups"])
        elif name == "delete" and f"{ENTRY_ID}.md" not in actual_files:
            run_successfully(repo, "index")
        else:
            run_successfully(repo, *command)
            if name == "edit":  # If the edit was already applied, the retry does not refresh the index.
                repo.run_whydone("index")
        assert read_output_files(repo) == files_after
        assert not list(repo.root.glob(".whydone-*"))
        return result.exit_code != 0 or actual_files != files_after

    assert check_recovery(build_size_injector(50, kill))
    check_recovery(build_size_injector(10_000, kill))  # Only the SQLite cache exceeds this size.
    assert next(step for step in itertools.count() if not check_recovery(build_step_injector(step, kill))) > 0


def test_save_preserves_stdin_text_when_disk_is_full(tmp_path, monkeypatch):
    repo = populate_project(Repo(tmp_path / "project"), monkeypatch)
    repo.run_whydone = lambda *args: Repo.run_whydone(repo, *args, stdin=DRAFT)
    recovery_path = get_error_line(run_with_fault(build_step_injector(0, kill=False), repo, ["save"])).split()[-1]
    assert Path(recovery_path).read_text() == DRAFT


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_stdout_write_error_is_reported_by_export_and_ignored_by_hook(tmp_path, monkeypatch):
    repo = populate_project(Repo(tmp_path / "project"), monkeypatch)
    options = {"cwd": repo.root, "preexec_fn": lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1)}
    assert "No space left" in get_error_line(spawn_whydone("export", **options))
    assert spawn_whydone("hook", "session-start", stdin=build_hook_payload(repo.root), **options) == Result(0, "", "")


def drop_capabilities():
    """Drop root's capabilities in this process and its children, so that file permissions apply."""
    if os.geteuid() == 0:
        libc, pr_capbset_drop, cap_dac_override = ctypes.CDLL(None), 24, 1
        libc.prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0)
        libc.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())


@pytest.mark.parametrize("cache", ["none", "outdated"])
def test_read_only_checkout_allows_reads_and_rejects_writes(repo, monkeypatch, cache):
    if os.geteuid() == 0 and sys.platform != "linux":
        pytest.skip("dropping root's capabilities requires Linux")
    populate_project(repo, monkeypatch).commit()
    if cache == "outdated":
        repo.run_whydone("recall")
    repo.add_entry("20240302-later")
    files_before, modes = (
        read_output_files(repo),
        {path: path.stat().st_mode for path in [repo.root, *repo.root.rglob("*")]},
    )
    read_commands = [
        ["recall", "gateway"],
        ["why", "pay.py:1"],
        ["status"],
        ["list"],
        ["validate"],
        ["check"],
        ["export"],
    ]
    try:
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        for command in COMMANDS.values():
            assert "Permission denied" in get_error_line(run_with_fault(drop_capabilities, repo, command)), command
        for command in [*read_commands, [*COMMANDS["save"], "--dry-run"]]:
            assert run_with_fault(drop_capabilities, repo, command).exit_code == 0, command
        payload = build_hook_payload(repo.root, prompt=PROMPT)
        result = spawn_whydone("hook", "prompt", cwd=repo.root, stdin=payload, preexec_fn=drop_capabilities)
        assert result.stderr == ""
        assert result.exit_code == 0
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
    assert read_output_files(repo) == files_before
