"""How much of PDFium's plain text the reader keeps: `python -m evals.pdf.words FILE...`.

`words` counts every loss. `with_heads` gives back the running heads, which are dropped on purpose.
`letters` also forgives words that are divided differently, such as x2 and x^2.
"""

import re
import sys
import unicodedata
from collections import Counter
from pathlib import Path

from researchpack.read.documents.pdf.document import assemble
from researchpack.read.documents.pdf.reader import opened, outline_of, read_pages


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def letters(counts: Counter[str]) -> Counter[str]:
    return Counter("".join(counts.elements()))


def shares(body: bytes) -> dict[str, float]:
    with opened(body) as pdf:
        plain = words(
            " ".join(x.get_textpage().get_text_bounded() for x in pdf).replace("\x02", "")
        )
        outline, pages = outline_of(pdf), list(read_pages(pdf, range(len(pdf))).values())
    blocks = {block for page in pages for block in page.blocks}
    kept = words(re.sub(r"(?m)^\[page \d+\]$", "", assemble(outline, pages).text))
    heads = blocks.difference(*(page.blocks for page in pages))
    with_heads = kept + words(" ".join(block.text for block in heads))
    pairs = {
        "words": (plain, kept),
        "with_heads": (plain, with_heads),
        "letters": (letters(plain), letters(with_heads)),
    }
    return {
        name: (wanted & found).total() / wanted.total() for name, (wanted, found) in pairs.items()
    }


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        print(path.name, *(f"{name}={x:.4f}" for name, x in shares(path.read_bytes()).items()))
