"""How a crawl stands, as any replica can tell from the store."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from researchpack.crawl.types import READ, CrawlPlan, Lead, Outcome
from researchpack.library.types import Collection, Stamp

_LISTED = (*READ, Outcome.WAITING, Outcome.GONE, Outcome.FAILED)


@dataclass(frozen=True)
class CrawledPage:
    url: str
    title: str  # or the words of a link to it, if it has not been read
    outcome: Outcome  # in this run
    detail: str = ""  # why it failed, or where it has moved
    is_kept: bool = False


@dataclass(frozen=True)
class CrawlSummary:
    collection: str
    plan: CrawlPlan
    folder: str
    is_done: bool
    is_rerun: bool
    counts: dict[Outcome, int]  # of all the addresses met
    pages: list[CrawledPage]  # those in scope; the nearest to the start, or to a query, first
    excluded_places: list[tuple[str, int]]  # the folders with the most excluded addresses
    notes: list[str]
    stopped: str | None  # why it ended before its limit

    @property
    def pages_read(self) -> int:
        return sum(self.counts.get(outcome, 0) for outcome in READ)


def summarise(
    collection: Collection,
    plan: CrawlPlan,
    leads: Mapping[str, Lead],
    stamps: list[Stamp],
    is_done: bool,
) -> CrawlSummary:
    about, titles = collection.about, {stamp.url: stamp.title for stamp in stamps}
    pages = [
        CrawledPage(x.url, titles.get(x.url) or x.label, x.outcome, x.detail, bool(x.digest))
        for x in sorted(leads.values(), key=lambda lead: lead.depth)
        if x.outcome in _LISTED
    ]
    if plan.is_map and plan.query:
        pages = _best_first(pages, plan.query)
    folder, notes = about.get("folder", plan.url), list(about.get("problems", ()))
    if about.get("full"):
        notes.append("the site has more addresses than a crawl keeps: narrow it with include")
    if about.get("delay") and not is_done:
        notes.append(f"robots.txt asks for {about['delay']:g}s between requests")
    excluded = (x.url for x in leads.values() if x.outcome is Outcome.EXCLUDED and not x.detail)
    return CrawlSummary(
        collection.name,
        plan,
        folder,
        is_done,
        about["order"]["run"] > 1,
        dict(Counter(lead.outcome for lead in leads.values())),
        pages,
        Counter(place_of(url, folder) for url in excluded).most_common(3),
        notes,
        about.get("stopped") if is_done else None,
    )


def place_of(url: str, folder: str) -> str:
    """The URL's path, as far as the first folder in which it differs from `folder`."""
    inside, path = urlsplit(folder).path, "/"
    for segment in urlsplit(url).path.split("/")[1:-1]:
        path += f"{segment}/"
        if not inside.startswith(path):
            break
    return path


def _best_first(pages: list[CrawledPage], query: str) -> list[CrawledPage]:
    from researchpack.crawl.interest import Interest
    from researchpack.read.types import PageLink

    scores = Interest(query).of_links([PageLink(page.url, page.title) for page in pages])
    return [pages[at] for at in sorted(range(len(pages)), key=lambda at: -scores[at])]
