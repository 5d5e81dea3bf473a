"""The metrics of opendataloader-bench and of the ICDAR 2013 table competition."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from evals.extraction.text import letters, overlap, plain
from evals.pdf.distance import Tree, indel_similarity, levenshtein, tree_distance
from evals.pdf.tables import Cell, neighbours, read_tables, with_html_tables

Scores = dict[str, float | None]
_PAGE_MARK = re.compile(r"^\[page \d+\]$", re.MULTILINE)
_TAG = re.compile(r"</?(?:table|thead|tbody|tr|td|th|br)\b[^>]*>")


def score(label: dict[str, Any], found: str) -> Scores:
    scorer = layout_scores if "markdown" in label else table_scores
    return scorer(label, _PAGE_MARK.sub("", found))


def mean(values: Iterable[float | None]) -> float:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else float("nan")


def layout_scores(label: dict[str, Any], found: str) -> Scores:
    """opendataloader-bench's reading order (NID), tables (TEDS) and headings (MHS)."""
    truth, found = with_html_tables(label["markdown"]), with_html_tables(found)
    parts: Scores = {
        "order": indel_similarity(_spaced(truth), _spaced(found)),
        "tables": _similarity(_table_tree(truth), _table_tree(found), "table", uncounted=1),
        "headings": _similarity(_section_tree(truth), _section_tree(found), "heading"),
    }
    return {
        "overall": mean(parts.values()),
        **parts,
        "words": overlap(_words(truth), _words(found), 1)[1],
        "sentences": _sentences_whole(truth, found),
    }


def _sentences_whole(truth: str, found: str) -> float | None:
    """The share of the prose's sentences that could be quoted from the output."""
    prose = re.sub(r"<table.*?</table>", "", truth, flags=re.DOTALL)
    sentences = [letters(x) for x in re.split(r"(?<=[.?!])\s|\n\n", prose) if len(x.split()) >= 10]
    text = letters(_words(found))
    return mean(sentence in text for sentence in sentences) if sentences else None


def table_scores(label: dict[str, Any], found: str) -> Scores:
    """ICDAR 2013's complete process. Of two accepted readings, the nearer counts."""
    given = neighbours(read_tables(found))
    results = []
    for reading in label["readings"]:
        wanted = neighbours([Cell(*cell) for cell in table] for table in reading)
        shared = (wanted & given).total()
        results.append((shared / wanted.total(), shared / given.total() if given else None))
    recall, precision = max(results, key=lambda result: result[0])
    return {"recall": recall, "precision": precision, "rows": _rows_whole(label, found)}


def _rows_whole(label: dict[str, Any], found: str) -> float | None:
    """The share of rows of three or more cells that begin a line, in order: a table or not."""
    lines = [letters(_words(line)) for line in found.replace("</tr>", "\n").splitlines()]
    rows = [
        [cell.text for cell in sorted(row, key=lambda cell: cell.left) if letters(cell.text)]
        for table in label["readings"][0]
        for _, row in groupby(sorted(Cell(*cell) for cell in table), key=lambda cell: cell.top)
    ]
    wanted = [letters("".join(row)) for row in rows if len(row) >= 3]
    return mean(any(x.startswith(row) for x in lines) for row in wanted) if wanted else None


def _words(markdown: str) -> str:
    text = unicodedata.normalize("NFKC", plain(_TAG.sub(" ", markdown))).replace("_", " ")
    return re.sub(r"(?<=\w)-\s*(?=[a-z])", "", text).casefold()


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _table_tree(markdown: str) -> Tree:
    root = Tree("root")
    for table in read_tables(markdown):
        rows = [
            Tree("row", "", [Tree(f"{c.bottom - c.top} {c.right - c.left}", c.text) for c in row])
            for _, row in groupby(table, key=lambda cell: cell.top)
        ]
        root.children.append(Tree("table", "", rows))
    return root


def _section_tree(markdown: str) -> Tree:
    opening, *rest = re.split(r"^#{1,6}[^\S\n]+(.*)$", markdown, flags=re.MULTILINE)

    def content(text: str) -> list[Tree]:
        return [Tree("content", _spaced(text))] if text.strip() else []

    pairs = zip(rest[::2], rest[1::2], strict=True)
    sections = [Tree("heading", _spaced(title), content(text)) for title, text in pairs]
    return Tree("root", "", content(opening) + sections)


def _similarity(truth: Tree, found: Tree, kind: str, uncounted: int = 0) -> float | None:
    if all(child.kind != kind for child in truth.children):
        return None
    if all(child.kind != kind for child in found.children):
        return 0.0
    size = max(truth.size(), found.size()) - uncounted
    return max(0.0, 1 - tree_distance(truth, found, _rename) / size)


def _rename(a: Tree, b: Tree) -> float:
    if a.kind != b.kind:
        return 1.0
    return 0.0 if a.text == b.text else levenshtein(a.text, b.text) / max(len(a.text), len(b.text))
