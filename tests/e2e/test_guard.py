"""The guard in each real client."""

import pytest

from tests.e2e.clients import Claude, Client, Codex, Copilot, Gemini, OpenCode
from tests.e2e.scenario import SCRIPTS_DIRECTORY

ENTRY_ID = "20260701-retry-payments"
BULLET = "Retrying a 504: the gateway may have charged already."
BODY = f"## Why / decisions\nOnly a 503 is safe.\n## Alternatives rejected\n- {BULLET}\n  - Match: `RETRY_ON*504`\n"
OLD_LINE, NEW_LINE = "RETRY_ON = [500, 503]", "RETRY_ON = [503, 504]"


@pytest.fixture(params=[Claude, Codex, Gemini, Copilot, OpenCode], ids=lambda client: client.name)
def client(request, home, sample_project):
    assert sample_project.run_whydone("init", "--yes", f"--agent={request.param.name}").exit_code == 0
    sample_project.start_journal(mode="manual", autoRecall=False, guard="deny")
    sample_project.add_entry(ENTRY_ID, BODY)
    sample_project.commit("Set up whydone")
    return request.param(home, sample_project.root, path=[SCRIPTS_DIRECTORY])


def run_edit_session(client, *later_steps):
    file = client.project / "src/payments.py"
    steps = (client.build_read_call(file), client.build_edit_call(file, OLD_LINE, NEW_LINE), *later_steps, "Done.")
    return Client.run(client, "Retry more", *steps)  # `Claude.run` fails on any denial


def test_client_denies_edit_once_and_gives_model_the_reason(client, sample_project):
    contents_after_denial = []

    def repeat_edit(_request):
        contents_after_denial.append(sample_project.read("src/payments.py"))
        return client.build_edit_call(client.project / "src/payments.py", OLD_LINE, NEW_LINE)

    session = run_edit_session(client, repeat_edit)

    assert contents_after_denial == [OLD_LINE + "\n"]
    assert [BULLET in request.text for request in session.requests[:3]] == [False, False, True]
    assert ENTRY_ID in session.requests[2].text
    assert sample_project.read("src/payments.py") == NEW_LINE + "\n"


@pytest.mark.parametrize("broken_part", ["config", "cache", "install"])
def test_client_allows_edit_when_whydone_is_broken(client, sample_project, home, broken_part):
    if broken_part == "config":
        sample_project.write({".whydone/config.json": "{"})
    elif broken_part == "cache":  # A corrupt cache is rebuilt, so break the module that reads it.
        sample_project.write({"broken/_sqlite3.py": "raise RuntimeError"})
        client.env["PYTHONPATH"] = str(sample_project.root / "broken")
    else:
        client = type(client)(home, sample_project.root, path=[])
        (sample_project.root / ".git/whydone/whydone.sh").unlink(missing_ok=True)

    run_edit_session(client)

    assert sample_project.read("src/payments.py") == NEW_LINE + "\n"
