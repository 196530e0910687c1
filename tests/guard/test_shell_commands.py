"""The shell commands that the guard denies, through `whydone hook guard`."""

import pytest

from tests.support import run_hook

BODY = """## Why / decisions
Only the pipeline deploys, and tests use fakes.

## Alternatives rejected
- Manual deployment: not traceable.
  - Match: `fly deploy`
- Bogus: slow.
  - Match: `dotnet add package Bogus`
- Moment: large.
  - Match: `moment`
"""


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("docker compose exec web npm uninstall moment", False),
        ("docker compose exec web npm install moment", True),
        ("timeout -s KILL 5 grep -r moment .", False),
        ("timeout $LIMIT grep -r moment .", False),
        ("timeout -s KILL 5 npm install moment", True),
        ("php artisan test --filter=Moment", False),
        ("fly deploy --help", False),
        ("fly deploy --help && fly deploy", True),
        ('for name in moment luxon; do grep -r "$name" src; done', False),
        ("for name in a b; do fly deploy -a $name; done", True),
        ('pwsh -NoProfile -Command "Get-ChildItem | Select-String moment"', False),
        ('pwsh -NoProfile -Command "npm install moment"', True),
        ("bash -ec 'grep moment package.json'", False),
        ("bash install.sh -c 'grep' moment", True),
        ("dotnet add package Polly", False),
        ("dotnet add tests/Api package Bogus --version 35", True),
    ],
)
def test_guard_denies_command_only_if_it_uses_rejected_option(journal, command, is_denied):
    journal.add_entry("20260126-pipeline", BODY)
    reason = run_hook("guard", journal.root, tool_name="Bash", tool_input={"command": command})
    assert bool(reason) == is_denied
