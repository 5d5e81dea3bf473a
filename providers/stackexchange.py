"""Questions on Stack Overflow and its sister sites, with their answers and comments."""

import re
from dataclasses import dataclass
from html import unescape
from typing import NamedTuple
from urllib.parse import urlsplit

import anyio
import httpx2

from researchpack.flow import errors
from researchpack.flow.limits import Policy, Rate
from researchpack.provider import Context, Json, Provider, envelope, given, reveal
from researchpack.read.thread import Comment, contained, day, render_comments
from researchpack.read.types import Fetched
from researchpack.text.escape import blocks, inline
from researchpack.text.urls import host_of

from .addresses import root

MOST_ANSWERS = 99  # with the question, as many posts as one request for comments may name
MOST_COMMENTS = 100

_SITE = re.compile(
    r"(?!(?:api|chat|data|area51)\.)(?:[a-z0-9-]+\.){1,2}stackexchange\.com"
    r"|(?:[a-z]{2}\.)?(?:meta\.)?"
    r"(?:(?:stackoverflow|superuser|serverfault|askubuntu|stackapps)\.com|mathoverflow\.net)"
)
_QUESTION = re.compile(r"/(?:questions/(\d+)(?:/[^/]*(?:/(\d+))?)?|q/(\d+)(?:/\d+)?)/?", re.A)
_ANSWER = re.compile(r"/(?:a|answers)/(\d+)(?:/\d+)?/?", re.A)


class PostId(NamedTuple):
    site: str  # as the API names it: stackoverflow, unix, mathoverflow.net
    question: str | None
    answer: str | None


def parse_post(url: str) -> PostId | None:
    host, path = host_of(url).removeprefix("www."), urlsplit(url).path
    if not _SITE.fullmatch(host):
        return None
    site = host.removesuffix(".com").removesuffix(".stackexchange")
    if found := _QUESTION.fullmatch(path):
        return PostId(site, found[1] or found[3], found[2])
    return PostId(site, None, found[1]) if (found := _ANSWER.fullmatch(path)) else None


class StackExchange(Provider):
    is_open = True

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self._resumes: dict[str, float] = {}  # for each method that was told to back off

    def policy(self, role: str) -> Policy:
        # Up to four requests a page, and an address is banned at 30 a second.
        return Policy(20, patience=8, concurrency=6, rate=Rate(6, 1))

    def handles(self, url: str) -> bool:
        return parse_post(url) is not None

    async def read(self, url: str) -> Fetched:
        post = parse_post(url)
        assert post
        site = post.site
        id = post.question or _only(await self._get(site, "answers/{}", post.answer))["question_id"]
        asked, answered = await self._question_and_answers(site, id)
        question, answers = _only(asked), answered["items"]
        notes = []
        if answered.get("has_more"):
            notes.append(f"only the top {MOST_ANSWERS} answers were fetched")
        posts = ";".join(map(str, [id, *(answer["answer_id"] for answer in answers)]))
        try:
            remarks = await self._get(site, "posts/{}/comments", posts, MOST_COMMENTS)
        except errors.ProviderError as error:
            remarks = {"items": []}
            notes.append(f"the comments could not be fetched: {self.settings.redact(str(error))}")
        if remarks.get("has_more"):
            notes.append(f"only the top {MOST_COMMENTS} comments were fetched")
        thread = _Thread(question, answers, remarks.get("items") or [], post.answer)
        return await anyio.to_thread.run_sync(thread.page, notes)

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        """Its errors are all HTTP 400, and name themselves in the body."""
        if response.status_code != 400:
            return super().error(response)
        name, message = envelope(response).get("error_name"), self.explain(response)
        if name == "throttle_violation":
            stated = re.search(r"(\d+) seconds", message)
            remedy = "" if self.settings.stackexchange_api_key else "; set STACKEXCHANGE_API_KEY"
            wait = float(stated[1]) if stated else 30
            return errors.Throttled(f"over its quota{remedy}", retry_after=wait)
        if name in ("internal_error", "temporarily_unavailable"):
            return errors.Unavailable("unavailable")
        if re.search(r"\bkey\b", message):
            return errors.BadKey("key refused")
        return super().error(response)

    async def _question_and_answers(self, site: str, id: object) -> tuple[Json, Json]:
        try:
            return await anyio.gather(
                self._get(site, "questions/{}", id),
                self._get(site, "questions/{}/answers", id, MOST_ANSWERS),
            )
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _get(self, site: str, method: str, ids: object, top: int | None = None) -> Json:
        if (wait := self._resumes.get(method, 0) - anyio.current_time()) > 0:
            raise errors.Throttled(f"asked to back off for {wait:.0f}s", retry_after=wait)
        key = reveal(self.settings.stackexchange_api_key)
        params = given({"site": site, "filter": "withbody", "key": key})
        if top:
            params |= {"sort": "votes", "order": "desc", "pagesize": top}
        url = f"{root(self.settings.stackexchange_base_url, '/2.3')}/{method.format(ids)}"
        wrapper: Json = (await self.request("GET", url, params=params)).json()
        if backoff := wrapper.get("backoff"):
            self._resumes[method] = anyio.current_time() + backoff
        return wrapper


@dataclass(frozen=True)
class _Thread:
    question: Json
    answers: list[Json]
    remarks: list[Json]  # the site's "comments", on the question and on each answer
    linked: str | None  # the id of the answer that the URL names

    def page(self, notes: list[str]) -> Fetched:
        question, title = self.question, unescape(self.question["title"])
        facts = (
            f"Asked by {inline(_author(question))}" if "owner" in question else None,
            *_details(question),
            question.get("tags") and f"tags: {inline(', '.join(question['tags']))}",
            question.get("closed_reason") and f"closed: {inline(question['closed_reason'])}",
        )
        ranked = sorted(
            self.answers,
            key=lambda a: (self._is_linked(a), self._is_accepted(a), a.get("score") or 0),
            reverse=True,
        )
        answers = render_comments([self._answer(answer) for answer in ranked])
        remarks = render_comments(self._remarks_on(question["question_id"]))
        text = blocks(
            f"# {inline(title)}",
            " • ".join(filter(None, facts)),
            contained(self._markdown(question)),
            remarks.text and f"## Comments on the question\n\n{remarks.text}",
            f"## Answers ({len(ranked)})",
            answers.text,
        )
        return Fetched(
            question["link"],
            text,
            title=title,
            author=_author(question) if "owner" in question else None,
            published=day(question.get("creation_date")) or None,
            notes=(*notes, *answers.notes),
        )

    def _answer(self, answer: Json) -> Comment:
        marks = {"accepted": self._is_accepted(answer), "linked": self._is_linked(answer)}
        roles = tuple(role for role, applies in marks.items() if applies)
        return self._comment(answer, roles, self._remarks_on(answer["answer_id"]))

    def _is_accepted(self, answer: Json) -> bool:
        is_named = answer["answer_id"] == self.question.get("accepted_answer_id")
        return is_named or bool(answer.get("is_accepted"))

    def _is_linked(self, answer: Json) -> bool:
        return str(answer["answer_id"]) == self.linked

    def _remarks_on(self, post: int) -> list[Comment]:
        own = [remark for remark in self.remarks if remark.get("post_id") == post]
        own.sort(key=lambda remark: remark.get("creation_date") or 0)
        return [self._comment(remark, (), []) for remark in own]

    def _comment(self, post: Json, roles: tuple[str, ...], replies: list[Comment]) -> Comment:
        asker = _owner(self.question).get("user_id")
        if asker and asker == _owner(post).get("user_id"):
            roles += ("OP",)
        return Comment(_author(post), self._markdown(post), roles, _details(post), replies)

    def _markdown(self, post: Json) -> str:
        from researchpack.read.html import fragment_to_markdown

        return fragment_to_markdown(post["body"], self.question["link"])


def _only(wrapper: Json) -> Json:
    if not wrapper["items"]:  # not final: the site redirects a post that was moved
        raise errors.Empty("no such post: it may have been deleted or moved")
    post: Json = wrapper["items"][0]
    return post


def _owner(post: Json) -> Json:
    return post.get("owner") or {}


def _author(post: Json) -> str:
    return unescape(_owner(post).get("display_name") or "deleted account")


def _details(post: Json) -> tuple[str, ...]:
    written, edited = day(post.get("creation_date")), day(post.get("last_edit_date"))
    return tuple(
        filter(None, (f"{post.get('score') or 0:+}", written, edited and f"edited {edited}"))
    )
