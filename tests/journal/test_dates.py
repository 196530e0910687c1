from datetime import date, timedelta

import pytest

from whydone.errors import UsageError
from whydone.journal.dates import parse_date_argument


@pytest.mark.parametrize("text", ["2026-07-16", "2026/07/16", "2026/7/16", "16 Jul 2026", "July 16, 2026"])
def test_date_argument_accepts_unambiguous_formats(text):
    assert parse_date_argument(text) == "2026-07-16"


def test_date_argument_converts_relative_age():
    assert parse_date_argument("30d") == (date.today() - timedelta(30)).isoformat()
    assert parse_date_argument("999999y") == "0001-01-01"


@pytest.mark.parametrize(
    ("text", "expected_error"), [("03/04/2026", "ambiguous"), ("2026-02-30", "not a date"), ("", "not a")]
)
def test_date_argument_rejects_ambiguous_or_invalid_date(text, expected_error):
    with pytest.raises(UsageError, match=expected_error):
        parse_date_argument(text)
