"""The input and output types of the importers. Importers only read; `pipeline` writes the entries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from whydone.errors import WhydoneError
from whydone.journal.entry import Entry
from whydone.journal.front_matter import FieldValue
from whydone.project.discovery import Project

MAX_SOURCE_BYTES = 256 << 20


class ProgressTracker(Protocol):
    def __call__[T](self, items: Sequence[T], description: str, /) -> Iterable[T]: ...


@dataclass(frozen=True)
class ImportContext:
    project: Project
    track_progress: ProgressTracker
    repo_names: Sequence[str] = ()  # to select from a multi-repository source; empty selects the current one


@dataclass(frozen=True)
class ImportItem:
    """One source record. `entry.origin` identifies it across imports; `supersedes` and `amends` hold origins or ids."""

    name: str  # identifies the record in the report
    entry: Entry
    extra_fields: dict[str, FieldValue] = field(default_factory=dict)  # additional front matter
    source_text: str = ""  # set for a mutable source; the entry is refreshed when it changes
    file_origin: str = ""  # with `source_text`: the origin of its file, which can hold several records
    is_date_stated: bool = False  # with `source_text`: `entry.date` is from the source, and not inferred
    outdated_body: str = ""  # what an earlier release wrote for an immutable source; replaced if it is unedited
    exported_text: str = ""  # set for an exported entry; written verbatim under `entry.id`
    warnings: tuple[str, ...] = ()  # reported only if the entry is written


@dataclass(frozen=True)
class SkippedRecord:
    name: str
    reason: str
    is_error: bool = True  # False for a record that is skipped by design, such as a template
    origin: str = ""  # set if an earlier import may have created an entry for it


@dataclass(frozen=True)
class ImportBatch:
    items: list[ImportItem]
    skipped: list[SkippedRecord]
    warnings: list[str]
    is_private: bool = False


def check_source_size(source_name: str, byte_count: int) -> None:
    if byte_count > MAX_SOURCE_BYTES:
        raise WhydoneError(
            f"{source_name} exceeds the import size limit of {MAX_SOURCE_BYTES >> 20} MiB.",
            hint="Split it into smaller sources.",
        )
