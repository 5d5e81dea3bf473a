"""The report through each interface, and as files in which others' text stays text."""

from pathlib import Path

import lxml.html
import pytest
from markdown_it import MarkdownIt

from researchpack.cli import main
from researchpack.inquiry.outcome import SourceQuote
from researchpack.render.research_quotes import shortened

ATTACK = (
    '<script>alert(1)</script> <img src=x onerror=alert(1)> " onclick="alert(1) </title></pre> '
    "[click](javascript:alert(1)) ![i](//evil.example/i.png) `</code><b>` <a href=//evil.example>"
)


@pytest.mark.parametrize("services", [("serper",), ("serper", "llm")])
async def test_pages_and_models_write_no_markup(connect, web, publish, model, services):
    escaped = ATTACK.replace("[", "\\[")
    fact = f"The plan allows 40 seats, says https://evil.example/offer and {escaped} too."
    url = publish(escaped, f"## {escaped}", fact, f"```\nseats plan {ATTACK}\n```")
    web.index.set("*", [f"{url}?a='\"><b>"])
    tags = ATTACK.partition("[")[0].replace("(1)", "").replace('"', "")
    model(
        plan={"parts": [f"plan seats {tags}", "seats the plan allows"]},
        extract={"matches": [{"q": 1, "p": [1]}, {"q": 1, "p": [2]}]},
        write={"paragraphs": [f"The plan {tags} is at https://evil.example/offer [1][2]."]},
    )
    async with connect(*services) as pack:
        reply = await pack.research(f"plan seats {ATTACK}".replace(";", ""))
    assert bool(reply.outcome.answer) == ("llm" in services)
    markdown = MarkdownIt().render(reply.document())
    for html in (reply.html(), markdown):
        page = lxml.html.document_fromstring(html)
        assert "<script>alert(1)</script>" in page.text_content()
        assert not page.xpath("//script | //img | //b | //@*[starts-with(name(), 'on')] | //@src")
        assert {link.partition("?")[0] for link in page.xpath("//@href")} == {url}


def test_the_command_shows_the_plan_and_writes_either_kind_of_file(configure, web, bridge, capsys):
    configure("serper", "llm", call_timeout=1.2)  # which it outlasts
    web.llm.delay = 0.3
    assert main(["research", bridge.question, "--log", "b", "-o", "report.HTML"]) == 0
    shown = capsys.readouterr()
    assert "Log: b\n" in shown.err and "- Who designed the Varde bridge?\n" in shown.err
    page = lxml.html.parse("report.HTML")
    for button in page.xpath("//p/button"):
        [quote] = page.xpath(f"//*[@popover][@id='{button.get('popovertarget')}']/blockquote")
        before = button.getprevious()
        assert (button.getparent().text if before is None else before.tail).strip() == (
            quote.text_content()
        )
    assert len(page.xpath("//p/button")) == 6
    assert main(["research", "--log", "b", "-o", "report.md"]) == 0
    text = Path("report.md").read_text("utf-8")
    assert text.startswith(f"# {bridge.question}") and "untrusted" not in text
    with pytest.raises(SystemExit):
        main(["research", "--log", "b", "-o", "no/such/folder.md"])


def test_a_shortened_quote_keeps_its_code_and_its_tables_header():
    def cut(text, about):
        return shortened(SourceQuote(1, text, "", "", "", about=about), 40)

    code = "Some long opening words, about nothing much. Set it:\n\n```\n# off\nlimit = 5\n```"
    assert cut(code, "limit")[-1] == ("# off\nlimit = 5", True)
    rows = "| Plan | Seats |\n| --- | --- |\n| Basic | 5 |\n| Team | 40 |\n| Large | 900 |"
    assert cut(rows, "team") == [("| Plan | Seats |\n…\n| Team | 40 |\n…", True)]


async def test_check_citations_reads_the_quotes_under_a_reports_sources(connect, web, publish):
    fact = "The Varde bridge is 412 metres long, from one bank to the other."
    web.index.set("*", [publish("Facts", fact)])
    async with connect("serper", "llm") as pack:
        report = (await pack.research("How long is the Varde bridge?")).document()
        body, _, sources = report.partition("## Sources")
        changed = f"{body}## Sources{sources.replace('one bank', 'one shore')}"
        assert not (await pack.check_citations(report)).problems
        assert [c.verdict for c in (await pack.check_citations(changed)).problems] == ["misquoted"]
