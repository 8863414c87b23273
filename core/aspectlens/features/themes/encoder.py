"""Give each clause a vector for the point that it makes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aspectlens._util.arrays import Floats, Indices, Mask
from aspectlens._util.progress import Progress, no_progress
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.keywords.embeddings import WordVectors, spelling_vectors
from aspectlens.lenses.protocol import LensInfo
from aspectlens.text.stop_words import is_content_word
from aspectlens.text.words import split_words


class Points(NamedTuple):
    """What some clauses say."""

    vectors: Floats  # (clauses, width)
    plain: Floats  # the probability that it makes a point on its own
    general: Floats  # the probability that this point is only a verdict, such as "not good"

    def take(self, chosen: Indices | Mask) -> "Points":
        return Points(*(one[chosen] for one in self))


def read_points(lens: LensInfo, texts: Sequence[str], progress: Progress = no_progress) -> Points:
    words = split_words([""] * len(texts), texts)
    ids, terms = words.terms
    table = unit_rows(spelling_vectors(None, terms, 384))
    weights = np.array([1 if is_content_word(term) else 0.2 for term in terms])[ids]
    vectors = unit_rows(
        WordVectors(table - table.mean(axis=0), ids).sum_by(words.rows, len(texts), weights)
    )
    ones = np.ones(len(texts), dtype=np.float32)
    return Points(vectors, ones, 0 * ones)
