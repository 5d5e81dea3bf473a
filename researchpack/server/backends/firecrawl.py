"""Firecrawl's v2 `scrape`, `search` and `map`."""

import secrets
from contextlib import suppress
from typing import Any

import anyio
from starlette.requests import Request

from researchpack.crawl.types import Outcome
from researchpack.flow.errors import ProviderError, TimedOut
from researchpack.read.sections import anchor_in
from researchpack.read.types import Page, Reading
from researchpack.read.views import links_of
from researchpack.render.search import SearchReply
from researchpack.search.fusion import Ranked
from researchpack.server.backends.caller import CallersTools, search_notes
from researchpack.server.backends.firecrawl_requests import (
    FirecrawlMap,
    FirecrawlScrape,
    FirecrawlScrapeOptions,
    FirecrawlSearch,
    FirecrawlSource,
)
from researchpack.text.secrets import mask_secrets, mask_urls
from researchpack.tools.base import InvalidInput, Tool
from researchpack.tools.crawl_site import CrawlSite
from researchpack.tools.image_search import ImageSearch
from researchpack.tools.parameters import MOST_ITEMS
from researchpack.tools.raw_scrape_links import RawScrapeLinks
from researchpack.tools.raw_web_search import RawWebSearch

Json = dict[str, Any]


async def scrape(request: Request, tools: CallersTools) -> Json:
    asked = await FirecrawlScrape.read(request)
    (reading,) = await _read(tools, [asked.url], asked, asked.seconds)
    return {"success": True, "data": await _document(asked.url, reading, asked)}


async def search(request: Request, tools: CallersTools) -> Json:
    asked = await FirecrawlSearch.read(request)
    searches = {source: _searcher(asked, source) for source in asked.sources}
    for tool in searches.values():  # before anything is spent
        tools.check(tool)
    if asked.scrape_options:
        tools.check(RawScrapeLinks)
        if asked.limit * len(searches.keys() - {"images"}) > MOST_ITEMS:
            raise InvalidInput(f"limit: with scrapeOptions, at most {MOST_ITEMS} results in all")
    data: dict[str, list[Json]] = {}
    notes = []
    for source, tool in searches.items():
        reply = await tools.search(tool, asked.seconds)
        data[source] = [_result(ranked, source) for ranked in reply.ranking[: asked.limit]]
        notes += search_notes(reply)
    results = [*data.get("web", ()), *data.get("news", ())]
    if results and (options := asked.scrape_options):
        urls = [result["url"] for result in results]
        readings = await _read(tools, urls, options, min(asked.seconds, options.seconds))
        for result, reading in zip(results, readings, strict=True):
            try:
                result |= await _document(result["url"], reading, options)
            except ProviderError as error:
                notes.append(mask_urls(f"{result['url']} was not read: {error}"))
    return {"success": True, "data": data, **_warning(notes)}


async def map_site(request: Request, tools: CallersTools) -> Json:
    asked = await FirecrawlMap.read(request)
    # A collection of its own, so that it neither disturbs a crawl nor stays in the library.
    name = f"map-{secrets.token_hex(8)}"
    arguments = {"url": asked.url, "query": asked.search, "mode": "map", "collection": name}
    tool = CrawlSite.parse(arguments)
    try:
        crawl = (await tools.run(tool, asked.seconds)).crawl
    finally:
        with anyio.CancelScope(shield=True), suppress(ProviderError):
            await tools.run(CrawlSite(mode="delete", collection=name))
    assert crawl
    if not (crawl.is_done or crawl.pages):
        raise TimedOut("no page was found in time")
    links = [
        {"url": page.url, "title": page.title}
        for page in crawl.pages
        if (page.is_kept or page.outcome is Outcome.WAITING)
        and not (asked.ignore_query_parameters and "?" in page.url)
    ]
    notes = [*filter(None, [crawl.stopped]), *crawl.notes]
    if not crawl.is_done or crawl.pages_read >= crawl.plan.max_pages:
        notes.append(f"only {crawl.pages_read} pages were read, and others may link to more")
    if len(links) > asked.limit:
        notes.append(f"limit leaves out {len(links) - asked.limit} links")
    return {"success": True, "links": links[: asked.limit], **_warning(notes)}


def _searcher(asked: FirecrawlSearch, source: FirecrawlSource) -> Tool[SearchReply]:
    if source == "images":
        if asked.time_range or asked.sites:
            raise InvalidInput("tbs, includeDomains, excludeDomains: not supported with images")
        return ImageSearch.parse({"query": asked.query, "count": asked.limit})
    return RawWebSearch.parse(
        {
            "keywords": [asked.query],
            "source": source,
            "results_per_query": asked.limit,
            "time_range": asked.time_range,
            "site": asked.sites,
            "region": asked.country,
        }
    )


def _result(ranked: Ranked, source: FirecrawlSource) -> Json:
    result = {"url": ranked.url, "title": ranked.title, "position": ranked.rank}
    snippet = "".join(ranked.snippets[:1])
    if image := ranked.image:
        sides = {"imageWidth": image.width, "imageHeight": image.height}
        return result | {"imageUrl": image.url, **sides}
    if source == "news":
        return result | {"snippet": snippet, "date": ranked.date}
    return result | {"description": snippet}


async def _read(
    tools: CallersTools, urls: list[str], options: FirecrawlScrapeOptions, timeout: float
) -> list[Reading]:
    whole_pages = [url.partition("#")[0] if anchor_in(url) else url for url in urls]
    tool = RawScrapeLinks(
        whole_pages, mode="text" if options.only_main_content else "full", fresh=options.is_fresh
    )
    return (await tools.run(tool, timeout)).readings


async def _document(url: str, reading: Reading, options: FirecrawlScrapeOptions) -> Json:
    """A wall or an error page is raised: clients would pass it to their model as content."""
    if reading.error:
        raise reading.error
    page = reading.page
    assert page
    data: Json = {"metadata": _metadata(url, page)}
    notes = [note.replace("mode=full", "onlyMainContent=false") for note in page.document.notes]
    if "markdown" in options.formats:
        data["markdown"] = page.document.text
    if "links" in options.formats:
        data["links"] = [link.url for link in await links_of(page)]
    if "rawHtml" in options.formats:
        if page.source:
            data["rawHtml"] = await anyio.to_thread.run_sync(page.source.unpack)
        else:
            notes.append("rawHtml: this was not read from HTML")
    return data | _warning(notes)


def _metadata(url: str, page: Page) -> Json:
    document = page.document
    stated = {
        "title": document.title,
        "author": document.author,
        "publishedTime": document.published,
    }
    known = {"sourceURL": url, "url": mask_secrets(page.url), "statusCode": 200}
    return known | {name: value for name, value in stated.items() if value}


def _warning(notes: list[str]) -> Json:
    return {"warning": "\n".join(notes)} if notes else {}
