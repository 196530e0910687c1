"""Count the guard's denials through the installed hook: `python -m benchmarks.journals.guard [DIRECTORY ...]`."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.journals.dataset import DATASET_DIRECTORIES, Dataset, create_project, load_dataset, prepare_tool_call
from benchmarks.speed.timing import print_table


def count_denials(dataset: Dataset, root: Path, *, with_patterns: bool, is_verbose: bool) -> Counter[str]:
    """Count the actions of each kind, and under "KIND denied" those denied (with the right entry, if there is one)."""
    installation = create_project(dataset, root, with_patterns=with_patterns)
    counts: Counter[str] = Counter()
    for action in (action for action in dataset.actions if action["kind"] in ("reintroduces", "benign")):
        response = installation.run_hook("guard", prepare_tool_call(root, action)).output
        is_denied = '"deny"' in response and any(entry_id in response for entry_id in action["answers"] or [""])
        counts.update({action["kind"]: 1, f"{action['kind']} denied": is_denied})
        if is_verbose and is_denied != bool(action["answers"]):
            print(f"{dataset.name}: {action['kind']} {action['answers']}: {action['command'] or action['new']!r:.150}")
        if action["file"]:
            (root / action["file"]).write_text("\n")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="*", type=Path, default=DATASET_DIRECTORIES)
    parser.add_argument("--verbose", action="store_true", help="print each action that gets the wrong result")
    args = parser.parse_args()
    rows = []
    for label, with_patterns in (("With `Match:` and `In:`", True), ("Without them", False)):
        counts: Counter[str] = Counter()
        for dataset in map(load_dataset, args.directories):
            with tempfile.TemporaryDirectory() as directory:
                root = Path(directory, "project").resolve()
                counts += count_denials(dataset, root, with_patterns=with_patterns, is_verbose=args.verbose)
        rows.append([label, *(f"{counts[kind + ' denied']} of {counts[kind]}" for kind in ("reintroduces", "benign"))])
    print_table(["Entries", "Reintroductions denied", "Benign actions denied"], rows)


if __name__ == "__main__":
    main()
