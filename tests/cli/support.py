"""Constants and utilities shared by the CLI tests."""

import os
import sys

import pexpect

WHYDONE_COMMAND = [sys.executable, "-P", "-m", "whydone"]

# The entries of the `searchable_journal` fixture.
JWT_ID, SESSIONS_ID, RETRY_ID = "20260101-use-jwt", "20260301-use-sessions", "20260501-retry-charges"

# The entry of the `handwritten_journal` fixture: a BOM, CRLF, comments, unknown fields and no final newline.
HANDWRITTEN_ID = "20260716-sessions"
HANDWRITTEN_TEXT = (
    "\ufeff---\r\n# Géré à la main 😀\r\ntask:   'Use sessions'  # why not\r\nschema: 1\r\nid: 20260716-sessions\r\n"
    "date: 2026-07-16\r\nslug: sessions\r\ntags: auth, api\r\nreviewers:\r\n  - kim\r\n---\r\n"
    "## Our own section\r\n- [ ] Not a follow-up  \r\n\r\n### FOLLOW-UPS\r\n* [X] Tell support\r\n"
    "```\r\n- [ ] An example\r\n```\r\n* [ ] Rotate [ ] keys\r\n  and wrap\r\n  - [ ] A part of it"
)


def spawn_on_terminal(*args, cwd=None, env=None, **options):
    """Start the command on a pseudo-terminal and return the pexpect child. `env` is added to the environment."""
    executable, *arguments = [*WHYDONE_COMMAND, *args]
    return pexpect.spawn(executable, arguments, cwd=cwd, env=os.environ | (env or {}), **options)
