"""Ties a finding to the words of a page."""

from dataclasses import dataclass, field

import anyio

from researchpack.flow.errors import ProviderError, Rejected
from researchpack.logs.book import Logbook
from researchpack.logs.entries import REFUSED, Entry, Mention, digest
from researchpack.logs.log import Log
from researchpack.read.service import Readers
from researchpack.read.views import full_text
from researchpack.text.escape import code, inline, one_line
from researchpack.text.urls import clean_url
from researchpack.verify.quotes import Quote, closest_passage, find_quote

LONGEST_TITLE = 200


class Misquoted(Rejected):
    code = "QUOTE_NOT_FOUND"

    def __init__(self, closest: str | None) -> None:
        super().__init__("no finding was recorded, as the page does not have these words")
        self.closest = closest


@dataclass(frozen=True)
class Citation:
    source: Mention
    quote: Quote
    pages: dict[str, str] = field(default_factory=dict)  # for the log to keep


def mention(url: str, title: str, text: str | None) -> Mention:
    return Mention(url, one_line(title, LONGEST_TITLE), "" if text is None else digest(text))


async def cite(logbook: Logbook, readers: Readers, log: Log, url: str, typed: str) -> Citation:
    """Check a quote against the log's copies of a page, then against all that the page shows."""
    texts = []
    for copy in log.copies(url) or log.copies(clean_url(url)):
        texts.append(await logbook.text_of(log, copy))
        if quote := await anyio.to_thread.run_sync(find_quote, typed, texts[-1]):
            return Citation(copy, quote)
    [reading] = await readers.read_all([url])
    if reading.page and not reading.error:
        text = reading.text
        if not (quote := await anyio.to_thread.run_sync(find_quote, typed, text)):
            text = await full_text(reading.page)
            quote = await anyio.to_thread.run_sync(find_quote, typed, text)
        if quote:
            copy = mention(clean_url(reading.url), reading.page.document.title or "", text)
            return Citation(copy, quote, {copy.page: text})
        texts.append(text)
    if not texts:
        raise _unreadable(reading.error)
    raise Misquoted(await anyio.to_thread.run_sync(closest_passage, typed, texts[0]))


def refusal(finding: Entry, url: str, typed: str, error: ProviderError) -> Entry:
    """So that whoever resumes the log knows that the claim was tried, and does not stand."""
    why = "is not on" if isinstance(error, Misquoted) else "could not be checked on"
    text = f"{inline(finding.text, 300)} (“{inline(typed, 300)}” {why} {code(url, 500)})"
    return Entry("step", text, branch=finding.branch, tool=REFUSED)


def _unreadable(error: ProviderError | None) -> ProviderError:
    failure = ProviderError(f"no finding was recorded, as the page cannot be read: {error}")
    failure.code = (error or failure).code
    return failure
