"""A research log as a report to hand on: the answer, the evidence, then how it was found."""

from researchpack.logs.entries import REFUSED, Entry, Mention
from researchpack.logs.log import Log
from researchpack.render.log_text import entry_line, fate, item, quotation, section, tally
from researchpack.text.authored import authored
from researchpack.text.escape import blocks, code, inline, lines, link
from researchpack.text.urls import url_key


def report(log: Log) -> str:
    cited: dict[str, tuple[int, Mention, Entry]] = {}  # by source, in order of first citation
    findings = []
    for entry in log.current("finding").values():
        source = entry.sources[0]
        number = cited.setdefault(_key(source), (len(cited) + 1, source, entry))[0]
        branch = entry.branch and f" (branch {code(entry.branch)})"
        quoted = quotation(entry.quote, f"[{number}]") if entry.quote else None
        findings.append(lines(item("", entry.text, f"[{number}]{branch}"), quoted))
    closed = [
        item("", gap.text, f"Closed by: {inline(log.entries[log.closed_by[number]].text, 300)}")
        for number, gap in log.current("gap").items()
        if number in log.closed_by
    ]
    sources = [
        f"{number}. {link(source.title, source.url)}, quoted {entry.at:%Y-%m-%d}"
        for number, source, entry in cited.values()
    ]
    uncited = [page for page in log.pages if _key(page) not in cited]
    # What stands above is not said twice, and a false quote is not handed on.
    trail = [
        entry_line(number, entry, fate(number, log))
        for number, entry in log.entries.items()
        if (entry.kind in ("call", "step") or number in log.revised_by) and entry.tool != REFUSED
    ]
    conclusions = [authored(entry.text) for entry in log.current("conclusion").values()]
    return blocks(
        f"# {inline(log.question or log.name)}",
        section("Conclusion", conclusions, "\n\n"),
        section("Findings", findings, "\n\n"),
        section("Open gaps", [item("", gap.text) for gap in log.open_gaps.values()]),
        section("Closed gaps", closed),
        section("Sources", sources),
        section("Also read", [f"- {link(page.title, page.url)}" for page in uncited]),
        blocks("## Trail", tally(log), lines(*trail)),
    )


def _key(source: Mention) -> str:
    return source.key or url_key(source.url)
