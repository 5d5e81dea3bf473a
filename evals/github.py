"""Ranking quality, speed and memory of the GitHub index.

    python -m evals.github recall FOLDER     # question sets in SQuAD's layout, such as XQuAD
    python -m evals.github passages FOLDER   # would the models improve a web page's passages?
    python -m evals.github speed FOLDER      # 100,000 rows made from the English set's words

EMBEDDING_MODEL and RERANK_MODEL choose the models. Only the server in `speed` uses all cores.
"""

import argparse
import gzip
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import anyio
import numpy as np

from evals import passages as pages
from researchpack.github import rows
from researchpack.github.search import search_index
from researchpack.github.types import GithubFilters, Item, Request, topic_of
from researchpack.index.file import Index
from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import cut_passages
from researchpack.passages.embeddings import Embedder
from researchpack.passages.models import LocalModels
from researchpack.passages.rank_fusion import reciprocal_rank_fusion
from researchpack.settings import Settings

REPO = "acme/widgets"
RANKINGS = {
    "sparse": ("sparse_only", False),
    "dense": ("dense_only", False),
    "fused": ("rrf", False),
    "reranked": ("rrf", True),
    "default": (None, True),
}


@dataclass(frozen=True)
class Paragraph:
    text: str
    questions: list[str]


def load(path: Path) -> list[Paragraph]:
    return [
        Paragraph(paragraph["context"], [item["question"] for item in paragraph["qas"]])
        for article in json.loads(gzip.decompress(path.read_bytes()))["data"]
        for paragraph in article["paragraphs"]
    ]


async def new_index(folder: Path, models: LocalModels) -> Index:
    index = rows.open_index(folder, models)
    add = "INSERT INTO repos VALUES (?, 1, 0, unixepoch(), NULL)"
    await index.writer.run(lambda db: db.execute(add, (REPO,)))
    return index


async def recall(path: Path, models: LocalModels, rankings: list[str], every: int) -> None:
    """Each paragraph is an issue. A question counts if its own paragraph is among the hits."""
    paragraphs = load(path)
    questions = [(q, str(n)) for n, p in enumerate(paragraphs) for q in p.questions]
    issues = [
        Item(REPO, "issue", str(n), topic_of(REPO, "issue", n), "", text=paragraph.text)
        for n, paragraph in enumerate(paragraphs)
    ]
    with tempfile.TemporaryDirectory() as folder:
        index = await new_index(Path(folder), models)
        await index.writer.run(lambda db: rows.store(db, issues))
        await index.embed()
        for name in rankings:
            fusion, rerank = RANKINGS[name]
            asked = questions[::every] if rerank else questions
            ranks = []
            for question, answer in asked:
                request = Request(question, GithubFilters(), fusion=fusion, rerank=rerank)
                found = [h.item.name for h in (await search_index(index, request, [REPO], [])).hits]
                ranks.append(found.index(answer) + 1 if answer in found else np.inf)
            for sample in [ranks] if rerank else [ranks, ranks[::every]]:
                first, ten = (np.mean(np.array(sample) <= k) for k in (1, 10))
                print(f"{path.name} {name}: @1 {first:.3f}, @10 {ten:.3f} of {len(sample)}")
        await index.aclose()


def passage_recall(path: Path, embedder: Embedder) -> None:
    """As `evals.passages` measures it, for the page ranker alone and fused with embeddings."""
    page, questions = pages.load(path)
    cut = cut_passages(page)
    ranker = WordRanker.of_passages(cut)
    vectors = np.array([embedder.embed(passage.in_context) for passage in cut])
    found = {"keywords": 0, "meaning": 0, "fused": 0}
    for question in questions:
        sparse = ranker.ranked(question.text)
        dense = np.argsort(-vectors @ embedder.embed(question.text)).tolist()
        orders = (sparse, dense, reciprocal_rank_fusion([sparse, dense]))
        for name, order in zip(found, orders, strict=True):
            chosen = pages.fitting((cut[i] for i in order), int(len(page) * pages.SHARE_OF_PAGE))
            found[name] += pages.holds_answer(page, chosen, question)
    print(path.name, *(f"{name} {count / len(questions):.3f}" for name, count in found.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the GitHub index.")
    parser.add_argument("what", choices=["recall", "passages", "speed"])
    parser.add_argument("folder", type=Path, help="holds xquad.LANGUAGE.json.gz")
    parser.add_argument("--languages", nargs="+", default=["en", "de", "zh"])
    parser.add_argument("--rankings", nargs="+", choices=RANKINGS, default=list(RANKINGS))
    parser.add_argument("--every", type=int, default=10, help="rerank every Nth question")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="build the large index here, or reuse it")
    options = parser.parse_args()
    settings = Settings.load()
    models = LocalModels(settings, threads=1)
    if problems := models.download():
        parser.error("; ".join(problems))
    if options.what == "speed":
        from evals.github_speed import speed

        speed(load(options.folder / "xquad.en.json.gz"), options.rows, options.keep)
        return
    for language in options.languages:
        path = options.folder / f"xquad.{language}.json.gz"
        if options.what == "recall":
            anyio.run(recall, path, models, options.rankings, options.every)
        else:
            passage_recall(path, Embedder(settings.embedding_model, threads=1))


if __name__ == "__main__":
    main()
