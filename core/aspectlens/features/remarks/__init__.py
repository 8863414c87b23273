"""Which texts make each remark: a sentiment on an aspect, or a theme."""

from dataclasses import dataclass, field

import pandas as pd
import scipy

from aspectlens.features.adjustment.controls import Sparse
from aspectlens.features.shares import MENTION, findings
from aspectlens.store.view import CorrectedView, cached


@dataclass(frozen=True)
class Remarks:
    names: pd.DataFrame  # a row for each remark: aspect, sentiment and, for themes, theme
    found: Sparse  # (records, remarks), of 0 and 1
    others: Sparse  # likewise, for the opinions that are in none of these remarks
    key: object = field(default_factory=object)  # tells a cache whether these are the same remarks


def remarks(view: CorrectedView, by_theme: bool = False) -> Remarks:
    return _by_aspect(view)


@cached
def _by_aspect(view: CorrectedView) -> Remarks:
    """Each aspect with each sentiment, or its mentions if the lens has no sentiments."""
    sentiments, found = view.lens.sentiments, findings(view)
    counted = found[:, :, 1 : 1 + len(sentiments)] if sentiments else found[:, :, 0]
    pairs = [(aspect, name) for aspect in view.lens.aspects for name in sentiments or [MENTION]]
    return Remarks(
        pd.DataFrame(pairs, columns=["aspect", "sentiment"], dtype="str"),
        scipy.sparse.csr_array(counted.reshape(len(found), -1), dtype=float),
        scipy.sparse.csr_array(
            found[:, :, 0] & ~found[:, :, 1 : 1 + len(sentiments)].any(axis=2), dtype=float
        ),
    )
