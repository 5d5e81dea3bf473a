"""Make the table of word vectors in researchpack/passages/vectors from two sentence models.

    python -m evals.evidence.distil     # needs the embeddings extra; about 20 minutes

Each token of the models' shared vocabulary is embedded alone and in two short frames. The results
are joined, and reduced to their main directions. A token's length is how far it moves a frame's
meaning, so "the" counts for little and "privacy" for much.
"""

import json
import re

import numpy as np

from researchpack.passages.embeddings import Embedder, locate
from researchpack.passages.meaning import FOLDER, Floats, lengths, to_unit

FRAMED = "Xenova/all-MiniLM-L6-v2"
FRAMES = ("what about the * ?", "people use water * system")
ALONE = ("sentence-transformers/all-MiniLM-L12-v2",)
SHARES = (1.3, 1.0)  # of the two models
DIMENSIONS = 256
FIRST_WORD = 1996  # from here on, the vocabulary is in order of frequency


def embed(model: Embedder, vocabulary: dict[str, int], frame: str, token: str | None) -> Floats:
    tokens = [token if word == "*" else word for word in f"[CLS] {frame} [SEP]".split()]
    ids = [vocabulary[each] for each in tokens if each]
    fields = {"input_ids": ids, "attention_mask": [1] * len(ids), "token_type_ids": [0] * len(ids)}
    mean: Floats = model._network(fields).mean(axis=0)
    return mean


def table(framed: list[Floats], empty: list[Floats], alone: list[Floats], ids: list[int]) -> Floats:
    centred = [to_unit(each - each.mean(axis=0)) for each in (np.sum(framed, axis=0), *alone)]
    joined = np.hstack([share * each for share, each in zip(SHARES, centred, strict=True)])
    spread, directions = np.linalg.eigh(joined.T @ joined)
    reduced = to_unit(joined @ directions[:, -DIMENSIONS:] / spread[-DIMENSIONS:] ** 0.125)
    pull = np.sum([lengths(a - b) for a, b in zip(framed, empty, strict=True)], axis=0)
    rank = np.maximum(np.array(ids) - FIRST_WORD, 30)
    weight = np.minimum(pull / np.median(pull), 1.3) ** 1.5 * (rank / (rank + 100)) ** 0.5
    weighted: Floats = reduced * weight[:, None]
    return weighted


def save(tokens: list[str], vectors: Floats) -> None:
    scale = 127 / np.quantile(np.abs(vectors), 0.9999)
    np.save(FOLDER / "table.npy", np.clip(np.round(vectors * scale), -127, 127).astype(np.int8))
    (FOLDER / "tokens.txt").write_text("\n".join(tokens) + "\n", "ascii")


def main() -> None:
    files = [locate(name, download=True) for name in (FRAMED, *ALONE)]
    vocabulary = json.loads(files[0][0].read_text("utf-8"))["model"]["vocab"]
    tokens = [token for token in vocabulary if re.fullmatch("(##)?[a-z]+", token)]

    def each_token(model: Embedder, frame: str) -> Floats:
        return np.array([embed(model, vocabulary, frame, token) for token in tokens])

    first = Embedder(FRAMED)
    framed = [each_token(first, frame) for frame in FRAMES]
    empty = [embed(first, vocabulary, frame, None) for frame in FRAMES]
    alone = [each_token(Embedder(name), "*") for name in ALONE]
    save(tokens, table(framed, empty, alone, [vocabulary[token] for token in tokens]))


if __name__ == "__main__":
    main()
