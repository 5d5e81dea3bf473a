"""The reply of crawl-site: what became of the site's addresses, then its contents or passages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from researchpack.crawl.summary import CrawledPage, CrawlSummary, place_of
from researchpack.crawl.types import Outcome
from researchpack.library.ranking import LibraryHit
from researchpack.library.search import LibraryResults
from researchpack.library.types import Collection
from researchpack.render.fit import fit
from researchpack.render.library import passages_text
from researchpack.render.reply import Reply, Source, duration
from researchpack.text.counts import counted
from researchpack.text.escape import blocks, code, fence, href, inline, lines
from researchpack.text.secrets import mask_named
from researchpack.text.size import weigh

CONTENTS_PAGES = 30
PASSAGES_CHARS = 6000  # unless the call sets max_chars
MOST_NAMED = 10  # of the failures, and of each kind of change
MOST_FOLDERS = 12
_NOT_READ = {
    Outcome.WAITING: "left over",
    Outcome.EXCLUDED: "excluded",
    Outcome.BLOCKED: "blocked by robots.txt",
    Outcome.FAILED: "failed",
    Outcome.DUPLICATE: "duplicates",
    Outcome.ENDLESS: "in calendars or endless series",
    Outcome.NOT_TEXT: "not text",
}
_CHANGES = (Outcome.NEW, Outcome.CHANGED, Outcome.GONE)
_SITE_NAME = re.compile(r" [|—–·:»-]+ ")


@dataclass(frozen=True, kw_only=True)
class CrawlReply(Reply):
    """With `mode=delete` it has only `deleted`, and otherwise `crawl`."""

    crawl: CrawlSummary | None = None
    hits: list[LibraryHit] = field(default_factory=list)  # of the query, best first
    deleted: Collection | None = None
    results: LibraryResults | None = None
    passages_chars: int = PASSAGES_CHARS
    offset: int = 0
    _not_in_json = frozenset({"results", "passages_chars"})

    @property
    def is_error(self) -> bool:
        crawl = self.crawl
        return bool(crawl and crawl.is_done and not crawl.plan.is_map and not crawl.pages_read)

    def sources(self) -> Iterable[Source]:
        return [Source(page.url, page.title) for page in self.crawl.pages] if self.crawl else []

    def render(self) -> str:
        crawl, budget = self.crawl, self.report.budget
        if not crawl:
            assert self.deleted
            return (
                f"✓ Deleted {code(self.deleted.name)}, with {counted(self.deleted.pages, 'page')}."
            )
        status = lines(self._status(crawl), *_accounts(crawl))
        if self.results:
            status = blocks(status, fence(lines(*_scope(crawl))))
            room = min(budget - weigh(status) - 2, self.passages_chars)
            return blocks(status, passages_text(self.results, room))
        listed = [page for page in crawl.pages if _is_listed(page, crawl)]
        shorten = _without_site_name([page.title for page in listed if page.is_kept])
        opening = [] if self.offset else [lines(*_scope(crawl)) + "\n", *_overview(crawl, listed)]
        is_whole = crawl.plan.is_map and not crawl.plan.query
        end = None if is_whole else self.offset + CONTENTS_PAGES
        entries = (_entry(p.url, shorten(p.title), crawl) for p in listed[self.offset : end])

        def frame(shown: list[str]) -> str:
            later = self.offset + max(len(shown) - len(opening), 0)
            way_on = f"To list the other {len(listed) - later:,}, repeat with offset={later}."
            is_cut = later < len(listed) and later > 0
            heading = lines(status, way_on if is_cut else None)
            return blocks(heading, fence(lines(*shown)) if shown else None)

        return fit([*opening, *entries], frame, budget).text

    def _status(self, crawl: CrawlSummary) -> str:
        name, read = code(crawl.collection), counted(crawl.pages_read, "page")
        if not crawl.is_done:
            return (
                f"⏳ Still crawling: {read} read so far. It goes on in the background: "
                f"to wait for the rest, call again with collection={name}."
            )
        took = duration(self.report.seconds)
        if crawl.plan.is_map:
            known = counted(sum(_is_listed(page, crawl) for page in crawl.pages), "page")
            return f"✓ Mapped {known} in {took}, of which {crawl.pages_read:,} read."
        mark = "⚠️" if crawl.stopped or not crawl.pages_read else "✓"
        return f"{mark} Read {read} in {took}. To search them: library-search, collection={name}."


def _accounts(crawl: CrawlSummary) -> list[str]:
    counts, plan, is_map = Counter(crawl.counts), crawl.plan, crawl.plan.is_map
    accounts = [f"Stopped early: {inline(crawl.stopped)}."] if crawl.stopped else []
    if crawl.is_rerun and not is_map:
        changes = (f"{counts[each]:,} {each}" for each in (*_CHANGES, Outcome.UNCHANGED))
        accounts.append(f"Since the last crawl: {', '.join(changes)}.")
    labels = _NOT_READ | ({} if crawl.is_done else {Outcome.WAITING: "waiting"})
    if is_map:
        del labels[Outcome.WAITING]
    if parts := [f"{counts[each]:,} {label}" for each, label in labels.items() if counts[each]]:
        accounts.append(f"Not {'listed' if is_map else 'read'}: {', '.join(parts)}.")
    if counts[Outcome.WAITING] and crawl.is_done and not crawl.stopped:
        if not is_map:
            kept = sum(page.is_kept for page in crawl.pages)
            more = f"max_pages over {kept:,}" if kept > plan.max_pages else "a higher max_pages"
            accounts.append(f"To read those left over, repeat with {more}.")
        elif crawl.pages_read >= crawl.plan.max_pages:
            accounts.append("The unread pages may link to more: to see, raise max_pages.")
    if counts[Outcome.EXCLUDED] > crawl.pages_read and not (plan.include or plan.exclude):
        accounts.append("To crawl outside the folder, start higher up or use include.")
    return accounts + [f"Note: {inline(note)}." for note in crawl.notes]


def _scope(crawl: CrawlSummary) -> list[str]:
    """A redirect may have chosen the folder, so it is the site's own words."""
    excluded = [f"Most excluded: {_sizes(crawl.excluded_places)}"] if crawl.excluded_places else []
    return [f"Folder: {href(crawl.folder)}", *excluded]


def _sizes(folders: list[tuple[str, int]]) -> str:
    return ", ".join(f"{code(href(path), 60)} {count:,}" for path, count in folders)


def _is_listed(page: CrawledPage, crawl: CrawlSummary) -> bool:
    return page.is_kept or (crawl.plan.is_map and page.outcome is Outcome.WAITING)


def _overview(crawl: CrawlSummary, listed: list[CrawledPage]) -> list[str]:
    """What failed or changed, and the size of each folder. It is the site's own words."""
    overview = []
    changes = _CHANGES if crawl.is_rerun and not crawl.plan.is_map else ()
    for outcome in (Outcome.FAILED, *changes):
        if pages := [page for page in crawl.pages if page.outcome is outcome]:
            extent = f" (the first {MOST_NAMED})" if len(pages) > MOST_NAMED else ""
            entries = (_entry(page.url, page.detail, crawl) for page in pages[:MOST_NAMED])
            overview.append(lines(f"{outcome.capitalize()}{extent}:", *entries) + "\n")
    folders = Counter(place_of(page.url, crawl.folder) for page in listed)
    if len(folders) > 1 and len(listed) > CONTENTS_PAGES:
        overview.append(f"Largest folders: {_sizes(folders.most_common(MOST_FOLDERS))}\n")
    return [*overview, "Pages:"] if overview and listed else overview


def _without_site_name(titles: list[str]) -> Callable[[str], str]:
    """Most titles of a site end alike."""
    endings = Counter(t[m.start() :] for t in titles for m in list(_SITE_NAME.finditer(t))[-1:])
    common = [ending for ending, count in endings.most_common(1) if count > len(titles) / 2 > 1]
    return lambda title: title.removesuffix("".join(common))


def _entry(url: str, words: str, crawl: CrawlSummary) -> str:
    if url == crawl.plan.url:  # the caller has it whole, but needs the others as they are
        url = mask_named(url)
    return f"- {href(url)} {inline(words, 90)}".rstrip()
