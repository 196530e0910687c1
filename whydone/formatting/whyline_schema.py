"""Whyline's record format (a memory): the mapping of its fields to an entry's, and its repository ids."""

import hashlib
import re
from typing import Any

from whydone.git.context import GitContext
from whydone.git.settings import get_remote_url
from whydone.journal.body import EntryBody, parse_body, serialize_body
from whydone.journal.dates import normalize_iso_time
from whydone.journal.entry import Entry
from whydone.project.discovery import Project
from whydone.text import encode_utf8

type Memory = dict[str, Any]

SCHEMA_VERSION = 1
_WHYLINE_ID_PREFIX = "mem_"

# Whyline key -> `EntryBody` attribute.
BODY_TEXT_FIELDS = {"intent": "intent", "summary": "summary", "decision": "decision", "why": "reason"}
BODY_LIST_FIELDS = {"alternativesRejected": "alternatives", "risks": "gotchas", "followUps": "follow_ups"}


def parse_body_fields(entry: Entry) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Return the text fields and the list fields of `entry.body`, by Whyline key."""
    body = parse_body(entry.body)
    texts = {key: getattr(body, attribute) for key, attribute in BODY_TEXT_FIELDS.items()}
    texts["intent"] = body.intent or entry.task
    texts["summary"] = "\n\n".join(filter(None, (body.summary, body.other_text)))
    return texts, {key: list(getattr(body, attribute)) for key, attribute in BODY_LIST_FIELDS.items()}


def serialize_body_fields(**fields: Any) -> str:
    """Return the Markdown body for `fields`, which are named by Whyline key."""
    attributes = BODY_TEXT_FIELDS | BODY_LIST_FIELDS
    return serialize_body(EntryBody(**{attributes[key]: value for key, value in fields.items()}))


def serialize_memory(entry: Entry, file: str, superseded_by: list[str]) -> Memory:
    """Return `entry`, whose file content is `file`, as a memory. The caller adds `repoId`.

    Whyline's importer requires every key except `task`, `branch`, `commitSha` and `whydone`.
    """
    texts, body_lists = parse_body_fields(entry)
    texts["decision"] = texts["decision"] or entry.task
    lists = {"files": list(entry.files), "tags": list(entry.tags)} | body_lists
    created_time = entry.created or normalize_iso_time(entry.date)
    commit_sha = entry.commits[0].sha if entry.commits else ""
    optional_fields = {"task": entry.task, "branch": entry.branch, "commitSha": commit_sha}
    return {
        # A memory that came from Whyline keeps its id, so that Whyline recognizes it.
        "id": entry.origin if entry.origin.startswith(_WHYLINE_ID_PREFIX) else entry.id,
        "createdAt": created_time,
        "updatedAt": max(created_time, normalize_iso_time(entry.confirmed)),
        **{key: value for key, value in optional_fields.items() if value},
        **texts,
        **lists,
        "source": entry.source or "manual",
        "embeddingText": " ".join(filter(None, [*texts.values(), *(*values for values in lists.values())])),
        "whydone": {"id": entry.id, "status": entry.status, "supersededBy": superseded_by, "file": file},
    }


def get_origin_url(project: Project) -> str:
    """Return the URL of `origin`, normalized as Whyline does: SSH and HTTPS remotes give the same result."""
    url = get_remote_url(GitContext(project.root)) if project.repository else ""
    return re.sub("^git@([^:]+):", r"https://\1/", url.strip().lower().removesuffix(".git"))


def compute_repo_id(project: Project) -> str:
    return hash_repo_name(get_origin_url(project) or project.root)


def hash_repo_name(url_or_path: str) -> str:
    return hashlib.sha256(encode_utf8(url_or_path)).hexdigest()[:32]
