"""A range of years, for papers and patents."""

import re
from contextlib import suppress
from dataclasses import dataclass

from researchpack.text.dates import Period, parse_period

_RANGE = re.compile(
    r"([12]\d{3})?\s*(?:(-|–|—|\.\.|to|:)\s*([12]\d{3})?)?", re.ASCII | re.IGNORECASE
)


@dataclass(frozen=True)
class Years:
    """Both ends count, and either may be open."""

    first: int | None = None
    last: int | None = None

    @classmethod
    def parse(cls, typed: str | None) -> "Years":
        if not typed:
            return cls()
        found = _RANGE.fullmatch(" ".join(typed.split()))
        if not found or not (found[1] or found[3]):
            return cls(*_in_words(typed))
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


def _in_words(typed: str) -> tuple[int | None, int | None]:
    """Whole years as `time_range` takes them: "since 2020", "2020+", "last 5 years"."""
    with suppress(ValueError):
        period = parse_period(typed) or Period()
        since, until = period.since, period.until
        starts_whole = not since or (since.month, since.day) == (1, 1) or "year" in typed.lower()
        if starts_whole and (not until or (until.month, until.day) == (12, 31)):
            return since.year if since else None, until.year if until else None
    raise ValueError("give a year or a range: 2020, 2018-2022, 2020- or -2019")


def year_of(date: object) -> int | None:
    """Of a year, or of a date that starts with one."""
    start = str(date)[:4]
    return int(start) if re.fullmatch("[0-9]{4}", start) else None
