"""Finding the rejected options of an ADR. The chosen option must never be among them."""

import re

import pytest

from tests.importers.adr.support import build_entry_body, import_adrs, parse_adr
from whydone.guard.patterns import extract_patterns
from whydone.importers.adr.options import find_rejected_options
from whydone.journal.body import parse_body
from whydone.journal.entry import Entry

DECISION = "# Sessions\n\n## Decision\n\nKeep sessions in Postgres.\n\n"


def parse_alternatives(text):
    return parse_body(build_entry_body(parse_adr(text))).alternatives


@pytest.mark.parametrize(
    "heading",
    [
        *("Rejected", "Ruled out", "Betrachtete Alternativen", "Rationale and Alternatives", "4. Rejected ideas"),
        *("Alternatives (and why not)", "Options considered and rejected", "代替案 (Alternatives)", "Alternativas"),
        "Rejected or deferred alternatives",
    ],
)
def test_options_are_found_under_each_heading(heading):
    text = f"{DECISION}## {heading}\n\n- Memcached: it forgets on restart.\n"
    assert parse_alternatives(text) == ("Memcached: it forgets on restart.",)


@pytest.mark.parametrize(
    "section",
    [
        "- **Memcached** — it forgets on restart.\n- **Postgres** — we run it already.",
        "### Option 1: Memcached\n\nPros:\n- fast\n\nCons:\n- it forgets on restart.\n\n### Option 2: Postgres",
        "| Option | Verdict |\n|--|--|\n| Memcached | it forgets on restart. |\n| Our database | Chosen |",
        "We looked at two.\n\n**A. Memcached.** it forgets on restart.\n\n**B. A table (chosen).** It is simple.",
        "### Where to store them\n\n**Alternative 1**: Memcached\n\n**Cons**: it forgets on restart.",
    ],
)
def test_options_become_name_and_reason_without_chosen_option(section):
    text = f"{DECISION}## Alternatives considered\n\n{section}\n"
    assert parse_alternatives(text) == ("Memcached: it forgets on restart.",)


@pytest.mark.parametrize(
    ("decision", "expected_names"),
    [
        ('Chosen option: "Client-side UUID", because retries are safe.', ("Database sequence", "Keep Snowflake")),
        ("We go with option 1 rather than option 2.", ("Database sequence", "Keep Snowflake")),
        (
            "Adopt a sequence in the database, moving from Snowflake.",
            ("Generate a UUID in the client", "Keep Snowflake"),
        ),
        ("Chosen options:\n\n- Database sequence, for orders\n- Keep Snowflake", ("Generate a UUID in the client",)),
        ("Selected option 1) as option 2) needs a round trip.", ("Database sequence", "Keep Snowflake")),
        ("Chosen Option `(3)`. It works.", ("Generate a UUID in the client", "Database sequence")),
        ("Chosen option: to be determined; Keep Snowflake is likely.", ()),
    ],
)
def test_options_exclude_reworded_or_numbered_choice(decision, expected_names):
    options = "- Generate a UUID in the client\n- Database sequence\n- Keep Snowflake"
    assert parse_alternatives(f"# Ids\n\n## Options\n\n{options}\n\n## Decision\n\n{decision}\n") == expected_names


@pytest.mark.parametrize(
    "text",
    [
        "## Options\n\n- Option 1:\n  - Memcached\n- Option 2:\n  - A table\n\n## Decision\n\nOption 2.",
        "## Potential approaches\n\n### Memcached\n\n### Postgres\n\n## Preferred option\n\nWe chose Postgres.",
        "## Options\n\n- Option 1: A store\n- Option 1a: Postgres\n- Option 1b: Memcached\n\n## Decision\n\nOption 1a",
    ],
)
def test_options_have_nested_names_and_variants(text):
    assert parse_alternatives(f"# Sessions\n\n{text}\n") == ("Memcached",)


def test_options_omit_reasoning_in_mixed_section():
    text = (
        f"{DECISION}## Rationale and alternatives\n\n- We run Postgres already.\n- Alternative: Redis, but it costs.\n"
    )
    assert parse_alternatives(text) == ("Redis: but it costs.",)


def test_import_warns_when_choice_is_unclear(journal):
    text = "# Queue\n\n## Options\n- Redis\n- Postgres\n\n## Decision\nChosen option: the database.\n"
    (warning,) = import_adrs(journal, {"docs/adr/0001-queue.md": text})["warnings"]
    assert "0001-queue.md: Cannot tell which option was chosen" in warning


def test_import_counts_records_without_rejected_options(journal):
    journal.write({"adr/0001-a.md": DECISION, "adr/0002-b.md": f"{DECISION}## Rejected\n\n- Memcached: it forgets.\n"})
    assert "No rejected option was found in 1 record." in journal.run_whydone("import", "adr").stderr


def find_rejected_names(text):
    items, warning = find_rejected_options(parse_adr(f"# Sessions\n\n{text}\n"))
    return [re.split(r": | \(", item)[0] for item in items], warning


@pytest.mark.parametrize(
    "text",
    [
        "Alternatives considered and rejected:\n\n- **Redis.** It costs.\n- **Memcached.** It forgets.",
        "**Alternatives:** (a) Redis — it costs; we pay. (b) Memcached — it forgets.",
        "**Alternatives.** *Redis* — it costs. *Memcached* — it forgets.",
        "Alternatives: Redis (it costs, monthly); Memcached (it forgets).",
        "**Alternativa scartata:** Redis, because it costs.\n\n**Alternativa scartata:** Memcached: it forgets.",
        "## 备选方案\n\n### Redis\n\n太贵。\n\n### Memcached\n\n会丢数据。",
        "## 선택지\n\n### 선택지 A: Redis\n\n### 선택지 B: Postgres\n\n### 선택지 C: Memcached",
        "## Options\n\n| Option | Why |\n|-|-|\n| Redis | Costs |\n| **A table** | Free |\n| Memcached | No |",
        "## Options\n\n| | Redis | Postgres | Memcached |\n|-|-|-|-|\n| Cost | High | None | Low |",
        "## Store\n\n| Option | Verdict |\n|-|-|\n| Redis | Rejected |\n| Ours | Yes |\n| Memcached | Rejected |",
        "## Options\n\n| | Store | Cost |\n|-|-|-|\n| A | Redis | Yes |\n| B | **Ours** | No |\n| C | Memcached |",
        "## Context\n\nWe compared three options:\n\n- Redis\n- Postgres\n- Memcached",
        "## Alternatives\n\n### Store\n\n- **A table.** Chosen.\n- **Redis.** Rejected.\n- **Memcached.** Rejected.",
    ],
)
def test_options_are_found_in_each_layout(text):
    assert find_rejected_names(f"## Decision\n\nKeep sessions in Postgres.\n\n{text}") == (["Redis", "Memcached"], "")


def test_options_keep_reason_with_semicolon_in_one_item():
    assert find_rejected_names("**Decision:** Postgres.\n\n**Rejected:** Redis: it costs; we pay.") == (["Redis"], "")


def test_options_come_from_numbered_context_when_decision_names_number():
    text = "## Context\n\nWe can:\n\n1. Add Redis\n2. Add a table\n\n## Decision\n\nOption 2."
    assert find_rejected_names(text) == (["Add Redis"], "")


def test_options_of_unanswered_question_are_not_rejected():
    options = "The store:\n\n- Redis\n- Postgres\n\nThe encoding:\n\n- Text\n- Binary"
    names, warning = find_rejected_names(f"## Options\n\n{options}\n\n## Decision\n\nUse Postgres, with JSON.")
    assert (names, warning.startswith("Cannot tell which option")) == (["Redis"], True)


def test_options_exclude_each_quoted_choice():
    options = "The store:\n\n- Redis\n- Postgres\n\nThe encoding:\n\n- Text\n- Binary"
    decision = 'Chosen options: "Postgres", because we run it, and "Text", because we read it.'
    assert find_rejected_names(f"## Options\n\n{options}\n\n## Decision\n\n{decision}") == (["Redis", "Binary"], "")


def test_options_exclude_choice_that_comparison_rewords():
    comparison = "### Redis\n\n- Bad, because it costs.\n\n### Our own database\n\n- Bad, because it is slow."
    text = f"## Options\n\n- Redis\n- Postgres\n\n## Decision\n\nUse Postgres.\n\n## Pros and cons\n\n{comparison}"
    assert find_rejected_names(text) == (["Redis"], "")


def test_options_distinguish_versions():
    text = '## Options\n\n- Redis 6\n- Redis 7\n\n## Decision\n\nChosen option: "Redis 7".'
    assert find_rejected_names(text) == (["Redis 6"], "")


def test_options_in_prose_give_warning():
    names, warning = find_rejected_names("## Decision\n\nUse Postgres. Other options cost too much.")
    assert (names, warning.startswith("Cannot tell which alternatives")) == ([], True)


def test_options_that_were_only_tried_are_not_chosen():
    text = "## Options\n\n- Redis\n- Postgres\n\n## Decision\n\nWe tried Redis. Then we went back to the database."
    assert find_rejected_names(text)[0] == []


def test_options_omit_prose_under_heading_with_other_topic():
    text = "## Decision\n\nUse Postgres.\n\n## Limits and alternatives\n\nPostgres is limited to one region."
    assert find_rejected_names(text)[0] == []


@pytest.mark.parametrize(
    "text",
    [
        "We rejected Redis because it costs, and rejected Memcached because it forgets.",
        "We considered Redis, but it costs. Memcached was ruled out: it forgets.",
        "**Rejected:** Redis; Memcached",
        "## Rationale and alternatives\n\n1. **Redis.** It costs.\n2. **This proposal.** Free.\n\n"
        "An alternative solution might be Memcached: it forgets.",
        "## Alternatives\n\n### A1: Redis\n\n### B1: Memcached",
        "## Options\n\n1. Redis. 2. Postgres. 3. Memcached.",
        "## 备选方案与理由\n\n- **Redis**：太贵。\n- **Memcached**：会丢数据。",
        "## Context\n\n### Option A: Redis\n\n### Option B: Postgres\n\n### Option C: Memcached",
        "## Alternatives\n\n### Alternative A\n\nRedis: it costs.\n\n### Alternative B\n\nMemcached: it forgets.",
        "## Alternatives\n\nOne alternative is Redis: fast.\n\nHowever, it costs.\n\nMemcached: it forgets.",
        "## Options\n\n**Store**\n1. Redis\n2. **Chosen.** A table\n\n**Cache**\n1. Memcached\n2. **Chosen.** A dict",
        "**Why not Redis:** It costs.\n\n### 2. Why not Memcached?\n\n- It forgets.\n- It evicts.",
        "## Choix écartés\n\n- **Redis** : trop cher.\n- **Memcached** : il oublie.",
        "## Considered options\n\n- [Redis]\n- [Postgres]\n- [Memcached][]",
        "## Alternatives\n\n- An alternative is Redis, which costs.\n- **A1. Memcached.** It forgets.",
        "## Rejected\n\n- Redis\n- Our database (chosen)\n- Memcached",
        "## Options\n\n### Store\n\n| Option | Verdict |\n|-|-|\n| Redis | Rejected |\n| Ours | Chosen |\n\n"
        "### Cache\n\n| Option | Verdict |\n|-|-|\n| Memcached | Rejected |\n| None at all | Chosen |",
        "## Options\n\n**Store**\n\n- Redis\n- A table. _Chosen._\n\n**Cache**\n\n- Memcached\n- A dict (chosen)",
        "## Options\n\n- **Store:** a table (chosen) vs Redis\n- **Cache:** Memcached vs a dict (chosen)",
        "## Alternatives\n\n### Redis vs. a table\n\n*Alternative:* Redis\n\n- Bad, because it costs.\n\n"
        "### Memcached vs. a dict\n\n*Alternative:* Memcached\n\n- Bad, because it forgets.",
    ],
)
def test_options_are_found_in_prose_and_under_questions(text):
    assert find_rejected_names(f"## Decision\n\nKeep sessions in Postgres.\n\n{text}") == (["Redis", "Memcached"], "")


def test_options_in_series_share_reason():
    adr = parse_adr(f"{DECISION}**Rejected:** a cache, signed cookies, and local files; each loses data.")
    assert find_rejected_options(adr)[0] == tuple(
        f"{name}: each loses data." for name in ("a cache", "signed cookies", "local files")
    )


def test_options_are_found_in_y_statement():
    text = "Facing lost logins, we decided for Postgres and neglected Redis, to achieve durability."
    assert find_rejected_names(text) == (["Redis"], "")


@pytest.mark.parametrize(
    "text",
    [
        "## Context\n\nLarge uploads were rejected because of a proxy.",
        "## Decision\n\nUse Postgres. It was rejected as too slow in 2019.",
        "## Tests\n\n| Scenario | Result |\n|-|-|\n| Expired token | Rejected |",
        "## Rejected alternatives\n\nSee the list in ADR-3.",
    ],
)
def test_options_omit_sentence_that_names_no_option(text):
    assert find_rejected_names(text)[0] == []


@pytest.mark.parametrize(
    "decision",
    [
        "(b). It is free.",
        "Adopt B, with an index.",
        'Chosen option: "SessionTable".',
        "Chosen option: B. We chose not to pay for a cache server or to sign cookies.",
        "Sessions get stored in tables.",
    ],
)
def test_options_exclude_choice_by_bare_label_or_other_spelling(decision):
    options = "- (a) Cache server\n- (b) Session table\n- (c) Signed cookies"
    names = find_rejected_names(f"## Options\n\n{options}\n\n## Decision\n\n{decision}")
    assert names == (["Cache server", "Signed cookies"], "")


def test_options_exclude_reworded_choice_in_script_without_spaces():
    text = (
        "## 選択肢\n\n- 外部キャッシュを導入する\n- 既存のデータベースに保存する\n\n## 決定\n\n採用: データベース保存。"
    )
    assert find_rejected_names(text) == (["外部キャッシュを導入する"], "")


def test_options_of_different_questions_are_not_merged():
    options = "Store:\n\n- Shared cache\n- Postgres\n\nMail:\n\n- Shared queue\n- Cron"
    text = f'## Options\n\n{options}\n\n## Decision\n\nChosen options: "Postgres" and "Cron".'
    assert find_rejected_names(text) == (["Shared cache", "Shared queue"], "")


def test_options_keep_name_of_wrapped_link():
    text = "## Rejected\n\n- [Amazon\n  Aurora](https://example.com)\n  – it costs."
    assert find_rejected_names(text) == (["Amazon Aurora"], "")


def test_options_list_ends_at_subheading():
    text = "## Decision\n\nUse Postgres.\n\nRejected:\n\n- Redis\n\n### Rollout\n\n- Staging\n- Production"
    assert find_rejected_names(text) == (["Redis"], "")


def test_unlabeled_subsections_with_pros_and_cons_give_warning():
    subsections = "### Redis\n\nPros: fast.\n\nCons: a server.\n\n### A table\n\nPros: simple.\n\nCons: slow."
    names, warning = find_rejected_names(f"## Decision\n\nAdd a queue.\n\n## Implementation\n\n{subsections}")
    assert (names, warning.startswith("Cannot tell which")) == ([], True)


@pytest.mark.parametrize(
    "text",
    [
        "## Rejected\n\n### Store\n\n- **Redis.** It costs. Rejected.\n- **Memcached.** It forgets.",
        "## 备选方案\n\n| 方案 | 缺点 |\n|-|-|\n| A：Redis | 太贵 |\n| B：Memcached | 会丢数据 |",
        "## 結果\n\n### 不採用: Redis\n\n高い。\n\n### 不採用: Memcached\n\n消える。",
        "## Context\n\n### Option: Redis\n\n### Option: Postgres\n\n### Option: Memcached",
        "## Rationale and alternatives\n\n### Redis\n\nIt costs.\n\n### Memcached\n\nIt forgets.",
        "## Alternatives\n\n- What other designs have been considered?\n\nRedis: it costs.\n\nMemcached: it forgets."
        "\n\n- Why is this proposal the best?\n\nPostgres: we run it.",
        "## Rationale and alternatives\n\nWe run Postgres.\n\nRejected alternatives:\n\n- Redis\n- Memcached",
        "## Research\n\n### Redis\n\nPros: fast.\n\nCons: a server.\n\n### Postgres\n\nPros: ours.\n\nCons: slow.\n\n"
        "### Memcached\n\nPros: fast.\n\nCons: it forgets.",
        "## Store\n\nTwo ways:\n\n- Redis → rejected.\n- A table → chosen.\n- Memcached → rejected.",
        "## Store\n\n| Option | Why rejected |\n|-|-|\n| Redis | Costs |\n| A table ✅ | - |\n| Memcached | Forgets |",
        "## Options\n\n### A. Redis\n\n- ✅ Fast\n- ❌ Costs\n\n### B. Postgres\n\n- ✅ Ours\n- ❌ Slow\n\n"
        "### C. Memcached\n\n- ✅ Fast\n- ❌ Forgets",
        "## Considered alternatives\n\n- Redis\n- Our Postgres\n- Memcached\n\n"
        "## Pros and cons of the alternatives\n\n### Redis\n\n- `-` Costs\n\n### Own Postgres\n\n- `+` Free",
        "**Alternatives:** Redis — it costs; we pay monthly. Memcached — it forgets. Deferred as a cache.",
        "## Alternatives\n\n- Redis (it needs a server — and money)\n- Memcached (it forgets on restart)",
    ],
)
def test_options_are_distinguished_from_questions_and_attributes(text):
    assert find_rejected_names(f"## Decision\n\nKeep sessions in Postgres.\n\n{text}") == (["Redis", "Memcached"], "")


def test_options_exclude_named_choice_when_another_looks_marked():
    options = "### Redis\n\nIts license: accepted.\n\n### Postgres\n\n### Memcached"
    names, _ = find_rejected_names(f'## Options\n\n{options}\n\n## Decision\n\nChosen option: "Postgres".')
    assert "Postgres" not in names
    assert "Memcached" in names


def test_options_can_have_name_of_section():
    assert find_rejected_names("## Rejected\n\n- Agenda — it needs MongoDB.") == (["Agenda"], "")


def test_options_in_prose_keep_their_paragraphs():
    paragraphs = [
        "Overall, one store is easier to run.",
        "Hold each session in the memory of a process. Every deployment would end them.",
        "However, that is the least work.",
        "Another alternative is to sign a cookie that has the session. Nobody can revoke it.",
    ]
    assert parse_alternatives(f"{DECISION}## Alternatives\n\n{'\n\n'.join(paragraphs)}") == (
        f"{paragraphs[1]} {paragraphs[2]}",
        "sign a cookie that has the session. Nobody can revoke it.",
    )


def test_options_in_parallel_sentences_are_separate():
    text = f"{DECISION}**Alternatives:** A cache server would cost money. A file is simple, but slow."
    assert parse_alternatives(text) == ("A cache server would cost money.", "A file is simple, but slow.")


@pytest.mark.parametrize(
    "item",
    [
        "We could make `load_session()` read a file.",
        "Keep calling `load_session()` from each handler. It is slow.",
        "Documentation could explain the delay.",
        "Alternatively, Postgres could expire the rows.",
        "- The name `load_session` was proposed instead of `get_session`.",
    ],
)
def test_options_in_prose_give_guard_no_pattern(item):
    body = build_entry_body(parse_adr(f"# Sessions\n\n## Summary\n\nAdd a table.\n\n## Alternatives\n\n{item}\n"))
    entry = Entry(date="2024-03-01", task="Sessions", status="done", files=("src/sessions.py",), body=body)
    assert [patterns for _, patterns in extract_patterns(entry)] == [[]]


def test_options_keep_pattern_lines():
    text = f"{DECISION}## Rejected\n\n- Redis: it costs.\n  Match: `redis.Redis(`\n"
    assert parse_alternatives(text) == ("Redis: it costs.\nMatch: `redis.Redis(`",)


def test_options_before_decision_are_not_rejected_if_choice_is_unclear():
    text = "## Alternatives\n\n1. A cache server\n2. A table\n\n## Decision\n\nKeep them in Postgres."
    names, warning = find_rejected_names(text)
    assert (names, warning.startswith("Cannot tell which option")) == ([], True)


@pytest.mark.parametrize(
    ("options", "decision", "expected_names"),
    [
        ("- MIT\n- MIT and CC0\n- Apache", "The MIT license fits.", ["MIT and CC0", "Apache"]),
        ("- Drop the old format\n- Keep the old format", "Drop the old format now.", ["Keep the old format"]),
        ("- Option A: a cache\n- Option B: a table", "It is settled.\n\n## Notes\n\nWe chose Option B.", ["a cache"]),
        ("- A cache server\n- Postgres with PgBouncer", "Use these:\n\n- Postgres\n- PgBouncer", ["A cache server"]),
    ],
)
def test_options_are_distinguished_by_terms_that_differ(options, decision, expected_names):
    assert find_rejected_names(f"## Options\n\n{options}\n\n## Decision\n\n{decision}") == (expected_names, "")


@pytest.mark.parametrize(
    ("title", "expected_alternatives"),
    [
        ("Use Postgres instead of Redis", ("Redis",)),
        ("Sessions: Postgres over Redis", ("Redis",)),
        ("Sessions: JSON over HTTP", ()),
        ("Expire sessions instead of deleting", ()),
    ],
)
def test_options_come_from_contrast_in_title(title, expected_alternatives):
    assert parse_alternatives(f"# {title}\n\n## Decision\n\nServe them over HTTP.\n") == expected_alternatives
