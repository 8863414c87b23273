"""Is a remark made more or less often in a group of texts than in the rest, at equal length?"""

import numpy as np
import pandas as pd
import scipy

from aspectlens._util.arrays import Indices
from aspectlens.features.adjustment import Covariates, Floats
from aspectlens.features.adjustment.controls import (
    ELASTICITIES,
    LEVEL,
    Controls,
    Sparse,
    holm,
    membership,
    reliability,
    spline,
    two_sided,
)

_FEWEST = 5  # texts in a group, and texts with and without a remark
_TYPES = {"texts": int, "of": int, "share": float, "rest": float, "expected": float, "p": float}


def differences(groups: Indices, found: Sparse, texts: Covariates) -> pd.DataFrame:
    """Those that hold, surest first: group, remark, texts, of, share, rest, expected, p.

    `expected` is the share that texts of the group's lengths have in all groups together.
    """
    types = {"group": int, "remark": int, **_TYPES}
    total, sizes, hits = len(groups), np.bincount(groups), found.sum(axis=0)
    large = np.flatnonzero(np.minimum(sizes, total - sizes) >= _FEWEST)
    common = np.flatnonzero(np.minimum(hits, total - hits) >= _FEWEST)
    if not len(large) or not len(common):
        return pd.DataFrame(columns=list(types)).astype(types)
    members, found, hits = membership(groups)[large], found[:, common], hits[common]
    size, seen = sizes[large, None], (members @ found).toarray()
    plain = size * hits / total
    sure = reliability(Controls(groups).residuals(texts.log_lengths.mean(axis=1)))
    expected, kept = _by_length(members, found, texts.log_lengths, plain, sure)
    # The difference must stand both with and without length, and point the same way.
    deviance = np.minimum(
        _deviance(seen, plain, size, hits, total),
        _deviance(seen, expected, size, hits, total) / kept,
    ) * ((seen - plain) * (seen - expected) > 0)
    if texts.is_clustered:
        deviance /= _repetition(found, groups, texts.clusters)[large]
    p = holm(two_sided(np.sqrt(deviance)).ravel()).reshape(seen.shape)
    if len(sizes) == 2:  # Each group is the other's rest, so that is one test and not two.
        p[:] = holm(two_sided(np.sqrt(deviance.min(axis=0))))
    cells = group, remark = np.nonzero(p < LEVEL)
    count, of = seen[cells], size[group, 0]
    rest = (hits[remark] - count) / (total - of)
    numbers = large[group], common[remark], count, of, count / of, rest, expected[cells] / of
    table = pd.DataFrame(dict(zip(types, [*numbers, p[cells]], strict=True))).astype(types)
    return table.iloc[np.argsort(-deviance[cells].round(6), kind="stable")].reset_index(drop=True)


def _by_length(
    members: Sparse, found: Sparse, lengths: Floats, plain: Floats, sure: float
) -> list[Floats]:
    """The counts that each group's lengths lead one to expect, and the variance that is kept.

    A group whose texts have lengths of their own keeps less, since length takes up some of it.
    """
    total, size = len(lengths), members.sum(axis=1)[:, None]
    basis = Controls(np.zeros(total, dtype=np.intp), *map(spline, lengths.T)).basis
    own, longer = members @ basis, members @ lengths / size - lengths.mean(axis=0)
    ratios = np.exp(longer[:, :, None] * ELASTICITIES).reshape(len(size), -1)
    least, most = (plain * ends[:, None] for ends in (ratios.min(axis=1), ratios.max(axis=1)))
    expected = np.clip(plain + own @ (found.T @ basis).T / sure, least, most)
    kept = 1 - (own**2).sum(axis=1)[:, None] / (size * (1 - size / total))
    return [np.minimum(expected, size - (size - plain) / 4), np.maximum(kept, 1e-9)]


def _repetition(found: Sparse, groups: Indices, clusters: Indices) -> Floats:
    """By group and remark, the design effect of reviewers who make the remark several times."""
    (size, width), (rows, columns) = found.shape, found.nonzero()
    cells = groups[rows].astype(np.int64) * width + columns
    said, times = np.unique(cells * size + clusters[rows], return_counts=True)
    count = (groups.max() + 1) * width
    squares, sums = (np.bincount(said // size, times**n, count).clip(1) for n in (2, 1))
    return np.asarray((squares / sums).reshape(-1, width))


def _deviance(seen: Floats, expected: Floats, size: Indices, hits: Floats, total: int) -> Floats:
    """The G statistic of each group against the rest, with Yates's correction."""

    def cells(count: Floats) -> list[Floats]:
        return [count, size - count, hits - count, total - size - hits + count]

    nearer = seen - np.clip(seen - expected, -0.5, 0.5)
    pairs = zip(cells(nearer), cells(expected), strict=True)
    parts = (scipy.special.kl_div(np.maximum(a, 0), np.maximum(b, 1e-9)) for a, b in pairs)
    return np.asarray(np.maximum(2 * sum(parts), 0))
