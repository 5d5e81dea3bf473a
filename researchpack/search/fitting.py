"""Fits a query to what one provider can do, and makes up for the rest on its results."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import urlsplit

from researchpack.flow.errors import Skipped
from researchpack.search.filters import PAGE_SIZE, within
from researchpack.search.links import is_advert
from researchpack.search.queries import binding_sites, split_sites
from researchpack.search.types import Abilities, Hit, Image, Query, Results
from researchpack.text.dates import moment
from researchpack.text.urls import host_of

MEDIUM_PIXELS, LARGE_PIXELS = 400, 1000  # on an image's longer side

_CAVEATS = {
    "time_range": "by the day; results with no date were kept",
    "site": "to its first results",
    "size": "and images of unknown size were kept",
    "file_type": "and images of unknown type were kept",
}
_EXTENSION = re.compile(r"\.(jpe?g|png|gif|svg|webp|avif|bmp|tiff?)$")


class Fit:
    """`sent` goes to the provider, and its results come back through `finish`."""

    def __init__(self, query: Query, abilities: Abilities) -> None:
        self._sites = query.filters.sites
        self._own_sites, self._own_exclusions = binding_sites(query.text)
        query = query if abilities.operators else _without_site_terms(query)
        self._wanted = query.filters
        self._abilities = abilities
        self._window = slice(query.filters.count)
        # Where the provider's own pages need not be kept to, sift all it has and then take a page.
        self._sifts = not abilities.most_results or (
            "page" not in abilities.filters and bool(self._applied_here())
        )
        self.sent = self._paged(query)

    def finish(self, results: Results) -> Results:
        can = self._abilities
        self._abilities = replace(can, filters=can.filters.difference(results.lacked))
        found = [hit for hit in results.hits if not is_advert(hit.url)]
        if self._sifts:
            hits = tuple(filter(self._passes, found))[self._window]
        else:
            hits = tuple(filter(self._passes, found[self._window]))
        notes = (*results.notes, *self._shortfalls()) if found else results.notes
        if not all(map(self._obeys_query, found)):
            notes += ("results outside the query's site: terms were left out",)
        elif found and not hits and self._wanted.page == 1:
            notes += ("it had results, but none of them passed the filters",)
        return replace(results, hits=hits, notes=notes)

    def _paged(self, query: Query) -> Query:
        count, page, most = query.filters.count, query.filters.page, self._abilities.most_results
        if "page" not in self._abilities.filters:  # so ask for everything up to that page
            size = min(count or PAGE_SIZE, most or PAGE_SIZE)
            if page > 1 and (page - 1) * size >= (most or 0):
                raise Skipped(f"it has no page {page}")
            if most:
                self._window = slice((page - 1) * size, page * size)
            count, page = most if self._sifts else page * size, 1
        count = min(count, most) if count and most else None
        return replace(query, filters=replace(query.filters, count=count, page=page))

    def _obeys_query(self, hit: Hit) -> bool:
        is_inside = not self._own_sites or within(hit.url, self._own_sites)
        return is_inside and not within(hit.url, self._own_exclusions)

    def _passes(self, hit: Hit) -> bool:
        wanted = self._wanted
        if not (_is_usable(hit) and self._obeys_query(hit)) or within(hit.url, wanted.not_sites):
            return False
        # Engines take a site as a hint, and some know domains but not paths.
        if any(sites and not within(hit.url, sites) for sites in (wanted.sites, self._sites)):
            return False
        if wanted.period and not self._honours_period():
            published = moment(hit.date, datetime.now(UTC))
            if published and published.date() not in wanted.period:
                return False
        if not hit.image:
            return True
        checks = ((wanted.size, _size), (wanted.file_type, _file_type))
        return all(measure(hit.image) in (value, None) for value, measure in checks if value)

    def _honours_period(self) -> bool:
        recent = self._wanted.period and self._wanted.period.recent
        kind = "hour" if recent == "hour" else "recent" if recent else "dates"
        return kind in self._abilities.filters

    def _applied_here(self) -> list[str]:
        wanted = self._wanted
        asked = {"site": wanted.sites, "size": wanted.size, "file_type": wanted.file_type}
        names = [n for n, value in asked.items() if value and n not in self._abilities.filters]
        return ["time_range", *names] if wanted.period and not self._honours_period() else names

    def _shortfalls(self) -> Iterator[str]:
        wanted, can, most = self._wanted, self._abilities.filters, self._abilities.most_results
        for name in self._applied_here():
            yield f"{name} was applied here, {_CAVEATS[name]}"
        others = {
            "language": wanted.language,
            "region": wanted.region,
            "type": wanted.image_type,
            "color": wanted.color,
        }
        if ignored := [name for name, value in others.items() if value and name not in can]:
            yield f"cannot filter by {' or '.join(ignored)}, so its results are not limited by that"
        if most and max(self._window.stop or 0, wanted.count or 0) > most:
            yield f"gives at most {most} results a {'page' if 'page' in can else 'query'}"
        if wanted.count and not most:
            yield f"its pages have a fixed size; up to {wanted.count} of this one are shown"


def _without_site_terms(query: Query) -> Query:
    text, sites, not_sites = split_sites(query.text)
    filters = replace(
        query.filters,
        sites=sites or query.filters.sites,
        not_sites=not_sites + query.filters.not_sites,
    )
    return replace(query, text=text or " ".join(sites) or query.text, filters=filters)


def _is_usable(hit: Hit) -> bool:
    urls = (hit.url, hit.image.url) if hit.image else (hit.url,)
    return all(url.lower().startswith(("http://", "https://")) and host_of(url) for url in urls)


def _size(image: Image) -> str | None:
    if not (side := max(image.width or 0, image.height or 0)):
        return None
    return "large" if side >= LARGE_PIXELS else "medium" if side >= MEDIUM_PIXELS else "small"


def _file_type(image: Image) -> str | None:
    found = _EXTENSION.search(urlsplit(image.url).path.lower())
    return found[1].replace("jpeg", "jpg") if found else None
