from dataclasses import dataclass

from researchpack.flow.call import Call
from researchpack.render.search import SearchReply
from researchpack.search.fusion import fuse
from researchpack.tools.engine import Engine
from researchpack.tools.searching import Searching


@dataclass(frozen=True)
class RawWebSearch(Searching[SearchReply]):
    """Run up to 50 searches at once and get one ranked list of URLs with snippets. A URL that
    several queries find ranks higher, so send varied queries in one call. Snippets are leads, not
    evidence: read a page before citing it."""

    name = "raw-web-search"
    title = "Raw Web Search"

    async def run(self, engine: Engine, call: Call) -> SearchReply:
        answers = await self.search(engine)
        return SearchReply(
            report=self.report(call), answers=answers, ranking=fuse(answers), offset=self.offset
        )
