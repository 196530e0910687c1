"""Parse entry files leniently. `validation` has the strict checks."""

import os
import stat

from whydone.errors import EntryError, EntryNotFoundError
from whydone.git.commits import CommitRef
from whydone.journal.dates import normalize_iso_time, parse_date
from whydone.journal.entry import ENTRY_TOO_LARGE_MESSAGE, MAX_ENTRY_BYTES, STATUSES, Entry
from whydone.journal.front_matter import FieldValue, FrontMatter, parse_front_matter
from whydone.journal.sections import iter_unfenced_lines
from whydone.project.discovery import MISCASED_EXTENSIONS
from whydone.text import collapse_whitespace, get_line_number

STATUSES_BY_NAME = {
    **{status: status for status in STATUSES},
    **dict.fromkeys(("accepted", "complete", "completed", "finished", "implemented"), "done"),
    **dict.fromkeys(("draft", "proposed", "in progress", "in-progress", "pending"), "wip"),
    **dict.fromkeys(("rejected", "abandoned", "cancelled", "canceled", "reverted", "withdrawn"), "blocked"),
    **dict.fromkeys(("deprecated", "obsolete", "superseded"), "blocked"),
}


def read_entry(path: str) -> Entry:
    return parse_entry(read_entry_text(path), os.path.basename(path).removesuffix(".md"))


def read_entry_text(path: str) -> str:
    """Return the text of the entry file at `path`, preserving its LF or CRLF line endings and its BOM."""
    if path.endswith(MISCASED_EXTENSIONS):
        raise EntryError(f"its extension is {path[-3:]}; rename it to end in .md")
    try:
        stat_result = os.lstat(path)
        if not stat.S_ISREG(stat_result.st_mode):
            raise EntryError("it is a link or a directory, not a regular file")
        if stat_result.st_size > MAX_ENTRY_BYTES:
            raise EntryError(ENTRY_TOO_LARGE_MESSAGE)
        with open(path, "rb", buffering=0) as file:
            return _convert_cr_line_endings(file.read().decode())
    except UnicodeDecodeError:
        raise EntryError("it is not UTF-8; save it as UTF-8") from None
    except FileNotFoundError:
        raise EntryNotFoundError("it was deleted by another process") from None
    except OSError as error:
        raise EntryError(f"it cannot be opened ({error.strerror})") from None


def _convert_cr_line_endings(text: str) -> str:
    """Convert `text` to LF if its first line ends in CR alone. In any other file, a lone CR is content."""
    offset = text.find("\r")
    is_cr_only = offset >= 0 and not 0 <= text.find("\n") <= offset + 1
    return text.replace("\r\n", "\n").replace("\r", "\n") if is_cr_only else text


def parse_entry_front_matter(text: str) -> FrontMatter:
    if "<<<<<<< " in text and ">>>>>>> " in text:
        for line_index, line in iter_unfenced_lines(text.split("\n")):
            if line.startswith("<<<<<<< "):
                raise EntryError("it has merge-conflict markers; resolve the conflict", line_index + 1)
    return parse_front_matter(text)


def parse_entry(text: str, entry_id: str) -> Entry:
    """Parse `text` as an entry. `entry_id`, the file's stem, overrides the `id` field."""
    text = _convert_cr_line_endings(text)
    front_matter = parse_entry_front_matter(text)
    entry = build_entry(front_matter.fields, text[front_matter.body_start :])
    entry.id = entry_id
    entry.date = entry.date or parse_date(entry_id[:8])
    entry.task = entry.task or entry.slug.replace("-", " ")
    if not entry.date:
        line_number = get_line_number(text, front_matter.spans.get("date", (0, 0))[0])
        raise EntryError('its `date` is missing or invalid; write it as date: "YYYY-MM-DD"', line_number)
    return entry


def build_entry(fields: dict[str, FieldValue], body: str) -> Entry:
    """Build an entry without an id from front matter `fields`, using defaults for invalid values."""
    fields = {key.lower().strip(): value for key, value in fields.items()} | fields

    def get_string(key: str) -> str:
        value = fields.get(key)
        return collapse_whitespace(value) if value and isinstance(value, str) else ""

    def get_strings(key: str) -> tuple[str, ...]:
        value = fields.get(key)
        if not value:
            return ()
        if key == "tags" and isinstance(value, str):  # `#auth #api`
            value = f" {value}".replace(" #", ",")
        values = value.split(",") if isinstance(value, str) else value
        return tuple(dict.fromkeys(item.strip() for item in values if isinstance(item, str) and item.strip()))

    # An unknown status is never `done`, because only a `done` entry is enforced or supersedes another.
    status = STATUSES_BY_NAME.get(get_string("status").lower(), "wip") if fields.get("status") else "done"
    return Entry(
        id="",
        date=parse_date(get_string("date")),
        task=get_string("task"),
        status=status,
        tags=get_strings("tags"),
        files=tuple(path.replace("\\", "/").removeprefix("./") or "." for path in get_strings("files")),
        links=get_strings("links"),
        supersedes=tuple(name.removesuffix(".md") for name in get_strings("supersedes")),
        amends=tuple(name.removesuffix(".md") for name in get_strings("amends")),
        keywords=get_strings("keywords"),
        pinned=get_string("pinned").lower() in ("true", "yes", "on"),
        commits=tuple(_parse_commit_ref(sha, fields.get("commitMarks")) for sha in get_strings("commits")),
        blobs=get_strings("blobs"),
        branch=get_string("branch"),
        source=get_string("source"),
        created=normalize_iso_time(get_string("created")),
        confirmed=parse_date(get_string("confirmed")),
        origin=get_string("origin"),
        body=body.replace("\r\n", "\n").strip("\n"),
    )


def _parse_commit_ref(sha: str, commit_marks: FieldValue | None) -> CommitRef:
    """Combine `sha` with its "AUTHOR_TIME PATCH_ID" value in the `commitMarks` field."""
    commit_mark = commit_marks.get(sha) if isinstance(commit_marks, dict) else None
    time_text, _, patch_id = (commit_mark if isinstance(commit_mark, str) else "").partition(" ")
    author_time = int(time_text[:12]) if time_text.isdecimal() else 0
    return CommitRef(sha=sha.lower(), author_time=author_time, patch_id=patch_id)
