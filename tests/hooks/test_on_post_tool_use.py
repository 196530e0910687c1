import pytest

from tests.hooks.support import ENTRY_ID
from tests.support import run_hook

GOTCHA = 'Named statements fail with `prepared statement "s1" already exists`.'
ERROR = 'error: prepared statement "wishlist" already exists'
REJECTION = "Redlock: it needs a second datastore."


@pytest.fixture
def root(populated_journal):
    body = f"## Why\nPool connections.\n## Alternatives rejected\n- {REJECTION}\n## Gotchas\n- {GOTCHA}\n"
    populated_journal.add_entry("20260702-pool", body)
    return populated_journal.root


def run_shell_hook(hook, root, command, **fields):
    return run_hook(hook, root, tool_name="Bash", tool_input={"command": command}, **fields)


def test_failure_hook_injects_gotcha_only_for_matching_output(root):
    assert run_shell_hook("failure", root, "make", error="error: pool.py:3: invalid syntax") == ""
    assert GOTCHA in run_shell_hook("failure", root, "make", error="ok\n" * 5000 + ERROR + "\nok" * 5000)


def test_file_hook_recognizes_failure_unless_output_is_displayed_text(root):
    assert run_shell_hook("file", root, "git diff | grep error", tool_response=ERROR) == ""
    assert GOTCHA in run_shell_hook("file", root, "make | tail", tool_response={"stdout": ERROR})


@pytest.mark.parametrize(
    "command",
    [
        "cat src/pay.py",
        "sed -i s/a/b/ src/pay.py",
        "cd src; rg RETRY pay.py",
        "echo x >> src/pay.py",
        "cat src/p*.py",
        "head src/{auth,pay}.py",
        "git diff src/pay.py",
        "git show HEAD:src/pay.py",
        "git -C src diff pay.py",
        "timeout 5 cat $PWD/src/pay.py",
    ],
)
def test_file_hook_injects_entry_for_shell_access(root, command):
    assert ENTRY_ID in run_shell_hook("file", root, command)


def test_plan_with_rejected_option_is_denied_once(root):
    call = {"tool_name": "ExitPlanMode", "tool_input": {"plan": "# Plan\n1. Rename a button.\n2. Add Redlock.\n"}}
    assert run_hook("guard", root, tool_name="ExitPlanMode", tool_input={"plan": "Pool the connections."}) == ""
    assert REJECTION in run_hook("guard", root, **call)
    assert run_hook("guard", root, **call) == ""
    assert REJECTION in run_hook("file", root, session="two", **call)


def test_file_hook_repeats_entry_after_subagent_without_id(root):
    assert ENTRY_ID in run_hook("file", root, file="src/pay.py")
    assert run_hook("file", root, tool_name="invoke_agent") == ""
    assert ENTRY_ID in run_hook("file", root, file="src/pay.py")


def submit_plan(root, plan):
    return run_hook("guard", root, tool_name="ExitPlanMode", tool_input={"plan": plan})


def test_plan_is_denied_once_per_option_even_if_entry_was_shown(root):
    assert REJECTION in run_hook("prompt", root, prompt="Add Redlock")
    assert ENTRY_ID in run_hook("file", root, file="src/pay.py")
    denial = submit_plan(root, "1. Add Redlock.\n2. Send idempotency keys.")
    assert REJECTION in denial
    assert "Idempotency keys, which the gateway ignores." in denial
    assert submit_plan(root, "1. Send idempotency keys.") == ""


@pytest.mark.parametrize(
    ("plan", "is_denied"),
    [
        ("1. Keep the pool. We will not use Redlock, as the journal says.", False),
        ("Lock rows instead of using `Redlock`.", False),
        ("Don't send idempotency keys.", False),
        ("Do not lock rows. Add **Redlock**.", True),
        ("Replace the row locks with Redlock.", True),
        ("Remove the row locks and use Redlock.", True),
    ],
)
def test_plan_is_denied_only_if_option_is_not_negated(root, plan, is_denied):
    assert bool(submit_plan(root, plan)) == is_denied
