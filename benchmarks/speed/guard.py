"""Time the guard on calls with no conflict, beside Python's startup."""

import random
import sysconfig
import time
from pathlib import Path

from benchmarks.speed.installation import Installation, build_shell_call
from benchmarks.speed.timing import (
    Benchmark,
    Measurement,
    compute_median_milliseconds,
    measure_command,
    print_table,
    run_interleaved,
)
from benchmarks.speed.workloads import Workload
from whydone.index.scanner import discard_last_scan

_ROUND_COUNT = 41
_IDLE_ROUND_COUNT = 7
_IDLE_SECONDS = 3  # the model's time between two tool calls
_LARGE_WRITE_CHARACTERS = 1_000_000


def measure_guard(workload: Workload, executable: Path) -> None:
    root = workload.root
    source = "".join(path.read_text("utf-8") for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
    source = source[:_LARGE_WRITE_CHARACTERS]
    _add_patterns(workload, sorted({word for word in source.split() if word.isalpha() and len(word) > 3}))
    installation = Installation(executable, root)
    installation.run_command("recall")
    (root / "edited.py").write_text(source[:20_000])
    edit = {"file_path": str(root / "edited.py"), "old_string": source[9000:9200], "new_string": source[30_000:30_600]}
    calls = {
        "A command": build_shell_call("pytest -q tests/unit && git status --short"),
        "An edit": {"tool_name": "Edit", "tool_input": edit},
        "A 1 MB write": {"tool_name": "Write", "tool_input": {"file_path": str(root / "new.py"), "content": source}},
    }

    def run_guard(label: str) -> Measurement:
        measurement = installation.run_hook("guard", calls[label])
        assert not measurement.output, measurement.output
        return measurement

    def run_python(_round_index: int) -> Measurement:
        return measure_command([executable.with_name("python"), "-c", "pass"], root)

    def run_guard_with_scan(_round_index: int) -> Measurement:
        discard_last_scan(str(root / ".whydone"))
        return run_guard("An edit")

    def run_after_idling(benchmark: Benchmark) -> Measurement:
        installation.run_command("recall")  # a scan, as by the hook after the previous tool call
        time.sleep(_IDLE_SECONDS)
        return benchmark(0)

    benchmarks: dict[str, Benchmark] = {label: lambda _, label=label: run_guard(label) for label in calls}  # type: ignore[misc]
    benchmarks["An edit, checking every entry file"] = run_guard_with_scan
    startup, *series = run_interleaved(_ROUND_COUNT, run_python, *benchmarks.values())
    results = [(label, measurements, startup) for label, measurements in zip(benchmarks, series, strict=True)]
    idle_series = run_interleaved(
        _IDLE_ROUND_COUNT,
        lambda _: run_after_idling(lambda _: run_guard("An edit")),
        lambda _: run_after_idling(run_python),
        warm_up_count=0,
    )
    results.append((f"An edit, after {_IDLE_SECONDS} s idle", *idle_series))
    # The guard is silent on any error, so prove that it works in this project.
    assert installation.run_hook("guard", build_shell_call("npm i legacy-0")).output
    rows = []
    for label, *pair in results:
        guard_ms, startup_ms = map(compute_median_milliseconds, pair)
        rows.append([label, f"{guard_ms:.1f} ms", f"{startup_ms:.1f} ms", f"{guard_ms / startup_ms:.2f}"])
    print_table([f"{len(workload.entries):,} entries", "Time", "`python -c pass`", "Ratio"], rows)


def _add_patterns(workload: Workload, code_words: list[str]) -> None:
    """Give each entry three patterns. Each has a word of the written code, and one that the code lacks."""
    rng = random.Random(0)
    for index, entry in enumerate(workload.entries):
        first_word, second_word = rng.sample(code_words, 2)
        patterns = f"`legacy-{index}`, `{first_word}.fetch{index}(`, `{second_word}(*) && retry{index}`"
        path = workload.root / ".whydone" / entry.file_name
        text = path.read_text("utf-8").replace("## Alternatives rejected", "## Notes")  # or it would have more
        path.write_text(f"{text}\n## Alternatives rejected\n- Option {index}: slow.\n  - Match: {patterns}\n", "utf-8")
