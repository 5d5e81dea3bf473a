"""Reddit threads, through its API."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import anyio

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.provider import Json, Provider
from researchpack.read.thread import Comment, contained, day, render_comments
from researchpack.read.types import Fetched
from researchpack.text.escape import blocks, href, inline
from researchpack.text.urls import host_of, on_site

if TYPE_CHECKING:
    from .reddit_api import RedditApi

SITE = "https://www.reddit.com"
MOST_COMMENTS = 500  # Reddit's limit for one request
PARENTS = 3  # shown above a linked comment; each takes one of the ten levels that a reply holds
WORTH_A_LINK = 5  # unfetched replies

_ID = "[a-z0-9]{1,13}"
_PERMALINK = re.compile(
    rf"(?:/(?:r|u|user)/[^/]+)?/(?:comments|gallery)/({_ID})(?:/[^/]*(?:/({_ID}))?)?", re.I | re.A
)
_SHORT_LINK = re.compile(f"/({_ID})", re.I | re.A)
_SHARE_LINK = re.compile(r"/(?:r|u|user)/[\w-]+/s/\w+", re.I | re.A)
_GONE = ("[deleted]", "[removed]")
_NO_KEYS = (
    "no API keys; set REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET if you have them, "
    "or add a reader that gets past walls (SCRAPEDO_API_KEY, KERNEL_API_KEY)"
)


class Permalink(NamedTuple):
    post: str
    comment: str | None = None


def parse_permalink(url: str) -> Permalink | None:
    path = _path(url).lower()
    if host_of(url) in ("redd.it", "www.redd.it"):  # i.redd.it and v.redd.it hold media
        found = _SHORT_LINK.fullmatch(path)
    else:
        found = _PERMALINK.fullmatch(path) if on_site(url, "reddit.com") else None
    return Permalink(*found.groups()) if found else None


class Reddit(Provider):
    needs = ("reddit_client_id",)
    remedy = "set REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET"
    loss = "threads take the ordinary chain, which Reddit often blocks"
    probe_url = "https://redd.it/1"
    _api: "RedditApi | None" = None

    def policy(self, role: str) -> Policy:
        return Policy(30, patience=12, concurrency=self.settings.concurrency_reddit)

    def handles(self, url: str) -> bool:
        is_share_link = on_site(url, "reddit.com") and _SHARE_LINK.fullmatch(_path(url))
        return bool(is_share_link or parse_permalink(url))

    async def read(self, url: str) -> Fetched:
        api = await self._connect()
        link = parse_permalink(url) or parse_permalink(await api.follow(_path(url)))
        if not link:
            raise errors.Rejected("the share link does not lead to a thread")
        params: Json = {"sort": "top", "limit": MOST_COMMENTS}
        path = f"comments/{link.post}/"
        if link.comment:
            try:
                focus = {"comment": link.comment, "context": PARENTS}
                return _page(await api.get(path, params | focus), link.comment)
            except errors.NotFound:
                pass  # the thread may have outlived the comment
        return _page(await api.get(path, params), link.comment)

    async def _connect(self) -> "RedditApi":
        if not (self.settings.reddit_client_id and self.settings.reddit_client_secret):
            raise errors.Skipped(_NO_KEYS)
        if not self._api:
            module = await anyio.to_thread.run_sync(
                import_module, ".reddit_api", __package__, abandon_on_cancel=True
            )
            self._api = self._api or module.RedditApi(self.context)
        return self._api


class _Tree:
    """A thread's comments, and what the listing lacks."""

    def __init__(self, post: Json, listing: Json, focus: str | None) -> None:
        self.unfetched = 0
        self.continues = False  # a branch runs deeper than one request reaches
        self.has_focus = False
        self._post, self._focus = post, focus
        self.comments = self._comments(listing)

    def _comments(self, listing: Json | str) -> list[Comment]:
        for stub in _things(listing, "more"):
            self.unfetched += stub["count"]
            self.continues |= not stub["count"]
        things = sorted(_things(listing, "t1"), key=lambda thing: -(thing.get("score") or 0))
        comments = zip(things, map(self._comment, things), strict=True)
        # A deleted comment stays for the replies beneath it, even those that were not fetched.
        return [
            comment
            for thing, comment in comments
            if comment.body not in _GONE or comment.replies or _leads_on(thing)
        ]

    def _comment(self, thing: Json) -> Comment:
        author = thing.get("author") or "[deleted]"
        is_linked = thing["id"] == self._focus
        self.has_focus |= is_linked
        roles = {
            "OP": author == self._post.get("author") and author not in _GONE,
            "moderator": thing.get("distinguished") == "moderator",
            "linked": is_linked,
        }
        details = ["score hidden" if thing.get("score_hidden") else f"{thing.get('score') or 0:+}"]
        if _leads_on(thing):
            branch = f"{SITE}/comments/{self._post['id']}/comment/{thing['id']}"
            details.append(f"see {branch} for more replies")
        return Comment(
            "deleted account" if author in _GONE else f"u/{author}",
            thing["body"],
            tuple(role for role, applies in roles.items() if applies),
            tuple(details),
            self._comments(thing.get("replies") or ""),
        )


def _page(listings: list[Json], focus: str | None) -> Fetched:
    (post,) = _things(listings[0], "t3")
    tree = _Tree(post, listings[1], focus)
    rendered = render_comments(tree.comments)
    url, total = SITE + post["permalink"], post["num_comments"]
    author = f"u/{post.get('author') or '[deleted]'}"
    notes = list(rendered.notes)
    if tree.has_focus:
        notes.append(f"the linked comment, its parents and its replies; the whole thread is {url}")
    elif focus:
        notes.append("the linked comment is gone, so this is its thread")
    if tree.unfetched:
        notes.append(f"{rendered.shown:,} comments shown; {tree.unfetched:,} more were not fetched")
    if tree.continues:
        notes.append("some branches run deeper than was fetched; each links to the rest")
    shared = (post.get("crosspost_parent_list") or [post])[0]
    content = blocks(
        None if post.get("is_self") else f"**Link:** {href(post.get('url') or url)}",
        contained(post.get("selftext") or shared.get("selftext") or ""),
    )
    text = blocks(
        f"# {inline(post['title'])}",
        f"**r/{inline(post['subreddit'])}** • {inline(author)} • ⬆️ {post['score']}"
        f" • 💬 {total} comments\n🔗 {href(url)}",
        content and f"## Post content\n\n{content}",
        f"## Top comments ({total} total)",
        rendered.text,
    )
    published = day(post.get("created_utc")) or None
    return Fetched(
        url, text, title=post["title"], author=author, published=published, notes=tuple(notes)
    )


def _leads_on(comment: Json) -> bool:
    """Whether its unfetched replies are worth a link. A count of 0 means a deeper branch."""
    stubs = _things(comment.get("replies") or "", "more")
    return any(not 0 < stub["count"] < WORTH_A_LINK for stub in stubs)


def _things(listing: Json | str, kind: str) -> list[Json]:
    """No replies are an empty string, not an empty listing."""
    children = listing["data"]["children"] if isinstance(listing, dict) else ()
    return [child["data"] for child in children if child["kind"] == kind]


def _path(url: str) -> str:
    return urlsplit(url).path.rstrip("/").removesuffix(".json").rstrip("/")
