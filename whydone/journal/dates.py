"""Parse and format dates and times."""

from datetime import UTC, date, datetime, timedelta

lazy from whydone.errors import UsageError

SECONDS_PER_DAY = 86400
_DATE_FORMATS = ("%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y")
_MAX_LOCAL_DAY_END_SECONDS = 36 * 3600  # after midnight UTC, a date ends in UTC-12
_DAYS_PER_UNIT = {"d": 1, "w": 7, "m": 30, "y": 365}


def get_current_date() -> str:
    return date.today().isoformat()


def get_current_time() -> str:
    return format_utc_time(datetime.now(UTC))


def format_utc_time(timestamp: datetime) -> str:
    """Format `timestamp` as a `created` value. A naive time is treated as UTC, so all machines sort it the same."""
    utc_time = timestamp.astimezone(UTC) if timestamp.tzinfo else timestamp
    return utc_time.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def normalize_iso_time(text: str) -> str:
    """Normalize the ISO 8601 time `text` to the format of `created`. Return "" if it is invalid."""
    try:
        return format_utc_time(datetime.fromisoformat(text))
    except ValueError, OverflowError:
        return ""


def parse_timestamp(text: str) -> float:
    """Return the Unix time of `text`: a `created` value, or a date, which is read as midnight UTC."""
    return (datetime.fromisoformat(text.removesuffix("Z")) - datetime(1970, 1, 1)).total_seconds()


def get_sort_key(iso_date: str, created: str) -> str:
    """Return a string that sorts entries chronologically: by `created`, because `iso_date` is in a local time zone.

    An entry without `created`, or one that was written after `iso_date` had ended everywhere, sorts by `iso_date`.
    """
    if created and parse_timestamp(created) - parse_timestamp(iso_date) < _MAX_LOCAL_DAY_END_SECONDS:
        return created
    return f"{iso_date}U{created}" if created else iso_date  # U sorts after the T of that day's times


def get_first_future_date() -> str:
    """Return the first date that has not begun in any time zone."""
    return (datetime.now(UTC) + timedelta(days=1, hours=14)).date().isoformat()


def parse_date(text: str) -> str:
    """Normalize `text` to YYYY-MM-DD. Return "" if it is invalid or ambiguous."""
    if not text:
        return ""
    try:
        return datetime.fromisoformat(text.strip()).date().isoformat()
    except ValueError:
        pass
    for date_format in _DATE_FORMATS:
        try:
            return datetime.strptime(text.replace(",", "").strip(), date_format).date().isoformat()
        except ValueError:
            continue
    return ""


def parse_date_argument(text: str) -> str:
    """Parse a `--since` or `--before` value, a date or an age such as `30d`, to YYYY-MM-DD."""
    digits, unit = text[:-1], text[-1:].lower()
    if digits.isdecimal() and len(digits) < 7 and unit in _DAYS_PER_UNIT:
        day_count = min(int(digits) * _DAYS_PER_UNIT[unit], date.today().toordinal() - 1)
        return (date.today() - timedelta(day_count)).isoformat()
    if iso_date := parse_date(text):
        return iso_date
    components = text.replace(".", "/").replace("-", "/").split("/")
    is_ambiguous = len(components) == 3 and all(map(str.isdecimal, components)) and len(components[0]) < 3
    cause = "is ambiguous: the day or the month may come first" if is_ambiguous else "is not a date"
    raise UsageError(f"{text!r} {cause}.", hint="Write it as 2026-07-16, 16 Jul 2026 or 30d.")


def count_days_since(iso_date: str) -> int:
    return (date.today() - date.fromisoformat(iso_date)).days
