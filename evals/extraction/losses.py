"""Count what is lost from manuals: python -m evals.extraction.losses FOLDER [FOLDER ...]

No labels are needed. Each paragraph, term and code block of a page should come out, unless it is
marked as hidden or as navigation, or the same text stands on many of the manual's pages.
"""

import argparse
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from evals.extraction.text import letters, overlap, plain
from researchpack.read.html import extract_markdown

KINDS = {"p": "paragraphs", "dt": "terms", "pre": "code blocks"}
_NOT_CONTENT = """script, style, noscript, template, button, nav, footer, [role=navigation],
    [role=search], [hidden], .hidden, [style*='display:none'], [style*='display: none']"""
_FURNITURE_SHARE = 0.3  # of a manual's pages
_LANGUAGE = re.compile(r'<html[^>]* lang="([^"]*)')
_SHORT = 30  # letters; such a text may also turn up inside another


class Part(NamedTuple):
    tag: str
    text: str
    in_cell: bool  # where paragraphs share a line


def parts_of(html: str) -> list[Part]:
    tree = LexborHTMLParser(html)
    for node in reversed(tree.css(_NOT_CONTENT)):
        node.decompose()
    celled = {node.mem_id for node in tree.css("td p, th p, td dt")}
    parts = (
        Part(node.tag or "", " ".join(node.text().split()), node.mem_id in celled)
        for node in tree.css(", ".join(KINDS))
    )
    return [part for part in parts if letters(part.text)]


def without_furniture(pages: list[list[Part]], languages: list[str]) -> list[list[Part]]:
    sizes, by_language = Counter(languages), list(zip(languages, pages, strict=True))
    spread = Counter((language, part) for language, page in by_language for part in set(page))
    return [
        [x for x in page if spread[language, x] <= max(2, _FURNITURE_SHARE * sizes[language])]
        for language, page in by_language
    ]


def lost_parts(parts: Iterable[Part], markdown: str) -> list[Part]:
    text = plain(markdown)
    lines = [letters(line) for line in text.replace("|", "\n").splitlines()]
    output, ends = "".join(lines), set(accumulate(map(len, lines)))

    def is_there(part: Part) -> bool:
        wanted = letters(part.text)
        at = output.find(wanted)
        if len(wanted) >= _SHORT:  # a formula or a note's mark may be written another way
            return at >= 0 or (overlap(part.text, text, 3)[1] or 0) > 0.7
        while at >= 0 and not part.in_cell and at + len(wanted) not in ends:
            at = output.find(wanted, at + 1)
        return at >= 0

    return [part for part in parts if not is_there(part)]


def sample(folder: Path, count: int) -> list[Path]:
    """The five longest pages, then others in an order that is arbitrary but fixed."""
    paths = sorted(
        (x for x in folder.rglob("*.html") if x.is_file()), key=lambda x: -x.stat().st_size
    )
    return (paths[:5] + sorted(paths[5:], key=lambda x: zlib.crc32(x.name.encode())))[:count]


def report(folder: Path, count: int, worst: int) -> None:
    paths = sample(folder, count)
    pages = [html_to_unicode(None, path.read_bytes())[1] for path in paths]
    languages = ["".join(_LANGUAGE.findall(html)[:1]) for html in pages]
    wanted = without_furniture(list(map(parts_of, pages)), languages)
    lost = [
        lost_parts(parts, extract_markdown(html, "https://example.com/"))
        for parts, html in zip(wanted, pages, strict=True)
    ]
    had, gone = (Counter(part.tag for page in x for part in page) for x in (wanted, lost))
    counts = " | ".join(f"{gone[tag]} of {had[tag]}" for tag in KINDS)
    print(f"| {folder} | {len(paths)} | {counts} | {gone.total() / (had.total() or 1):.2%} |")
    for path, parts in sorted(zip(paths, lost, strict=True), key=lambda x: -len(x[1]))[:worst]:
        if parts:
            print(f"    {path}: {len(parts)}, as", *(repr(x.text[:60]) for x in parts[:3]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evals.extraction.losses", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each holds one manual's HTML")
    parser.add_argument("--pages", type=int, default=10**6, help="the most to read of each")
    parser.add_argument("--worst", type=int, default=0, help="list this many pages that lose most")
    arguments = parser.parse_args()
    columns = ["Manual", "Pages", *map(str.capitalize, KINDS.values()), "Lost"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for folder in arguments.folders:
        report(folder, arguments.pages, arguments.worst)


if __name__ == "__main__":
    main()
