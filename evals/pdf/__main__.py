"""Score the PDF reader on labelled sets: folders of `labels.jsonl.gz` and `inputs/ID.gz`."""

import argparse
import gzip
import time
from pathlib import Path

from evals.extraction.pages import load_pages
from evals.pdf.scores import Scores, mean, score
from researchpack.flow.errors import ProviderError
from researchpack.read.documents.pdf.reader import read_pdf


def report(folder: Path, worst: int) -> None:
    labels = [page.label for page in load_pages(folder)]
    scores: dict[str, Scores] = {}
    seconds = 0.0
    for label in labels:
        body = gzip.decompress((folder / "inputs" / f"{label['id']}.gz").read_bytes())
        start = time.process_time()
        try:
            text = read_pdf(body).text
        except ProviderError:
            text = ""
        seconds += time.process_time() - start
        scores[label["id"]] = score(label, text)
    names = list(scores[labels[0]["id"]])
    for key in sorted(scores, key=lambda key: scores[key][names[0]] or 0)[:worst]:
        _print(key, scores[key])
    figures = {name: mean(own[name] for own in scores.values()) for name in names}
    if precision := figures.get("precision"):
        figures["f1"] = 2 * precision * figures["recall"] / (precision + figures["recall"])
    figures["ms_page"] = 1000 * seconds / sum(label["pages"] for label in labels)
    _print(folder.name, {**figures})


def _print(name: str, figures: Scores) -> None:
    print(name, *(f"{key}={value:.3f}" for key, value in figures.items() if value is not None))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m evals.pdf", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--worst", type=int, default=0, help="list so many of the worst cases")
    options = parser.parse_args()
    for folder in options.folders:
        report(folder, options.worst)
