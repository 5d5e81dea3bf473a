"""What an operator sees: admin routes, metrics, logs and spans. And never a secret."""

import json
import logging
from pathlib import Path

import anyio
import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from prometheus_client.parser import text_string_to_metric_families

from researchpack.flow import link
from researchpack.server.logs import configure_logging
from tests.fakes import Reply

FACT = "The cap is 40 seats."


@pytest.fixture
def spans(monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(link, "tracer", provider.get_tracer("test"))
    return exporter.get_finished_spans


@pytest.fixture
def log_as_server(monkeypatch):
    """`configure_logging`, undone after the test."""
    loggers = [logging.getLogger(name) for name in (None, "researchpack", "fastmcp")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        monkeypatch.setattr(logger, "handlers", [])
        monkeypatch.setattr(logger, "propagate", logger.propagate)
    yield configure_logging
    logging.captureWarnings(False)
    for logger, level in zip(loggers, levels, strict=True):
        logger.setLevel(level)


async def test_invalidation_reaches_the_memory_of_every_replica(host, web, redis_server):
    stale, kept = web.site.pages(2, chars=500)
    async with host(store_url=redis_server.url) as first, host() as second:

        async def entries():
            return (await second.request("GET", "/admin/cache")).json()

        async def clear(**params):
            return await first.request("DELETE", "/admin/cache", params=params)

        async def until(name, count):
            with anyio.fail_after(5):
                while (await entries())[name] != count:
                    await anyio.sleep(0.005)

        await first.call("raw-scrape-links", urls=[stale, kept])
        await until("store_entries", 2)
        await second.call("raw-scrape-links", urls=[stale, kept])
        assert len(web.site.requests) == 2

        assert (await clear(ulr=stale)).status_code == 400
        assert (await clear(kind="search")).json() == {"dropped": 0}
        assert (await clear(url=f" {stale}#part ")).json() == {"dropped": 1}
        await until("memory_entries", 1)
        await second.call("raw-scrape-links", urls=[stale, kept])
        assert (web.site.visits(stale), web.site.visits(kept)) == (2, 1)

        redis_server.stop()
        assert (await clear()).status_code == 503
        assert "✓ Scraped" in await first.call("raw-scrape-links", urls=kept)
        assert "researchpack_store_up 0" in (await first.request("GET", "/metrics")).text


async def test_even_an_idle_replica_says_when_its_store_is_gone(host, redis_server, monkeypatch):
    for module in ("connection", "replicas"):
        monkeypatch.setattr(f"researchpack.store.redis.{module}.PROBE_INTERVAL", 0.01)
    async with host(store_url=redis_server.url) as server:

        async def report_once(status):
            with anyio.fail_after(5):
                while (report := (await server.http.get("/health")).json())["status"] != status:
                    await anyio.sleep(0.005)
            return report

        redis_server.stop()
        assert not (await report_once("degraded"))["store_reachable"]
        redis_server.start()
        assert (await report_once("ok"))["store_reachable"]


async def test_metrics_spans_and_logs_tell_of_each_call(host, web, spans, log_as_server, capsys):
    web.serper.fail("unavailable", times=1)
    async with host("serper") as server:
        log_as_server(server.runtime.pack.engine.settings)
        await server.call("raw-web-search", keywords="seats")
        await server.call("raw-web-search", keywords="seats")
        text = (await server.request("GET", "/metrics")).text

    samples = {
        (sample.name.removeprefix("researchpack_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["tool_calls_total", "raw-web-search"] == 2
    assert samples["provider_requests_total", "SERVICE_UNAVAILABLE", "serper", "search"] == 1
    assert samples["cache_events_total", "hits"] == 1
    attempts = [(span.name, span.attributes.get("error.type")) for span in spans()]
    assert attempts == [("provider serper", "SERVICE_UNAVAILABLE"), ("provider serper", None)]
    lines = [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    assert len({line["call"] for line in lines if "raw-web-search done" in line["message"]}) == 2


@pytest.mark.parametrize("store", ["sqlite", "redis"])
async def test_no_secret_is_shown_or_stored(
    store, host, web, spans, log_as_server, capsys, request
):
    team, admin = "team-token-1234", "admin-token-1234"
    settings = {"auth_token": team, "admin_token": admin, "log_level": "debug"}
    folder = Path("data")
    if store == "redis":
        redis = request.getfixturevalue("redis_server")
        folder, settings["store_url"] = redis.folder, redis.url
    accounts = ("serper", "jina", "scrapedo", "kernel", "llm")
    secrets = {
        team,
        admin,
        *(
            getattr(web, name).key
            for name in ("serper", "jina_search", "scrapedo", "kernel", "llm")
        ),
    }
    echo = " ".join(secrets)
    urls = [web.site.page(fact=f"{FACT} {echo}", chars=800), web.site.page("needs_browser")]
    async with host(*accounts, **settings) as server:
        log_as_server(server.runtime.pack.engine.settings)
        shown = [await server.call("research-log", team, action="start", log="a", text="Seats?")]
        for _ in ("with every service well", "with every service echoing the keys in an error"):
            options = {"extract": "cap on seats", "log": "a", "fresh": True}
            shown += [
                await server.call("smart-web-search", team, keywords="seats", **options),
                await server.call("smart-scrape-links", team, urls=urls, **options),
            ]
            for service in (
                web.serper,
                web.jina_search,
                web.jina_reader,
                web.scrapedo,
                web.kernel,
                web.llm,
            ):
                service.fail(Reply({"error": {"message": f"Bad key: {echo}"}}, 401))
        shown.append(await server.call("research-log", team, action="export", log="a"))
        async with server.client(team) as client:
            shown += [str(await client.read_resource(r.uri)) for r in await client.list_resources()]
        for path in ("/health", "/metrics", "/admin/cache"):
            shown.append((await server.request("GET", path, admin)).text)
        try:
            raise ValueError(f"{FACT} {echo}")
        except ValueError:
            logging.getLogger("httpx2").exception("GET /?token=%s", web.scrapedo.key)

    logged = capsys.readouterr().err
    places = {
        "replies": "".join(shown),
        "log": logged,
        "spans": "".join(span.to_json() for span in spans()),
        "store": "".join(f.read_text("latin-1") for f in folder.rglob("*") if f.is_file()),
    }
    assert FACT in places["replies"] and FACT in places["store"]
    assert "AUTH_ERROR" in logged and "ValueError" in logged and FACT not in logged
    assert [(where, s) for where, text in places.items() for s in secrets if s in text] == []
