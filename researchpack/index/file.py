"""An index's file: its connections, its vectors and their upkeep."""

from pathlib import Path
from typing import TYPE_CHECKING

import anyio
from anyio.to_thread import run_sync

from researchpack.flow.call import Progress
from researchpack.index.store import SCHEMA
from researchpack.passages.models import LocalModels
from researchpack.store.sqlite import Database

if TYPE_CHECKING:
    from researchpack.index.vectors import Vectors

EMBEDDED_AT_ONCE = 16  # passages; closing waits for the batch in hand
_COMPACT = """
    INSERT INTO passages (passages) VALUES ('optimize'); VACUUM; PRAGMA wal_checkpoint(TRUNCATE);
"""


class Index:
    """`schema` makes the user's tables, and `table` names the one that lists its documents."""

    def __init__(self, path: Path, schema: str, table: str, models: LocalModels) -> None:
        self.path = path
        self.models = models
        setup = schema + SCHEMA.format(table=table)
        # Two connections, so that a search never waits for an update.
        self.reader, self.writer = Database(path, setup), Database(path, setup)
        self.reranking = anyio.CapacityLimiter(1)
        self._vectors: Vectors | None = None

    def vectors(self, notes: list[str]) -> "Vectors | None":
        if not self._vectors and (embedder := self.models.embedder(notes)):
            from researchpack.index.vectors import Vectors

            self._vectors = Vectors(embedder)
        return self._vectors

    async def embed(self, on_progress: Progress | None = None) -> list[str]:
        """With the extra, fetch the models and embed what is new. Returns any problems."""
        problems = await run_sync(self.models.download, abandon_on_cancel=True)
        if vectors := await run_sync(self.vectors, problems):
            done, total = 0, await self.writer.run(vectors.missing)
            while n := await self.writer.run(lambda db: vectors.embed_more(db, EMBEDDED_AT_ONCE)):
                done += n
                if on_progress:
                    percent = 100 * done / max(total, done)
                    await on_progress(percent, f"embedding: {done:,} of {total:,} passages")
        return problems

    async def compact(self) -> None:
        """Erase what was deleted, and give its room back."""
        await self.writer.run(lambda db: db.executescript(_COMPACT))

    async def aclose(self) -> None:
        await run_sync(self.reader.close)
        await run_sync(self.writer.close)
