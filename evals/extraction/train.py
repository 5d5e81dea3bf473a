"""Rebuild the block scorer: python -m evals.extraction.train SET [SET ...] [--folds FOLDER]"""

import argparse
import gzip
import json
from dataclasses import asdict, replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from evals.extraction.boosting import fit_forests
from evals.extraction.examples import Example, make_examples
from evals.extraction.lexicon import fit_lexicons
from evals.extraction.pages import FOLDS, load_pages
from researchpack.read.html.columns import Columns
from researchpack.read.html.context import describe_context
from researchpack.read.html.features import Lexicon, describe
from researchpack.read.html.model import LOSS_COST, MODEL_PATH, Model

CREDIT = (
    "Trained on the development split of WCXB v1.0, the Web Content Extraction Benchmark, "
    "(c) 2026 Murrough Foley, https://github.com/Murrough-Foley/web-content-extraction-benchmark, "
    "licensed under CC BY 4.0, https://creativecommons.org/licenses/by/4.0/; on the labels of "
    "OpenDataLab's magic-html (Apache-2.0), of trafilatura's evaluation set by Adrien Barbaresi "
    "and others (Apache-2.0), and of Scrapinghub's article extraction benchmark (MIT); and on ten "
    "manuals from Debian 12. docs/extraction.md has the sources."
)


def train(examples: list[Example]) -> dict[int | None, Model]:
    """A model for each fold that has not seen its sites and, under None, one that has seen all.

    Each stage learns from the output of earlier ones that had not seen the page's site, because
    that is the output that it will get in use.
    """
    folds = [*range(FOLDS), None]
    lexicons = fit_lexicons(examples, folds)
    columns = [describe(x.outline, x.metadata, lexicons[x.fold]) for x in examples]
    # Most of the pages are in English. Some come again as another language would look, and some
    # as an old site would, so that the trees also learn to go by structure alone.
    foreign, old = examples[::4], examples[1::4]
    columns += [describe(x.outline, x.metadata, _wordless(lexicons[x.fold])) for x in foreign]
    columns += [_describe_bare(x, lexicons[x.fold]) for x in old]
    examples = examples + foreign + old
    first = fit_forests(examples, columns, folds, trees=60, loss_cost=1)
    for example, own in zip(examples, columns, strict=True):
        own |= describe_context(example.outline, first[example.fold].predict(own))
    second = fit_forests(examples, columns, folds, trees=100, loss_cost=LOSS_COST)
    return {fold: Model(lexicons[fold], first[fold], second[fold]) for fold in folds}


def _wordless(lexicon: Lexicon) -> Lexicon:
    return replace(lexicon, text={}, heading={})


def _describe_bare(example: Example, lexicon: Lexicon) -> Columns:
    """As if the page had no known word, no telling class name and no structured data."""
    path, label = (
        {word: score for word, score in table.items() if word.startswith("<")}
        for table in (lexicon.path, lexicon.label)
    )
    metadata = replace(example.metadata, types="", published=None)
    return describe(example.outline, metadata, Lexicon(path, label, {}, {}))


def save(model: Model, path: Path) -> None:
    data = json.dumps({"credit": CREDIT, **asdict(model)}, default=bytes.hex, separators=(",", ":"))
    path.write_bytes(gzip.compress(data.encode(), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of labelled pages")
    parser.add_argument("--folds", type=Path, help="also save each fold's model in this folder")
    arguments = parser.parse_args()
    pages = [page for folder in arguments.sets for page in load_pages(folder)]
    with threadpool_limits(1):
        models = train(make_examples(pages))
    save(models.pop(None), MODEL_PATH)
    if arguments.folds:
        arguments.folds.mkdir(parents=True, exist_ok=True)
        for fold, model in models.items():
            save(model, arguments.folds / f"{fold}.json.gz")


if __name__ == "__main__":
    main()
