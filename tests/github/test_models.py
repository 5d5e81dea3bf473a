"""With the real all-MiniLM-L6-v2 and ms-marco-MiniLM-L6-v2."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from researchpack.settings import Settings

embeddings = pytest.importorskip("researchpack.passages.embeddings")

EMBEDDER, RERANKER = (Settings.model_fields[f"{n}_model"].default for n in ("embedding", "rerank"))
DOWNLOAD = "import sys, researchpack.passages.embeddings as e; e.locate(sys.argv[1], download=True)"
FILES = """
import sys, huggingface_hub
for file in sys.argv[2:]:
    print(huggingface_hub.hf_hub_download(sys.argv[1], file))
"""


def fetch(name):
    """In a subprocess, which may leave loopback. Models are kept between runs."""
    try:
        embeddings.locate(name)
    except embeddings.ModelError:
        if subprocess.run([sys.executable, "-c", DOWNLOAD, name], capture_output=True).returncode:
            pytest.skip(f"Hugging Face is out of reach, and {name} is not on disk")
    return name


@pytest.fixture
def models():
    return {"embedding_model": fetch(EMBEDDER), "rerank_model": fetch(RERANKER)}


async def test_meaning_and_reranking(repo, connect, models):
    async def find(query, **options):
        return [hit.title for hit in (await pack.github_search(query, **options)).results.hits]

    repo.issue("Berlin: how many people, how many live?", "People live in Berlin. Many people.")
    repo.issue("Census", "Berlin had a population of 3,520,031 registered inhabitants.")
    async with connect(**models) as pack:
        github = pack.engine.github
        github.models.threads = 1
        await github.update("acme/widgets")
        assert "not embedded yet" in str(await pack.github_search("pool", rerank=False))
        assert await github.embed() == []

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
        await github.update("acme/widgets")
        await github.embed()
        assert await find(paraphrase) == []
        assert (await find("localisation into French"))[0] == "Translate the menus"


def test_onnx_and_numpy_embed_alike(models, tmp_path):
    """The folder holds no ONNX file, whatever the hub has."""
    files = ["tokenizer.json", "config.json", "model.safetensors"]
    command = [sys.executable, "-c", FILES, "sentence-transformers/all-MiniLM-L6-v2", *files]
    fetched = subprocess.run(command, capture_output=True, text=True)
    if fetched.returncode:
        pytest.skip("Hugging Face is out of reach, and the model's weights are not on disk")
    for path in map(Path, fetched.stdout.splitlines()):
        shutil.copy(path, tmp_path)
    assert embeddings.locate(EMBEDDER)[1].suffix == ".onnx"
    text = "The worker deadlocks when the pool is exhausted."
    by_onnx, by_numpy = (embeddings.Embedder(n, 1).embed(text) for n in (EMBEDDER, str(tmp_path)))
    assert by_numpy == pytest.approx(by_onnx, abs=0.001)


def test_the_cross_encoder_gives_the_scores_on_its_model_card(models):
    """In the one form that was downloaded: ONNX, or safetensors from a mirror that lacks it."""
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
