"""Concurrent writers and readers, through the CLI, the hooks and MCP."""

import asyncio
import json
import multiprocessing
import os
import threading
from unittest import mock

import pytest
from mcp import Client

from tests.robustness.support import ENTRY_BODY, FILE, PROMPT, save_entry
from tests.support import posix_only, run_hook, run_successfully
from whydone.hooks import on_file_access as file_hook
from whydone.hooks import on_prompt as prompt_hook
from whydone.mcp_server.tools import create_server
from whydone.operations.transaction import acquire_write_lock
from whydone.project.discovery import find_project

ROUND_COUNT = int(os.environ.get("CONCURRENCY_ROUNDS", 1))
TASK = "Tune the pool"  # Shared by all writers, so that their entry ids collide.
MCP_RESULT_LIMIT = 50


class Workload:
    """Operations for the worker processes. Writers record each acknowledged save as a file in `saved_directory`."""

    def __init__(self, repo, saved_directory):
        self.repo, self.saved_directory, self.server = repo, saved_directory, create_server()
        checkboxes = "".join(f"- [ ] Check {index}\n" for index in range(4))
        self.initial_id = save_entry(
            repo, PROMPT, "--files", "pay.py", text=f"{ENTRY_BODY}\n## Verify-later / follow-ups\n{checkboxes}"
        )

    def run_command(self, *args, stdin=""):
        result = run_successfully(self.repo, *args, stdin=stdin)
        assert result.stderr == ""
        return result

    def call_tool(self, tool, **arguments):
        async def send_request():
            async with Client(self.server) as client:
                return await client.call_tool(tool, arguments | {"repoPath": str(self.repo.root)})

        result = asyncio.run(send_request())
        assert not result.is_error, result.content
        return json.loads(result.content[0].text)

    def list_saved_ids(self):
        return {self.initial_id, *os.listdir(self.saved_directory)}

    def read_creation_time(self, entry_id):
        return self.run_command("show", entry_id, "--json").json["results"][0]["created"]

    def record_save(self, response, marker):
        assert not [warning for warning in response["warnings"] if "not up to date" in warning]
        with (self.saved_directory / response["id"]).open("x") as file:
            file.write(marker)

    def save_entry(self, marker, *flags):
        self.record_save(self.run_command("save", "--json", "--task", TASK, "--text", marker, *flags).json, marker)

    def save_and_close_follow_up(self, marker):
        self.save_entry(marker, "--closes", f"{self.initial_id}#{int(marker.split()[1]) % 4 + 1}")

    def save_and_delete(self, marker):
        entry_id = self.run_command("save", "--json", "--task", marker + " temporary", "--text", marker).json["id"]
        self.run_command("delete", entry_id, "-f")
        self.save_entry(marker)

    def save_entry_over_mcp(self, marker):
        texts = dict.fromkeys(("intent", "summary", "decision", "why"), marker)
        self.record_save(self.call_tool("save_coding_memory", files=["pool.py"], task=TASK, **texts), marker)

    def check_cli_recall(self, _):
        saved_ids = self.list_saved_ids()
        assert saved_ids <= set(self.run_command("recall", "--all", "--json").ids)

    def validate_export_and_index(self, _):
        self.run_command("validate", "--quiet")
        saved_ids = self.list_saved_ids()
        assert saved_ids <= {memory["whydone"]["id"] for memory in self.run_command("export").json["memories"]}
        self.run_command("index")

    def run_hooks(self, _):
        assert self.initial_id in run_hook("file", self.repo.root, session=None, file="pay.py")
        assert self.initial_id in run_hook("prompt", self.repo.root, session=None, prompt=PROMPT)

    def check_mcp_recall(self, _):
        saved_ids = self.list_saved_ids()
        response = self.call_tool("get_recent_memories", limit=MCP_RESULT_LIMIT)
        assert "parseErrors" not in response
        returned_ids = {memory["id"] for memory in response["memories"]}
        assert len(returned_ids) == len(response["memories"])
        if omitted_ids := saved_ids - returned_ids:
            # With a large ROUND_COUNT the journal exceeds the limit. Only the oldest entries may then be omitted.
            assert len(returned_ids) == MCP_RESULT_LIMIT, omitted_ids
            known_ids = returned_ids & self.list_saved_ids()
            assert known_ids, returned_ids
            oldest_returned = min(map(self.read_creation_time, known_ids))
            assert max(map(self.read_creation_time, omitted_ids)) <= oldest_returned

    WRITERS = (save_entry, save_and_close_follow_up, save_and_delete, save_entry_over_mcp)
    READERS = (check_cli_recall, validate_export_and_index, run_hooks, check_mcp_recall)


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("storage", ["committed", "local"])
def test_concurrent_writes_lose_no_entry_and_reads_stay_consistent(repo, tmp_path, monkeypatch, storage):
    repo.commit("Code", {"pay.py": "pay\n", "pool.py": "pool\n"})
    repo.start_journal(storage=storage)
    (tmp_path / "saved").mkdir()
    workload = Workload(repo, tmp_path / "saved")
    workload.check_mcp_recall("")  # Load lazy imports before forking, so that the workers overlap.
    for hook in (file_hook, prompt_hook):  # A hook that times out prints nothing.
        monkeypatch.setattr(hook, "HOOK_TIMEOUT_SECONDS", 120)

    fork_context = multiprocessing.get_context("fork")
    operations = [operation for operation in (*Workload.WRITERS, *Workload.READERS) for _ in range(4)]
    barrier = fork_context.Barrier(len(operations))

    def run_worker(worker_index, operation):
        barrier.wait(120)
        for round_index in range(ROUND_COUNT * (2 if operation in Workload.READERS else 1)):
            operation(workload, f"Process {worker_index} round {round_index}.")

    processes = [fork_context.Process(target=run_worker, args=pair, daemon=True) for pair in enumerate(operations)]
    for process in processes:
        process.start()
    for process in processes:
        process.join(300)
    assert [process.exitcode for process in processes] == [0] * 32

    markers = {path.name: path.read_text() for path in workload.saved_directory.iterdir()}
    assert len(markers) == 16 * ROUND_COUNT
    assert all(marker in repo.read_entry(entry_id) for entry_id, marker in markers.items())
    assert repo.read_entry(workload.initial_id).count("- [x]") == 4
    for directory in [".whydone", *([".git/whydone/backup"] if storage == "local" else [])]:
        assert {path.stem for path in (repo.root / directory).glob("2*.md")} == {workload.initial_id, *markers}
    assert repo.read(".whydone/INDEX.md").count(TASK) == len(markers)
    workload.run_command("index", "--check")
    workload.check_mcp_recall("")


def test_index_waits_for_write_lock(journal):
    index_thread = threading.Thread(target=journal.run_whydone, args=["index"])
    with acquire_write_lock(find_project(journal.root)):
        index_thread.start()
        index_thread.join(0.2)
        journal.add_entry("20240301-written-meanwhile")
    index_thread.join()
    assert "written-meanwhile" in journal.read(".whydone/INDEX.md")


def test_save_keeps_both_entries_when_ids_collide(project):
    first_id = save_entry(project, "Same title", text="Why: the first")
    with mock.patch("whydone.operations.transaction.os", wraps=os) as mock_os:
        mock_os.path.lexists.return_value = False  # Simulate a file created right after the existence check.
        second_id = save_entry(project, "Same title", "--files", FILE, text="Why: the second")
    assert second_id == first_id + "-2"
    assert "the first" in project.read_entry(first_id)
    assert "the second" in project.read_entry(second_id)
