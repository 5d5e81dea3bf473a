from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from researchpack.text.dates import Period, Years, moment, parse_period, parse_time

NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)
SPELLINGS = {
    "None": ["any", "All time"],
    "the past hour": ["hour", "1h", "past hour", "qdr:h", "60 minutes"],
    "the past day": ["day", "d", "24h", "today", "last 24 hours", "pd"],
    "the past week": [
        "week",
        " Past  Week ",
        "7d",
        "w",
        "in the last 7 days",
        "past_week",
        "d7",
        "since last week",
        "a week",
    ],
    "the past month": ["month", "m", "30 days", "1mo", "last month"],
    "the past year": ["YEAR", "1y", "12 months", "py"],
    "2026-06-14 onward": ["3 days", "3d", "since 3 days ago", "3 days ago..", "after 2026-06-13"],
    "2026-01-01 onward": [
        "this year",
        "2026-",
        "2026+",
        "2026 onward",
        "since 2026",
        "from Jan 2026",
        "after:2025",
        ">=2026-01-01",
    ],
    "up to 2024-12-31": ["before 2025", "until 2024", "..2024-12", "<2025"],
    "2024-01-01 to 2025-12-31": ["2024-2025", "2024..2025", "2024 to 2025", "2024–2025"],
    "2024-02-01 to 2024-02-29": ["2024-02", "February 2024", "in feb 2024", "2024/2", "02/2024"],
    "2026-06-16 to 2026-06-16": ["yesterday", "2026-06-16", "2026-06-16T10:00:00Z"],
    "2025-01-15 to 2025-03-20": [
        "2025-01-15..2025-03-20",
        "20250115..20250320",
        "2025-01-15to2025-03-20",
        "2025/1/15 - 2025/3/20",
        "from Jan 15, 2025 to 20th March 2025",
        "between 15.01.2025 and 3/20/2025",
        "since 2025-01-15 until 2025-03-20",
        "after:2025-01-14 before:2025-03-21",
        "2025-01-15/2025-03-20",
        "2025-01-15, 2025-03-20",
        "20250115-20250320",
    ],
}


@pytest.mark.parametrize("meaning", SPELLINGS)
def test_spellings_of_a_period(meaning):
    read = {typed: str(parse_period(typed, NOW)) for typed in SPELLINGS[meaning]}
    assert read == dict.fromkeys(read, meaning)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/04/2025", "could be 2025-03-04 or 2025-04-03"),
        ("March", "four-digit year"),
        ("1/2/25", "four-digit year"),
        ("2025-02-30", "not a date"),
        ("2025-13-01", "not a date"),
        ("2025..2024", "before it starts"),
        ("2025/01/15-2025/03/20", "two dates"),
        ("1-15 March 2025", "not one date"),
        ("whenever", "try week"),
        ("9999 years", "calendar"),
        ("until 9999", "calendar"),
    ],
)
def test_an_unclear_period_names_its_cause(typed, cause):
    with pytest.raises(ValueError, match=cause):
        parse_period(typed, NOW)


@given(st.dates(date(1950, 1, 1), date(2100, 1, 1)), st.integers(0, 4000))
def test_a_printed_period_reads_back(since, days):
    period = Period(since, since + timedelta(days))
    assert parse_period(str(period), NOW) == period


@given(st.text("0123456789-/.: dwmyagostinceT+", max_size=30) | st.text(max_size=100))
def test_odd_text_is_a_period_or_a_value_error(text):
    with suppress(ValueError):
        assert isinstance(parse_period(text, NOW), Period | None)
    assert (found := moment(text, NOW)) is None or found.tzinfo


@pytest.mark.parametrize(
    ("worded", "day"),
    [
        ("3 days ago", "2026-06-14"),
        ("an hour ago", "2026-06-17"),
        ("45 mins ago", "2026-06-17"),
        ("5m ago", "2026-06-17"),
        ("Mar 3, 2026", "2026-03-03"),
        ("2026-03-04T08:00:00.000Z", "2026-03-04"),
        ("Tue, 03 Mar 2026 17:00:00 GMT", "2026-03-03"),
        ("vor 3 Tagen", None),
        ("03/04/2026", None),
        (None, None),
    ],
)
def test_dates_as_engines_word_them(worded, day):
    found = moment(worded, NOW)
    assert (found and str(found.date())) == day


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("２０２５", "2025"),
        ("2025年3月", "2025-03"),
        ("2025년 3월 4일", "2025-03-04"),
        ("past three months", "3 months"),
        ("2020 - present", "since 2020"),
    ],
)
def test_other_scripts_and_words(typed, clean):
    assert parse_period(typed) == parse_period(clean)


def test_results_are_ordered_by_the_moment_that_they_mean():
    now = datetime(2026, 5, 3, tzinfo=UTC)
    in_order = [
        "2026年5月1日",
        "2026-05-02T08:00:00+09:00",
        "2026-05-01T20:00:00-08:00",
        "just now",
    ]
    assert all(moment(a, now) < moment(b, now) for a, b in pairwise(in_order))
    assert moment("0 minutes ago", now) == now


@pytest.mark.parametrize("age", ["3m", "3 M", "2y", "three weeks", "last 6 months", "7d ago"])
def test_an_age_means_the_same_to_every_tool(age):
    since = parse_period(age).since
    assert parse_time(age).date() == since
    assert Years.parse(age) == Years(since.year)
