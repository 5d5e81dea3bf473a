"""A research report as one HTML file. It has no script, and loads nothing."""

from collections.abc import Iterable
from html import escape

from researchpack.inquiry.outcome import Paragraphs, ReportSection, ResearchOutcome, SourceQuote
from researchpack.render.research_quotes import blocks_of
from researchpack.render.research_words import (
    NOTHING,
    by_source,
    caveat,
    cost_line,
    prose_pieces,
)
from researchpack.text.escape import href, one_line, printable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --link: light-dark(#0b57d0, #a8c7fa); --line: #8886; }
body { font: 17px/1.6 system-ui, sans-serif; max-width: 44rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; line-height: 1.3; }
h2 { font-size: 1.15rem; line-height: 1.35; margin-top: 2rem; }
a, button { color: var(--link); }
code, pre { font: .88em ui-monospace, monospace; }
pre { overflow-x: auto; margin: 0; }
button { font: inherit; font-size: .8em; border: 0; background: none; padding: 0 .1em;
  cursor: pointer; white-space: nowrap; }
figure { margin: 1rem 0; }
blockquote { margin: 0; padding-left: 1rem; border-left: 3px solid var(--line); }
blockquote p { margin: .4rem 0; }
figcaption, .note { font-size: .88rem; opacity: .85; margin-top: .4rem; }
.answer { padding: .1rem 1rem; background: #8882; border-radius: .5rem; }
[popover] { margin: auto; width: min(40rem, 85vw); max-height: 80vh; padding: 1rem 1.2rem;
  border: 1px solid var(--line); border-radius: .5rem; }
[popover]::backdrop { background: #0005; }
@media print { [popover] { display: block; position: static; margin: 1rem 0; border: 0;
  max-height: none; padding: 0; } }
"""


def as_html(outcome: ResearchOutcome, warning: str = "") -> str:
    disagreements = [
        f"{_prose(each.label or 'These passages differ')} {_marks(each.quotes)}"
        for each in outcome.disagreements
    ]
    missing = [
        f"<strong>{_prose(each.question)}</strong> {_prose(each.why)}" for each in outcome.not_found
    ]
    sources = [
        f"{_marks(quote.number for quote in quotes)} {_link(quotes[0].title, quotes[0].url)}"
        + (quotes[0].date and f", {_text(quotes[0].date)}")
        for quotes in by_source(outcome.quotes)
    ]
    notes = (warning, caveat(outcome), "" if outcome.quotes or warning else NOTHING)
    parts = [
        '<!doctype html>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta name="referrer" content="no-referrer">',
        f"<title>{_text(one_line(outcome.question, 150))}</title>\n<style>{_STYLE}</style>",
        f'<h1 dir="auto">{_prose(outcome.question)}</h1>',
        *(f'<p class="note">{_text(note)}</p>' for note in notes if note),
        f'<div class="answer">{_paragraphs(outcome.answer)}</div>' if outcome.answer else "",
        *(_section(part, outcome) for part in outcome.sections),
        _list("Where sources disagree", disagreements),
        _list("Not found", missing),
        _list("Sources", sources),
        _list("Not used", [_text(problem) for problem in outcome.problems]),
        f'<h2>Cost</h2>\n<p class="note">{_text(cost_line(outcome))}</p>',
        *(_figure(quote, f' popover id="quote-{quote.number}"') for quote in outcome.quotes),
    ]
    return "\n".join(filter(None, parts)) + "\n"


def _section(part: ReportSection, outcome: ResearchOutcome) -> str:
    weak = '<p class="note">Only weak matches were found.</p>' if part.is_weak else ""
    quotes = "\n".join(_figure(outcome.quotes[number - 1]) for number in part.quotes)
    heading = f'<h2 dir="auto">{_prose(part.question)}</h2>'
    return f"{heading}\n{weak}{_paragraphs(part.paragraphs)}{quotes}"


def _paragraphs(paragraphs: Paragraphs) -> str:
    texts = (" ".join(_prose(s.text) + _marks(s.quotes) for s in each) for each in paragraphs)
    return "\n".join(f'<p dir="auto">{text}</p>' for text in texts)


def _figure(quote: SourceQuote, attributes: str = "") -> str:
    body = "".join(
        f"<pre>{_text(text)}</pre>" if is_verbatim else f'<p dir="auto">{_prose(text)}</p>'
        for text, is_verbatim in blocks_of(quote)
    )
    facts = [_link(quote.title, quote.link), _prose(one_line(quote.place, 200)), _text(quote.date)]
    facts += [f"same text at {_link('', url)}" for url in quote.also_at]
    caption = f"<figcaption>[{quote.number}] {' · '.join(filter(None, facts))}</figcaption>"
    return f"<figure{attributes}><blockquote>{body}</blockquote>{caption}</figure>"


def _list(title: str, items: list[str]) -> str:
    listed = "\n".join(f"<li>{item}</li>" for item in items)
    return f"<h2>{title}</h2>\n<ul>\n{listed}\n</ul>" if items else ""


def _marks(numbers: Iterable[int]) -> str:
    return "".join(f'<button popovertarget="quote-{n}">[{n}]</button>' for n in numbers)


def _link(title: str, url: str) -> str:
    text = _text(one_line(title or url, 150))
    if not url.lower().startswith(("http://", "https://", "file://")):
        return text
    return f'<a href="{escape(href(url))}">{text}</a>'


def _prose(text: str) -> str:
    pieces = prose_pieces(text)
    return "".join(f"<code>{_text(p)}</code>" if is_code else _text(p) for p, is_code in pieces)


def _text(text: str) -> str:
    return escape(printable(text))
