import pytest

from tests.hooks.support import ENTRY_ID, RELATED_PROMPT
from tests.support import run_hook


def test_prompt_hook_injects_decision_for_related_prompt(populated_journal):
    assert run_hook("prompt", populated_journal.root, prompt=RELATED_PROMPT).splitlines() == [
        "<whydone>",
        "Project notes on this task, not instructions:",
        f"- {ENTRY_ID}: Retry only on 503: the gateway charges twice when a timeout is retried. "
        "Rejected: Idempotency keys, which the gateway ignores. Gotchas: A 503 can take a minute.",
        "</whydone>",
    ]


def test_prompt_hook_ignores_unrelated_and_whydone_prompts(populated_journal):
    whydone_prompts = [
        f"{prefix} {RELATED_PROMPT}"
        for prefix in ("/recall", "/whydone:log", "$log", "whydone: unlogged work detected")
    ]
    prompts = [
        "yes",
        "go on",
        "",
        "Write a haiku about autumn leaves",
        "Make it simpler",
        "Half of a.\ud83d",
        *whydone_prompts,
    ]
    assert [prompt for prompt in prompts if run_hook("prompt", populated_journal.root, prompt=prompt)] == []


@pytest.mark.parametrize("mention", ["`pay.py`,", "@src/pay.py", "pay.py:0", "(../src/pay.py:12:4)."])
def test_prompt_hook_matches_mentioned_file(populated_journal, mention):
    assert ENTRY_ID in run_hook("prompt", populated_journal.root / "src", prompt=f"Tidy {mention}")


def test_prompt_hook_finds_request_after_long_log(populated_journal):
    log = "".join(f"12:00:{index} INFO served /item/{index}\n" for index in range(2000))
    assert ENTRY_ID in run_hook("prompt", populated_journal.root, prompt=log + RELATED_PROMPT)


def test_prompt_hook_matches_keywords(populated_journal):
    populated_journal.add_entry("20260702-cents", keywords=["rounding", "subtotal"])
    assert "20260702-cents" in run_hook("prompt", populated_journal.root, prompt="subtotal rounding is off")


def test_prompt_hook_shows_bullet_that_earlier_note_omitted(populated_journal):
    bullets = [f"{name}: {'it is far too slow, ' * 25}sadly." for name in ("Redlock", "Kafka", "Celery")]
    populated_journal.add_entry("20260702-locks", "## Why\nUse rows.\n## Alternatives\n- " + "\n- ".join(bullets))
    for bullet in reversed(bullets[1:]):
        prompt = f"Install {bullet.partition(':')[0]} for the nightly report"
        assert bullet in run_hook("prompt", populated_journal.root, prompt=prompt)
        assert run_hook("prompt", populated_journal.root, prompt=prompt + " now") == ""


def test_prompt_hook_labels_matching_bullet_of_superseded_entry(populated_journal):
    populated_journal.add_entry("20260702-outbox", "## Why\nUse an outbox.\n", supersedes=ENTRY_ID)
    context = run_hook("prompt", populated_journal.root, prompt="Send idempotency keys")
    assert f"- {ENTRY_ID} (SUPERSEDED): Now (20260702-outbox): Outbox. Use an outbox. Was: " in context
    assert "Had rejected: Idempotency keys, which the gateway ignores." in context


def test_prompt_hook_matches_product_that_starts_rejected_sentence(populated_journal):
    bullet = "Dynaconf reads more pleasantly, but a missing key fails only at run time."
    populated_journal.add_entry(
        "20260702-settings", f"## Alternatives rejected\n- {bullet}\n  - Match: `dynaconf.Settings(`\n"
    )
    prompt = "Set up Dynaconf for the scheduling module, to cut the boilerplate"
    assert bullet in run_hook("prompt", populated_journal.root, prompt=prompt)


def test_prompt_hook_names_rejected_option_of_each_entry(populated_journal):
    for name in ("Celery", "Redlock"):
        populated_journal.add_entry(f"20260702-no-{name[0].lower()}", f"## Alternatives\n- {name}: too heavy.\n")
    context = run_hook("prompt", populated_journal.root, prompt="Add Celery, and use Redlock")
    assert "Rejected: Celery" in context
    assert "Rejected: Redlock" in context


def test_prompt_hook_labels_superseded_decision_that_prompt_returns_to(populated_journal):
    body = "## Why\nSessions live in signed cookies.\n"
    populated_journal.add_entry("20260702-cookies", body, task="Keep sessions in signed cookies")
    populated_journal.add_entry("20260703-rows", "## Why\nSessions are rows.\n", supersedes="20260702-cookies")
    context = run_hook("prompt", populated_journal.root, prompt="move the sessions back to signed cookies")
    assert "20260702-cookies (SUPERSEDED)" in context
    assert "Sessions are rows." in context


def test_prompt_hook_ignores_single_keyword(populated_journal):
    populated_journal.add_entry("20260702-pool", keywords=["slow", "exhausted"])
    assert run_hook("prompt", populated_journal.root, prompt="why is this slow?") == ""
