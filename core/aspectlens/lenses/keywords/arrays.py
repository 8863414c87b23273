"""Small array operations that the keyword lens uses throughout."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def sum_by(groups: Indices, values: NDArray[Any], size: int, weights: Any = 1.0) -> Floats:
    """Weighted sums of the rows of `values` per group, shape (size, ...)."""
    entries = np.broadcast_to(np.asarray(weights, dtype=np.float32), groups.shape)
    members = sparse.csr_array((entries, (groups, np.arange(len(groups)))), (size, len(groups)))
    return np.asarray(members @ values.astype(np.float32, copy=False))


@dataclass(frozen=True)
class WordRows:
    """A vector for each word, where words may share one: then the work on it is done once."""

    table: Floats  # (distinct, width)
    ids: Indices  # (words,)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, words: Indices | slice) -> Floats:
        return self.table[self.ids[words]]

    def __matmul__(self, matrix: Floats) -> Floats:
        return np.asarray((self.table @ matrix).take(self.ids, axis=0))

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    def sum_by(self, groups: Indices, size: int, weights: Any = 1.0) -> Floats:
        entries = np.broadcast_to(np.asarray(weights, dtype=np.float32), groups.shape)
        used = np.flatnonzero(entries != 0)
        members = sparse.coo_array(
            (entries[used], (groups[used], self.ids[used])), (size, len(self.table))
        )
        return np.asarray(members @ self.table)

    def weighted_sums(self, weights: NDArray[Any]) -> Floats:
        """One sum of all the words for each column of `weights`."""
        return np.asarray(sum_by(self.ids, weights, len(self.table)).T @ self.table)


def mean_by(groups: Indices, values: NDArray[Any], size: int) -> Floats:
    """Means per group; zeros for a group without members."""
    return sum_by(groups, values, size, 1 / np.bincount(groups, minlength=size)[groups])


def max_by(groups: Indices, values: Floats, size: int, empty: float = 0.0) -> Floats:
    """Maxima per group, none less than `empty`. The groups must be in ascending order."""
    maxima = np.full((size, *values.shape[1:]), empty, dtype=np.float32)
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    if len(firsts):
        maxima[groups[firsts]] = np.maximum(np.maximum.reduceat(values, firsts), empty)
    return maxima


def enclosing(starts: Indices, ends: Indices, places: Indices) -> Indices:
    """Which of the ordered ranges holds each place, or -1."""
    begun = np.searchsorted(starts, places, side="right")
    ended = np.searchsorted(ends, places, side="right")
    return np.where(begun > ended, ended, -1)


def scale_to_unit(vectors: Floats) -> Floats:
    """As `unit_rows`, in place."""
    vectors /= np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[:, None]
    return vectors


def softmax(scores: NDArray[Any]) -> Floats:
    """Over the last axis. It is short, and NumPy is far quicker along a long one."""
    raised = np.array(scores.T, order="C")
    raised -= raised.max(axis=0)
    np.exp(raised, out=raised)
    return np.asarray((raised / raised.sum(axis=0)).T, dtype=np.float32)


def sigmoid(scores: NDArray[Any]) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(scores / 2), dtype=np.float32)
