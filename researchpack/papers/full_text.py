"""Leads a paper's address to its open full text, and says what the sources know of the paper."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import anyio

from researchpack.flow.chain import run_alone
from researchpack.flow.errors import Empty, ProviderError
from researchpack.flow.link import Link
from researchpack.papers.addresses import PaperAddress, as_url, paper_address
from researchpack.papers.merge import combine
from researchpack.papers.records import Catalogues, PaperRecords, time_left
from researchpack.papers.types import Paper, PaperArchive
from researchpack.read.attempts import make_page
from researchpack.read.convert import convert
from researchpack.read.documents.markdown import escape
from researchpack.read.types import Document, Fetched, Page, ReadPage
from researchpack.settings import Settings
from researchpack.store.published import Published
from researchpack.text.urls import clean_url, on_site

MOST_COPIES = 3
SHORTEST_PAPER = 10_000  # characters; a web page with fewer is taken for an abstract's page

ONLY_ABSTRACT = "Only the abstract: {}."
LANDING_PAGE = "This is the publisher's page, which may hold only the abstract: {}."
PREPRINT = "Full text of the arXiv preprint, which may differ from the published paper."
OPEN_COPY = "Full text from an open copy, which may not be the final version."

_Copy = Callable[[], Awaitable[Page]]


@dataclass(frozen=True)
class PaperGuide:
    catalogues: Catalogues
    published: Published
    settings: Settings

    def url_of(self, typed: str) -> str:
        return as_url(typed)

    async def follow(self, url: str, read: ReadPage) -> Page:
        if not (address := paper_address(url)) or not self.catalogues.links:
            return await read(url)
        page, records = None, PaperRecords()
        own_copy = url if address.is_full_text else _arxiv_pdf(address)
        failure: ProviderError | None = None

        async def read_own_copy(own_copy: str) -> None:
            nonlocal page, failure
            try:
                page = await read(own_copy)
            except ProviderError as error:
                failure = error

        async with anyio.create_task_group() as group:
            if own_copy:
                group.start_soon(read_own_copy, own_copy)
            records = await self.catalogues.look_up(address.id)
        if page:
            return _with_status(page, records)
        # The other copies of a preprint are other versions, which were not asked for.
        copies = [] if address.id.kind == "arxiv" else list(self._copies(records.papers, read))
        if page := await _first_to_load(copies[:MOST_COPIES]):
            note = PREPRINT if on_site(page.url, "arxiv.org") else OPEN_COPY
            return _with_status(_noting(page, note), records)
        why = "the open full text could not be read" if copies or own_copy else _why_none(records)
        if failure and address.is_full_text:
            return _with_status(self._from_record(records, why, failure), records)
        return _with_status(await self._abstract(url, address, records, why, read), records)

    def _copies(self, papers: list[Paper], read: ReadPage) -> Iterator[_Copy]:
        """Best first: an archive's marked-up text, then PDFs, then web pages."""
        for link in self.catalogues.links:
            if isinstance(link.provider, PaperArchive):
                held = (p.pmcid for p in papers if p.in_archive and link.name in p.sources)
                yield from (partial(self._archived, link, pmcid) for pmcid in held)  # type: ignore[arg-type]
        urls = [paper.pdf_url for paper in papers]
        urls += [f"https://arxiv.org/pdf/{paper.arxiv_id}" for paper in papers if paper.arxiv_id]
        urls += [paper.open_url for paper in papers]
        yield from (partial(self._copy, url, read) for url in dict.fromkeys(urls) if url)

    async def _archived(self, link: Link[PaperArchive], pmcid: str) -> Page:
        fetched: Fetched = await run_alone(link, lambda archive: archive.full_text(pmcid))
        return make_page(fetched, await convert(fetched), link.name, self.settings)

    async def _copy(self, url: str, read: ReadPage) -> Page:
        await self.published.add([url := clean_url(url)])
        page = await read(url)
        if page.document.format != "pdf" and len(page.document.text) < SHORTEST_PAPER:
            raise Empty("not the full text")
        return page

    async def _abstract(
        self, url: str, address: PaperAddress, records: PaperRecords, why: str, read: ReadPage
    ) -> Page:
        try:
            page = await read(url)
        except ProviderError as error:
            return self._from_record(records, why, error)
        if page.document.format == "pdf":
            return page
        # A subscriber's network gets the whole paper there, and a DOI may name a data set.
        is_sure = address.id.kind != "doi"
        note = (ONLY_ABSTRACT if is_sure else LANDING_PAGE).format(why)
        return replace(_noting(page, note), abstract_only=True)

    def _from_record(self, records: PaperRecords, why: str, error: ProviderError) -> Page:
        """For when the paper's own page cannot be read, as behind a publisher's wall."""
        if not any(paper.abstract or paper.retracted for paper in records.papers):
            raise error
        paper = combine(records.papers)
        source = next(r for r in records.papers if r.abstract == paper.abstract).sources[0]
        document = Document(
            f"# {escape(paper.title)}\n\n{escape(paper.abstract)}".strip(),
            title=paper.title,
            published=paper.date or None,
            notes=(f"Only the {'abstract' if paper.abstract else 'title'}: {why}.", str(error)),
        )
        page = make_page(Fetched(paper.url, ""), document, source, self.settings)
        return replace(page, abstract_only=True)


def _arxiv_pdf(address: PaperAddress) -> str | None:
    id = address.id
    return f"https://arxiv.org/pdf/{id.value}{address.version}" if id.kind == "arxiv" else None


async def _first_to_load(copies: list[_Copy]) -> Page | None:
    for copy in copies:
        with suppress(ProviderError), anyio.move_on_after(time_left() * 2 / 3):
            return await copy()
    return None


def _why_none(records: PaperRecords) -> str:
    silent = f" (no answer from {', '.join(sorted(records.silent))})" if records.silent else ""
    return f"no open full text is known{silent}"


def _noting(page: Page, note: str) -> Page:
    return replace(page, document=replace(page.document, notes=(note, *page.document.notes)))


def _with_status(page: Page, records: PaperRecords) -> Page:
    if sources := [paper.sources[0] for paper in records.papers if paper.retracted]:
        note = f"RETRACTED: this paper was retracted or withdrawn, says {', '.join(sources)}."
        return replace(_noting(page, note), retracted=True)
    if records.silent:
        silent = ", ".join(sorted(records.silent))
        return _noting(page, f"A retraction may have been missed: no answer from {silent}.")
    return replace(page, retracted=False if records.papers else None)
