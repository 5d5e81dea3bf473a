"""50 clients make 10,000 mixed calls while every service fails a fifth of its requests.

    python -m evals.soak [--calls N] [--clients N]

Linux only. The server's log, and any reply that loses an item, land in test-results/hosting.
"""

import argparse
import json
import logging
import time
from collections import Counter
from statistics import median
from typing import Any

import anyio
import httpx2
from fastmcp import Client
from prometheus_client.parser import text_string_to_metric_families

from evals.hosting import OUTPUT, Checks
from evals.race.contenders import OURS, Server, running
from evals.soak import world
from evals.soak.calls import Planned, plan
from tests.fakes import FakeWebProcess

DEADLINE = 3  # seconds; short, so that stalls run into it
SCALE = 0.05  # of the services' usual delays
AT_ONCE = {"site": 50, "one host": 8, "jina_reader": 50, "scrapedo": 10, "browsers": 3, "llm": 20}
RATES = {"serper": 5, "jina_search": 100, "jina_reader": 500}
SETTINGS = {"CALL_TIMEOUT": str(DEADLINE), "STRAGGLER_GRACE": "0.5", "LLM_CONCURRENCY": "20"}
SETTLE = 25  # seconds in which stragglers end, browsers are deleted and idle connections expire
SETTLINGS = 4  # at most, as crawls and research go on after their calls
MOST_MEGABYTES, FLAT = 400, 1.1
KEPT_OPEN = 15  # descriptors that first use opens for good: databases, workers, the last sockets
LOG, LOST = OUTPUT / "soak.log", OUTPUT / "soak-lost.txt"


class Soak:
    def __init__(self, web: FakeWebProcess, server: Server, calls: int) -> None:
        self.outcomes = Counter[str]()
        self.seconds: list[float] = []
        self.megabytes: list[float] = []  # with workers, which come and go with crawls
        self.own_megabytes: list[float] = []
        self.pages, self._manuals = web.run(world.prepare)
        self._web, self._server, self._calls = web, server, calls
        self._numbers = iter(range(calls))

    async def client(self, mode: str) -> None:
        async with Client(self._server.url, mode=mode) as client:
            for number in self._numbers:
                if number in (0, self._calls * 9 // 10):
                    self._web.run(world.break_services, number > 0)
                if number % max(self._calls // 100, 1) == 0:
                    self.megabytes.append(self._server.megabytes())
                    self.own_megabytes.append(self._server.megabytes(workers=False))
                if number % 1000 == 999:
                    print(f"{number + 1} calls, {self.megabytes[-1]:.0f} MB", flush=True)
                call = plan(number, self.pages, self._manuals)
                self.outcomes[await self._call(client, call)] += 1

    async def _call(self, client: Client[Any], call: Planned) -> str:
        started = time.monotonic()
        with anyio.move_on_after(call.cancel_after):
            result: Any = await client.call_tool(call.tool, call.arguments, raise_on_error=False)
            self.seconds.append(time.monotonic() - started)
            if self.seconds[-1] > DEADLINE + 1:
                print(f"late: reply {len(self.seconds)}, {call.tool}, {self.seconds[-1]:.1f} s")
            reply = result.content[0].text
            if lost := call.unaccounted(reply):
                with LOST.open("a") as file:
                    print(f"===== {call}\nlost: {lost}\n{reply}", file=file)
                return "lost an item"
            return "said that it failed" if result.is_error else "answered"
        return "cancelled"


async def at_rest(server: Server, page: str) -> dict[str, float]:
    """The process's gauges, after calls that make its pools drop their expired connections."""
    async with Client(server.url, mode="legacy") as client:
        for tool, items in (("raw-scrape-links", "urls"), ("raw-web-search", "keywords")):
            await client.call_tool(tool, {items: [page], "fresh": True}, raise_on_error=False)
    await anyio.sleep(1)
    async with httpx2.AsyncClient() as http:
        metrics = (await http.get(server.url.replace("/mcp", "/metrics"))).text
    families = text_string_to_metric_families(metrics)
    return {sample.name: sample.value for family in families for sample in family.samples}


async def prove(web: FakeWebProcess, server: Server, calls: int, clients: int) -> Checks:
    soak, check = Soak(web, server, calls), Checks()
    before, started = await at_rest(server, soak.pages[0]), time.monotonic()
    await anyio.amap(soak.client, [("auto", "legacy")[each % 2] for each in range(clients)])
    print(
        f"{calls} calls in {time.monotonic() - started:.0f} s, {server.cpu_seconds():.0f} s of CPU"
    )
    web.run(world.heal)
    for _ in range(SETTLINGS):
        await anyio.sleep(SETTLE)
        after, seen = await at_rest(server, soak.pages[0]), web.run(world.observe)
        if after["researchpack_tasks"] <= before["researchpack_tasks"]:
            break
    print(f"requests: {seen.requests}")

    check("every item is accounted for", not soak.outcomes["lost an item"], dict(soak.outcomes))
    late = sum(seconds > DEADLINE + 1 for seconds in soak.seconds)
    times = f"{late} late; median {median(soak.seconds):.2f} s, slowest {max(soak.seconds):.2f} s"
    check(f"no call outlives its {DEADLINE} s by over a second", not late, times)
    for name, limit in AT_ONCE.items():
        check(f"{name}: at most {limit} at once", seen.at_once[name] <= limit, seen.at_once[name])
    for name, limit in RATES.items():
        check(f"{name}: at most {limit} a window", seen.rates[name] <= limit, seen.rates[name])
    browsers = f"{seen.browsers_open} of {seen.browsers_created} still open"
    check("no browser leaks", seen.browsers_created and not seen.browsers_open, browsers)
    check("no request is left open", not seen.in_flight, seen.in_flight)
    for gauge, slack in (("researchpack_tasks", 0), ("process_open_fds", KEPT_OPEN)):
        change = f"{before[gauge]:.0f} before, {after[gauge]:.0f} after"
        check(f"{gauge} returns to rest", after[gauge] <= before[gauge] + slack, change)
    own, quarter = soak.own_megabytes, len(soak.own_megabytes) // 4
    warm, last = median(own[quarter : 2 * quarter]), median(own[-quarter:])
    growth = f"second quarter {warm:.0f} MB, last {last:.0f} MB"
    check("the server's own memory is flat", last <= warm * FLAT, growth)
    peak = max(soak.megabytes)
    check(f"memory is under {MOST_MEGABYTES} MB", peak < MOST_MEGABYTES, f"peak {peak:.0f} MB")
    errors = [
        line for line in map(json.loads, LOG.read_text().splitlines()) if line["level"] == "error"
    ]
    check("the server logs no error", not errors, dict(Counter(e["message"] for e in errors)))
    return check


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=50)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    LOST.unlink(missing_ok=True)
    with (
        FakeWebProcess(scale=SCALE) as web,
        running(OURS, web.env(*world.ACCOUNTS) | SETTINGS, LOG) as server,
    ):
        check = anyio.run(prove, web, server, options.calls, options.clients)
    check.exit()


if __name__ == "__main__":
    main()
