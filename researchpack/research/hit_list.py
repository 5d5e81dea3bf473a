"""Search results as a model is shown them."""

from collections.abc import Iterable
from datetime import date

from researchpack.llm.ask import fenced
from researchpack.search.fusion import Ranked
from researchpack.text.escape import one_line


def entry(result: Ranked) -> str:
    fields = (
        one_line(result.title, 100),
        one_line(result.url.partition("://")[2].removeprefix("www."), 70),
        one_line(result.date or "", 30),
        one_line(" … ".join(result.snippets), 240),
    )
    return f"[{result.rank}] {' | '.join(filter(None, fields))}"


class Listing:
    def __init__(self, results: Iterable[Ranked]) -> None:
        self.results = {result.rank: result for result in sorted(results, key=lambda r: r.rank)}

    def question(self, extract: str, *more: str) -> str:
        entries = fenced(map(entry, self.results.values()))
        return "\n".join([entries, f"Today: {date.today()}", *more, f"Need: {one_line(extract)}"])

    def text_of(self, ranks: Iterable[int]) -> str:
        """All that these results say, to check a claim against."""
        cited = (self.results[rank] for rank in ranks)
        return "\n".join("\n".join((r.title, r.url, r.date or "", *r.snippets)) for r in cited)
