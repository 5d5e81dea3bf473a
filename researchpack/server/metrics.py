"""The process's counts, in Prometheus's format. No label holds a caller, a query or a URL."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, PROCESS_COLLECTOR, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, SummaryMetricFamily
from starlette.responses import Response

from researchpack.pack import Pack
from researchpack.server.admission import Admission


async def exposition(pack: Pack, admission: Admission) -> Response:
    collector = _Collector(pack, admission, await pack.engine.cache.statistics())
    return Response(generate_latest(collector), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _Collector:
    pack: Pack
    admission: Admission
    cache: dict[str, int | None]

    def collect(self) -> Iterator[Metric]:
        yield from self._calls()
        yield from self._providers()
        yield from self._cache()
        yield _gauge("tasks", "Tasks on the event loop", "", {(): len(asyncio.all_tasks())})
        yield from PROCESS_COLLECTOR.collect()

    def _calls(self) -> Iterator[Metric]:
        tools = self.pack.stats.tools.items()
        calls = {(name,): stats.calls for name, stats in tools}
        errors = {(name,): stats.errors for name, stats in tools}
        refused = {(reason,): self.admission.refused[reason] for reason in ("busy", "rate")}
        yield _counter("tool_calls", "Calls that have ended", "tool", calls)
        yield _counter("tool_errors", "Calls that gave nothing or were cancelled", "tool", errors)
        yield _counter("calls_refused", "Calls refused at a limit", "reason", refused)
        yield _gauge("calls_running", "Calls in progress", "", {(): self.admission.running.total()})
        seconds = SummaryMetricFamily("researchpack_tool_seconds", "Time in calls", labels=["tool"])
        for name, stats in tools:
            seconds.add_metric([name], stats.calls, stats.seconds)
        yield seconds

    def _providers(self) -> Iterator[Metric]:
        links = {(each.name, each.role): each for each in self.pack.engine.registry.statuses()}
        requests = {
            (*link, outcome): count
            for link, status in links.items()
            for outcome, count in status.outcomes.items()
        }
        resting = {link: bool(status.resting) for link, status in links.items()}
        medians = {link: status.median_seconds for link, status in links.items()}
        credits = {(status.name,): status.credits_used for status in links.values()}
        yield _counter("provider_requests", "Requests ended", "provider role outcome", requests)
        yield _counter("provider_credits", "Credits spent", "provider", credits)
        yield _gauge("provider_resting", "1 while its breaker is open", "provider role", resting)
        yield _gauge("provider_median_seconds", "Of recent answers", "provider role", medians)

    def _cache(self) -> Iterator[Metric]:
        cache = self.cache
        events = {(name,): cache[name] for name in ("hits", "misses", "joined", "store_errors")}
        entries = {(place,): cache[f"{place}_entries"] for place in ("memory", "store")}
        yield _counter("cache_events", "Look-ups, and failures of the store", "event", events)
        yield _gauge("cache_entries", "Entries kept", "place", entries)
        yield _gauge("cache_memory_bytes", "Size in memory", "", {(): cache["memory_bytes"]})
        yield _gauge("store_up", "1 if it answers", "", {(): cache["store_entries"] is not None})


def _family(
    kind: type[CounterMetricFamily | GaugeMetricFamily],
    name: str,
    meaning: str,
    labels: str,
    samples: Mapping[Any, float | None],
) -> Metric:
    family = kind(f"researchpack_{name}", meaning, labels=labels.split())
    for label_values, value in samples.items():
        if value is not None:
            family.add_metric(label_values, value)
    return family


_counter = partial(_family, CounterMetricFamily)
_gauge = partial(_family, GaugeMetricFamily)
