"""Tavily, with a key or in its keyless mode."""

from contextlib import suppress

import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.provider import Provider, bearer, given
from researchpack.search.filters import PAGE_SIZE
from researchpack.search.types import Abilities, Query, Results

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
        return Abilities.of("recent dates site", most_results=20, operators=False)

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
            body["start_date"] = period.since and str(period.since)
            body["end_date"] = period.until and str(period.until)
        key = bearer(self.settings.tavily_api_key)
        response = await self.request(
            "POST",
            f"{self.settings.tavily_base_url}/search",
            json=given(body),
            headers=key or {"X-Tavily-Access-Mode": "keyless"},
        )
        self.charge(1 if key else 0)
        return Results.of(response.json()["results"], "url", "content", "published_date")

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.is_success:
            return None
        if not self.settings.tavily_api_key:
            with suppress(ValueError, LookupError, TypeError):
                wait = float(response.json()["error"]["retry_after_seconds"] or 0)
                spent = "its keyless allowance is used up; set TAVILY_API_KEY or another search key"
                return errors.OutOfCredit(spent, retry_after=wait)
            if response.status_code in (401, 403):
                return errors.BadKey("it refuses keyless use from here; set TAVILY_API_KEY")
        if response.status_code in (403, 432, 433):
            return errors.OutOfCredit(f"out of credit for this plan (HTTP {response.status_code})")
        return super().error(response)
