"""A research log as Markdown: a journal to resume from, or a report with numbered citations."""

import re

from researchpack.logs.entries import Entry, Mention
from researchpack.logs.log import Log
from researchpack.text.escape import blocks, code, inline, lines, link
from researchpack.text.markdown import LINK
from researchpack.text.urls import url_key
from researchpack.verify.quotes import Quote

REQUEST_CHARS = 300

# Code, an escaped mark and a link, each with its text as a group; then bold's marks, but not 2**8.
_MARKED_UP = re.compile(
    rf"`([^`]+)`|\\([^\w\s]|_)|{LINK.pattern}|(?<!\w)\*\*(?=\S)|(?<=\S)\*\*(?!\w)"
)
_LIST_MARK = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=~]))")


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number} {noun if number == 1 else plural}"


def tally(log: Log) -> str:
    counts = (
        count(len(log.current("finding")), "finding"),
        count(len(log.open_gaps), "open gap"),
        f"{count(len(log.sources), 'source')} seen",
        f"{len(log.pages)} read",
    )
    expiry = f" Expires {log.expires:%Y-%m-%d %H:%M} UTC." if log.expires else ""
    return f"{', '.join(counts)}.{expiry}"


def journal(log: Log) -> str:
    gaps = [f"- #{number}: {inline(gap.text)}" for number, gap in log.open_gaps.items()]
    return blocks(
        f"# Log {code(log.name)}",
        lines(log.question and f"Question: {inline(log.question)}", tally(log)),
        _section("Open gaps", gaps),
        _section("Entries", [entry_line(n, e, _fate(n, log)) for n, e in log.entries.items()]),
        _section("Pages read", [f"- {link(page.title, page.url)}" for page in log.pages]),
    )


def entry_line(number: int, entry: Entry, fate: str = "", *, quoting: bool = True) -> str:
    remarks = (
        entry.branch and f"branch {code(entry.branch)}",
        entry.revises and f"revises #{entry.revises}",
        entry.closes and f"closes #{entry.closes}",
        fate,
    )
    aside = ", ".join(remark for remark in remarks if remark)
    label = f"- **#{number}** {inline(entry.tool or entry.kind)}" + (aside and f" ({aside})")
    if entry.kind == "call":
        return f"{label}: {code(entry.text, REQUEST_CHARS)}, {entry.new} of {entry.results} new"
    line = f"{label}: {inline(entry.text)}"
    if not (entry.quote and quoting):
        return line
    return lines(line, _quotation(entry.quote, link(entry.sources[0].title, entry.sources[0].url)))


def report(log: Log) -> str:
    cited: dict[str, tuple[int, Mention, Entry]] = {}  # by URL key, in order of first citation
    findings = []
    for entry in log.current("finding").values():
        source = entry.sources[0]
        number = cited.setdefault(url_key(source.url), (len(cited) + 1, source, entry))[0]
        branch = entry.branch and f" (branch {code(entry.branch)})"
        quotation = _quotation(entry.quote, f"[{number}]") if entry.quote else None
        findings.append(lines(f"- {_prose(entry.text)} [{number}]{branch}", quotation))
    closed = [
        f"- {_prose(gap.text)} Closed by: {inline(log.entries[log.closed_by[number]].text)}"
        for number, gap in log.current("gap").items()
        if number in log.closed_by
    ]
    sources = [
        f"{number}. {link(source.title, source.url)}, quoted {entry.at:%Y-%m-%d}"
        for number, source, entry in cited.values()
    ]
    uncited = [page for page in log.pages if url_key(page.url) not in cited]
    trail = [entry_line(n, e, _fate(n, log), quoting=False) for n, e in log.entries.items()]
    return blocks(
        f"# {inline(log.question or log.name)}",
        tally(log),
        _section(
            "Conclusion", [_prose(e.text) for e in log.current("conclusion").values()], "\n\n"
        ),
        _section("Findings", findings, "\n\n"),
        _section("Open gaps", [f"- {_prose(gap.text)}" for gap in log.open_gaps.values()]),
        _section("Closed gaps", closed),
        _section("Sources", sources),
        _section("Also read", [f"- {link(page.title, page.url)}" for page in uncited]),
        _section("Trail", trail),
    )


def _fate(number: int, log: Log) -> str:
    if number in log.revised_by:
        return f"replaced by #{log.revised_by[number]}"
    return f"closed by #{log.closed_by[number]}" if number in log.closed_by else ""


def _quotation(quote: Quote, source: str) -> str:
    if quote.is_code:
        text = lines(*(f"  >     {line}" for line in quote.text.splitlines()))
    else:
        plain = _MARKED_UP.sub(
            lambda found: found[1] or found[2] or found["text"] or "", quote.text
        )
        text = f"  > “{inline(plain)}”"
    place = quote.place and f", {inline(quote.place, 200)}"
    return f"{text}\n  > — {source}{place}"


def _prose(text: str) -> str:
    """For the start of a line, where it must not open a list, a rule or a fence either."""
    return _LIST_MARK.sub(r"\1\\", inline(text))


def _section(title: str, items: list[str], separator: str = "\n") -> str:
    return blocks(f"## {title}", separator.join(items)) if items else ""
