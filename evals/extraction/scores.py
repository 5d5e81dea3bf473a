"""Each labelled set's metrics."""

import re
from collections import Counter
from collections.abc import Iterable
from statistics import mean

from evals.extraction.pages import LabelledPage, plain_text, word_f1, words
from evals.extraction.text import fenced, letters, overlap, plain

Counts = dict[str, float | None]

PIPE_TABLE = re.compile(
    r"^(.*\|.*)\n(?=.*\|) *\|?(?: *:?-+:? *\|?)+ *$((?:\n.*\|.*)*)", re.MULTILINE
)


def page_counts(page: LabelledPage, markdown: str) -> Counts:
    if page.is_wcxb:
        return _word_counts(page, markdown)
    return (_snippet_counts if "present" in page.label else _shingle_counts)(page, markdown)


def _word_counts(page: LabelledPage, markdown: str) -> Counts:
    """WCXB's F1 over single words."""
    text = plain_text(markdown)
    found, wanted = Counter(words(text)), Counter(words(page.reference))
    shared = (found & wanted).total()
    recall = shared / wanted.total() if wanted else None
    precision = shared / found.total() if found else None
    f1 = word_f1(text, page.reference)
    return {"f1": f1, "precision": precision, "recall": recall, "kept": recall}


def _shingle_counts(page: LabelledPage, markdown: str) -> Counts:
    """Zyte's runs of four tokens, and the share of the labelled words that are kept."""
    found = plain(markdown)
    precision, recall = overlap(page.reference, found, 4)
    counts = {"precision": precision, "recall": recall}
    counts["kept"] = overlap(page.reference, found, 1)[1]
    if "code" in page.label:
        blocks, cells = letters("".join(fenced(markdown))), letters("".join(_cells(found)))
        counts["code"] = sum(letters(x) in blocks for x in page.label["code"])
        counts["rows"] = sum(letters(x) in cells for x in page.label["rows"])
    return counts


def _cells(markdown: str) -> Iterable[str]:
    """The cells of Markdown tables. Those beyond the width of the head do not show."""
    for head, body in PIPE_TABLE.findall(markdown):
        lines = [head, *body.split("\n")[1:]]
        rows = [x.strip().removeprefix("|").removesuffix("|").split("|") for x in lines]
        for row in rows:
            yield from row[: len(rows[0])]


def _snippet_counts(page: LabelledPage, markdown: str) -> Counts:
    """trafilatura's snippets that must be present and absent, compared without spaces."""
    found = "".join(plain(markdown).split())
    present, absent = (
        sum("".join(plain(x).split()) in found for x in page.label[key])
        for key in ("present", "absent")
    )
    return {"present": present, "absent": absent, "kept": present / len(page.label["present"])}


def summarise(results: list[tuple[LabelledPage, Counts]]) -> dict[str, float]:
    """The figures for pages of one set."""

    def known(name: str) -> list[float]:
        return [x for _, counts in results if (x := counts[name]) is not None]

    def share(name: str) -> float:
        return sum(known(name)) / max(1, sum(len(page.label[name]) for page, _ in results))

    first = results[0][0]
    if "present" in first.label:
        present = sum(known("present"))
        precision, recall = present / (present + sum(known("absent"))), share("present")
    else:
        precision, recall = mean(known("precision")), mean(known("recall"))
    f1 = mean(known("f1")) if first.is_wcxb else 2 * precision * recall / (precision + recall)
    figures = {"F1": f1, "Precision": precision, "Recall": recall}
    figures["Lose a fifth"] = mean(x < 0.8 for x in known("kept"))
    figures["Lose half"] = mean(x < 0.5 for x in known("kept"))
    return figures | {x.title(): share(x) for x in ("code", "rows") if x in first.label}
