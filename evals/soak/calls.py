"""The mix of calls, and what each reply must account for."""

import random
import re
from dataclasses import dataclass
from typing import Any

MIX = {
    "raw-scrape-links": 28,
    "raw-web-search": 20,
    "smart-scrape-links": 15,
    "smart-web-search": 10,
    "start-research": 5,
    "search-and-read": 5,
    "research-log": 5,
    "crawl-site": 2,
    "library-search": 5,
    "research": 1,
    "check-citations": 4,
    "image-search": 1,
    "patent-search": 1,
    "paper-search": 1,
    "github-search": 1,
}
SIZES = {1: 40, 2: 25, 3: 20, 6: 13, 20: 2}  # items in a call, and their weights
CANCELLED = 0.05
REPO = "acme/widgets"
EXTRACT = "limits | price"


@dataclass(frozen=True)
class Planned:
    tool: str
    arguments: dict[str, Any]
    cancel_after: float | None

    def unaccounted(self, reply: str) -> list[str]:
        """Items that the reply neither answers nor names as failed."""
        if "internal error" in reply:
            return ["internal error"]
        if urls := self.arguments.get("urls"):
            status = reply.partition("\n")[0]
            counts = re.findall(r"(?:Successful|Failed|Still loading): (\d+)", status) or [1]
            wrong_total = ["the totals"] if sum(map(int, counts)) != len(urls) else []
            return [url for url in urls if f"## {url}\n" not in reply] + wrong_total
        if (draft := self.arguments.get("draft")) and not reply.startswith("❌"):
            checked = re.search(r"Checked (\d+) citation", reply)
            return [] if checked and int(checked[1]) == draft.count("](") else ["the citations"]
        if queries := self.arguments.get("keywords"):
            all_alike = re.search(rf"^❌ \[{self.tool}\] |^> No results: ", reply, re.M)
            covered = re.search(r"(\d+)/\d+ queries had", reply)  # counted rather than named
            troubles = reply if not covered else reply.partition("\n## Start here")[0]
            unnamed = [query for query in queries if query not in troubles]
            return [] if all_alike or len(unnamed) <= int(covered[1] if covered else 0) else unnamed
        return [] if reply.strip() else ["the reply"]


def plan(number: int, pages: list[str], manuals: list[str]) -> Planned:
    """The same for the same number. Items recur often enough for some to be cached or joined."""
    dice = random.Random(number)
    [tool] = dice.choices(list(MIX), list(MIX.values()))
    [size] = dice.choices(list(SIZES), list(SIZES.values()))
    urls = [f"{page}?v={dice.randrange(50)}" for page in dice.sample(pages, size)]
    queries = [f"plan limits {topic:05}" for topic in dice.sample(range(20_000), size)]
    manual = dice.randrange(len(manuals))
    draft = " ".join(f'It says "the limit is 40 seats" ([docs]({url})).' for url in urls)
    arguments: dict[str, dict[str, Any]] = {
        "raw-scrape-links": {"urls": urls},
        "raw-web-search": {"keywords": queries},
        "smart-scrape-links": {"urls": urls, "extract": EXTRACT},
        "smart-web-search": {"keywords": queries, "extract": EXTRACT, "verbose": True},
        "start-research": {"goal": queries[0]},
        "search-and-read": {"question": queries[0]},
        "research-log": {"action": "start", "log": f"log-{number}", "text": queries[0]},
        "crawl-site": {"url": manuals[manual], "collection": f"manual-{manual}", "query": EXTRACT},
        "library-search": {"query": EXTRACT, "collection": dice.choice([f"manual-{manual}", None])},
        "research": {"question": f"What are the {queries[0]}?"},
        "check-citations": {"draft": draft},
        "image-search": {"query": queries[0]},
        "patent-search": {"query": queries[0]},
        "paper-search": {"query": queries[0]},
        "github-search": {"query": queries[0], "repo": REPO},
    }
    cancel_after = dice.uniform(0, 0.5) if dice.random() < CANCELLED else None
    return Planned(tool, arguments[tool], cancel_after)
