"""Brave Search."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from html import unescape
from typing import Any

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy, Rate
from researchpack.net.http import retry_after
from researchpack.provider import Provider, given, reveal
from researchpack.search.filters import PAGE_SIZE
from researchpack.search.types import Abilities, Hit, Image, Query, Results
from researchpack.text.dates import Period

from .addresses import address

LAST_PAGE = 10

# It refuses any code but its own.
_COUNTRIES = (  # noqa: SIM905
    "ar at au be br ca ch cl cn de dk es fi fr gb hk id in it jp kr mx my nl no nz ph pl pt ru sa "
    "se tr tw us za"
).split()
_STANDARD_LANGUAGES = (  # noqa: SIM905
    "ar bg bn ca cs da de en en-gb es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb "
    "nl pa pl pt-br ro ru sk sl sr sv ta te th tr uk vi zh-hant"
).split()
_LANGUAGES = {
    **{code: code for code in _STANDARD_LANGUAGES},
    **dict.fromkeys(("zh-tw", "zh-hk"), "zh-hant"),
    "ja": "jp",
    "no": "nb",
    "pt": "pt-pt",
    "zh": "zh-hans",
}


class Brave(Provider):
    needs = ("brave_api_key",)
    sources = ("web", "news", "images")
    _balance: int | None = None

    def policy(self, role: str) -> Policy:
        return Policy(patience=2, concurrency=self.settings.concurrency_search, rate=Rate(50, 1))

    def abilities(self, query: Query) -> Abilities:
        language = "language" if _language(query.filters.language) else ""
        always = f"site {language} {'region' if query.filters.region in _COUNTRIES else ''}"
        if query.filters.source == "images":
            return Abilities.of(always, most_results=200)
        paging = "page" if query.filters.page <= LAST_PAGE else ""
        most = 50 if query.filters.source == "news" else 20
        return Abilities.of(f"{always} recent dates {paging}", most_results=most)

    async def credits_left(self) -> int | None:
        """As of its last reply, since asking costs a request."""
        return self._balance

    async def search(self, query: Query) -> Results:
        filters = query.filters
        options = {
            "q": query.with_sites,
            "count": filters.count or PAGE_SIZE,
            "offset": filters.page - 1,
            "country": filters.region in _COUNTRIES and str(filters.region).upper(),
            "search_lang": _language(filters.language),
            "freshness": filters.period
            and filters.source != "images"
            and _freshness(filters.period),
            "text_decorations": filters.source == "web" and "false",
        }
        response = await self.request(
            "GET",
            address(self.settings.brave_base_url, f"/res/v1/{filters.source}/search"),
            params=given(options),
            headers={
                "X-Subscription-Token": reveal(self.settings.brave_api_key),
                "Accept": "application/json",
            },
        )
        reply = response.json()
        if filters.source == "web" and ("web" in reply or reply["type"] == "search"):
            reply = {"results": []} | (reply.get("web") or {})  # it is left out when empty
        self.charge()
        self._balance = _left_this_month(response)
        return Results(tuple(_hit(item, filters.source) for item in reply["results"]))

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.is_success:
            return None
        code = ""
        with suppress(ValueError, LookupError, TypeError):
            code = response.json()["error"]["code"]
        if code == "SUBSCRIPTION_TOKEN_INVALID":
            return errors.BadKey(f"key refused (HTTP {response.status_code})")
        if response.status_code != 429:
            return super().error(response)
        if code == "QUOTA_LIMITED" or _left_this_month(response) == 0:
            return errors.OutOfCredit("out of credit for this month")
        wait = retry_after(response.headers) or next(iter(_pair(response, "reset")), 1)
        return errors.Throttled("rate limited (HTTP 429)", retry_after=wait)


def _pair(response: httpx2.Response, name: str) -> list[int]:
    """A rate-limit header's two values: for the second, then for the month."""
    return [int(n) for n in re.findall(r"\d+", response.headers.get(f"x-ratelimit-{name}", ""))]


def _left_this_month(response: httpx2.Response) -> int | None:
    limited = any(_pair(response, "limit")[1:])  # a monthly limit of 0 is none
    return next(iter(_pair(response, "remaining")[1:]), None) if limited else None


def _language(code: str | None) -> str | None:
    return code and (_LANGUAGES.get(code) or _LANGUAGES.get(code[:2]))


def _freshness(period: Period) -> str:
    if period.recent and (recent := period.covering()):
        return f"p{recent[0]}"
    return f"{period.since or date(1970, 1, 1)}to{period.until or datetime.now(UTC).date()}"


def _hit(item: dict[str, Any], source: str) -> Hit:
    image = None
    if source == "images":
        picture, thumbnail = item.get("properties") or {}, item.get("thumbnail") or {}
        size = picture.get("width"), picture.get("height")
        image = Image.of(picture.get("url") or "", thumbnail.get("src"), *size)
    hit = Hit.of(item, "url", "description", "page_age", image)
    return replace(hit, title=unescape(hit.title), snippet=unescape(hit.snippet))
