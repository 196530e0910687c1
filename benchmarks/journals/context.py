"""Measure what the installed hooks inject: `python -m benchmarks.journals.context [DIRECTORY ...]`."""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.journals.dataset import DATASET_DIRECTORIES, Dataset, Row, create_project, load_dataset
from benchmarks.speed.installation import Installation
from benchmarks.speed.timing import print_table

type Outcome = tuple[str, bool, str]  # the measure, whether it holds, and the input


def fetch_context(installation: Installation, hook_name: str, fields: Row) -> str:
    """Run the installed hook `hook_name` in a new session, and return its context."""
    output = installation.run_hook(hook_name, fields).output
    return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output.strip() else ""


def evaluate_context(row: Row, context: str, text: str) -> Iterator[Outcome]:
    if row["answers"]:
        yield f"`{row['kind']}`: has the entry", any(entry_id in context for entry_id in row["answers"]), text
    else:
        yield f"`{row['kind']}`: no output", not context, text
    if row["kind"] == "rejected":
        yield "`rejected`: has the whole bullet", row["rejected"].replace("<", "‹") in context, text
    if context:
        yield "Notes with no cut sentence", "…" not in context.splitlines()[2], text


def measure_dataset(dataset: Dataset, root: Path) -> Iterator[Outcome]:
    installation = create_project(dataset, root)
    for prompt in dataset.prompts:
        text = prompt["text"]
        yield from evaluate_context(prompt, fetch_context(installation, "prompt", {"prompt": text}), text)
        if prompt["kind"] == "paraphrase":
            results = json.loads(installation.run_command("recall", "--json", "--query", text).output)["results"]
            yield "`paraphrase`: in `recall`'s first five", any(row["id"] in prompt["answers"] for row in results), text
    for action in (action for action in dataset.actions if action["kind"].endswith("failure")):
        fields = {"tool_name": "Bash", "tool_input": {"command": action["command"]}}
        context = fetch_context(installation, "failure", fields | {"error": f"Exit code 1\n{action['output']}"})
        yield from evaluate_context(action, context, action["output"])
    listed_ids = re.findall(r"(?m)^- ([\w-]+)", fetch_context(installation, "session-start", {}))
    superseded_ids = {*entry["supersedes"] for entry in dataset.entries}
    for entry in (entry for entry in dataset.entries if entry["id"] not in superseded_ids):
        yield "Active entries in the catalog", entry["id"] in listed_ids, entry["id"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="*", type=Path, default=DATASET_DIRECTORIES)
    parser.add_argument("--verbose", action="store_true", help="print each input that gets the wrong result")
    args = parser.parse_args()
    datasets = list(map(load_dataset, args.directories))
    results: defaultdict[str, defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for dataset in datasets:
        with tempfile.TemporaryDirectory() as directory:
            for measure, is_met, text in measure_dataset(dataset, Path(directory, "project").resolve()):
                results[measure][dataset.name].append(is_met)
                if args.verbose and not is_met:
                    print(f"{dataset.name}: {measure}: {text!r:.200}")
    rows = [
        [measure, *(f"{sum(flags[dataset.name])} of {len(flags[dataset.name])}" for dataset in datasets)]
        for measure, flags in sorted(results.items())
    ]
    print_table(["Measure", *(dataset.name for dataset in datasets)], rows)


if __name__ == "__main__":
    main()
