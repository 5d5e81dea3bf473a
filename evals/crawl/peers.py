"""Other crawlers, each set up for speed: `python peers.py NAME START PAGES` prints its page count.

It runs in the peers' own environment, and so imports nothing of ours.
"""

import asyncio
import re
import sys
from urllib.parse import urljoin

CONNECTIONS = 8


async def floor(start, limit):
    """Only fetches."""
    import aiohttp

    queue, seen, read = asyncio.Queue(), {start}, []
    queue.put_nowait(start)

    async def work(session):
        while True:
            url = await queue.get()
            async with session.get(url) as response:
                html = await response.text() if response.ok else ""
            read.append(bool(html))
            for href in re.findall(r'href="([^"#:]+\.html)[#"]', html) if len(seen) < limit else ():
                if (link := urljoin(url, href)) not in seen and len(seen) < limit:
                    seen.add(link)
                    queue.put_nowait(link)
            queue.task_done()

    async with aiohttp.ClientSession() as session:
        workers = [asyncio.create_task(work(session)) for _ in range(CONNECTIONS)]
        await queue.join()
        for worker in workers:
            worker.cancel()
    return sum(read)


async def crawlberg(start, limit):
    import crawlberg as cb

    config = cb.CrawlConfig(
        max_pages=limit,
        max_depth=20,
        max_concurrent=CONNECTIONS,
        rate_limit_ms=0,
        stay_on_domain=True,
        download_documents=False,
        browser=cb.BrowserConfig(mode="never"),
        content=cb.ContentConfig(include_document_structure=False),
        ssrf=cb.SsrfPolicy(allowlist=[cb.HostMatcher.cidr("127.0.0.1/32")]),
    )
    pages = (await cb.crawl(cb.create_engine(config), start)).pages
    return sum(bool(page.status_code == 200 and page.markdown) for page in pages)


async def crawl4ai(start, limit):
    import crawl4ai as c4
    from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy

    config = c4.CrawlerRunConfig(
        deep_crawl_strategy=c4.BFSDeepCrawlStrategy(max_depth=20, max_pages=limit),
        semaphore_count=CONNECTIONS,
        mean_delay=0,
        max_range=0,
        cache_mode=c4.CacheMode.BYPASS,
        stream=True,
        verbose=False,
    )
    strategy = AsyncHTTPCrawlerStrategy(max_connections=CONNECTIONS)
    async with c4.AsyncWebCrawler(crawler_strategy=strategy) as crawler:
        pages = await crawler.arun(start, config=config)
        return sum([bool(page.success and str(page.markdown)) async for page in pages])


PEERS = {peer.__name__: peer for peer in (floor, crawlberg, crawl4ai)}

if __name__ == "__main__":
    name, start, limit = sys.argv[1:]
    print(f"Read {asyncio.run(PEERS[name](start, int(limit)))} pages")
