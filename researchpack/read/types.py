"""What readers return, and what the engine makes of it."""

from base64 import b64decode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple, Protocol, runtime_checkable

from researchpack.flow.errors import ProviderError
from researchpack.read.source import PackedHtml


@dataclass(frozen=True)
class Fetched:
    """A reader's copy of a URL, not yet converted or judged."""

    url: str  # after redirects
    body: bytes | str
    content_type: str = "text/markdown"  # as the header gives it, charset included
    status: int = 200  # the site's, not the reader's
    title: str | None = None
    author: str | None = None
    published: str | None = None
    notes: tuple[str, ...] = ()  # what the agent should know, such as comments left unfetched
    challenged: bool = False  # the reader itself saw signs of a captcha or a bot wall
    retry_after: float | None = None  # seconds that the site asked us to wait
    private: bool = False  # our key opened it: it is not cached, and needs the scope READER:private
    no_store: bool = False  # the site asks that no copy be stored, so it is cached only in memory
    code_language: str | None = None  # for a source file, which is shown as a code block
    with_links: bool = False  # list a web page's links too, while it is parsed anyway


class Sign(StrEnum):
    """Something in the markup of a page with little text, which bears on its verdict."""

    CHALLENGE = auto()  # a script, widget or form that tests the visitor
    GATE = auto()  # a password field or a captcha, anywhere
    LOGIN = auto()  # a password field where the content should be
    CONSENT = auto()  # a request to accept cookies where the content should be
    CONSENT_FORM = auto()  # there too, on a page without menus, a form that records consent
    MISSING = auto()  # the site marks it as its "not found" page
    UNLISTED = auto()  # it asks search engines to leave it out
    LEAVES = auto()  # it sends its visitor elsewhere
    SCRIPT = auto()
    HEAVY_SCRIPT = auto()
    ASKS_FOR_SCRIPT = auto()
    APP = auto()  # the element that a script draws the page in
    EMPTY_APP = auto()
    UNREAD = auto()  # its scripts hold far more prose than it shows
    NO_TEXT = auto()  # apart from menus, dialogues and what is hidden


@dataclass(frozen=True)
class Document:
    """Content as Markdown. Title, author and date are set only when the source states them."""

    text: str
    format: str = "markdown"  # or html, pdf, docx, xlsx, text, json, csv, feed and others
    title: str | None = None
    author: str | None = None
    published: str | None = None
    notes: tuple[str, ...] = ()
    signs: frozenset[Sign] = frozenset()
    left_out: int = 0  # characters of visible text, menus aside, that were not taken for content
    hurried: float | None = None  # the seconds that its call had left, if they were too few
    links: tuple["PageLink", ...] = field(default=(), repr=False)  # if `Fetched.with_links`
    html: str = field(default="", repr=False, compare=False)  # until it becomes `Page.source`


@dataclass(frozen=True)
class PageImage:
    """A picture for a model to look at."""

    base64: str = field(repr=False)
    mime_type: str  # image/png or image/jpeg
    width: int
    height: int
    page: int | None = None  # of a PDF, from 1
    pages: int | None = None

    @property
    def data(self) -> bytes:
        return b64decode(self.base64)


class PageLink(NamedTuple):
    url: str  # absolute
    text: str


class Verdict(StrEnum):
    GOOD = "good"
    MISSING = "not found"
    WALL = "blocked by a bot or login wall"
    THROTTLED = "rate limited by the site"
    SHELL = "an empty shell that needs script"
    EMPTY = "no text"
    ERROR = "an error page"


@dataclass(frozen=True)
class Page:
    url: str  # after redirects
    document: Document
    reader: str
    verdict: Verdict = Verdict.GOOD
    private: bool = False
    no_store: bool = False
    retracted: bool | None = None  # of a paper read by its identifier; None if nobody could say
    abstract_only: bool = False  # no open full text of that paper was read
    source: PackedHtml | None = field(default=None, compare=False)  # what `read.views` works from


@dataclass(frozen=True)
class Reading:
    """What became of one requested URL. With a page and an error, the page is the best bad copy."""

    url: str
    page: Page | None = None
    error: ProviderError | None = None
    age: float | None = None  # seconds in the cache

    @property
    def text(self) -> str:
        """The page as Markdown, or "" if there is none."""
        return self.page.document.text if self.page else ""


ReadPage = Callable[[str], Awaitable[Page]]


class Guide(Protocol):
    """Knows that the content of some addresses is best read at others."""

    def url_of(self, typed: str) -> str: ...

    async def follow(self, url: str, read: ReadPage) -> Page: ...


@runtime_checkable
class Reader(Protocol):
    solves_challenges: bool

    @property
    def reader_url(self) -> str | None: ...

    @property
    def is_hosted(self) -> bool: ...

    async def read(self, url: str) -> Fetched: ...


@runtime_checkable
class Renderer(Protocol):
    """A reader that runs scripts only on request, which is made once a page has proved a shell."""

    async def render(self, url: str) -> Fetched: ...


@runtime_checkable
class SiteReader(Reader, Protocol):
    """A better way into one site. It is tried before the chain, and its text is not judged."""

    def handles(self, url: str) -> bool: ...
