"""Exa, which searches by meaning."""

from researchpack.flow.limits import Policy
from researchpack.provider import Provider, given, reveal
from researchpack.search.filters import PAGE_SIZE
from researchpack.search.types import Abilities, Query, Results

from .addresses import address

SNIPPET_CHARS = 500


class Exa(Provider):
    needs = ("exa_api_key",)
    sources = ("web", "news")

    def policy(self, role: str) -> Policy:
        return Policy(20, concurrency=self.settings.concurrency_search)

    def abilities(self, query: Query) -> Abilities:
        return Abilities.of("recent dates site", most_results=100, operators=False)

    async def search(self, query: Query) -> Results:
        filters, period = query.filters, query.filters.period
        excluded = [site for site in filters.not_sites if "/" not in site]
        body = {
            "query": query.text,
            "numResults": filters.count or PAGE_SIZE,
            "category": filters.source == "news" and "news",
            "includeDomains": [site.partition("/")[0] for site in filters.sites],
            "excludeDomains": not filters.sites and excluded,  # it takes one list or the other
            "startPublishedDate": period and period.since and f"{period.since}T00:00:00.000Z",
            "endPublishedDate": period and period.until and f"{period.until}T23:59:59.999Z",
            "contents": {"text": {"maxCharacters": SNIPPET_CHARS}},  # else there is no snippet
        }
        response = await self.request(
            "POST",
            address(self.settings.exa_base_url, "/search"),
            json=given(body),
            headers={"x-api-key": reveal(self.settings.exa_api_key)},
        )
        self.charge()
        return Results.of(response.json()["results"], "url", "text", "publishedDate")
