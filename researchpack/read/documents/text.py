"""Plain text, JSON and CSV. Values are kept as they are spelled."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from researchpack.read.documents.markdown import drop_inline_data, escape, tidy
from researchpack.read.types import Document
from researchpack.text.markdown import code_block

_JSON_STRING_OR_RECORD_END = re.compile(r'"(?:[^"\\]++|\\.)*+"|\}, ?')
_DELIMITERS = "\t;,|"  # a tie goes to the first: "1,5;2,5" has two columns
_EXCEL_DELIMITER_LINE = re.compile(r"sep=(.)\n", re.I)
_NAME = r'"?[^\W\d][\w .%/-]{0,40}"?'
_COLUMN_NAMES = re.compile(rf"{_NAME}(?:(?P<delimiter>[\t;,]){_NAME})+\n")
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[-+]?\d[\d.,]*%?")  # a year may well name a column
_SAMPLE_ROWS = 50
_SAMPLE_CHARS = 20_000


def read_text(source: str) -> Document:
    return Document(drop_inline_data(tidy(source)), "text")


def read_json(source: str) -> Document:
    """Valid JSON with its strings made legible and, if minified, a line for each record."""
    source = tidy(source).lstrip()
    minified = "\n" not in source

    def rewrite(match: re.Match[str]) -> str:
        token = match[0]
        if token.startswith("}"):
            return "},\n" if minified else token
        if "\\" not in token:
            return token
        legible = json.dumps(json.loads(token), ensure_ascii=False)
        return legible.encode(errors="backslashreplace").decode()  # half a pair stays escaped

    text = drop_inline_data(_JSON_STRING_OR_RECORD_END.sub(rewrite, source))
    return Document(code_block(text, "json"), "json")


def read_csv(source: str) -> Document | None:
    """A table, or None if the text is not one."""
    source = tidy(source)
    if stated := _EXCEL_DELIMITER_LINE.match(source):
        delimiter, source = stated[1], source[stated.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(source, candidate))
    try:
        records = _records(source, delimiter)
    except (csv.Error, ValueError):
        return None  # an unclosed quote would swallow the rows after it
    records = [record for record in records if any(map(str.strip, record))]
    rows = [_cells(record) for record in records]
    start = next((index for index, row in enumerate(rows) if len(row) > 1), None)
    if start is None or 2 * sum(len(record) == 1 for record in records) >= len(records):
        return None  # one column, perhaps with commas in its values
    if start and len(records[start - 1]) > 1 and any(map(_FIGURE.fullmatch, rows[start])):
        start -= 1  # "name,," above "bob,1,2" is a header with unnamed columns, not a caption
    captions, (header, *body) = rows[:start], rows[start:]
    header += [""] * (max(map(len, rows)) - len(header))
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))
    return Document("\n\n".join([*(caption for (caption,) in captions), table]), "csv")


def looks_like_csv(source: str) -> bool:
    """Whether text that nothing labels opens with column names and rows of the same width."""
    sample = tidy(source[:_SAMPLE_CHARS])
    if not (header := _COLUMN_NAMES.match(sample)):
        return False
    lines = min(sample.count("\n"), _SAMPLE_ROWS)  # the last line may have been cut
    return lines >= 2 and _fit(sample, header["delimiter"]) >= lines


def _records(source: str, delimiter: str) -> list[list[str]]:
    """A spreadsheet quotes its TSV, but a database's export has bare quotes, as in `12"`."""
    if delimiter != "\t":
        return list(_rows(source, delimiter, strict=True))
    bare = [line.split("\t") for line in source.split("\n") if line.strip()]
    try:
        quoted = [row for row in _rows(source, delimiter, strict=True) if "".join(row).strip()]
    except csv.Error:
        return bare
    # A value with both a line break and a tab is far more often rows between two stray quotes.
    has_swallowed = any("\n" in cell and "\t" in cell for row in quoted for cell in row)
    return bare if has_swallowed else quoted


def _rows(source: str, delimiter: str, *, strict: bool = False) -> Iterable[list[str]]:
    return csv.reader(
        io.StringIO(source), delimiter=delimiter, skipinitialspace=True, strict=strict
    )


def _fit(source: str, delimiter: str) -> int:
    """How many of the first rows this delimiter splits into the same number of columns."""
    try:
        widths = Counter(map(len, islice(_rows(source, delimiter), _SAMPLE_ROWS)))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)


def _cells(row: list[str]) -> list[str]:
    cells = [escape(cell) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells
