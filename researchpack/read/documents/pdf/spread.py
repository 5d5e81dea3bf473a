"""Shares a long or scanned PDF among the worker processes, within the call's deadline.

Pages stay pickled while they pass through this process, so that the event loop is not held up.
"""

import os
import pickle
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import anyio

from researchpack.flow.call import current_call
from researchpack.read.documents.pdf import tesseract
from researchpack.read.documents.pdf.types import PdfOutline, PdfPage
from researchpack.read.pool import WorkerPool
from researchpack.read.types import Document

_SHORT = 40  # pages that one worker reads sooner than a second could start
_MOST_A_JOB = 200  # pages; other documents get their turn between jobs
_SCANS_A_JOB = 2
_SHARE_OF_TIME = 0.5  # of what is left of the call: the text has yet to be ranked or read
_CORES = os.cpu_count() or 2


class _Pickled(NamedTuple):
    page: bytes
    unread: bool


_Draft = tuple[PdfOutline, dict[int, _Pickled]]


async def read_pdf(body: bytes, workers: WorkerPool) -> Document:
    left = current_call().deadline - anyio.current_time()
    until = time.time() + _SHARE_OF_TIME * left
    begun = await workers.run(_begin, body)
    if isinstance(begun, Document):
        return begun
    outline, pages = begun
    at_once = anyio.CapacityLimiter(_CORES)

    async def share(indexes: Sequence[int], size: int, until: float, by_ocr: bool) -> None:
        async def run(start: int) -> None:
            async with at_once:
                if not by_ocr or time.time() < until:
                    read = partial(_read, body, until, by_ocr)
                    pages.update(await workers.run(read, indexes[start : start + size]))

        try:
            await anyio.amap(run, range(0, len(indexes), size))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    if not pages:
        size = min(outline.pages // _CORES + 1, _MOST_A_JOB)
        await share(range(outline.pages), size, until, by_ocr=False)
    scans, seconds = tesseract.plan(sorted(i for i in pages if pages[i].unread), outline.pages)
    size = _SCANS_A_JOB if len(scans) > 2 * _CORES else 1
    await share(scans, size, min(until, time.time() + seconds), by_ocr=True)
    hurried = left if time.time() >= until else None
    return replace(await workers.run(_finish, (outline, pages)), hurried=hurried)


def _begin(body: bytes) -> Document | _Draft:
    """The whole of a short document with no scans, which is the usual kind."""
    from researchpack.read.documents.pdf import document, reader

    with reader.opened(body) as pdf:
        outline = reader.outline_of(pdf)
        if outline.pages > _SHORT:
            return outline, {}
        pages = reader.read_pages(pdf, range(outline.pages))
    if tesseract.plan([i for i in pages if pages[i].source == "unread"], outline.pages)[0]:
        return outline, _pickled(pages)
    return document.assemble(outline, list(pages.values()))


def _read(body: bytes, until: float, by_ocr: bool, indexes: Sequence[int]) -> dict[int, _Pickled]:
    from researchpack.read.documents.pdf import reader

    read = reader.recognise_pages if by_ocr else reader.read_pages
    with reader.opened(body) as pdf:
        return _pickled(read(pdf, indexes, until))


def _finish(draft: _Draft) -> Document:
    from researchpack.read.documents.pdf.document import assemble

    outline, pages = draft
    return assemble(outline, [pickle.loads(pages[index].page) for index in range(outline.pages)])


def _pickled(pages: dict[int, PdfPage]) -> dict[int, _Pickled]:
    return {i: _Pickled(pickle.dumps(page), page.source == "unread") for i, page in pages.items()}
