from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from pydantic import Field

from researchpack.flow.call import Call
from researchpack.passages.bm25 import WordRanker
from researchpack.render.classified import ClassifiedReply
from researchpack.research.tiers import classify
from researchpack.search.fusion import fuse
from researchpack.search.queries import Scope
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import AnyCase, AsFacets, Text
from researchpack.tools.searching import Searching


@dataclass(frozen=True)
class SmartWebSearch(Searching[ClassifiedReply]):
    """Run up to 50 searches; get URLs in tiers by relevance, a summary, gaps and next queries.
    Read a page before citing it."""

    name = "smart-web-search"
    title = "Smart Web Search"

    extract: Annotated[Text, AsFacets, Field(description="What a relevant result would tell you.")]
    _: KW_ONLY
    scope: Annotated[Scope, AnyCase, Field(description="reddit: threads only.")] = "web"
    verbose: Annotated[bool, Field(description="Also list irrelevant results.")] = False

    async def run(self, engine: Engine, call: Call) -> ClassifiedReply:
        engine.models.warm_up()
        answers = await self.search(engine, self.scope, up_to=60)
        ranking = fuse(answers)
        await call.advance(65, "classifying")
        classification = await classify(
            ranking[self.offset :], self.extract, self.keywords, engine.models, call.deadline
        )
        # Each query may have brought its own snippet, and only some are about the `extract`.
        best_snippets = {
            r.rank: r.snippets[WordRanker(r.snippets).best(self.extract) if r.snippets[1:] else 0]
            for r in ranking[self.offset :]
            if r.snippets and classification.judgements[r.rank].tier != "other"
        }
        return ClassifiedReply(
            report=self.report(call),
            answers=answers,
            ranking=ranking,
            offset=self.offset,
            extract=self.extract,
            classification=classification,
            best_snippets=best_snippets,
            verbose=self.verbose,
        )
