"""Least squares with an intercept for each stratum, for many sparse columns at once.

The columns' residuals would be dense, texts by columns, so they are never formed.
"""

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from aspectlens._util.arrays import Indices
from aspectlens.features.adjustment import Covariates, Floats

Sparse = Any  # a `scipy.sparse.csr_array`

LEVEL = 0.05
# A complaint makes its text longer, so holding length fixed can hide a real difference. Length is
# therefore taken to move a share by at most these multiples of its own relative change.
ELASTICITIES = np.array([-0.5, 2.0])
_TEXTS_PER_KNOT, _MOST_KNOTS = 60, 5
_NEGLIGIBLE = 1e-9
# Texts that say equally much differ by about this in log length, as sentences are long or short.
_LENGTH_NOISE = 0.25


class Controls:
    """What is held fixed: each text's stratum, and `terms` of shape (texts, terms)."""

    def __init__(self, strata: Indices, *terms: Floats) -> None:
        self._strata, self._sizes = strata, np.bincount(strata)
        self._members = membership(strata)
        joined = self._centered(np.column_stack([np.empty((len(strata), 0)), *terms]))
        spreads, axes = np.linalg.eigh(joined.T @ joined)
        kept = spreads > _NEGLIGIBLE * len(strata)
        self.basis: Floats = joined @ (axes[:, kept] / np.sqrt(spreads[kept]))  # orthonormal
        self.rank = len(self._sizes) + int(kept.sum())

    @property
    def leverage(self) -> Floats:
        """How much of its own fitted value each text decides, kept under 1."""
        own = 1 / self._sizes[self._strata] + np.einsum("ij,ij->i", self.basis, self.basis)
        return np.asarray(np.minimum(own, 0.95))

    def residuals(self, values: Floats) -> Floats:
        centered = self._centered(values)
        return centered - self.basis @ (self.basis.T @ centered)

    def products(self, columns: Sparse) -> Floats:
        """The cross-products of the columns' residuals, shape (columns, columns)."""
        means, slopes = self._fitted(columns)
        whole = (columns.T @ columns).toarray()
        return np.asarray(whole - means.T @ (means * self._sizes[:, None]) - slopes.T @ slopes)

    def squares(self, columns: Sparse, weights: Floats) -> Floats:
        """Each column's weighted sum of squared residuals. The columns hold only 0 and 1."""
        means, slopes = self._fitted(columns)
        summing, terms = membership(self._strata, weights), self.basis * weights[:, None]
        by_stratum = means * summing.sum(axis=1)[:, None] + 2 * (summing @ self.basis) @ slopes
        by_stratum -= 2 * (summing @ columns).toarray()
        by_term = terms.T @ self.basis @ slopes - 2 * (columns.T @ terms).T
        return np.asarray(
            weights @ columns + (means * by_stratum).sum(0) + (slopes * by_term).sum(0)
        )

    def clustered(self, columns: Sparse, weights: Floats, clusters: Indices) -> Floats:
        """The middle of a sandwich: cross-products of each cluster's weighted sum of residuals."""
        means, slopes = self._fitted(columns)
        summing = membership(clusters, weights)
        whole, strata, terms = summing @ columns, summing @ self._members.T, summing @ self.basis
        shared = (
            means.T @ ((strata.T @ whole).toarray() - (strata.T @ terms) @ slopes)
            + (whole.T @ terms @ slopes).T
        )
        fitted = means.T @ (strata.T @ strata @ means) + slopes.T @ (terms.T @ terms) @ slopes
        return np.asarray((whole.T @ whole).toarray() - shared - shared.T + fitted)

    def _centered(self, values: Floats) -> Floats:
        means = ((self._members @ values).T / self._sizes).T
        return np.asarray(values - means.take(self._strata, axis=0))

    def _fitted(self, columns: Sparse) -> tuple[Floats, Floats]:
        means = (self._members @ columns).toarray() / self._sizes[:, None]
        return means, (columns.T @ self.basis).T


def membership(groups: Indices, weights: Floats | None = None) -> Sparse:
    """Shape (groups, texts). Multiplying by it sums over each group."""
    values = np.ones(len(groups)) if weights is None else weights
    shape = groups.max(initial=-1) + 1, len(groups)
    return scipy.sparse.csc_array((values, groups, np.arange(len(groups) + 1)), shape).tocsr()


def spline(values: Floats) -> Floats:
    """Terms for a line that may bend at quantiles of the values, more often with more texts.

    A mention's chance grows like 1 - exp(-rate × length) at most, and some do not grow at all.
    The bends follow any such curve, so no link function has to be assumed.
    """
    count = min(len(values) // _TEXTS_PER_KNOT, _MOST_KNOTS)
    inner = np.linspace(0, 1, count + 2)[1:-1]
    # Lengths have a long tail, which gets a bend of its own.
    knots = np.quantile(values, [0, *inner, *[0.96] * (count == _MOST_KNOTS)])
    return np.asarray(np.maximum(values[:, None] - np.unique(knots), 0))


def reliability(log_lengths: Floats) -> float:
    """How much of the variance of these residual lengths is more than noise, above 0 and below 1.

    A regression on length finds only this part of what length does, so is divided by it.
    """
    return float(max(1 - _LENGTH_NOISE**2 / max(log_lengths.var(), _NEGLIGIBLE), 0.05))


def branch_terms(texts: Covariates) -> Floats:
    return np.asarray(texts.branches[:, None] == np.unique(texts.branches)[1:], dtype=float)


def two_sided(z: Floats) -> Floats:
    return np.asarray(2 * scipy.special.ndtr(-np.abs(z)))


def holm(p_values: ArrayLike) -> Floats:
    """Holm's adjustment. NaN stands for a test that was not made, and stays."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return p
