"""Word vectors from a table in the package: no model is run, and nothing is downloaded.

`vectors/README.md` says where the table comes from. It knows English alone.
"""

from collections.abc import Container, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

FOLDER = Path(__file__).with_name("vectors")
LONGEST_WORD, LONGEST_PIECE = 30, 14
_ROWS_AT_ONCE = 400  # keeps the memory of a sum small, and in the processor's cache


@cache
def _table() -> tuple[dict[str, int], NDArray[np.int8]]:
    """Each token's row. The table is mapped, so only the rows in use take memory."""
    tokens = (FOLDER / "tokens.txt").read_text("ascii").split()
    table = np.asarray(np.load(FOLDER / "table.npy", mmap_mode="r"))
    return {token: row for row, token in enumerate(tokens)}, table


def known_words() -> Container[str]:
    return _table()[0]


def word_vectors(words: Sequence[str]) -> Floats:
    """A vector for each normalised word. Its length says how much the word tells."""
    rows, table = _table()
    spelled = [[rows[word]] if word in rows else _spell(word, rows) for word in words]
    sums = Groups(spelled).sums(table)
    # A word that falls into many pieces does not say more for that.
    sizes = np.array([len(pieces) or 1 for pieces in spelled], np.float32)
    sums /= np.sqrt(sizes)[:, None]
    return sums


def _spell(word: str, rows: dict[str, int]) -> list[int]:
    """The longest known start, then the longest known endings, as BERT's WordPiece does."""
    if not (word.isascii() and word.isalpha()) or len(word) > LONGEST_WORD:
        return []
    pieces: list[int] = []
    while word:
        mark = "##" if pieces else ""
        size = min(len(word), LONGEST_PIECE)
        while mark + word[:size] not in rows:  # every single letter is there
            size -= 1
        pieces.append(rows[mark + word[:size]])
        word = word[size:]
    return pieces


class Groups:
    """Lists of positions, such as each sentence's words, for arithmetic on all at once."""

    def __init__(self, groups: Sequence[Sequence[int]]) -> None:
        self.sizes: Ints = np.fromiter(map(len, groups), np.intp)
        self._members: Ints = np.fromiter(chain.from_iterable(groups), np.intp)
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._filled = np.flatnonzero(self.sizes)

    def reduce(self, how: np.ufunc, values: Floats) -> Floats:
        """Such as the greatest of each group's values; 0 for an empty group."""
        reduced = np.zeros(len(self.sizes), np.float32)
        reduced[self._filled] = how.reduceat(values[self._members], self._starts[self._filled])
        return reduced

    def having_in_a_row(self, firsts: Sequence[int], seconds: Sequence[int]) -> Floats:
        """1 for each group in which one of `firsts` comes just before one of `seconds`."""
        is_first, is_second = (
            np.logical_or.reduce([self._members == each for each in some])
            for some in (firsts, seconds)
        )
        places = np.flatnonzero(is_first[:-1] & is_second[1:])
        having = np.zeros(len(self.sizes), np.float32)
        having[np.searchsorted(self._starts, places, side="right") - 1] = 1
        return having

    def sums(self, vectors: NDArray[np.int8] | Floats) -> Floats:
        """Groups of one size are summed together, which is many times faster than `reduceat`."""
        sums = np.zeros((len(self.sizes), vectors.shape[1]), np.float32)
        for size in set(self.sizes.tolist()) - {0}:
            alike = np.flatnonzero(self.sizes == size)
            step = _ROWS_AT_ONCE // size + 1
            for at in range(0, len(alike), step):
                some = alike[at : at + step]
                members = self._members[self._starts[some, None] + np.arange(size)]
                sums[some] = vectors[members].sum(axis=1, dtype=np.float32)
        return sums


def lengths(vectors: Floats) -> Floats:
    result: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return result


def to_unit(vectors: Floats) -> Floats:
    """Scales them in place, so that a dot product is a cosine."""
    vectors /= lengths(vectors)[..., None] + 1e-6
    return vectors


def dot(vectors: Floats, vector: Floats) -> Floats:
    """Not `@`: the threads of BLAS spin, and on a busy machine cost tenfold."""
    products: Floats = np.einsum("ij,j", vectors, vector)
    return products
