"""Loads what reads, ranks and checks the first pages, while a model is still planning."""

import anyio

from researchpack.passages.cut import cut_passages
from researchpack.passages.rank import Ranker
from researchpack.read.documents import parse
from researchpack.read.types import Fetched
from researchpack.read.verdict import judge
from researchpack.search.links import result_key
from researchpack.verify.claims import is_supported

REQUEST_SECONDS = 0.5  # for the plan's request to leave, which other work would hold up


async def warm_up() -> None:
    await anyio.sleep(REQUEST_SECONDS)
    await anyio.to_thread.run_sync(_rehearse, abandon_on_cancel=True)


def _rehearse() -> None:
    fetched = Fetched("https://example.com/", b"<p>It is 1 page.</p>", "text/html")
    document = parse(fetched)
    result_key(fetched.url)
    judge(fetched, document)
    Ranker(cut_passages(document.text)).closest("a page")
    is_supported('It is "1 page".', document.text)
