"""Every provider meets the same situations, and must tell them apart.

To add a provider, add a line to `CASES`. Its keywords name the situations in which the service
differs from `USUAL`: another outcome, or None where the situation cannot arise.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib.metadata import entry_points

import pytest

from researchpack.flow.errors import ProviderError
from researchpack.flow.limits import LocalGate, Policy
from researchpack.flow.link import Link
from researchpack.github.types import GithubFilters, Request
from researchpack.papers.types import PaperQuery
from researchpack.search.filters import Filters
from researchpack.search.types import Query
from tests.fakes import Reply, SearchService
from tests.fakes.scholarly import Work

USUAL = {
    "success": "found",
    "empty": "nothing",
    "bad_key": "AUTH_ERROR",
    "no_credit": "QUOTA_EXCEEDED",
    "throttled": "RATE_LIMITED",
    "unavailable": "SERVICE_UNAVAILABLE",
    "malformed": "PARSE_ERROR",  # JSON that breaks off
    "other_shape": "PARSE_ERROR",  # JSON, but not this service's
}
KEYLESS = {"bad_key": None, "no_credit": None}
NO_JSON = {"malformed": None, "other_shape": None}  # it hands over pages, which are judged later

# `await ask(provider, web, fake, empty)` arranges for something or nothing to be there, and asks.
Ask = Callable[..., Awaitable[object]]


def search(source="web"):
    async def ask(provider, web, fake, empty):
        fake.set_hits("*", [] if empty else ["https://example.org/a"])
        return (await provider.search(Query("seat cap", Filters(source=source)))).hits

    return ask


async def read(provider, web, fake, empty):
    url = web.site.add("" if empty else "<p>The cap is 40 seats.</p>")
    return "40 seats" in str((await provider.read(url)).body)


async def complete(provider, web, fake, empty):
    fake.always("" if empty else "An answer.")
    return (await provider.complete(fake.model, "Be brief.", "Well?", 50)).text


def site(missing, *added):
    async def ask(provider, web, fake, empty):
        return (await provider.read(missing if empty else fake.add(*added))).body

    return ask


async def papers(provider, web, fake, empty):
    if isinstance(fake, SearchService):
        fake.set_hits("*", [] if empty else ["https://example.org/a"])
    else:
        fake.works = [] if empty else [Work()]
    return await provider.search_papers(PaperQuery("seat cap"))


async def patents(provider, web, fake, empty):
    fake.set_hits("*", [] if empty else ["https://patents.google.com/patent/US11000001B2/en"])
    return await provider.search_patents("seat cap", 1)


async def issues(provider, web, fake, empty):
    name = "acme/empty" if empty else "acme/widgets"
    repo = fake.repo(name)
    if not empty:
        repo.issue("Seat cap", "The cap is 40 seats.")
    return (await provider.search_issues(Request("seat", GithubFilters(repo=name)), False)).items


async def thread(provider, web, fake, empty):
    fake.repo("acme/widgets").issue("Seat cap", "The cap is 40 seats.")
    address = f"{web.github_web.url}/acme/widgets/issues/{999 if empty else 1}"
    return (await provider.read(address)).body


GOOGLE_DOC = site("https://go.dev/none", "guide", "Text.")
REDDIT_POST = site("https://redd.it/none1")
VIDEO = site("https://youtu.be/NoSuchVideo")
STORY = site("https://news.ycombinator.com/item?id=999999")
QUESTION = site("https://stackoverflow.com/q/999999")


@dataclass
class Case:
    provider: str
    fake: str
    ask: Ask
    expected: dict[str, str]
    keyed: bool


def case(label, provider, fake, ask, keyed=True, **differences):
    expected = {name: outcome for name, outcome in (USUAL | differences).items() if outcome}
    return pytest.param(Case(provider, fake, ask, expected, keyed), id=f"{provider}-{label}")


CASES = [
    case("search", "serper", "serper", search()),
    case("images", "serper", "serper", search("images")),
    case("search", "jina", "jina_search", search()),
    case("search", "brave", "brave", search()),
    case("news", "brave", "brave", search("news")),
    case("search", "tavily", "tavily", search()),
    case("keyless", "tavily", "tavily", search(), keyed=False),
    case("search", "exa", "exa", search()),
    case("search", "searxng", "searxng", search(), no_credit=None),
    case("search", "openserp", "openserp", search(), no_credit=None),
    case("cloud", "openserp", "openserp_cloud", search()),
    case("search", "google-docs", "google_docs", search("google-docs")),
    case("search", "ddgs", "ddgs", search(), bad_key="BLOCKED", no_credit=None, **NO_JSON),
    case("news", "ddgs", "ddgs", search("news"), bad_key="BLOCKED", no_credit=None, **NO_JSON),
    case("read", "jina", "jina_reader", read),
    case("read", "scrapedo", "scrapedo", read, **NO_JSON),
    case("read", "kernel", "kernel", read),
    case("read", "openserp", "openserp_cloud", read),
    case("complete", "llm", "llm", complete),
    case("read", "google-docs", "google_docs", GOOGLE_DOC, empty="INVALID_INPUT"),
    case("read", "reddit", "reddit", REDDIT_POST, no_credit=None, empty="NOT_FOUND"),
    case("read", "youtube", "youtube", VIDEO, empty="NOT_FOUND", throttled="BLOCKED", **KEYLESS),
    case("read", "hackernews", "hackernews", STORY, empty="EMPTY", **KEYLESS),
    case("read", "stackexchange", "stackexchange", QUESTION, no_credit=None, empty="EMPTY"),
    case("read", "github", "github", thread, no_credit=None, empty="INVALID_INPUT"),
    case("search", "github", "github", issues, no_credit=None),
    case("papers", "crossref", "crossref", papers, **KEYLESS),
    case("papers", "arxiv", "arxiv", papers, **KEYLESS),
    case("papers", "europepmc", "europepmc", papers, **KEYLESS),
    case("papers", "openalex", "openalex", papers),
    case("papers", "serper", "serper", papers),
    case("patents", "serper", "serper", patents),
]
NOT_SERVICES = {"direct", "browser"}  # they fetch pages themselves; see tests/read


@pytest.mark.parametrize("case", CASES)
async def test_each_situation_is_told_apart(web, connect, case):
    fake = getattr(web, case.fake)
    fake.per_second = None
    outcomes = {}
    async with connect(*[case.fake] * case.keyed) as pack:
        provider = pack.engine.registry.provider(case.provider)
        for situation in case.expected:
            fake.heal()
            if situation == "other_shape":
                fake.fail(Reply({"unheard": ["of"]}))
            elif situation not in ("success", "empty"):
                fake.fail(situation, retry_after=0)
            outcomes[situation] = await outcome(web, provider, case, empty=situation == "empty")
    assert outcomes == case.expected


async def outcome(web, provider, case, empty):
    """Through a link of its own: no pacing, no retry, and no redaction to hide a leak."""
    policy = Policy(timeout=5)
    link = Link(case.provider, provider, policy, LocalGate("", policy), redact=str)
    try:
        found = await link.run(lambda _: case.ask(provider, web, getattr(web, case.fake), empty))
    except ProviderError as error:
        assert not any(key in str(error) for key in web.keys)
        assert 0 < len(str(error)) < 250
        return error.code
    return "found" if found else "nothing"


def test_every_built_in_provider_has_a_case():
    entries = entry_points(group="researchpack.providers")
    built_in = {entry.name for entry in entries if entry.value.startswith("researchpack.")}
    assert built_in - NOT_SERVICES == {each.values[0].provider for each in CASES}
