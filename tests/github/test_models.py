"""With the real all-MiniLM-L6-v2 and ms-marco-MiniLM-L6-v2."""

import subprocess
import sys

import pytest

from researchpack.settings import Settings

embeddings = pytest.importorskip("researchpack.passages.embeddings")

EMBEDDER, RERANKER = (Settings.model_fields[f"{n}_model"].default for n in ("embedding", "rerank"))
DOWNLOAD = "import sys, researchpack.passages.embeddings as e; e.locate(sys.argv[1], download=True)"


@pytest.fixture
def models():
    """Fetched in a subprocess, which may leave loopback, and kept between runs."""
    for name in (EMBEDDER, RERANKER):
        try:
            embeddings.locate(name)
        except embeddings.ModelError:
            if subprocess.run(
                [sys.executable, "-c", DOWNLOAD, name], capture_output=True
            ).returncode:
                pytest.skip(f"Hugging Face is out of reach, and {name} is not on disk")
    return {"embedding_model": EMBEDDER, "rerank_model": RERANKER}


async def test_meaning_and_reranking(repo, connect, models):
    async def find(query, **options):
        return [hit.title for hit in (await pack.github_search(query, **options)).results.hits]

    repo.issue("Berlin: how many people, how many live?", "People live in Berlin. Many people.")
    repo.issue("Census", "Berlin had a population of 3,520,031 registered inhabitants.")
    async with connect(**models) as pack:
        library = pack.engine.github
        library.models.threads = 1
        await library.update("acme/widgets")
        assert "not embedded yet" in str(await pack.github_search("pool", rerank=False))
        assert await library.embed() == []

        paraphrase = "black colour scheme"
        assert await find(paraphrase, fusion="sparse_only") == []
        assert (await find(paraphrase, fusion="dense_only", rerank=False))[0] == "Dark theme"
        assert "nearest in meaning" in str(await pack.github_search(paraphrase))
        assert "Dark theme" not in await find(paraphrase, state="open")
        assert await find("sourdough bread recipe") == []
        foreign = "dunkles Farbschema"  # which an English model would only make worse
        assert (await pack.github_search(foreign)).results.method == "keywords"
        assert "meaning" in (await pack.github_search(foreign, fusion="rrf")).results.method

        question = "How many people live in Berlin?"
        assert (await find(question, rerank=False))[0] != "Census"
        assert (await find(question))[0] == "Census"

        repo.edit(repo.issues[2], title="Translate the menus")
        await library.update("acme/widgets")
        await library.embed()
        assert await find(paraphrase) == []
        assert (await find("localisation into French"))[0] == "Translate the menus"


def test_the_cross_encoder_scores_alike_in_either_form(models):
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = embeddings.CrossEncoder(RERANKER).scores("How many people live in Berlin?", texts)
    assert scores == pytest.approx([8.607, -4.320], abs=0.01)


async def test_a_search_never_downloads_and_says_what_it_lacks(repo, connect, tmp_path):
    async with connect(embedding_model="acme/absent", rerank_model=tmp_path) as pack:
        await pack.engine.github.update("acme/widgets")
        text = str(await pack.github_search("exhausted", fusion="dense_only"))
    assert "Crash when" in text and "acme/absent is not downloaded yet" in text
    assert "Not reranked" in text
