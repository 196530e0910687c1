"""The prompt hook: inject the entries that the user's prompt is about. Plans and failures are matched the same way."""

import time

from whydone.hooks.context import HOOK_TIMEOUT_SECONDS, format_unseen_entries, replace_superseded_hits
from whydone.hooks.protocol import HookEvent
from whydone.index.schema import Label
from whydone.project.config import Config
from whydone.project.discovery import Project
from whydone.search.engine import SearchEngine
from whydone.search.error_lines import condense_text
from whydone.search.query import Query, is_project_file, resolve_project_path, split_location
from whydone.search.relevance import find_relevant_entries

_MAX_CONTEXT_BYTES = 1200
_MAX_HIT_COUNT = 6
_MAX_FILE_COUNT = 10

# whydone's skills run their own query, and some agents submit the stop hook's reminder ("whydone: ...") as a prompt.
_IGNORED_COMMANDS = ("/log", "/recall", "/whydone", "$log", "$recall")
_IGNORED_PREFIXES = ("/whydone:", "/whydone-", "$whydone-", "whydone:")


def handle_event(project: Project, config: Config, event: HookEvent) -> str:
    first_word = "".join(event.prompt.split(maxsplit=1)[:1])
    if not (config.auto_recall and first_word):
        return ""
    if first_word in _IGNORED_COMMANDS or first_word.startswith(_IGNORED_PREFIXES):
        return ""
    return format_matching_entries(project, event, event.prompt, "this task")


def format_matching_entries(
    project: Project, event: HookEvent, text: str, subject: str, *, is_output: bool = False
) -> str:
    """Format the unseen entries that `text` is about. `is_output` is passed to `find_relevant_entries`."""
    text = condense_text(text).replace("\0", " ")
    paths = () if is_output else _find_mentioned_files(project, text.split(), event.cwd)
    with SearchEngine(project, deadline=time.monotonic() + HOOK_TIMEOUT_SECONDS, with_drift=False) as engine:
        index = engine.index
        if index.pending_count:  # a pending entry may supersede the best match
            return ""
        doc_ids = [relevance.doc_id for relevance in find_relevant_entries(index, text, is_output=is_output)]
        file_doc_ids = {*engine.find_path_matches(path).exact for path in paths}
        file_doc_ids.difference_update(index.find_by_label(Label.FROM_COMMIT) if file_doc_ids else (), doc_ids)
        if not (doc_ids or file_doc_ids):
            return ""
        query = Query(text=text, files=paths)
        hits = engine.search(query, len(doc_ids), set(doc_ids)).hits if doc_ids else []
        # The surest entry gets the note. The others keep their ranking, with imported commits last.
        best_id = index.get_entry_id(doc_ids[0]) if doc_ids else ""
        hits.sort(key=lambda hit: (hit.entry.id != best_id, hit.entry.source == "git"))
        hits += engine.search(query, _MAX_HIT_COUNT, file_doc_ids).hits if file_doc_ids else []
        omitted_count = len(doc_ids) + len(file_doc_ids) - len(hits)
        hits = replace_superseded_hits(engine, hits)
        return format_unseen_entries(
            project,
            event,
            hits,
            subject,
            _MAX_CONTEXT_BYTES,
            engine=engine,
            request_key=f"{[hit.entry.id for hit in hits]} {text}",
            omitted_count=omitted_count,
            list_command="recall WORDS",
        )


def _find_mentioned_files(project: Project, words: list[str], cwd: str) -> tuple[str, ...]:
    """Return the distinct project files that `words` name, relative to the project root."""
    stripped_words = (word.strip("`'\"()[],;:!?").lstrip("@").rstrip(".") for word in words)
    locations = [
        word for word in stripped_words if ("." in word or "/" in word) and is_project_file(project, word, cwd)
    ]
    paths = (split_location(location, cwd)[0] for location in locations[:_MAX_FILE_COUNT])
    return tuple(dict.fromkeys(resolve_project_path(project, path, cwd) for path in paths))
