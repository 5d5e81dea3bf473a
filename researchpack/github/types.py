"""What the index holds, what it is asked and what it finds. Times are UTC: 2026-01-31T09:00:00Z."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from researchpack.index.types import Fusion

Type = Literal[
    "issue",
    "pull_request",
    "issue_comment",
    "pr_review",
    "pr_review_comment",
    "release",
    "doc",
    "wiki_doc",
    "diff",
]
Sort = Literal["relevance", "updated_desc", "created_desc"]
Feed = Literal["issues", "comments", "review comments"]  # lists that can be read from a time on

DOCUMENTS: tuple[Type, ...] = ("doc", "wiki_doc")
PRIVATE_SCOPE = "github:private"

_REPO = re.compile(
    r"(?:(?:https?://|git@)[^/]+?[/:]|(?:www\.)?github\.com/)?"
    r"(?P<owner>\w[\w-]{0,99})/(?P<name>(?!\.+(?:/|$))[\w.-]{1,100}?)(?:\.git)?(?:[/?#].*)?",
    re.ASCII | re.IGNORECASE,
)


def repo_name(typed: str) -> str:
    """`owner/name` in lower case, also from the repository's URL."""
    if not (found := _REPO.fullmatch(typed.strip(" \t\r\n\ufeff\u200b\"'<>"))):
        raise ValueError("must be OWNER/REPO, or the repository's URL")
    return f"{found['owner']}/{found['name']}".lower()


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def second_before(moment: str) -> str:
    return timestamp(datetime.fromisoformat(moment) - timedelta(seconds=1))


def topic_of(
    repo: str, kind: Literal["issue", "commit", "release", "doc", "wiki"], name: object
) -> str:
    """What items fold under, and what a mention names. Pull requests are numbered as issues."""
    return f"{repo} {kind} {name}"


@dataclass(frozen=True)
class Repository:
    name: str
    id: int
    private: bool
    branch: str
    has_wiki: bool
    moved_to: str | None = None  # its name now, if it was renamed


@dataclass(frozen=True)
class Issue:
    """The facts of an issue or pull request. They hold for its comments and reviews too."""

    number: int
    state: str  # open or closed
    outcome: str | None = None  # such as merged, or not planned
    labels: tuple[str, ...] = ()
    milestone: str | None = None
    assignees: tuple[str, ...] = ()
    comments: int = 0


@dataclass(frozen=True)
class Item:
    """One row of the index."""

    repo: str
    type: Type
    name: str  # unique within its repository and type
    topic: str
    url: str
    title: str = ""
    text: str = ""
    author: str | None = None
    maintainer: bool = False
    created: str | None = None
    updated: str | None = None
    path: str | None = None
    version: str | None = None  # a file's hash
    issue: Issue | None = None
    noise: bool = False  # a bot's comment or a "+1": counted, but never found


class Batch(NamedTuple):
    """One page of a list."""

    items: list[Item]
    next_url: str | None


class Found(NamedTuple):
    """The answer of the host's own search."""

    items: list[Item]
    total: int
    notes: list[str]


@dataclass(frozen=True)
class GithubFilters:
    repo: str | None = None
    type: Type | None = None
    state: str | None = None
    labels: tuple[str, ...] = ()
    milestone: str | None = None
    assignee: str | None = None
    since: str | None = None
    until: str | None = None

    @property
    def named(self) -> list[tuple[str, str]]:
        """The filters whose values a repository defines, and so can be mistyped."""
        given = [("milestone", self.milestone), ("assignee", self.assignee)]
        return [("labels", label) for label in self.labels] + [(n, v) for n, v in given if v]


@dataclass(frozen=True)
class Request:
    query: str
    filters: GithubFilters
    sort: Sort = "relevance"
    top_k: int = 10
    fusion: Fusion | None = None  # None: the best that is installed
    rerank: bool = True
    hops: int = 0
    fresh: bool = False  # update the index first


@dataclass(frozen=True)
class GithubHit:
    """The best item of a topic."""

    item: Item
    excerpt: str
    title: str  # for a comment, its issue's
    issue: Issue | None = None
    folded: tuple[Item, ...] = ()  # the topic's other matching items, without their text


@dataclass(frozen=True)
class Related:
    item: Item  # without its text
    via: str  # the title of what it mentions, or is mentioned by
    hops: int


@dataclass(frozen=True)
class Mistake:
    """A filter's value that occurs nowhere in the searched repositories."""

    filter: str
    value: str
    similar: tuple[str, ...]


@dataclass(frozen=True)
class Indexed:
    """A repository in the index."""

    name: str
    private: bool
    age: float | None  # seconds since an update last read all of its threads
    problem: str | None  # why the last update is unfinished


@dataclass(frozen=True)
class GithubResults:
    hits: tuple[GithubHit, ...]
    method: str
    total: int | None = None  # of matching topics, where that is known
    more: bool = False  # whether there are more, where their number is not known
    indexes: tuple[Indexed, ...] = ()  # none if GitHub's own search answered
    related: tuple[Related, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    notes: tuple[str, ...] = ()
