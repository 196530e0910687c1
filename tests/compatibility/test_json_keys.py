"""The keys of every JSON output and stored file are a public interface. To add a key, add its name below."""

import asyncio
import json
import os
import re
import sys

import pytest
import yaml
from mcp import Client, StdioServerParameters

from tests.support import run_successfully, run_whydone


def build_keys(*names, **children):
    """Return key paths such as `results[].drift.ageDays`.

    Each item of `names` is a space-separated string of keys: `tags[]` is a list of scalars, and `*` is a key that
    is data, such as a path. Each value of `children` is the keys of a nested object or, in a list, of a list's items.
    """
    paths = {name for text in names for name in text.split()}
    for name, child in children.items():
        prefix, child_paths = (f"{name}[]", child[0]) if isinstance(child, list) else (name, child)
        paths |= {prefix, *(f"{prefix}.{path}" for path in child_paths)}
    return frozenset(paths)


DRIFT = build_keys("ageDays commits lineSurvival removed[] verifyFirst", renamed=build_keys("*"))
HIT = build_keys(
    "id file date task status tags[] files[] score relevanceReason",
    "superseded supersededBy[] amends[] amendedBy[] pinned hasVerifyLater openFollowUps isStale",
    components=build_keys("files tags keywords recency"),
    successors=[build_keys("id date task")],
    drift=DRIFT,
)
REPORT = build_keys(
    "total eligible returned parseErrors[]",
    query=build_keys("terms[] files[] tags[]"),
    results=[HIT],
)
SEARCH = REPORT | build_keys(results=[build_keys("repo")])
SHOW = REPORT | build_keys(
    results=[
        build_keys("links[] supersedes[] keywords[] commits[] blobs[] branch source created confirmed origin body")
    ],
)
WHY = REPORT | build_keys(
    "tied caveat",
    commits=[build_keys("sha date author subject body")],
)
CONFLICT = build_keys("id alternative file line")
CHECK_ISSUE = build_keys("file line code message")
CHECK_HIT = build_keys(
    notes=build_keys("Decision Notes Rejected Gotchas Open Was") | {"Now (20200103-cookie-sessions)"},
    lines=[build_keys("file first last")],
)
CHECK = REPORT | build_keys(
    "base mergeBase caveats[] needsEntry",
    conflicts=[CONFLICT],
    results=[CHECK_HIT],
    entries=build_keys("added[] edited[] removed[]"),
    errors=[CHECK_ISSUE],
    warnings=[CHECK_ISSUE],
)
STATUS = build_keys(
    "mode storage language entries git tags[] ask askReason",
    conflicts=[CONFLICT],
    unlogged=build_keys("files[] fileCount", commits=[build_keys("sha subject")]),
    related=[build_keys("id task decision", openFollowUps=build_keys("*"))],
)
STATS = build_keys(
    "entries openFollowUps stale parseErrors[]",
    statuses=build_keys("done wip superseded"),
    months=build_keys("*"),
    topFiles=[build_keys("file entries")],
    topTags=[build_keys("tag entries")],
    stalest=[build_keys("id", drift=DRIFT)],
    filesWithoutEntry=[build_keys("file commits")],
)
VALIDATION_ISSUE = build_keys("code field message line")
VALIDATE = build_keys(
    "totalErrors totalWarnings",
    results=[build_keys("file stem", errors=[VALIDATION_ISSUE], warnings=[VALIDATION_ISSUE])],
)
SAVE = build_keys("id file saved warnings[]")
FOLLOW_UPS = build_keys(followUps=[build_keys("id number text done")])
FOLLOW_UPS_DONE = build_keys("closed[] saved warnings[]")
INDEX = build_keys("written[] count outdated[]")
DOCTOR = build_keys("ok", checks=[build_keys("check status message fix")])
IMPORTED_ENTRY = build_keys("source id")
IMPORT = build_keys(
    "dryRun withoutFiles[] warnings[]",
    added=[IMPORTED_ENTRY],
    refreshed=[IMPORTED_ENTRY],
    alreadyThere=[IMPORTED_ENTRY],
    skipped=[build_keys("source reason")],
)
EXPORTED_MEMORY = build_keys(
    "id createdAt updatedAt task branch commitSha source repoId repoName embeddingText",
    "intent summary decision why files[] tags[] alternativesRejected[] risks[] followUps[]",
    whydone=build_keys("id status supersededBy[] file"),
)
EXPORT = build_keys("schemaVersion private", memories=[EXPORTED_MEMORY])

MCP_ACTIVE_MEMORY = build_keys(
    "id createdAt task relevanceReason isStale commitSha status followUpNumbers[] drift rest",
    "intent summary decision why files[] tags[] alternativesRejected[] risks[] followUps[]",
)
MCP_MEMORY = MCP_ACTIVE_MEMORY | build_keys("supersededBy[]", inForce=[build_keys("id")])
MCP_RESULT = build_keys("parseErrors[]", memories=[MCP_MEMORY])
# A successor that is not among the results is summarized in `inForce`.
MCP_RESULT_WITHOUT_SUCCESSOR = MCP_RESULT | build_keys(memories=[build_keys(inForce=[build_keys("task decision")])])
MCP_RECENT = build_keys("parseErrors[]", memories=[MCP_ACTIVE_MEMORY])
MCP_SAVE = build_keys("id file saved warnings[]")

MANIFEST_ITEM = build_keys(
    "id date slug task status tags[] files[] links[] supersedes[]",
    "_sections[] _parseError _supersededBy[]",
)
INSTALLED_FILES = {
    ".git/whydone/machine.lock": build_keys(
        "hooks git_hook agents[]",
        added=build_keys("*[] *[][]"),
        kept=build_keys("*[]"),
    ),
    ".whydone/install.lock": build_keys("version block[]", files=build_keys("*[]")),
    ".whydone/answers.yml": build_keys("agents[] journal_only language mcp mode skill_prefix storage"),
    ".whydone/config.json": build_keys("configVersion mode storage language"),
}
# Written only if the template is in a git checkout and, for `_commit`, has no uncommitted change.
OPTIONAL_ANSWERS = ("_commit", "_src_path")

# Each command line is run with --json.
COMMAND_KEYS = {
    "check --base main": CHECK,
    "doctor": DOCTOR,
    "follow-ups": FOLLOW_UPS,
    "follow-ups done cookie-sessions#1": FOLLOW_UPS_DONE,
    "import docs/adr": IMPORT,
    "index": INDEX,
    "index --check": INDEX,
    "list": SEARCH,
    "list --all-repos": SEARCH,
    "recall sessions --files src/auth.py --tags auth": REPORT,
    "save --task Retry --text Retry": SAVE,
    "save --task Retry --text Retry --dry-run": SAVE | build_keys("preview"),
    "search sessions --file src/auth.py --tag auth": SEARCH,
    "search sessions --all-repos": SEARCH,
    "show token-sessions": SHOW,
    "show --commit main~3": SHOW,
    "stats": STATS,
    "stats --all-repos": STATS | build_keys(repos=[STATS | build_keys("repo")]),
    "status": STATUS,
    "validate": VALIDATE,
    "why src/auth.py:3": WHY,
}
MCP_CALLS = {
    "search_coding_memory": ({"query": "sessions"}, MCP_RESULT),
    "get_file_memories": ({"filePath": "src/token.py"}, MCP_RESULT_WITHOUT_SUCCESSOR),
    "get_commit_memory": ({"commitSha": "main~3"}, MCP_RESULT),
    "get_recent_memories": ({}, MCP_RECENT),
    "save_coding_memory": (dict.fromkeys(("files", "intent", "summary", "decision", "why"), "Retry"), MCP_SAVE),
}

ENTRY_BODY = """\
## What changed
The session store.

## Why / decisions
Sessions must be revocable.

## Alternatives rejected
- A deny list

## Gotchas / risks
- Sessions expire

## Verify-later / follow-ups
- [ ] Set SameSite
"""


def collect_key_paths(value, expected_paths, prefix=""):
    """Yield the key paths of `value`. A list contributes the keys of all its items, so an empty one has none."""
    if isinstance(value, list):
        for item in value:
            path = f"{prefix}[]" if isinstance(item, list) else prefix
            yield path
            yield from collect_key_paths(item, expected_paths, path)
    elif isinstance(value, dict):
        has_data_keys = any(path.startswith(f"{prefix}.*") for path in expected_paths)
        for key, child in value.items():
            path = f"{prefix}.{'*' if has_data_keys else key}" if prefix else key
            path += "[]" if isinstance(child, list) else ""
            yield path
            yield from collect_key_paths(child, expected_paths, path)


def assert_keys(value, expected_paths):
    assert set(collect_key_paths(value, expected_paths)) == expected_paths


@pytest.fixture
def project(journal):
    """A feature branch whose entries and history populate every nested object and optional key."""
    source_files = {
        "src/auth.py": "STORE = 'cookie'\n" + "\n" * 2,
        "src/token.py": "ALGORITHM = 'HS256'\n",
        "src/login.py": "MAX_ATTEMPTS = 3\n",
        "src/legacy.py": "ENABLED = False\n",
    }
    sha = journal.commit("Add sessions", source_files, date="2020-01-01T12:00:00Z")
    files = ["src/auth.py", "src/login.py", "src/legacy.py"]
    fields = {"commits": [sha], "branch": "main", "links": ["https://example.com/pull/7"], "blobs": ["0123456789ab"]}
    old_id = journal.add_entry(
        "20200102-token-sessions", ENTRY_BODY, files=[*files, "src/token.py"], tags=["auth"], status="wip", **fields
    )
    # More than 10 tags truncates the MCP result, which adds `rest`.
    tags = ["auth", *(f"tag-{number}" for number in range(10))]
    journal.add_entry("20200103-cookie-sessions", ENTRY_BODY, files=files, tags=tags, supersedes=[old_id], **fields)
    journal.add_entry("20200104-key-rotation", ENTRY_BODY, files=["src/token.py"], tags=tags, status="wip")
    journal.add_entry("20200104-options", "A body without headings.\n", files=["src/auth.py"])
    journal.add_entry("20200101-no-redis", "## Alternatives rejected\n- Redis: one more service.\n  - Match: `redis`\n")
    journal.commit("Add entries", {"src/pay.py": "RETRIES = 1\n"}, date="2020-01-04T12:00:00Z")
    journal.write({"src/login.py": None, "src/signin.py": source_files["src/login.py"], "src/legacy.py": None})
    journal.commit("Rename the login module", {"src/pay.py": "RETRIES = 2\n"})
    auth_lines = ["STORE = 'cookie'\n", *(f"OPTION_{number} = True\n" for number in range(20))]
    journal.commit("Add options", {"src/auth.py": "".join(auth_lines), "src/pay.py": "RETRIES = 3\n"})
    journal.run_git("switch", "--quiet", "--create", "feature")
    journal.add_entry("20200105-invalid", status="unknown", supersedes=["20190101-missing"])
    journal.write({".whydone/20200106-unparsable.md": "No front matter.\n"})
    journal.commit("Add invalid entries", date="2020-01-06T12:00:00Z")
    journal.commit("Store sessions in Redis", {"src/auth.py": "".join(["STORE = 'redis'\n", *auth_lines[1:]])})
    return journal


def prepare_adr_import(repo):
    """Leave one ADR each that is unchanged, edited, new and skipped."""

    def write_adr(number, title, decision):
        text = f"# {number}. {title}\n\nDate: 2020-02-0{number}\n\n## Status\n\nAccepted\n\n## Decision\n\n{decision}\n"
        repo.write({f"docs/adr/000{number}-{title.lower()}.md": text})

    write_adr(1, "Postgres", "Use Postgres.")
    write_adr(2, "Queue", "Use a queue.")
    run_successfully(repo, "import", "docs/adr")
    write_adr(2, "Queue", "Use a durable queue.")
    write_adr(3, "Metrics", "Export metrics.")
    repo.write({"docs/adr/0004-empty.md": ""})


@pytest.mark.parametrize("command_line", COMMAND_KEYS)
def test_json_output_has_expected_keys(project, command_line):
    if command_line.startswith("import"):
        prepare_adr_import(project)
    assert_keys(project.run_whydone(*command_line.split(), "--json").json, COMMAND_KEYS[command_line])


def test_command_keys_cover_every_json_flag():
    commands = re.findall(r"^  ([a-z][a-z-]*)  ", run_whydone("--help").stdout, re.MULTILINE)
    json_commands = {name for name in commands if re.search(r"--json\b", run_whydone(name, "--help").stdout)}
    assert json_commands == {command_line.split()[0] for command_line in COMMAND_KEYS}


def test_export_has_expected_keys(project):
    assert_keys(run_successfully(project, "export", "--format", "json").json, EXPORT)


def test_mcp_results_have_expected_keys(project, subtests):
    arguments = ["-P", "-m", "whydone", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=project.root, env=dict(os.environ))

    async def call_tools():
        async with Client(server) as client:
            tool_names = {tool.name for tool in (await client.list_tools()).tools}
            return tool_names, {name: await client.call_tool(name, call[0]) for name, call in MCP_CALLS.items()}

    tool_names, results = asyncio.run(call_tools())
    assert tool_names == MCP_CALLS.keys()
    for name, result in results.items():
        with subtests.test(name):
            assert not result.is_error, result.content
            assert_keys(json.loads(result.content[0].text), MCP_CALLS[name][1])


def test_manifest_has_expected_keys(project):
    run_successfully(project, "index")
    for item in json.loads(project.read(".whydone/manifest.json")):
        assert_keys(item, MANIFEST_ITEM)


def test_installed_files_have_expected_keys(repo, subtests):
    (repo.root / ".claude").mkdir()  # an empty directory that exists before `init` is recorded in `kept`
    run_successfully(repo, "init", "--yes", "--mcp", "--git-hook", "--language", "English")
    for path, expected_paths in INSTALLED_FILES.items():
        with subtests.test(path):
            if path.endswith(".yml"):
                values = yaml.safe_load(repo.read(path))
                values = {key: value for key, value in values.items() if key not in OPTIONAL_ANSWERS}
            else:
                values = json.loads(repo.read(path))
            assert_keys(values, expected_paths)
