"""One URL's way down the reading chain."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from mimetypes import guess_type
from urllib.parse import urlsplit

from researchpack.flow import errors
from researchpack.flow.chain import ChainFailed, run_chain
from researchpack.flow.link import Link, OnStart, Step
from researchpack.flow.sharing import SharedWork
from researchpack.net.memory import holding_download
from researchpack.net.shortcut import Way
from researchpack.net.slots import held_off
from researchpack.provider import Context
from researchpack.read.allowance import Allowance
from researchpack.read.convert import convert
from researchpack.read.source import PackedHtml
from researchpack.read.types import (
    Document,
    Fetched,
    Page,
    Reader,
    Renderer,
    Sign,
    SiteReader,
    Verdict,
)
from researchpack.read.verdict import doubts, judge
from researchpack.settings import Settings
from researchpack.store.published import Published
from researchpack.text.escape import defuse
from researchpack.text.secrets import has_secret
from researchpack.text.urls import host_of, on_site

DIRECT = "direct"
# Seconds for which a hosted reader runs alone when it is likely to fail.
AFTER_WALL = 0.3
BEFORE_SOLVER = 1.0

# As Wikimedia's sites and the SEC's word it.
_WANTS_CONTACT = re.compile(r"(robot|user-agent) policy|undeclared automated tool", re.IGNORECASE)


@dataclass
class Attempts:
    """What each reader has made of the URL so far. It outlives a deadline that cuts the chain."""

    context: Context
    published: Published
    allowance: Allowance = field(default_factory=Allowance)
    copies: list[Page] = field(default_factory=list)  # the bad ones
    failures: dict[str, errors.ProviderError] = field(default_factory=dict)
    _locked: bool = False  # the site has answered 401
    _challenged: bool = False  # it tests its visitors with a script
    _shortcut: Way | None = None
    _stopped_at: Page | None = None  # the wall or the shell that the direct fetch met

    async def follow(
        self, url: str, sites: list[Link[SiteReader]], readers: list[Link[Reader]]
    ) -> Page:
        # What an earlier try learned, whose call has not yet replied.
        self.copies, self.failures, self._stopped_at = [], {}, None
        self._locked = self._challenged = False
        hosted = [link for link in readers if link.provider.is_hosted]
        readers = self._from_shortcut(url, readers)
        read = partial(self._read, url, can_hand_on=bool(hosted))
        head_start = partial(self._head_start, hosted)
        steps = [Step(link, partial(self._read_site, link, url)) for link in sites]
        favourite = self._shortcut and self._shortcut.reader
        steps += [
            Step(link, partial(read, link), partial(head_start, link), link.name == favourite)
            for link in readers
        ]
        try:
            page = await run_chain(steps, self.failures)
        finally:
            if self._shortcut and self._shortcut.reader in self.failures:
                self.context.clients.slots[url].shortcut.forget()
        # Browsers are scarce, so one that merely outran the proxy does not get the site's pages.
        outran = any(
            solver.name == page.reader and link.name not in self.failures
            for link, solver in _ahead_of_solvers(hosted).items()
        )
        if (stop := self._stopped_at) and not outran:
            way = Way(page.reader, rendered=self._met(Verdict.SHELL))
            self.context.clients.slots[stop.url].shortcut.note_through(way)
        notes = page.document.notes + self._why_not_better(page, sites)
        return replace(page, document=replace(page.document, notes=notes))

    def outcome(self, error: errors.ProviderError) -> tuple[Page | None, errors.ProviderError]:
        """The least bad copy that any reader gave, and why there is no better."""
        if isinstance(error, errors.NotFound | errors.Refused):
            return None, error
        if isinstance(error, errors.TimedOut | errors.StillLoading) and self.failures:
            error = type(error)(f"{error}. So far, {ChainFailed(self.failures)}")
        worded = [copy for copy in self.copies if copy.document.text.strip()]
        return max(worded, key=lambda copy: len(copy.document.text), default=None), error

    def _from_shortcut(self, url: str, readers: list[Link[Reader]]) -> list[Link[Reader]]:
        """The readers, led by the one that got through to this site before."""
        way = self.context.clients.slots[url].shortcut.take()
        is_file = guess_type(urlsplit(url).path)[0] not in (None, "text/html")
        self._shortcut = way = None if way and way.rendered and is_file else way
        return sorted(readers, key=lambda link: not way or link.name != way.reader)

    def _head_start(self, hosted: list[Link[Reader]], link: Link[Reader]) -> float | None:
        """A wall often stops a plain hosted reader too, and a challenge all but a browser."""
        if link not in hosted or not self._met(Verdict.WALL):
            return None
        if self._challenged and link in _ahead_of_solvers(hosted):
            return BEFORE_SOLVER
        return AFTER_WALL if link is hosted[0] else None

    def _why_not_better(self, page: Page, sites: list[Link[SiteReader]]) -> tuple[str, ...]:
        """A page is less than a transcript or a thread, and a site's wish to be spared matters."""
        names = {link.name for link in sites}
        if isinstance(self.failures.get(DIRECT), errors.Throttled):
            names.add(DIRECT)
        passed = (self.failures.keys() & names) - {page.reader}
        return tuple(f"{name}: {self.failures[name]}" for name in sorted(passed))

    def _met(self, verdict: Verdict) -> bool:
        return any(copy.verdict is verdict for copy in self.copies)

    async def _read_site(self, link: Link[SiteReader], url: str, on_start: OnStart) -> Page:
        with holding_download():
            fetched = await link.run(lambda reader: reader.read(url), on_start)
            return make_page(fetched, await convert(fetched), link.name, self.context.settings)

    async def _read(
        self, url: str, link: Link[Reader], on_start: OnStart, *, can_hand_on: bool
    ) -> Page:
        reader = link.provider
        if reader.reader_url:
            await self._check_shareable(url, reader.reader_url)
        elif can_hand_on and (wait := self.context.clients.slots[url].wait) > link.patience:
            raise held_off(wait)
        fetch = reader.read
        scripted = self._met(Verdict.SHELL) or self._shortcut == Way(link.name, rendered=True)
        if scripted and isinstance(reader, Renderer):
            fetch = reader.render
        request: Callable[[], Awaitable[Fetched]]
        request = partial(link.run, lambda _: fetch(url), on_start, key=host_of(url))
        if reader.solves_challenges:  # if another reader wins, it need not wait for the closing
            request = SharedWork(self.context.background, request).join
        with holding_download():
            fetched = await request()
            self.allowance.check_unconverted(fetched)
            document = await convert(fetched)
        self._locked |= fetched.status == 401
        self._challenged |= fetched.challenged or Sign.CHALLENGE in document.signs
        throttled = fetched.status == 429 and not fetched.challenged
        verdict = Verdict.THROTTLED if throttled else judge(fetched, document, url, self._wall())
        if verdict is Verdict.GOOD:
            document = replace(document, notes=document.notes + doubts(fetched, document, url))
        page = make_page(fetched, document, link.name, self.context.settings)
        if link.name == DIRECT:
            self._note_direct(page, verdict)
        if verdict is Verdict.GOOD:
            return page
        self.copies.append(replace(page, verdict=verdict))
        objection = _objection(verdict, fetched, first_hand=not reader.is_hosted)
        wants_contact = fetched.status in (403, 429) and _WANTS_CONTACT.search(document.text)
        if wants_contact and link.name == DIRECT and not self.context.settings.fetch_contact:
            objection.args = (f"{objection}; the site wants a contact address: set FETCH_CONTACT",)
        raise objection

    async def _check_shareable(self, url: str, reader_url: str) -> None:
        guard, host = self.context.guard, host_of(url)
        private = await guard.is_private(url)
        if not (private or self._locked or has_secret(url)) or await guard.is_own(reader_url):
            return
        if private:
            raise errors.Skipped("skipped, as the URL is private or holds credentials")
        allowed = any(on_site(url, site) for site in self.context.settings.reader_allow_hosts)
        if not (allowed or await self.published.has(url)):
            why = "the site asks for a login" if self._locked else "it holds what may be a token"
            remedy = f"to allow it, add {host} to READER_ALLOW_HOSTS"
            raise errors.Skipped(f"not sent this URL, as {why}; {remedy}")

    def _wall(self) -> Document | None:
        return next((copy.document for copy in self.copies if copy.verdict is Verdict.WALL), None)

    def _note_direct(self, page: Page, verdict: Verdict) -> None:
        """It goes to the account of the host that answered, which a redirect may have changed."""
        if verdict in (Verdict.GOOD, Verdict.WALL, Verdict.SHELL):
            self.context.clients.slots[page.url].shortcut.note_direct(good=verdict is Verdict.GOOD)
            self._stopped_at = None if verdict is Verdict.GOOD else page


def make_page(fetched: Fetched, document: Document, reader: str, settings: Settings) -> Page:
    """Text is made safe once, here, so that offsets and quotes refer to it as it is shown."""
    redact = settings.redact_content  # a site or a reader may echo one of our keys
    source = PackedHtml.of(redact(document.html)) if document.html else None
    document = replace(
        document,
        text=defuse(redact(document.text)),
        title=document.title and defuse(redact(document.title)),
        author=document.author and defuse(redact(document.author)),
        published=document.published and redact(document.published),
        notes=tuple(map(redact, document.notes)),
        html="",
    )
    return Page(
        redact(fetched.url),
        document,
        reader,
        private=fetched.private,
        no_store=fetched.no_store,
        source=source,
    )


def _ahead_of_solvers(readers: list[Link[Reader]]) -> dict[Link[Reader], Link[Reader]]:
    """Each reader whose next one solves challenges, with that one."""
    return {link: after for link, after in pairwise(readers) if after.provider.solves_challenges}


def _objection(verdict: Verdict, fetched: Fetched, *, first_hand: bool) -> errors.ProviderError:
    """Only our own fetch is worth a retry: a hosted reader would bill for it."""
    reason = f"{verdict} (HTTP {fetched.status})" if fetched.status >= 400 else str(verdict)
    match verdict:
        case Verdict.MISSING:
            return errors.NotFound(reason)
        case Verdict.THROTTLED if first_hand:
            return errors.Throttled(reason, retry_after=fetched.retry_after)
        case Verdict.ERROR if first_hand and fetched.status in (502, 503, 504):
            return errors.Unavailable(reason, retry_after=fetched.retry_after)
        case Verdict.EMPTY | Verdict.SHELL:
            return errors.Empty(reason)
        case Verdict.WALL | Verdict.THROTTLED:
            return errors.Blocked(reason)
    return errors.Rejected(reason)
