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
    arrived: set[Page] = set()
    found: dict[Page, T] = {}

    async def run(page: Page) -> None:
        found[page] = await examine(page)
        done, total = len(found), len(urls)
        await current_call().advance(95 * done / total, f"{done}/{total} pages examined")

    def on_page(_url: str, page: Page) -> None:
        if page not in arrived:  # several URLs may lead to one page
            arrived.add(page)
            group.start_soon(run, page)

    async with anyio.create_task_group() as group:
        readings = await engine.readers.read_all(urls, on_page, up_to=50)
    return readings, {r.url: found[r.page] for r in readings if r.page and not r.error}
