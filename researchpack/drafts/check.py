"""One source's own pipeline: all its text, then what code can tell, then the model."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import anyio

from researchpack.drafts.examine import Examined, SourceText
from researchpack.drafts.judge import judge
from researchpack.drafts.types import DraftStatement
from researchpack.flow.errors import ProviderError
from researchpack.flow.offload import GRACE, in_time
from researchpack.llm.ask import Asker
from researchpack.read.types import Page
from researchpack.read.views import full_text


async def examine_source(
    page: Page, statements: Sequence[DraftStatement], asker: Asker, deadline: float
) -> list[Examined]:
    """For each of the statements, or for as many of the first as there was time for."""
    visible = page.document.text
    if any(statement.text or statement.quotes for statement in statements):
        with anyio.move_on_at(deadline + GRACE), suppress(ProviderError):
            visible = await full_text(page)
    source, done = SourceText(page, visible), []
    for statement in statements:
        examine = partial(lambda each, _: source.examine(each), statement)
        if not (examined := await in_time(examine, visible, deadline)):
            break
        done.append(examined)
    await judge(list(zip(statements, done, strict=False)), asker)
    return done
