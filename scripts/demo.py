"""Demonstrate whydone in a temporary project, with a temporary HOME. `make demo` runs it."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

WHYDONE_COMMAND = [sys.executable, "-P", "-m", "whydone"]
INHERITED_VARIABLES = ("PATH", "TERM", "NO_COLOR", "SYSTEMROOT")
PAYMENTS_SOURCE = """\
def charge(order):
    for attempt in range(3):
        reply = provider.post("/charges", order)
        if reply.status != 503:
            return reply
    raise Unavailable(order)
"""
RETRY_ENTRY_BODY = """\
## Why / decisions
Retry only on 503. A charge that times out may have gone through, and retrying those billed 41 customers twice.

## Alternatives rejected
- Idempotency keys: the provider ignores them on this endpoint.
- `tenacity` around the call: it retries timeouts too.
  - Match: `tenacity`

## Gotchas / risks
- Timeouts look like an oversight here. They are left to the nightly reconciliation.

## Verify-later / follow-ups
- [ ] Ask the provider when idempotency keys will work
"""
SESSION_ENTRY_BODY = """\
## Why / decisions
A session can be revoked at once when a laptop is stolen; a JWT stays valid until it expires.
"""


def run_demo(project_root: Path) -> None:
    run_git("init", "--initial-branch=main")

    print_heading("1. Set up a project. It gets a journal, and Claude Code gets two skills and the hooks.")
    run_whydone("init", "--yes")
    create_commit("Set up whydone")

    print_heading("2. When the agent finishes a task it logs why, as /log does here.")
    (project_root / "payments.py").write_text(PAYMENTS_SOURCE)
    run_whydone("save", "--task", "Retry charges only on 503", "--tags", "payments", stdin=RETRY_ENTRY_BODY)
    create_commit("Retry charges")
    (project_root / "auth.py").write_text("SESSION_COOKIE = 'sid'\n")
    run_whydone("save", "--task", "Move auth from JWT to cookie sessions", "--tags", "auth", stdin=SESSION_ENTRY_BODY)
    create_commit("Use sessions")

    print_heading("3. Later, a new session is asked to retry timeouts too. It finds the decision by topic or by line.")
    run_whydone("recall", "retrying", "timeouts")
    run_whydone("why", "payments.py:4")

    print_heading("4. When the agent reads payments.py, a hook injects the decision automatically:")
    print(run_hook("file", project_root, "Read", file_path="payments.py")["additionalContext"])

    print_heading("5. If the agent reaches for a rejected option anyway, the guard stops the call before it runs:")
    print(apply_style("\nagent> pip install tenacity", "32"))
    print(run_hook("guard", project_root, "Bash", command="pip install tenacity")["permissionDecisionReason"])

    print_heading("6. In review, the same matcher finds what got through.")
    run_git("switch", "--quiet", "--create", "retry-more")
    (project_root / "payments.py").write_text("import tenacity\n\n" + PAYMENTS_SOURCE)
    run_whydone("check")

    print_heading(
        "Entries are Markdown files in .whydone/, shared through git. Run `whydone init` in your own project."
    )


def run_hook(hook_name: str, project_root: Path, tool_name: str, **arguments: str) -> dict[str, str]:
    """Call a hook as Claude Code does, and return its response."""
    payload = {"session_id": "demo", "cwd": str(project_root), "tool_name": tool_name, "tool_input": arguments}
    response = subprocess.check_output([*WHYDONE_COMMAND, "hook", hook_name], input=json.dumps(payload), text=True)
    return dict(json.loads(response)["hookSpecificOutput"])


def run_whydone(*args: str, stdin: str = "") -> None:
    heredoc = f" <<'END'\n{stdin}END" if stdin else ""
    print(apply_style(f"\n$ {shlex.join(['whydone', *args])}{heredoc}", "32"), flush=True)
    subprocess.run([*WHYDONE_COMMAND, *args], input=stdin, text=True, check=True)


def print_heading(text: str) -> None:
    print(apply_style(f"\n{text}", "1"), flush=True)


def apply_style(text: str, sgr_code: str) -> str:
    return f"\033[{sgr_code}m{text}\033[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def create_commit(message: str) -> None:
    run_git("add", "--all")
    run_git("commit", "--message", message)


def run_git(*args: str) -> None:
    subprocess.run(["git", *args], check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        home_directory = Path(temporary_directory).resolve()
        inherited_environment = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        os.environ.clear()
        os.environ.update(
            inherited_environment, HOME=str(home_directory), USERPROFILE=str(home_directory), GIT_CONFIG_NOSYSTEM="1"
        )
        (home_directory / ".gitconfig").write_text("[user]\nname = Demo\nemail = demo@example.com\n")
        (home_directory / "shop").mkdir()
        with contextlib.chdir(home_directory / "shop"):
            run_demo(home_directory / "shop")


if __name__ == "__main__":
    main()
