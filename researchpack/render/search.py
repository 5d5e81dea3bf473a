"""The reply of raw-web-search, and the parts of it that the smart search shares."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from researchpack.render.fit import Fitted
from researchpack.render.listing import ListReply
from researchpack.render.reply import Source, cached, duration, error_line
from researchpack.search.filters import Filters
from researchpack.search.fusion import Ranked, consensus_threshold
from researchpack.search.types import Answer
from researchpack.text.dates import moment
from researchpack.text.escape import blocks, code, fence, inline, lines, link
from researchpack.text.size import leading, weigh

ENOUGH_HITS = 3  # a query with fewer is named
SNIPPET_CHARS = 300
QUERY_CHARS = 80
LEAST_STATUS = 400  # characters; beyond this, notes get a third of the budget


@dataclass(frozen=True, kw_only=True)
class SearchReply(ListReply):
    answers: list[Answer]
    ranking: list[Ranked]
    offset: int = 0
    tool: str = "raw-web-search"

    @property
    def is_error(self) -> bool:
        return all(answer.error for answer in self.answers)

    def sources(self) -> Iterable[Source]:
        return (Source(result.url, result.title) for result in self.ranking)

    def fitted(self) -> Fitted:
        counts = f"{len(self.answers)} queries, {len(self.ranking)} unique URLs"
        opening = blocks(f"## Web Search Results ({counts})", self.status())
        entry = partial(self._entry, threshold=consensus_threshold(self.ranking))
        closing = blocks(self._coverage(), self._related())
        footer = self.footer("raw search")
        # Only the first part has the closing, and only if results are not crowded out.
        if not self.offset and weigh(closing) <= self.report.budget // 3:
            first_part = self.ranks(opening, entry, blocks(closing, footer))
            if first_part.shown or not self.ranking:
                return first_part
        return self.ranks(opening, entry, footer)

    def ranks(self, opening: str, entry: Callable[[Ranked], str], closing: str) -> Fitted:
        results = self.ranking[self.offset :]
        entries, urls = map(entry, results), [result.url for result in results]
        return self.listing(opening, self.continuation, entries, closing, urls, fenced=True)

    def status(self) -> str:
        """What failed, was rewritten, was not honoured or came from the cache."""
        first = self.answers[0].error
        failure = error_line(self.tool, first) if first and self.is_error else None
        notes = [f"> {note}" for note in (*self.report.notices, *self._notes())]
        shown = leading(notes, max(self.report.budget // 3, LEAST_STATUS), "\n")
        if hidden := len(notes) - len(shown):
            shown.append(f"> {hidden} notes on queries do not fit; raise max_chars to see them.")
        return blocks(failure, lines(*shown))

    def continuation(self, shown: int) -> str:
        end, total = self.offset + shown, len(self.ranking)
        if self.offset >= total > 0:
            return f"`offset={self.offset}` is past the last rank, {total}."
        if end >= total:
            return f"Ranks {self.offset + 1}-{end} of {total}." if self.offset else ""
        if not shown:
            return f"None of the {total} results fits in max_chars; raise it to see them, in parts."
        return f"Ranks {self.offset + 1}-{end} of {total}. For more, repeat with `offset={end}`."

    def low_yield(self) -> str:
        thin = [a for a in self.answers if not a.error and len(a.results.hits) < ENOUGH_HITS]
        listed = ", ".join(f"{code(a.query, QUERY_CHARS)} ({len(a.results.hits)})" for a in thin)
        return listed and f"**Low-yield queries**: {listed}"

    def covered(self) -> str:
        covered = sum(len(answer.results.hits) >= ENOUGH_HITS for answer in self.answers)
        return f"{covered}/{len(self.answers)} queries had {ENOUGH_HITS} or more results"

    def footer(self, kind: str) -> str:
        retried = sum(answer.results.relaxed is not None for answer in self.answers)
        providers = dict.fromkeys(
            name for a in self.answers if a.results.hits for name in a.results.provider.split(", ")
        )
        parts = (
            duration(self.report.seconds),
            f"{len(self.ranking)} unique URLs",
            kind,
            retried and f"{retried} retried",
            providers and f"via {', '.join(providers)}",
        )
        return f"*{' | '.join(part for part in parts if part)}*"

    def _notes(self) -> Iterator[str]:
        failures: dict[str, list[str]] = {}
        remarks: dict[str, list[str]] = {}
        for answer in self.answers:
            if answer.error:
                failures.setdefault(str(answer.error), []).append(answer.query)
            for note in dict.fromkeys(answer.results.notes):
                remarks.setdefault(note, []).append(answer.query)
        for reason, queries in failures.items():
            if len(queries) < len(self.answers):
                yield f"❌ {len(queries)} not searched ({inline(reason)}): {self._some(queries)}"
        unsure = [a.query for a in self.answers if not (a.results.complete or a.results.hits)]
        if unsure:
            yield f"No results, but a provider failed or may be blocked: {self._some(unsure)}"
        if not self.ranking and not failures and not unsure:
            yield "No results: the search ran and nothing matched. Try fewer or other words."
        for note, queries in remarks.items():
            only = f": {self._some(queries)}" if len(queries) < len(self.answers) else "."
            yield f"⚠️ {inline(note)}{only}"
        if ages := [answer.age for answer in self.answers if answer.age is not None]:
            count = f"{len(ages)} of {len(self.answers)} queries"
            yield f"{count} {cached(max(ages))}; `fresh=true` searches again."
        if filters := _describe(self.answers[0].filters):
            yield f"Searched: {filters}."
        if self.answers[0].filters.newest_first and (unread := _unread_dates(self.ranking)):
            yield f"⚠️ Sorted as undated: {unread} whose dates were not understood."
        for answer in self.answers:
            if (relaxed := answer.results.relaxed) and answer.results.hits:
                yield f"No results for {code(answer.query, 160)}; relaxed to {code(relaxed, 160)}."

    def _some(self, queries: list[str]) -> str:
        shown = leading((code(q, QUERY_CHARS) for q in queries), self.report.budget // 8, ", ")
        rest = len(queries) - len(shown)
        return ", ".join([*shown, f"{rest} not listed"] if rest else shown)

    def _entry(self, result: Ranked, threshold: int) -> str:
        seen = len(result.queries)
        consensus = " CONSENSUS+++" if seen >= 4 else " CONSENSUS"
        tag = consensus if 1 < threshold <= seen else ""
        date = f" ({inline(result.date, 30)})" if result.date else ""
        title = f"**{result.rank}. {link(result.title, result.url)}**{tag}{date}"
        snippet, *others = result.snippets or ("",)
        return lines(
            title + self.report.seen_mark(result.url),
            engine_ranks(result),
            snippet and f"> {inline(snippet, SNIPPET_CHARS)}",
            f"Alt: {' | '.join(inline(other, 100) for other in others)}" if others else None,
        )

    def _coverage(self) -> str:
        if not self.ranking or len(self.answers) == 1:
            return ""
        return lines("### Query Coverage", f"{self.covered()}.", self.low_yield())

    def _related(self) -> str:
        related = dict.fromkeys(text for a in self.answers for text in a.results.related)
        listed = ", ".join(code(text, QUERY_CHARS) for text in list(related)[:10])
        return listed and fence(f"**Related searches:** {listed}")


def engine_ranks(result: Ranked) -> str:
    ranks = ", ".join(f"{name} #{rank}" for name, rank in result.engines)
    return ranks and f"Engines: {ranks}"


def _describe(filters: Filters) -> str:
    """The filters that were read from loose words, or that change what a rank means."""
    parts = (
        filters.period and str(filters.period),
        filters.page > 1 and f"page {filters.page}",
        filters.newest_first and "newest first, undated last",
    )
    return "; ".join(part for part in parts if part)


def _unread_dates(ranking: Iterable[Ranked]) -> int:
    now = datetime.now(UTC)
    return sum(not moment(result.date, now) for result in ranking if result.date)
