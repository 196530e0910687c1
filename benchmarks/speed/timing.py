"""Time subprocesses and MCP tool calls, and print the results."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

WARM_UP_COUNT = 2
# A child process inherits its parent's peak RSS, so the measured command is spawned from this small process.
_PEAK_MEMORY_SCRIPT = """import os, sys, time
start_time = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start_time, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))"""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    output: str
    peak_megabytes: float = 0


type Benchmark = Callable[[int], Measurement]  # takes the round index


def measure_command(
    command: Sequence[object], cwd: Path, stdin: str = "", *, measure_memory: bool = False
) -> Measurement:
    """Run and time `command`. Exit if it fails, because its time would be meaningless."""
    launcher = [sys.executable, "-S", "-c", _PEAK_MEMORY_SCRIPT] if measure_memory else []
    arguments = [*map(str, command)]
    start_time = time.perf_counter()
    process = subprocess.run(launcher + arguments, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8")
    seconds = time.perf_counter() - start_time
    if process.returncode:
        raise SystemExit(f"{' '.join(arguments)} failed:\n{process.stdout[-500:]}{process.stderr[-2000:]}")
    if not measure_memory:
        return Measurement(seconds, process.stdout)
    child_seconds, max_rss = process.stderr.split()[-2:]
    rss_units_per_megabyte = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return Measurement(float(child_seconds), process.stdout, int(max_rss) / rss_units_per_megabyte)


def run_interleaved(
    round_count: int, *benchmarks: Benchmark, warm_up_count: int = WARM_UP_COUNT
) -> list[list[Measurement]]:
    """Return `round_count` measurements for each of `benchmarks`, interleaved so that system load affects all."""
    rounds = [[benchmark(index) for benchmark in benchmarks] for index in range(warm_up_count + round_count)]
    return [list(measurements) for measurements in zip(*rounds[warm_up_count:], strict=True)]


def compute_median_milliseconds(measurements: list[Measurement]) -> float:
    return statistics.median(measurement.seconds for measurement in measurements) * 1000


def print_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print `headers` and `rows` as a Markdown table."""
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


class McpClient:
    """A client of an MCP server subprocess, using newline-delimited JSON-RPC on stdio."""

    def __init__(self, server_command: Sequence[object], cwd: Path) -> None:
        self.process = subprocess.Popen(
            [*map(str, server_command)],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.request_id = 0
        client_info = {"name": "benchmark", "version": "1"}
        self._send_request(
            "initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client_info}
        )
        self._send_message({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def call_tool(self, tool_name: str, **arguments: object) -> Measurement:
        start_time = time.perf_counter()
        result = self._send_request("tools/call", {"name": tool_name, "arguments": arguments})
        seconds = time.perf_counter() - start_time
        if result.get("isError"):
            raise SystemExit(f"{tool_name} failed: {result}")
        status_path = Path(f"/proc/{self.process.pid}/status")
        peak_kilobytes = int(status_path.read_text().partition("VmHWM:")[2].split()[0]) if status_path.exists() else 0
        return Measurement(seconds, result["content"][0]["text"], peak_kilobytes / 1024)

    def _send_request(self, method: str, params: object) -> Any:
        """Send a request, wait for its response, and return the result."""
        self.request_id += 1
        self._send_message({"id": self.request_id, "method": method, "params": params})
        assert self.process.stdout
        while (response := json.loads(self.process.stdout.readline())).get("id") != self.request_id:
            pass
        return response["result"]

    def _send_message(self, message: dict[str, object]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()
