"""Rebuild the block scorer: python -m evals.extraction.train SET [SET ...] [--folds FOLDER]"""

import argparse
import gzip
import json
from dataclasses import asdict, replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from evals.extraction.boosting import Rows, fit_forests
from evals.extraction.examples import Example, aged_examples, grafted_examples, make_examples
from evals.extraction.lexicon import fit_lexicons
from evals.extraction.pages import FOLDS, LabelledPage, load_pages
from researchpack.read.html.columns import Columns
from researchpack.read.html.context import describe_context
from researchpack.read.html.features import Lexicon, describe
from researchpack.read.html.forest import Forest
from researchpack.read.html.model import (
    LOSS_COST,
    MODEL_PATH,
    Model,
    PageKind,
    kind_column,
    kind_of,
    page_row,
    stated_kind,
)

CREDIT = (
    "Trained on the development split of WCXB v1.0, the Web Content Extraction Benchmark, "
    "(c) 2026 Murrough Foley, https://github.com/Murrough-Foley/web-content-extraction-benchmark, "
    "licensed under CC BY 4.0, https://creativecommons.org/licenses/by/4.0/; on the labels of "
    "OpenDataLab's magic-html (Apache-2.0), of trafilatura's evaluation set by Adrien Barbaresi "
    "and others (Apache-2.0), and of Scrapinghub's article extraction benchmark (MIT); and on ten "
    "manuals from Debian 12. docs/extraction.md has the sources."
)


def train(pages: list[LabelledPage]) -> dict[int | None, Model]:
    """A model for each fold that has not seen its sites and, under None, one that has seen all.

    Each stage learns from the output of earlier ones that had not seen the page's site, because
    that is the output that it will get in use.
    """
    examples = make_examples(pages)
    lexicons = fit_lexicons(examples, [*range(FOLDS), None])
    # Most of the pages are new and in English. Some come again as another language would look, and
    # some as an old site would, so that the trees also learn to go by structure alone.
    old = aged_examples([x for n, x in enumerate(pages) if _ages(x, n)]) + grafted_examples(pages)
    views = [(x, lexicons[x.fold]) for x in examples]
    views += [(x, _wordless(lexicons[x.fold])) for x in examples[::6] + old[::2]]
    views += [(x, _nameless(lexicons[x.fold])) for x in old[1::2]]
    taught = [
        Rows(x.fold, describe(x.outline, x.metadata, lexicon), x.labels, x.sample)
        for x, lexicon in views
    ]
    first = fit_forests(taught, trees=50, leaf_size=300)
    summaries = []
    for (x, lexicon), rows in zip(views, taught, strict=True):
        chances = first[x.fold].predict(rows.columns)
        rows.columns.update(describe_context(x.outline, rows.columns, chances))
        summaries.append((x, page_row(x.outline, rows.columns, lexicon)))
    kinds, stories = _fit_kinds(summaries), []
    for (x, summary), rows in zip(summaries, taught, strict=True):
        kind = stated_kind(x.metadata) or kind_of(kinds[x.fold], summary)
        rows.columns.update(kind_column(kind, len(x.labels)))
        if PageKind.STORY in (x.kind, kind):
            stories.append(_as_story(x, rows))
    second = fit_forests(taught, trees=100, leaf_size=300, loss_cost=LOSS_COST)
    in_story = fit_forests(stories, trees=90, leaf_size=100, loss_cost=LOSS_COST)
    return {n: Model(lexicons[n], first[n], kinds[n], second[n], in_story[n]) for n in lexicons}


def _ages(page: LabelledPage, number: int) -> bool:
    """All the pages of the small sets of stories and threads, and a third of the rest."""
    return number % 3 == 0 or not (page.is_wcxb or "code" in page.label)


def _wordless(lexicon: Lexicon) -> Lexicon:
    return replace(lexicon, text={}, heading={})


def _nameless(lexicon: Lexicon) -> Lexicon:
    """With no known word and no telling class name: only tags."""
    path, label = (
        {word: score for word, score in table.items() if word.startswith("<")}
        for table in (lexicon.path, lexicon.label)
    )
    return Lexicon(path, label, text={}, heading={}, story={}, thread={})


def _fit_kinds(
    summaries: list[tuple[Example, Columns]],
) -> dict[int | None, dict[PageKind, Forest]]:
    kinds: dict[int | None, dict[PageKind, Forest]] = {}
    for kind, cost in (
        (PageKind.STORY, 1),
        (PageKind.THREAD, LOSS_COST),
    ):  # a missed thread loses replies
        pages = [Rows(x.fold, row, [x.kind is kind], {0: 1}) for x, row in summaries]
        forests = fit_forests(pages, trees=24, leaf_size=15, loss_cost=cost, step=0.25)
        for fold, forest in forests.items():
            kinds.setdefault(fold, {})[kind] = forest
    return kinds


def _as_story(example: Example, rows: Rows) -> Rows:
    """WCXB has little news, and a reference that is a sliver of its page would weigh too much."""
    scale = min(1, (2 if example.is_wcxb else 3.4) / sum(rows.weights.values()))
    scale *= 1 if example.is_wcxb else 2
    return replace(rows, weights={row: scale * x for row, x in rows.weights.items()})


def save(model: Model, path: Path) -> None:
    data = json.dumps({"credit": CREDIT, **asdict(model)}, default=bytes.hex, separators=(",", ":"))
    path.write_bytes(gzip.compress(data.encode(), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of labelled pages")
    parser.add_argument("--folds", type=Path, help="also save each fold's model in this folder")
    arguments = parser.parse_args()
    pages = [page for folder in arguments.sets for page in load_pages(folder)]
    pages.sort(key=lambda page: page.dataset)  # training picks pages by their place in this list
    with threadpool_limits(1):
        models = train(pages)
    save(models.pop(None), MODEL_PATH)
    if arguments.folds:
        arguments.folds.mkdir(parents=True, exist_ok=True)
        for fold, model in models.items():
            save(model, arguments.folds / f"{fold}.json.gz")


if __name__ == "__main__":
    main()
