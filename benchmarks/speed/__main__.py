"""Benchmark an installed whydone. `make bench` installs it and the competitor, and runs all suites.

competitor    compare with legendary-mcp, in interleaved runs
lower-bounds  compare commands with lower bounds on their time
guard         compare the guard with Python's startup
survey        measure the time and peak memory of every command, hook and MCP tool
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed.competitor import compare_with_competitor
from benchmarks.speed.guard import measure_guard
from benchmarks.speed.installation import reset_environment
from benchmarks.speed.lower_bounds import compare_with_lower_bounds
from benchmarks.speed.survey import run_survey
from benchmarks.speed.workloads import Workload, clone_workload, generate_workload

_DEFAULT_ENTRY_COUNTS: dict[str, list[int]] = {
    "competitor": [1000, 10_000],
    "lower-bounds": [],
    "guard": [1000, 10_000],
    "survey": [10, 1000, 10_000],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=_DEFAULT_ENTRY_COUNTS)
    parser.add_argument("--whydone", type=_parse_absolute_path, default=".tools/bench/whydone/bin/whydone")
    parser.add_argument("--competitor", type=_parse_absolute_path, default=".tools/bench/competitor/bin/legendary")
    parser.add_argument("--sizes", type=int, nargs="+", metavar="ENTRIES")
    parser.add_argument(
        "--clone", type=_parse_absolute_path, help="build the entries from the commits of CLONE, and use its history"
    )
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary_directory:
        reset_environment(Path(temporary_directory), args.whydone)

        def create_workload(entry_count: int) -> Workload:
            root = Path(temporary_directory, str(entry_count), "project")
            return clone_workload(root, entry_count, args.clone) if args.clone else generate_workload(root, entry_count)

        workloads = map(create_workload, args.sizes or _DEFAULT_ENTRY_COUNTS[args.suite])
        if args.suite == "survey":
            run_survey(list(workloads), args.whydone)
        elif args.suite == "competitor":
            for workload in workloads:
                compare_with_competitor(workload, args.whydone, args.competitor)
        elif args.suite == "guard":
            for workload in workloads:
                measure_guard(workload, args.whydone)
        else:
            compare_with_lower_bounds(args.whydone, Path(temporary_directory))


def _parse_absolute_path(path: str) -> Path:
    return Path(path).absolute()


if __name__ == "__main__":
    main()
