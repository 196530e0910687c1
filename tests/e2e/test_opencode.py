"""One plugin file in the real OpenCode 1 and 2."""

import pytest

from tests.e2e.clients import OpenCode, OpenCode2
from tests.e2e.scenario import (
    SAVE_ARGUMENTS,
    SCRIPTS_DIRECTORY,
    add_guarded_decision,
    assert_task_result,
    build_task_steps,
    install_whydone,
)


@pytest.mark.parametrize("client_type", [OpenCode, OpenCode2])
def test_opencode_gets_note_denial_and_reminder_and_saves_entry(home, sample_project, client_type):
    install_whydone(sample_project, "--mode", "auto", "--agent", "opencode")
    add_guarded_decision(sample_project)
    client = client_type(home, sample_project.root, path=[SCRIPTS_DIRECTORY])
    save_call = client.build_shell_call(f"whydone save {SAVE_ARGUMENTS}")

    session = client.run_with_server("Hello", *build_task_steps(client), save_call, "Logged.")

    assert_task_result(sample_project, session)
