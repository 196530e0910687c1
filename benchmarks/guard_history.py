"""List the guard's conflicts in a real history: `python -m benchmarks.guard_history CLONE ADR_DIRECTORY`.

Imports the ADRs into a copy of CLONE, and checks each of its last commits. Those commits were accepted, so a reader
will usually find that a conflict in one of them is false.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.installation import Installation, reset_environment
from benchmarks.speed.timing import measure_command
from whydone.git.context import GitContext
from whydone.git.diff import diff_working_tree
from whydone.git.log import list_commits
from whydone.guard.patterns import extract_patterns
from whydone.index.reader import open_index
from whydone.operations.find_conflicts import find_diff_conflicts
from whydone.project.discovery import find_project


def replay_history(root: Path, commit_count: int) -> None:
    git, project = GitContext(root), find_project(str(root))
    shas = list_commits(git, limit=commit_count)
    conflicting_count = 0
    with open_index(project) as index:
        for sha in shas:
            measure_command(["git", "checkout", "--quiet", "--force", sha], root)
            conflicts = find_diff_conflicts(index, sha + "^", diff_working_tree(git, sha + "^"), [])
            conflicting_count += bool(conflicts)
            for conflict in conflicts:
                match = conflict.match
                print(f"{sha[:10]} {match.change.path}:{match.line_number}:{match.code:.100}")
                print(f"    {conflict.entry.id}: {conflict.alternative.name:.100}")
        pattern_lists = [patterns for entry in index.iter_entries() for _, patterns in extract_patterns(entry)]
        print(
            f"{len(index)} entries; {sum(map(bool, pattern_lists))} of {len(pattern_lists)} rejections have patterns."
        )
    print(f"{conflicting_count} of {len(shas)} commits have a conflict.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("adr_directory", help="relative to the clone's root")
    parser.add_argument("--commits", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        home_directory, executable = Path(directory).resolve(), Path(sys.executable).with_name("whydone")
        reset_environment(home_directory, executable)
        root = home_directory / "project"
        measure_command(["git", "clone", "--quiet", "--shared", args.clone.absolute(), root], home_directory)
        Installation(executable, root).run_command("import", args.adr_directory)
        replay_history(root, args.commits)


if __name__ == "__main__":
    main()
