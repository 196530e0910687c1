"""Tests of the MCP tools, called on an in-process server."""

from concurrent.futures import InterpreterPoolExecutor, ThreadPoolExecutor

import pytest

from tests.mcp_server.support import MEMORY
from tests.support import Repo
from whydone.mcp_server.tools import create_server


def test_tools_require_whyline_arguments_and_declare_read_only_hint(client):
    tools = {tool.name: tool for tool in client.portal.call(client.async_client.list_tools).tools}
    required = {name: set(tool.input_schema.get("required", [])) for name, tool in tools.items()}
    assert required == {
        "search_coding_memory": {"query"},
        "get_recent_memories": set(),
        "get_file_memories": {"filePath"},
        "get_commit_memory": {"commitSha"},
        "save_coding_memory": {"files", "intent", "summary", "decision", "why"},
    }
    assert [name for name, tool in tools.items() if not tool.annotations.read_only_hint] == ["save_coding_memory"]


@pytest.mark.parametrize("mode", ["auto", "ask", "manual"])
def test_server_instructions_require_consent_unless_mode_is_auto(repo, monkeypatch, mode):
    repo.start_journal(mode=mode)
    monkeypatch.chdir(repo.root)
    assert ("only if they agree" in create_server().instructions) == (mode != "auto")


@pytest.fixture(params=["small", "large"])
def journal_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr("whydone.index.scanner._MIN_PREFETCH_DIRECTORY_BYTES", -1)
        monkeypatch.setattr("whydone.index.scanner._MAX_ALWAYS_SCANNED_COUNT", -1)
    # Later tests fork, which a running subinterpreter would make fail.
    with InterpreterPoolExecutor(max_workers=1) as executor:
        monkeypatch.setattr("whydone.mcp_server.tools._scan_executor", executor)
        yield


@pytest.mark.usefixtures("journal_size")
def test_search_detects_pulled_edited_and_deleted_entries(client, journal, tmp_path):
    assert client.get_ids("search_coding_memory", query="redis") == []
    teammate = journal.clone(tmp_path / "teammate")
    entry_id = teammate.add_entry("20260301-cache", "## Why\nRedis is there already.")
    teammate.commit()
    journal.run_git("pull", "--quiet", teammate.root)
    assert client.get_ids("search_coding_memory", query="redis") == [entry_id]
    journal.add_entry(entry_id, "## Why\nMongo is there already.")
    assert client.get_ids("search_coding_memory", query="redis") == []
    assert client.get_ids("search_coding_memory", query="mongo") == [entry_id]
    journal.write({f".whydone/{entry_id}.md": None})
    assert client.get_ids("search_coding_memory", query="mongo") == []


def test_search_filters_by_tags_and_dates_and_ranks_by_files(client, journal):
    old_id = journal.add_entry("20260101-cache-a", tags=["db", "speed"], files=["a.py"])
    new_id = journal.add_entry("20260301-cache-b", tags=["db"], files=["b.py"])

    def search_ids(**arguments):
        return client.get_ids("search_coding_memory", query="cache", **arguments)

    assert search_ids() == search_ids(tags=None, since=None, repoId="anything") == [new_id, old_id]
    assert search_ids(files=[str(journal.root / "a.py")]) == [old_id, new_id]
    assert search_ids(tags=["DB", "speed"]) == search_ids(tags="speed") == search_ids(before="2026-02-01") == [old_id]
    assert search_ids(since="2026-02-01T10:00:00.000Z") == search_ids(limit=1) == [new_id]


def test_get_file_memories_returns_only_matching_entries_across_renames(client, journal):
    entry_id = journal.add_entry("20260101-pay", files=["src/old.py"])
    journal.add_entry("20260102-pay-neighbour", files=["src/other.py"])
    journal.commit("Add", {"src/old.py": "RETRY_ON = [503]\n", "src/other.py": ""})
    journal.run_git("mv", "src/old.py", "src/pay.py")
    journal.commit("Rename")
    assert client.get_ids("get_file_memories", filePath="src/pay.py") == [entry_id]
    assert client.get_ids("get_file_memories", filePath="src/none.py") == []


def test_save_closes_follow_up_by_number_from_read_tool(client, journal):
    entry_id = journal.add_entry("20260101-pay", "## Follow-ups\n- [x] One\n- [ ] Two\n")
    (memory,) = client.get_memories("get_recent_memories")
    assert (memory["followUps"], memory["followUpNumbers"]) == (["Two"], [2])
    client.call_tool("save_coding_memory", closes=[f"{entry_id}#2"], status="wip", **MEMORY)
    assert "- [x] Two" in journal.read_entry(entry_id)
    assert client.get_memories("get_recent_memories")[0]["status"] == "wip"


def test_save_redacts_secret_that_spans_title_truncation(client, journal):
    token = "ghp_" + "a1B2" * 9
    saved = client.call_tool("save_coding_memory", **MEMORY | {"intent": f"{'word ' * 16}x={token}{token[4:]} leaked"})
    assert "a1B2" not in journal.read_entry(saved["id"])
    assert "Redacted" in saved["warnings"][0]


def test_tools_report_invalid_arguments_and_keep_serving(client, journal):
    for tool, arguments, expected_error in [
        ("search_coding_memory", {}, "query"),
        ("search_coding_memory", {"query": "x", "since": "03/04/2026"}, "ambiguous"),
        ("search_coding_memory", {"query": "x", "repoPath": "nowhere"}, "Check the path"),
        ("get_recent_memories", {"limit": 0}, "limit"),
        ("get_file_memories", {"filePath": "../elsewhere.py"}, "outside the project"),
        ("get_file_memories", {"filePath": " "}, "filePath"),
        ("get_file_memories", {"filePath": "a.py", "lines": "9-3"}, "no such lines"),
        ("get_file_memories", {"filePath": "a.py", "lines": "top"}, "lines"),
        ("get_commit_memory", {"commitSha": "--all"}, "not a commit"),
        ("get_commit_memory", {"commitSha": "a\0b"}, "commitSha"),
        ("save_coding_memory", MEMORY | {"intent": " "}, "`task` and `intent` are both empty"),
        ("save_coding_memory", MEMORY | {"decision": "", "why": ""}, "`decision` and `why` are both empty"),
        ("save_coding_memory", MEMORY | {"supersedes": ["nothing"]}, "There is no entry"),
        ("save_coding_memory", MEMORY | {"why": "x " * 600_000}, "1 MiB"),
    ]:
        assert expected_error in client.get_error(tool, **arguments)
    assert client.get_memories("get_recent_memories") == []
    assert journal.run_git("status", "--porcelain") == ""


def test_repo_path_selects_journal_but_rejects_missing_or_private_journal(client, tmp_path):
    other_repo = Repo.create(tmp_path / "other")
    assert "whydone init" in client.get_error("save_coding_memory", repoPath=str(other_repo.root), **MEMORY)
    assert not (other_repo.root / ".whydone").exists()

    other_repo.start_journal()
    saved = client.call_tool("save_coding_memory", repoPath=str(other_repo.root), **MEMORY)
    assert client.get_ids("get_file_memories", filePath="src/pay.py", repoPath=str(other_repo.root)) == [saved["id"]]
    assert client.get_ids("get_recent_memories") == []

    other_repo.start_journal(storage="local")
    assert "private" in client.get_error("get_recent_memories", repoPath=str(other_repo.root))


def test_tools_lose_no_entries_under_concurrent_calls(client):
    def save_and_read(_):
        entry_id = client.call_tool("save_coding_memory", **MEMORY)["id"]
        assert entry_id in client.get_ids("search_coding_memory", query="gateway")
        return entry_id

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(save_and_read, range(6)))) == 6


def test_save_rejects_unknown_argument_and_drops_placeholder_follow_up(client, journal):
    assert "no argument follow_ups" in client.get_error("save_coding_memory", **MEMORY, follow_ups=["Watch it"])
    assert client.get_ids("get_recent_memories") == []
    client.call_tool("save_coding_memory", **MEMORY | {"followUps": ["None."]})
    assert journal.run_whydone("follow-ups").stdout == ""


@pytest.mark.parametrize("path", ["auth.py", "{root}/auth.py"])
def test_save_writes_to_nested_worktree_that_has_the_work(client, journal, path):
    worktree = Repo(journal.root / ".claude/worktrees/one")
    journal.run_git("worktree", "add", "--quiet", worktree.root)
    worktree.write({"auth.py": "x\n"})
    result = client.call_tool("save_coding_memory", **MEMORY | {"files": [path.format(root=worktree.root)]})
    assert "files: [auth.py]" in worktree.read_entry(result["id"])
    assert "branch: one" in worktree.read_entry(result["id"])


def test_save_requires_repo_path_when_two_worktrees_have_the_work(client, journal):
    journal.run_git("worktree", "add", "--quiet", ".claude/worktrees/one")
    journal.write({"auth.py": "x\n", ".claude/worktrees/one/auth.py": "y\n"})
    assert "`repoPath` is empty" in client.get_error("save_coding_memory", **MEMORY | {"files": ["auth.py"]})
