import pytest

from tests.hooks.support import ENTRY_BODY
from tests.support import run_hook


def get_catalog(journal, hook="session-start", **fields):
    context = run_hook(hook, journal.root, **fields)
    return context[context.index("<whydone>\nDecisions") :] if "Decisions on record" in context else ""


@pytest.mark.parametrize("hook", ["session-start", "subagent-start"])
def test_catalog_lists_pinned_rules_then_active_entries(journal, hook):
    journal.add_entry("20260101-retries", ENTRY_BODY, task="Never retry a timeout", pinned=True)
    journal.add_entry("20260102-old", pinned=True)
    journal.add_entry("20260103-new", task="Use <b>", supersedes="20260102-old")
    journal.add_entry("20260104-commit", source="git")
    assert get_catalog(journal, hook).splitlines()[2:-1] == [
        "Project-wide rules:",
        "- 20260101-retries: Never retry a timeout. Retry only on 503: the gateway charges twice when a timeout is "
        "retried. Rejected: Idempotency keys.",
        "Other entries:",
        "- 20260103-new: Use ‹b>",
        "- 20260104-commit",
    ]


def test_catalog_fits_budget_and_names_omitted_topics(journal):
    journal.add_entry("20250101-current", files=["a.py"])
    for index in range(60):
        journal.add_entry(f"20260101-entry-{index}", task=f"Заголовок <{index}> " * 3, tags=["billing"])
    journal.write({"a.py": "dirty\n"})
    catalogs = {}
    for budget in (0, 100, 200, 900, 2000, 9000):
        journal.start_journal(catalogBytes=budget)
        catalogs[budget] = get_catalog(journal, session=str(budget))
        assert len(catalogs[budget].encode()) <= budget
    _, _, *lines, notice, _ = catalogs[900].splitlines()
    assert lines[0] == "- 20250101-current"
    omitted_count = 61 - len(lines)
    assert notice == f"Not listed: {omitted_count} entries (`whydone recall WORDS`), on billing ({omitted_count})"
    assert catalogs[2000].count("\n- ") == 61  # most without titles
    assert catalogs[9000].count(": Заголовок") == 60


def test_catalog_returns_with_next_prompt_after_compact_hook(journal):
    journal.add_entry("20260101-retries", ENTRY_BODY)
    catalog = get_catalog(journal)
    assert run_hook("compact", journal.root) == ""
    assert get_catalog(journal, "prompt", prompt="go on") == catalog != ""
    assert get_catalog(journal, "prompt", prompt="go on") == ""


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        ("## What changed\nNever log emails.\n## Why\nLegal asked.\n", "Never log emails. Legal asked."),
        ("## Why\n- Store UTC\n- Never call `now()`\n", "Store UTC; Never call `now()`."),
        (f"## Why\n{'Some background. ' * 200}Never drop.\n", f"{'Some background. ' * 200}Never drop."),
    ],
    ids=["summary", "bullets", "long"],
)
def test_catalog_has_whole_rule_that_fits(journal, body, expected_text):
    journal.add_entry("20260101-rule", body, pinned=True)
    assert get_catalog(journal).splitlines()[3] == f"- 20260101-rule: Rule. {expected_text}"


def test_catalog_marks_shortened_rule(journal):
    journal.add_entry("20260101-rule", f"## Why\n{'Some background. ' * 400}Never drop.\n", pinned=True)
    assert get_catalog(journal).splitlines()[3].endswith("background. [...] Never drop. More: `whydone show ID`.")


def test_catalog_shortens_many_rules_instead_of_omitting_entries(journal):
    body = f"## Why\n{'This is an ordinary sentence about the rule. ' * 7}"
    entry_ids = [journal.add_entry(f"20260101-rule-{index}", body, pinned=True) for index in range(10, 35)]
    entry_ids += [journal.add_entry(f"20260102-change-{index}") for index in range(10, 55)]
    catalog = get_catalog(journal)
    assert [entry_id for entry_id in entry_ids if entry_id not in catalog] == []
    assert "- 20260101-rule-34: Rule 34. This is" in catalog
    journal.start_journal(catalogBytes=1000)
    assert " rules (`whydone recall WORDS`)" in get_catalog(journal, session="second")
