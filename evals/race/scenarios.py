"""The work. Each scenario sets the fake web up and yields its rounds, in the fakes' process."""

import random
import re
from collections.abc import Callable, Iterator
from functools import partial
from heapq import heapreplace
from typing import cast

from tests.fakes import Call, FakeWeb, prose
from tests.fakes.kernel import CREATE_SECONDS
from tests.fakes.llm import answer
from tests.fakes.pages import in_site, not_found
from tests.fakes.site import Kind

from .rounds import (
    QUESTION,
    Round,
    count_of,
    scrape_round,
    search_round,
    smart_scrape_round,
    smart_search_round,
)

Rounds = Iterator[Round]
LONG = 60_000
PROXY_AT_ONCE = 10  # the default of CONCURRENCY_SCRAPEDO
TIERS = ["Amber", "Basalt", "Cobalt", "Dune", "Ember", "Flint", "Garnet", "Hazel", "Iris", "Jade"]
INVENTION = "9731 seats"
UNANSWERED = "refund deadline for annual invoices"


def search_healthy(web: FakeWeb) -> Rounds:
    yield search_round(web, _queries(web))


def search_sparse(web: FakeWeb) -> Rounds:
    queries = _queries(web)
    ordinary, need_jina, relaxed = queries[:24], queries[24:27], queries[27:]
    too_strict = [f'"{query}"' for query in relaxed]
    rare = {query: web.site.page() for query in [*need_jina, *relaxed]}
    for query, url in rare.items():
        web.index.set(query, [url, *web.index.search(query)[:9]])
    for query in need_jina:
        web.serper.set_hits(query, [])
    for query in too_strict:
        web.index.set(query, [])
    round = search_round(web, [*ordinary, *relaxed])
    round.calls = [("raw-web-search", {"keywords": [*ordinary, *need_jina, *too_strict]})]
    # Only Serper's answer tells which queries need Jina.
    in_turn = (web.serper.latency(query) + web.jina_search.latency(query) for query in need_jina)
    round.floor = max(round.floor, *in_turn)
    round.checks = {"rescued": count_of(rare.values())}
    yield round


def search_outage(web: FakeWeb) -> Rounds:
    web.serper.fail("unavailable", retry_after=None)
    yield search_round(web, _queries(web), "jina_search")


def search_stall(web: FakeWeb) -> Rounds:
    web.serper.fail("stall")
    queries = _queries(web, 60)
    yield search_round(web, queries[:30], "jina_search")
    yield search_round(web, queries[30:], "jina_search", name="later")


def scrape_static(web: FakeWeb) -> Rounds:
    yield scrape_round(web, _pages(web, ordinary=20))


def scrape_mixed(web: FakeWeb) -> Rounds:
    kinds = _pages(web, ordinary=13, shell=3, needs_proxy=2, needs_browser=1, missing=1)
    yield scrape_round(web, kinds)


def scrape_one_wall(web: FakeWeb) -> Rounds:
    for name in ("first", "later"):
        urls = web.site.pages(20, "needs_proxy", host=0)
        round = scrape_round(web, dict.fromkeys(urls, "needs_proxy"), name=name)
        # The proxy's own time: it takes the pages in order, as many at once as its plan allows.
        places = [0.0] * PROXY_AT_ONCE
        for url in urls:
            heapreplace(places, places[0] + web.site.latency(url) + web.scrapedo.latency(url))
        round.floor = max(places)
        round.checks["probes"] = partial(_visited, web, urls)
        yield round


def scrape_straggler(web: FakeWeb) -> Rounds:
    yield scrape_round(web, _pages(web, ordinary=19, stall=1))


def scrape_outage(web: FakeWeb) -> Rounds:
    web.jina_reader.fail("unavailable")
    yield scrape_round(web, _pages(web, ordinary=18, shell=2), renderer="scrapedo")


def scrape_again(web: FakeWeb) -> Rounds:
    first = scrape_round(web, _pages(web, ordinary=20), name="first")
    yield first
    yield Round("again", first.calls, 0, first.checks)


def scrape_crowd(web: FakeWeb) -> Rounds:
    yield scrape_round(web, _pages(web, ordinary=200), clients=10)


def scrape_verdicts(web: FakeWeb) -> Rounds:
    advisory = "Versions before 2.4.1 write the session token to the debug log."
    short = web.site.add(
        f"<html><head><title>Advisory</title></head><body><h1>Advisory</h1><p>{advisory}</p>"
        "<p>Anyone who can read the log can act as the user until the token expires. Upgrade to "
        "2.4.1, delete the old logs and sign every user out.</p></body></html>"
    )
    captcha = web.site.page(fact="The sign-up form shows a captcha after three tries.", fact_at=0.1)
    opening = "这份说明介绍缓存服务在重启之后如何恢复数据。"
    notes = "".join(
        f"<p>第{n}步，管理员先检查第{n * 7}号节点的日志，"
        "确认快照已经写入磁盘，再把请求逐步切换到备用节点。"
        f"如果等待超过{n + 30}秒，系统会自动回滚，并且通知值班的工程师。</p>"
        for n in range(1, 60)
    )
    article = f"<main><article><h1>缓存恢复指南</h1><p>{opening}</p>{notes}</article></main>"
    chinese = web.site.add(in_site("缓存恢复指南", article).replace('lang="en"', 'lang="zh"'))
    urls = [short, captcha, chinese, web.site.page("missing")]
    filler = re.findall(r"Popular this week</h2><p>(.{60})", not_found())
    checks = {
        "pages": count_of([advisory, web.site.article(captcha).opening, opening]),
        "404 named": count_of(["404"]),
        "404 shown": count_of(filler),
    }
    floor = max(map(web.site.latency, urls))
    yield Round("scrape", [("raw-scrape-links", {"urls": urls})], floor, checks)


def scrape_budget(web: FakeWeb) -> Rounds:
    yield scrape_round(web, dict.fromkeys(web.site.pages(50, chars=LONG), "ordinary"))


def smart_search(web: FakeWeb) -> Rounds:
    yield smart_search_round(web, _queries(web))


def smart_scrape(web: FakeWeb) -> Rounds:
    urls = [_page_with_fact(web, tier) for tier in TIERS[:9]]
    yield smart_scrape_round(web, [*urls, _page_with_fact(web, TIERS[9], 10 * LONG, earliest=0.9)])


def smart_absent(web: FakeWeb) -> Rounds:
    """The same pages, with a second facet that none of them answers."""
    for round in smart_scrape(web):
        round.calls[0][1]["extract"] += f" | {UNANSWERED}"
        yield round


def smart_bad_llm(web: FakeWeb) -> Rounds:
    lies = []

    def lie(call: Call) -> str:
        """The right answer to either server's prompt, with a figure that the page does not give."""
        reply, changes = re.subn(r"\d+ seats", INVENTION, answer(call.json["messages"]))
        lies.append(changes)
        return reply

    web.llm.always(lie)
    round = smart_scrape_round(web, [_page_with_fact(web, t) for t in TIERS[:3]], "invents")
    round.checks |= {"lies told": lambda _: sum(lies), "lies printed": count_of([INVENTION])}
    yield round
    web.llm.fail("unavailable")
    yield smart_search_round(web, _queries(web, 5), "503 search")
    yield smart_scrape_round(web, [_page_with_fact(web, t) for t in TIERS[3:6]], "503 scrape")


def search_and_read(web: FakeWeb) -> Rounds:
    top = [_page_with_fact(web, tier, 10_000) for tier in TIERS[:5]]
    web.index.set(QUESTION, [*top, *web.site.pages(5)])
    round = smart_scrape_round(web, top, "answer")
    round.floor = web.serper.latency(QUESTION) + max(map(web.site.latency, top))
    round.calls = [("search-and-read", {"question": QUESTION})]
    round.baseline_calls = [
        ("raw-web-search", {"keywords": [QUESTION]}),
        ("raw-scrape-links", {"urls": top}),
    ]
    yield round


def limits(web: FakeWeb) -> Rounds:
    # Every step takes its median, so that the four calls want their browsers at the same time.
    for service in (web.site, web.jina_reader, web.scrapedo, web.kernel):
        service.delay = service.median * web.scale
    round = scrape_round(web, _pages(web, needs_browser=12), clients=4)
    round.floor = 12 / 3 * (CREATE_SECONDS + web.kernel.median) * web.scale
    round.checks["browsers at once"] = lambda _: web.kernel.peak_open
    yield round


def footprint(web: FakeWeb) -> Rounds:
    """No calls: every case measures the start and the idle memory."""
    yield from ()


SCENARIOS: dict[str, Callable[[FakeWeb], Rounds]] = {
    scenario.__name__.replace("_", "-"): scenario
    for scenario in [
        *(search_healthy, search_sparse, search_outage, search_stall),
        *(scrape_static, scrape_mixed, scrape_one_wall, scrape_straggler, scrape_outage),
        *(scrape_again, scrape_crowd, scrape_verdicts, scrape_budget),
        *(smart_search, smart_scrape, smart_absent, smart_bad_llm),
        *(search_and_read, limits, footprint),
    ]
}


def _queries(web: FakeWeb, count: int = 30) -> list[str]:
    dice = random.Random(f"queries:{web.seed}")
    return [f"{prose.label(dice)} {prose.label(dice)}".lower() for _ in range(count)]


def _pages(web: FakeWeb, **counts: int) -> dict[str, str]:
    return {url: kind for kind, n in counts.items() for url in web.site.pages(n, cast(Kind, kind))}


def _visited(web: FakeWeb, urls: list[str], _reply: str) -> int:
    return sum(map(web.site.visits, urls))


def _page_with_fact(web: FakeWeb, tier: str, chars: int = LONG, earliest: float = 0.2) -> str:
    dice = random.Random(f"{web.seed}:{tier}")
    fact = f"The {tier} tier allows {dice.randrange(10, 900)} seats per workspace."
    return web.site.page(chars=chars, fact=fact, fact_at=dice.uniform(earliest, 1))
