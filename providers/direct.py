"""Fetches a page from its own site."""

import re
from functools import partial

import httpx2

from researchpack.flow.errors import Final, TooLarge
from researchpack.flow.limits import Policy
from researchpack.net.http import forbids_storing, is_challenge, retry_after
from researchpack.net.slots import PER_HOST
from researchpack.provider import Provider
from researchpack.read.documents import screen
from researchpack.read.links import absolute
from researchpack.read.types import Fetched
from researchpack.text.decoding import decode
from researchpack.text.urls import page_name, without_password

# HTML ties with Markdown, since doi.org answers any other preference with a metadata record.
MARKDOWN_FIRST = "text/markdown, text/html, */*;q=0.8"
AS_A_BROWSER = "text/html, */*;q=0.8"
LONGEST_STUB = 200_000  # bytes, of which most may be script
MOST_STUB_TAGS = 500
MOST_STUBS = 3  # in a row
MAY_LEAVE = re.compile(rb"refresh|>\s*(?:\w+\.)?location", re.IGNORECASE)


class Direct(Provider):
    def policy(self, role: str) -> Policy:
        concurrency = self.settings.concurrency_scraper
        return Policy(30, patience=5, concurrency=concurrency, per_key=PER_HOST, rests=False)

    async def read(self, url: str) -> Fetched:
        response = await self._get(url)
        for _ in range(MOST_STUBS):
            if not (target := _refresh_target(response)):
                break
            response = await self._get(target)
        headers = response.headers
        return Fetched(
            without_password(str(response.url)),
            response.content,
            headers.get("content-type", ""),
            response.status_code,
            challenged=is_challenge(headers),
            retry_after=retry_after(headers),
            no_store=forbids_storing(headers),
        )

    async def _get(self, url: str) -> httpx2.Response:
        fetch = partial(self.context.clients.fetch, screen=screen)
        try:
            response = await fetch(url, {"Accept": MARKDOWN_FIRST})
            if response.status_code in (404, 406):  # some sites say so of the Markdown alone
                return await fetch(url, {"Accept": AS_A_BROWSER})
        except TooLarge as error:
            raise Final(str(error)) from None  # paid readers would bill for the same refusal
        return response


def _refresh_target(response: httpx2.Response) -> str | None:
    """Where a stub sends its visitors, as for a moved page or on the way from a DOI."""
    body, is_html = response.content, "html" in response.headers.get("content-type", "")
    if response.status_code != 200 or not is_html or len(body) > LONGEST_STUB:
        return None
    refresh = response.headers.get("refresh", "")
    if body.count(b"<") > MOST_STUB_TAGS or not (refresh or MAY_LEAVE.search(body)):
        return None
    from researchpack.read.signs import stub_target

    html = decode(body, response.headers["content-type"])
    target = absolute(stub_target(html, refresh) or "", url := str(response.url))
    is_web = target.lower().startswith(("http://", "https://"))
    return target if is_web and page_name(target) != page_name(url) else None
