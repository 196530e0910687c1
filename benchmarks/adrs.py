"""Import each directory of sample ADRs, and compare the entries with the labels in `expected.json`."""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.importing import create_empty_journal
from benchmarks.speed.timing import measure_command, print_table
from whydone.journal.front_matter import parse_front_matter
from whydone.journal.parser import read_entry

FIELDS = ("template", "title", "date", "status", "supersedes")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.adrs", description=__doc__)
    parser.add_argument("directory", type=Path, help="contains expected.json, whose keys are SUBDIRECTORY/FILE")
    samples_directory = parser.parse_args().directory.resolve()
    labels_by_path = json.loads((samples_directory / "expected.json").read_text(encoding="utf-8"))
    fields_by_path: dict[str, dict[str, Any]] = {}
    for subdirectory in sorted({path.partition("/")[0] for path in labels_by_path}):
        fields_by_name = import_directory(samples_directory / subdirectory)
        fields_by_path |= {f"{subdirectory}/{name}": fields for name, fields in fields_by_name.items()}

    rows, all_mismatches = [], []
    for field in FIELDS:
        # The date of an undated ADR comes from git or the file's mtime, so it has no label.
        expected_values = {
            path: labels.get(field, False)
            for path, labels in labels_by_path.items()
            if field == "template" or not (labels.get("template") or (field == "date" and not labels["date"]))
        }
        mismatches = [
            f"{path}: {field} is {actual!r}, expected {expected!r}"
            for path, expected in expected_values.items()
            if (actual := fields_by_path.get(path, {}).get(field, "<missing>")) != expected
        ]
        rows.append([field, len(expected_values) - len(mismatches), len(expected_values)])
        all_mismatches += mismatches
    print_table(["Field", "Correct", "Total"], rows)
    sys.exit("\n".join(all_mismatches) or 0)


def import_directory(directory: Path) -> dict[str, dict[str, Any]]:
    """Import `directory` into a temporary journal, and return the `FIELDS` of the entries by source file name."""
    with TemporaryDirectory() as temporary_directory:
        journal_directory = create_empty_journal(Path(temporary_directory))
        command = [sys.executable, "-m", "whydone", "import", directory, "--json"]
        report = json.loads(measure_command(command, journal_directory.parent).output)
        names_by_id = {record["id"]: record["source"] for record in report["added"]}
        fields_by_name: dict[str, dict[str, Any]] = {
            record["source"]: {"template": "template" in record["reason"]} for record in report["skipped"]
        }
        for entry_id, name in names_by_id.items():
            path = journal_directory / f"{entry_id}.md"
            entry = read_entry(str(path))
            fields_by_name[name] = {
                "template": False,
                "title": entry.task,
                "date": entry.date,
                "status": parse_front_matter(path.read_text(encoding="utf-8")).fields.get("adrStatus"),
                "supersedes": [names_by_id[superseded_id] for superseded_id in entry.supersedes],
            }
    return fields_by_name


if __name__ == "__main__":
    main()
