"""Compare whydone with legendary-mcp 0.2.1 in interleaved runs, on the same entries and queries."""

import hashlib
import json
import re
import statistics
from functools import cache
from pathlib import Path

from benchmarks.speed.installation import Installation, build_hook_payload, build_read_call
from benchmarks.speed.timing import (
    WARM_UP_COUNT,
    Benchmark,
    McpClient,
    Measurement,
    compute_median_milliseconds,
    measure_command,
    print_table,
    run_interleaved,
)
from benchmarks.speed.workloads import Workload

_ROUND_COUNT = 21
_COLD_ROUND_COUNT = 3
_MAX_ANCHOR_LINE_COUNT = 100


def compare_with_competitor(workload: Workload, executable: Path, competitor: Path) -> None:
    root, installation = workload.root, Installation(executable, workload.root)
    _write_competitor_entries(workload)
    samples = workload.sample_entries(WARM_UP_COUNT + _ROUND_COUNT)
    queries = [" ".join(re.findall(r"\w{3,}", entry.task)[:4]) or entry.task for entry, _ in samples]
    read_calls = [build_read_call(root / path) for _, path in samples]
    rows = []

    def add_comparison(
        label: str, whydone_benchmark: Benchmark, competitor_benchmark: Benchmark, *, is_cold: bool = False
    ) -> list[list[Measurement]]:
        round_count, warm_up_count = (_COLD_ROUND_COUNT, 0) if is_cold else (_ROUND_COUNT, WARM_UP_COUNT)
        series = run_interleaved(round_count, whydone_benchmark, competitor_benchmark, warm_up_count=warm_up_count)
        outputs = [measurement.output for measurements in series for measurement in measurements]
        if not all(re.search(r"\d{8}-\w|decision", output) for output in outputs):
            raise SystemExit(f"{label}: a call returned no entries, so its time is not comparable.")
        whydone_ms, competitor_ms = map(compute_median_milliseconds, series)
        rows.append([label, f"{whydone_ms:,.1f} ms", f"{competitor_ms:,.1f} ms", f"{competitor_ms / whydone_ms:.1f}×"])
        return series

    def run_recall(round_index: int) -> Measurement:
        return installation.run_command("recall", "--query", queries[round_index])

    def run_cold_recall(round_index: int) -> Measurement:
        installation.delete_cache()
        return run_recall(round_index)

    def run_competitor_search(round_index: int) -> Measurement:
        return measure_command([competitor, "search", "--repo", root, "-k", 5, "--", queries[round_index]], root)

    def run_cold_competitor_search(round_index: int) -> Measurement:
        for database_path in (root / ".legendary").glob("*.db*"):
            database_path.unlink()
        reindex = measure_command([competitor, "reindex", "--repo", root], root)
        assert f"indexed {len(workload.entries)} " in reindex.output, reindex.output
        return Measurement(reindex.seconds, run_competitor_search(round_index).output)  # only `reindex` is timed

    add_comparison("First call, no cache", run_cold_recall, run_cold_competitor_search, is_cold=True)
    add_comparison("`recall`", run_recall, run_competitor_search)
    add_comparison(
        "`search`, repeated",
        lambda index: installation.run_command("search", "--limit", 5, "--", queries[index]),
        run_competitor_search,
    )
    add_comparison("`recall`, repeated", run_recall, run_competitor_search)

    def run_file_hook(round_index: int) -> Measurement:
        return installation.run_hook("file", read_calls[round_index])

    def run_competitor_hook(round_index: int) -> Measurement:
        payload = build_hook_payload(root, read_calls[round_index])
        return measure_command([competitor, "surface", "--repo", root], root, payload)

    add_comparison("File hook, with no session start", run_file_hook, run_competitor_hook)
    installation.delete_cache()  # so that no entry has been shown yet
    installation.run_command("index")
    installation.run_hook("session-start", {"source": "startup"})
    hook_series = add_comparison("File hook, in a session", run_file_hook, run_competitor_hook)
    whydone_tokens, competitor_tokens = (statistics.mean(map(_count_tokens, series)) for series in hook_series)
    token_ratio = f"{whydone_tokens / competitor_tokens:.2f} of the competitor's"
    rows.append(["File hook's tokens", f"{whydone_tokens:.0f}", f"{competitor_tokens:.0f}", token_ratio])
    with (
        McpClient([executable, "mcp"], root) as whydone_client,
        McpClient([competitor, "mcp", "--repo", root], root) as competitor_client,
    ):
        for label in ("MCP search", "MCP search, repeated"):
            add_comparison(
                label,
                lambda index: whydone_client.call_tool("search_coding_memory", query=queries[index], limit=5),
                lambda index: competitor_client.call_tool("recall", query=queries[index], k=5),
            )
    print_table([f"{len(workload.entries):,} entries", "whydone", "legendary-mcp", "Ratio"], rows)


def _count_tokens(hook_measurement: Measurement) -> int:
    """Count the words and punctuation marks in the injected context, as a model-independent estimate of tokens."""
    context = json.loads(hook_measurement.output)["hookSpecificOutput"]["additionalContext"]
    return len(re.findall(r"[^\W_]+|\S", context))


def _write_competitor_entries(workload: Workload) -> None:
    """Write `workload.entries` as legendary-mcp does. Without the anchor hashes it would skip its staleness check."""

    @cache
    def build_anchor(path: str) -> dict[str, object]:
        if not (workload.root / path).is_file():
            return {"file": path}
        lines = (workload.root / path).read_text(errors="replace").splitlines()[:_MAX_ANCHOR_LINE_COUNT]
        digest = hashlib.sha256("\n".join(filter(None, map(str.strip, lines))).encode()).hexdigest()
        return {"file": path, "lines": [1, max(len(lines), 1)], "content_hash": f"sha256:{digest}"}

    output_directory = workload.root / ".legendary/memories"
    output_directory.mkdir(parents=True)
    for entry in workload.entries:
        front_matter = {
            "id": entry.id,
            "type": "decision",
            "title": entry.task,
            "created": f"{entry.date}T00:00:00Z",
            "anchors": [build_anchor(path) for path in entry.files],
            "tags": entry.tags,
        }
        field_lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in front_matter.items()]
        text = "\n".join(["---", *field_lines, "---", entry.body, ""])
        (output_directory / entry.file_name).write_text(text, encoding="utf-8")
