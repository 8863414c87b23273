"""How well marked words agree with labelled ones."""

import numpy as np
from numpy.typing import NDArray


def word_f1(found: NDArray[np.bool_], truth: NDArray[np.bool_]) -> NDArray[np.float64]:
    """From shape (..., words, aspects) to (..., aspects). 0 where neither marks a word."""
    total = found.sum(axis=-2) + truth.sum(axis=-2)
    return np.asarray(2 * (found & truth).sum(axis=-2) / np.maximum(total, 1))
