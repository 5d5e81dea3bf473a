"""A server process, from start to signal."""

import asyncio
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import anyio
from fastmcp import FastMCP

from researchpack.flow.errors import ProviderError
from researchpack.read.convert import warm_up
from researchpack.runtime import Runtime, start
from researchpack.server.admission import Admission
from researchpack.server.app import build_server
from researchpack.server.health import health
from researchpack.server.http import serve_http
from researchpack.settings import Settings

SETTLE = 0.05  # seconds after start that are left to the first health check or handshake


async def serve(settings: Settings, listener: socket.socket | None) -> None:
    """Over HTTP if given a socket, else over stdio. Closing the engine deletes open browsers."""
    with stop_signal(on_stdio=not listener) as stop:
        async with start(settings) as runtime:
            engine = runtime.pack.engine
            engine.background.start_soon(engine.github.keep_fresh)
            engine.background.start_soon(_warm_up, runtime)
            if listener:
                await serve_http(runtime, listener, stop)
            else:
                admission = Admission(settings, runtime.replicas)
                report = partial(health, runtime, "stdio", 1)
                await _serve_stdio(build_server(runtime.pack, admission, report), stop)


async def bridge(settings: Settings, url: str) -> None:
    from researchpack.server.bridge import build_bridge

    with stop_signal(on_stdio=True) as stop:
        await _serve_stdio(await build_bridge(settings, url), stop)


async def _serve_stdio(server: FastMCP, stop: anyio.Event) -> None:
    """Until stdin ends or `stop` is set. Meanwhile the SDK sends stray output to stderr."""
    # Not in a task group: its read of stdin cannot be cancelled, and must not delay the closing.
    speaking = asyncio.create_task(server.run_stdio_async(show_banner=False))
    speaking.add_done_callback(lambda _: stop.set())
    await stop.wait()
    if speaking.done():
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # for prints that are still buffered
        speaking.result()
    speaking.cancel()


@contextmanager
def stop_signal(*, on_stdio: bool) -> Iterator[anyio.Event]:
    """An event that SIGTERM and SIGINT set."""
    stop, loop = anyio.Event(), asyncio.get_running_loop()
    signalled = False

    def on_signal(number: int, frame: object) -> None:
        nonlocal signalled
        signalled = True
        loop.call_soon_threadsafe(stop.set)

    signal.signal(signal.SIGTERM, on_signal)
    signal.signal(signal.SIGINT, on_signal)
    yield stop
    if signalled and on_stdio:
        os._exit(0)  # Python would wait for the thread that reads stdin


async def _warm_up(runtime: Runtime) -> None:
    """Load what the first call would otherwise wait for."""
    await anyio.sleep(SETTLE)
    await anyio.to_thread.run_sync(warm_up)
    registry = runtime.pack.engine.registry
    for name in registry.site_readers:
        registry.provider(name)
    with suppress(ProviderError):  # such as a bad proxy variable, which each request will report
        runtime.clients.warm_up()
