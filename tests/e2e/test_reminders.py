"""Reminders follow tasks in the real Claude Code."""

from tests.e2e.scenario import REMINDER, get_session_id, install_whydone
from whydone.journal.parser import read_entry


def test_three_tasks_get_three_entries_with_their_own_files(claude, sample_project):
    sample_project.commit("Add the cart", {"src/cart.py": "LIMIT = 10\n"})
    install_whydone(sample_project, "--mode", "auto")

    def build_edit_steps(name, old_text, new_text):
        file = sample_project.root / "src" / name
        return claude.build_read_call(file), claude.build_edit_call(file, old_text, new_text)

    def build_log_steps(task):
        return claude.build_shell_call(f"whydone save --task {task} --text 'Why: The users asked for it.'"), "Logged."

    # A reminder is another turn, so each run fails unless it gets exactly the reminders that its script answers.
    session = claude.run("Stop retrying", *build_edit_steps("payments.py", "500, ", ""), "Want me to run the tests?")
    assert REMINDER not in session.final_context
    flags = ["--allowedTools", "Bash(git commit:*)", "--resume", get_session_id(session)]
    session = claude.run("No", "Then it is done.", *build_log_steps("Payments"), flags=flags)
    assert session.final_context.count(REMINDER) == 1

    commit_call = claude.build_shell_call("git commit -am 'Go blue'")
    steps = [*build_edit_steps("banner.py", "red", "blue"), commit_call, *build_log_steps("Banner")]
    session = claude.run("Go blue and commit", *steps, flags=flags)
    assert session.final_context.count("the work that you committed has no journal entry") == 1
    assert session.final_context.count(REMINDER) == 1

    steps = [*build_edit_steps("cart.py", "10", "20"), "Done.", *build_log_steps("Cart")]
    claude.run("Raise the limit", *steps, flags=flags)
    assert claude.run("Thanks", "You are welcome.", flags=flags).final_context.count(REMINDER) == 2
    entries = [read_entry(str(path)) for path in sample_project.root.glob(".whydone/2*.md")]
    assert {entry.task: entry.files for entry in entries} == {
        "Payments": ("src/payments.py",),
        "Banner": ("src/banner.py",),
        "Cart": ("src/cart.py",),
    }


def test_ten_turns_on_same_file_get_one_reminder(claude, sample_project):
    install_whydone(sample_project, "--mode", "auto")
    file = sample_project.root / "src/banner.py"
    session = claude.run(
        "Shade 0", claude.build_read_call(file), claude.build_edit_call(file, "red", "shade0"), "Done.", "Not yet."
    )
    flags = ["--resume", get_session_id(session)]
    for turn in range(1, 10):
        edit_call = claude.build_edit_call(file, f"shade{turn - 1}", f"shade{turn}")
        session = claude.run(f"Shade {turn}", edit_call, "Done.", flags=flags)
    assert "shade9" in file.read_text()
    assert session.final_context.count(REMINDER) == 1
