"""Tests of how entries are formatted in MCP tool results."""

import json

from tests.mcp_server.support import MEMORY


def test_results_mark_superseded_entry_and_include_successor(client, journal):
    sha = journal.commit("Retry less", {"src/pay.py": "RETRY_ON = [503]\n"})
    old_id = client.call_tool("save_coding_memory", commitSha=sha, **MEMORY)["id"]
    reversal = {"intent": "Move to a queue", "summary": "", "decision": "A worker drains it", "why": "It is simpler"}
    new_id = client.call_tool("save_coding_memory", files=["queue.py"], supersedes=old_id, **reversal)["id"]

    for (memory,) in (
        client.get_memories("search_coding_memory", query="gateway"),
        client.get_memories("get_file_memories", filePath="src/pay.py"),
        client.get_memories("get_commit_memory", commitSha=sha),
    ):
        assert memory["decision"].startswith(f"SUPERSEDED by {new_id}")
        assert memory["supersededBy"] == [new_id]
        assert memory["isStale"] is True
        assert memory["followUps"] == []
        assert "A worker drains it" in memory["inForce"][0]["decision"]
    assert client.get_ids("get_recent_memories") == [new_id]


def test_results_truncate_long_entries_and_include_show_command(client, journal):
    body = "## Why\n" + "Because of the cache. " * 2000 + "\n## Risks\n" + "- It may be cold\n" * 500
    for day in range(10, 20):
        journal.add_entry(f"202601{day}-cache", body, files=[f"src/{index}.py" for index in range(200)])
    memories = client.get_memories("search_coding_memory", query="cache")
    assert len(memories) == 10
    assert len(json.dumps(memories)) < 16_000
    assert memories[0]["rest"] == "whydone show 20260119-cache"
    assert memories[0]["risks"][0] == "It may be cold"
