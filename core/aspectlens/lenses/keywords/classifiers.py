"""The linear models that a lens trains on a corpus's clauses, without labels."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from aspectlens._util.arrays import Floats, Indices
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.keywords.embeddings import (
    Clauses,
    Records,
    softmax,
)
from aspectlens.lenses.keywords.static_encoder import embed_phrases
from aspectlens.models.device import cpu_threads

_REGRESSION_CHARACTERS = 80_000
_L2_PENALTY = 1.0
_MAX_ITERATIONS = 40
_BLOCK = 2048  # clauses. It is fixed, so that the sums do not depend on the number of threads
_PAIR_FREEDOM = 0.5  # how freely a pair's weights depart from its aspect's


@dataclass(frozen=True)
class ClauseRegressor:
    """Predicts from a clause's word vectors what the transformer would make of the whole clause.

    Single words do not show that "lasts all day" is about the battery, and the transformer is too
    slow for every clause. So it embeds some of the sample, and a ridge regression imitates it.
    """

    weights: Floats  # (width + 1, aspects); the last row is the bias

    @classmethod
    def fit(
        cls, records: Records, sample: Clauses, pooled: Floats, keywords: Sequence[Sequence[str]]
    ) -> Self:
        """`pooled` has a vector for each of the sample's clauses, and `keywords` each aspect's."""
        chosen = regression_clauses(sample)
        centers = np.stack([unit_rows(embed_phrases(group)[0]).mean(axis=0) for group in keywords])
        embedded = unit_rows(embed_phrases(records.clause_texts(sample, chosen))[0])
        cosines = embedded @ unit_rows(centers).T
        return cls(fit_ridge(pooled[chosen], cosines - cosines.mean(axis=1, keepdims=True)))

    def margins(self, pooled: Floats) -> Floats:
        """How far each aspect's cosine is above the mean of all, shape (clauses, aspects)."""
        return np.asarray(pooled @ self.weights[:-1] + self.weights[-1])


def regression_clauses(sample: Clauses, characters: int = _REGRESSION_CHARACTERS) -> Indices:
    """Clauses from all over the sample, as many as the transformer can embed in a moment."""
    step = 1 + int((sample.ends - sample.starts).sum()) // characters
    return np.arange(0, len(sample), step)


def fit_ridge(inputs: Floats, targets: Floats) -> Floats:
    """The slopes, and then a row for the bias. Importing scikit-learn's Ridge would take longer."""
    centered = inputs - inputs.mean(axis=0)
    scatter = centered.T @ centered + _L2_PENALTY * np.eye(inputs.shape[1])
    slopes = np.linalg.solve(scatter, centered.T @ targets)
    bias = targets.mean(axis=0) - inputs.mean(axis=0) @ slopes
    return np.vstack([slopes, bias]).astype(np.float32)


@dataclass(frozen=True)
class JointClassifier:
    """A softmax regression over pairs of a sentiment and an aspect."""

    weights: Floats  # (width + 1, sentiments, aspects); the last row is the bias

    @classmethod
    def fit(cls, inputs: Floats, targets: Floats) -> Self:
        """Targets have shape (clauses, sentiments, aspects); each clause's sum is its weight."""
        extended = np.pad(inputs, ((0, 0), (0, 1)), constant_values=1)
        shape = extended.shape[1], *targets.shape[1:]
        wanted = targets.reshape(len(targets), -1).astype(np.float32)
        totals = wanted.sum(axis=1, keepdims=True)

        def block_loss(weights: Floats, first: int) -> tuple[float, Floats]:
            block = slice(first, first + _BLOCK)
            probabilities = softmax(extended[block] @ weights)
            errors = totals[block] * probabilities - wanted[block]
            total = -(wanted[block] * np.log(probabilities + 1e-9)).sum(dtype=np.float64)
            return float(total), errors.T @ extended[block]

        def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            weights = _tie_weights(flat.reshape(shape)).reshape(shape[0], -1)
            blocks = pool.map(partial(block_loss, weights), range(0, len(wanted), _BLOCK))
            losses, gradients = zip(*blocks, strict=True)
            gradient = _tie_weights(np.sum(gradients, axis=0).T.reshape(shape)).ravel()
            return float(sum(losses) + _L2_PENALTY / 2 * flat @ flat), gradient + _L2_PENALTY * flat

        start, options = np.zeros(np.prod(shape)), {"maxiter": _MAX_ITERATIONS}
        with ThreadPoolExecutor(cpu_threads()) as pool:
            best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
        return cls(_tie_weights(best.x.reshape(shape)))

    def probabilities(self, inputs: Floats) -> Floats:
        """The probability of each pair, shape (clauses, sentiments, aspects)."""
        flat = self.weights.reshape(len(self.weights), -1)
        probabilities = softmax(inputs @ flat[:-1] + flat[-1])
        return probabilities.reshape(len(inputs), *self.weights.shape[1:])


def _tie_weights(weights: NDArray[np.floating]) -> Floats:
    """Tie each pair's weights to its aspect's, so that a rare pair learns from the other pairs.

    The map is its own transpose, so it also carries gradients back.
    """
    of_aspect = weights.mean(axis=1, keepdims=True)
    tied = np.sqrt(weights.shape[1]) * of_aspect + _PAIR_FREEDOM * (weights - of_aspect)
    return np.asarray(tied, dtype=np.float32)
