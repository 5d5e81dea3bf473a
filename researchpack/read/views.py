"""Other views of a page than its main content: all of its text, its links, one section."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar
from urllib.parse import unquote

import anyio

from researchpack.read.convert import run_on_html
from researchpack.read.links import markdown_links
from researchpack.read.sections import labelled_part, markdown_section, widened
from researchpack.read.source import PackedHtml
from researchpack.read.types import Page, PageLink
from researchpack.text.escape import defuse
from researchpack.text.markdown import LINK
from researchpack.text.urls import page_name

T = TypeVar("T")


async def full_text(page: Page) -> str:
    """All the visible text as Markdown, with no choice of main content."""
    if not page.source:
        return page.document.text
    from researchpack.read.html import visible_markdown

    return defuse(await _from(page.source, partial(visible_markdown, url=page.url)))


async def full_part(page: Page, part: str) -> str:
    """A section of the main content, with what was left out of it."""
    if not page.source or part not in page.document.text:
        return part
    return await anyio.to_thread.run_sync(widened, part, await full_text(page))


async def links_of(page: Page, *, anchors: bool = False) -> list[PageLink]:
    """Each other page that it links to, or each anchor there, in order and menus included."""
    if not page.source:
        written = partial(markdown_links, page.document.text, page.url, anchors=anchors)
        return await anyio.to_thread.run_sync(written)
    from researchpack.read.html import html_links

    return await _from(page.source, partial(html_links, url=page.url, anchors=anchors))


async def links_in_part(page: Page) -> list[PageLink]:
    """Those in the part that a page was cut down to, where a name in code may lack its target."""
    written = await links_of(replace(page, source=None), anchors=True)
    everywhere = await links_of(page, anchors=True)
    anchored = {(url, f"`{x.text}`"): x for x in everywhere for url in (page_name(x.url), x.url)}
    bare = set(re.findall("`([^`\n]+)`", LINK.sub("", page.document.text)))
    links = [*(anchored.get(x, x) for x in written), *(x for x in everywhere if x.text in bare)]
    return list({link.url: link for link in links}.values())


async def section_of(page: Page, name: str) -> str | None:
    """The part that `#anchor`, a heading or `page=3` names, or None if there is none."""
    is_anchor, name = name.startswith("#") and " " not in name, unquote(name.lstrip("# "))
    text: str | None
    if page.source and is_anchor and (text := await _at_anchor(page.source, page.url, name)):
        return text
    if text := await anyio.to_thread.run_sync(markdown_section, page.document.text, name):
        return text
    if page.source and not is_anchor and (text := await _at_anchor(page.source, page.url, name)):
        return text
    whole = await full_text(page)
    if page.source and (text := await anyio.to_thread.run_sync(markdown_section, whole, name)):
        return text
    return None if is_anchor else await anyio.to_thread.run_sync(labelled_part, whole, name)


async def _at_anchor(source: PackedHtml, url: str, anchor: str) -> str:
    from researchpack.read.html import anchored_markdown

    return defuse(await _from(source, partial(anchored_markdown, url=url, anchor=anchor)))


async def _from(source: PackedHtml, work: Callable[[str], T]) -> T:
    return await run_on_html(work, await anyio.to_thread.run_sync(source.unpack))
