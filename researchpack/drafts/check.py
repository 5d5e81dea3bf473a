"""One source's own pipeline: what code can tell from its text, then the model."""

from collections.abc import Sequence
from contextlib import suppress

import anyio

from researchpack.drafts.examine import Examined, SourceText
from researchpack.drafts.judge import judge
from researchpack.drafts.types import DraftStatement
from researchpack.flow.errors import ProviderError
from researchpack.flow.offload import GRACE, in_time
from researchpack.llm.ask import Asker
from researchpack.read.convert import run_on_html
from researchpack.read.types import Page
from researchpack.read.views import full_text


async def examine_source(
    page: Page, statements: Sequence[DraftStatement], asker: Asker, deadline: float
) -> list[Examined]:
    """For each of the statements, or for as many of the first as there was time for."""
    source, is_widened, done = SourceText(page, for_model=asker.models.available), False, []

    async def examine(statement: DraftStatement) -> Examined | None:
        return await in_time(lambda _: source.examine(statement), page.document.text, deadline)

    for statement in statements:
        examined = await examine(statement)
        if examined and not (examined.is_settled or is_widened):  # it takes further parses
            is_widened = True
            with anyio.move_on_at(deadline + GRACE), suppress(ProviderError):
                source.widen(await full_text(page), await _markup_text(page))
            examined = await examine(statement)
        if not examined:
            break
        done.append(examined)
    await judge(list(zip(statements, done, strict=False)), asker)
    return done


async def _markup_text(page: Page) -> str:
    """Also what a reader may see only after a click, or never: dialogues, slides and notices."""
    if not page.source:
        return ""
    return await run_on_html(_text_of, await anyio.to_thread.run_sync(page.source.unpack))


def _text_of(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"])
    return tree.text()
