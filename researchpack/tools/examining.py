"""Reading a batch, with work on each page that starts as the page arrives."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import anyio

from researchpack.flow.call import current_call
from researchpack.read.types import Page, Reading
from researchpack.read.views import section_of
from researchpack.render.pages import no_section_note, section_note
from researchpack.tools.engine import Engine

T = TypeVar("T")


async def read_and_examine(
    engine: Engine,
    urls: Sequence[str],
    part_of: Callable[[str], str],
    examine: Callable[[Page, str], Awaitable[T]],
) -> tuple[list[Reading], dict[str, T]]:
    """The readings, and by URL what `examine` made of each good page or its named part."""
    arrived: set[tuple[Page, str]] = set()
    found: dict[tuple[Page, str], T] = {}

    async def run(page: Page, part: str) -> None:
        found[page, part] = await examine(page, part)
        done, total = len(found), len(urls)
        await current_call().advance(95 * done / total, f"{done}/{total} pages examined")

    def on_page(url: str, page: Page) -> None:
        if (asked := (page, part_of(url))) not in arrived:  # several URLs may lead to one page
            arrived.add(asked)
            group.start_soon(run, *asked)

    async with anyio.create_task_group() as group:
        readings = await engine.readers.read_all(urls, on_page, up_to=50)
    return readings, {
        reading.url: found[reading.page, part_of(url)]
        for url, reading in zip(urls, readings, strict=True)
        if reading.page and not reading.error
    }


async def narrowed(page: Page, section: str) -> tuple[Page, bool]:
    """The page cut down to the part so named, if it has one. A note says which it was."""
    if not section:
        return page, False
    if part := await section_of(page, section):
        return showing(page, part, section_note(page.document, section)), True
    return showing(page, page.document.text, no_section_note(section)), False


def showing(page: Page, text: str, *notes: str) -> Page:
    document = replace(page.document, text=text, notes=(*page.document.notes, *notes))
    return replace(page, document=document)
