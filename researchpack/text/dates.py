"""Times, periods and years as people type them, and dates as search engines word them."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

LONGEST_DATE = 80  # characters

_RECENT = {"hour": 1, "day": 24, "week": 7 * 24, "month": 31 * 24, "year": 365 * 24}  # in hours
_HOURS = {"second": 1 / 3600, "minute": 1 / 60, **_RECENT}
_ALIASES = {"today": "day", "30 days": "month", "30d": "month", "12 months": "year"}
_COUNTS = {
    word: str(count)
    for count, word in enumerate("two three four five six seven eight nine ten".split(), 2)  # noqa: SIM905
}
_ALWAYS = ("any", "all", "anytime", "any time", "all time", "none")
_UNIT = r"(?P<unit>sec|min|h|d|w|m|y)(?:onds?|utes?|ours?|ays?|eeks?|onths?|ears?|[rko]?s?)"
_SPAN = re.compile(rf"(?:(?P<count>\d{{1,4}}) ?|an? |one )?{_UNIT}")
_LEAD_IN = re.compile(r"^(?:(?:in|within|the|past|last|from|between|during) |qdr:|p(?=[dwmy]$))+")
_BETWEEN = re.compile(r" ?(?:\.{2,3}|[–—]) ?| (?:-|to|and|until|through) |(?<=\d)to(?=\d)")
_STANDARD = r"\d{4}(?:-\d\d(?:-\d\d)?|\d{4})?"
_PAIR = re.compile(rf"({_STANDARD})[-/:,; ]+({_STANDARD})")
_BOUND = re.compile(r"(since|from|after|before|until|to|[<>]=?):? ?(.+)")
_BOUNDS = re.compile(r"((?:since|after|>).+?) (?:and )?((?:before|until|to|<).+)")
_YEARS = re.compile(
    r"([12]\d{3})?\s*(?:(-|–|—|\.\.|to|:)\s*([12]\d{3})?)?", re.ASCII | re.IGNORECASE
)
# A period has whole days. It would lose a time of day or a range's end.
_NOT_ONE_DAY = re.compile(r":|\.\.|[–—<]| (-|to|and|through) |before|until|\d{4}\D+\d{4}")
_EXAMPLES = "try week, 3 months, 2025, since 2025-03-01 or 2025-01-15..2025-02-20"


@dataclass(frozen=True)
class Period:
    """Whole days, both ends included."""

    since: date | None = None
    until: date | None = None
    recent: str | None = None  # hour, day, week, month or year, if it is the past one of those

    def __contains__(self, day: date) -> bool:
        return (self.since or date.min) <= day <= (self.until or date.max)

    def __str__(self) -> str:
        if self.recent:
            return f"the past {self.recent}"
        if self.since and self.until:
            return f"{self.since} to {self.until}"
        return f"{self.since} onward" if self.since else f"up to {self.until}"

    def covering(self) -> str | None:
        """The shortest of the past day, week, month and year that holds this period."""
        if self.recent:
            return "day" if self.recent == "hour" else self.recent
        hours = 24 * (datetime.now(UTC).date() - (self.since or date.min)).days
        return next((name for name, length in _RECENT.items() if hours + 24 <= length), None)


@dataclass(frozen=True)
class Years:
    """Both ends count, and either may be open."""

    first: int | None = None
    last: int | None = None

    @classmethod
    def parse(cls, typed: str | None) -> "Years":
        if not typed:
            return cls()
        found = _YEARS.fullmatch(" ".join(typed.split()))
        if not found or not (found[1] or found[3]):
            return cls(*_whole_years(typed))
        ends = found[1], found[3] if found[2] else found[1]
        first, last = (int(end) if end else None for end in ends)
        if first and last and first > last:
            raise ValueError(f"{first} is after {last}")
        return cls(first, last)

    def admits(self, year: int | None) -> bool:
        if not self:
            return True
        return year is not None and (self.first or 0) <= year <= (self.last or year)

    def __bool__(self) -> bool:
        return bool(self.first or self.last)

    @property
    def closed(self) -> tuple[int, int]:
        """For services that need both ends."""
        return self.first or 1000, self.last or 2999


ANY_YEAR = Years()


def parse_period(typed: str, now: datetime | None = None) -> Period | None:
    """None for "any time". What is unreadable or ambiguous raises `ValueError`, saying why."""
    now = now or datetime.now(UTC)
    text = _plain(typed)
    if text in _ALWAYS:
        return None
    if len(text) > LONGEST_DATE:
        raise ValueError(f"not a time range; {_EXAMPLES}")
    try:
        period = _period(
            re.sub(r"(?<=\d) ?[-+]$| onwards?$| ?(?:[-–]|to) ?(?:present|now)$", "..", text), now
        )
    except OverflowError:
        raise ValueError(f"reaches beyond the calendar; {_EXAMPLES}") from None
    if period.since and period.until and period.since > period.until:
        raise ValueError(f"it ends ({period.until}) before it starts ({period.since})")
    return period


def parse_time(typed: str) -> datetime:
    """One instant, in UTC unless a zone is given. 01/02/2026 is refused: it has two meanings."""
    text, now = _plain(typed.strip(" \t\r\n\ufeff\"'")), datetime.now(UTC)
    if text == "today":
        text = str(now.date())
    with suppress(ValueError, OverflowError):
        exact = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
        return exact.replace(tzinfo=exact.tzinfo or UTC).astimezone(UTC)
    with suppress(ValueError, OverflowError):
        if (hours := _hours(text.removesuffix(" ago"))) is not None:
            return now - timedelta(hours=hours)
        if not _NOT_ONE_DAY.search(text) and (period := parse_period(text)) and period.since:
            return datetime.combine(period.since, time.min, UTC)
    raise ValueError("write the year first, as in 2026-01-31 or 2026-01-31T09:00Z, or an age: 7d")


def moment(worded: str | None, now: datetime) -> datetime | None:
    """When a result dated "3 hours ago", "Mar 3, 2026" or in a standard form appeared."""
    text = (worded or "").strip().lower()[:LONGEST_DATE]
    if text in ("just now", "now", "today"):
        return now
    with suppress(ValueError):
        if (exact := datetime.fromisoformat(text.upper())).tzinfo:  # its offset decides the order
            return exact
    with suppress(ValueError, OverflowError):
        if text == "yesterday":
            return now - timedelta(days=1)
        span = re.sub(r"(?<=\d)m$", "min", text.removesuffix(" ago"))  # "3m" alone is months
        if text.endswith(" ago") and (hours := _hours(span)) is not None:
            return now - timedelta(hours=hours)
        return _ends(_plain(text))[0]
    return None


def year_of(dated: object) -> int | None:
    """Of a year, or of a date that starts with one."""
    start = str(dated)[:4]
    return int(start) if re.fullmatch("[0-9]{4}", start) else None


def _whole_years(typed: str) -> tuple[int | None, int | None]:
    """Whole years as `time_range` takes them: "since 2020", "2020+", "last 5 years", "3m"."""
    with suppress(ValueError):
        period = parse_period(typed) or Period()
        since, until = period.since, period.until
        is_age = "year" in typed.lower() or _age(_plain(typed))
        starts_whole = not since or (since.month, since.day) == (1, 1) or is_age
        if starts_whole and (not until or (until.month, until.day) == (12, 31)):
            return since.year if since else None, until.year if until else None
    raise ValueError("give a year or a range: 2020, 2018-2022, 2020- or -2019")


def _plain(typed: str) -> str:
    """In lower case and ASCII digits, with 2025年3月 as 2025/3 and "three weeks" as "3 weeks"."""
    text = unicodedata.normalize("NFKC", typed).lower().replace("_", " ")
    text = re.sub(r"[年년月월] ?(?=\d)", "/", text)
    words = re.sub(r"(?<=\d)[年년月월日일]\.?", "", text).split()
    return " ".join(_COUNTS.get(word, word) for word in words)


def _period(text: str, now: datetime) -> Period:
    today, day = now.date(), timedelta(days=1)
    starts = {
        "this week": today - today.weekday() * day,
        "this month": today.replace(day=1),
        "this year": today.replace(month=1, day=1),
    }
    if text in starts:
        return Period(starts[text])
    if bounds := _BOUNDS.fullmatch(text):
        return Period(_period(bounds[1], now).since, _period(bounds[2], now).until)
    if hours := _age(text):
        recent = next((name for name, length in _RECENT.items() if length == hours), None)
        return Period((now - timedelta(hours=hours)).date(), recent=recent)
    bare = _LEAD_IN.sub("", text)
    pair = _PAIR.fullmatch(bare)
    if len(ends := pair.groups() if pair else _BETWEEN.split(bare)) == 2 and any(ends):
        first, last = ends
        return Period(
            _days(first, now)[0] if first else None, _days(last, now)[1] if last else None
        )
    if not (bound := _BOUND.fullmatch(text)):
        return Period(*_days(bare, now))
    start, end = _days(bound[2], now)
    if bound[1] in ("after", ">"):
        return Period(end + day)
    if bound[1] in ("before", "<"):
        return Period(until=start - day)
    return Period(start) if bound[1] in ("since", "from", ">=") else Period(until=end)


def _age(text: str) -> float | None:
    """The hours in "3m", "past week" or "since 2 days ago"."""
    span = _LEAD_IN.sub("", text.removeprefix("since ")).removesuffix(" ago")
    span = re.sub(r"^([dwmy])(\d+)$", r"\2\1", span)  # d7, as Google wrote it
    return _hours(_ALIASES.get(span, span))


def _hours(span: str) -> float | None:
    if not (found := _SPAN.fullmatch(span)):
        return None
    names = ("month",) if found["unit"] == "m" else _HOURS
    unit = next(name for name in names if name.startswith(found["unit"]))
    return int(found["count"] or 1) * _HOURS[unit]


def _days(text: str, now: datetime) -> tuple[date, date]:
    """The first and last day of a typed year, month or day."""
    if text in ("now", "today"):
        return now.date(), now.date()
    if text.endswith(("ago", "yesterday")) and (then := moment(text, now)):
        return then.date(), then.date()
    if len(re.findall(r"(?<![+\d])(?:19|20)\d\d", text)) > 1 and not text.isdecimal():
        raise ValueError(f"'{text}' holds two dates; put .. between them")
    first, last = _ends(text)
    return first.date(), last.date()


def _ends(text: str) -> tuple[datetime, datetime]:
    from dateutil.parser import parse

    # What the text leaves out comes from the default, so two defaults show what it covers.
    year_first = re.match(r"\d{4}", text) is not None
    try:
        first = parse(text.upper(), default=datetime(1904, 1, 1), ignoretz=True)
        last = parse(
            text.upper(), default=datetime(1908, 12, 31), ignoretz=True, dayfirst=not year_first
        )
    except (ValueError, ArithmeticError):
        raise ValueError(f"'{text}' is not a date or a time range; {_EXAMPLES}") from None
    if first.year != last.year or str(first.year) not in text:
        raise ValueError(f"'{text}' is not one date with a four-digit year; {_EXAMPLES}")
    if not 1900 < first.year < 3000:
        raise ValueError(f"'{text}' is outside the calendar that search engines know")
    if first.month != last.month and (first.month, last.month, last.day) != (1, 12, 31):
        raise ValueError(f"'{text}' could be {first.date()} or {last.date()}; write one of those")
    return first.replace(tzinfo=UTC), last.replace(tzinfo=UTC)
