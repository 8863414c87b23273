"""The branches or items in which a remark is made more or less often than in the rest."""

import numpy as np
import pandas as pd
import scipy

from aspectlens._util.arrays import Indices
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.corpus.values import as_text
from aspectlens.features.adjustment import Covariates, Floats, covariates
from aspectlens.features.adjustment.controls import (
    ELASTICITIES,
    LEVEL,
    Controls,
    Sparse,
    holm,
    membership,
    spline,
    two_sided,
)
from aspectlens.features.filters import facet
from aspectlens.features.remarks import remarks
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView

_FEWEST = 5  # texts in a group, and texts with and without a remark
_TYPES = {"texts": int, "of": int, "share": float, "rest": float, "expected": float, "p": float}


def standouts(view: CorrectedView, column: str, ids: Ids, by_theme: bool = False) -> pd.DataFrame:
    """The shares that differ from the rest's, surest first.

    The columns are value, aspect, sentiment, [theme], texts, of, share, rest, expected and p.
    `expected` is the share that texts of these lengths have in all groups together.
    """
    values, said = facet(view, column), remarks(view, by_theme)
    chosen = view.choose(ids) & (values.notna() & (values != NO_VALUE)).to_numpy()
    groups, names = pd.factorize(values[chosen], sort=True)

    def compute() -> pd.DataFrame:
        found = _differences(groups, said.found[chosen], covariates(view).take(chosen))
        labels = pd.Series([as_text(name) for name in names[found["group"]]], dtype="str")
        named = said.names.iloc[found["remark"]].reset_index(drop=True)
        return pd.concat([labels.rename("value"), named, found[list(_TYPES)]], axis=1)

    source = [said, column, chosen.tobytes(), groups.tobytes(), *names]
    return view.cache.get(("standouts", by_theme), compute, source=source).copy()


def _differences(groups: Indices, found: Sparse, texts: Covariates) -> pd.DataFrame:
    types = {"group": int, "remark": int, **_TYPES}
    total, sizes, hits = len(groups), np.bincount(groups), found.sum(axis=0)
    large = np.flatnonzero(np.minimum(sizes, total - sizes) >= _FEWEST)
    common = np.flatnonzero(np.minimum(hits, total - hits) >= _FEWEST)
    if not len(large) or not len(common):
        return pd.DataFrame(columns=list(types)).astype(types)
    members, found, hits = membership(groups)[large], found[:, common], hits[common]
    size, seen = sizes[large, None], (members @ found).toarray()
    plain = size * hits / total
    expected, kept = _by_length(members, found, texts.log_lengths, plain)
    # The difference must stand both with and without length, and point the same way.
    deviance = np.minimum(
        _deviance(seen, plain, size, hits, total),
        _deviance(seen, expected, size, hits, total) / kept,
    ) * ((seen - plain) * (seen - expected) > 0)
    group, remark = np.nonzero(deviance > 3)
    own = members[group].multiply(found.T.tocsr()[remark]) @ membership(texts.clusters).T
    # One reviewer's several texts with the same remark count as little more than one.
    deviance[group, remark] /= np.maximum(own.power(2).sum(axis=1), 1) / seen[group, remark].clip(1)
    p = holm(two_sided(np.sqrt(deviance)).ravel()).reshape(seen.shape)
    if len(sizes) == 2:  # Each group is the other's rest, so that is one test and not two.
        p[:] = holm(two_sided(np.sqrt(deviance.min(axis=0))))
    cells = group, remark = np.nonzero(p < LEVEL)
    count, of = seen[cells], size[group, 0]
    rest = (hits[remark] - count) / (total - of)
    numbers = large[group], common[remark], count, of, count / of, rest, expected[cells] / of
    table = pd.DataFrame(dict(zip(types, [*numbers, p[cells]], strict=True))).astype(types)
    return table.iloc[np.argsort(-deviance[cells].round(6), kind="stable")].reset_index(drop=True)


def _by_length(members: Sparse, found: Sparse, lengths: Floats, plain: Floats) -> list[Floats]:
    """The counts that each group's lengths lead one to expect, and the variance that is kept.

    A group whose texts have lengths of their own keeps less, since length takes up some of it.
    """
    total, size = len(lengths), members.sum(axis=1)[:, None]
    basis = Controls(np.zeros(total, dtype=np.intp), *map(spline, lengths.T)).basis
    own, longer = members @ basis, members @ lengths / size - lengths.mean(axis=0)
    ratios = np.exp(longer[:, :, None] * ELASTICITIES).reshape(len(size), -1)
    least, most = (plain * ends[:, None] for ends in (ratios.min(axis=1), ratios.max(axis=1)))
    expected = np.clip(plain + own @ (found.T @ basis).T, least, most)
    kept = 1 - (own**2).sum(axis=1)[:, None] / (size * (1 - size / total))
    return [np.minimum(expected, size - (size - plain) / 4), np.maximum(kept, 1e-9)]


def _deviance(seen: Floats, expected: Floats, size: Indices, hits: Floats, total: int) -> Floats:
    """The G statistic of each group against the rest, with Yates's correction."""

    def cells(count: Floats) -> list[Floats]:
        return [count, size - count, hits - count, total - size - hits + count]

    nearer = seen - np.clip(seen - expected, -0.5, 0.5)
    pairs = zip(cells(nearer), cells(expected), strict=True)
    parts = (scipy.special.kl_div(np.maximum(a, 0), np.maximum(b, 1e-9)) for a, b in pairs)
    return np.asarray(np.maximum(2 * sum(parts), 0))
