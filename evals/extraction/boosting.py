"""Train boosted trees with LightGBM, and repack them for the product's own evaluator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from evals.extraction.pages import FOLDS
from researchpack.read.html.columns import Columns
from researchpack.read.html.forest import LEAF_ZERO, MAX_LIMITS, Forest

_SETTINGS = {
    "objective": "cross_entropy",
    "boost_from_average": False,
    "num_leaves": 9,  # eight questions, whose answers fill a byte
    "feature_fraction": 0.2,
    "max_bin": MAX_LIMITS,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}

Node = dict[str, Any]


@dataclass(frozen=True)
class Rows:
    """What one page teaches."""

    fold: int
    columns: Columns
    labels: Sequence[float]
    weights: Mapping[int, float]  # of the rows to learn from


def fit_forests(
    pages: list[Rows], *, trees: int, leaf_size: int, loss_cost: float = 1, step: float = 0.15
) -> dict[int | None, Forest]:
    """For each fold, a forest that has not seen it and, under None, one that has seen all.

    To miss a row labelled 1 costs `loss_cost` times as much as to pass one labelled 0.
    """
    names = list(pages[0].columns)
    tables = (np.frombuffer(b"".join(page.columns.values()), np.uint8) for page in pages)
    rows = np.vstack(
        [
            x.reshape(len(names), -1).T[[*page.weights]]
            for x, page in zip(tables, pages, strict=True)
        ]
    )
    labels = np.array([page.labels[row] for page in pages for row in page.weights])
    weights = np.array([weight for page in pages for weight in page.weights.values()])
    costs = loss_cost * labels + 1 - labels
    labels, weights = loss_cost * labels / costs, weights * costs
    row_folds = np.array([page.fold for page in pages for _ in page.weights])
    settings = _SETTINGS | {
        "min_data_in_leaf": leaf_size,
        "lambda_l2": leaf_size / 3,
        "learning_rate": step,
    }
    data = lightgbm.Dataset(rows, labels, weight=weights / weights.mean(), params=settings)
    forests = {}
    for fold in (*range(FOLDS), None):
        used = data.subset(np.flatnonzero(row_folds != fold).tolist())
        forests[fold] = repack(lightgbm.train(settings, used, trees), names)
    return forests


def repack(booster: lightgbm.Booster, names: list[str]) -> Forest:
    questions: dict[tuple[int, int], int] = {}
    tables = []
    for tree in booster.dump_model()["tree_info"]:
        root = tree["tree_structure"]
        asks = list(dict.fromkeys(_questions(root)))
        numbers = [questions.setdefault(ask, len(questions)) for ask in asks]
        tables.append((numbers, _leaves(root, asks[::-1])))
    scale = max(float(abs(leaves).max()) for _, leaves in tables) / (LEAF_ZERO - 1)
    trees = [
        (numbers, (np.rint(leaves / scale) + LEAF_ZERO).astype(np.uint8).tobytes())
        for numbers, leaves in tables
    ]
    return Forest([(names[column], limit) for column, limit in questions], trees, scale)


def _question(node: Node) -> tuple[int, int]:
    return node["split_feature"], int(node["threshold"])


def _questions(node: Node) -> list[tuple[int, int]]:
    if "leaf_value" in node:
        return []
    return [_question(node), *_questions(node["left_child"]), *_questions(node["right_child"])]


def _leaves(node: Node, bits: list[tuple[int, int]]) -> np.ndarray:
    """The leaf that each of the 256 sets of answers leads to."""
    if "leaf_value" in node:
        return np.full(256, node["leaf_value"])
    above = np.arange(256) >> bits.index(_question(node)) & 1
    return np.where(above, _leaves(node["right_child"], bits), _leaves(node["left_child"], bits))
