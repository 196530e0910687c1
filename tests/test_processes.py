"""Each case runs in a new interpreter: forking is unsafe in pytest's, which has threads."""

import subprocess
import sys

import pytest

from tests.index.support import READ_COMMANDS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")

PRELUDE = """
import os, threading
from whydone.processes import get_max_process_count, map_in_processes
caller_pid = os.getpid()
"""
NO_CHILDREN_CHECK = """
try:
    os.wait()
except ChildProcessError:
    print("no children")
"""


def run_python(code, *args, cwd=None):
    command = [sys.executable, "-P", "-W", "error", "-c", PRELUDE + code, *args]
    process = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=60)
    assert process.stderr == ""
    return process.stdout.splitlines()


def test_map_keeps_order_and_uses_each_process():
    code = """
results = list(map_in_processes(lambda number: (number, os.getpid(), b"x" * 200_000), range(7), 3))
print([number for number, _, _ in results], len({pid for _, pid, _ in results}))
"""
    assert run_python(code + NO_CHILDREN_CHECK) == ["[0, 1, 2, 3, 4, 5, 6] 3", "no children"]


def test_map_takes_over_from_killed_worker():
    code = """
def double(number):
    if number == 3 and os.getpid() != caller_pid:
        os.kill(os.getpid(), 9)
    return 2 * number
print(list(map_in_processes(double, range(6), 2)))
"""
    assert run_python(code) == ["[0, 2, 4, 6, 8, 10]"]


def test_map_raises_error_of_worker_in_caller():
    code = """
try:
    list(map_in_processes(lambda number: 1 / number, [1, 0], 2))
except ZeroDivisionError:
    print("raised", os.getpid() == caller_pid)
"""
    assert run_python(code + NO_CHILDREN_CHECK) == ["raised True", "no children"]


def test_map_works_when_fork_fails():
    code = """
def fail_to_fork():
    raise BlockingIOError
os.fork = fail_to_fork
print(list(map_in_processes(str, range(3), 2)))
"""
    assert run_python(code) == ["['0', '1', '2']"]


def test_map_stops_workers_when_closed_early():
    code = """
results = map_in_processes(lambda number: number and threading.Event().wait(), range(2), 2)
print(next(results))
results.close()
"""
    assert run_python(code + NO_CHILDREN_CHECK) == ["0", "no children"]


def test_process_count_is_one_with_second_thread():
    code = """
os.process_cpu_count = lambda: 2
print(get_max_process_count())
threading.Thread(target=threading.Event().wait, daemon=True).start()
print(get_max_process_count())
"""
    assert run_python(code) == ["2", "1"]


def test_index_built_by_workers_gives_same_results(journal):
    for number in range(23):
        body = f"## Why / decisions\nRetry {'token ' * number}"
        journal.add_entry(f"202403{number + 1:02}-note", body, files=["src/a.py"], supersedes="20240305-note")
    journal.write({".whydone/20240310-invalid.md": "No front matter"})
    code = """
import sys
from whydone import cli, processes
from whydone.index import builder
os.process_cpu_count = lambda: 3
builder._MIN_ENTRIES_PER_PROCESS = builder._MAX_BATCH_SIZE = 4
fork_counts = []
os.register_at_fork(after_in_parent=lambda: fork_counts.append(1))
sys.stderr = open(os.devnull, "w")
cli.main(sys.argv[1:])
print(len(fork_counts))
sys.stderr.close()
"""
    *lines, fork_count = run_python(code, *READ_COMMANDS[1], cwd=journal.root)
    assert fork_count == "3"
    for path in journal.root.glob(".whydone/.cache/*.sqlite"):
        path.unlink()
    assert lines == journal.run_whydone(*READ_COMMANDS[1]).stdout.splitlines()


@pytest.mark.parametrize("args", [["recall"], ["search", "approach"], ["show", "note"]], ids=" ".join)
def test_prefetched_scan_detects_in_place_edit(journal, monkeypatch, args):
    monkeypatch.setattr("whydone.index.scanner._MAX_ALWAYS_SCANNED_COUNT", -1)  # so that the last scan is recorded
    entry_id = journal.add_entry("20240301-note", "Use the first approach.")
    code = """
from whydone import cli
from whydone.index import scanner
os.process_cpu_count = lambda: 2
scanner._MIN_PREFETCH_DIRECTORY_BYTES = -1
os.register_at_fork(after_in_parent=lambda: print("forked"))
cli.main()
"""
    for _ in range(2):
        assert "first approach" in journal.run_whydone(*args).stdout
    assert (journal.root / ".whydone/.cache/last-scan").exists()
    path = journal.root / f".whydone/{entry_id}.md"
    path.write_text(path.read_text().replace("first", "other"))
    lines = run_python(code + NO_CHILDREN_CHECK, *args, cwd=journal.root)
    assert (lines[0], lines[-1]) == ("forked", "no children")
    assert "other approach" in "\n".join(lines)
    assert "first approach" not in "\n".join(lines)


def test_prefetched_scan_is_not_reused_after_entry_is_added(journal):
    journal.add_entry("20240301-note")
    journal.run_whydone("recall")
    code = """
import time
from whydone.index import scanner
os.process_cpu_count = lambda: 2
scanner._MIN_PREFETCH_DIRECTORY_BYTES = scanner._MAX_ALWAYS_SCANNED_COUNT = -1
directory = os.path.abspath(".whydone")

def add_entry_after_scan():
    scanner._workers_by_directory[directory]._pipe.peek()
    open(".whydone/20240302-new.md", "w").close()
    os.utime(directory, (time.time() + 1,) * 2)
    return scanner.get_fingerprint(directory)

print(scanner.call_with_prefetched_scan(directory, add_entry_after_scan) == scanner.get_fingerprint(directory, 60))
scanner.call_with_prefetched_scan(directory, lambda: None)
"""
    assert run_python(code + NO_CHILDREN_CHECK, cwd=journal.root) == ["False", "no children"]
