"""What `find` found: each page's lines, and one line for the pages without it."""

from itertools import groupby

from researchpack.passages.literal import MatchingLine, Occurrences
from researchpack.render.fit import fit
from researchpack.render.scrape import Body, requested
from researchpack.text.counts import counted
from researchpack.text.escape import fence, lines, one_line
from researchpack.text.size import UNLIMITED, leading, weigh


def found_body(found: Occurrences, budget: int) -> Body:
    def frame(shown: list[str]) -> str:
        status = counted(found.count, "match")
        if len(shown) < len(found.excerpts):
            status += (
                f"; for the later ones, repeat with offset={found.excerpts[len(shown)].offset}"
            )
        return lines(status, fence(lines(*shown)) if shown else None)

    entries = leading(map(excerpt_line, found.excerpts), budget, "")
    need = weigh(frame(entries)) if len(entries) == len(found.excerpts) else UNLIMITED
    return Body(need, lambda room: fit(entries, frame, room).text)


def absent_line(urls: list[str], budget: int) -> str:
    """Neighbours in one folder say it once."""

    def frame(shown: list[str]) -> str:
        listed = []
        for folder, same in groupby(shown, lambda url: url.rstrip("/").rpartition("/")[0] + "/"):
            names = [url.removeprefix(folder) for url in same]
            listed.append(folder + (f"{{{', '.join(names)}}}" if names[1:] else names[0]))
        if len(shown) < len(urls):
            listed.append(f"{len(urls) - len(shown)} not listed here")
        return f"No match in {len(urls)}: {'; '.join(listed)}"

    addresses = [requested(url) for url in urls]
    forms = (frame(addresses[:count]) for count in range(len(urls), 0, -1))
    return next((form for form in forms if weigh(form) <= budget), frame([]))


def excerpt_line(excerpt: MatchingLine) -> str:
    place = (f"offset={excerpt.offset}", one_line(excerpt.heading, 60))
    again = f" (and {excerpt.repeats} more like it)" if excerpt.repeats else ""
    return f"[{', '.join(filter(None, place))}] {excerpt.text}{again}"
