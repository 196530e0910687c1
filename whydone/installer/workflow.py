"""Check the preconditions of `init`, `update`, `hide` and `publish`, then build and apply the plan. Prints nothing."""

from contextlib import nullcontext
from dataclasses import dataclass, replace

from whydone.errors import WhydoneError
from whydone.installer.install import plan_install
from whydone.installer.options import InstallOptions
from whydone.installer.plan import Plan
from whydone.installer.private_mode import ensure_no_secrets
from whydone.installer.state import InstallState, read_state
from whydone.installer.target import InstallTarget
from whydone.operations.derived_files import refresh_derived_files
from whydone.operations.write_lock import acquire_write_lock
from whydone.project.discovery import find_project


@dataclass(frozen=True)
class InstallResult:
    plan: Plan
    warnings: tuple[str, ...] = ()


def run_install(target: InstallTarget, state: InstallState, options: InstallOptions, *, dry_run: bool) -> InstallResult:
    if state.needs_restore and not (dry_run and options.answers.is_private):
        raise WhydoneError(
            "The private journal or its config.json is missing.", hint="Run `whydone init --local` to restore it."
        )
    if target.project and state.answers.is_private and not options.answers.is_private:
        ensure_no_secrets(target.project)
    plan = plan_install(target, state, options)
    if dry_run:
        return InstallResult(plan)
    project = target.project
    # Writing a file deletes the temporary files beside it, which may be those of a concurrent `save`.
    with acquire_write_lock(project) if project and target.journal_directory.is_dir() else nullcontext():
        plan.apply()
    if not project:
        return InstallResult(plan)
    with acquire_write_lock(project):
        return InstallResult(plan, tuple(refresh_derived_files(project)))


def change_storage(storage: str, *, dry_run: bool) -> InstallResult:
    """Reinstall the current project with `storage`, which is "local" or "committed"."""
    find_project()  # raises if there is no journal
    target = InstallTarget.discover()
    state = read_state(target)
    # A manually created journal gets no skills, because the user did not request them.
    answers = replace(state.answers, storage=storage, journal_only=state.answers.journal_only or not state.is_installed)
    options = InstallOptions(answers, only_missing=state.is_complete and answers == state.answers)
    return run_install(target, state, options, dry_run=dry_run)
