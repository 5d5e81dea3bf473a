"""The failing web. These functions run in its own process."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from evals.hosting import most_within
from evals.soak.calls import REPO
from tests.fakes import Call, FakeWeb

ACCOUNTS = ("serper", "jina", "scrapedo", "kernel", "llm")
SERVICES = ("serper", "jina_search", "jina_reader", "scrapedo", "kernel", "llm", "site")
FAILING = 0.2
PAGES = {"ordinary": 320, "shell": 30, "needs_proxy": 20, "needs_browser": 15, "missing": 15}
MANUALS, MANUAL_PAGES = 12, 20
# One of these rests its provider for minutes, which would leave the rest of the run little to test.
ACCOUNT_FAULTS = {"bad_key", "no_credit", "no_quota", "unknown_model"}
# No client can delete a browser at a service that answers 200, or 401, and keeps it.
DELETE_FAULTS = {"unavailable", "throttled", "reset", "stall"}

_host_peaks: Counter[str | None] = Counter()
_manuals = count()


@dataclass
class Seen:
    requests: dict[str, int]
    in_flight: int
    at_once: dict[str, int]
    rates: dict[str, int]  # the most in one of the provider's windows
    browsers_created: int
    browsers_open: int


def prepare(web: FakeWeb) -> tuple[list[str], list[str]]:
    """Single pages, and manuals to crawl."""
    _watch_hosts(web)
    web.github.repo(REPO).issue("Plan limits", "The limits of each plan are not documented.")
    pages = [url for kind, n in PAGES.items() for url in web.site.pages(n, kind)]  # type: ignore[arg-type]
    return pages, [add_manual(web, MANUAL_PAGES) for _ in range(MANUALS)]


def add_manual(web: FakeWeb, pages: int, fact: str | None = None) -> str:
    """The address of a table of contents, under which the other pages are numbered from 1."""
    links = "".join(f'<li><a href="{n}">Chapter {n}</a></li>' for n in range(1, pages))
    body = f"<main><h1>Manual</h1><p>The chapters of this manual.</p><ul>{links}</ul></main>"
    contents = web.site.add(f"<title>Manual</title>{body}", path=f"/manual-{next(_manuals)}/")
    for number in range(1, pages):
        web.site.page(url=f"{contents}{number}", fact=fact)
    return contents


def break_services(web: FakeWeb, accounts_too: bool) -> None:
    for name in SERVICES:
        service = web.services[name]
        service.heal()
        faults = service.fault_names() - (set() if accounts_too else ACCOUNT_FAULTS)
        for deleting, names in ((False, faults), (True, DELETE_FAULTS)):
            for fault in sorted(names):
                service.fail(
                    fault,
                    rate=1 - (1 - FAILING) ** (1 / len(names)),
                    retry_after=0.2,
                    when=lambda call, deleting=deleting: (call.method == "DELETE") == deleting,  # type: ignore[misc]
                )


def heal(web: FakeWeb) -> None:
    for name in SERVICES:
        web.services[name].heal()


def observe(web: FakeWeb) -> Seen:
    services = {name: web.services[name] for name in SERVICES}
    windows = {"serper": 1, "jina_search": 60, "jina_reader": 60}
    at_once = {name: service.peak for name, service in services.items()}
    return Seen(
        {name: len(service.requests) for name, service in services.items()},
        sum(service.in_flight for service in services.values()),
        at_once | {"browsers": web.kernel.peak_open, "one host": max(_host_peaks.values())},
        {
            n: most_within(s, (call.time for call in services[n].requests))
            for n, s in windows.items()
        },
        web.kernel.created,
        web.kernel.open,
    )


def _watch_hosts(web: FakeWeb) -> None:
    serving, open_now = web.site.serving, Counter[str | None]()

    @contextmanager
    def counting(call: Call) -> Iterator[None]:
        host = call.url.host
        open_now[host] += 1
        _host_peaks[host] = max(_host_peaks[host], open_now[host])
        try:
            with serving(call):
                yield
        finally:
            open_now[host] -= 1

    web.site.serving = counting  # type: ignore[method-assign]
