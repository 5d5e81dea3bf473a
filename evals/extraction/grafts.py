"""Set generated comments or teasers after a real story.

On the labelled pages, class names nearly always give these away. Where none does, they can far
outweigh a short story, and the trees need such pages to learn that they are still clutter.
"""

import random
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MARK = "\ue000graft\ue000"
_ENTRIES = (
    '<div class="e"><div class="h"><b>{name}</b> {stamp}</div><div class="t">{text}</div></div>',
    '<div class="e"><p>{text}</p><div class="h">{user} {stamp} <a href="/r">Re</a></div></div>',
    '<div class="e"><div class="u">{user}</div><div class="d">{stamp}</div><p>{text}</p></div>',
    '<div class="e"><h4>{name}</h4><span>{stamp}</span><p>{text}</p></div>',
    '<div class="h">{user} {stamp}</div><div class="t">{text}</div>',
    "<dl><dt>{name}, {stamp}</dt><dd>{text}</dd></dl>",
    '<tr><td class="h">{name}<br>{stamp}</td><td class="t">{text}</td></tr>',
    '<tr><td class="h">{name} {stamp}</td></tr><tr><td class="t">{text}</td></tr>',
    '<div class="e"><span>{stamp}</span><h3>{title}</h3><p>{text}</p></div>',
    '<div class="e"><img src="/i.jpg"><div class="h">{title}</div><div>{text}</div></div>',
    "<b>{title}</b><p>{text}</p>",
)


def grafted(html: str, story: str, filler: list[str], chance: random.Random) -> str:
    """The page with a series of entries, made of `filler` words, after the box of its story."""
    tree = LexborHTMLParser(html)
    box = _box_of(tree, story)
    if box is None:
        return html
    box.insert_after(_MARK)
    return (tree.html or "").replace(_MARK, _series(filler, chance))


def _box_of(tree: LexborHTMLParser, story: str) -> LexborNode | None:
    """The innermost `<div>` with the story's first and last paragraphs."""
    paragraphs = [line.strip()[:30] for line in story.splitlines() if len(line) > 80]
    ends = paragraphs[:1] + paragraphs[-1:]
    boxes = [box for box in tree.tags("div") if all(map(box.text().__contains__, ends))]
    return boxes[-1] if boxes and ends else None


def _series(filler: list[str], chance: random.Random) -> str:
    def words(least: int, most: int) -> str:
        start = chance.randrange(len(filler))
        return escape(" ".join(filler[start : start + chance.randint(least, most)]))

    form, has_clock = chance.choice(_ENTRIES), chance.random() < 0.7
    least, most = (15, 40) if "{title}" in form else (3, chance.choice([30, 60, 120]))
    entries = []
    for number in range(chance.randint(4, 30)):
        name, clock = words(1, 2), f" {chance.randint(10, 23)}:{chance.randint(10, 59)}"
        entry = form.format(
            name=name,
            user=f'<a href="/{number}">{name}</a>',
            title=f'<a href="/{number}">{words(5, 11)}</a>',
            stamp=f"{chance.randint(10, 28)}.03.2011{clock * has_clock}",
            text=words(least, most) + chance.choice([".", ".", ".", "...", "!", ""]),
        )
        entries.append(entry)
    tag = "table" if form.startswith("<tr>") else "div"
    heading = chance.choice(["", f"<h3>{words(1, 3)}</h3>", f"<div>{words(1, 3)}</div>"])
    return f"{heading}<{tag}>{''.join(entries)}</{tag}>"
