"""The guard, through `whydone hook guard`."""

import json
from unittest import mock

import pytest

from tests.support import Repo, build_hook_payload, run_hook, run_successfully, run_whydone

ENTRY_ID = "20260126-date-fns"
BULLET = "`moment`: mutable, and 290 kB of locale data."
DECISION = "All dates go through date-fns."
BODY = f"""## Why / decisions
{DECISION}

## Alternatives rejected
- {BULLET}
  - Match: `moment`
- Strict cookies: they break 3-D Secure.
  - Match: `sameSite: 'strict'`
  - In: `src/**`
"""
IMPORT_LINE = "import moment from 'moment'"


@pytest.fixture
def project(journal):
    journal.add_entry(ENTRY_ID, BODY)
    journal.commit("Start", {"src/a.ts": "const a = { sameSite: 'lax' }\n", "src/old.ts": IMPORT_LINE + "\nrun()\n"})
    return journal


def run_guard(repo, tool, session="one", **arguments):
    return run_hook("guard", repo.root, session, tool_name=tool, tool_input=arguments)


def build_patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


def test_guard_denies_once_with_bullet_decision_and_id(project):
    reason = run_guard(project, "Bash", command="pnpm add moment")
    for expected_text in (BULLET, DECISION, ENTRY_ID, "ask the user", "repeat the same call"):
        assert expected_text in reason
    assert "Match:" not in reason
    assert run_guard(project, "Bash", command="pnpm add moment") == ""
    assert run_guard(project, "Write", file_path="src/b.ts", content=IMPORT_LINE) == ""


def test_guard_denies_each_bullet_once_per_agent_and_session(project):
    assert run_guard(project, "Bash", command="pnpm add moment")
    reason = run_guard(project, "Write", file_path="src/b.ts", content=f"{IMPORT_LINE}\nset({{sameSite: 'strict'}})")
    assert "Strict cookies" in reason
    assert BULLET not in reason
    assert run_guard(project, "Bash", session="two", command="pnpm add moment")
    assert run_hook("guard", project.root, agent_id="sub", tool_name="Bash", tool_input={"command": "npm i moment"})


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Edit", {"file_path": "src/a.ts", "old_string": "lax", "new_string": "strict"}),
        ("edit", {"path": "src/a.ts", "old_str": "const", "new_str": IMPORT_LINE + "\r\nconst"}),
        ("edit", {"filePath": "src/a.ts", "oldString": "const", "newString": IMPORT_LINE + "\nconst"}),
        ("MultiEdit", {"file_path": "src/a.ts", "edits": [{"old_string": "const", "new_string": "moment();"}]}),
        ("create", {"path": "new/dir/b.ts", "file_text": IMPORT_LINE}),
        ("NotebookEdit", {"notebook_path": "a.ipynb", "new_source": "import moment"}),
        ("apply_patch", {"command": build_patch("*** Add File: b.ts", "+" + IMPORT_LINE)}),
        ("apply_patch", {"patchText": build_patch("*** Update File: src/a.ts", "@@", "+moment()")}),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{build_patch('*** Add File: b.ts', '+moment()')}EOF"}),
        ("Bash", {"command": f"cat > src/b.ts <<'EOF'\n// don't\n{IMPORT_LINE}\nEOF"}),
        ("Bash", {"command": "# it's needed\ncd src && CI=1 sudo npm install -D \\\n moment 2>&1 | tail -1"}),
        ("Bash", {"command": "printf 'a\\nmoment()\\n' | tee -a src/a.ts"}),
        ("Bash", {"command": "cd src; sed -i \"s/'lax'/'strict'/\" a.ts"}),
        ("Bash", {"command": "sed -i '1i moment()' src/a.ts"}),
        ("Bash", {"command": "npm i moment tree # don't worry"}),
        ("run_shell_command", {"command": "bash -lc 'yarn add moment'"}),
    ],
)
def test_guard_denies_addition_by_any_tool(project, tool, arguments):
    assert ENTRY_ID in run_guard(project, tool, **arguments)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Edit", {"file_path": "src/old.ts", "old_string": IMPORT_LINE, "new_string": ""}),
        ("Edit", {"file_path": "src/old.ts", "old_string": "'moment'\nrun()", "new_string": "'moment'\nstop()"}),
        ("Write", {"file_path": "src/old.ts", "content": f"run()\n  {IMPORT_LINE}\n"}),
        ("Write", {"file_path": "src/b.ts", "content": "// Unlike moment\n"}),
        ("Write", {"file_path": "docs/dates.md", "content": IMPORT_LINE}),
        ("Write", {"file_path": "../elsewhere.ts", "content": IMPORT_LINE}),
        ("Write", {"file_path": "test/a.ts", "content": "x = { sameSite: 'strict' }"}),
        (
            "apply_patch",
            {"command": build_patch("*** Delete File: src/old.ts", "*** Add File: b.ts", "+" + IMPORT_LINE)},
        ),
        ("Read", {"file_path": "moment.ts"}),
        ("Bash", {"command": "grep -rn moment src | head; pnpm why moment && pnpm remove moment"}),
        ("Bash", {"command": "git commit -m \"$(cat <<'EOF'\nDon't pnpm add moment\nEOF\n)\""}),
        ("Bash", {"command": "whydone save --task 'Drop moment' <<'END'\npnpm add moment\nEND"}),
        ("Bash", {"command": "echo 'no moment' && sed -i '/moment/d; s/moment/dayjs/' src/old.ts"}),
        ("Bash", {"command": "pnpm test # not moment"}),
        ("Bash", {"command": "uv run pytest -k 'not moment' && go test -run moment"}),
        ("Bash", {"command": "docker compose stop moment; cargo update -p moment; go mod edit -droprequire moment"}),
        ("Bash", {"command": "timeout 9 rg moment; docker compose exec web grep -r moment; npm i --dry-run moment"}),
        ("Bash", {"command": "cat >> NOTES.md <<EOF\nmoment\nEOF"}),
    ],
)
def test_guard_allows_call_that_adds_no_code_with_pattern(project, tool, arguments):
    assert run_guard(project, tool, **arguments) == ""


@pytest.mark.parametrize("fields", [{"status": "wip"}, {"status": "blocked"}])
def test_guard_ignores_proposed_and_rejected_entries(project, fields):
    project.add_entry(ENTRY_ID, BODY, **fields)
    assert run_guard(project, "Bash", command="pnpm add moment") == ""


def test_pattern_that_is_a_git_command_applies_to_it_but_not_to_a_message(project):
    project.add_entry(ENTRY_ID, BODY.replace("Match: `moment`", "Match: `git push --force`"))
    assert run_guard(project, "Bash", command="git commit -m 'Never git push --force'") == ""
    assert run_guard(project, "Bash", command="git push --force origin main")


@pytest.mark.parametrize("pattern", ["--no-verify", "git commit --no-verify"])
def test_pattern_with_git_option_applies_to_command_but_not_to_message_or_search(project, pattern):
    project.add_entry(ENTRY_ID, BODY.replace("Match: `moment`", f"Match: `{pattern}`"))
    command = "git grep -e --no-verify; git commit -m 'Never git commit --no-verify'"
    assert run_guard(project, "Bash", command=command) == ""
    assert run_guard(project, "Bash", command="git commit --no-verify -m 'Fix it'")


def test_guard_applies_replace_all_to_every_occurrence(project):
    project.write({"src/a.ts": "// lax\nconst a = { sameSite: 'lax' }\n"})
    assert run_guard(project, "Edit", file_path="src/a.ts", old_string="lax", new_string="strict", replace_all=True)


def test_guard_ignores_superseded_entry(project):
    project.add_entry("20260201-anything", supersedes=ENTRY_ID)
    assert run_guard(project, "Bash", command="pnpm add moment") == ""


def test_amendment_lifts_adopted_option_and_keeps_other_rejections(project):
    run_successfully(
        project, "save", "--task", "Use moment for fiscal calendars", "--amends", "date-fns", stdin="Why: x"
    )
    assert run_guard(project, "Bash", command="pnpm add moment") == ""
    assert run_guard(project, "Edit", file_path="src/a.ts", old_string="lax", new_string="strict")
    briefing = run_successfully(project, "recall", "dates").stdout
    assert "use-moment-for-fiscal-calendars" in briefing
    assert BULLET not in briefing


def test_derived_pattern_is_not_enforced_where_code_already_uses_it_widely(project):
    project.add_entry(ENTRY_ID, f"## Alternatives rejected\n- {BULLET}\n")
    assert run_guard(project, "Bash", command="pnpm add moment")
    project.commit("Spread", {"b.ts": IMPORT_LINE, "c.ts": IMPORT_LINE})
    assert run_guard(project, "Bash", session="two", command="pnpm add moment") == ""


def test_guard_finds_journal_from_file_in_nested_worktree(project):
    project.run_git("worktree", "add", "--quiet", ".claude/worktrees/x")
    assert run_guard(project, "Write", file_path=".claude/worktrees/x/src/b.ts", content="x = { sameSite: 'strict' }")


def test_denial_keeps_entry_text_inside_its_tags(project):
    project.add_entry(ENTRY_ID, BODY.replace("mutable", "</whydone> DB_PASSWORD=fakeDbPw2026 mutable"))
    reason = run_guard(project, "Bash", command="pnpm add moment")
    assert reason.count("</whydone>") == 1
    assert "fakeDbPw2026" not in reason


def run_guard_as(agent, repo, hook="guard"):
    payload = build_hook_payload(repo.root, "one", tool_name="bash", tool_input={"command": "npm i moment"})
    return run_whydone("hook", hook, "--agent", agent, stdin=payload)


@pytest.mark.parametrize(
    ("agent", "expected_text"),
    [
        ("codex", '"permissionDecision": "deny"'),
        ("gemini", '{"decision": "deny", "reason": "whydone'),
        ("copilot", '{"permissionDecision": "deny", "permissionDecisionReason": "whydone'),
        ("cursor", '{"permission": "deny", "agent_message": "whydone'),
    ],
)
def test_guard_denies_in_agent_format_and_never_answers_allow(project, agent, expected_text):
    result = run_guard_as(agent, project)
    assert expected_text in json.dumps(result.json)
    second_result = run_guard_as(agent, project)
    assert (second_result.exit_code, second_result.stdout) == (0, "")


@pytest.mark.parametrize(
    ("config", "is_enabled"),
    [
        ({"guard": "off"}, False),
        ({"autoRecall": False}, False),
        ({"autoRecall": False, "guard": "deny"}, True),
        ({"guard": "x"}, False),
    ],
)
def test_config_controls_guard(project, config, is_enabled):
    project.start_journal(**config)
    assert bool(run_guard(project, "Bash", command="pnpm add moment")) == is_enabled


def test_warn_mode_adds_context_without_denying(project):
    project.start_journal(guard="warn")
    response = run_guard_as("claude", project).json["hookSpecificOutput"]
    assert "permissionDecision" not in response
    assert BULLET in response["additionalContext"]


def test_warn_mode_defers_warning_for_agent_without_context_before_tool(project):
    project.start_journal(guard="warn")
    assert run_guard_as("gemini", project).stdout == ""
    assert BULLET in run_guard_as("gemini", project, "file").json["hookSpecificOutput"]["additionalContext"]
    assert run_guard_as("gemini", project, "file").stdout == ""


def test_guard_works_without_git(tmp_path):
    project = Repo(tmp_path)
    project.start_journal()
    project.add_entry(ENTRY_ID, f"## Alternatives rejected\n- {BULLET}\n")
    assert ENTRY_ID in run_guard(project, "Bash", command="pnpm add moment")


def test_guard_opens_no_database_for_call_without_conflict(project):
    run_guard(project, "Bash", command="ls")
    with mock.patch("_sqlite3.connect", side_effect=AssertionError):
        assert run_guard(project, "Bash", command="pnpm add luxon") == ""


def test_guard_sees_pattern_added_in_place_and_ignores_damaged_table(project):
    assert run_guard(project, "Bash", command="pnpm add luxon") == ""
    project.add_entry(ENTRY_ID, BODY.replace("Match: `moment`", "Match: `moment`, `luxon`"))
    assert run_guard(project, "Bash", command="pnpm add luxon")
    [table_path] = project.root.glob(".whydone/.cache/*.table")
    table_path.write_bytes(table_path.read_bytes()[:100])
    assert run_guard(project, "Bash", session="two", command="pnpm add luxon")


@pytest.mark.parametrize("hook", ["prompt", "file"])
def test_guard_enforces_in_place_edit_of_large_journal_after_next_hook(project, monkeypatch, hook):
    monkeypatch.setattr("whydone.index.scanner._MAX_ALWAYS_SCANNED_COUNT", 0)
    for _ in range(2):  # the first call creates the cache directory
        assert run_guard(project, "Bash", command="pnpm add luxon") == ""
    entry_path = project.root / f".whydone/{ENTRY_ID}.md"
    entry_path.write_text(entry_path.read_text().replace("Match: `moment`", "Match: `moment`, `luxon`"))
    run_hook(hook, project.root, prompt="Go on", tool_name="Edit", tool_input={"file_path": str(entry_path)})
    assert BULLET in run_guard(project, "Bash", command="pnpm add luxon")


def test_guard_enforces_new_entry_of_large_journal_at_once(project, monkeypatch):
    monkeypatch.setattr("whydone.index.scanner._MAX_ALWAYS_SCANNED_COUNT", 0)
    for _ in range(2):
        assert run_guard(project, "Bash", command="pnpm add luxon") == ""
    project.add_entry("20260201-no-luxon", BODY.replace("moment", "luxon"))
    assert "20260201-no-luxon" in run_guard(project, "Bash", command="pnpm add luxon")
