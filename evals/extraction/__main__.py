"""Score extractors on labelled pages: python -m evals.extraction SET [SET ...] [--folds FOLDER]"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from evals.extraction.pages import FOLDS, LabelledPage, load_pages
from evals.extraction.scores import page_counts, summarise
from researchpack.read.html.extract import extract_document
from researchpack.read.html.model import load_model

FIGURES = ("F1", "Precision", "Recall", "Lose a fifth", "Lose half", "Code", "Rows")

Extractor = Callable[[str, LabelledPage], str]


def ours(folds: Path | None) -> Extractor:
    """With the trainer's fold models, each page is read by the one that has not seen its site."""
    models = [load_model(folds / f"{n}.json.gz") if folds else load_model() for n in range(FOLDS)]
    return lambda html, page: extract_document(html, page.url, model=models[page.fold]).text


def trafilatura(html: str, page: LabelledPage) -> str:
    from trafilatura import extract

    if page.is_wcxb:
        return extract(html, page.url or None, output_format="markdown", include_links=True) or ""
    source = html if page.label.get("utf8") else page.body
    form = "markdown" if "code" in page.label else "txt"
    return extract(source, include_comments=page.kind == "forum", output_format=form) or ""


def report(name: str, extract: Extractor, pages: list[LabelledPage], worst: int) -> None:
    """A row for the set, and one for each kind of page in it."""
    results, times = [], {}
    for page in pages:
        html, started = page.html, time.process_time()
        markdown = extract(html, page)
        times[page.id] = 1000 * (time.process_time() - started)
        results.append((page, page_counts(page, markdown)))
    for kind in sorted({"", *(page.kind for page in pages)}):
        chosen = [x for x in results if kind in ("", x[0].kind)]
        figures = summarise(chosen)
        cells = [f"{pages[0].dataset} {kind}".strip(), name, str(len(chosen))]
        cells += [f"{figures[x]:.3f}" if x in figures else "" for x in FIGURES]
        cells.append(f"{median(times[page.id] for page, _ in chosen):.1f}")
        print(f"| {' | '.join(cells)} |", flush=True)
    losses = sorted((x["kept"], page.id, page.url) for page, x in results if x["kept"] is not None)
    for kept, key, url in losses[:worst]:
        print(f"    kept {kept:.2f} of {key} {url}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evals.extraction", description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of labelled pages")
    parser.add_argument(
        "--folds",
        type=Path,
        help="models saved by the trainer; the shipped one flatters pages that it was trained on",
    )
    parser.add_argument("--peer", action="store_true", help="measure trafilatura too")
    parser.add_argument("--worst", type=int, default=0, help="list this many pages that lose most")
    arguments = parser.parse_args()
    columns = ["Set", "Extractor", "Pages", *FIGURES, "Median CPU ms"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for pages in map(load_pages, arguments.sets):
        report("researchpack", ours(arguments.folds), pages, arguments.worst)
        if arguments.peer:
            report("trafilatura", trafilatura, pages, arguments.worst)


if __name__ == "__main__":
    main()
