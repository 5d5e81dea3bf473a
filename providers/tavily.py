"""Tavily, with a key or in its keyless mode."""

from datetime import timedelta

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.provider import Provider, bearer, envelope, given, stated_wait
from researchpack.search.filters import PAGE_SIZE
from researchpack.search.types import Abilities, Query, Results
from researchpack.text.dates import Period

from .addresses import address

KEYLESS_CONCURRENCY = 10  # so that a batch finds the allowance spent before all of it is sent


class Tavily(Provider):
    needs = ("tavily_api_key",)
    keyless = ("search",)
    sources = ("web", "news")

    def policy(self, role: str) -> Policy:
        most = self.settings.concurrency_search
        keyed = self.settings.tavily_api_key
        return Policy(20, concurrency=most if keyed else min(most, KEYLESS_CONCURRENCY))

    def abilities(self, query: Query) -> Abilities:
        dates = "" if _is_one_day(query.filters.period) else "dates"
        return Abilities.of(f"recent {dates} site", most_results=20, operators=False)

    async def search(self, query: Query) -> Results:
        filters, period = query.filters, query.filters.period
        body = {
            "query": query.text,
            "max_results": filters.count or PAGE_SIZE,
            "topic": "news" if filters.source == "news" else None,
            "include_domains": [site.partition("/")[0] for site in filters.sites],
            "exclude_domains": [site for site in filters.not_sites if "/" not in site],
        }
        if period and period.recent:
            body["time_range"] = period.covering()
        elif period:
            margin = timedelta(days=_is_one_day(period))
            body["start_date"] = period.since and str(period.since)
            body["end_date"] = period.until and str(period.until + margin)
        key = bearer(self.settings.tavily_api_key)
        response = await self.request(
            "POST",
            address(self.settings.tavily_base_url, "/search"),
            json=given(body),
            headers=key or {"X-Tavily-Access-Mode": "keyless"},
        )
        self.charge(1 if key else 0)
        return Results.of(response.json()["results"], "url", "content", "published_date")

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.is_success:
            return None
        if not self.settings.tavily_api_key:
            problem, wait = envelope(response).get("error"), stated_wait(response)
            is_refusal = response.is_client_error and response.status_code not in (400, 422)
            if is_refusal and isinstance(problem, dict) and problem.get("code"):
                spent = "its keyless allowance is used up; set TAVILY_API_KEY or another search key"
                return errors.OutOfCredit(spent, retry_after=wait)
            if response.status_code == 429:
                return errors.Throttled("rate limited; TAVILY_API_KEY raises it", retry_after=wait)
            if response.status_code in (401, 403):
                return errors.BadKey("it refuses keyless use from here; set TAVILY_API_KEY")
        if response.status_code in (403, 432, 433):
            return errors.OutOfCredit(f"out of credit for this plan (HTTP {response.status_code})")
        return super().error(response)


def _is_one_day(period: Period | None) -> bool:
    """It refuses a range whose ends are equal."""
    return bool(period and not period.recent and period.since and period.since == period.until)
