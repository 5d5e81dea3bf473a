"""Sentence embeddings and a cross-encoder, run by ONNX Runtime. Needs the embeddings extra."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from researchpack.passages.bert import Bert
from researchpack.text.words import words

Floats = NDArray[np.float32]
Network = Callable[[Mapping[str, list[int]]], Floats]

MOST_TOKENS = 256  # what MiniLM was trained on, and about one passage
_MULTILINGUAL_VOCABULARY = 100_000  # tokens; English models have about 30,000
_FORMS = (
    ("tokenizer.json", "onnx/model.onnx"),
    ("tokenizer.json", "config.json", "model.safetensors"),
)


class ModelError(Exception):
    """Why a model cannot be used, in one clause."""


def locate(name: str, *, download: bool = False) -> list[Path]:
    """A model's files in the first form that has them all, from a folder or from Hugging Face."""
    from huggingface_hub import hf_hub_download

    if (folder := Path(name).expanduser()).is_dir():
        for form in (*_FORMS, ("tokenizer.json", "model.onnx")):
            if all((folder / file).exists() for file in form):
                return [folder / file for file in form]
        raise ModelError(f"{name} holds no tokenizer.json with model.onnx or model.safetensors")
    for form in _FORMS:
        with suppress(Exception):  # the hub's client has no common base for its errors
            return [Path(hf_hub_download(name, f, local_files_only=not download)) for f in form]
    reason = "could not be downloaded" if download else "is not downloaded yet"
    raise ModelError(f"{name} {reason}; `researchpack index` fetches it when the hub is in reach")


def _onnx(graph: Path, threads: int) -> Network:
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    inputs = [given.name for given in session.get_inputs()]

    def run(tokens: Mapping[str, list[int]]) -> Floats:
        feed = {name: np.array([tokens[name]], np.int64) for name in inputs}
        output: Floats = session.run(None, feed)[0][0]
        return output

    return run


class _Model:
    def __init__(self, name: str, threads: int = 0) -> None:
        """Loads from disk, and never downloads. With 0 threads, all cores are used."""
        self.name = name
        tokenizer, *files = locate(name)
        from tokenizers import Tokenizer, Truncation  # not before, as the model may be missing

        self._truncation = Truncation(max_length=MOST_TOKENS)
        try:
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
            is_onnx = files[0].suffix == ".onnx"
            self._network = _onnx(files[0], threads) if is_onnx else Bert(*files)
        except Exception as error:  # nor have these libraries
            raise ModelError(f"{name} is damaged, or is neither ONNX nor BERT") from error

    @property
    def is_multilingual(self) -> bool:
        return bool(self._tokenizer.get_vocab_size() > _MULTILINGUAL_VOCABULARY)

    def knows(self, text: str) -> bool:
        """Whether the text is in a language of the model's. An English one makes others worse."""
        if self.is_multilingual:
            return True
        spelled = self._tokenizer.encode_batch(words(text), add_special_tokens=False, padding=None)
        # English has its jargon, but in another language most words come apart into pieces.
        strange = sum(len(word) > 1 for word in spelled)
        return strange <= min(len(spelled) / 2, 1 + len(spelled) / 4)

    def _run(self, text: str | tuple[str, str]) -> Floats:
        """One text at a time: on a CPU a batch gains nothing, and pays for its padding."""
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        fields = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        return self._network(fields)


class Embedder(_Model):
    def embed(self, text: str) -> Floats:
        """The mean of the token vectors, at unit length, so that a dot product is a cosine."""
        mean = np.atleast_2d(self._run(text)).mean(axis=0)
        unit: Floats = mean / np.linalg.norm(mean)
        return unit


class CrossEncoder(_Model):
    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query. Only their order means anything."""
        return [float(self._run((query, text))[-1]) for text in texts]
