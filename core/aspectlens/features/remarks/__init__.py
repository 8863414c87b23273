"""Which texts make each remark: a sentiment on an aspect, or a theme."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from aspectlens.features.adjustment.controls import Sparse
from aspectlens.features.shares import MENTION, findings
from aspectlens.features.themes.named import NamedThemes, named_themes
from aspectlens.store.view import CorrectedView, cached
from aspectlens.text.words import position_key


@dataclass(frozen=True, eq=False)
class Remarks:
    """The same object is given until the remarks change, so a cache can name it as its source."""

    names: pd.DataFrame  # a row for each remark: aspect, sentiment and, for themes, theme
    found: Sparse  # (records, remarks), of 0 and 1
    others: Sparse  # likewise, for the opinions that are in none of these remarks


def remarks(view: CorrectedView, by_theme: bool = False) -> Remarks:
    if not by_theme:
        return _by_aspect(view)
    named = named_themes(view)
    return view.cache.get("theme remarks", lambda: _by_theme(view, named), source=named)


def _indicators(records: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> Sparse:
    """A 1 wherever a record has a column, however often the pair is listed."""
    ones = np.ones(np.size(records))
    return scipy.sparse.csr_array((ones, (records, columns)), shape=shape).sign()


@cached
def _by_aspect(view: CorrectedView) -> Remarks:
    """Each aspect with each sentiment, or its mentions if the lens has no sentiments."""
    sentiments, found = view.lens.sentiments, findings(view)
    counted = found[:, :, 1 : 1 + len(sentiments)] if sentiments else found[:, :, :1]
    neutral = found[:, :, 0] & ~counted.any(axis=2)
    pairs = [(aspect, name) for aspect in view.lens.aspects for name in sentiments or [MENTION]]
    return Remarks(
        pd.DataFrame(pairs, columns=["aspect", "sentiment"], dtype="str"),
        scipy.sparse.csr_array(counted.reshape(len(found), -1), dtype=float),
        scipy.sparse.csr_array(neutral, dtype=float),
    )


def _by_theme(view: CorrectedView, named: NamedThemes) -> Remarks:
    """The others are the hidden themes, and the loose clauses of each aspect and sentiment."""
    themes, clauses = named.themes, named.clauses
    found = _indicators(clauses["row"], clauses["theme"], (len(view), len(themes)))
    shown, hidden = (np.flatnonzero(themes["hidden"] == flag) for flag in (False, True))
    others = [found[:, hidden]]
    if len(themes):
        opinions, kinds = view.corrected.table("opinions"), len(view.lens.sentiments) + 1
        loose = opinions[~_places(opinions).isin(_places(clauses))]
        columns = loose["aspect"] * kinds + loose["sentiment"] + 1
        others.append(
            _indicators(loose["row"], columns, (len(view), kinds * len(view.lens.aspects)))
        )
    names = themes.iloc[shown][["aspect", "sentiment", "theme"]].reset_index(drop=True)
    return Remarks(names, found[:, shown], scipy.sparse.hstack(others, format="csr"))


def _places(clauses: pd.DataFrame) -> pd.Index:
    return pd.Index(
        position_key(*(clauses[name].to_numpy() for name in ("row", "in_title", "start")))
    )
