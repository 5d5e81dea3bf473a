"""A reader's copy of a URL, as Markdown, without holding up the event loop.

Ordinary pages and text are converted in a thread, which costs nothing to start. Whatever could
keep a parser busy for long, or crash it, goes to a worker process, which can be killed.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import anyio
from anyio.lowlevel import RunVar

from researchpack.flow.errors import Final, ProviderError
from researchpack.net.http import MAX_DOWNLOAD_BYTES
from researchpack.read.documents import needs_isolation, parse, sniff, within_limit
from researchpack.read.limits import MB
from researchpack.read.pool import WorkerPool
from researchpack.read.types import Document, Fetched, PageImage

T = TypeVar("T")

# More threads would add no speed, and would starve the event loop of the GIL.
_THREADS = 2
# With a charset, or it would load the detector of encodings too.
WARM_UP_PAGE = Fetched("https://example.com/", b"<p>Warm.</p>", "text/html; charset=utf-8")


class _Converter:
    """The threads and processes that one event loop's conversions share."""

    def __init__(self) -> None:
        self._threads = anyio.CapacityLimiter(_THREADS)
        self._workers = WorkerPool()

    async def convert(self, fetched: Fetched) -> Document:
        _check_size(fetched.body)
        if isinstance(fetched.body, bytes) and sniff.is_pdf(fetched.body):
            from researchpack.read.documents.pdf import spread

            return within_limit(await spread.read_pdf(fetched.body, self._workers))
        document = await anyio.to_thread.run_sync(
            _parse_if_safe, fetched, limiter=self._threads, abandon_on_cancel=True
        )
        return document or await self._workers.run(parse, fetched)

    async def draw(self, body: bytes, pages: range, most_bytes: int) -> list[PageImage]:
        _check_size(body)
        return await self._workers.run(partial(_draw, pages, most_bytes), body)

    async def run_on_html(self, work: Callable[[str], T], html: str) -> T:
        if await anyio.to_thread.run_sync(needs_isolation, html, limiter=self._threads):
            return await self._workers.run(work, html)
        return await anyio.to_thread.run_sync(
            work, html, limiter=self._threads, abandon_on_cancel=True
        )


_converter = RunVar[_Converter]("converter")


async def convert(fetched: Fetched) -> Document:
    """Raises `Rejected` if another reader might do better, and `Final` if none could."""
    try:
        document = await _shared().convert(fetched)
    except ProviderError:
        if fetched.status < 400:
            raise
        document = Document("")  # the status says more than an error's unreadable body
    return replace(
        document,
        title=fetched.title or document.title,
        author=fetched.author or document.author,
        published=fetched.published or document.published,
        notes=fetched.notes + document.notes,
    )


async def run_on_html(work: Callable[[str], T], html: str) -> T:
    """Other work that parses a page, under the same precautions. It must be fit to pickle."""
    return await _shared().run_on_html(work, html)


async def draw_pictures(body: bytes, pages: range, most_bytes: int) -> list[PageImage]:
    """Pages of a PDF, or an image, within `most_bytes` in all."""
    return await _shared().draw(body, pages, most_bytes)


def _draw(pages: range, most_bytes: int, body: bytes) -> list[PageImage]:
    from researchpack.read.drawing import draw  # only workers load the decoders

    return draw(pages, most_bytes, body)


def _check_size(body: bytes | str) -> None:
    if len(body) > MAX_DOWNLOAD_BYTES:
        raise Final(f"larger than the limit of {MAX_DOWNLOAD_BYTES // MB} MB")


def _shared() -> _Converter:
    if _converter.get(None) is None:
        _converter.set(_Converter())
    return _converter.get()


def warm_up() -> None:
    """Load the HTML converter and its model, so that the first page need not wait for them."""
    parse(WARM_UP_PAGE)


def _parse_if_safe(fetched: Fetched) -> Document | None:
    return None if needs_isolation(fetched.body) else parse(fetched)
