"""No private address is ever dialled here: names go to a stub resolver, sockets to loopback."""

import gzip

import pytest

from researchpack.flow.errors import Refused, TooLarge
from researchpack.net.clients import Clients
from researchpack.net.guard import Guard
from researchpack.text.urls import clean_url, host_of

PUBLIC = "93.184.216.34"


def guard(allowed=(), **names):
    async def resolver(host):
        if (name := host.split(".")[0]) not in names:
            raise OSError("no such name")
        return names[name].split()

    return Guard(allowed, resolver)


@pytest.mark.parametrize(
    "host",
    """127.0.0.1 127.1 2130706433 0x7f000001 0x7f.1 0177.0.0.1 017700000001 0 0.0.0.0 127.0.0.1.
    10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1 255.255.255.255 240.0.0.1
    [::1] [::] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::ffff:7f00:1] [::127.0.0.1] [fe80::1]
    [fd00::1] [fec0::1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:7f00:1::] [ff02::1] [2001::1]
    localhost LOCALHOST. app.localhost intranet wiki.corp db.internal user:pw@10.0.0.1
    example.org@10.0.0.1 ①②⑦.0.0.1 127。0。0。1 %31%32%37.0.0.1""".split(),  # noqa: SIM905
)
async def test_every_spelling_of_a_private_host_is_refused(host):
    with pytest.raises(Refused):
        await guard().check(host_of(clean_url(f"http://{host}/")))


async def test_a_name_is_judged_by_all_that_it_resolves_to():
    names = guard(good=PUBLIC, mixed=f"{PUBLIC} 10.0.0.1")
    assert [str(a) for a in await names.addresses("good.example")] == [PUBLIC]
    with pytest.raises(Refused, match="FETCH_ALLOW_HOSTS"):
        await names.addresses("mixed.example")


async def test_a_fake_ip_proxy_gets_a_narrow_opt_in():
    with pytest.raises(Refused, match=r"FETCH_ALLOW_HOSTS=198\.18\.0\.0/15"):
        await guard(news="198.18.0.7").addresses("news.example")
    opted_in = guard(["198.18.0.0/15"], news="198.18.0.7", reader="198.18.0.8", nas="192.168.0.2")
    assert not await opted_in.is_private("https://news.example/")
    assert not await opted_in.is_own("https://reader.example")
    with pytest.raises(Refused):
        await opted_in.addresses("nas.example")


@pytest.mark.parametrize(
    ("url", "shared"),
    [
        ("https://news.example/a?id=1&page=2", True),
        ("https://unresolved.example/", True),
        ("https://wiki.example/", False),
        ("https://me:pw@news.example/", False),
    ],
)
async def test_only_an_allowed_reader_sees_private_urls_and_credentials(url, shared):
    rules = guard(["10.0.0.0/8"], news=PUBLIC, reader=PUBLIC, wiki="10.0.0.2", own="10.0.0.3")
    assert await rules.is_private(url) is not shared
    assert await rules.is_own("http://own.example")
    assert not await rules.is_own("https://reader.example")


async def fetch(rules, url, limit=2**20):
    clients = Clients(rules)
    try:
        return await clients.fetch(url, {}, limit)
    finally:
        await clients.aclose()


async def test_a_redirect_to_a_private_host_is_refused(web):
    secret = web.site.add("secret", host=1)
    start = web.site.redirect(secret, host=0)
    with pytest.raises(Refused):
        await fetch(Guard([host_of(start)]), start)
    assert (web.site.visits(start), web.site.visits(secret)) == (1, 0)


async def test_a_name_that_changes_its_answer_is_checked_at_each_connection(web):
    allowed, private = web.site.add("fine", host=0), web.site.add("secret", host=1)
    answers = iter([host_of(allowed), host_of(private), host_of(private)])

    async def rebinding(host):
        return [next(answers)]

    rules = Guard([host_of(allowed)], rebinding)
    await rules.check("rebind.example")
    with pytest.raises(Refused):
        await fetch(rules, private.replace(host_of(private), "rebind.example"))
    assert not web.site.requests


async def test_a_compression_bomb_stops_at_the_limit(web):
    bomb = web.site.add(gzip.compress(bytes(8 * 2**20)), headers={"Content-Encoding": "gzip"})
    with pytest.raises(TooLarge, match="1 MB"):
        await fetch(Guard(["127.0.0.0/8"]), bomb)
