"""Times as people and agents write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from researchpack.github.types import timestamp
from researchpack.text.dates import parse_period

_AGO = re.compile(r"(\d{1,4}) ?(h|d|w)(?:ours?|ays?|eeks?)?(?: ago)?", re.IGNORECASE)
_HOURS = {"h": 1, "d": 24, "w": 168}
# A period has whole days. It would lose a time of day or a range's end, and take 30m for months.
_NOT_ONE_DAY = re.compile(r":|\.\.|[–—<]| (-|to|and|through) |before|until|\d{4}\D+\d{4}|\d ?m\b")
_ADVICE = "write the year first, as in 2026-01-31 or 2026-01-31T09:00Z, or an age: 7d"


def parse_time(typed: str) -> str:
    """A time without a zone is UTC. 01/02/2026 is refused, because it has two meanings."""
    text = typed.strip(" \t\r\n\ufeff\"'")
    if text.lower() == "today":
        text = datetime.now(UTC).date().isoformat()
    if ago := _AGO.fullmatch(text):
        return timestamp(datetime.now(UTC) - timedelta(hours=int(ago[1]) * _HOURS[ago[2].lower()]))
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
        return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC))
    with suppress(ValueError):
        period = None if _NOT_ONE_DAY.search(text.lower()) else parse_period(text)
        if period and period.since:
            return f"{period.since}T00:00:00Z"
    raise ValueError(_ADVICE)
