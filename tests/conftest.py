"""Every test gets a clean environment, and none may leave loopback."""

import ipaddress
import os
import socket
from contextlib import asynccontextmanager

import pytest
from hypothesis import settings

import researchpack
from researchpack.flow import batcher, chain
from researchpack.settings import Settings
from tests.fakes import FakeWeb

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

pytest_plugins = ["tests.redis_server"]

PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("localhost", None)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Other names do not resolve, and other addresses refuse to connect."""
    connect, getaddrinfo = socket.socket.connect, socket.getaddrinfo

    def guarded_connect(self, address):
        if self.family != socket.AF_UNIX and not is_loopback(address[0]):
            raise ConnectionRefusedError(f"tests may not connect to {address[0]}")
        return connect(self, address)

    def guarded_getaddrinfo(host, *args, **kwargs):
        if not is_loopback(host):
            raise socket.gaierror(socket.EAI_NONAME, f"tests may not resolve {host}")
        return getaddrinfo(host, *args, **kwargs)

    monkeypatch.setattr(socket.socket, "connect", guarded_connect)
    monkeypatch.setattr(socket, "getaddrinfo", guarded_getaddrinfo)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.lower() in Settings.model_fields or name.upper() in PROXY_VARIABLES:
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)  # away from a developer's .env
    monkeypatch.setenv("RESEARCHPACK_ENV_FILE", os.devnull)  # and from the checkout's
    monkeypatch.setenv("DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("FASTMCP_CHECK_FOR_UPDATES", "off")
    monkeypatch.setenv("SCRAPE_CHAIN", "direct,jina,scrapedo,kernel,openserp")  # no local browser
    monkeypatch.setenv("EMBEDDING_MODEL", "none")
    monkeypatch.setenv("RERANK_MODEL", "none")
    monkeypatch.setattr(chain, "BACKOFF", lambda state: 0.01)


@pytest.fixture
def whole_batches(monkeypatch):
    """For tests that count requests: on a busy machine, the usual lull can split a batch."""
    monkeypatch.setattr(batcher, "LULL", 0.06)


@pytest.fixture
def web():
    with FakeWeb() as web:
        yield web


@pytest.fixture
def configure(web, monkeypatch):
    """`configure("serper", call_timeout=2)` sets the environment: fakes' keys, then settings."""

    def configure(*services, **settings):
        values = web.env(*services) | {name.upper(): value for name, value in settings.items()}
        for name, value in values.items():
            monkeypatch.setenv(name, str(value))

    return configure


@pytest.fixture
def connect(configure):
    """`async with connect("serper", "llm", call_timeout=2) as pack`, against the fakes."""

    @asynccontextmanager
    async def connect(*services, **settings):
        configure(*services, **settings)
        async with researchpack.connect() as pack:
            yield pack

    return connect
