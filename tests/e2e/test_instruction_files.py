"""The real clients load the instruction block once, together with the project's own rules."""

import pytest

from tests.e2e.clients import Claude, Codex, Gemini
from tests.support import run_successfully

RULES = "Never edit the generated directory.\n"


@pytest.mark.parametrize(
    ("client_type", "files"),
    [
        (Claude, {"AGENTS.md": RULES, "CLAUDE.local.md": "My notes.\n"}),
        (Codex, {"AGENTS.md": "Unused.\n", "AGENTS.override.md": RULES}),
        (Gemini, {"AGENTS.md": RULES, ".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'}),
    ],
)
def test_client_loads_block_once_and_user_rules(home, sample_project, client_type, files):
    sample_project.write(files)
    run_successfully(sample_project, "init", "--agent", client_type.name)
    context = client_type(home, sample_project.root).run("Hello", "Done.").final_context
    assert context.count("## Decision journal") == 1
    assert RULES.strip() in context
