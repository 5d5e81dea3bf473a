"""Reading a batch, with work on each page that starts as the page arrives."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import anyio

from researchpack.flow.call import current_call
from researchpack.read.types import Page, Reading
from researchpack.tools.engine import Engine

T = TypeVar("T")


async def read_and_examine(
    engine: Engine, urls: Sequence[str], examine: Callable[[Page], Awaitable[T]]
) -> tuple[list[Reading], dict[str, T]]:
    """The readings, and by URL what `examine` made of each good page."""
    return await read_and_examine_parts(engine, urls, lambda _: "", lambda page, _: examine(page))


async def read_and_examine_parts(
    engine: Engine,
    urls: Sequence[str],
    part_of: Callable[[str], str],
    examine: Callable[[Page, str], Awaitable[T]],
) -> tuple[list[Reading], dict[str, T]]:
    """The same, where URLs may name different parts of one page."""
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
