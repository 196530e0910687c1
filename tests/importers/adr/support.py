"""Build, parse and import architecture decision records (ADRs)."""

from tests.support import run_successfully
from whydone.importers.adr import metadata, section_mapping
from whydone.importers.adr.options import find_rejected_options

NYGARD_TEMPLATE = """# {number}. {title}

Date: 2024-03-{number:02}

## Status

{status}

## Context

The café’s jobs get lost.

## Decision

{decision}

## Consequences

The table needs vacuuming.
"""


def build_adr_file(adr_number, title, status="Accepted", decision="Keep jobs in Postgres."):
    name = f"docs/adr/{adr_number:04}-{title.lower().replace(' ', '-')}.md"
    return {name: NYGARD_TEMPLATE.format(number=adr_number, title=title, status=status, decision=decision)}


def parse_adr(text, name="0007-use-one-queue"):
    return metadata.parse_adr(text, name)


def build_entry_body(adr):
    return section_mapping.build_entry_body(adr, find_rejected_options(adr)[0])


def import_adrs(journal, files, source="docs/adr"):
    """Write `files`, import `source`, and return the JSON report."""
    journal.write(files)
    return run_successfully(journal, "import", source, "--json").json
