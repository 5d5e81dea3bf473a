import pytest

from researchpack.crawl import visitor
from researchpack.read.pool import WorkerPool
from tests.fakes.manual import Manual


@pytest.fixture
def site(web):
    return Manual(web)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """Workers take longer to start than these crawls to end. The CLI's tests have real ones."""

    async def in_process(self, function, argument):
        return function(argument)

    monkeypatch.setattr(WorkerPool, "run", in_process)
    monkeypatch.setattr(visitor, "FIRST_PAUSE", 0.01)


@pytest.fixture
async def pack(connect):
    async with connect() as pack:
        yield pack
