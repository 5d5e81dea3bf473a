"""Every address that a crawl knows of, and which to visit next."""

import heapq
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from anyio.lowlevel import checkpoint

from researchpack.crawl.scope import CrawlScope, is_file, is_text, page_key
from researchpack.crawl.traps import Traps, family_of, feeds_on_itself, may_be_endless
from researchpack.crawl.types import READ, Lead, Outcome
from researchpack.text.urls import without_password

MOST_LEADS = 100_000
MOST_UNWANTED = 20_000  # of those, so that a large site's other folders leave room
BATCH = 200  # addresses taken in before other calls get a turn
_BLANK = Lead("")

_Heap = list[tuple[tuple[float, ...], str]]


def load_leads(state: Mapping[str, Any]) -> dict[str, Lead]:
    leads = {key: Lead(**fields) for key, fields in state.items()}
    for lead in leads.values():
        lead.outcome = Outcome(lead.outcome)
    return dict(sorted(leads.items(), key=lambda item: item[1].number))


class Frontier:
    """Leads by `page_key`. The most interesting comes first, and then the nearest to the start."""

    def __init__(self, leads: dict[str, Lead], run: int, may_visit: Callable[[str], bool]) -> None:
        self.leads = leads
        self.counts = Counter(lead.outcome for lead in leads.values())
        self.traps = Traps()
        self.is_full = False
        self.scope: CrawlScope | None = None  # known once the start page has answered
        self._run = run
        self._may_visit = may_visit
        self._kept: _Heap = []  # pages that the collection has
        self._others: _Heap = []
        self._waiting: dict[str, float] = {}  # each one's interest
        self._changed: set[str] = set()
        for key, lead in leads.items():
            if lead.run != run or lead.passing:
                self._set(key, Outcome.WAITING)

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def pages_read(self) -> int:
        return sum(self.counts[outcome] for outcome in READ)

    async def open(self, scope: CrawlScope, interest: Mapping[str, float]) -> None:
        """Queue what earlier calls knew of, and this run has not visited."""
        self.scope = scope
        for at, (key, lead) in enumerate(self.leads.items(), 1):
            if lead.run != self._run or lead.passing:
                self._admit(key, interest.get(key, 0))
            if at % BATCH == 0:
                await checkpoint()

    def start_at(self, url: str) -> str:
        """The start is visited whatever the scope, and so is not queued."""
        key = page_key(url)
        if key not in self.leads:
            self._create(key, Lead(url))
        self.leads[key].depth = 0
        self._changed.add(key)
        return key

    def add(
        self,
        url: str,
        label: str,
        depth: int,
        interest: float = 0,
        *,
        found_on: str = "",
        listed: bool = False,
    ) -> bool:
        """Whether it is a new address to visit. `found_on` is the key of the page with the link."""
        assert self.scope
        key = page_key(url)
        if (lead := self.leads.get(key)) and key not in self._waiting:
            return False
        inbred = family_of(key) == family_of(found_on)
        if lead:
            was = (lead.label, lead.depth, lead.inbred, lead.listed)
            lead.label, lead.depth = lead.label or label, min(lead.depth, depth)
            lead.inbred, lead.listed = lead.inbred and inbred, lead.listed or listed
            if has_changed := was != (lead.label, lead.depth, lead.inbred, lead.listed):
                self._changed.add(key)
            if has_changed or interest > self._waiting[key]:
                self._queue(key, max(interest, self._waiting[key]))
            return False
        if not self._has_room_for(url):
            return False
        url = self.scope.respelled(without_password(url) if "@" in url else url)
        self._create(key, Lead(url, label, depth, inbred=inbred, listed=listed))
        self._admit(key, interest)
        return key in self._waiting

    def take(self, *, only_kept: bool) -> tuple[str, float] | None:
        """The next key, and its interest."""
        heaps = [self._kept] if only_kept else [self._kept, self._others]
        while any(heaps):
            _, key = heapq.heappop(min(filter(None, heaps), key=lambda heap: heap[0]))
            if (interest := self._waiting.pop(key, None)) is None:
                continue  # it had been queued again, further ahead
            lead = self.leads[key]
            if not (lead.inbred and not lead.digest and self.traps.is_spent(key)):
                return key, interest
            self.settle(key, Outcome.ENDLESS)
        return None

    def settle(self, key: str, outcome: Outcome, detail: str = "", passing: bool = False) -> None:
        lead = self.leads[key]
        lead.run, lead.detail, lead.passing = self._run, detail, passing
        self._set(key, outcome)
        self._changed.add(key)

    def is_settled(self, key: str) -> bool:
        lead = self.leads[key]
        return lead.run == self._run and lead.outcome is not Outcome.WAITING

    def changes(self) -> dict[str, Any]:
        """The leads that have changed since it was last asked, without their default values."""
        changed, self._changed = self._changed, set()
        return {key: _fields(self.leads[key]) for key in changed}

    def _has_room_for(self, url: str) -> bool:
        assert self.scope
        if not self.scope.holds(url):
            return self.scope.on_site(url) and self.counts[Outcome.EXCLUDED] < MOST_UNWANTED
        self.is_full |= len(self.leads) >= MOST_LEADS
        return not self.is_full

    def _create(self, key: str, lead: Lead) -> None:
        lead.number = len(self.leads)
        self.leads[key] = lead
        self.counts[lead.outcome] += 1
        self._changed.add(key)

    def _admit(self, key: str, interest: float) -> None:
        assert self.scope
        url = self.leads[key].url
        if not is_text(url):
            self._set(key, Outcome.NOT_TEXT)
        elif not self.scope.holds(url):
            self._set(key, Outcome.EXCLUDED)
        elif not self._may_visit(url):
            self._set(key, Outcome.BLOCKED)
        elif feeds_on_itself(key) and not self.leads[key].listed:
            self._set(key, Outcome.ENDLESS)
        else:
            self._queue(key, interest)

    def _queue(self, key: str, interest: float) -> None:
        lead = self.leads[key]
        doubtful = is_file(lead.url) or (lead.inbred and may_be_endless(key))
        appeal = interest / 2 if doubtful else interest
        # Pages that the collection has are checked before any is added.
        rank = (-appeal, not lead.digest, doubtful, lead.depth, lead.number)
        self._waiting[key] = interest
        heapq.heappush(self._kept if lead.digest else self._others, (rank, key))

    def _set(self, key: str, outcome: Outcome) -> None:
        lead = self.leads[key]
        if lead.outcome is not outcome:
            self.counts[lead.outcome] -= 1
            self.counts[outcome] += 1
            lead.outcome = outcome
            self._changed.add(key)


def _fields(lead: Lead) -> dict[str, Any]:
    values = ((name, getattr(lead, name)) for name in Lead.__slots__)
    return {name: value for name, value in values if value != getattr(_BLANK, name)}
