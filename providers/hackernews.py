"""Hacker News threads, whole in one reply from Algolia's index."""

import re
from urllib.parse import parse_qs, urlsplit

import anyio
import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.provider import Json, Provider
from researchpack.read.thread import Comment, contained, day, render_comments
from researchpack.read.types import Fetched
from researchpack.text.escape import blocks, href, inline
from researchpack.text.urls import host_of

from .addresses import root

ITEM = "https://news.ycombinator.com/item?id="


def item_id(url: str) -> str | None:
    parts = urlsplit(url)
    if host_of(url) != "news.ycombinator.com" or parts.path.rstrip("/") != "/item":
        return None
    id = parse_qs(parts.query).get("id", [""])[0]
    return id if re.fullmatch("[0-9]{1,12}", id) else None


class HackerNews(Provider):
    is_open = True

    def policy(self, role: str) -> Policy:
        return Policy(20, patience=8, concurrency=10)

    def handles(self, url: str) -> bool:
        return item_id(url) is not None

    async def read(self, url: str) -> Fetched:
        api = root(self.settings.hackernews_base_url, "/api/v1")
        response = await self.request("GET", f"{api}/items/{item_id(url)}")
        try:
            return await anyio.to_thread.run_sync(lambda: _page(response.json()))
        except RecursionError:
            raise errors.TooLarge("its replies are nested hundreds of levels deep") from None

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.status_code == 404:  # not final: the index lags behind the site
            return errors.Empty("not in Algolia's index")
        return super().error(response)


def _page(item: Json) -> Fetched:
    url, author = f"{ITEM}{item['id']}", item.get("author")
    if item.get("type") == "comment":
        title = f"Comment by {author or 'a deleted account'}"
        rendered = render_comments(_comments([item], poster=None))
        opening = item.get("story_id") and f"Part of {href(ITEM + str(item['story_id']))}"
    else:
        title = item.get("title") or "Deleted item"
        rendered = render_comments(_comments(item.get("children") or [], poster=author))
        opening = blocks(
            f"**Hacker News** • {inline(author or 'deleted')} • {item.get('points') or 0} points",
            item.get("url") and f"**Link:** {href(item['url'])}",
            contained(_markdown(item)),
        )
    if not (rendered.shown or item.get("title")):
        raise errors.Empty("deleted or flagged")
    text = blocks(f"# {inline(title)}", opening, f"## Comments ({rendered.shown})", rendered.text)
    return Fetched(
        url, text, title=title, author=author, published=_day(item), notes=rendered.notes
    )


def _comments(items: list[Json], poster: str | None) -> list[Comment]:
    comments = []
    for item in items:  # a deleted one may hold only its id and its replies
        replies = _comments(item.get("children") or [], poster)
        author, body = item.get("author"), _markdown(item)
        if body or replies:
            roles = ("OP",) if author and author == poster else ()
            details = (_day(item) or "undated",)
            comments.append(
                Comment(author or "deleted account", body or "[deleted]", roles, details, replies)
            )
    return comments


def _markdown(item: Json) -> str:
    from researchpack.read.html import fragment_to_markdown

    return fragment_to_markdown(item["text"], ITEM) if item.get("text") else ""


def _day(item: Json) -> str | None:
    return day(item.get("created_at_i")) or (item.get("created_at") or "")[:10] or None
