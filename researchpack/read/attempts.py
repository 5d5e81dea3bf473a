"""One URL's way down the reading chain."""

from dataclasses import dataclass, field, replace
from functools import partial

from researchpack.flow import errors
from researchpack.flow.chain import ChainFailed, run_chain
from researchpack.flow.link import Link, OnStart, Step
from researchpack.provider import Context
from researchpack.read.convert import convert
from researchpack.read.types import Document, Fetched, Page, Reader, Renderer, SiteReader, Verdict
from researchpack.read.verdict import judge
from researchpack.settings import Settings
from researchpack.text.escape import defuse
from researchpack.text.urls import host_of


@dataclass
class Attempts:
    """What each reader has made of the URL so far. It outlives a deadline that cuts the chain."""

    context: Context
    copies: list[Page] = field(default_factory=list)  # the bad ones
    failures: dict[str, errors.ProviderError] = field(default_factory=dict)

    async def follow(
        self, url: str, sites: list[Link[SiteReader]], readers: list[Link[Reader]]
    ) -> Page:
        self.copies, self.failures = [], {}  # of an earlier try, whose call has not yet replied
        first_hosted = next((link for link in readers if link.provider.reader_url), None)

        def doubtful(link: Link[Reader]) -> bool:
            """A wall that stopped us often stops a plain hosted reader too."""
            return link is first_hosted and self._met(Verdict.WALL)

        steps = [Step(link, partial(self._read_site, link, url)) for link in sites]
        steps += [Step(r, partial(self._read, r, url), partial(doubtful, r)) for r in readers]
        page = await run_chain(steps, self.failures)
        # The ordinary page is less than a transcript or a whole thread, so say why it stands in.
        passed = self.failures.keys() & {link.name for link in sites} - {page.reader}
        notes = tuple(f"{name}: {self.failures[name]}" for name in passed)
        return replace(page, document=replace(page.document, notes=page.document.notes + notes))

    def outcome(self, error: errors.ProviderError) -> tuple[Page | None, errors.ProviderError]:
        """The least bad copy that any reader gave, and why there is no better."""
        if isinstance(error, errors.NotFound | errors.Refused):
            return None, error
        if isinstance(error, errors.TimedOut | errors.StillLoading) and self.failures:
            error = type(error)(f"{error}. So far, {ChainFailed(self.failures)}")
        worded = [copy for copy in self.copies if copy.document.text.strip()]
        return max(worded, key=lambda copy: len(copy.document.text), default=None), error

    def _met(self, verdict: Verdict) -> bool:
        return any(copy.verdict is verdict for copy in self.copies)

    async def _read_site(self, link: Link[SiteReader], url: str, on_start: OnStart) -> Page:
        fetched = await link.run(lambda reader: reader.read(url), on_start)
        return make_page(fetched, await convert(fetched), link.name, self.context.settings)

    async def _read(self, link: Link[Reader], url: str, on_start: OnStart) -> Page:
        reader = link.provider
        if reader.reader_url and not await self.context.guard.may_share(url, reader.reader_url):
            raise errors.Skipped("skipped, as the URL is private or holds credentials")
        fetch = reader.read
        if self._met(Verdict.SHELL) and isinstance(reader, Renderer):
            fetch = reader.render
        fetched = await link.run(lambda _: fetch(url), on_start, key=host_of(url))
        document = await convert(fetched)
        throttled = fetched.status == 429 and not fetched.challenged
        verdict = Verdict.THROTTLED if throttled else judge(fetched, document)
        page = make_page(fetched, document, link.name, self.context.settings)
        if verdict is Verdict.GOOD:
            return page
        self.copies.append(replace(page, verdict=verdict))
        raise _objection(verdict, fetched, first_hand=not reader.reader_url)


def make_page(fetched: Fetched, document: Document, reader: str, settings: Settings) -> Page:
    """Text is made safe once, here, so that offsets and quotes refer to it as it is shown."""
    redact = settings.redact_content  # a site or a reader may echo one of our keys
    document = replace(
        document,
        text=defuse(redact(document.text)),
        title=document.title and defuse(redact(document.title)),
        author=document.author and defuse(redact(document.author)),
        published=document.published and redact(document.published),
        notes=tuple(map(redact, document.notes)),
    )
    return Page(redact(fetched.url), document, reader, private=fetched.private)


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
