"""One regression of the ratings on all remarks together, with length and item held fixed."""

import numpy as np
import scipy

from aspectlens.features.adjustment import Covariates, Floats
from aspectlens.features.adjustment.controls import LEVEL, Controls, Sparse, branch_terms, spline

FEWEST_TEXTS = 5  # with a remark, and without it
_FEWEST_SPARE = 10  # texts beyond the number of coefficients
_NEGLIGIBLE = 1e-7


def associations(ratings: Floats, found: Sparse, texts: Covariates) -> Floats:
    """Each remark's coefficient with the ends of its 95% interval, shape (3, remarks).

    They are NaN for a remark that is rare, or that never occurs apart from what else is held fixed.
    """
    result = np.full((3, found.shape[1]), np.nan)
    if len(ratings) <= _FEWEST_SPARE or not np.ptp(ratings):
        return result
    # Sentences are not held fixed as well, since their number can give away the remarks' own.
    controls = Controls(texts.strata, branch_terms(texts), spline(texts.log_lengths[:, 0]))
    spreads, axes = np.linalg.eigh(controls.products(found))
    kept = spreads > _NEGLIGIBLE * max(spreads.max(initial=0), 1)
    if (spare := len(ratings) - controls.rank - kept.sum()) < _FEWEST_SPARE:
        return result
    inverse = axes[:, kept] / spreads[kept] @ axes[:, kept].T
    stars = inverse @ (controls.residuals(ratings) @ found)
    errors = controls.residuals(ratings - found @ stars)
    clusters = texts.clusters
    middle = controls.clustered(found, errors, clusters) * len(ratings) / spare
    # A sandwich is too narrow for a remark of few texts, so the plain variance is its floor.
    variance = np.maximum(
        (inverse @ middle * inverse).sum(axis=1), np.diag(inverse) * (errors @ errors) / spare
    )
    hits = found.sum(axis=0)
    fewer = np.minimum(hits, len(ratings) - hits)
    freedom = np.clip(fewer - 1, 1, min(spare, clusters.max()))
    reach = scipy.special.stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance)
    known = (fewer >= FEWEST_TEXTS) & ((axes[:, ~kept] ** 2).sum(axis=1) < 1e-6)
    return np.where(known, [stars, stars - reach, stars + reach], result)
