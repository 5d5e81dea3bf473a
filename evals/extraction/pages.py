"""The labelled pages, and WCXB's word F1."""

import gzip
import html
import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

FOLDS = 5

_SECOND_LEVELS = ("co", "com", "org", "ac", "gov", "net", "edu")
_WORD = re.compile(r"\w+")
_FENCED = re.compile(r"^[ >]*(?:[-*+] |\d+\. )?(`{3,})[^`\n]*\n(.*?)^[ >]*\1[ ]*$", re.M | re.S)
_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*+\)"
_MARKUP = re.compile(
    rf"(?P<code>`[^`\n]+`)|\\(?P<escaped>[^\w\s]|_)|!\[[^\]\n]*\]{_TARGET}|\]{_TARGET}"
    r"|^[ >]*\d+\. |</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>\n]*)?/?>|\b_+|_+\b",
    re.MULTILINE,
)


@dataclass(frozen=True)
class LabelledPage:
    dataset: str
    path: Path
    label: dict[str, Any]  # `text`, or snippets that must be `present` and `absent`

    @property
    def id(self) -> str:
        return str(self.label["id"])

    @property
    def url(self) -> str:
        return self.label["url"] or ""

    @property
    def kind(self) -> str:
        return str(self.label.get("group", ""))

    @property
    def reference(self) -> str:
        return str(self.label["text"])

    @property
    def is_wcxb(self) -> bool:
        return "page_type" in self.label

    @property
    def body(self) -> bytes:
        return gzip.decompress(self.path.read_bytes())

    @property
    def html(self) -> str:
        header = "text/html; charset=utf-8" if self.label.get("utf8") else "text/html"
        return html_to_unicode(header, self.body)[1]

    @property
    def site(self) -> str:
        """The name that a site's subdomains and national domains share."""
        labels = (urlsplit(self.url).hostname or "").split(".")[:-1]
        return next((x for x in reversed(labels) if x not in _SECOND_LEVELS), self.id)

    @property
    def fold(self) -> int:
        return zlib.crc32(self.site.encode()) % FOLDS


def load_pages(folder: Path) -> list[LabelledPage]:
    """Read `labels.jsonl.gz` and `inputs/`, or WCXB's `truth/*.jsonl.gz` and `html/`."""
    pages = [
        LabelledPage(folder.name, folder / "inputs" / f"{row['id']}.gz", row)
        for row in _rows(folder, "labels.jsonl.gz")
    ]
    for row in _rows(folder, "truth/*.jsonl.gz"):
        label = row | {"text": row["main_content"] or "", "group": row["page_type"], "utf8": True}
        pages.append(LabelledPage("WCXB", folder / "html" / f"{row['id']}.html.gz", label))
    if not pages:
        raise SystemExit(f"No labelled pages in {folder}: expected labels.jsonl.gz or truth/.")
    return pages


def _rows(folder: Path, pattern: str) -> list[dict[str, Any]]:
    return [
        json.loads(line)
        for file in sorted(folder.glob(pattern))
        for line in gzip.decompress(file.read_bytes()).splitlines()
    ]


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def plain_text(markdown: str) -> str:
    """Markdown without link targets, images, fence lines, list numbers, escapes and tags."""
    parts = _FENCED.split(markdown)  # prose, fence, code, prose, ...
    prose = (_MARKUP.sub(lambda m: m["code"] or m["escaped"] or " ", part) for part in parts[::3])
    return "\n".join([*map(html.unescape, prose), *parts[2::3]])


def word_f1(output: str, reference: str) -> float:
    found, wanted = Counter(words(output)), Counter(words(reference))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0
