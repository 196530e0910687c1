"""Test data and utilities shared by the robustness tests."""

from tests.support import Repo, run_hook, run_successfully, run_whydone

ENTRY_BODY = "## Why / decisions\nAfter a 500 the gateway may have charged the customer, so only a 503 is retried.\n"
PROMPT = "Make the payment gateway retry the charge after a 500"
ENTRY_ID = "20240301-retry-a-payment-gateway-charge-only-on-503"
FILE = "src/pay.py"
CODE = "".join(f"line_{index} = {index}\n" for index in range(20))


def create_sample_project(parent_directory):
    """Return a repository with one committed entry, ENTRY_ID, about FILE."""
    project = Repo.create(parent_directory / "my project")
    project.start_journal()
    project.add_entry(ENTRY_ID, ENTRY_BODY, files=[FILE])
    project.commit("Retry less", {FILE: CODE})
    return project


def run_warm_hook(event, cwd, session=None, **fields):
    """Build the index first, so that a slow machine does not spend the hook's timeout on indexing."""
    run_whydone("recall", cwd=cwd)
    return run_hook(event, cwd, session, **fields)


def save_entry(repo, task, *flags, text=ENTRY_BODY):
    """Run `save`, and return the id of the new entry."""
    return run_successfully(repo, "save", "--json", "--task", task, *flags, stdin=text).json["id"]


def read_journal_files(root):
    return {path.name: path.read_bytes() for path in (root / ".whydone").iterdir() if path.is_file()}


def search_entry_ids(project, *terms):
    return project.run_whydone("search", "--json", *terms).ids
