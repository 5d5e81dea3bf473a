"""The reply of `github-search`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from researchpack.github.types import (
    DOCUMENTS,
    GithubHit,
    GithubResults,
    Indexed,
    Item,
    Mistake,
    Related,
    Request,
)
from researchpack.render.fit import Fitted, fit, fit_text
from researchpack.render.listing import ListReply
from researchpack.render.reply import Report, Source
from researchpack.text.counts import counted
from researchpack.text.escape import blocks, code, defuse, fence, href, inline, lines, link
from researchpack.text.size import fair_shares, head, weigh

LISTED_EXCERPT = 300  # characters; in a list of activity, the start of each item is enough
FOLDED_LINKS = 3
NAMED_INDEXES = 10
_CUT = "\n[Cut: raise max_chars, or read its URL.]"
_QUALIFIER = re.compile(r"(?<!\S)(?:repo|is|state|label|milestone|assignee|author):[^\s:]+")
_NAMES = {
    "pull_request": "pull request",
    "issue_comment": "comment",
    "pr_review": "review",
    "pr_review_comment": "review comment",
    "wiki_doc": "wiki page",
}


@dataclass(frozen=True, kw_only=True)
class GithubReply(ListReply):
    request: Request
    results: GithubResults
    whole: bool = False  # docs and wiki pages are shown in full

    def sources(self) -> Iterable[Source]:
        return [Source(hit.item.url, hit.title) for hit in self.results.hits]

    def fitted(self) -> Fitted:
        """Headers come first. Related items get a third of what is left, and texts the rest."""
        hits, top, budget = self.results.hits, self._top(), self.report.budget

        def frame(entries: Sequence[str], related: Sequence[str] = ()) -> str:
            left_out = len(hits) - len(entries) + len(self.results.related) - len(related)
            cut = f"{left_out} more did not fit: raise max_chars." if left_out else None
            mentions = lines("## Related by mentions", fence(lines(*related))) if related else None
            # A fence for each hit, so that its text cannot pass for the next one's header.
            return blocks(top, cut, *map(fence, entries), mentions)

        text, headers = fit(
            (_header(n, h, self.report) for n, h in enumerate(hits, 1)), frame, budget
        )
        limit = weigh(text) + (budget - weigh(text)) // 3
        text, related = fit(
            map(_related_line, self.results.related), partial(frame, headers), limit
        )
        shown = hits[: len(headers)]
        texts = [self._text(hit) for hit in shown]
        shares = fair_shares([weigh(each) + 2 for each in texts], budget - weigh(text))
        entries = list(map(blocks, headers, map(_within, texts, shares)))
        return Fitted(frame(entries, related), [hit.item.url for hit in shown])

    def _top(self) -> str:
        query, results = self.request.query, self.results
        notes = (*map(_mistake, results.mistakes), *self._misuse(), *map(inline, results.notes))
        return blocks(
            f"# GitHub search: {code(query, 200)}" if query else "# GitHub activity",
            lines(self._outcome(), *self._origin()),
            lines(self.report.notice_block, *(f"> ⚠️ {note}" for note in notes)),
        )

    def _misuse(self) -> Iterator[str]:
        filters = self.request.filters
        if qualifier := _QUALIFIER.search(self.request.query):
            yield f"{code(qualifier[0], 60)} was searched for as text. Filters are parameters."
        if filters.type in ("release", "diff", *DOCUMENTS) and (filters.state or filters.named):
            yield "Only issues and pull requests have a state, labels, a milestone or assignees."

    def _outcome(self) -> str:
        results = self.results
        given = vars(self.request.filters).items()
        filters = ", ".join(
            f"{name} {code(', '.join(value) if isinstance(value, tuple) else value, 80)}"
            for name, value in given
            if value
        )
        within = f" Filters: {filters}." if filters else ""
        if results.mistakes:
            return f"**Nothing can match: a filter names something unknown.**{within}"
        if not results.hits:
            return f"**No matches** ({results.method}).{within}"
        count = len(results.hits)
        if results.total and results.total > count:
            more = "For more, raise top_k or narrow since and until."
            return f"**{count} of {results.total:,} results** ({results.method}).{within} {more}"
        more = " More match: raise top_k or add filters." if results.more else ""
        return f"**{counted(count, 'result')}** ({results.method}).{within}{more}"

    def _origin(self) -> list[str]:
        if indexes := self.results.indexes:
            worst_first = sorted(indexes, key=lambda index: (not index.problem, -(index.age or 0)))
            more = len(indexes) - NAMED_INDEXES
            rest = [f"{more} more indexes were searched."] if more > 0 else []
            named = worst_first[:NAMED_INDEXES]
            return [f"Index of {inline(index.name)}: {freshness(index)}" for index in named] + rest
        repo = self.request.filters.repo
        subject = f"{inline(repo)} is not indexed" if repo else "No repository is indexed"
        return [
            f"{subject}, so this is GitHub's own search: issues and pull requests that hold every "
            f"word. `researchpack index {repo or 'OWNER/REPO'}` adds the rest."
        ]

    def _text(self, hit: GithubHit) -> str:
        if self.whole and hit.item.type in DOCUMENTS:
            return defuse(hit.item.text)
        if self.request.query or len(hit.excerpt) <= LISTED_EXCERPT:
            return defuse(hit.excerpt)
        return defuse(head(hit.excerpt, LISTED_EXCERPT).rstrip()) + " …"


def freshness(index: Indexed) -> str:
    age = "incomplete" if index.age is None else f"updated {_ago(index.age)}"
    problem = inline(index.problem or "", 300)
    return f"{age}." + (problem and f" Its last update is unfinished: {problem}.")


def _ago(seconds: float) -> str:
    for unit, length in (("d", 86_400), ("h", 3600), ("m", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f}{unit} ago"
    return f"{seconds:.0f}s ago"


def _mistake(mistake: Mistake) -> str:
    known = ", ".join(code(value, 60) for value in mistake.similar)
    advice = f"Did you mean one of: {known}?" if known else "None is in use."
    return f"Unknown {mistake.filter.removesuffix('s')} {code(mistake.value, 60)}. {advice}"


def _header(number: int, hit: GithubHit, report: Report) -> str:
    item, issue = hit.item, hit.issue
    facts = [inline(item.repo, 140) + (f"#{issue.number}" if issue else ""), _kind(item)]
    if issue:
        outcome = inline(issue.outcome or "", 40)
        facts.append(f"{issue.state} ({outcome})" if outcome else issue.state)
    if item.updated:
        facts.append(f"updated {item.updated}")
    if issue:
        facts.append(", ".join(code(label, 40) for label in issue.labels[:6]))
        if issue.milestone:
            facts.append(f"milestone {code(issue.milestone, 40)}")
    title = link(hit.title or item.url, item.url) + report.seen_mark(item.url)
    return lines(f"## {number}. {title}", " · ".join(filter(None, facts)), _folded(hit.folded))


def _kind(item: Item) -> str:
    place = f" on {code(item.path, 100)}" if item.path else ""
    author = f" by {inline(item.author, 48)}" if item.author else ""
    role = " **[maintainer]**" if item.maintainer else ""
    return _NAMES.get(item.type, item.type) + place + author + role


def _folded(items: tuple[Item, ...]) -> str | None:
    if not items:
        return None
    shown = [
        code(item.path, 100)
        if item.type == "diff" and item.path
        else f"[{_NAMES.get(item.type, item.type)}]({href(item.url)})"
        for item in items[:FOLDED_LINKS]
    ]
    return "Also in: " + ", ".join(shown) + (" and more" if len(items) > FOLDED_LINKS else "")


def _related_line(related: Related) -> str:
    item, hops = related.item, "1 hop" if related.hops == 1 else "2 hops"
    state = f", {item.issue.state}" if item.issue else ""
    kind = _NAMES.get(item.type, item.type)
    return f"- {link(item.title, item.url)} ({kind}{state}; {hops}, via {inline(related.via, 60)})"


def _within(text: str, share: int) -> str:
    """The share also pays for the blank line before the text."""
    if weigh(text) + 2 <= share:
        return text
    return fit_text(text, lambda part: part and part.rstrip() + _CUT, share - 2)
