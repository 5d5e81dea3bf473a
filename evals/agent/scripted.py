"""An agent without a model. It knows what to look for, and learns the rest from tools' replies."""

import re
from collections.abc import Iterator
from typing import Any

from researchpack.passages.cut import sentences

from .session import Session

LOG = "eval"
PAGES_TO_READ = 5

_RESULT = re.compile(r"^\*\*\d+\. \[.*?\]\((\S+?)\)\*\*", re.MULTILINE)
_PAGE_HEADING = re.compile(r"^## (https?://\S+)$", re.MULTILINE)
_FENCED = re.compile(r"<untrusted-page>(.*?)</untrusted-page>", re.DOTALL)
_FINDING = re.compile(r"^  > “(.*)”\n  > — \[(\d+)\]", re.MULTILINE)
_SOURCE = re.compile(r"^(\d+)\. \[.*\]\((\S+)\)", re.MULTILINE)


async def research(session: Session, question: str, subject: str, facets: list[str]) -> None:
    """Brief, search, extract, search again for what is missing, and answer from the log."""

    async def ask(tool: str, **arguments: Any) -> str:
        return (await session.call(tool, arguments)).output

    async def note(action: str, text: str = "", **arguments: Any) -> str:
        return await ask("research-log", action=action, log=LOG, text=text, **arguments)

    async def note_findings(reply: str, facet: str, **arguments: Any) -> bool:
        found = dict(_statements(reply, [subject, *facet.split()]))
        for url, sentence in found.items():
            await note("finding", sentence, url=url, quote=sentence, **arguments)
        return bool(found)

    await ask("start-research", goal=question)
    await note("start", question)
    results = await ask("raw-web-search", keywords=[question], log=LOG)
    urls = _RESULT.findall(results)[:PAGES_TO_READ]
    extract = " | ".join(f"{subject} {facet}" for facet in facets)
    evidence = await ask("smart-scrape-links", urls=urls, extract=extract, log=LOG)
    for facet in facets:
        if not await note_findings(evidence, facet):
            gap = re.search(r"#(\d+)", await note("gap", facet))
            context = await ask("search-and-read", question=f"{subject} {facet}", log=LOG)
            await note_findings(context, facet, closes=gap and int(gap[1]))
    session.attempt.answer = _answer(await note("export"))


def _statements(reply: str, words: list[str]) -> Iterator[tuple[str, str]]:
    """Each quoted sentence that has all of the words, with its page's URL."""
    _, *parts = _PAGE_HEADING.split(reply)
    for url, block in zip(parts[::2], parts[1::2], strict=True):
        for line in "\n".join(_FENCED.findall(block)).splitlines():
            if line.startswith(("- ", "[")):  # a label, rather than the page's words
                continue
            for start, end in sentences(line):
                if all(word.lower() in line[start:end].lower() for word in words):
                    yield url, line[start:end].lstrip("> …")


def _answer(report: str) -> str:
    urls = dict(_SOURCE.findall(report))
    findings = _FINDING.findall(report)
    gaps = re.findall(r"^- (.*)", report.partition("## Open gaps\n\n")[2].split("\n\n")[0], re.M)
    claims = [*(quote for quote, _ in findings), *(f"Not found: {gap}." for gap in gaps)]
    return "\n".join([" ".join(claims), *(f"> {quote} — {urls[n]}" for quote, n in findings)])
