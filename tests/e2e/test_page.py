"""The HTML export in headless Chromium. Each test also fails on a network request, a dialog or a console message."""

import random
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from whydone.exporters.html.page import iter_page_chunks
from whydone.exporters.html.page_index import build_page_index
from whydone.git.commits import CommitRef
from whydone.journal.entry import Entry
from whydone.journal.serializer import serialize_entry
from whydone.project.discovery import find_project

PHONE_VIEWPORT = {"width": 360, "height": 700}


def build_entry(id, task, body="", **fields):
    return Entry(id=id, date=f"{id[:4]}-{id[4:6]}-{id[6:8]}", task=task, body=body, **fields)


JWT = build_entry("20260105-jwt", "Use JWTs", "No store for a refreshToken.", tags=("auth",), files=("src/auth.py",))
SHORT = build_entry(
    "20260210-short", "Shorten lifetimes", tags=("auth",), files=("src/oauth.py",), supersedes=(JWT.id,)
)
SESSIONS = build_entry(
    "20260320-sessions",
    "Move to sessions",
    "## Why / decisions\nThey can be revoked.\n\n## Verify-later / follow-ups\n- [ ] Rotate `csrf`\n- [x] Drop the key",
    tags=("auth", "db"),
    files=("src/*.py",),
    supersedes=(SHORT.id,),
)
EVENTS = build_entry(
    "20260325-events", "Split events", "Sessions fill the café table.", status="wip", tags=("db",), files=("db",)
)
RATES = build_entry("20260401-rates", "Хранить курсы валют", "汇率每天更新", status="blocked", files=("db/rates.sql",))
JOURNAL = [JWT, SHORT, SESSIONS, EVENTS, RATES]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not on PATH. Install it: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, journal, tmp_path):
    file, errors = tmp_path / "journal.html", []

    def open_page(entries=JOURNAL, url_fragment="", *, export_options=(), html="", **options):
        journal.write({f".whydone/{entry.file_name}": serialize_entry(entry) for entry in entries})
        file.write_text(html or journal.run_whydone("export", "--format", "html", *export_options).stdout, "utf-8")
        page = browser.new_page(offline=True, **options)
        page.set_default_timeout(10_000)
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or errors.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        page.goto(file.as_uri() + url_fragment)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert errors == []


def expect_listed_entries(page, *entries):
    expect(page.locator(".row .task")).to_have_text([entry.task for entry in entries])


def expect_open_entry(page, entry):
    expect(page.locator(".entry > h2")).to_have_text(entry.task)


def click_filter(page, name):
    page.locator("#filters").get_by_role("button", name=name).click()


def test_timeline_opens_newest_entry_and_filters_by_month(open_page):
    page = open_page()
    expect_listed_entries(page, RATES, EVENTS, SESSIONS, SHORT, JWT)
    expect_open_entry(page, RATES)
    expect(page.locator(".month")).to_have_text(["April 2026", "March 2026", "February 2026", "January 2026"])
    page.get_by_role("button", name="Mar 2026: 2 entries").click()
    expect_listed_entries(page, EVENTS, SESSIONS)


def test_search_ranks_and_highlights_matches(open_page):
    page = open_page()
    for query, expected_entries in {
        "SESSIONS": [SESSIONS, EVENTS],  # a match in the task ranks above a match in the body
        "why are sessions revoked?": [SESSIONS, EVENTS],
        "revok": [SESSIONS],
        "ssion": [],
        SHORT.id: [SHORT],
        "refreshing tokens": [JWT],
        "refresh_token": [JWT],
        "cafe": [EVENTS],
        "курсами": [RATES],
        "每天": [RATES],
        "rates.sql": [RATES],
        "the": [RATES, EVENTS, SESSIONS, SHORT, JWT],  # no word to search for yet
        "decisions": [],  # a heading that any entry may have
        "section": [],  # markup
        "(.*[\\zz": [],
    }.items():
        page.fill("#search", query)
        expect_listed_entries(page, *expected_entries)
    page.get_by_role("button", name="Clear the search").click()
    expect(page.locator("#count")).to_have_text("5 entries")
    page.fill("#search", "cafe")
    expect(page.locator(".row mark")).to_have_text("café")


def test_filters_combine_and_clear(open_page):
    page = open_page()
    click_filter(page, re.compile("^auth"))
    expect_listed_entries(page, SESSIONS, SHORT, JWT)
    click_filter(page, "Superseded")
    expect_listed_entries(page, SHORT, JWT)
    page.locator("#active").get_by_text("Superseded").click()
    click_filter(page, re.compile(r"^db ?\d"))
    expect_listed_entries(page, SESSIONS)
    page.keyboard.press("Escape")
    click_filter(page, "In progress")
    expect_listed_entries(page, EVENTS)


def test_file_filter_matches_directories_and_globs(open_page):
    page = open_page()
    for path, expected_entries in {
        "src/auth.py": [SESSIONS, JWT],
        "db": [RATES, EVENTS],
        "db/new.sql": [EVENTS],
        "src/deep/new.py": [],
        "oauth": [],
    }.items():
        page.fill("#file", path)
        expect_listed_entries(page, *expected_entries)
    expect(page.locator("#files .name")).to_have_text(["src/oauth.py"])
    page.locator("#files button").click()
    expect_listed_entries(page, SESSIONS, SHORT)


def test_follow_up_filter_lists_open_follow_ups(open_page):
    page = open_page()
    click_filter(page, "Open follow-ups")
    expect(page.locator(".follow-up")).to_have_text(["Rotate csrf"])
    expect(page.locator(".prose .checked")).to_have_count(1)


def test_superseded_notice_links_to_active_successor(open_page):
    page = open_page(url_fragment="#" + JWT.id)
    expect(page.locator(".chain li")).to_contain_text([JWT.task, SHORT.task, SESSIONS.task])
    page.locator(".notice a").click()
    expect_open_entry(page, SESSIONS)
    expect(page.locator(".entry")).not_to_contain_text("Superseded")


def test_superseded_notice_appears_when_successor_is_not_exported(open_page):
    page = open_page(export_options=["--file", "src/oauth.py", "--before", "2026-03-01"])
    expect(page.locator(".notice")).to_contain_text(f"{SESSIONS.id} (not in this export)")


def test_supersession_chain_terminates_on_cycle(open_page):
    cyclic_entries = [
        build_entry("20260101-a", "A", supersedes=("20260102-b",)),
        build_entry("20260102-b", "B", supersedes=("20260101-a",)),
    ]
    expect(open_page(cyclic_entries).locator(".chain li")).to_have_count(2)


def test_url_preserves_entry_and_filters(open_page):
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    page.fill("#search", "sessions")
    page.locator(".row", has_text=EVENTS.task).click()
    page.reload()
    expect_open_entry(page, EVENTS)
    expect_listed_entries(page, SESSIONS, EVENTS)
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#copy-link")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith(f"journal.html#{EVENTS.id}?q=sessions")
    page.go_back()
    expect_open_entry(page, SESSIONS)


def test_reader_reports_unknown_entry_in_url(open_page):
    page = open_page(url_fragment="#gone%?view=constructor&status=x")
    expect(page.locator("#reader")).to_contain_text("gone% is not in this export")
    page.get_by_role("button", name="Show the entries").click()
    expect_open_entry(page, RATES)


def test_keyboard_shortcuts_navigate_and_search(open_page):
    page = open_page()
    for key, expected_entry in [
        ("j", EVENTS),
        ("ArrowDown", SESSIONS),
        ("k", EVENTS),
        ("f", SESSIONS),
        ("Escape", RATES),
    ]:
        page.keyboard.press(key)
        expect_open_entry(page, expected_entry)
    page.keyboard.type("/sessions")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect_open_entry(page, EVENTS)
    expect(page.locator("#reader")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".row", has_text=EVENTS.task)).to_be_focused()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_filter_button_keeps_focus_when_pressed(open_page):
    blocked_button = open_page().get_by_role("navigation").get_by_role("button", name="Blocked")
    blocked_button.press("Enter")
    expect(blocked_button).to_have_attribute("aria-pressed", "true")
    expect(blocked_button).to_be_focused()


def test_theme_follows_system_until_toggled(open_page):
    page = open_page(color_scheme="dark")
    expect(page.locator("#reader")).to_have_css("background-color", "rgb(23, 25, 28)")
    page.click("#theme")
    page.reload()
    expect(page.locator("#reader")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_phone_layout_shows_one_pane_without_overflow(open_page, journal):
    long_word = "w" * 300
    body = f"{long_word}\n\n```\n{long_word}\n```\n\n| a | b |\n|---|--:|\n| {long_word} | 1 |"
    wide_entry = build_entry(
        "20260501-wide", long_word, body, tags=(long_word,), files=(long_word,), links=(long_word,)
    )
    journal.root = journal.root.rename(journal.root.with_name(long_word[:200]))
    page = open_page([*JOURNAL, wide_entry], viewport=PHONE_VIEWPORT, is_mobile=True, has_touch=True)

    def expect_single_pane(pane):
        for selector in ("#filters", "#scroller", "#reader"):
            expect(page.locator(selector)).to_be_visible(visible=selector == pane)
        for selector in ("html", pane):
            assert page.locator(selector).evaluate("pane => pane.scrollWidth") <= PHONE_VIEWPORT["width"]

    expect_single_pane("#scroller")
    page.locator(".row").first.tap()
    expect_single_pane("#reader")
    page.get_by_role("button", name="← Entries").tap()
    page.get_by_role("button", name="Filters").tap()
    expect_single_pane("#filters")
    click_filter(page, "Blocked")
    click_filter(page, "Show 1 entry")
    expect_single_pane("#scroller")
    expect_listed_entries(page, RATES)


def test_list_renders_rows_on_scroll_for_long_journal(open_page):
    entries = [build_entry(f"{1900 + index}0101-n", f"Entry {index}") for index in range(100)]
    page = open_page(entries, "#" + entries[0].id)
    expect_open_entry(page, entries[0])
    expect(page.locator(".row[aria-current]")).to_be_in_viewport()
    expect(page.locator("#reader")).to_be_focused()
    page.keyboard.press("k")
    expect(page.locator(".row[aria-current] .task")).to_have_text(entries[1].task)
    for _ in range(3):
        page.click("#earlier-rows")
    expect_listed_entries(page, *reversed(entries))

    page.fill("#search", "entry")
    expect(page.locator(".row")).to_have_count(30)
    page.locator("#scroll-sentinel").scroll_into_view_if_needed()
    expect(page.locator(".row").nth(30)).to_be_attached()


def test_timeline_opens_months_of_selected_year(open_page):
    page = open_page([build_entry("20190801-old", "Old"), *JOURNAL])
    page.get_by_role("button", name="2026: 5 entries").click()
    page.get_by_role("button", name="Mar 2026: 2 entries").click()
    expect_listed_entries(page, EVENTS, SESSIONS)
    page.locator("#active").get_by_text("Mar 2026").click()
    page.locator("#active").get_by_text("2026").click()
    expect(page.get_by_role("button", name="2019: 1 entry")).to_be_visible()


def test_superseded_notice_names_every_active_successor(open_page):
    queue = build_entry("20260201-queue", "One queue")
    billing = build_entry("20260701-billing", "Billing jobs", supersedes=(queue.id,))
    email = build_entry("20260705-email", "Email jobs", supersedes=(queue.id,))
    proposal = build_entry("20260801-proposal", "No jobs", supersedes=(email.id,), status="wip")
    page = open_page([queue, billing, email, proposal], "#" + queue.id)
    expect(page.locator(".notice a")).to_have_text([email.task, billing.task])
    expect(page.locator(".chain li")).to_contain_text([queue.task, billing.task, "Email jobsReplaces One queue"])
    expect(page.locator(".chain .joined")).to_contain_text([queue.task])
    expect(page.locator(".chain .joined")).to_have_count(1)


def test_reader_shows_pin_amendment_guard_patterns_and_surviving_lines(open_page, journal):
    lines = [f"query_{number} = {number}\n" for number in range(10)]
    sha = journal.commit("Add queries", {"db.py": "".join(lines)}, date="2026-01-01T12:00:00Z")
    journal.commit("Drop queries", {"db.py": "".join(lines[:3])})
    body = "## Alternatives rejected\n- Raw queries: injection.\n  Match: `pool.query(`\n  In: `src/**`\n"
    rule = build_entry("20260101-orm", "Use `orm`", body, pinned=True, files=("db.py",), commits=(CommitRef(sha=sha),))
    amendment = build_entry("20260201-reports", "Exempt reports", amends=(rule.id,))
    page = open_page([rule, amendment])
    click_filter(page, "Pinned rules")
    expect(page.locator(".row .badge")).to_have_text(["Pinned", "Amended", "Verify"])
    expect(page.locator(".entry > h2 code")).to_have_text("orm")
    expect(page.locator(".guards dd")).to_contain_text("pool.query( as code in src/**")
    expect(page.locator("p.notice")).to_contain_text("30% of its lines remain")
    page.locator(".notice a").click()
    expect_open_entry(page, amendment)


def test_history_keeps_entry_that_was_open_before_typing(open_page):
    page = open_page(url_fragment=f"#{JWT.id}?tag=AUTH")
    page.locator("#search").press_sequentially("sessions")
    expect_listed_entries(page, SESSIONS)
    page.go_back()
    expect_open_entry(page, JWT)
    page.fill("#search", "sessions")
    page.keyboard.press("Escape")  # clears the query, and keeps the tag
    expect_listed_entries(page, SESSIONS, SHORT, JWT)


def test_phone_opens_entry_at_top_and_closes_filters_on_back(open_page):
    entries = [build_entry(f"2026010{day}-long", f"Long {day}", "Text.\n\n" * 200, tags=("db",)) for day in (1, 2)]
    page = open_page(entries, "#" + entries[0].id, viewport=PHONE_VIEWPORT, is_mobile=True, has_touch=True)
    page.locator("#reader").evaluate("reader => reader.scrollTop = 1200")
    page.get_by_role("button", name="Filters").tap()
    click_filter(page, re.compile("^db"))
    click_filter(page, "Show 2 entries")
    page.locator(".row").first.tap()
    expect(page.locator(".entry > h2")).to_be_in_viewport()
    page.get_by_role("button", name="Filters").tap()
    page.go_back()
    expect(page.locator("#filters")).to_be_hidden()
    expect_open_entry(page, entries[1])


def test_list_suggests_save_for_empty_journal(open_page):
    expect(open_page([]).locator("#list")).to_contain_text("whydone save")


def test_page_escapes_markup_in_all_fields(open_page, journal):
    markup = """</script><!--<script>"'><img src=x.png onerror=alert(1)><b class=injected>$script"""
    body = f"""# {markup}
## Why / decisions
{markup}

<style>body {{ display: none }}</style><iframe src="frame.html"></iframe>

![chart](chart.png) ![dot](data:image/png;base64,AAAA) [run](javascript:alert(1)) [file](notes.md '"><b>')

```{markup}
{markup}
```
## Follow-ups
- [ ] {markup}
"""
    list_fields = dict.fromkeys(
        ("tags", "files", "links", "supersedes", "amends", "keywords"), (markup, "javascript:alert(1)", "__proto__")
    )
    markup_entry = build_entry(
        "20260101-markup", markup, body, branch=markup, commits=(CommitRef(sha=markup),), **list_fields
    )
    journal.write({f".whydone/{markup_entry.file_name}": serialize_entry(markup_entry)})
    page_index = build_page_index(find_project(str(journal.root)), [markup_entry.id])
    page = open_page([], html="".join(iter_page_chunks(markup, [markup_entry], page_index)))
    page.fill("#search", "<img")
    page.locator("#tags button").first.click()
    page.locator("#files button").first.click()
    click_filter(page, "Open follow-ups")
    page.locator(".row").click()
    page.reload()

    for selector in (
        ".brand h1",
        ".row .task",
        ".follow-up",
        ".entry > h2",
        ".entry .chips",
        ".why",
        "pre",
        ".details",
    ):
        expect(page.locator(selector)).to_contain_text(markup)
    expect(page.locator("body :is(img, iframe, style, b, .injected), .entry a")).to_have_count(0)
    expect(page.locator("script")).to_have_count(3)


# Each topic has the words of its entries, and queries with other forms, stop words and punctuation.
TOPICS = [
    ("session redis expire cookie login", ["why redis", "jwt, sessions", "expiring cookies?", "sess"]),
    ("dependency pin upgrade deprecated lockfile", ["dependencies", "deprecation", "why do we pin?", "pinned"]),
    ("template blueprint render error handler", ["templates", "error handlers", "rendering of blueprints"]),
    ("query cache invalidate retry OpenSSL", ["queries", "caching", "invalidation", "retried", "ssl", "openssl"]),
    ("ci accident async C++ refreshToken", ["ci", "async", "c++", "refresh_token", "refreshTokens"]),
    ("café naïve Straße smørrebrød", ["cafe", "naive", "strasse", "smorrebrod"]),
    ("сессии хранить токен очередь платежей", ["почему сессия", "токенами", "очереди", "платежи", "хранили"]),
    ("使用数据库 保存退款的 幂等键 汇率每天更新", ["退款幂等", "数据库", "汇率", "每天 redis"]),
]
LISTED_PATHS = """
    app.py src/app.py src/core/app.py src/auth src/auth/ src/auth/login.py src/authz/rules.py old old/job.py
    tests/src/auth/test_login.py docs/config.rst docs/api/v1.rst docs/*.rst *.sql src/**/*.py web/[id]/page.tsx
    web/i/page.tsx db/1.sql CHANGES staged.py
    """.split()  # noqa: SIM905
TYPED_PATHS = """
    . src tests tests/ ./docs/config.rst src/auth/new.py src/app.py:10-20 **/*.rst *.py src/* src/a?th docs/[a-c]*
    docs/[!c]* web/[id] new/job.py new CHANGES.rst moved.py lib/util/dates.py auth missing.txt
    """.split()  # noqa: SIM905


def write_mixed_journal(journal):
    """Write 120 entries in three scripts, with globs, mixed-case tags and supersessions, and then rename files."""
    names = ["app.py", "old/job.py", "CHANGES", "staged.py", "web/[id]/page.tsx", "lib/util/dates.py"]
    journal.commit("Add", {name: f"{name}\n" * 20 for name in names}, date="2024-12-20T12:00:00Z")
    rng, ids = random.Random(1), []
    all_words = " ".join(words for words, _ in TOPICS).split()
    for number in range(120):
        words = rng.choice(TOPICS)[0].split()
        reason = " ".join(rng.choices(words, k=rng.randint(2, 9)) + rng.sample(all_words, 3))
        mention = rng.choice(["", "", "", "See `util/dates.py`.", "See src/core/app.py."])
        follow_up = rng.choice(["", "", f"- [ ] Check {number}", f"- [x] Close {number}"])
        fields = {
            "task": " ".join(rng.sample(words, 2)),
            "tags": rng.sample(["auth", "Auth", "AUTH", "db", "Сессии", "сессии"], rng.randint(0, 2)),
            "files": rng.sample(LISTED_PATHS, rng.randint(0, 2)),
            "keywords": rng.sample(["jwt", "latency"], number % 9 == 0),
            "status": rng.choice(["done", "done", "done", "wip", "blocked"]),
            "supersedes": rng.sample(ids, number % 4 == 3),
        }
        body = f"## Why / decisions\n{reason}. {mention}\n\n## Follow-ups\n{follow_up}\n"
        ids.append(journal.add_entry(f"2025{number // 10 + 1:02}{number % 10 + 1:02}-n{number}", body, **fields))
    (journal.root / "src/core").mkdir(parents=True)
    renames = [("app.py", "src/app.py"), ("src/app.py", "src/core/app.py"), ("old", "new"), ("CHANGES", "CHANGES.rst")]
    for old_path, new_path in renames:
        journal.run_git("mv", old_path, new_path)
        journal.commit("Rename", date="2025-07-01T12:00:00Z")
    journal.commit("Reuse a name", {"app.py": "new\n"})
    journal.run_git("mv", "staged.py", "moved.py")


def test_page_agrees_with_search_list_and_follow_ups(open_page, journal):
    write_mixed_journal(journal)
    page = open_page([], viewport={"width": 1280, "height": 800})

    def list_page_ids(**parameters):
        """Open the URL with `parameters`, and scroll until the list is complete."""
        return page.evaluate(
            """async (parameters) => {
              location.hash = "?" + new URLSearchParams(parameters);
              await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
              const countText = document.getElementById("count").textContent;
              const hitCount = Number(countText.match(/(\\d+) (?:of|entr)/)[1]);
              const getRows = () => [...document.querySelectorAll(".row")];
              for (let frame = 0; frame < 100 && getRows().length < hitCount; frame++) {
                document.getElementById("scroll-sentinel").scrollIntoView();
                await new Promise(requestAnimationFrame);
              }
              return getRows().map((row) => row.dataset.entry);
            }""",
            parameters,
        )

    def list_command_ids(*arguments):
        result = journal.run_whydone(*arguments, "--all")
        assert result.exit_code == 0, result.stderr
        return [line.partition("\t")[0] for line in result.stdout.splitlines()]

    filters = [("file", path) for path in LISTED_PATHS + TYPED_PATHS]
    filters += [("tag", tag) for tag in ("auth", "Auth", "db", "СЕССИИ")]
    filters += [("status", status) for status in ("done", "wip", "blocked")]
    for name, value in filters:
        assert list_page_ids(**{name: value}) == list_command_ids("list", f"--{name}", value), (name, value)
    expect(page.locator("#tags .chip")).to_have_count(3)

    list_page_ids(view="follow-ups")
    follow_ups = journal.run_whydone("follow-ups", "--json").json["followUps"]
    expect(page.locator(".follow-up")).to_have_text([follow_up["text"] for follow_up in follow_ups])

    rng = random.Random(2)
    queries = [query for _, topic_queries in TOPICS for query in topic_queries]
    queries += [" ".join(rng.sample(queries, 2)) for _ in range(30)]
    missed_queries = []
    for query in dict.fromkeys(queries):
        command_ids, page_ids = list_command_ids("search", query), list_page_ids(q=query)
        assert command_ids, query
        assert set(page_ids) == set(command_ids), query
        if command_ids[0] not in page_ids[:3]:
            missed_queries.append(query)
    assert len(missed_queries) <= 0.05 * len(queries), missed_queries
