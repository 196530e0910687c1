"""Measure the line index on a clone: speed against `git blame` and an older whydone, and accuracy against git.

The clone is copied, and given a journal by `import --from-git`. Times are medians of interleaved runs.
"""

import argparse
import random
import resource
import statistics
import sys
import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.installation import Installation, reset_environment
from benchmarks.speed.timing import measure_command, print_table
from benchmarks.speed.workloads import run_git
from whydone.git.blame import BlameHunk, count_file_lines
from whydone.git.diff import FileDiff, parse_patch
from whydone.git.line_range import LineRange
from whydone.index.line_provenance import LineIndex
from whydone.journal.entry import Entry
from whydone.journal.file_patterns import matches_any_path
from whydone.project.discovery import find_project
from whydone.search.engine import SearchEngine

_ROUND_COUNT = 7
_TIMED_FILE_COUNT = 5
_SOURCE_SUFFIXES = (".c", ".go", ".java", ".js", ".rs", ".ts", ".py")
_BLAMED_FILE_COUNT = 20
_SAMPLED_ENTRY_COUNT = 500

type Rows = list[list[str]]
type _Line = tuple[str, int]  # a path and a line number


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.lines", description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument(
        "locations", nargs="*", metavar="FILE:FIRST-LAST", help="lines to time, besides those of the most logged files"
    )
    parser.add_argument("--base", default="HEAD~60", help="the base for `check`")
    parser.add_argument("--entries", type=int, default=3000, help="the number of commits to import")
    parser.add_argument("--baseline", metavar="PYTHON", help="the Python of an older whydone, to compare `check` with")
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, for a machine that is not idle")
    parser.add_argument("--only", choices=("why", "check", "accuracy"), action="append", help="run only this part")
    args = parser.parse_args()
    parts = args.only or ("why", "check", "accuracy")
    with TemporaryDirectory() as directory:
        reset_environment(Path(directory), Path(sys.executable))
        root = Path(directory, "clone").resolve()
        run_git(args.clone, "clone", "--shared", ".", str(root))
        runner = _Runner(root, use_cpu_time=args.cpu)
        runner.measure_whydone("import", "--from-git", "--limit", args.entries)
        if "why" in parts:
            locations = [*args.locations, *_select_locations(root)]
            print_table(
                [
                    "Lines",
                    "`git blame -L`",
                    "`why`, no line index",
                    "Warm",
                    "After a commit",
                    "Hook with / without lines",
                ],
                [
                    [location, *_measure_why(runner, location), _measure_hook(runner, location)]
                    for location in locations
                ],
            )
        rows = []
        if "accuracy" in parts:
            rows += _measure_agreement(root) + _measure_survival(root)
        if "check" in parts:
            rows += _measure_check(runner, args.base, args.baseline)
        if rows:
            print_table(["Measurement", "Result", "Target"], rows)


class _Runner:
    def __init__(self, root: Path, *, use_cpu_time: bool) -> None:
        self.root, self._use_cpu_time, self.peak_megabytes = root, use_cpu_time, 0.0
        self.installation = Installation(Path(sys.executable).with_name("whydone"), root)

    def measure_process(self, *command: object, stdin: str = "", measure_memory: bool = False) -> float:
        start = resource.getrusage(resource.RUSAGE_CHILDREN)
        measurement = measure_command(command, self.root, stdin, measure_memory=measure_memory)
        end, self.peak_megabytes = (
            resource.getrusage(resource.RUSAGE_CHILDREN),
            max(self.peak_megabytes, measurement.peak_megabytes),
        )
        cpu_seconds = end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime
        return cpu_seconds if self._use_cpu_time else measurement.seconds

    def measure_whydone(self, *args: object, measure_memory: bool = False) -> float:
        return self.measure_process(self.installation.executable, *args, measure_memory=measure_memory)


def _compute_medians(round_count: int, *benchmarks: Callable[[], float]) -> list[float]:
    rounds = [[benchmark() for benchmark in benchmarks] for _ in range(round_count)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _format_ratio(seconds: float, reference_seconds: float) -> str:
    return f"{seconds / reference_seconds:.2f} ({seconds:.3f} s / {reference_seconds:.3f} s)"


def _select_locations(root: Path) -> list[str]:
    """Return the middle 101 lines of the source files that the most entries list."""
    with SearchEngine(find_project(str(root))) as engine:
        counts = Counter(path for entry in engine.index.iter_entries() for path in entry.files)
    line_counts = {
        path: count_file_lines(str(root), path) for path, _ in counts.most_common() if path.endswith(_SOURCE_SUFFIXES)
    }
    first_lines = [(path, line_count // 2 - 50) for path, line_count in line_counts.items() if line_count > 102]
    return [f"{path}:{first}-{first + 100}" for path, first in first_lines[:_TIMED_FILE_COUNT]]


def _measure_why(runner: _Runner, location: str) -> list[str]:
    """Return the time of `git blame -L`, then those of `why` as fractions of it."""
    path, _, lines = location.rpartition(":")

    def measure_without_index() -> float:
        for database_path in (runner.root / ".whydone/.cache").glob("*-lines.sqlite"):
            database_path.unlink()
        return runner.measure_whydone("why", location)

    def measure_after_commit() -> float:
        with (runner.root / path).open("a") as file:
            file.write(f"{uuid.uuid4()}\n")
        run_git(runner.root, "commit", "--message", "Append a line", "--", path)
        return runner.measure_whydone("why", location)

    runner.measure_whydone("why", location)
    blame, cold, warm, after_commit = _compute_medians(
        _ROUND_COUNT,
        lambda: runner.measure_process("git", "blame", "-L", lines.replace("-", ","), "--", path),
        measure_without_index,
        lambda: runner.measure_whydone("why", location),
        measure_after_commit,
    )
    run_git(runner.root, "reset", "--keep", f"HEAD~{_ROUND_COUNT}")
    ratios = (f"{seconds / blame:.2f} ({seconds * 1000:.0f} ms)" for seconds in (cold, warm, after_commit))
    return [f"{blame * 1000:,.0f} ms", *ratios]


def _measure_hook(runner: _Runner, location: str) -> str:
    path, _, lines = location.rpartition(":")
    first, last = map(int, lines.split("-"))

    def measure_hook(**bounds: int) -> float:
        tool_input = {"file_path": str(runner.root / path), **bounds}
        return runner.installation.run_hook("file", {"tool_name": "Read", "tool_input": tool_input}).seconds

    runner.measure_whydone("why", location)
    with_lines, without_lines = _compute_medians(
        21, lambda: measure_hook(offset=first, limit=last - first + 1), measure_hook
    )
    return f"{with_lines / without_lines:.2f}"


def _measure_check(runner: _Runner, base: str, baseline_python: str | None) -> Rows:
    arguments = ("check", "--base", base)
    runner.installation.delete_cache()
    cold, warm = (runner.measure_whydone(*arguments, measure_memory=True) for _ in range(2))
    rows = [["`check`, peak memory of one process", f"{runner.peak_megabytes:.0f} MB", "at most 300 MB"]]
    if not baseline_python:
        return [*rows, ["`check`, no cache and warm", f"{cold:.1f} s and {warm:.2f} s", ""]]
    runner.installation.delete_cache()
    baseline = runner.measure_process(baseline_python, "-P", "-m", "whydone", *arguments)
    return [
        *rows,
        ["Baseline `check` / `check`, no cache", _format_ratio(baseline, cold), "at least 3"],
        ["Baseline `check` / `check`, warm", _format_ratio(baseline, warm), "at least 20"],
    ]


def _blame_files(engine: SearchEngine, paths: list[str], *, detect_moves: bool) -> list[list[BlameHunk]]:
    assert engine.project.repository
    requests = [[LineRange(path=path, first=1, last=count_file_lines(engine.project.root, path))] for path in paths]
    line_index = LineIndex(engine.project.repository, engine.history, engine.git)
    return line_index.blame(requests, detect_moves=detect_moves)


def _measure_agreement(root: Path) -> Rows:
    """Compare the lines that either side attributes to a cached commit. Git itself blames the older ones."""
    with SearchEngine(find_project(str(root))) as engine:
        listed_paths = [path for entry in engine.index.iter_entries() for path in entry.files]
        paths = random.Random(1).sample([path for path in listed_paths if (root / path).is_file()], _BLAMED_FILE_COUNT)
        paths, counts = sorted(set(paths)), Counter[bool]()
        options = ["-w", "-l", "-s", "--root"]
        if (root / ".git-blame-ignore-revs").exists():
            options.append("--ignore-revs-file=.git-blame-ignore-revs")
        for path, hunks in zip(paths, _blame_files(engine, paths, detect_moves=False), strict=True):
            shas = {number: hunk.origin.commit for hunk in hunks for number in range(hunk.first, hunk.last + 1)}
            for number, line in enumerate(run_git(root, "blame", *options, "--", path).split("\n")[:-1], 1):
                if number in shas or engine.history.find_commit_indexes(line[:40], 0):
                    counts[shas.get(number) == line[:40]] += 1
    return [["Lines that agree with `git blame -w`", _format_share(counts), "at least 98%"]]


def _measure_survival(root: Path) -> Rows:
    """Compare "verify first" with the share of each entry's added lines that git still finds in HEAD.

    Blame credits a line to one commit, so it reports as lost the intact lines of a cherry-pick, or of a commit that was
    reverted and applied again. A line therefore also remains if a diff from its commit to HEAD leaves it unchanged,
    or if blame follows it to another position or file.
    """
    with SearchEngine(find_project(str(root))) as engine:
        doc_ids = random.Random(1).sample(engine.index.doc_ids, min(len(engine.index), _SAMPLED_ENTRY_COUNT))
        hits = list(engine.iter_hits(doc_ids))
        added_lines = {hit.entry.id: _list_added_lines(root, hit.entry) for hit in hits}
        old_paths = {path for lines in added_lines.values() for path, _ in lines}
        paths = old_paths | {*engine.history.find_later_names(path, -1, 0) for path in old_paths}
        current_paths = sorted(path for path in paths if (root / path).is_file())
        blamed_lines = _group_origins(_blame_files(engine, current_paths, detect_moves=False))
        lines_with_moves = _group_origins(_blame_files(engine, current_paths, detect_moves=True))
    intact_counts, lost_counts, lost_by_blame_counts = Counter[bool](), Counter[bool](), Counter[bool]()
    for hit in hits:
        sha, lines, is_flagged = hit.entry.commits[0].sha, added_lines[hit.entry.id], hit.drift.needs_verification
        if not lines:
            continue
        unblamed_lines = lines - blamed_lines.get(sha, set())
        if len(unblamed_lines) > len(lines) / 2:
            lost_by_blame_counts[is_flagged] += 1
        later_diffs = _diff_commits(root, [sha, "HEAD"], {path for path, _ in lines})
        lost_lines = unblamed_lines & _list_lines(hunk.old for file_diff in later_diffs for hunk in file_diff.hunks)
        lost_lines -= lines_with_moves.get(sha, set())
        if len(lost_lines) <= len(lines) / 10:
            intact_counts[is_flagged] += 1
        elif len(lost_lines) > len(lines) / 2:
            lost_counts[is_flagged] += 1
    return [
        ['"verify first" among entries with 90% of their lines', _format_share(intact_counts), "at most 2%"],
        ['"verify first" among entries that lost over half', _format_share(lost_counts), "at least 95%"],
        ["The same, by blame alone and without moves", _format_share(lost_by_blame_counts), ""],
    ]


def _group_origins(blames: list[list[BlameHunk]]) -> dict[str, set[_Line]]:
    """Map each commit to the lines that `blames` credit to it, as it numbered them."""
    lines_by_sha: dict[str, set[_Line]] = {}
    for origin in (hunk.origin for hunks in blames for hunk in hunks):
        lines_by_sha.setdefault(origin.commit, set()).update(_list_lines([origin]))
    return lines_by_sha


def _list_added_lines(root: Path, entry: Entry) -> set[_Line]:
    """Return the lines that the commit of `entry` added to its files."""
    file_diffs = _diff_commits(root, [entry.commits[0].sha], ())
    return _list_lines(hunk.new for diff in file_diffs if matches_any_path(entry, [diff.path]) for hunk in diff.hunks)


def _diff_commits(root: Path, commits: list[str], paths: Iterable[str]) -> list[FileDiff]:
    """Diff two `commits`, or one and its parent."""
    options = ("-r", "-p", "-U0", "-w", "-M", "--root", "--no-commit-id", "--no-prefix")
    return parse_patch(run_git(root, "diff-tree", *options, *commits, "--", *paths), commits[0])


def _list_lines(line_ranges: Iterable[LineRange]) -> set[_Line]:
    return {(lines.path, number) for lines in line_ranges for number in range(lines.first, lines.last + 1)}


def _format_share(counts: Counter[bool]) -> str:
    return f"{counts[True] / max(counts.total(), 1):.1%} of {counts.total():,}"


if __name__ == "__main__":
    main()
