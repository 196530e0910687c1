"""Explain lines by their linked entries, falling back to the file's entries and the commit messages."""

import os

from whydone.errors import GitError, UsageError, WhydoneError
from whydone.filesystem import is_within
from whydone.git.blame import count_file_lines, describe_blame_error
from whydone.git.context import GitContext
from whydone.git.line_range import LineRange
from whydone.project.discovery import Project, discover_project
from whydone.records import Record
from whydone.search.engine import SearchEngine, SearchReport
from whydone.search.line_links import Lineage, LineTracer
from whydone.search.query import Query, parse_locations
from whydone.search.ranking import LinkLevel
from whydone.text import format_count
lazy from whydone.git.commits import try_resolve_commit
lazy from whydone.git.log import read_log
lazy from whydone.git.worktree import list_tracked_files
lazy from whydone.journal.redaction import redact_secrets

_MAX_COMMIT_COUNT = 3


class CommitMessage(Record):
    sha: str
    date: str
    author: str
    subject: str
    body: str


class Explanation(Record):
    path: str
    line_range: LineRange | None  # None for a whole file or directory
    report: SearchReport
    is_linked: bool  # whether an entry has a direct or historical link to the lines
    messages: list[CommitMessage]  # of the newest commits that wrote the lines; empty if `is_linked`
    caveat: str  # why some of the lines cannot be linked


def explain_lines(project: Project, location: str, limit: int) -> Explanation:
    """Return up to `limit` entries for `location`, which is FILE[:LINE[-LINE]]."""
    (path,), line_ranges = parse_locations(project, [location])
    absolute_path, line_count = os.path.join(project.root, path), count_file_lines(project.root, path)
    requested_range = _clamp_range(line_ranges[0], absolute_path, line_count) if line_ranges else None
    traced_range = requested_range or (LineRange(path=path, first=1, last=line_count) if line_count else None)

    with SearchEngine(project) as engine:
        tracer = engine.create_line_tracer() if project.repository else None
        lineage, caveat = (
            _trace_lines(project, tracer, traced_range, with_history=bool(requested_range))
            if traced_range
            else (None, "")
        )
        link_levels = _find_link_levels(tracer, lineage, path) if tracer and lineage else {}
        is_linked = max(link_levels.values(), default=0) > LinkLevel.ADJACENT
        candidate_doc_ids = set(link_levels)
        if not (is_linked and requested_range):
            candidate_doc_ids.update(engine.find_path_matches(path).doc_ids)
        demoted_doc_ids = (
            tracer.find_unlikely_writers(lineage.direct, path) if tracer and lineage and requested_range else set()
        )
        report = engine.search(Query(files=(path,)), limit + len(demoted_doc_ids), candidate_doc_ids, link_levels)
        shas: set[str] = set()
        if tracer and lineage and traced_range and not is_linked:
            shas = {hunk.origin.commit for hunk in lineage.direct}
            if len(shas) < _MAX_COMMIT_COUNT:  # the lineage omits commits that are older than the journal
                try:
                    shas = tracer.find_writing_commits(traced_range)
                except GitError as error:
                    assert project.repository
                    caveat = f"{caveat} {describe_blame_error(project.repository, str(error))}".lstrip()
        messages = _read_commit_messages(engine, shas) if shas else []
    if not (report.hits or os.path.lexists(absolute_path)):
        raise WhydoneError(f"{path} does not exist, and no entry names it.", hint="Check the path.")
    # The ranking demotes a superseded entry, but that entry still explains the lines that it is linked to.
    report.hits.sort(key=lambda hit: (-hit.link_level, bool(hit.match and hit.match.doc_id in demoted_doc_ids)))
    del report.hits[limit:]
    return Explanation(
        path=path,
        line_range=requested_range,
        report=report,
        is_linked=is_linked,
        messages=messages,
        caveat=caveat,
    )


def _clamp_range(line_range: LineRange, absolute_path: str, line_count: int) -> LineRange:
    if not os.path.isfile(absolute_path):
        raise WhydoneError(f"No such file: {line_range.path}.", hint="Check the path, or omit the line numbers.")
    if line_range.first > line_count:
        raise UsageError(
            f"Line {line_range.first} is out of range: {line_range.path} has {format_count(line_count, 'line')}.",
            hint="Check the line number.",
        )
    return LineRange(path=line_range.path, first=line_range.first, last=min(line_range.last, line_count))


def _trace_lines(
    project: Project, tracer: LineTracer | None, line_range: LineRange, *, with_history: bool
) -> tuple[Lineage | None, str]:
    """Return the lineage of `line_range` (None if git cannot blame it) and a caveat."""
    if not (tracer and project.repository):
        return None, "This is not a git repository, so lines cannot be traced."
    worktree_root = discover_project(os.path.dirname(os.path.join(project.root, line_range.path))).root
    if worktree_root != project.root and is_within(worktree_root, project.root):
        submodule_path = os.path.relpath(worktree_root)
        return None, f"The file is in a submodule, which has a separate history: run whydone in {submodule_path}."
    try:
        lineage = tracer.trace_lineage(line_range, with_historical=with_history)
    except GitError as error:
        if _is_uncommitted(GitContext(project.root), line_range.path):
            return None, "The file is not committed yet."
        return None, describe_blame_error(project.repository, str(error))
    caveats = []
    if lineage.uncommitted_line_count:
        caveats.append(f"{format_count(lineage.uncommitted_line_count, 'line is', 'lines are')} not committed yet.")
    if lineage.is_truncated:
        caveats.append("This shallow clone lacks the older history: run `git fetch --unshallow`.")
    return lineage, " ".join(caveats)


def _is_uncommitted(git: GitContext, path: str) -> bool:
    """Return whether the branch has no commits or `path` is untracked. Return False if git itself fails."""
    try:
        return not (try_resolve_commit(git, "HEAD") and list_tracked_files(git, path))
    except GitError:
        return False


def _find_link_levels(tracer: LineTracer, lineage: Lineage, path: str) -> dict[int, int]:
    """Map the doc id of each entry that is linked to `lineage` to its highest `LinkLevel`."""
    hunks_by_level = {  # ascending, so that a higher level overwrites a lower one
        LinkLevel.ADJACENT: lineage.adjacent,
        LinkLevel.HISTORICAL: lineage.historical,
        LinkLevel.DIRECT: lineage.direct,
    }
    links_by_sha = tracer.find_commit_links([*hunks for hunks in hunks_by_level.values()])
    return {
        doc_id: level
        for level, hunks in hunks_by_level.items()
        for hunk in hunks
        for doc_id in links_by_sha[hunk.origin.commit].find_doc_ids_for_paths(hunk.origin.path, path)
    }


def _read_commit_messages(engine: SearchEngine, shas: set[str]) -> list[CommitMessage]:
    """Return the messages of the newest of `shas`. They are cached only after redaction."""

    def read_fields() -> list[dict[str, str]]:
        return [
            {
                "sha": record.sha,
                "date": record.author_date[:10],
                "author": record.author_name,
                "subject": redact_secrets(record.subject)[0],
                "body": redact_secrets(record.body.strip())[0],
            }
            for record in read_log(engine.git, sorted(shas), with_ancestors=False, with_body=True)[:_MAX_COMMIT_COUNT]
        ]

    key = " ".join(["messages", *sorted(shas)])
    return [CommitMessage(**fields) for fields in engine.history.git_cache.get_or_compute(key, read_fields)]
