"""Find the centres of themes among clause vectors, and give each clause the nearest."""

import numpy as np
import scipy

from aspectlens._util.arrays import Floats, Indices
from aspectlens._util.vectors import unit_rows

LOOSE = -1
_LINKED = 0.6  # the least mean cosine between two clusters that are linked
JOINS = 0.7  # the least cosine between a clause and its theme's centre
_FEWEST = 3
_LARGEST_SAMPLE = 3_000


def find_centers(vectors: Floats) -> Floats:
    vectors = vectors[:_LARGEST_SAMPLE]
    if len(vectors) < _FEWEST:
        return vectors[:0]
    distances = scipy.spatial.distance.squareform(1 - vectors @ vectors.T, checks=False).clip(min=0)
    tree = scipy.cluster.hierarchy.linkage(distances, "average")
    labels = scipy.cluster.hierarchy.fcluster(tree, 1 - _LINKED, "distance")
    sums = np.zeros((labels.max() + 1, vectors.shape[1]), dtype=np.float32)
    np.add.at(sums, labels, vectors)
    return unit_rows(sums[np.bincount(labels) >= _FEWEST])


def nearest(vectors: Floats, centers: Floats) -> tuple[Indices, Floats]:
    if not len(centers):
        return np.full(len(vectors), LOOSE), np.zeros(len(vectors), dtype=np.float32)
    scores = vectors @ centers.T
    fits = scores.max(axis=1)
    return np.where(fits >= JOINS, scores.argmax(axis=1), LOOSE), fits
