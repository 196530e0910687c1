"""Tests of the MCP server as a subprocess, over the stdio transport."""

import json
import signal
import subprocess
import sys

from tests.mcp_server.support import MEMORY, build_stdio_parameters, connect_client
from tests.support import run_successfully


def test_server_returns_saved_entry_from_each_read_tool_over_stdio(journal):
    sha = journal.commit("Retry less", {"src/pay.py": "RETRY_ON = [503]\n"})
    with connect_client(build_stdio_parameters(journal.root / "src")) as client:
        saved = client.call_tool("save_coding_memory", commitSha=sha[:8], **MEMORY)
        results = [
            client.get_memories("search_coding_memory", query="gateway retries"),
            client.get_memories("get_commit_memory", commitSha=sha),
            client.get_memories("get_file_memories", filePath="src/pay.py"),
            client.get_memories("get_recent_memories"),
        ]

    assert saved["saved"] is True
    assert saved["warnings"] == []
    for (memory,) in results:
        assert memory.items() >= (MEMORY | {"id": saved["id"], "commitSha": sha, "isStale": False}).items()
        assert memory["relevanceReason"]
        assert memory["createdAt"].endswith("Z")
    run_successfully(journal, "validate")


def test_server_writes_only_json_rpc_to_stdout_and_exits_at_eof(journal):
    journal.write({".whydone/20260101-broken.md": "no front matter"})
    initialize_params = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-m", "whydone", "mcp"], cwd=journal.root, **pipes) as server:

        def send_request(method, params):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode())
            server.stdin.write(b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        assert "search_coding_memory" in send_request("initialize", initialize_params)["instructions"]
        server.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        (content_block,) = send_request("tools/call", {"name": "get_recent_memories"})["content"]
        remaining_stdout, _ = server.communicate()

    assert json.loads(content_block["text"]) == {"memories": [], "parseErrors": ["20260101-broken"]}
    assert remaining_stdout == b""
    assert server.returncode == 0


def test_server_exits_on_sigint_while_stdin_is_open(journal):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-P", "-m", "whydone", "mcp"], cwd=journal.root, **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        assert server.wait(timeout=60) == -signal.SIGINT
        assert server.stderr.read() == b""


def test_server_detects_entries_edited_between_calls(journal):
    ids = [journal.add_entry(f"20260301-note-{index}") for index in range(3)]
    with connect_client(build_stdio_parameters(journal.root)) as client:
        assert client.get_ids("search_coding_memory", query="redis mongo") == []
        for entry_id, word in ((ids[0], "redis"), (ids[-1], "mongo")):
            journal.add_entry(entry_id, f"## Why\n{word} is there already.")
            assert client.get_ids("search_coding_memory", query=word) == [entry_id]
