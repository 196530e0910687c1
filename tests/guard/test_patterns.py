import pytest
from hypothesis import given
from hypothesis import strategies as st

from whydone.guard.patterns import check_alternatives, extract_patterns
from whydone.journal.alternatives import Alternative
from whydone.journal.entry import Entry


def build_entry(bullets, task="Use date-fns", decision="It is small.", **fields):
    body = f"## Why / decisions\n{decision}\n\n## Alternatives rejected\n{bullets}\n"
    return Entry(id="20260101-a", date="2026-01-01", task=task, body=body, **fields)


def list_patterns(entry, amendments=()):
    return [*patterns for _, patterns in extract_patterns(entry, amendments)]


@pytest.mark.parametrize(
    "lines",
    [
        "  - Match: `a.b(`, `c, d`\n  - In: `src/**`",
        "    * **Match:** `a.b(`\n    * match: `c, d`\n    * **In**: ./src/**",
        "- Match: `a.b(`, `c, d`\n- In: `src/**`",
        "  Match: `a.b(`, `c, d` In: `{src}/**`",
        "  Match: `a.b(`,\n    `c, d`\n  In: `src/**`",
    ],
)
def test_stated_patterns_are_read_as_people_type_them(lines):
    [(alternative, patterns)] = extract_patterns(build_entry(f"- Raw SQL: no types.\n{lines}"))
    assert alternative.text == "Raw SQL: no types."
    assert [(pattern.text, pattern.paths) for pattern in patterns] == [("a.b(", ("src/**",)), ("c, d", ("src/**",))]


@pytest.mark.parametrize("pattern", ["from django.db import signals", "import java.util.Date", "from 'next/router'"])
def test_stated_import_of_one_name_does_not_reject_its_package(pattern):
    assert [found.text for found in list_patterns(build_entry(f"- It: no.\n  - Match: `{pattern}`"))] == [pattern]


@pytest.mark.parametrize(
    "text", ["from 'moment'", "from moment import", "moment::", "use moment::", "dotnet add package moment"]
)
def test_stated_import_also_rejects_its_package(text):
    patterns = list_patterns(build_entry(f"- Moment: big.\n  - Match: `{text}`"))
    assert [(pattern.text, pattern.is_package) for pattern in patterns] == [(text, False), ("moment", True)]


@pytest.mark.parametrize(
    ("bullet", "expected_names"),
    [
        ("`moment`: it needs `webpack`.", ["moment"]),
        ("**Day.js** — wrong across daylight saving", ["Day.js"]),
        ("Elasticsearch or OpenSearch: three nodes.", ["Elasticsearch", "OpenSearch"]),
        ("Migrating to Next.js (v15): a rewrite.", ["Next.js"]),
        ("Option 2: [Luxon](https://example.com): big.", ["Luxon"]),
        ("Keeping Gson with custom adapters means more code.", ["Gson"]),
        ("Koin reads well, but fails at run time.", ["Koin"]),
        ("_Celery 5_: a broker.", ["Celery"]),
        ("Arrow/Pendulum: slow.", ["Arrow", "Pendulum"]),
        ("A task queue such as Celery or RQ: a broker.", ["Celery"]),
        ("We also looked at Dramatiq, but it needs Redis.", ["Dramatiq"]),
        ("Calling Stripe inside the transaction: slow.", []),
        ("actix-web: its own middleware.", ["actix-web"]),
        ("Server-side: slow.", []),
        ("Do nothing: the bug stays.", []),
        ("Leave sessions in memory: lost on restart.", []),
        ("Store on disk: slow.", []),
        ("Polling: rate limits.", []),
        ("`date-fns` with a global locale: leaks.", []),
    ],
)
def test_derived_package_is_option_name(bullet, expected_names):
    assert [
        pattern.text for pattern in list_patterns(build_entry(f"- {bullet}")) if pattern.is_package
    ] == expected_names


@pytest.mark.parametrize(
    ("fields", "expected_paths"), [({"files": ("a.py",)}, [("a.py",)]), ({"pinned": True}, [()]), ({}, [])]
)
def test_derived_literal_applies_to_entry_files_or_everywhere_when_pinned(fields, expected_paths):
    patterns = list_patterns(build_entry("- Rounding with `toFixed(2)`: hides errors.", **fields))
    assert [pattern.paths for pattern in patterns] == expected_paths


def test_code_span_that_decision_also_uses_is_not_derived():
    entry = build_entry("- Setting `status` directly: races.", decision="One function sets `status`.", files=("a.py",))
    assert list_patterns(entry) == []


@pytest.mark.parametrize("status", ["wip", "blocked"])
def test_unfinished_entry_enforces_nothing(status):
    assert list_patterns(build_entry("- Luxon: big.", status=status)) == []


@pytest.mark.parametrize(
    ("task", "bullets", "expected_names"),
    [
        ("Use Luxon for time zones", "", ["Day.js"]),
        ("Replace date-fns with Luxon in reports", "", ["Day.js"]),
        ("Raise the timeout instead of using Luxon", "", ["Luxon", "Day.js"]),
        ("Luxon for time zones", "", ["Day.js"]),
        ("Raise the timeout. Luxon is still rejected", "", ["Luxon", "Day.js"]),
        ("We don't want to switch to Luxon", "", ["Luxon", "Day.js"]),
        ("Sixty seconds, the same default as Luxon", "", ["Luxon", "Day.js"]),
        ("Compare Luxon again", "- Luxon: still big.", ["Luxon", "Day.js"]),
    ],
)
def test_amendment_lifts_only_option_that_it_adopts(task, bullets, expected_names):
    entry = build_entry("- Luxon: big.\n- Day.js: wrong.")
    alternatives = extract_patterns(entry, [build_entry(bullets, task=task)])
    assert [alternative.name for alternative, _ in alternatives] == expected_names


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [
        ("Match: `pool.query(", "unclosed backtick"),
        ("Match:", "no value"),
        ("Match: `*`", "no word"),
        (r"Match: `pool\.query\(`", "regular expression"),
        (f"Match: `{'a' * 201}`", "longer than 200"),
        ("In: `/src`", "not relative"),
    ],
)
def test_check_alternatives_names_malformed_line(line, expected_message):
    [(line_index, message)] = check_alternatives(f"## Alternatives rejected\n- SQL: no.\n  - {line}\n")
    assert line_index == 2
    assert expected_message in message


@given(st.lists(st.sampled_from(["- ", "\n", "  ", "Match:", "In:", "`", "*", "Ab", "(", ")", ": ", " or ", "[", "é"])))
def test_every_extracted_pattern_has_index_key(fragments):
    for pattern in list_patterns(build_entry("- " + "".join(fragments), files=("a.py",))):
        assert all(words and all(words) for words in pattern.required_words)


@pytest.mark.parametrize("name", [".NET Core", "A queue, e.g. Celery"])
def test_alternative_name_keeps_leading_dot_and_abbreviation(name):
    assert Alternative(text=f"{name}: it is too large.").name == name
