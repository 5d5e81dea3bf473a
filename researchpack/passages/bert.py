"""A BERT model run by NumPy from its safetensors weights, for when there is no ONNX file."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

Array = NDArray[Any]

_FLOATS = {"F32": "<f4", "F16": "<f2"}


class Bert:
    def __init__(self, config: Path, weights: Path) -> None:
        self._config = json.loads(config.read_text("utf-8"))
        if (self._config["model_type"], self._config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError("not a plain BERT model")
        self._weights = _load(weights)
        if "embeddings.LayerNorm.weight" not in self._weights:
            raise ValueError("its weights have another type, or other names")
        self._blas = ThreadpoolController()

    def __call__(self, tokens: Mapping[str, list[int]]) -> Array:
        """One text's scores if the model is a classifier, or else its token vectors."""
        with self._blas.limit(limits=1):  # its threads spin, and on a busy machine cost tenfold
            return self._forward(tokens)

    def _forward(self, tokens: Mapping[str, list[int]]) -> Array:
        ids = tokens["input_ids"]
        places = {"word": ids, "token_type": tokens["token_type_ids"], "position": range(len(ids))}
        parts = [self._weights[f"embeddings.{n}_embeddings.weight"][at] for n, at in places.items()]
        x = self._normalise(np.array(parts, np.float32).sum(axis=0), "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            x = self._layer(x, f"encoder.layer.{number}")
        if "classifier.weight" not in self._weights:
            return x
        return self._dense(np.tanh(self._dense(x[0], "pooler.dense")), "classifier")

    def _layer(self, x: Array, name: str) -> Array:
        x = self._add(x, self._attend(x, f"{name}.attention.self"), f"{name}.attention.output")
        return self._add(x, _gelu(self._dense(x, f"{name}.intermediate.dense")), f"{name}.output")

    def _attend(self, x: Array, name: str) -> Array:
        by_head = (len(x), self._config["num_attention_heads"], -1)
        query, key, value = (
            self._dense(x, f"{name}.{part}").reshape(by_head).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = (query * key.shape[-1] ** -0.5) @ key.swapaxes(1, 2)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Array = shares @ value / shares.sum(-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(x.shape)

    def _add(self, x: Array, change: Array, name: str) -> Array:
        return self._normalise(x + self._dense(change, f"{name}.dense"), name)

    def _dense(self, x: Array, name: str) -> Array:
        y: Array = x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return y

    def _normalise(self, x: Array, name: str) -> Array:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        spread = np.sqrt(x.var(-1, keepdims=True) + self._config["layer_norm_eps"])
        y: Array = (x - x.mean(-1, keepdims=True)) / spread * scale + bias
        return y


def _load(path: Path) -> dict[str, Array]:
    """Tensor by tensor, as the safetensors library would need twice the memory."""
    weights = {}
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
        for name, entry in header.items():
            if kind := _FLOATS.get(entry.get("dtype")):
                file.seek(start + entry["data_offsets"][0])
                values = np.fromfile(file, kind, math.prod(entry["shape"])).reshape(entry["shape"])
                weights[name.removeprefix("bert.")] = values.astype(np.float32, copy=False)
    return weights


def _gelu(x: Array) -> Array:
    """By the usual approximation, as NumPy has no error function."""
    y: Array = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return y
