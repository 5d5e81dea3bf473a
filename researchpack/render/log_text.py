"""A research log as a journal to resume from, and the lines that its other forms share."""

from collections.abc import Collection
from textwrap import indent

from researchpack.logs.entries import Entry, Mention
from researchpack.logs.log import Log
from researchpack.logs.parts import Span
from researchpack.text.authored import authored, is_paragraph
from researchpack.text.counts import counted
from researchpack.text.escape import blocks, code, defuse, fence, inline, lines, link
from researchpack.text.markdown import without_marks
from researchpack.text.urls import url_key
from researchpack.verify.quotes import Quote

REQUEST_CHARS = 300
LISTED_PARTS = 8


def tally(log: Log) -> str:
    counts = (
        counted(len(log.current("finding")), "finding"),
        counted(len(log.open_gaps), "open gap"),
        f"{counted(len(log.sources), 'source')} seen",
        f"{len(log.read):,} read",
    )
    expiry = f" Expires {log.expires:%Y-%m-%d %H:%M} UTC." if log.expires else ""
    return f"{', '.join(counts)}.{expiry}"


def journal(log: Log) -> str:
    gaps = [f"- #{number}: {inline(gap.text)}" for number, gap in log.open_gaps.items()]
    entries = [quoted_entry(n, entry, fate(n, log)) for n, entry in log.entries.items()]
    return blocks(
        f"# Log {code(log.name)}",
        lines(log.question and f"Question: {inline(log.question)}", tally(log)),
        section("Open gaps", gaps),
        section("Entries", entries),
        section("Pages read", [fence(_pages_read(log))] if log.read else []),
    )


def _pages_read(log: Log) -> str:
    sections: dict[str, dict[str, None]] = {}  # by a copy's digest
    latest: dict[tuple[str, str], Mention] = {}  # of each page, and of each section read alone
    for copy in (copy for entry in log.entries.values() for copy in entry.sources if copy.page):
        sections.setdefault(copy.page, {}).update(dict.fromkeys(copy.sections))
        place = copy.key or url_key(copy.url), copy.section
        if copy.size or place not in latest:
            latest[place] = copy
    return lines(*(_page_line(c, log.parts(c), sections[c.page]) for c in latest.values()))


def _page_line(page: Mention, parts: list[Span], sections: Collection[str]) -> str:
    line = f"- {link(page.title, page.url)}" + (page.section and f", section {code(page.section)}")
    if not page.size:  # it was read only to check a quote, or by the first release
        return line
    if not parts:  # as for a table of answers
        return f"{line}: only searched ({page.size:,} characters)"
    if parts == [(0, page.size)]:
        return f"{line}: all of it"
    spans = ", ".join(f"{start}-{end}" for start, end in parts[:LISTED_PARTS])
    if len(parts) > LISTED_PARTS:
        spans += " and others"
    shown = sum(end - start for start, end in parts)
    unread = parts[0][1] if not parts[0][0] else 0
    facts = (
        f"{line}: {shown:,} of {page.size:,} characters ({spans})",
        f"unread from offset={unread}",
        sections and f"sections seen: {inline(' · '.join(sections), 600)}",
    )
    return "; ".join(fact for fact in facts if isinstance(fact, str) and fact)


def quoted_entry(number: int, entry: Entry, fate: str = "") -> str:
    """With a finding's quote, which is a site's words."""
    line = entry_line(number, entry, fate)
    if not entry.quote:
        return line
    source = link(entry.sources[0].title, entry.sources[0].url)
    return lines(line, fence(quotation(entry.quote, source)))


def entry_line(number: int, entry: Entry, fate: str = "") -> str:
    remarks = (
        entry.branch and f"branch {code(entry.branch)}",
        entry.revises and f"revises #{entry.revises}",
        entry.closes and f"closes #{entry.closes}",
        fate,
    )
    aside = ", ".join(remark for remark in remarks if remark)
    label = f"**#{number}** {inline(entry.tool or entry.kind)}" + (aside and f" ({aside})")
    if entry.kind == "call":
        return f"- {label}: {code(entry.text, REQUEST_CHARS)}, {entry.new} of {entry.results} new"
    return item(f"{label}:", entry.text)


def item(lead: str, text: str, ending: str = "") -> str:
    """An author's Markdown as a list item. A table or a code block needs paragraphs around it."""
    parts = (lead, markdown := authored(text).expandtabs(4), ending)
    whole = " ".join(filter(None, parts)) if is_paragraph(markdown) else blocks(*parts)
    return "- " + indent(whole, "  ").strip()


def fate(number: int, log: Log) -> str:
    if number in log.revised_by:
        return f"replaced by #{log.revised_by[number]}"
    return f"closed by #{log.closed_by[number]}" if number in log.closed_by else ""


def quotation(quote: Quote, source: str) -> str:
    if quote.is_code:
        text = lines(*(f"  >     {line}" for line in defuse(quote.text).split("\n")))
    else:
        text = f"  > “{inline(without_marks(quote.in_sentence))}”"
    place = quote.place and f", {inline(quote.place, 200)}"
    return f"{text}\n  > — {source}{place}"


def section(title: str, items: list[str], separator: str = "\n") -> str:
    return blocks(f"## {title}", separator.join(items)) if items else ""
