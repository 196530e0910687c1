"""ADRs in AsciiDoc and reStructuredText."""

import pytest

from tests.importers.adr.support import import_adrs
from tests.importers.support import read_entries
from whydone.journal.body import parse_body

ASCIIDOC = """= ADR002: Use SQLite
:status: accepted

* Status: {status}
* Date: 2024-03-02
* Supersedes: xref:0001-old.adoc[Old]

== Decision

Use `sqlite3`.

include::../../private.txt[]

----
== Not a heading
----

== Alternatives

Redis:: it needs a server.
"""
RESTRUCTURED_TEXT = """2. Use SQLite
#############

:Status: Accepted
:Date: 2024-03-02
:Supersedes: :doc:`Old <0001-old>`

Decision
********

Use ``sqlite3``.

.. include:: ../../private.txt

.. raw:: html
   :file: ../../private.txt

::

   == Not a heading

Alternatives
************

* **Redis**: it needs a server.
"""


@pytest.mark.parametrize(("suffix", "text"), [("adoc", ASCIIDOC), ("rst", RESTRUCTURED_TEXT)], ids=["adoc", "rst"])
def test_import_converts_markup_without_including_files(journal, suffix, text):
    files = {"docs/adr/0001-old.md": "# Old\n\nDate: 2024-03-01\n", f"docs/adr/0002-sqlite.{suffix}": text}
    import_adrs(journal, files | {"private.txt": "unpublished"})
    entry = read_entries(journal)["20240302-use-sqlite"]
    body = parse_body(entry.body)
    assert (entry.status, entry.supersedes) == ("done", ("20240301-old",))
    assert body.decision.startswith("Use `sqlite3`.")
    assert "```\n== Not a heading\n```" in body.decision
    assert body.alternatives == ("Redis: it needs a server.",)
    assert "unpublished" not in entry.body
