"""Serialize search reports for `--json`. The keys are a superset of those of the Node whydone."""

import os

from whydone.index.tokenizer import tokenize_text
from whydone.journal.sections import parse_follow_ups, split_sections
lazy from whydone.project.discovery import Project
lazy from whydone.search.drift import Drift
lazy from whydone.search.engine import Hit, SearchReport


def serialize_report(report: SearchReport) -> dict[str, object]:
    query = report.query
    query_words = dict.fromkeys(word.lower() for word in query.text.split() if tokenize_text(word))
    return {
        "total": report.total_count,
        "eligible": report.eligible_count,
        "returned": len(report.hits),
        "query": {"terms": list(query_words), "files": query.files, "tags": query.tags},
        "results": [serialize_hit(hit, report.project) for hit in report.hits],
        "parseErrors": [unparsed_file.id for unparsed_file in report.unparsed_files],
    }


def serialize_reports(reports: list[SearchReport], project_hits: list[tuple[Project, Hit]]) -> dict[str, object]:
    """Merge the `reports` of one query on several journals. `project_hits` are the hits selected from them."""
    return serialize_report(reports[0]) | {
        "total": sum(report.total_count for report in reports),
        "eligible": sum(report.eligible_count for report in reports),
        "returned": len(project_hits),
        "results": [serialize_hit(hit, project) | {"repo": project.root} for project, hit in project_hits],
        "parseErrors": [unparsed_file.id for report in reports for unparsed_file in report.unparsed_files],
    }


def serialize_hit(hit: Hit, project: Project) -> dict[str, object]:
    entry = hit.entry
    score_components = {
        name: round(getattr(hit.match, name, 0), 4) for name in ("files", "tags", "keywords", "recency")
    }
    return {
        "id": entry.id,
        "file": os.path.relpath(os.path.join(project.journal_directory, entry.file_name)),
        "date": entry.date,
        "task": entry.task,
        "status": entry.status,
        "tags": entry.tags,
        "files": entry.files,
        "score": round(hit.match.score, 4) if hit.match else 0,
        "components": score_components,
        "superseded": bool(hit.superseded_by),
        "supersededBy": hit.superseded_by,
        "successors": [
            {"id": successor.id, "date": successor.date, "task": successor.task} for successor in hit.successors
        ],
        "amends": entry.amends,
        "amendedBy": [amendment.id for amendment in hit.amendments],
        "pinned": entry.pinned,
        "hasVerifyLater": any(section.kind == "follow_ups" for section in split_sections(entry.body)),
        "openFollowUps": sum(not follow_up.is_done for follow_up in parse_follow_ups(entry.body)),
        "relevanceReason": hit.reason,
        "isStale": hit.drift.is_stale,
        "drift": serialize_drift(hit.drift),
    }


def serialize_drift(drift: Drift) -> dict[str, object]:
    return {
        "ageDays": drift.age_days,
        "commits": drift.commit_count,
        "renamed": drift.renamed,
        "removed": drift.removed,
        "lineSurvival": None if drift.line_survival is None else round(drift.line_survival, 4),
        "verifyFirst": drift.needs_verification,
    }
