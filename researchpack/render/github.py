"""The reply of `github-search`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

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
from researchpack.render.reply import Reply, Report, Source
from researchpack.text.escape import blocks, code, defuse, fence, href, inline, lines, link
from researchpack.text.size import fair_shares, head, leading, weigh

LISTED_EXCERPT = 300  # characters; in a list of activity, the start of each item is enough
FOLDED_LINKS = 3
NAMED_INDEXES = 10
_RESERVE = 100  # of the budget, for the line that says what was left out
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
class GithubReply(Reply):
    request: Request
    results: GithubResults
    whole: bool = False  # docs and wiki pages are shown in full

    def sources(self) -> Iterable[Source]:
        return [Source(hit.item.url, hit.title) for hit in self.results.hits]

    def render(self) -> str:
        hits, top = self.results.hits, self._top()
        room = self.report.budget - weigh(top) - _RESERVE
        headers = leading((_header(n, h, self.report) for n, h in enumerate(hits, 1)), room)
        room -= sum(weigh(header) + 2 for header in headers)
        related = leading(self._related(), room // 3, "\n")
        room -= weigh("\n".join(related))
        texts = [self._text(hit) for hit in hits[: len(headers)]]
        shares = fair_shares([weigh(_fenced(text)) + 1 for text in texts], room)
        entries = map(lines, headers, map(_within, texts, shares))
        left_out = len(hits) - len(headers) + len(self.results.related) - len(related[1:])
        cut = f"{left_out} more did not fit: raise max_chars." if left_out else None
        return blocks(top, cut, *entries, "\n".join(related) if related[1:] else None)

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
        more = " More match: raise top_k or add filters." * results.more
        return f"**{count} result{'s' * (count != 1)}** ({results.method}).{within}{more}"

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

    def _related(self) -> list[str]:
        return ["## Related by mentions", *map(_related_line, self.results.related)]


def freshness(index: Indexed) -> str:
    age = "incomplete" if index.age is None else f"updated {_ago(index.age)}"
    problem = f" Its last update is unfinished: {inline(index.problem)}." if index.problem else ""
    return f"{age}.{problem}"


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
    facts = [inline(item.repo) + (f"#{issue.number}" if issue else ""), _kind(item)]
    if issue:
        facts.append(f"{issue.state} ({inline(issue.outcome)})" if issue.outcome else issue.state)
    if item.updated:
        facts.append(f"updated {item.updated}")
    if issue:
        facts += [", ".join(code(label, 40) for label in issue.labels[:6])]
        facts += [f"milestone {code(issue.milestone, 40)}"] if issue.milestone else []
    title = link(hit.title or item.url, item.url) + report.seen_mark(item.url)
    return lines(f"## {number}. {title}", " · ".join(filter(None, facts)), _folded(hit.folded))


def _kind(item: Item) -> str:
    place = f" on {code(item.path, 100)}" if item.path else ""
    author = f" by {inline(item.author, 48)}" if item.author else ""
    return _NAMES.get(item.type, item.type) + place + author + " **[maintainer]**" * item.maintainer


def _folded(items: tuple[Item, ...]) -> str | None:
    if not items:
        return None
    shown = [
        code(item.path, 100)
        if item.type == "diff" and item.path
        else f"[{_NAMES.get(item.type, item.type)}]({href(item.url)})"
        for item in items[:FOLDED_LINKS]
    ]
    return "Also in: " + ", ".join(shown) + " and more" * (len(items) > FOLDED_LINKS)


def _related_line(related: Related) -> str:
    item, hops = related.item, "1 hop" if related.hops == 1 else "2 hops"
    state = f", {item.issue.state}" if item.issue else ""
    kind = _NAMES.get(item.type, item.type)
    return f"- {link(item.title, item.url)} ({kind}{state}; {hops}, via {inline(related.via, 60)})"


def _fenced(text: str) -> str:
    return fence(text) if text else ""


def _within(text: str, share: int) -> str:
    if weigh(_fenced(text)) < share:
        return _fenced(text)
    start = head(text, share - len(fence("")) - len(_CUT) - 1).rstrip()
    return fence(start) + _CUT if start else ""
