"""Find the centres of themes among the vectors of clauses, and give each clause the nearest.

A bounded sample is clustered by average linkage. The clusters' centres then gather all the clauses,
and centres that end up close together are merged.
"""

from typing import NamedTuple

import numpy as np
import scipy

from aspectlens._util.arrays import Floats, Indices, Mask
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.keywords.embeddings import sum_by

LOOSE = NO_ASPECT = -1
FEWEST_TEXTS = 3
NEAR = 0.45  # A clause with a lower cosine to every centre is loose.
SAME = 0.72  # Centres with this cosine are one theme.

_LINKED = 0.26  # the least mean cosine between two clusters that are linked
_ASPECT_SHARE = 0.35  # A theme has no aspect unless this share of its clauses has the same.
_BLOCK = 4_000


class Centers(NamedTuple):
    """A row for each theme."""

    vectors: Floats
    aspects: Indices  # or NO_ASPECT
    least: Floats  # the least cosine with which a clause joins

    def take(self, chosen: Indices | Mask) -> "Centers":
        return Centers(self.vectors[chosen], self.aspects[chosen], self.least[chosen])

    def joined(self, other: "Centers") -> "Centers":
        return Centers(
            np.concatenate([self.vectors, other.vectors]),
            np.concatenate([self.aspects, other.aspects]),
            np.concatenate([self.least, other.least]),
        )


class Space(NamedTuple):
    """Clauses of one sentiment, in a random order."""

    vectors: Floats
    aspects: Mask  # (clauses, aspects)
    counts: Indices  # how many texts each stands for
    apart: float  # is taken off the cosine of two that have aspects, but none in common

    def take(self, chosen: Indices | Mask) -> "Space":
        return Space(self.vectors[chosen], self.aspects[chosen], self.counts[chosen], self.apart)

    def of_centers(self, centers: Centers) -> "Space":
        aspects = centers.aspects[:, None] == np.arange(self.aspects.shape[1])
        return Space(centers.vectors, aspects, np.ones(len(aspects), dtype=np.intp), self.apart)

    def similarity(self, other: "Space") -> Floats:
        cosines = self.vectors @ other.vectors.T
        rows, columns = (np.flatnonzero(one.aspects.any(axis=1)) for one in (self, other))
        shared = self.aspects[rows].astype(np.float32) @ other.aspects[columns].T.astype(np.float32)
        cosines[np.ix_(rows, columns)] -= np.float32(self.apart) * (shared == 0)
        return cosines


def find_centers(space: Space, promising: Mask, size: int) -> tuple[Centers, Indices]:
    """The centres, and the one nearest to each clause. So many promising ones are sampled."""
    sample = space.take(np.flatnonzero(promising)[:size])
    centers = centers_of(sample, _linked(sample, _LINKED))
    labels, _ = nearest(space, centers)
    if promising.sum() > size:  # What the first sample missed is denser among the loose clauses.
        sample = space.take(np.flatnonzero(promising & (labels == LOOSE))[: size // 2])
        centers = centers.joined(centers_of(sample, _linked(sample, _LINKED)))
        labels, _ = nearest(space, centers)
    for _ in range(2):
        labels = _large(labels, space.counts)
        merged = _linked(space.of_centers(centers_of(space, labels)), SAME)
        centers = centers_of(space, np.append(merged, LOOSE)[labels])
        labels, _ = nearest(space, centers)
    labels = _large(labels, space.counts)
    return centers_of(space, labels), labels


def nearest(space: Space, centers: Centers) -> tuple[Indices, Floats]:
    """Of the centres that a clause is near enough to, the nearest, and its cosine."""
    labels = np.full(len(space.vectors), LOOSE)
    fits = np.zeros(len(labels), dtype=np.float32)
    targets = space.of_centers(centers)
    for first in range(0, len(labels) if len(centers.vectors) else 0, _BLOCK):
        block = np.arange(first, min(first + _BLOCK, len(labels)))
        scores = space.take(block).similarity(targets)
        scores *= scores >= centers.least
        fits[block] = scores.max(axis=1)
        labels[block] = np.where(fits[block] > 0, scores.argmax(axis=1), LOOSE)
    return labels, fits


def centers_of(space: Space, labels: Indices) -> Centers:
    """The centre of each cluster with enough texts, in the order of the labels."""
    labels = _large(labels, space.counts)
    size, groups = int(labels.max(initial=LOOSE)) + 1, labels + 1
    weights = np.sqrt(space.counts)
    vectors = unit_rows(sum_by(groups, space.vectors, size + 1, weights)[1:])
    texts = np.bincount(groups, space.counts, size + 1)[1:, None]
    shares = sum_by(groups, space.aspects, size + 1, space.counts)[1:] / texts
    aspects = np.where(shares.max(axis=1) >= _ASPECT_SHARE, shares.argmax(axis=1), NO_ASPECT)
    return Centers(vectors, aspects, np.full(size, NEAR, dtype=np.float32))


def _large(labels: Indices, counts: Indices) -> Indices:
    """The labels numbered from 0, with those of small clusters made loose."""
    is_kept = np.bincount(labels + 1, counts, minlength=1) >= FEWEST_TEXTS
    is_kept[0] = False
    return np.where(is_kept, is_kept.cumsum() - 1, LOOSE)[labels + 1]


def _linked(space: Space, least: float) -> Indices:
    if len(space.vectors) < 2:
        return np.zeros(len(space.vectors), dtype=np.intp)
    cosines = scipy.spatial.distance.squareform(space.similarity(space), checks=False)
    tree = scipy.cluster.hierarchy.linkage((1 - cosines).clip(min=0), "average")
    return np.asarray(scipy.cluster.hierarchy.fcluster(tree, 1 - least, "distance"), dtype=np.intp)
