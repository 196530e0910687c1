"""BM25F term scores, and match confidence on small journals."""

import pytest

from tests.search.support import get_recall_results, get_recall_slugs
from whydone.index.reader import open_index
from whydone.project.discovery import find_project
from whydone.search.relevance import find_relevant_entries

# Maps a slug to (task, tags, files, body).
SAMPLE_ENTRIES = {
    "sessions": (
        "Move auth middleware from JWT to cookie sessions",
        ["auth", "middleware"],
        ["src/middleware/auth.ts", "src/lib/session.ts"],
        "Replaced JWT bearer tokens with server-side sessions in an httpOnly cookie. Tokens could not be revoked on "
        "logout. Rejected a token denylist: it needs the same lookup. The CSRF token must rotate on login, and "
        "SameSite is Lax because the OAuth callback is a cross-site redirect.",
    ),
    "webhooks": (
        "Retry Stripe webhooks with an idempotency key",
        ["billing", "stripe"],
        ["src/billing/webhooks.ts"],
        "Stripe delivers events more than once, and customers were charged twice. We store the event id before "
        "handling a payment. Rejected an in-memory set because it is lost on deploy. Signature verification needs the"
        " raw request body.",
    ),
    "cursors": (
        "Paginate the orders API with cursors",
        ["api", "orders"],
        ["src/api/orders.ts"],
        "Offset pagination skipped rows when new orders arrived and was slow on deep pages. The cursor encodes "
        "created_at and id. Clients can no longer jump to a page number.",
    ),
    "cache": (
        "Cache product pages in Redis",
        ["cache", "performance"],
        ["src/catalog/cache.ts"],
        "Product pages made eleven database queries. They are cached for five minutes and invalidated when the price "
        "or stock changes. Rejected the CDN since prices differ by user. Watch for a stampede when a popular key "
        "expires.",
    ),
    "utc": (
        "Store timestamps in UTC",
        ["database"],
        ["migrations/0042_utc.sql", "src/lib/time.ts"],
        "Reports were an hour off after daylight saving time. All columns are now timestamptz and the timezone is "
        "applied on display. The migration locks the table, so run it at night.",
    ),
    "email": (
        "Send email through a background queue",
        ["email", "jobs"],
        ["src/jobs/email.ts"],
        "Signup timed out when the SMTP server was slow. Messages go to a BullMQ worker with exponential backoff. "
        "Rejected fire-and-forget promises, which hide failures.",
    ),
    "uploads": (
        "Upload images straight to S3 with presigned URLs",
        ["uploads"],
        ["src/uploads/presign.ts"],
        "Large files filled the server's memory. The browser now uploads to the bucket, and a lambda makes "
        "thumbnails. The bucket needs a CORS rule for each origin.",
    ),
    "docker": (
        "Pin Node 20 in the Docker image",
        ["ci", "docker"],
        ["Dockerfile", ".github/workflows/ci.yml"],
        "The build broke when the latest tag moved. Alpine was rejected because sharp needs glibc. Update the version"
        " in both places.",
    ),
    "rate-limit": (
        "Rate limit login attempts by account",
        ["security"],
        ["src/middleware/rateLimit.ts"],
        "A sliding window allows five failed passwords a minute. Limiting by IP address locked out whole offices "
        "behind one proxy.",
    ),
    "search": (
        "Use Postgres full-text search instead of Elasticsearch",
        ["search"],
        ["src/catalog/search.ts"],
        "One less service to run, and the catalog has only 40,000 products. A GIN index keeps it fast. No typo "
        "tolerance yet; trigram similarity could add it.",
    ),
}
RELATED_PROMPTS = [
    ("sessions", "switch the auth middleware back to JWT"),
    ("sessions", "Users get logged out at random, can you look at how the session cookie is set?"),
    ("sessions", "why don't we use JWT?"),
    ("sessions", "fix the CSRF token bug"),
    ("sessions", "auth"),
    ("webhooks", "handle the refund webhook from Stripe"),
    ("webhooks", "Could you please add some logging to the webhooks?"),
    ("cursors", "add pagination to the customers API"),
    ("cache", "can we drop redis?"),
    ("email", "send a welcome email after signup"),
    ("uploads", "image uploads fail with a CORS error on staging"),
    ("docker", "make the docker image smaller, maybe alpine"),
    ("search", "should we move search to elasticsearch?"),
]
UNRELATED_PROMPTS = [
    "yes",
    "go on",
    "ok thanks",
    "looks good, commit it",
    "run the tests",
    "try again",
    "no, use the other one",
    "write a haiku about autumn",
    "add a dark mode toggle to the settings page",
    "fix the typo in the README",
    "rename the Button component and update its stories",
    "explain how Python decorators work",
    "center the logo in the header",
    "set up eslint and prettier",
    "that failed, please look at the error and fix it",
    "generate a sitemap for the blog",
    "can you summarize this file for me?",
]


def find_strong_matches(journal, *prompts):
    """Map each prompt to the slugs of its strong matches, which the prompt hook would inject."""
    with open_index(find_project(str(journal.root))) as index:
        return {
            text: [index.get_entry(result.doc_id).slug for result in find_relevant_entries(index, text)]
            for text in prompts
        }


@pytest.mark.parametrize(
    ("entry_body", "query_text"),
    [
        ("refreshToken", "refreshing tokens"),
        ("refreshing tokens", "refresh_token"),
        ("refresh_token", "refreshToken"),
        ("OpenSSL", "openssl"),
        ("The café's résumés", "CAFE"),
        ("We retried the migrations", "retry migration"),
        ("Обновление токенов", "токен"),
        ("使用分布式锁避免冲突", "锁"),
        ("認証トークンを更新する", "トークン"),
        ("인증 토큰을 갱신한다", "토큰"),
        ("authentication", "auth"),
    ],
)
def test_bm25_matches_other_forms_of_term(journal, entry_body, query_text):
    journal.add_entry("20260101-expected", entry_body)
    journal.add_entry("20260102-other")

    assert get_recall_slugs(journal, query_text) == ["expected"]


def test_bm25_matches_prefix_only_without_exact_match(journal):
    journal.add_entry("20260101-exact", "The auth layer.")
    journal.add_entry("20260102-longer", "The author's name.")

    assert get_recall_slugs(journal, "auth") == ["exact"]


def test_bm25_prefix_score_sums_all_matching_terms(journal):
    journal.add_entry("20260101-both", "Ask the author.", task="Authentication via sessions")
    journal.add_entry("20260102-task", "Ask the editor.", task="Authentication via sessions")
    journal.add_entry("20260103-body", "Ask the author.", task="Center the logo")

    scores = {result["id"][9:]: result["components"]["keywords"] for result in get_recall_results(journal, "auth")}

    assert scores["both"] > scores["task"] > scores["body"]


def test_bm25_prefix_ignores_internal_index_keys(journal):
    journal.add_entry("20260101-entry", status="done", files=["a.py"])

    assert get_recall_slugs(journal, "stat", "dir") == []


def test_bm25_weights_task_above_body(journal):
    journal.add_entry("20260101-in-task", "Slow pages.", task="Shard the queue")
    journal.add_entry("20260102-in-body", "Slow queue.", task="Shard the pages")

    assert get_recall_slugs(journal, "queue") == ["in-task", "in-body"]


def test_bm25_weights_rare_term_above_frequent_and_common_terms(journal):
    journal.add_entry("20260101-rare", "deadlock")
    journal.add_entry("20260102-generic", "fix")
    for day in range(3, 7):
        journal.add_entry(f"2026010{day}-common", "server")

    assert get_recall_slugs(journal, "fix server deadlock")[0] == "rare"


@pytest.mark.parametrize("entry_count", [1, 3, 10])
def test_match_is_strong_only_for_related_prompts(journal, entry_count):
    slugs = list(SAMPLE_ENTRIES)[:entry_count]
    for slug in slugs:
        task, tags, files, body = SAMPLE_ENTRIES[slug]
        journal.add_entry(f"20260101-{slug}", body, task=task, tags=tags, files=files)
    expected = {text: [slug] for slug, text in RELATED_PROMPTS if slug in slugs} | {
        text: [] for text in UNRELATED_PROMPTS
    }

    strong_matches = find_strong_matches(journal, *expected)

    assert {text: matched_slugs[:1] for text, matched_slugs in strong_matches.items()} == expected


def test_match_stays_weak_when_another_match_is_strong(journal):
    for slug, (task, tags, files, body) in SAMPLE_ENTRIES.items():
        journal.add_entry(f"20260101-{slug}", body, task=task, tags=tags, files=files)
    prompt = "the Stripe webhook is slow"

    assert len(journal.run_whydone("recall", prompt, "--json").ids) > 1
    assert find_strong_matches(journal, prompt) == {prompt: ["webhooks"]}


@pytest.mark.parametrize(
    ("task", "body", "related_prompt", "unrelated_prompts"),
    [
        (
            "Перевести авторизацию на сессии в куках",
            "Токены нельзя отозвать при выходе. Нужно проверить тесты.",
            "почему сессия не продлевается после авторизации?",
            ["да, продолжай", "нужно проверить тесты", "добавь тёмную тему"],
        ),
        (
            "用分布式锁避免重复扣款",
            "我们的支付回调会重复到达，这个问题需要用锁来解决。",
            "为什么用户被重复扣款了",
            ["好的，继续", "我们需要一个深色的主题", "修复这个问题"],
        ),
        (
            "認証トークンの更新をサーバーで行う",
            "ブラウザに保存していると盗まれるので、変更しました。",
            "トークンの更新が失敗します",
            ["はい、続けてください", "ロゴの色を変更してください"],
        ),
    ],
)
def test_match_is_strong_only_for_related_non_english_prompt(journal, task, body, related_prompt, unrelated_prompts):
    journal.add_entry("20260101-entry", body, task=task)

    assert find_strong_matches(journal, related_prompt, *unrelated_prompts) == {related_prompt: ["entry"]} | {
        text: [] for text in unrelated_prompts
    }
