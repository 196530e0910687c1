"""Create workloads: git repositories with a history, and the entries that whydone and the competitor both index."""

import random
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from pydoc_data.topics import topics

from whydone.git.commits import CommitRef
from whydone.journal.body import EntryBody, serialize_body
from whydone.journal.dates import SECONDS_PER_DAY
from whydone.journal.entry import Entry
from whydone.journal.redaction import redact_secrets
from whydone.journal.serializer import serialize_entry
from whydone.journal.slugs import build_entry_id, build_slug

_FILE_COUNT = 200
_LINES_PER_FILE = 120
_HISTORY_DAYS = 3 * 365
_MAX_TREE_ENTRY_COUNT = 10**8  # entries times commits, because each commit stores the journal's whole tree object


@dataclass(frozen=True)
class Workload:
    root: Path
    entries: list[Entry]

    def sample_entries(self, sample_count: int) -> list[tuple[Entry, str]]:
        """Return random (entry, path of its first file) pairs for existing files, so that the query varies by round."""
        pairs = [(entry, path) for entry in self.entries for path in entry.files[:1] if (self.root / path).is_file()]
        return random.Random(1).choices(pairs, k=sample_count)


def run_git(root: Path, *args: str, stdin: bytes = b"") -> str:
    process = subprocess.run(["git", *args], cwd=root, input=stdin, capture_output=True, check=True)
    return process.stdout.decode(errors="replace")


def generate_workload(root: Path, entry_count: int) -> Workload:
    """Create a repository at `root`. Each entry has 120 words, lists two files, and is committed with their change."""
    rng = random.Random(entry_count)
    corpus = re.findall("[a-z]+", " ".join(topics.values()).lower())  # real prose, for realistic word frequencies

    def generate_text(word_count: int) -> str:
        return " ".join(
            rng.choice(corpus) + (f"_{rng.choice(corpus)}" if rng.random() < 0.05 else "") for _ in range(word_count)
        )

    paths = [f"src/{generate_text(1)}{index % 7}/{generate_text(1)}_{index}.py" for index in range(_FILE_COUNT)]
    lines_by_path = {path: [f"{generate_text(1)} = {index}\n" for index in range(_LINES_PER_FILE)] for path in paths}
    start_time = time.time() - _HISTORY_DAYS * SECONDS_PER_DAY
    commits = [_serialize_commit(start_time, "Start", {path: "".join(lines) for path, lines in lines_by_path.items()})]
    entries_per_commit = max(entry_count * entry_count // _MAX_TREE_ENTRY_COUNT, 1)
    entries, changed_files = [], {}
    for entry_number in range(1, entry_count + 1):
        timestamp = start_time + entry_number * (_HISTORY_DAYS - 2) * SECONDS_PER_DAY / entry_count
        created = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(timestamp - 60))
        body = EntryBody(
            summary=generate_text(25),
            reason=generate_text(45),
            alternatives=(generate_text(18),),
            gotchas=(generate_text(18),),
            follow_ups=(generate_text(8),) if entry_number % 5 == 0 else (),
        )
        date, task = created[:10], generate_text(7)
        entry = Entry(
            id=build_entry_id(date, f"{build_slug(task)}-{entry_number}"),
            date=date,
            task=task,
            created=created,
            body=serialize_body(body),
            files=tuple(rng.sample(paths, 2)),
            tags=(f"area{rng.randrange(40)}",),
        )
        entries.append(entry)
        for path in entry.files:
            lines_by_path[path][rng.randrange(_LINES_PER_FILE)] = f"{generate_text(1)} = {entry_number}\n"
            changed_files[path] = "".join(lines_by_path[path])
        changed_files[f".whydone/{entry.file_name}"] = serialize_entry(entry)
        if entry_number % entries_per_commit == 0 or entry_number == entry_count:
            commits.append(_serialize_commit(timestamp, entry.task, changed_files))
            changed_files = {}
    root.mkdir(parents=True)
    run_git(root, "init", "--initial-branch=main")
    run_git(root, "fast-import", stdin=b"".join(commits))
    run_git(root, "reset", "--hard")
    return Workload(root, entries)


def clone_workload(root: Path, entry_count: int, clone: Path) -> Workload:
    """Copy `clone` to `root`, and write an entry for each of its newest `entry_count` commits with a message body."""
    run_git(clone, "clone", "--shared", ".", str(root))
    run_git(root, "checkout", "-B", "main")
    log_output = run_git(
        root, "log", "--no-merges", "--no-renames", "--name-only", "--format=%x01%H%x02%at%x02%as%x02%s%x02%b%x02"
    )
    entries: list[Entry] = []
    for record in log_output.split("\x01")[1:]:
        sha, author_time, date, subject, body, path_list = record.split("\x02")
        paths = tuple(path_list.split())
        if len(body.split()) >= 10 and 0 < len(paths) <= 30 and len(entries) < entry_count:
            task = redact_secrets(subject)[0]
            entry = Entry(
                id=build_entry_id(date, f"{build_slug(task)}-{len(entries)}"),
                date=date,
                task=task,
                body=serialize_body(EntryBody(reason=redact_secrets(body)[0])),
                files=paths,
                commits=(CommitRef(sha=sha, author_time=int(author_time)),),
            )
            entries.append(entry)
    if len(entries) < entry_count:
        raise SystemExit(
            f"--clone {clone} has {len(entries)} commits with a message body, fewer than {entry_count}. Lower --sizes."
        )
    (root / ".whydone").mkdir()
    for entry in entries:
        (root / ".whydone" / entry.file_name).write_text(serialize_entry(entry), encoding="utf-8")
    return Workload(root, entries[::-1])


def _serialize_commit(timestamp: float, message: str, files: dict[str, str]) -> bytes:
    """Return the `git fast-import` commands for one commit. `files` maps paths to their new contents."""

    def format_data_command(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    file_commands = "".join(f"M 644 inline {path}\n{format_data_command(text)}" for path, text in files.items())
    header = f"commit refs/heads/main\ncommitter Dev <dev@example.com> {int(timestamp)} +0000\n"
    return (header + format_data_command(message) + file_commands).encode()
