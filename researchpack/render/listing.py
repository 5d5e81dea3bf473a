"""Replies that list results, as many as the budget has room for."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from researchpack.render.fit import Fitted, fit
from researchpack.render.reply import Reply
from researchpack.text.escape import blocks, fence


@dataclass(frozen=True, kw_only=True)
class ListReply(Reply):
    @abstractmethod
    def fitted(self) -> Fitted:
        """The Markdown, and the URL of each result in it."""

    def render(self) -> str:
        return self.fitted().text

    def shown_urls(self) -> Iterable[str]:
        return self.fitted().shown

    def listing(
        self,
        opening: str,
        continuation: Callable[[int], str],
        entries: Iterable[str],
        closing: str,
        urls: list[str],
        *,
        fenced: bool = False,
    ) -> Fitted:
        """`continuation` is told how many entries fit. `urls` has one for each entry."""

        def frame(shown: list[str]) -> str:
            way_on = continuation(len(shown))
            body = fence(blocks(*shown)) if fenced and shown else blocks(*shown)
            return blocks(opening, way_on and f"> {way_on}", body, closing)

        text, shown = fit(entries, frame, self.report.budget)
        return Fitted(text, urls[: len(shown)])
