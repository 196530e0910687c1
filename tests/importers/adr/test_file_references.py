"""Resolving the file references in an ADR."""

import pytest

from tests.importers.adr.support import build_adr_file, import_adrs
from tests.importers.support import read_entries


@pytest.mark.parametrize(
    ("reference", "expected_files"),
    [
        ("db/v[12].sql", ("db/v[12].sql",)),
        ("[locale]/page.tsx", ("[locale]/page.tsx",)),
        ("[id].tsx", ("app/[id].tsx",)),
        ("deleted/*.sql", ()),
        ("./*.sql", ()),
    ],
)
def test_resolver_accepts_globs_and_names_with_brackets(journal, reference, expected_files):
    journal.commit("Code", {"db/v1.sql": "", "[locale]/page.tsx": "", "app/[id].tsx": ""})
    import_adrs(journal, build_adr_file(1, "Routes", decision=f"Keep `{reference}` as it is."))
    assert read_entries(journal)["20240301-routes"].files == expected_files
