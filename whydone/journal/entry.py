"""The entry, which records one task and the reasons for it, and the names of entry files."""

from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, MISCASED_EXTENSIONS, get_entry_file_name
from whydone.records import Record
lazy from whydone.git.commits import CommitRef

SCHEMA_VERSION = 1
STATUSES = ("done", "wip", "blocked")
_EXTENSIONS = (".md", *MISCASED_EXTENSIONS)
MAX_ENTRY_BYTES = 1 << 20
ENTRY_TOO_LARGE_MESSAGE = "it exceeds the entry size limit of 1 MiB"


class Entry(Record):
    id: str = ""  # empty until it is saved
    date: str  # YYYY-MM-DD
    task: str
    status: str = "done"
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    amends: tuple[str, ...] = ()  # entries that it changes in part; they stay active
    keywords: tuple[str, ...] = ()  # search terms that its text does not use
    pinned: bool = False  # a project-wide rule
    commits: tuple[CommitRef, ...] = ()
    blobs: tuple[str, ...] = ()  # abbreviated git blob ids of the uncommitted files that the entry describes
    branch: str = ""
    source: str = ""
    created: str = ""  # ISO 8601 in UTC, so that lexical order is chronological
    confirmed: str = ""
    origin: str = ""
    body: str = ""  # Markdown with LF line endings

    @property
    def slug(self) -> str:
        return self.id.partition("-")[2]

    @property
    def file_name(self) -> str:
        return self.id + ".md"


class UnparsedFile(Record):
    """A journal file that could not be parsed as an entry."""

    id: str
    reason: str

    @property
    def file_name(self) -> str:
        return get_entry_file_name(self.id)


def filter_entry_names(names: list[str]) -> list[str]:
    """Return the `names` that are entry file names. Hidden files come from editors and macOS, so they are skipped."""
    return [
        name
        for name in names
        if name.endswith(_EXTENSIONS)
        and name[0] != "."
        and (len(name) > 9 or name.lower() not in ("index.md", "readme.md"))
    ]


def is_entry_name(name: str) -> bool:
    return bool(filter_entry_names([name]))


def list_added_entries(added_paths: list[str]) -> list[str]:
    """Return the file names of the entries among `added_paths`."""
    split_paths = (path.rpartition("/") for path in added_paths)
    return filter_entry_names(
        [name for directory, _, name in split_paths if directory.rpartition("/")[2] == JOURNAL_DIRECTORY_NAME]
    )
