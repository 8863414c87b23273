"""Where the topics start: k-means on the transformer's vectors of a sample of texts."""

import warnings
from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from aspectlens.lenses.reading import unit_rows
from aspectlens.models.encoder import load_encoder
from aspectlens.models.pretrained import Pretrained
from aspectlens.progress import Progress
from aspectlens.topics.inference import Floats

_OPENING_WORDS, _OPENING_CHARACTERS = 90, 900
_WHOLE_TEXT = 0.5  # what the word pieces of all of a text count for, beside 1 for its opening
_COMPONENTS = 40
_NEIGHBORS, _SMOOTHINGS = 15, 2
_SHARPNESS = 15


def opening_vectors(texts: Sequence[str], model: Pretrained, progress: Progress) -> Floats:
    """Unit rows, from about one window of the transformer for each text."""
    openings = ([" ".join(text[:_OPENING_CHARACTERS].split()[:_OPENING_WORDS])] for text in texts)
    vectors = []
    for done, pieces in enumerate(load_encoder(model).encode(openings)):
        if done % 50 == 0:
            progress("Reading a sample of the texts", done, len(texts))
        vectors.append(pieces.states.mean(axis=0, dtype=np.float32))
    return unit_rows(np.stack(vectors))


def soft_clusters(openings: Floats, wholes: Floats, k: int, seed: int) -> Floats:
    """Each text's share in each of k clusters: (texts, k)."""
    points = unit_rows(np.hstack([_centered(openings), _WHOLE_TEXT * _centered(wholes)]))
    # Moved to the mean of its neighbours, a text on the edge joins the group that it is tied to.
    count = int(np.clip(len(points) // (5 * k), 1, _NEIGHBORS))
    neighbors = torch.from_numpy(points @ points.T).topk(count).indices.numpy()
    axes = np.linalg.eigh(points.T @ points)[1]
    points = unit_rows(points @ axes[:, -max(_COMPONENTS, 2 * k) :])
    for _ in range(_SMOOTHINGS):
        points = unit_rows(points[neighbors].mean(axis=1))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        centers = KMeans(k, n_init=5, random_state=seed).fit(points).cluster_centers_
    return np.asarray(softmax(_SHARPNESS * points @ unit_rows(centers).T, axis=1))


def _centered(vectors: Floats) -> Floats:
    return unit_rows(vectors - vectors.mean(axis=0))
