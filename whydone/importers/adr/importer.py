"""Import ADRs and decision logs: the Nygard, adr-tools, MADR and log4brains templates, and similar ones."""

import os
import re
from pathlib import Path
from zlib import crc32

from whydone.errors import WhydoneError, format_error
from whydone.filesystem import decode_file_content, is_within
from whydone.importers.adr.date_inference import infer_creation_dates
from whydone.importers.adr.file_references import FileReferenceResolver
from whydone.importers.adr.metadata import Adr, parse_adr
from whydone.importers.adr.options import find_rejected_options
from whydone.importers.adr.section_mapping import build_entry_body
from whydone.importers.adr.source_records import NUMBERED_NAME_PATTERN, SourceRecord, split_records
from whydone.importers.adr.supersession import SUPERSEDING_STATUSES, Relations, resolve_relations
from whydone.importers.adr.vocabulary import CONTENT_KINDS, AdrStatus
from whydone.importers.models import ImportBatch, ImportContext, ImportItem, SkippedRecord, check_source_size
from whydone.journal.entry import ENTRY_TOO_LARGE_MESSAGE, MAX_ENTRY_BYTES, Entry
from whydone.project.discovery import JOURNAL_DIRECTORY_NAME, Project
from whydone.text import encode_utf8
lazy from whydone.importers.adr.asciidoc import convert_asciidoc
lazy from whydone.importers.adr.restructured_text import convert_restructured_text

_SOURCE_NAME = "adr"
_ASCIIDOC_SUFFIXES = (".adoc", ".asciidoc")
_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", *_ASCIIDOC_SUFFIXES)
_INDEX_STEMS = ("readme", "index", "_index", "toc", "_sidebar", "summary", "glossary")
_TEMPLATE_NAME_PATTERN = re.compile(
    r"(?:(?:\w+-)?m?a?dr|decision|record|[\d_. -])*+(?:template\b.{0,13}|(?:plantilla|mod[eè]l[eo]|vorlage)(?:.adr)?)"
    r"|0+\W.*template|(?:adr-)?(?:nnn|xxx|yyyy).*",
    re.I,
)
_PLACEHOLDER_PATTERN = re.compile(
    r"\{[^}]*\}+|\[[^]]*\]|<[^>]*>|(?i:(?:\W*(?:adr|[nx]{3,4}|short|decision))*\W*(?:title|template)(?: of .*)?\W*)"
)
_COLOR_CODE_PATTERN = re.compile(r"\x1b\[[\d;]*m")  # in text that was captured from a terminal
_WHYLINE_EXPORT_PATTERN = re.compile(r"\s*# \S+\nCreated: \d{4}-\S+\n(?:.+\n)*\n(?:Task|Intent):\n")


def accepts_file(path: Path, content: bytes) -> bool:
    return path.suffix.lower() in _SUFFIXES and path.is_file()


def read_file(context: ImportContext, path: Path, content: bytes) -> ImportBatch:
    """Convert the ADR at `path`. Its siblings are parsed too, because they can state that it supersedes them."""
    path = path.resolve()
    siblings = [sibling for sibling in sorted(path.parent.iterdir()) if sibling.suffix.lower() in _SUFFIXES]
    batch = _convert_files(context, path.parent, siblings, {path})
    if batch.skipped and not batch.items:
        raise WhydoneError(f"{path.name} was not imported: {batch.skipped[0].reason}.")
    return batch


def read_directory(context: ImportContext, directory: Path) -> ImportBatch:
    directory, paths = directory.resolve(), []
    if directory.name == JOURNAL_DIRECTORY_NAME:
        raise WhydoneError(
            f"{directory} is a journal.", hint="Run `whydone export` in its project, and import the output."
        )
    for parent, subdirectories, file_names in os.walk(directory):
        subdirectories[:] = sorted(name for name in subdirectories if name[0] != "." and name != "node_modules")
        file_paths = (Path(parent, name) for name in sorted(file_names) if name[0] != ".")
        paths += [path for path in file_paths if path.suffix.lower() in _SUFFIXES]
    if not paths:
        raise WhydoneError(
            f"No Markdown, AsciiDoc or reStructuredText files in {directory}.",
            hint="Pass the directory that contains the ADRs.",
        )
    return _convert_files(context, directory, paths, set(paths))


def _convert_files(
    context: ImportContext, directory: Path, paths: list[Path], requested_paths: set[Path]
) -> ImportBatch:
    """Convert `requested_paths`. The other `paths` are parsed only to resolve supersessions."""
    check_source_size(str(directory), sum(path.lstat().st_size for path in requested_paths))
    project, adrs, skipped = context.project, {}, []
    for path in context.track_progress(paths, "Reading"):
        try:
            records = split_records(path, _read_markdown(path, directory))
        except (WhydoneError, OSError) as error:
            if path in requested_paths:
                reason = format_error(error).removesuffix(".")
                skipped.append(SkippedRecord(_get_report_name(SourceRecord(path), directory), reason))
            continue
        for record in records:
            adr = parse_adr(record.text, record.name, path.parent.name)
            if not (reason := _get_skip_reason(record, adr)):
                adrs[record] = adr
            elif path in requested_paths:
                name, origin = _get_report_name(record, directory), _get_origin(project, record)
                skipped.append(SkippedRecord(name, reason, is_error=False, origin=origin))

    relations = resolve_relations(adrs)
    statuses = _compute_entry_statuses(relations)
    records = [record for record in adrs if record.path in requested_paths]
    undated_paths = list(dict.fromkeys(record.path for record in records if not adrs[record].date))
    inferred_dates, warnings = infer_creation_dates(directory, undated_paths)
    resolver = FileReferenceResolver(project, set(paths))
    items = []
    for record in context.track_progress(records, "Converting"):
        adr, file_origin = relations.adrs[record], _get_origin(project, SourceRecord(record.path))
        rejected_options, options_warning = find_rejected_options(adr)
        entry = Entry(
            date=adr.date or inferred_dates[record.path],
            task=adr.title,
            status=statuses[record],
            tags=tuple(dict.fromkeys([_SOURCE_NAME, *adr.tags])),
            files=resolver.find_files(record.text, record.path),
            links=(file_origin,) if project.get_relative_path(str(record.path)) else (),
            supersedes=tuple(_get_origin(project, target) for target in relations.supersedes.get(record, ())),
            amends=tuple(_get_origin(project, target) for target in relations.amends.get(record, ())),
            source=_SOURCE_NAME,
            origin=_get_origin(project, record),
            body=build_entry_body(adr, rejected_options),
        )
        item = ImportItem(
            name=_get_report_name(record, directory),
            entry=entry,
            extra_fields={"adrStatus": adr.status_text},
            source_text=record.text,
            file_origin=file_origin,
            is_date_stated=bool(adr.date),
            warnings=_collect_warnings(adr, entry, options_warning),
        )
        items.append(item)
    return ImportBatch(items, skipped, warnings)


def _read_markdown(path: Path, directory: Path) -> str:
    """Return the file at `path` as Markdown."""
    if not (path.is_file() and is_within(str(path), str(directory))):
        raise WhydoneError("the path is not a regular file inside the source directory")
    if path.stat().st_size > MAX_ENTRY_BYTES:
        raise WhydoneError(ENTRY_TOO_LARGE_MESSAGE)
    text = _COLOR_CODE_PATTERN.sub("", decode_file_content(path.read_bytes(), "the file"))
    if _WHYLINE_EXPORT_PATTERN.match(text):
        raise WhydoneError(
            "the file is Whyline's Markdown export, which has no repository ids;",
            hint="import the output of `whyline export --format json` instead",
        )
    if path.suffix.lower() == ".rst":
        return convert_restructured_text(text)
    return convert_asciidoc(text) if path.suffix.lower() in _ASCIIDOC_SUFFIXES else text


def _get_skip_reason(record: SourceRecord, adr: Adr) -> str:
    """Return why `record` is not an ADR, or ""."""
    path, section_kinds = record.path, {section.kind for section in adr.outline.sections}
    is_numbered = bool(record.anchor or NUMBERED_NAME_PATTERN.search(record.name))
    # `0007-template-engine` is about templates, and `0042-template` is a record that kept the name of its template.
    has_template_name = _TEMPLATE_NAME_PATTERN.fullmatch(path.stem) and not (
        re.match(r"\D*0*[1-9]", path.stem) and (adr.status_text or not path.stem.lower().endswith("template"))
    )
    if has_template_name or path.parent.name == "templates" or _PLACEHOLDER_PATTERN.fullmatch(adr.title):
        return "the file is a template"
    is_record = (
        re.search(r"\d", record.anchor + adr.date) if record.anchor else is_numbered and "decision" in section_kinds
    )
    # The sections of an RFC. It can be the README of its own directory, whose name then has a number.
    is_rfc = "intent" in section_kinds and not section_kinds.isdisjoint(("alternatives", "mixed"))
    if path.stem.lower() in _INDEX_STEMS and not (is_record or (is_rfc and record.name[0].isdecimal())):
        return "the file is an index"
    if not any(section.text for section in adr.outline.sections):
        return "the file has no body text"
    if "minutes" in section_kinds and not (is_numbered or adr.status_text):
        return "the file is not an ADR: it is the minutes of a meeting"
    is_dated_record = record.name[:4].isdecimal() and not section_kinds.isdisjoint(CONTENT_KINDS)
    has_status = adr.status_text and (len(section_kinds) > 1 or record.name[:4].isdecimal())
    if not (is_numbered or is_dated_record or has_status or is_rfc or "decision" in section_kinds):
        return "the file is not an ADR: it has no number, status or decision"
    return ""


def _compute_entry_statuses(relations: Relations) -> dict[SourceRecord, str]:
    """Return each entry's `status`: "done" only if the ADR is active, or recall will mark it as superseded."""
    statuses = {
        record: "wip" if adr.status in (AdrStatus.PROPOSED, AdrStatus.UNKNOWN) else "blocked"
        for record, adr in relations.adrs.items()
    }
    predecessors_by_record = {
        record: predecessors
        for record, predecessors in relations.supersedes.items()
        if relations.adrs[record].status in SUPERSEDING_STATUSES
    }
    superseded_records = {*predecessors for predecessors in predecessors_by_record.values()}
    # Only a "done" entry supersedes, so a chain that ends in no active ADR is "blocked" as a whole.
    queue = [
        record
        for record, adr in relations.adrs.items()
        if adr.status in (AdrStatus.ACTIVE, AdrStatus.PARTLY_SUPERSEDED) and record not in superseded_records
    ]
    for record in queue:
        if statuses[record] != "done":
            statuses[record] = "done"
            queue += predecessors_by_record.get(record, ())
    return statuses


def _get_report_name(record: SourceRecord, directory: Path) -> str:
    return record.path.relative_to(directory).as_posix() + (record.anchor and f"#{record.anchor}")


def _get_origin(project: Project, record: SourceRecord) -> str:
    """Return the path relative to `project`. An external directory is machine-specific, so only its hash is stored."""
    path = record.path
    origin = project.get_relative_path(str(path)) or f"{crc32(os.fsencode(path.parent)):08x}:{path.name}"
    origin += record.anchor and f"#{record.anchor}"
    return " ".join(encode_utf8(origin).decode().split())  # must equal the value parsed from the entry file


def _collect_warnings(adr: Adr, entry: Entry, options_warning: str) -> tuple[str, ...]:
    warnings = []
    if adr.unparsed_date:
        warnings.append(f'The date "{adr.unparsed_date}" is incomplete or ambiguous; using {entry.date}.')
    if adr.status == AdrStatus.UNKNOWN:
        warnings.append(f'Unknown status "{adr.status_text}"; the entry is marked as possibly not active.')
    return tuple(filter(None, [*warnings, options_warning]))
