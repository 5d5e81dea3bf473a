"""Complete what is only of use whole: a text, a term and its definition, a table, a section."""

from itertools import accumulate, compress, pairwise
from operator import mul

from researchpack.read.html.layout import HEADINGS, Element
from researchpack.read.html.manuals import is_entry, is_plain
from researchpack.read.html.metadata import Metadata
from researchpack.read.html.model import PageKind
from researchpack.read.html.outline import Outline
from researchpack.read.html.tables import data_rows

_FLOW_TAGS = HEADINGS | {"p", "ul", "ol", "dl", "pre", "table", "blockquote", "figure"}
_MOSTLY_LINKS = 0.5
_ITEM_TAGS = frozenset({"li", "dt", "dd", "td", "th"})
_TERM_SIZE = 300
_SHORT_PAGE = 1500
_LONG_TEXT = 20_000
_MANY_ENTRIES = 20
_LEAD_SIZE = 80
_SUMMARY_START = 50
_LEAD_REACH = 8  # blocks
_NEAR = 2  # blocks
_PLAIN_SHARE = 0.6
# Chances, from 0 to 255.
_POSSIBLE = 40
_LIKELY = 100
_FAIR = 115
_SURE = 170
_CERTAIN = 230


def keep_manual(
    outline: Outline, kind: PageKind, chances: bytes, metadata: Metadata, kept: list[bool]
) -> bool:
    """A manual has no advertisements or teasers amid its text, so its container is kept whole.

    Tells whether this is one.
    """
    before = _kept_before(outline, kept)
    if not _is_manual(outline, kind, chances, metadata, before[-1]):
        return False
    box, furniture = outline.groups[outline.holder(before, 0.9)], outline.furniture()
    if sum(x.size * x.linked for x in compress(outline.blocks, kept)) > _MOSTLY_LINKS * before[-1]:
        box = outline.groups[0]  # a table of contents, whose lists the model cannot tell from menus
    inside = range(outline.headed_from(box.start), box.end)
    title = metadata.title or ""

    def is_text(number: int) -> bool:
        block, chance = outline.blocks[number], chances[number]
        if 0 < box.start - number <= _LEAD_REACH and not block.linked and block.text in title:
            return True
        if number not in inside:
            if outline.tags[number] == "dt":
                return chance >= _POSSIBLE and not furniture[number]
            if outline.tags[number] == "p" and is_plain(metadata) and 0 <= number - box.end < 3:
                chance += _LIKELY * (block.size > _LEAD_SIZE)  # a closing note
            return chance >= _LIKELY and not furniture[number] and block.linked < _MOSTLY_LINKS
        return chance >= _POSSIBLE or (number >= box.start and not furniture[number])

    text = list(filter(is_text, range(len(kept))))
    if 3 * before[-1] >= sum(map(outline.sizes.__getitem__, text)):
        for block in text:
            kept[block] = True
    return True


def keep_contents(outline: Outline, kept: list[bool]) -> None:
    """A book, which has a key for its next page, lists chapters as terms that look like a menu."""
    dropped = [block for block, tag in enumerate(outline.tags) if tag == "dt" and not kept[block]]
    if dropped and any(x.attributes.get("accesskey") == "n" for x in outline.elements):
        furniture = outline.furniture()
        for block in dropped:
            kept[block] = not furniture[block]


def _is_manual(
    outline: Outline, kind: PageKind, chances: bytes, metadata: Metadata, size: int
) -> bool:
    if kind in (PageKind.THREAD, PageKind.PRODUCT):
        return False
    likely = compress(outline.blocks, [chance >= _LIKELY for chance in chances])
    entries = sum(is_entry(outline.elements[block.box]) for block in likely)
    if metadata.published:
        return entries > _MANY_ENTRIES
    page_size = outline.size_before[-1]
    is_bare = is_plain(metadata) and (size > _PLAIN_SHARE * page_size or page_size < _SHORT_PAGE)
    return entries > 2 or (size > _LONG_TEXT and kind is not PageKind.STORY) or is_bare


def keep_lead(outline: Outline, chances: bytes, metadata: Metadata, kept: list[bool]) -> None:
    """The summary under a headline often stands apart from the text, and says the most."""
    headlines = (x for x in compress(range(len(kept)), kept) if outline.tags[x] == "h1")
    if (headline := next(headlines, None)) is None:
        return
    for number in range(headline + 1, len(kept))[:_LEAD_REACH]:
        block = outline.blocks[number]
        if block.size > _LEAD_SIZE and not block.linked and not is_caption(outline, number):
            kept[number] |= chances[number] >= _LIKELY or block.text[:30] in metadata.description
            return


def keep_neighbours(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """A doubtful paragraph that borders on the text is likelier a box of facts than clutter."""
    before = list(kept)
    for number in compress(range(len(kept)), map(_FAIR.__le__, chances)):
        block = outline.blocks[number]
        if not kept[number] and block.size > _LEAD_SIZE and not block.linked:
            is_near = any(before[max(0, number - _NEAR) : number + _NEAR + 1])
            kept[number] = is_near and not is_caption(outline, number)


def keep_announced(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """A line such as "Find it here:" stays with the one link that follows it."""
    blocks, templates = outline.blocks, outline.template_of
    for link in range(2, len(blocks)):
        line = link - 1
        if chances[line] >= _SURE and blocks[line].text[-1] in ":：" and kept[line - 1]:
            is_alone = templates[link] not in templates[link + 1 : link + 4]
            if is_alone and blocks[link].linked > _MOSTLY_LINKS:
                kept[line] = kept[link] = True


def is_caption(outline: Outline, block: int) -> bool:
    elements = outline.elements
    owner, box = elements[outline.blocks[block].owner], elements[outline.blocks[block].box]
    around = owner, box, elements[box.parent]
    return any(x.tag == "figcaption" or "caption" in x.classes.lower() for x in around)


def keep_summary(outline: Outline, chances: bytes, metadata: Metadata, kept: list[bool]) -> None:
    """What a page tells search engines that it is about is content, wherever it shows it."""
    start = metadata.description[:_SUMMARY_START]
    if len(start) < _SUMMARY_START:
        return
    copies = [n for n, x in enumerate(outline.blocks) if start in x.text and not x.linked]
    if copies and not any(map(kept.__getitem__, copies)):
        kept[max(copies, key=chances.__getitem__)] = True


def keep_lists(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """Facts such as ingredients and sizes are short, so the text on both sides speaks for them."""
    if any(kept):
        for block in range(kept.index(True), len(kept) - kept[::-1].index(True)):
            if outline.tags[block] in _ITEM_TAGS and not outline.blocks[block].linked:
                kept[block] |= chances[block] >= _POSSIBLE


def keep_templates(outline: Outline, kept: list[bool]) -> None:
    """The last sections of a long text, or entries of a reference, count as much as the first."""
    total = sum(compress(outline.sizes, kept))
    for members in outline.templates.values():
        if outline.tags[members[0]] in HEADINGS:
            continue
        kept_size = sum([outline.sizes[block] for block in members if kept[block]])
        if 5 * kept_size > total and 3 * kept_size > sum([outline.sizes[x] for x in members]):
            for block in members:
                kept[block] |= outline.blocks[block].linked < _MOSTLY_LINKS


def keep_flows(outline: Outline, kept: list[bool]) -> None:
    """Plain paragraphs, lists and headings side by side are one text; links at its end are not."""
    kept_before = _kept_before(outline, kept)
    flows: dict[int, list[Element]] = {}
    for index, (tag, _) in outline.labels.items():
        if tag in _FLOW_TAGS and not (element := outline.elements[index]).classes:
            flows.setdefault(element.parent, []).append(element)
    for flow in flows.values():
        kept_sizes = [kept_before[part.end] - kept_before[part.start] for part in flow]
        sizes = [outline.size(part.start, part.end) for part in flow]
        if sum(sizes) > sum(kept_sizes) > sum(sizes) / 3:
            chosen = list(compress(flow, kept_sizes))
            inside = range(chosen[0].start, chosen[-1].start)
            for part, kept_size, size in zip(flow, kept_sizes, sizes, strict=True):
                if part.start in inside or 2 * kept_size > size:
                    _fill(kept, part)


def keep_definitions(outline: Outline, kept: list[bool]) -> None:
    """Without its term, a definition runs on under the one before."""
    for terms in outline.tagged("dl"):
        if all(kept[terms.start : terms.end]):
            continue
        parts = [
            part
            for child in terms.child_elements("dt", "dd", "div")
            for part in (child.child_elements("dt", "dd") if child.tag == "div" else [child])
        ]
        breaks = [b.start for a, b in pairwise(parts) if (a.tag, b.tag) == ("dd", "dt")]
        for start, end in pairwise([terms.start, *breaks, terms.end]):
            if any(kept[start:end]):
                kept[start:end] = [True] * (end - start)


def keep_pairs(outline: Outline, kept: list[bool]) -> None:
    """A fact's name and its value, as in a product's details, say nothing apart."""
    for pair in outline.groups:
        name, value = pair.start, pair.end - 1
        if value == name + 1 and pair.series > 1 and kept[name] != kept[value]:
            both = outline.blocks[name], outline.blocks[value]
            if all(block.size < _LEAD_SIZE and not block.linked for block in both):
                kept[name] = kept[value] = True


def keep_entries(outline: Outline, kept: list[bool]) -> None:
    """In a series of entries, the line that leads each one says what the rest is about."""
    before = _kept_before(outline, kept)
    for entry in outline.groups:
        start, end = entry.start, entry.end
        if entry.twins > 2 and kept[start + 1] and outline.sizes[start] < _TERM_SIZE:
            kept[start] |= 2 * (before[end] - before[start]) > outline.size(start, end)


def keep_tables(outline: Outline, kept: list[bool]) -> None:
    """A table with cells missing would misstate its data, and one amid the text belongs to it."""
    for table in outline.tagged("table"):
        holder = outline.elements[table.parent]
        whole = holder if holder.tag == "figure" else table  # with its caption
        if all(kept[whole.start : whole.end]) or not any(kept[max(0, whole.start - 1) : table.end]):
            continue
        rows = data_rows(table)
        if rows and (any(kept[table.start : table.end]) or rows[0][0].tag == "th"):
            _fill(kept, whole)


def keep_code(outline: Outline, kept: list[bool]) -> None:
    """Code reads nothing like prose, so the text around it decides."""
    for block, tag in enumerate(outline.tags):
        if tag == "pre" and any(kept[max(0, block - 6) : block + 4]):
            kept[block] = True


def settle_headings(outline: Outline, chances: bytes, kept: list[bool]) -> None:
    """A heading stays with its section, and goes with it."""
    first = kept.index(True) if any(kept) else 0
    for start, end in reversed(outline.sections):
        tag = outline.tags[start]
        if tag not in HEADINGS:
            continue
        leads_on = end < len(kept) and kept[end] and outline.tags[end] > tag  # to a lesser heading
        reach = min(end, start + (4 if chances[start] >= _POSSIBLE else 2))
        if any(kept[start + 1 : reach]) or (leads_on and end == start + 1):
            kept[start] = True
        elif start > first and chances[start] < _CERTAIN and not outline.blocks[start].linked:
            kept[start] &= tag == "h1" or any(kept[start + 1 : end + 1])


def _fill(kept: list[bool], element: Element) -> None:
    kept[element.start : element.end] = [True] * (element.end - element.start)


def _kept_before(outline: Outline, kept: list[bool]) -> list[int]:
    return [0, *accumulate(map(mul, outline.sizes, kept))]
