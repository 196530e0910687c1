"""Measure the time and peak memory of every command, hook and MCP tool, with a warm cache and without one."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks.speed.installation import Installation, build_read_call, build_shell_call
from benchmarks.speed.timing import (
    Benchmark,
    McpClient,
    Measurement,
    compute_median_milliseconds,
    print_table,
    run_interleaved,
)
from benchmarks.speed.workloads import Workload, run_git

_ROUND_COUNT = 3
_ENTRY_BODY = "## Why / decisions\nA benchmark has to write something, and this is what it writes.\n"
_RULE_BODY = f"{_ENTRY_BODY}\n## Alternatives rejected\n- `leftpad`: unmaintained.\n  - Match: `import leftpad`\n"

type _Operation = Callable[[], Measurement]


def run_survey(workloads: list[Workload], executable: Path) -> None:
    """Run each operation interleaved across `workloads`, so that its growth does not depend on system load."""
    rows = []
    for labeled_operations in zip(*(_iter_operations(workload, executable) for workload in workloads), strict=True):
        benchmarks = [_wrap_operation(operation) for _, operation in labeled_operations]
        series = run_interleaved(_ROUND_COUNT, *benchmarks, warm_up_count=0)
        durations = [*map(compute_median_milliseconds, series)]
        peaks = [max(measurement.peak_megabytes for measurement in measurements) for measurements in series]
        cells = [f"{duration:,.0f} ms, {peak:.0f} MB" for duration, peak in zip(durations, peaks, strict=True)]
        growth = [f"{values[-1] / values[-2]:.1f}×" for values in (durations, peaks) if len(values) > 1 and all(values)]
        rows.append([labeled_operations[0][0], *cells, ", ".join(growth)])
    print_table(["", *(f"{len(workload.entries):,} entries" for workload in workloads), "Last step's growth"], rows)


def _wrap_operation(operation: _Operation) -> Benchmark:
    return lambda _round_index: operation()


def _iter_operations(workload: Workload, executable: Path) -> Iterator[tuple[str, _Operation]]:
    """Yield (label, operation) pairs. The order matters: each operation runs on the state that earlier ones left."""
    root, installation = workload.root, Installation(executable, workload.root)
    installation.run_command("save", "--task", "Pad without a library", "--pinned", stdin=_RULE_BODY)
    run_git(root, "add", "--all")
    run_git(root, "commit", "-m", "Set up whydone")
    [(entry, path)] = workload.sample_entries(1)
    read_call = build_read_call(root / path)
    export_path = root.parent / "export"
    ids_to_confirm = (candidate.id for candidate in workload.entries)
    ids_with_follow_ups = cycle(candidate.id for candidate in workload.entries if "- [ ]" in candidate.body)
    ids_to_delete = (
        candidate.id for candidate in workload.entries if candidate is not entry and "- [ ]" not in candidate.body
    )
    with (root / path).open("a") as file:
        file.write("import leftpad\n")  # a conflict for `check` and `status`
    run_command = partial(installation.run_command, measure_memory=True)
    run_hook = partial(installation.run_hook, measure_memory=True)

    def run_without_cache(operation: _Operation) -> Measurement:
        installation.delete_cache()
        return operation()

    cold_operations: dict[str, _Operation] = {
        "hook file": partial(run_hook, "file", read_call),
        "hook session-start": partial(run_hook, "session-start", {}),
        "validate": partial(run_command, "validate"),
        "index": partial(run_command, "index"),
        "recall": partial(run_command, "recall", "--query", entry.task),
    }
    for name, operation in cold_operations.items():
        yield f"`{name}`, no cache", partial(run_without_cache, operation)

    # Warm the caches.
    for name in ("index", "validate", "stats"):
        installation.run_command(name)
    installation.run_hook("file", read_call)

    arguments_by_command = {
        "--help": [],
        "recall": ["--query", entry.task, "--files", path],
        "search": ["--", entry.task],
        "why": [f"{path}:1-20"],
        "show": [entry.id],
        "list": [],
        "status": ["--json"],
        "follow-ups": [],
        "validate": [],
        "index": [],
        "stats": [],
        "check": ["--base", "HEAD"],  # one changed file, because the size of a commit grows with the workload
        "completions": ["bash"],
        "update": [],
    }
    for name, arguments in arguments_by_command.items():
        yield f"`{name}`", partial(run_command, name, *arguments)
    for name in ("list", "stats"):
        yield f"`{name} --needs-review`", partial(run_command, name, "--needs-review")
    plan_call = {"tool_name": "ExitPlanMode", "tool_input": {"plan": f"Use leftpad. {entry.task}"}}
    hook_calls: list[tuple[str, str, dict[str, object]]] = [
        ("file", "", read_call),
        ("file", ", after `cat`", build_shell_call(f"cat {path}")),
        ("prompt", "", {"prompt": entry.task}),
        ("failure", "", {**build_shell_call("make"), "error": f"Error: {entry.task}"}),
        ("guard", ", no conflict", build_shell_call("make")),
        ("guard", ", a denial", build_shell_call("pip install leftpad")),
        ("guard", ", a plan", plan_call),
        ("session-start", "", {"source": "startup"}),
        ("subagent-start", "", {}),
        ("stop", "", {}),
    ]
    for name, case, fields in hook_calls:
        yield f"`hook {name}`{case}", partial(run_hook, name, fields)
    yield "`doctor`", partial(run_command, "doctor")
    for name in ("html", "md", "json"):
        yield f"`export --format {name}`", partial(run_command, "export", "--format", name, "--output", export_path)
    # The JSON export of 100,000 entries exceeds the size limit of `import`.
    median_date = workload.entries[len(workload.entries) // 2].date
    installation.run_command("export", "--since", median_date, "--output", export_path)
    yield "`import` of half the entries", partial(_import_into_empty_project, executable, export_path)

    yield "`save`", partial(run_command, "save", "--task", "Time a save", stdin=_ENTRY_BODY)
    yield "`confirm`", lambda: run_command("confirm", next(ids_to_confirm))
    yield "`follow-ups done`", lambda: run_command("follow-ups", "done", f"{next(ids_with_follow_ups)}#1")
    yield "`edit`", partial(run_command, "edit", entry.id)
    yield "`delete`", lambda: run_command("delete", "--force", next(ids_to_delete))

    with McpClient([executable, "mcp"], root) as client:
        text_fields = dict.fromkeys(("intent", "summary", "decision", "why"), _ENTRY_BODY)
        arguments_by_tool: dict[str, dict[str, object]] = {
            "search_coding_memory": {"query": entry.task},
            "get_recent_memories": {},
            "get_file_memories": {"filePath": path},
            "get_commit_memory": {"commitSha": run_git(root, "rev-parse", "HEAD~1").strip()},
            "save_coding_memory": {**text_fields, "files": [path]},
        }
        client.call_tool("get_recent_memories")
        for name, tool_arguments in arguments_by_tool.items():
            yield f"MCP `{name}`", partial(client.call_tool, name, **tool_arguments)


def _import_into_empty_project(executable: Path, export_path: Path) -> Measurement:
    root = export_path.with_name("empty")
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()
    return Installation(executable, root).run_command("import", export_path, measure_memory=True)
