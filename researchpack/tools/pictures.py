"""raw-scrape-links with mode=image."""

import re
from collections.abc import Sequence
from functools import partial

from researchpack.flow.call import Call
from researchpack.flow.errors import Final, ProviderError, Skipped
from researchpack.flow.gather import gather
from researchpack.net.memory import holding_download
from researchpack.papers.addresses import as_url, paper_address
from researchpack.read.convert import draw_pictures
from researchpack.read.sections import anchor_in, pages_named
from researchpack.read.types import Document, Page, PageImage, Reading
from researchpack.read.views import section_of
from researchpack.render.pictures import PicturesReply
from researchpack.render.reply import Report
from researchpack.text.escape import one_line
from researchpack.text.urls import without_password
from researchpack.tools.engine import Engine

MOST_PICTURES = 4
MOST_BYTES = 700_000  # of one call's pictures: some clients refuse a reply over 1 MB, in base64

_Shown = tuple[Page, list[PageImage]]


async def show_pictures(
    engine: Engine, call: Call, urls: Sequence[str], section: str | None
) -> PicturesReply:
    taken = urls[:MOST_PICTURES]
    show = partial(_show, engine, section, len(taken))
    results = await gather(engine.background, taken, show, label="pictures")
    results += [Skipped(f"a call gives at most {MOST_PICTURES} pictures")] * len(urls[len(taken) :])
    readings, images = [], {}
    for url, result in zip(map(without_password, urls), results, strict=True):
        if isinstance(result, ProviderError):
            readings.append(Reading(url, error=result))
        else:
            page, images[url] = result
            readings.append(Reading(url, page))
    return PicturesReply(report=Report.of(call), readings=readings, images=images)


async def _show(engine: Engine, section: str | None, sharers: int, url: str) -> _Shown:
    address = as_url(url)
    name = section or anchor_in(address) or "1"
    pages, notes = pages_named(name), []
    is_abstract = (paper := paper_address(address)) and not paper.is_full_text
    # Only its text can say where a paper's PDF is, or on which page a heading is.
    if (is_abstract or not pages) and (read := (await engine.readers.read(url)).page):
        address = read.url if is_abstract else address
        pages = pages or await _pages_under(read, name)
        notes = list(read.document.notes) if is_abstract else []
    assert pages
    with holding_download():
        body = await engine.readers.download(address)
        images = await draw_pictures(body, pages[: MOST_PICTURES // sharers], MOST_BYTES // sharers)
    last, total = images[-1].page, images[-1].pages
    if last and total and last < min(pages[-1], total):
        notes.append(f"There is no room for more pictures; continue with page={last + 1}.")
    return Page(without_password(url), Document("", "image", notes=tuple(notes)), "direct"), images


async def _pages_under(page: Page, heading: str) -> range:
    text, part = page.document.text, await section_of(page, heading)
    start = text.find(part) if part else -1
    marks = [(int(mark[1]), mark.start()) for mark in re.finditer(r"(?m)^\[page (\d+)\]$", text)]
    if not part or not (before := [number for number, at in marks if at <= start]):
        raise Final(f"no page of a PDF has the heading {one_line(heading, 100)}; try page=1")
    inside = [number for number, at in marks if start < at < start + len(part)]
    if inside and part.endswith(f"[page {inside[-1]}]"):  # the next section opens that page
        inside.pop()
    return range(before[-1], [*before, *inside][-1] + 1)
