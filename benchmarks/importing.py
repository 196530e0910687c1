"""Measure the CPU time of `whydone import` for 1,000 and 10,000 records. Fail if the ratio exceeds 12."""

import argparse
import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.timing import measure_command, print_table

RECORD_COUNTS = (1_000, 10_000)
MAX_GROWTH_RATIO = 12
START_TIME = datetime(2020, 1, 1, tzinfo=UTC)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.importing", description=__doc__)
    parser.add_argument("--source", choices=list(SOURCE_GENERATORS), action="append", help="default: all sources")
    rows, growth_ratios = [], []
    for source in parser.parse_args().source or SOURCE_GENERATORS:
        small_seconds, large_seconds = (measure_import_seconds(source, count) for count in RECORD_COUNTS)
        growth_ratios.append(large_seconds / small_seconds)
        rows.append([source, f"{small_seconds:.1f} s", f"{large_seconds:.1f} s", f"{growth_ratios[-1]:.1f}×"])
    print_table(["Source", *(f"{count:,}" for count in RECORD_COUNTS), "Growth"], rows)
    sys.exit(max(growth_ratios) > MAX_GROWTH_RATIO)


def create_empty_journal(root: Path) -> Path:
    """Create a repository and a journal in `root`, and point XDG_STATE_HOME there to isolate the journal registry."""
    os.environ["XDG_STATE_HOME"] = str(root / ".git" / "state")
    measure_command(["git", "init", "--quiet", "--initial-branch=main"], root)
    (root / ".whydone").mkdir()
    return root / ".whydone"


def measure_import_seconds(source: str, record_count: int) -> float:
    with TemporaryDirectory() as temporary_directory:
        root = create_empty_journal(Path(temporary_directory)).parent
        argument = SOURCE_GENERATORS[source](root, record_count)
        start = os.times()
        report = json.loads(
            measure_command([sys.executable, "-m", "whydone", "import", argument, "--json"], root).output
        )
        end = os.times()
    if len(report["added"]) != record_count:
        raise SystemExit(f"{source}: {len(report['added'])} of {record_count} records were added")
    return end.children_user + end.children_system - start.children_user - start.children_system


def _generate_record(index: int) -> tuple[datetime, str, str, str]:
    """Return the time, file path, title and reason of the record at `index`."""
    time, path = START_TIME + timedelta(hours=index), f"src/m{index % 20}/q{index % 211}.py"
    reason = f"Queue {index % 211} stalls when worker {index} retries at once, because each retry holds the same lock."
    return time, path, f"Back off worker {index}", reason


def _generate_json_export(root: Path, record_count: int) -> str:
    memories = [
        {"id": f"mem_{time:%Y%m%d%H}", "createdAt": time.isoformat(), "intent": title, "why": reason, "files": [path]}
        for time, path, title, reason in map(_generate_record, range(record_count))
    ]
    (root / "export.json").write_text(json.dumps({"schemaVersion": 1, "memories": memories}))
    return "export.json"


def _generate_adrs(root: Path, record_count: int) -> str:
    (root / "adr").mkdir()
    for index in range(record_count):
        time, path, title, reason = _generate_record(index)
        status = "Accepted" if index % 10 else f"Superseded by ADR-{index + 1}"
        text = f"# {index}. {title}\n\nDate: {time:%F}\n\n## Status\n{status}\n\n## Decision\n{reason} See `{path}`.\n"
        (root / "adr" / f"{index:05}-back-off.md").write_text(text)
    return "adr"


def _generate_git_history(root: Path, record_count: int) -> str:
    commits = (
        f"commit refs/heads/main\ncommitter Dev <dev@example.com> {time.timestamp():.0f} +0000\n"
        f"data <<END\n{title}\n\n{reason}\nEND\nM 644 inline {path}\ndata <<END\n{title}\nEND\n"
        for time, path, title, reason in map(_generate_record, range(record_count))
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="".join(commits).encode(), check=True)
    return "--from-git"


# Each generator creates its source in `root`, and returns the argument for `whydone import`.
SOURCE_GENERATORS = {"json": _generate_json_export, "adr": _generate_adrs, "git": _generate_git_history}

if __name__ == "__main__":
    main()
