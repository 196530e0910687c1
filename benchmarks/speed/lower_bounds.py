"""Compare commands with lower bounds on their time: Python's startup or `copier copy`."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.installation import build_hook_payload, build_read_call
from benchmarks.speed.timing import (
    compute_median_milliseconds,
    measure_command,
    print_table,
    run_interleaved,
)
from benchmarks.speed.workloads import run_git

_ROUND_COUNT = 9


@dataclass(frozen=True)
class _Comparison:
    label: str
    milliseconds: float
    bound_label: str
    bound_milliseconds: float


def compare_with_lower_bounds(executable: Path, temporary_directory: Path) -> None:
    comparisons = [
        _measure_hook_without_journal(executable, temporary_directory),
        *_measure_installer(executable, temporary_directory),
    ]
    rows = [
        [
            comparison.label,
            f"{comparison.milliseconds:,.1f} ms",
            f"{comparison.bound_label}: {comparison.bound_milliseconds:,.1f} ms",
            f"{comparison.milliseconds / comparison.bound_milliseconds:.2f}",
        ]
        for comparison in comparisons
    ]
    print_table(["", "whydone", "Lower bound", "Ratio"], rows)


def _measure_hook_without_journal(executable: Path, directory: Path) -> _Comparison:
    payload = build_hook_payload(directory, build_read_call(directory / "file.py"))
    measurements = run_interleaved(
        3 * _ROUND_COUNT,
        lambda _: measure_command([executable, "hook", "file"], directory, payload),
        lambda _: measure_command([executable.with_name("python"), "-c", "pass"], directory),
    )
    hook_milliseconds, python_milliseconds = map(compute_median_milliseconds, measurements)
    return _Comparison("A hook with no journal", hook_milliseconds, "`python -c pass`", python_milliseconds)


def _measure_installer(executable: Path, directory: Path) -> list[_Comparison]:
    template_directory = next(executable.parent.parent.glob("lib/*/site-packages/whydone/_template"))
    copier_command: list[object] = [executable.with_name("copier"), "copy", "--defaults", template_directory, "."]

    def create_empty_repository(name: str) -> Path:
        shutil.rmtree(directory / name, ignore_errors=True)
        run_git(directory, "init", name)
        return directory / name

    measurements = run_interleaved(
        _ROUND_COUNT,
        lambda _: measure_command([executable, "init", "--yes"], create_empty_repository("whydone-project")),
        lambda _: measure_command([executable, "update"], directory / "whydone-project"),
        lambda _: measure_command(copier_command, create_empty_repository("copier-project")),
    )
    init_milliseconds, update_milliseconds, copier_milliseconds = map(compute_median_milliseconds, measurements)
    return [
        _Comparison("`init`", init_milliseconds, "`copier copy`", copier_milliseconds),
        _Comparison("`update`", update_milliseconds, "`copier copy`", copier_milliseconds),
    ]
