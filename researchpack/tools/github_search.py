from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from researchpack.flow.call import Call
from researchpack.github.types import GithubFilters, Request, Sort, Type, repo_name, timestamp
from researchpack.index.types import Fusion
from researchpack.render.github import GithubReply
from researchpack.render.reply import Report
from researchpack.text.dates import parse_time
from researchpack.tools.base import Fetching
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import MOST_ITEMS, AsList, Text, Words, choice

Repo = Annotated[Words, AfterValidator(lambda text: text and repo_name(text))]
Time = Annotated[Words, AfterValidator(lambda text: text and timestamp(parse_time(text)))]
FromDate = BeforeValidator(
    lambda value: value.isoformat() if hasattr(value, "isoformat") else value
)


def _one_of(choices: object, **spellings: str) -> BeforeValidator:
    """These choices are spelled with underscores."""
    return choice(**{name: name for name in get_args(choices)} | spellings)


TypeName = _one_of(
    Type, issues="issue", pr="pull_request", docs="doc", wiki="wiki_doc", commit="diff"
)


@dataclass(frozen=True)
class GithubSearch(Fetching[GithubReply]):
    """Search a GitHub repository's issues, pull requests, comments, reviews, releases, docs, wiki
    and commit diffs, one hit per thread. Without a query, lists activity, newest first. A repo that
    is not indexed gets GitHub's own issue search. Read a whole thread with raw-scrape-links."""

    name = "github-search"
    title = "GitHub Search"

    query: Annotated[Words, Field(description="Plain words; no qualifiers.")] = ""
    _: KW_ONLY
    repo: Annotated[Repo, Field(description="owner/name. Default: all indexed.")] = ""
    type: Annotated[Literal[Type, "all"] | None, TypeName] = None
    state: Annotated[Literal["open", "closed", "all"] | None, choice()] = None
    labels: Annotated[
        list[Text], Field(max_length=MOST_ITEMS, description="All must match."), AsList
    ] = field(default_factory=list)
    milestone: Words = ""
    assignee: Words = ""
    since: Annotated[Time, FromDate, Field(description="Updated from: ISO time, or 7d.")] = ""
    until: Annotated[Time, FromDate, Field(description="Updated before.")] = ""
    sort: Annotated[Sort | None, _one_of(Sort, updated="updated_desc", created="created_desc")] = (
        None
    )
    top_k: Annotated[int, Field(ge=1, le=MOST_ITEMS, description="Hits to show.")] = 10
    fusion: Annotated[
        Fusion | None, _one_of(Fusion), Field(description="dense: by meaning. sparse: by words.")
    ] = None
    rerank: Annotated[bool, Field(description="false is faster.")] = True
    include_content: Annotated[bool, Field(description="Whole docs and wiki pages.")] = False
    graph_expand: Annotated[bool, Field(description="Also list what hits mention.")] = False
    graph_hops: Annotated[int, Field(ge=1, le=2, description="How far.")] = 1

    def __post_init__(self) -> None:
        if self.until and self.since >= self.until:
            raise ValueError("until is exclusive, and must be later than since")

    async def run(self, engine: Engine, call: Call) -> GithubReply:
        filters = GithubFilters(
            repo=self.repo or None,
            type=None if self.type == "all" else self.type,
            state=None if self.state == "all" else self.state,
            labels=tuple(self.labels),
            milestone=self.milestone or None,
            assignee=self.assignee.removeprefix("@") or None,
            since=self.since or None,
            until=self.until or None,
        )
        sort = self.sort or "relevance"
        request = Request(
            self.query,
            filters,
            "updated_desc" if sort == "relevance" and not self.query else sort,
            self.top_k,
            self.fusion,
            self.rerank,
            hops=self.graph_hops if self.graph_expand else 0,
            fresh=self.fresh,
        )
        results = await engine.github.search(request, call.caller)
        return GithubReply(
            report=Report.of(call), request=request, results=results, whole=self.include_content
        )
