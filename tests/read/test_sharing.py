"""Which URLs hosted readers are told of."""

import pytest

from researchpack.net.guard import Guard
from researchpack.text.urls import host_of
from tests.fakes import Reply

RESET = "/reset/kX9fQ2mZ7pLw4RtY8vBn3HsD"


@pytest.fixture(autouse=True)
def as_on_the_internet(monkeypatch):
    """The sites on loopback count as public, and the readers as other people's."""

    async def no(self, url):
        return False

    monkeypatch.setattr(Guard, "is_private", no)
    monkeypatch.setattr(Guard, "is_own", no)


def locked(web, path="/account"):
    """Only our own fetch is asked to log in."""
    page = "<h1>Seats</h1><p>The cap is 40 seats.</p>"
    return web.site.add(lambda call: Reply("No.", 401) if call.headers else page, path=path)


@pytest.fixture(params=["token", "login"])
def url(request, web):
    return web.site.page("shell", path=RESET) if request.param == "token" else locked(web)


async def test_a_url_that_may_be_a_secret_stays_here_and_the_reply_says_why(web, connect, url):
    async with connect("jina", "scrapedo", "kernel") as pack:
        reply = str(await pack.raw_scrape_links(url))
    assert not (web.jina_reader.requests or web.scrapedo.requests or web.kernel.requests)
    assert ("may be a token" if RESET in url else "asks for a login") in reply
    assert f"add {host_of(url)} to READER_ALLOW_HOSTS" in reply.replace("\\", "")


async def test_the_user_can_allow_a_site(connect, url):
    async with connect("jina", reader_allow_hosts=host_of(url)) as pack:
        assert (await pack.raw_scrape_links(url)).readings[0].page.reader == "jina"


async def test_a_url_that_a_search_returned_is_handed_on(web, connect, url):
    web.index.set("seats", [url])
    async with connect("serper", "jina") as pack:
        await pack.raw_web_search("seats")
        assert not (await pack.raw_scrape_links(url)).is_error


async def test_the_next_process_knows_what_a_search_returned(web, connect):
    found, other = (web.site.page("shell", path=RESET + end) for end in "12")
    web.index.set("seats", [found])
    async with connect("serper") as pack:
        await pack.raw_web_search("seats")
    async with connect("serper") as pack:
        reply = await pack.raw_scrape_links([found, other])
    assert [reading.error is None for reading in reply.readings] == [True, False]


async def test_a_sites_shortcut_does_not_carry_a_secret_to_its_reader(web, connect):
    async with connect("jina") as pack:
        await pack.raw_scrape_links(web.site.pages(3, "shell", host=0))
        reply = await pack.raw_scrape_links(web.site.page(host=0, path=RESET))
    assert (reply.readings[0].page.reader, len(web.jina_reader.requests)) == ("direct", 3)
