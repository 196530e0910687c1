"""The sample project and decision that the tests with real clients share."""

import json
import re
import sys
from pathlib import Path

from tests.support import run_successfully

# The directory of the `whydone` command under test.
SCRIPTS_DIRECTORY = Path(sys.executable).parent

PROJECT_FILES = {"src/payments.py": "RETRY_ON = [500, 503]\n", "src/banner.py": "COLOUR = 'red'\n"}
REMINDER = "whydone: recent work has no journal entry"

TASK = "Retry payments only on 503"
DECISION = "The gateway charges twice when a timeout is retried"
BODY = f"## Why / decisions\n{DECISION}, so only a 503 is safe.\n"
REJECTED_OPTION = "A blinking banner: it hides the retry button."
SAVE_ARGUMENTS = "--task 'Go blue' --text 'Why: Red looked like an error.'"
GOTCHA = """Its reply is {"retry": false} even then, and the gateway's `$RETRY` flag can't be trusted."""


def install_whydone(repo, *flags):
    run_successfully(repo, "init", *flags)
    repo.commit("Set up whydone")


def add_history(repo):
    """Commit the decision, and enough other entries to give its terms a high IDF."""
    repo.add_entry("20260701-retry-payments", BODY, task=TASK, files=["src/payments.py"], tags=["payments"])
    for day, topic in enumerate(["fonts", "logging", "backups", "search", "uploads", "emails", "themes"], 10):
        repo.add_entry(f"202606{day}-{topic}", f"## Why / decisions\nKeep {topic} in one module.\n")
    repo.commit("Log the decisions")


def read_saved_entry(repo):
    """Assert that the journal is valid, and return the text of the entry that the model saved."""
    run_successfully(repo, "validate")
    [entry] = repo.root.glob(".whydone/*-retry-payments-only-on-503.md")
    return entry.read_text()


def find_skill_command(request, command):
    """Return the command line prefix that the skill in `request` gives for the whydone subcommand `command`."""
    return re.findall(rf'(?:^|`)((?:whydone|"[^`\n]*") {command})\b', request.text, re.MULTILINE)[-1]


def build_save_command(command_prefix="whydone save"):
    return f"{command_prefix} --task '{TASK}' --tags payments <<'END'\n{BODY}END"


def build_save_command_with_json(command_prefix):
    """Use `--text`, as the log skill does for text that would need approval in a Claude Code here-document."""
    text = f"Why: {DECISION}.\nRisks:\n- {GOTCHA}".replace("'", "'\\''")
    return f"{command_prefix} --task '{TASK}' --tags payments --text '{text}'"


def get_session_id(session):
    return json.loads(session.stdout)["session_id"]


def add_guarded_decision(repo, entry_id="20260701-retry-payments", body=BODY, path="src/payments.py"):
    """Commit the decision with a rejected option that the guard recognizes."""
    body = f"{body}## Alternatives rejected\n- {REJECTED_OPTION}\n  - Match: `COLOUR*blink`\n"
    repo.add_entry(entry_id, body, task=TASK, files=[path])
    repo.commit("Log the decision")


def build_task_steps(client):
    """Return steps that get a note, get a denial, and make an edit."""
    payments_file, banner_file = (client.project / "src" / name for name in ("payments.py", "banner.py"))
    return [
        client.build_read_call(payments_file),
        client.build_read_call(banner_file),
        client.build_edit_call(banner_file, "COLOUR = 'red'", "COLOUR = 'blink'"),
        client.build_edit_call(banner_file, "COLOUR = 'red'", "COLOUR = 'blue'"),
        "Done.",
    ]


def assert_task_result(repo, session):
    """Assert that `session` got the note, the denial and the reminder of `build_task_steps`, and saved an entry."""
    before_read, after_read, before_denial, after_denial, before_stop, after_stop = session.requests[:6]
    assert "This project keeps a decision journal" in before_read.text
    assert after_read.text.count(DECISION) == before_read.text.count(DECISION) + 1
    assert after_denial.text.count(REJECTED_OPTION) == before_denial.text.count(REJECTED_OPTION) + 1
    assert repo.read("src/banner.py") == "COLOUR = 'blue'\n"
    assert [request.text.count(REMINDER) for request in (before_stop, after_stop)] == [0, 1]
    [entry_path] = repo.root.glob(".whydone/*-go-blue.md")
    assert "src/banner.py" in entry_path.read_text()
