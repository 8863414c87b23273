"""Cluster the sample's texts, to give the topic model its start and its targets.

k-means makes clusters of about one size, so it cuts a large subject into look-alikes and lumps the
small ones together. Here many small clusters are found, and the most alike are merged.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from aspectlens._util.arrays import Floats, Indices
from aspectlens._util.vectors import nearest_anchors, unit_rows

_WHOLE_TEXT_WEIGHT = 0.4  # the vector of the text's opening has weight 1
_NEIGHBORS, _SMOOTHING_ROUNDS = 15, 3
_PARTS_PER_TOPIC = 5
_SMALLEST = 0.1  # times the mean size of a topic
_FEWEST_TEXTS = 10  # or half the mean size, if that is less
_OWN_SHARE = 0.25  # of a text's target; the rest goes to its neighbours' clusters


def soft_clusters(openings: Floats, wholes: Floats, k: int) -> Floats:
    """Return each text's share in each of k clusters, shape (texts, k). No cluster is empty."""
    points = unit_rows(np.hstack([_centered(openings), _WHOLE_TEXT_WEIGHT * _centered(wholes)]))
    parts = min(_PARTS_PER_TOPIC * k, len(points))
    # Averaging each text with its neighbours pulls a borderline text into their cluster.
    average = _neighbor_average(points, min(len(points) // parts, _NEIGHBORS))
    smooth = points
    for _ in range(_SMOOTHING_ROUNDS):
        smooth = unit_rows(average @ smooth)
    clusters = np.eye(k, dtype=np.float32)[merge_alike(points, _ward_clusters(smooth, parts), k)]
    return np.asarray(_OWN_SHARE * clusters + (1 - _OWN_SHARE) * (average @ clusters))


def merge_alike(points: Floats, clusters: Indices, k: int) -> Indices:
    """Merge the two clusters whose means have the highest cosine, until k are left.

    Tiny clusters first join their nearest, or a few odd texts would take up a topic.
    """
    clusters, sizes = clusters.copy(), np.bincount(clusters).astype(float)
    sums = np.eye(len(sizes), dtype=np.float32)[clusters].T @ points
    means = unit_rows(sums)
    alike = means @ means.T
    np.fill_diagonal(alike, -np.inf)
    mean_size = len(points) / k
    least = max(_SMALLEST * mean_size, min(_FEWEST_TEXTS, mean_size / 2))
    for _ in range(len(sizes) - k):
        gone = sizes.argmin() if sizes.min() < least else alike.max(axis=1).argmax()
        kept = alike[gone].argmax()
        clusters[clusters == gone] = kept
        sums[kept] += sums[gone]
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], np.inf
        means[kept] = unit_rows(sums[kept])
        alike[kept] = alike[:, kept] = np.where(np.isinf(sizes), -np.inf, means @ means[kept])
        alike[gone] = alike[:, gone] = alike[kept, kept] = -np.inf
    return np.unique(clusters, return_inverse=True)[1]


def _ward_clusters(points: Floats, count: int) -> Indices:
    # For unit rows, one matrix product gives the distances much faster than SciPy would.
    cosines = squareform(points @ points.T, checks=False)
    tree = ward(np.sqrt(np.maximum(2 - 2 * cosines, 0)))
    # `fcluster` can give too few clusters where distances tie, so the joins are counted instead.
    tree[:, 2] = np.arange(1, len(points))
    return np.asarray(fcluster(tree, len(points) - count, "distance") - 1, dtype=np.intp)


def _neighbor_average(points: Floats, count: int) -> csr_array:
    """Return the matrix that averages a row over its nearest, and over those that it is near to."""
    neighbors = nearest_anchors(points, points, count)[0].ravel()
    bounds = np.arange(0, len(neighbors) + 1, count)
    links = csr_array((np.ones_like(neighbors, np.float32), neighbors, bounds), (len(points),) * 2)
    links += links.T
    return csr_array(links / links.sum(axis=1)[:, None])


def _centered(vectors: Floats) -> Floats:
    return unit_rows(vectors - vectors.mean(axis=0))
