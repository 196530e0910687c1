"""A sample entry and a Hypothesis strategy, shared by the tests of the entry format."""

from hypothesis import strategies as st

ENTRY_ID = "20260716-sessions"
CANONICAL_ENTRY = """\
---
schema: 1
id: 20260716-sessions
date: "2026-07-16"
slug: sessions
task: "Move to sessions"
status: wip
tags: [auth, api]
files: [src/auth.py]
---

## Why / decisions
A session can be revoked.

## Verify-later / follow-ups
- [ ] Rotate the token
- [x] Tell support
"""


# Fragments of YAML and Markdown syntax, which MARKUP_TEXT mixes with arbitrary text.
SYNTAX_FRAGMENTS = st.sampled_from(
    [
        *"\n\n\n :#-[]{},'\"&*!|>?\\\t\r\ufeff\x85\u2028\0é語",
        *("---\n", "\r\n", "```\n", "~~~", "- [ ] ", "* [x] ", "## Why\n", "## Follow-ups\n", "# ", "**Why:** "),
        *("task: ", "tags: ", "date: ", "confirmed: ", "created: ", "commits: ", "commitMarks: ", "supersedes: "),
        *("null", "no", "1.10", "0001-01-01T00:00+23:00", "9999-12-31", "word", "<<<<<<< ", ">>>>>>> "),
    ]
)
MARKUP_TEXT = st.lists(SYNTAX_FRAGMENTS | st.text(max_size=3), max_size=12).map("".join)
