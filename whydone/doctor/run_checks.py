"""Run the checks in order. They modify no user file, and run only commands that were rendered on this machine."""

from collections.abc import Iterable, Iterator

from whydone.doctor import effect_checks, file_checks, hook_checks, journal_checks, mcp_checks, predecessor_checks
from whydone.doctor.diagnostics import Diagnostic, Installation, Severity, run_check
from whydone.installer.state import read_state
from whydone.installer.target import InstallTarget

type CheckResult = tuple[str, Diagnostic]  # a check's name and one of its diagnostics

_PREREQUISITE_CHECKS = {"git": journal_checks.check_git, "journal": journal_checks.check_journal}
_JOURNAL_CHECKS = {"config": journal_checks.check_config, "entries": journal_checks.check_entries}
_INSTALLATION_CHECKS = {
    "skills": file_checks.check_skills,
    "skills shared": effect_checks.check_ignored_skills,
    "instructions": file_checks.check_instructions,
    "instructions loaded": effect_checks.check_instructions_loaded,
    "privacy": file_checks.check_private_mode,
    "git hook": effect_checks.check_git_hook,
    "launcher": hook_checks.check_launcher,
    "hooks": hook_checks.check_hooks,
    "hooks off": hook_checks.check_disabled_hooks,
    "hooks twice": hook_checks.check_duplicate_hooks,
    "mcp": mcp_checks.check_server,
    "other tools": predecessor_checks.check_predecessors,
}


def run_checks() -> Iterator[CheckResult]:
    """Check the current project, then the user-level installation if there is one."""
    yield from _check_project(InstallTarget.discover())
    user_target = InstallTarget.discover(user_level=True)
    if file_checks.has_metadata(user_target):
        yield from ((f"global {name}", diagnostic) for name, diagnostic in _check_installation(user_target))


def _check_project(target: InstallTarget) -> Iterator[CheckResult]:
    project = target.project
    assert project
    for name, check in _PREREQUISITE_CHECKS.items():
        results = _build_results(name, run_check(check, project))
        yield from results
        if _has_failure(results):
            return
    for name, check in _JOURNAL_CHECKS.items():
        yield from _build_results(name, run_check(check, project))
    yield from _check_installation(target)
    yield from _build_results("hook error", run_check(journal_checks.check_last_hook_error, project))


def _check_installation(target: InstallTarget) -> Iterator[CheckResult]:
    metadata_results = _build_results("locks", run_check(file_checks.check_metadata, target))
    yield from metadata_results
    if _has_failure(metadata_results):
        return  # the other checks compare the files with the metadata
    installation = Installation(target, read_state(target, lenient=True))
    yield from _build_results("version", file_checks.check_version(installation))
    if installation.is_from_newer_version:
        return  # this version's templates would report the newer files as outdated
    if privacy_results := _build_results("privacy", run_check(file_checks.check_journal_untracked, installation)):
        yield from privacy_results
        return  # `update`, which is the fix for most other checks, would be refused
    reported_diagnostics = set()
    for name, check in _INSTALLATION_CHECKS.items():
        for diagnostic in run_check(check, installation):
            if diagnostic not in reported_diagnostics:  # one invalid settings file fails several checks
                reported_diagnostics.add(diagnostic)
                yield name, diagnostic


def _build_results(check_name: str, diagnostics: Iterable[Diagnostic]) -> list[CheckResult]:
    return [(check_name, diagnostic) for diagnostic in diagnostics]


def _has_failure(results: list[CheckResult]) -> bool:
    return any(diagnostic.severity is Severity.FAILURE for _, diagnostic in results)
