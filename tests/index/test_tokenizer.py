import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whydone.index.tokenizer import tokenize_text


def test_tokenizer_returns_ordered_stems_without_stop_words_or_single_letters():
    assert tokenize_text("Why is the cache of a session expiring? (x, y)") == ["cach", "session", "expir"]


@pytest.mark.parametrize("identifier", ["refreshToken", "refresh_token", "REFRESH_TOKEN", "RefreshTokens"])
def test_tokenizer_returns_parts_and_compound_for_identifier(identifier):
    assert tokenize_text(identifier) == [*tokenize_text("refreshing tokens"), "refreshtoken"]


@pytest.mark.parametrize(
    ("word", "expected_words"),
    [("parseHTTPHeader", "parse http header"), ("OpenSSL", "open ssl openssl"), ("URLs", "url"), ("IPv6", "ipv6")],
)
def test_tokenizer_does_not_split_acronyms(word, expected_words):
    assert set(tokenize_text(expected_words)) <= set(tokenize_text(word))


@pytest.mark.parametrize(
    ("text", "variant"),
    [
        ("Café", "CAFE"),
        ("résumé", unicodedata.normalize("NFD", "résumé")),
        ("Straße", "strasse"),
        ("C++17", "cpp 17"),
        ("c#, F#", "csharp fsharp"),
        ("main.c#L10 abc++", "main l10 abc"),
        ("Łódź", "lodz"),
        ("ＪＷＴ", "jwt"),
        ("ﬁle", "file"),
        ("cache—session’s", "cache - session's"),
        ("pass\u00adword", "password"),
        ("Ёлка", "елки"),
        ("новый", unicodedata.normalize("NFD", "новый")),
        ("новый токен", "новых токенов"),
        ("почему это для миграции", "миграция"),
        ("ｷｬｯｼｭ", "キャッシュ"),
        ("토큰", unicodedata.normalize("NFD", "토큰")),
    ],
)
def test_tokenizer_normalizes_equivalent_text(text, variant):
    assert tokenize_text(text) == tokenize_text(variant) != []


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("令牌", "刷新令牌的逻辑"),
        ("锁", "使用分布式锁避免冲突"),
        ("redis", "使用Redis缓存"),
        ("トークン", "認証トークンを更新する"),
        ("토큰", "인증 토큰을 갱신한다"),
    ],
)
def test_tokenizer_finds_words_in_cjk_text(query, text):
    assert tokenize_text(query)
    assert set(tokenize_text(query)) <= set(tokenize_text(text))


def test_tokenizer_preserves_significant_combining_marks():
    assert tokenize_text("हिन्दी") == ["हिन्दी"]
    assert tokenize_text("バス") != tokenize_text("パス")


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text())
def test_tokenizer_returns_nonempty_terms_without_separators(text):
    for term in tokenize_text(text):
        assert term.split() == [term]
        assert ":" not in term
