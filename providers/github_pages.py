"""An issue, a pull request or a file, read through the API."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import anyio

from researchpack.flow.call import current_call
from researchpack.flow.errors import NotFound, ProviderError, Rejected
from researchpack.github.types import PRIVATE_SCOPE, Item
from researchpack.read.thread import Comment, contained, render_comments
from researchpack.read.types import Fetched
from researchpack.text.escape import blocks, code, inline

from . import github_items as items
from .github_api import NOT_FOUND, RAW, Api

MOST_COMMENTS = 500  # of each kind
MOST_REF_PARTS = 3  # a branch's name may hold slashes, and a URL does not say where it ends
MEDIA_TYPES = {"csv": "text/csv", **dict.fromkeys(("md", "markdown", "mdx"), "text/markdown")}

_PAGE = re.compile(
    r"/(?P<repo>[\w-]+/(?!\.+/)[\w.-]+)/"
    r"(?:(?:issues|pull)/(?P<number>\d{1,9})/?|(?:blob|raw)/(?P<file>[^/]+/.+))",
    re.ASCII,
)


def address(url: str, web: str) -> re.Match[str] | None:
    page, site = urlsplit(url), urlsplit(web)
    if page.netloc.lower().removeprefix("www.") != site.netloc.lower():
        return None
    if ".." in unquote(page.path).split("/") or not page.path.startswith(site.path):
        return None
    return _PAGE.fullmatch(page.path.removeprefix(site.path))


async def read(api: Api, url: str) -> Fetched:
    page = address(url, api.web)
    assert page
    repo = page["repo"]
    try:
        if page["number"]:
            return await _thread(api, repo, int(page["number"]))
        return await _file(api, url, repo, page["file"])
    except (NotFound, Rejected) as error:
        # Any other reason would tell a stranger that a private repository exists.
        if (await api.repository(repo)).private:
            raise NotFound(NOT_FOUND) from None
        # The page itself may still be there: a discussion, say, or a folder.
        raise Rejected("not in the API") if isinstance(error, NotFound) else error from None


async def _thread(api: Api, repo: str, number: int) -> Fetched:
    data = (await api.get(f"/repos/{repo}/issues/{number}")).json()
    repo = items.repo_of(data)
    post = items.issue(repo, data)
    private = await _is_private(api, repo)
    comments, notes = await _comments(api, post, data.get("comments", 1))
    thread = render_comments(comments)
    text = blocks(
        f"# {inline(post.title)}",
        _facts(post),
        contained(post.text),
        thread.text and f"## Comments ({thread.shown})\n\n{thread.text}",
    )
    return Fetched(
        post.url,
        text,
        title=post.title,
        author=post.author,
        published=post.created,
        notes=(*notes, *thread.notes),
        private=private,
    )


async def _file(api: Api, url: str, repo: str, ref_and_path: str) -> Fetched:
    private = await _is_private(api, repo)
    parts = unquote(ref_and_path).removeprefix("refs/heads/").split("/")
    for cut in range(1, min(MOST_REF_PARTS + 1, len(parts))):
        ref, path = "/".join(parts[:cut]), "/".join(parts[cut:])
        try:
            target = f"/repos/{repo}/contents/{quote(path)}"
            response = await api.get(target, {"ref": ref}, accept=RAW)
        except NotFound:
            continue
        is_json = response.headers.get("content-type", "").startswith("application/json")
        if is_json and response.content.startswith(b'[{"name"'):
            break  # a folder's listing
        kind = PurePosixPath(path).suffix.lower()[1:]
        file = Fetched(url, response.content, title=f"{repo}: {path}", private=private)
        if kind in MEDIA_TYPES:
            return replace(file, content_type=MEDIA_TYPES[kind])
        return replace(file, code_language=kind if kind.isalnum() else "")
    raise NotFound(NOT_FOUND)


async def _is_private(api: Api, repo: str) -> bool:
    """Stops a stranger here, before the kind or the size of a file can give it away."""
    private = bool(api.settings.github_token) and (await api.repository(repo)).private
    if private and not current_call().caller.may(PRIVATE_SCOPE):
        raise NotFound(NOT_FOUND)
    return private


async def _comments(api: Api, post: Item, count: int) -> tuple[list[Comment], list[str]]:
    """Comments, reviews and review threads in the order in which they were written."""
    repo, number, notes = post.repo, int(post.name), []
    paths = {"comments": f"issues/{number}/comments"} if count else {}
    if post.type == "pull_request":
        paths["reviews"] = f"pulls/{number}/reviews"
        paths["review comments"] = f"pulls/{number}/comments"
    lists: dict[str, list[Any]] = {"comments": [], "reviews": [], "review comments": []}

    async def fetch(kind: str) -> None:
        try:
            lists[kind], more = await api.pages(f"/repos/{repo}/{paths[kind]}", MOST_COMMENTS)
        except ProviderError as error:
            notes.append(api.settings.redact(f"the {kind} could not be read: {error}"))
        else:
            if more:
                notes.append(f"only the first {MOST_COMMENTS} {kind} were read")

    await anyio.amap(fetch, paths)
    said = [items.comment(repo, data) for data in lists["comments"]]
    reviews = items.reviews(repo, number, lists["reviews"])
    said += [review for review in reviews if review.text or review.title != "commented"]
    dated = [(item.created or "", _comment(item, post, [])) for item in said]
    replies: dict[int, list[Comment]] = {}
    for data in lists["review comments"]:
        item = items.review_comment(repo, data)
        if (parent := data.get("in_reply_to_id")) in replies:
            replies[parent].append(_comment(item, post, []))
        else:
            replies[data["id"]] = []
            place = f"{item.path}:{data['line']}" if data.get("line") else item.path
            dated.append((item.created or "", _comment(item, post, replies[data["id"]], place)))
    return [comment for _, comment in sorted(dated, key=lambda pair: pair[0])], sorted(notes)


def _comment(item: Item, post: Item, replies: list[Comment], place: str | None = None) -> Comment:
    marks = {"OP": item.author == post.author != "ghost", "maintainer": item.maintainer}
    roles = tuple(role for role, applies in marks.items() if applies)
    details = (item.created and item.created[:10], item.title and f"review: {item.title}", place)
    return Comment(item.author or "", item.text, roles, tuple(filter(None, details)), replies)


def _facts(post: Item) -> str:
    assert post.issue
    issue, kind = post.issue, post.type.replace("_", " ").capitalize()
    facts = (
        f"{kind} {inline(post.repo)}#{issue.number}",
        f"{issue.state} ({issue.outcome})" if issue.outcome else issue.state,
        f"by {inline(post.author or '')}{' **[maintainer]**' if post.maintainer else ''}",
        issue.labels and "labels: " + ", ".join(map(code, issue.labels)),
        issue.milestone and f"milestone: {code(issue.milestone)}",
        issue.assignees and "assigned to " + ", ".join(map(inline, issue.assignees)),
    )
    return " · ".join(fact for fact in facts if fact)
