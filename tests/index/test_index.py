"""The index, with documents that have nothing to do with GitHub."""

import threading
from contextlib import aclosing
from types import SimpleNamespace

import anyio
import pytest

from researchpack.index.file import Index
from researchpack.index.search import IndexSearch
from researchpack.index.store import add_passages, load_passage
from researchpack.index.types import Scope
from researchpack.passages.models import LocalModels
from researchpack.settings import Settings

SCHEMA = """
    CREATE TABLE IF NOT EXISTS documents (
        id INTEGER PRIMARY KEY AUTOINCREMENT, collection TEXT, title TEXT, text TEXT
    );
"""
PAGES = [
    ("birds", "Kestrel", "A kestrel hovers."),
    ("birds", "Owl", "An owl hunts at night, and unlike a kestrel it seldom hovers."),
    ("tools", "Kestrel server", "Kestrel listens on a port."),
]


@pytest.fixture
async def index(tmp_path):
    def fill(db):
        for page in PAGES:
            document = db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?)", page).lastrowid
            add_passages(db, document, *page[1:])

    models = LocalModels(Settings.load())
    async with aclosing(Index(tmp_path / "pages.db", SCHEMA, "documents", models)) as index:
        await index.writer.run(fill)
        yield index


async def titles(index, query, collection, **options):
    scope = Scope("documents", "collection = ?", [collection])
    search = IndexSearch(index, query, scope, **options)
    hits = await search.run(5, lambda db, passages: load_passage(db, passages[0]), "\n".join)
    return [title for title, _ in hits]


async def test_a_collection_is_searched_alone_and_a_deleted_page_is_gone(index):
    assert await titles(index, "kestrel", "birds") == ["Kestrel", "Owl"]
    assert await titles(index, "kestrel", "tools") == ["Kestrel server"]
    await index.writer.run(lambda db: db.execute("DELETE FROM documents WHERE title = 'Kestrel'"))
    await index.compact()
    assert await titles(index, "kestrel", "birds") == ["Owl"]
    assert b"A kestrel hovers" not in index.path.read_bytes()


async def test_reranking_holds_up_no_other_search(index, monkeypatch):
    began, may_end = threading.Event(), threading.Event()

    def longest_first(query, texts):
        began.set()
        assert may_end.wait(10)
        return [len(text) for text in texts]

    async def meanwhile():
        await anyio.to_thread.run_sync(began.wait, 10)
        assert await titles(index, "kestrel", "birds", rerank=False) == ["Kestrel", "Owl"]
        may_end.set()

    reranker = SimpleNamespace(knows=lambda query: True, scores=longest_first)
    monkeypatch.setattr(index.models, "reranker", lambda notes: reranker)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(meanwhile)
        assert await titles(index, "kestrel", "birds") == ["Owl", "Kestrel"]
