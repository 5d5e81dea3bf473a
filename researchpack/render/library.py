"""The replies of library-search: passages, literal matches, a stored page, or the collections."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from researchpack.library.ranking import LibraryHit, LibraryPage, Ranking
from researchpack.library.search import LINES_A_PAGE, LibraryResults, LiteralResults, Searched
from researchpack.library.types import Collection
from researchpack.passages.literal import Occurrences
from researchpack.passages.packing import pack
from researchpack.render.fit import fit
from researchpack.render.focus import cautions
from researchpack.render.found import excerpt_line, found_body
from researchpack.render.pages import text_body
from researchpack.render.reply import Reply, Source
from researchpack.render.scrape import requested
from researchpack.text.counts import counted
from researchpack.text.escape import blocks, code, fence, inline, lines
from researchpack.text.secrets import mask_named
from researchpack.text.size import weigh

READ_ON = "To read on: library-search with url and offset."
EMPTY = "The library is empty. Fill it with crawl-site, or by reading pages with a log."


@dataclass(frozen=True, kw_only=True)
class LibraryReply(Reply):
    """Only the fields for what was asked are filled."""

    collections: list[Collection] = field(default_factory=list)  # listed or searched
    hits: list[LibraryHit] = field(default_factory=list)  # of a query, best first
    found: list[tuple[LibraryPage, Occurrences]] = field(default_factory=list)  # of `find`
    page: LibraryPage | None = None  # of `url`
    text: str = ""  # all of its stored copy

    def sources(self) -> Iterable[Source]:
        pages = [hit.page for hit in self.hits] + [page for page, _ in self.found] + [self.page]
        return [Source(page.url, page.title) for page in dict.fromkeys(pages) if page]


@dataclass(frozen=True, kw_only=True)
class LibraryPassages(LibraryReply):
    results: LibraryResults
    _not_in_json = {"results": {"ranking": True, "searched": {"collections"}}}  # noqa: RUF012

    def render(self) -> str:
        return passages_text(self.results, self.report.budget)


@dataclass(frozen=True, kw_only=True)
class LibraryLines(LibraryReply):
    results: LiteralResults
    start: int
    _not_in_json = {"results": {"found": True, "searched": {"collections"}}}  # noqa: RUF012

    def render(self) -> str:
        results, searched = self.results, self.results.searched
        if not searched.collections:
            return EMPTY
        most = LINES_A_PAGE if len(self.found) > 1 else 3 * LINES_A_PAGE
        origins = {page: _origin(page, searched) for page, _ in self.found}
        shared = f"All {min(origins.values())}. " if len(set(origins.values())) == 1 else ""

        def entry(page: LibraryPage, found: Occurrences, most: int) -> str:
            shown = found.excerpts[:most]
            facts = counted(found.count, "match")
            if len(shown) < len(found.excerpts):
                facts += " (for all: find with this url)"
            about = f"- {requested(page.url)} · {facts}" + ("" if shared else f" · {origins[page]}")
            return lines(about, *(f"  {excerpt_line(excerpt)}" for excerpt in shown))

        def frame(shown: list[str]) -> str:
            rest = results.found[len(shown) :]
            later = rest[0][0] if rest else results.examined
            status = f"✓ Found in {len(shown):,} of {_extent(searched)}"
            if rest and not shown:
                status = f"✓ Found in {_extent(searched)}, but max_chars is too small to show any."
            elif later < results.possible:
                more = results.possible - later
                status += f", and in up to {more:,} more: repeat with offset={later}."
            elif not shown:
                status = f"No {'further ' if self.start else ''}match in {_extent(searched)}."
            else:
                status += "."
            body = lines(shared + READ_ON, fence(lines(*shown))) if shown else None
            return lines(status, *_gaps(searched), body)

        budget = self.report.budget
        fitted = fit((entry(*each, most) for each in self.found), frame, budget)
        if not fitted.shown:
            fitted = fit((entry(*each, 1) for each in self.found), frame, budget)
        return fitted.text


@dataclass(frozen=True, kw_only=True)
class LibraryCopy(LibraryReply):
    offset: int

    def render(self) -> str:
        assert self.page
        header = lines(f"## {requested(self.page.url)}", f"Stored copy, {_read(self.page)}")
        room = self.report.budget - weigh(header) - 1
        if self.found:
            return lines(header, found_body(self.found[0][1], room).fit(room))
        return lines(header, text_body(self.text, self.offset).fit(room))


@dataclass(frozen=True, kw_only=True)
class LibraryList(LibraryReply):
    offset: int
    older_logs: int

    def render(self) -> str:
        if not self.collections:
            return EMPTY

        def frame(shown: list[str]) -> str:
            status = f"✓ {counted(len(self.collections), 'collection')}."
            if (end := self.offset + len(shown)) < len(self.collections):
                status += f" For the later ones, repeat with offset={end}."
            return lines(status, *_gaps(Searched([], older_logs=self.older_logs)), *shown)

        return fit(map(_listed, self.collections[self.offset :]), frame, self.report.budget).text


def passages_text(results: LibraryResults, budget: int) -> str:
    """A status line, then the best sentences under their pages' addresses."""
    searched, ranking = results.searched, results.ranking
    if not searched.collections:
        return EMPTY
    notes = [*_gaps(searched), *cautions(ranking.closest, "the stored text")]
    if not ranking.closest.sentences:
        return lines(f"No passage matches, in {_extent(searched)}. Try other words.", *notes)
    status = lines(f"✓ Closest passages of {_extent(searched)}. {READ_ON}", *notes)
    pages = _ranked_pages(ranking)
    packed = pack(
        ranking.closest.sentences,
        budget - weigh(status),
        lambda source: weigh(_block(pages[source], searched, "-")) + 1,
        {
            at: f"also on {counted(hit.other_pages, 'other page')}"
            for at, hit in enumerate(ranking.considered)
            if hit.other_pages
        },
    )
    shown = [_block(pages[source], searched, each.text) for source, each in packed.items()]
    return blocks(status, *shown or ["max_chars is too small to show any."])


def age(since: float) -> str:
    seconds = time.time() - since
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f}{unit} ago"
    return "just now"


def _ranked_pages(ranking: Ranking) -> dict[int, LibraryPage]:
    return {s.source: ranking.considered[s.passage].page for s in ranking.closest.sentences}


def _block(page: LibraryPage, searched: Searched, text: str) -> str:
    """The title is the site's own words, so it stands inside the fence."""
    title = page.title and f"**{inline(page.title, 80)}**"
    return lines(f"## {requested(page.url)}", _origin(page, searched), fence(lines(title, text)))


def _origin(page: LibraryPage, searched: Searched) -> str:
    where = f" · in {code(page.collection)}" if len(searched.collections) > 1 else ""
    return _read(page) + where


def _read(page: LibraryPage) -> str:
    return f"read {age(page.fetched)}"


def _extent(searched: Searched) -> str:
    collections = searched.collections
    pages = counted(sum(each.pages for each in collections), "page")
    where = (
        counted(len(collections), "collection") if collections[1:] else code(collections[0].name)
    )
    return f"{pages} in {where}{_uncrawled(collections)}"


def _uncrawled(collections: list[Collection]) -> str:
    """An answer that is not in a crawl may still be on its site."""
    waiting = sum(each.about.get("waiting", 0) for each in collections)
    return f" ({waiting:,} more not crawled)" if waiting else ""


def _gaps(searched: Searched) -> list[str]:
    gaps = []
    if names := ", ".join(map(code, searched.unindexed[:5])):
        gaps.append(
            f"⏳ Still being indexed, so searched only in part: {names}. Ask again shortly."
        )
    if searched.older_logs:
        older = counted(searched.older_logs, "older log")
        gaps.append(f"Left out: {older}, which can be searched by name with `collection`.")
    return gaps


def _listed(collection: Collection) -> str:
    source = inline(mask_named(collection.source), 200)
    return (
        f"- {code(collection.name)}: {collection.kind}{source and ' of '}{source} · "
        f"{counted(collection.pages, 'page')}{_uncrawled([collection])}, "
        f"{collection.size / 2**20:.1f} MB, updated {age(collection.updated)}"
    )
