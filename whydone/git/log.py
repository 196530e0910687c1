"""Walk the history: commit messages, and the files that each commit changed."""

lazy from collections.abc import Iterable, Iterator

from whydone.git.context import GitContext
from whydone.records import Record
lazy from whydone.git.runner import SMALL_PACK_WINDOWS, join_lines, run_git, split_fields, try_run_git

_CHANGES_FORMAT = "--format=%H %at %ct %as %s"
_HEAD_REVISIONS = ("--date-order", "--no-merges", "--ignore-missing", "HEAD", "--")

# Status letter (with a score, for a rename), path, path before a rename or "", and the new blob's id.
type FileChange = tuple[str, str, str, str]


class LogRecord(Record):
    sha: str
    first_parent: str
    author_time: int
    author_date: str  # ISO 8601, in the author's time zone; not valid in commits from some old converters
    author_name: str
    author_email: str
    subject: str
    body: str  # empty unless requested


class CommitChanges(Record):
    sha: str
    author_time: int
    commit_time: int
    author_date: str  # YYYY-MM-DD
    subject: str
    changes: list[FileChange]

    @property
    def paths(self) -> list[str]:
        return [path for _, path, _, _ in self.changes]

    @property
    def added_paths(self) -> list[str]:
        return [path for status, path, _, _ in self.changes if status == "A"]


def read_log(
    git: GitContext,
    revisions: Iterable[str],
    *,
    since: int = 0,
    with_ancestors: bool = True,
    with_merges: bool = True,
    with_body: bool = False,
) -> list[LogRecord]:
    """Return commits newest first, from committer time `since` on. Missing `revisions` are ignored."""
    options = ["-z", "--no-notes", "--format=%H%n%P%n%at%n%aI%n%an%n%ae%n%s%n" + ("%b" if with_body else "")]
    options += [f"--max-age={since}"] if since > 0 else []
    options += [] if with_ancestors else ["--no-walk"]
    options += [] if with_merges else ["--no-merges"]
    output = run_git(git, "log", *options, "--ignore-missing", "--stdin", "--", stdin=join_lines(revisions))
    return [_parse_log_record(record) for record in split_fields(output)]


def _parse_log_record(record: str) -> LogRecord:
    sha, parents, author_time, author_date, author_name, author_email, subject, body = record.split("\n", 7)
    return LogRecord(
        sha=sha,
        first_parent=parents.partition(" ")[0],
        author_time=int(author_time or 0),
        author_date=author_date,
        author_name=author_name,
        author_email=author_email,
        subject=subject,
        body=body,
    )


def list_commits(git: GitContext, *, limit: int) -> list[str]:
    """Return the SHAs of the newest `limit` non-merge ancestors of HEAD, children first."""
    return run_git(git, "rev-list", f"--max-count={limit}", *_HEAD_REVISIONS).split()


def read_recent_changes(git: GitContext, *, since: int, limit: int) -> list[CommitChanges]:
    """Return the changes of those commits of `list_commits` that are from time `since` on."""
    options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--no-notes", "--ignore-submodules=none", _CHANGES_FORMAT)
    arguments = ("log", *options, f"--max-count={limit}", f"--max-age={since}", *_HEAD_REVISIONS)
    settings = (*SMALL_PACK_WINDOWS, "core.deltaBaseCacheLimit=16m")  # or it keeps each version of a large journal
    return list(_parse_changes(run_git(git, *arguments, settings=settings)))


def list_ancestor_times(git: GitContext, shas: Iterable[str], limit: int) -> list[int]:
    """Return the committer times of the newest `limit` commits that are reachable from `shas`."""
    output = run_git(git, "rev-list", "--timestamp", f"--max-count={limit}", "--stdin", stdin=join_lines(shas))
    return list(map(int, output.split()[::2]))


def read_commit_changes(git: GitContext, shas: list[str]) -> list[CommitChanges]:
    """Diff each commit against its first parent. Fastest with `shas` newest first, the order of git's packs."""
    if not shas:
        return []
    options = ("--stdin", "-r", "-z", "--root", "--always", "--raw", "--no-abbrev", "--diff-merges=first-parent")
    arguments = ("diff-tree", *options, "--no-renames", _CHANGES_FORMAT)
    return list(_parse_changes(run_git(git, *arguments, stdin=join_lines(shas), settings=SMALL_PACK_WINDOWS)))


def read_added_and_renamed_files(git: GitContext, directories: Iterable[str]) -> list[CommitChanges]:
    """Return the files added or renamed by each commit that changed `directories`, newest first."""
    options = ("-z", "--raw", "--no-notes", "--full-diff", "--find-renames", "--diff-filter=AR", _CHANGES_FORMAT)
    return list(_parse_changes(try_run_git(git, "log", *options, "HEAD", "--", *directories) or ""))


def list_changed_paths(git: GitContext, shas: list[str], within_paths: list[str]) -> list[str]:
    """Return each path in `within_paths` once for each commit that changed it. A root commit changes nothing."""
    options = ("--stdin", "-r", "-z", "--name-only", "--no-commit-id")
    return split_fields(run_git(git, "diff-tree", *options, "--", *within_paths, stdin=join_lines(shas)))


def _parse_changes(output: str) -> Iterator[CommitChanges]:
    commit = None
    fields = iter(split_fields(output))
    for field in fields:
        line = field.lstrip("\n")
        if commit and line[0] == ":":
            _, blob_id, status = line.rsplit(" ", 2)
            old_path = next(fields) if status[0] == "R" else ""
            commit.changes.append((status, next(fields), old_path, blob_id))
            continue
        if commit:
            yield commit
        sha, author_time, commit_time, author_date, subject = line.split(" ", 4)
        commit = CommitChanges(
            sha=sha,
            author_time=int(author_time or 0),
            commit_time=int(commit_time or 0),
            author_date=author_date,
            subject=subject.rstrip("\n"),
            changes=[],
        )
    if commit:
        yield commit
