"""Pages into one document: Markdown, and notes on what could not be read as it stands."""

import re
from collections.abc import Sequence
from itertools import groupby

from researchpack.flow.errors import Rejected
from researchpack.read.documents.pdf.headings import body_style, mark_headings
from researchpack.read.documents.pdf.hyphens import mend_hyphens
from researchpack.read.documents.pdf.running import drop_running_heads
from researchpack.read.documents.pdf.types import (
    BREAK,
    UNMAPPED,
    PdfBlock,
    PdfOutline,
    PdfPage,
    Style,
)
from researchpack.read.documents.pdf.writing import inline, paragraph
from researchpack.read.types import Document
from researchpack.text.markdown import code_block

_TYPED_HYPHEN = re.compile(r"(?<=[a-z])-\n *(?=[a-z])")
_SCANNED_SHARE = 0.9  # of the pages: past this, what text there is would only mislead
_MOST_RANGES = 20


def assemble(outline: PdfOutline, pages: Sequence[PdfPage]) -> Document:
    sources = [page.source for page in pages]
    body = body_style(pages)
    is_scan = "ocr" not in sources and sources.count("unread") >= _SCANNED_SHARE * len(pages)
    if not body or is_scan:
        raise Rejected("the PDF is scanned or has no readable text, so it needs OCR")
    drop_running_heads(pages, body, outline.bookmarks)
    mark_headings(pages, body, outline.bookmarks)
    texts = [_markdown(page.blocks, body) for page in pages]
    remarks = {
        "scanned or unreadable pages were not read": [x == "unread" for x in sources],
        "for lack of time, plain lines with no tables, raised text or check for hidden text "
        "stand for pages": [x == "hurried" for x in sources],
        "pages read by OCR, which can misread words and figures": [x == "ocr" for x in sources],
        "text that a reader cannot see was dropped from pages": [x.hid_text for x in pages],
        f"{UNMAPPED} stands for letters that the PDF does not name, on pages": [
            UNMAPPED in text for text in texts
        ],
    }
    notes = tuple(f"{remark}: {_ranges(flags)}" for remark, flags in remarks.items() if any(flags))
    marked = (f"[page {number}]\n\n{text}".rstrip() for number, text in enumerate(texts, 1))
    text = mend_hyphens("\n\n".join(marked))
    return Document(text, "pdf", outline.title, outline.author, notes=notes)


def _markdown(blocks: list[PdfBlock], body: Style) -> str:
    parts = []
    for kind, run in groupby(blocks, key=lambda block: "heading" if block.level else block.kind):
        match kind:
            case "heading":
                parts += [f"{'#' * x.level} {inline(' '.join(x.text.split()))}" for x in run]
            case "table":
                parts += [block.text for block in run]
            case "item":
                parts.append(_list(list(run)))
            case "code" if body.monospaced:  # the document is typewritten
                parts += [paragraph(_TYPED_HYPHEN.sub(BREAK, block.text)) for block in run]
            case "code":
                parts.append(code_block(_listing(list(run)), ""))
            case _:
                parts += [paragraph(block.text) for block in run]
    return "\n\n".join(parts)


def _list(items: list[PdfBlock]) -> str:
    margins: list[float] = []
    written = []
    for item in items:
        size = item.style.size
        margins = [x for x in margins if size / 2 < item.left - x < 8 * size] + [item.left]
        indent = "  " * (len(margins) - 1)
        written.append(f"{indent}- " + paragraph(item.text).replace("\n", f"\n{indent}  "))
    return "\n".join(written)


def _listing(blocks: list[PdfBlock]) -> str:
    """Code with blank lines in it, each part indented as far as it stands from the leftmost."""
    left = min(block.left for block in blocks)
    indents = [" " * min(round((x.left - left) / (0.55 * x.style.size)), 40) for x in blocks]
    return "\n\n".join(
        indent + block.text.replace("\n", f"\n{indent}")
        for indent, block in zip(indents, blocks, strict=True)
    )


def _ranges(flags: list[bool]) -> str:
    """The numbers of the flagged pages, as "1-3, 7"."""
    runs = groupby(enumerate(flags, 1), key=lambda pair: pair[1])
    spans = [[number for number, _ in run] for flagged, run in runs if flagged]
    named = [f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans]
    rest = sum(map(len, spans[_MOST_RANGES:]))
    return ", ".join(named[:_MOST_RANGES]) + (f" and {rest} more" if rest else "")
