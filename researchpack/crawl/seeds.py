"""The addresses that a site lists for crawlers, in sitemaps and llms.txt."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import anyio

from researchpack.crawl.parsing import parse_sitemap
from researchpack.crawl.scope import is_address, origin_of
from researchpack.crawl.visitor import SiteVisitor
from researchpack.flow.errors import ProviderError
from researchpack.read.links import absolute, markdown_links
from researchpack.read.pool import WorkerPool
from researchpack.read.types import Fetched, PageLink

MOST_SITEMAPS = 200
DEEPEST_INDEX = 4
LONGEST_LLMS_TXT = 2**20
_OTHER_NAMES = ("sitemap_index.xml", "sitemap.xml.gz")

Take = Callable[[Sequence[PageLink]], Awaitable[None]]


def is_sitemap(url: str) -> bool:
    return bool(re.search(r"sitemap[^/]*\.(xml|txt)(\.gz)?$", urlsplit(url).path, re.I))


@dataclass
class Seeds:
    visitor: SiteVisitor
    workers: WorkerPool
    folder: str
    problems: list[str] = field(default_factory=list)
    _asked: set[str] = field(default_factory=set)
    _at_once: anyio.Semaphore = field(default_factory=lambda: anyio.Semaphore(2))  # each is large

    @property
    def _places(self) -> list[str]:
        return list(dict.fromkeys((self.folder, origin_of(self.folder) + "/")))

    async def from_llms_txt(self, take: Take) -> None:
        for place in self._places:
            fetched = await self._get(place + "llms.txt", guessed=True)
            body = fetched.body[:LONGEST_LLMS_TXT] if fetched else b""
            assert isinstance(body, bytes)
            text = body.decode("utf-8-sig", errors="replace").lstrip()
            if fetched and not text.startswith("<"):  # many sites answer any path with a page
                await take(await anyio.to_thread.run_sync(markdown_links, text, fetched.url))
                return

    async def from_sitemaps(self, take: Take, start: str) -> None:
        rules = await self.visitor.robots(self.folder)
        named = [absolute(each, self.folder) for each in rules.sitemaps]
        if is_sitemap(start):
            named.append(start)
        found = await self._read_all(named, take, 0)
        # A folder may have its own, which robots.txt does not know of.
        places = [p for p in self._places if not found or p != self._places[-1]]
        if await self._read_all([p + "sitemap.xml" for p in places], take, 0, guessed=True):
            return
        for name in () if found else _OTHER_NAMES:
            if await self._read(self._places[-1] + name, take, 0, guessed=True):
                return

    async def _read_all(
        self, urls: list[str], take: Take, depth: int, *, guessed: bool = False
    ) -> bool:
        # Those that seem to be the folder's own come first, as there may be too many.
        hints = urlsplit(self.folder).path.strip("/").split("/")
        urls = sorted(urls, key=lambda url: -sum(hint in url for hint in hints))
        chosen = urls[: MOST_SITEMAPS + 1]
        return any(await anyio.amap(lambda u: self._read(u, take, depth, guessed=guessed), chosen))

    async def _read(self, url: str, take: Take, depth: int, *, guessed: bool) -> bool:
        if url in self._asked or not is_address(url):
            return False
        if len(self._asked) >= MOST_SITEMAPS or depth > DEEPEST_INDEX:
            self._note("the site has more sitemaps than a crawl reads")
            return False
        self._asked.add(url)
        async with self._at_once:
            if not (fetched := await self._get(url, guessed=guessed)):
                return False
            try:
                sitemap = await self.workers.run(parse_sitemap, fetched)
            except ProviderError as error:
                self._note(f"a sitemap was not read: {error}")
                return False
            await take([PageLink(page, "") for page in sitemap.pages])
        return await self._read_all(sitemap.sitemaps, take, depth + 1) or bool(sitemap.pages)

    async def _get(self, url: str, *, guessed: bool) -> Fetched | None:
        if guessed and not self.visitor.may_visit(url):
            return None
        try:
            response = await self.visitor.get(url, follow=True)
            if response.is_success:
                return Fetched(str(response.url), response.content)
            problem = f"HTTP {response.status_code}"
        except ProviderError as error:
            problem = str(error)
        if not guessed:
            self._note(f"a sitemap was not read: {problem}")
        return None

    def _note(self, problem: str) -> None:
        if problem not in self.problems and len(self.problems) < 3:
            self.problems.append(problem)
